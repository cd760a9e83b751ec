"""What every protocol is: its settings, and a way to turn a panel into answers."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from swarmbench.arrays import Codes, Floats, Mask
from swarmbench.protocols.panel import Panel
from swarmbench.schema import Record


class Measure(NamedTuple):
    """Something that a protocol counts on each item. The report gives its mean."""

    values: Floats | Mask
    is_share: bool = False  # it lies between 0 and 1, whatever was seen


@dataclass(frozen=True)
class Decision:
    answers: Codes  # [any, items]: an item's distinct tied answers, among NO_ANSWERs
    ballots: Codes | None  # [members, items]: each member's last word
    measures: dict[str, Measure] = field(default_factory=dict)


class Protocol(Record, frozen=True, tag_field="name"):
    needs_confidence: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    def decide(self, panel: Panel) -> Decision:
        raise NotImplementedError
