"""The report. Scores and shares are fractions, and every interval is a 95% one."""

from typing import Literal

from swarmbench.calls import Cause
from swarmbench.measure.estimators import Interval, Verdict
from swarmbench.protocols.faults import Kind, Targets
from swarmbench.protocols.protocol import Unit
from swarmbench.schema import Record

Caveat = Literal[
    "missing_answers",
    "no_better_than_constant",
    "no_better_than_control",
    "no_better_than_prior",
    "quoted_phrases",
    "few_units",
    "arms_may_differ",
    "scores_as_given",
    "members_left_out",
    "members_unused",
    "exploratory",
]


class BestSingle(Interval, frozen=True):
    member: str


class Constant(Interval, frozen=True):
    answer: str


class Mean(Interval, frozen=True):
    unit: Unit


class Cost(Record, frozen=True):
    """Means for one item. Null is unknown, never zero."""

    calls: Interval | None
    tokens: Interval | None
    dollars: Interval | None


class Costs(Record, frozen=True):
    swarm: Cost
    best_single: Cost


class MemberResult(Record, frozen=True):
    id: str
    baseline: bool
    source: Literal["called", "imported"]
    score: Interval
    no_answer: int
    causes: dict[Cause, int]
    extreme: Literal["hardly ever right", "hardly ever wrong"] | None
    cost: Cost


class Outcomes(Record, frozen=True):
    """Shares of items. The first four add up to one; `dissent` cuts across them."""

    right: Interval
    wrong: Interval
    tied: Interval
    no_answer: Interval
    dissent: Interval | None = None  # unknown where members cast no ballots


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


class Calibration(Record, frozen=True):
    items: int  # held out, and not among the report's items
    learnt: dict[str, float]


class Control(Record, frozen=True):
    """The best member, sampled afresh as often as the swarm called its members, then a vote."""

    member: str
    score: Interval
    difference: Interval  # the swarm's, paired
    cost: Cost


class Outlook(Record, frozen=True):
    """For an uplift whose interval holds zero: about how many items would show a difference of this size."""

    difference: float
    items: int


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
