"""A gate: the swarm takes only the items that are complex enough, and one member takes the rest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import field

from swarmbench.arrays import NO_ANSWER, Mask
from swarmbench.protocols.panel import Panel
from swarmbench.protocols.protocol import Decision, Measure, Protocol, Unit
from swarmbench.protocols.seats import listed_in
from swarmbench.schema import Name, PositiveCount, Record


class Gate(Record, frozen=True):
    member: Name
    # An item is complex if any of these fields of its meta has so many distinct values.
    at_least: dict[str, PositiveCount] = field(default_factory=lambda: {"entities": 3, "techniques": 3})

    def admits(self, meta: Mapping[str, Any] | None) -> bool:
        return any(len(listed_in(meta, name)) >= least for name, least in self.at_least.items())

    def decide(self, protocol: Protocol, panel: Panel) -> Decision:
        seats, row = panel.seats, panel.seats.ids.index(self.member)
        admitted = np.array([self.admits(seats.task(item).meta) for item in range(panel.items)])
        alone = panel.solo_answers(row, ~admitted)
        panel.open = admitted
        inner = protocol.decide(panel)
        answers = np.where(admitted, inner.answers, NO_ANSWER)
        answers[0, ~admitted] = alone[~admitted]
        measures = {
            name: measure._replace(where=admitted if measure.where is None else admitted & measure.where)
            for name, measure in inner.measures.items()
        }
        if not panel.fault:
            measures |= {"gated": Measure(~admitted, "share"), **_savings(panel, row, admitted)}
        ballots = None if inner.ballots is None else np.where(admitted, inner.ballots, alone)
        return replace(inner, answers=answers, ballots=ballots, measures=measures)


def _savings(panel: Panel, row: int, admitted: Mask) -> dict[str, Measure]:
    """The swarm never ran on the gated items, so it is taken to cost the same multiple of the member there."""
    alone = np.stack([np.ones(panel.items), *panel.seats.solo_cost(row)])
    together = np.stack([panel.meter.calls, *panel.meter.spent])
    kinds: dict[str, Unit] = {"calls": "number", "tokens": "number", "dollars": "dollars"}
    return {
        f"estimated_{kind}_saved": Measure(~admitted * one * (swarm[admitted].sum() / one[admitted].sum() - 1), unit)
        for (kind, unit), one, swarm in zip(kinds.items(), alone, together, strict=True)
        if one[admitted].sum() > 0
    }
