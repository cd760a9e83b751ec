"""The report. Scores and shares are fractions, and every interval is a 95% one.

A field that is UNSET by default is absent under the methods that do not have it.
"""

from typing import Literal

from msgspec import UNSET, UnsetType

from swarmbench.calls import Cause
from swarmbench.measure.estimators import Interval, Verdict
from swarmbench.play.costs import CostUnit
from swarmbench.play.looks import Stop
from swarmbench.protocols.faults import Kind, Targets
from swarmbench.protocols.protocol import Unit
from swarmbench.schema import Record

Caveat = Literal[
    "missing_answers",
    "no_better_than_constant",
    "no_better_than_control",
    "worse_than_control",
    "no_control",
    "no_better_than_prior",
    "single_crashed",
    "single_wrote_nothing",
    "hot_samples",
    "quoted_phrases",
    "few_units",
    "arms_may_differ",
    "scores_as_given",
    "grader_is_member",
    "members_left_out",
    "members_unused",
    "earlier_rules",
    "pointwise",
    "exploratory",
]


class BestSingle(Interval, frozen=True):
    member: str


class Constant(Interval, frozen=True):
    answer: str


class Mean(Interval, frozen=True):
    unit: Unit


class Ratio(Interval, frozen=True):
    unit: CostUnit


class Latency(Interval, frozen=True):
    """The interval is the mean's. All that depends on timing lies in these, so that it is easy to leave out."""

    median: float
    p95: float
    ratio: Interval | None = None  # the swarm's mean over the best single's


class Cost(Record, frozen=True):
    """Means for one item. Null is unknown, never zero."""

    calls: Interval | None
    tokens: Interval | None
    dollars: Interval | None
    seconds: Latency | UnsetType | None = UNSET  # without our own queues and retries
    per_right: Ratio | UnsetType | None = UNSET  # the cost of all items over the marks that they earned


class AllPass(Record, frozen=True):
    k: int
    score: Interval  # the chance that k repeats of an item all earn full marks


class CurvePoint(Record, frozen=True):
    n: int
    score: Interval  # of a vote of n samples


class Round(Record, frozen=True):
    round: int
    score: Interval  # of a vote after it
    n_eff: Interval


class Repeats(Record, frozen=True):
    """The shares are those by which uplift's interval would narrow, roughly."""

    count: int
    with_twice_the_repeats: float
    with_twice_the_items: float


class Role(Record, frozen=True):
    """What a member, or a role in a program, does for the swarm on an item."""

    id: str
    cost: Cost  # its seconds are the sum of its calls'
    overturned: Interval | None  # the share of items on which it undid a right answer
    rescued: Interval | None
    net: Interval | None  # the second less the first, paired


class Without(Record, frozen=True):
    id: str
    gain: Interval  # in the swarm's score, on the items where this one alone was dropped


class Informed(Interval, frozen=True):
    without: list[str]  # the members that are not shown to beat the best constant


class Missing(Record, frozen=True):
    """Where missing answers alone keep uplift's interval from lying above zero."""

    member: str  # whose hold it lowest
    items: int
    uplift: Interval  # if every missing answer were counted as wrong


class Costs(Record, frozen=True):
    swarm: Cost
    best_single: Cost
    ratio: Ratio | UnsetType | None = UNSET  # the swarm's over the best single's
    replies: Interval | UnsetType | None = UNSET  # of members, that the swarm used on an item

    @property
    def latency_ratio(self) -> Interval | None:
        return self.swarm.seconds.ratio if self.swarm.seconds else None


class MemberResult(Record, frozen=True):
    id: str
    baseline: bool
    source: Literal["called", "imported"]
    score: Interval
    no_answer: int
    causes: dict[Cause, int]
    extreme: Literal["hardly ever right", "hardly ever wrong"] | None
    cost: Cost
    samples: int | UnsetType = UNSET  # with several, the score and cost are one sample's, and counts cover them all
    all_pass: list[AllPass] | UnsetType | None = UNSET


class Outcomes(Record, frozen=True):
    """Shares of items. `dissent` cuts across the others, which add up to one."""

    right: Interval
    wrong: Interval
    tied: Interval
    no_answer: Interval
    dissent: Interval | None = None  # unknown where members cast no ballots
    partial: Interval | UnsetType = UNSET  # one answer, which earned part of the mark


class Level(Record, frozen=True):
    count: int
    score: Interval
    single_score: Interval
    measures: dict[str, Mean]


class FaultResult(Record, frozen=True):
    kind: Kind
    targets: Targets
    round: int
    slope: Interval
    single_member: str
    single_slope: Interval
    levels: list[Level]
    single_fails_over: bool | UnsetType = UNSET  # when it crashes, the next live member answers, as in the swarm
    slope_without_crashes: Interval | UnsetType | None = UNSET  # a program's, had each run that died scored as before


class Calibration(Record, frozen=True):
    items: int  # held out, and not among the report's items
    learnt: dict[str, float]


class Control(Record, frozen=True):
    """One member, sampled afresh for as much as the swarm spent, then a vote."""

    member: str
    score: Interval
    difference: Interval  # the swarm's, paired
    cost: Cost
    matched_on: CostUnit | UnsetType = UNSET


class Outlook(Record, frozen=True):
    """For an uplift whose interval holds zero: about how many items would show a difference of this size."""

    difference: float
    items: int


class Marking(Record, frozen=True):
    """Where answers were not simply matched with gold."""

    by: Literal["math-verify", "checker", "grader", "given scores", "matching"]
    answers: int  # distinct ones that the library, the checker or the grader marked
    timed_out: int  # comparisons, each of which was taken to show a difference
    given_scores: int  # that came with recorded answers
    disagreeing: int | None  # of those, with the split's own scoring


class Report(Record, frozen=True):
    verdict: Verdict
    sentence: str
    caveats: list[Caveat]
    items: int
    units: int
    calibration: Calibration | None
    swarm: Interval
    best_single: BestSingle
    uplift: Interval
    uplift_answered: Interval
    n_eff: Interval  # of the final ballots where members revise them, and otherwise of the members alone
    n_eff_alone: Interval
    n_eff_ballots: Interval | None
    best_constant: Constant | None  # unknown where scores were given
    control: Control | None
    prior_alone: Interval | None  # the score of what the protocol learnt, with no member asked
    outlook: Outlook | None
    members: list[MemberResult]
    outcomes: Outcomes
    measures: dict[str, Mean]
    cost: Costs
    faults: list[FaultResult]
    gain_on_unanswered: Interval | UnsetType = UNSET  # the part of uplift on items that the best single left unanswered
    missing: Missing | UnsetType | None = UNSET
    n_eff_informed: Informed | UnsetType | None = UNSET  # null if every member beats the best constant
    unused_members: list[str] | UnsetType = UNSET  # never asked by the swarm, so that faulting them changes little
    marking: Marking | UnsetType | None = UNSET
    roles: list[Role] | UnsetType = UNSET
    without: list[Without] | UnsetType = UNSET
    curve: list[CurvePoint] | UnsetType | None = UNSET  # of the strongest model that has samples
    rounds: list[Round] | UnsetType | None = UNSET
    all_pass: list[AllPass] | UnsetType | None = UNSET
    repeats: Repeats | UnsetType | None = UNSET
    stopped: Stop | UnsetType | None = UNSET
