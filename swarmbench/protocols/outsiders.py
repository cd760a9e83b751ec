"""Swarms that run elsewhere. Their answers are evidence, and how they decide is not known."""

from typing import ClassVar, Literal

from msgspec import UNSET, UnsetType

from swarmbench.protocols.protocol import Protocol
from swarmbench.schema import Name, PositiveAmount

Command = list[str] | str  # its words, a command line, or a Python entry point as MODULE:FUNCTION
OnFailure = Literal["stop", "no_answer"]  # for a crash or time-out that no injected fault explains


class Recorded(Protocol, frozen=True, tag="recorded"):
    """A swarm that has already run: one name in the recorded answers, set against the others."""

    runs_elsewhere: ClassVar[bool] = True

    member: str = "swarm"

    @property
    def last_round(self) -> int:
        return 0  # there is none for a fault to strike in


class External(Protocol, frozen=True, tag="external"):
    """Someone's own program. In a plan the commands are cut down to base names, and the digests stand for the rest."""

    talks: ClassVar[bool] = True
    runs_elsewhere: ClassVar[bool] = True

    command: Command | None = None
    solo: Command | None = None  # what each member runs when it is measured alone
    timeout: PositiveAmount = 600.0  # seconds for one item
    on_failure: OnFailure = "stop"
    digest: str | None = None
    solo_digest: str | None = None
    url: Name | UnsetType = UNSET  # in place of a command
    gateway: bool | UnsetType = UNSET  # false if it calls its providers by itself
    roles: dict[Name, Name] | UnsetType = UNSET  # a piece of each one's system prompt; faults then strike these

    @property
    def is_unseen(self) -> bool:
        """Whether its calls go round the gateway."""
        return self.gateway is False or bool(self.url)

    @property
    def last_round(self) -> int:
        return 0 if self.is_unseen else 1

    def most_calls(self, members: int) -> int:
        return 1  # a run of the program
