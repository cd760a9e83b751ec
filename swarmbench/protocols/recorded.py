"""A swarm that has already run: one name in the recorded answers, set against the others."""

from typing import ClassVar

import numpy as np

from swarmbench.protocols.panel import Panel
from swarmbench.protocols.protocol import Decision, Protocol


class Recorded(Protocol, frozen=True, tag="recorded"):
    runs_elsewhere: ClassVar[bool] = True

    member: str = "swarm"

    @property
    def last_round(self) -> int:
        return 0  # there is none for a fault to strike in

    def decide(self, panel: Panel) -> Decision:
        panel.meter.calls[:] = panel.meter.spent[:] = np.nan
        return Decision(panel.seats.recorded_answers()[None])
