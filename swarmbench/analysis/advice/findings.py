"""The advice, as `--json` prints it. Every interval is a 95% one, from the held-out items alone."""

from typing import Literal

from swarmbench.measure.estimators import Interval
from swarmbench.measure.report import BestSingle, Caveat
from swarmbench.schema import Record

Vote = Literal["plurality", "weighted", "first-agreed", "evidence"]
CostUnit = Literal["dollars", "tokens", "calls", "replies"]
AdvisedAction = Literal["use_panel", "use_one_model", "keep_swarm", "retest_swarm"]
Holds = Literal["best_panel", "cheapest_good"]
# Why no gain is claimed.
Doubt = Literal[
    "no_lead",
    "missing_answers",
    "no_better_than_constant",
    "no_better_than_control",
    "no_better_than_prior",
    "best_panel_unproven",
]


class Candidate(Record, frozen=True):
    """Members and their vote, or one member alone."""

    members: tuple[str, ...]  # in the order in which `first-agreed` asks them
    vote: Vote | None = None
    weights: tuple[float, ...] | None = None

    @property
    def weight_of(self) -> dict[str, float]:
        return dict(zip(self.members, self.weights, strict=True)) if self.weights else {}


class Assessed(Candidate, frozen=True, kw_only=True):
    score: Interval
    n_eff: Interval
    uplift: Interval  # over the best of all the artefact's members and baselines
    uplift_answered: Interval
    lead_on_swarm: Interval  # paired, over the swarm as it ran
    cost: Interval  # of an item
    gain: bool
    doubt: Doubt | None


class Contribution(Record, frozen=True):
    id: str
    baseline: bool
    score: Interval
    adds_to_vote: Interval | None  # the whole swarm's plurality vote, less that vote without it
    adds_to_ceiling: Interval  # for right-or-wrong scores, the share of items that only it gets right


class NearDuplicate(Record, frozen=True):
    member: str
    of: str  # the stronger of the two
    same_mistakes: Interval | None  # among items where either errs; null if no held-out item is one


class Advice(Record, frozen=True):
    action: AdvisedAction
    gain: bool  # whether the advised panel is claimed to beat every single model
    sentence: str
    caveats: list[Caveat]  # the artefact's own
    notes: list[str]
    choosing_items: int
    held_out_items: int
    cost_unit: CostUnit
    members: list[Contribution]
    near_duplicates: list[NearDuplicate]
    ceiling: Interval  # of a chooser that knows the gold answers
    best_single: BestSingle  # the yardstick of every uplift; `one_model` is the one that was chosen
    one_model: Assessed
    best_panel: Assessed | None  # null where no vote can be held
    cheapest_good: Assessed

    def choice(self, holds: Holds) -> Assessed | None:
        return self.best_panel if holds == "best_panel" else self.cheapest_good


class Written(Record, frozen=True):
    """A swarm file, and how to run it."""

    path: str
    holds: Holds
    advised: bool  # if not, the file is there only to be tested
    replay: str  # on the artefact's own split
    confirm: str  # on fresh items
    a_live_run: list[str]  # the code that it would run, and the addresses that it would use
    settings_withheld: bool  # called members' settings are comments, for the user to read first
