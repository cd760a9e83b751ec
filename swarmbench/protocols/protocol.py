"""What every protocol is: its settings, and a way to turn a panel into answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import msgspec
import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats, Mask
from swarmbench.protocols.panel import Panel
from swarmbench.protocols.seats import Heard
from swarmbench.schema import Record

Unit = Literal["share", "difference", "number", "dollars"]  # a difference is one of two shares
HeldOut = Annotated[float, msgspec.Meta(ge=0, le=0.9)]
Mark = Callable[[Codes], Floats]  # scores answers to the calibration items


class Measure(NamedTuple):
    """Something that a protocol counts on each item. The report gives its mean."""

    values: Floats | Mask
    unit: Unit = "number"
    where: Mask | None = None  # the items that it applies to, if not all


@dataclass(frozen=True)
class Decision:
    answers: Codes  # [any, items]: an item's distinct tied answers, among NO_ANSWERs
    ballots: Codes | None = None  # [members, items]: each member's last word
    # [voters, items]: each one's last readable answer, for n_eff. A missing ballot would look like independence.
    revised: Codes | None = None
    from_prior: Codes | None = None  # like `answers`: what it learnt would give these, with no member asked
    measures: dict[str, Measure] = field(default_factory=dict)
    # [members, items]: a share in `measures`, as each member does alone. The report compares the best one's.
    solo_measures: dict[str, Floats] = field(default_factory=dict)
    scored_where: dict[str, Mask] = field(default_factory=dict)  # the report gives the swarm's score on each
    traces: dict[str, dict[int, Any]] = field(default_factory=dict)  # by step and item; kept in the evidence
    members_unused: bool = False  # dropping them costs nothing, which flattens a fault's slope


class Protocol(Record, frozen=True, tag_field="name"):
    """Its fields are its settings, and a plan records them all."""

    talks: ClassVar[bool] = False  # it makes calls beyond the solo ones, so faults cost calls too
    needs_confidence: ClassVar[bool] = False
    needs_prose: ClassVar[bool] = False  # a member that only scores options cannot take part
    runs_elsewhere: ClassVar[bool] = False  # only its final answers are known; see `Plan.outsider`
    always_coaches: ClassVar[bool] = False
    has_checkpoints: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def last_round(self) -> int:
        return 1

    @property
    def revises_ballots(self) -> bool:
        """Whether members answer again, so that their ballots have an n_eff of their own."""
        return False

    @property
    def held_out(self) -> float:
        """The share of the split that it learns on."""
        return float(getattr(self, "calibration", 0))

    @property
    def meta_fields(self) -> Sequence[str]:
        """The fields of an item's meta that it reads."""
        return ()

    def resolve(self, listed: Sequence[str]) -> Self:
        """Fill in the settings that depend on the members. Raises ValueError if any does not suit them."""
        return self

    def coaches(self) -> bool:
        """Whether its prompts may tell members how to think, which the single arm is not told."""
        return self.always_coaches

    def speakers(self, listed: Sequence[str]) -> Sequence[str]:
        """The members whom it calls beyond the solo step."""
        return listed if self.talks else ()

    def most_calls(self, members: int) -> int:
        """On one item in one arm, beyond the solo step."""
        return members * (self.last_round - 1) if self.talks else 0

    def rehearsal_reply(self, member: str, listed: Sequence[str]) -> str:
        """A reply that keeps it calling for longest, by which a dry run counts the calls."""
        return ""

    def learn(self, panel: Panel, mark: Mark) -> dict[str, float]:
        """What `panel.learnt` is to hold from then on."""
        return {}

    def decide(self, panel: Panel) -> Decision:
        raise NotImplementedError


def as_rows(tied: Sequence[Sequence[int]]) -> Codes:
    """Each item's answers, as `Decision.answers`."""
    rows = np.full((max(1, *map(len, tied)), len(tied)), NO_ANSWER, np.int32)
    for item, answers in enumerate(tied):
        rows[: len(answers), item] = answers
    return rows


def as_ballots(replies: Sequence[Mapping[int, Heard]], members: int) -> Codes:
    """Each item's replies by row, as [members, items]."""
    ballots = np.full((members, len(replies)), NO_ANSWER, np.int32)
    for item, heard in enumerate(replies):
        ballots[list(heard), item] = [reply.answer for reply in heard.values()]
    return ballots


def revise(standing: Codes, replies: Sequence[Mapping[int, Heard]]) -> Codes:
    """`Decision.revised` after one more round: a member with no readable reply keeps its standing answer."""
    latest = as_ballots(replies, len(standing))
    return np.where(latest == NO_ANSWER, standing, latest)


def check_member(setting: str, member: str, listed: Sequence[str]) -> None:
    if member not in listed:
        raise ValueError(f"`{setting}` names `{member}`, who is not in the swarm; use one of {', '.join(listed)}")
