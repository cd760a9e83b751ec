"""What every protocol has: its settings, and what a plan must know of it."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self

import msgspec

from swarmbench.schema import Record

Unit = Literal["share", "difference", "number", "dollars"]  # a difference is one of two shares
HeldOut = Annotated[float, msgspec.Meta(ge=0, le=0.9)]


class Protocol(Record, frozen=True, tag_field="name"):
    """A vote, a conversation or an outsider. Its fields are its settings, and a plan records them all."""

    talks: ClassVar[bool] = False  # it makes calls beyond the solo ones, so faults cost calls too
    needs_confidence: ClassVar[bool] = False
    needs_prose: ClassVar[bool] = False  # a member that only scores options cannot take part
    runs_elsewhere: ClassVar[bool] = False  # only its final answers are known; see `Plan.outsider`
    guides_members: ClassVar[bool] = False  # even its default prompts tell them how to think
    fails_over: ClassVar[bool] = False  # a crashed member's work passes to the next live one in the swarm file
    has_checkpoints: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def last_round(self) -> int:
        return 1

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

    def has_custom_prompt(self) -> bool:
        """Whether the user's own words may tell members how to think, which the single arm is not told."""
        return False

    def speakers(self, listed: Sequence[str]) -> Sequence[str]:
        """The members whom it calls beyond the solo step."""
        return listed if self.talks else ()

    def revisers(self, listed: Sequence[str]) -> Sequence[str]:
        """The members who answer again, so that their last ballots have an n_eff of their own."""
        return ()

    def most_calls(self, members: int) -> int:
        """On one item in one arm, beyond the solo step."""
        return members * (self.last_round - 1) if self.talks else 0

    def rehearsal_reply(self, member: str, listed: Sequence[str]) -> str:
        """A reply that keeps it calling for longest, by which a dry run counts the calls."""
        return ""


def check_member(setting: str, member: str, listed: Sequence[str]) -> None:
    if member not in listed:
        raise ValueError(f"`{setting}` names `{member}`, who is not in the swarm; use one of {', '.join(listed)}")
