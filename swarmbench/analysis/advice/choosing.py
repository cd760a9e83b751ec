"""Every choice that the advice makes. Nothing here is ever given the held-out half."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from swarmbench.analysis.advice.findings import Candidate
from swarmbench.analysis.advice.halves import Half
from swarmbench.analysis.advice.likeness import near_duplicates
from swarmbench.analysis.advice.search import Rated, propose, rated
from swarmbench.measure.estimators import rounded

GOOD_WITHIN = 0.01  # of the highest score; not an option, so that nobody can shop for one


@dataclass(frozen=True)
class Choices:
    one_model: Candidate
    best_panel: Candidate | None
    cheapest_good: Candidate
    near_duplicates: list[tuple[str, str]]
    swarm_leads: bool  # the swarm as it ran outscored the best panel


def choose(half: Half) -> Choices:
    singles = [_rate(half, Candidate((name,))) for name in half.ids]
    panels = [_rate(half, panel) for panel in _shortlist(half)] if len(half.voters) > 1 else []
    best_panel = _best(panels) if panels else None
    return Choices(
        one_model=_best(singles),
        best_panel=best_panel,
        cheapest_good=_cheapest_good([*singles, *panels]),
        near_duplicates=near_duplicates(half),
        swarm_leads=best_panel is not None and _swarm_leads(half, best_panel),
    )


def _shortlist(half: Half) -> Iterator[Candidate]:
    """The search's panels, each also under the votes that it cannot work out quickly."""
    for panel, _, _ in propose(half):
        yield panel
        if len(panel.members) > 2:
            yield Candidate(panel.members, "first-agreed")
        if half.has_confidences(panel.members):
            yield Candidate(panel.members, "evidence")


def _rate(half: Half, candidate: Candidate) -> Rated:
    scores, cost = half.outcome(candidate)
    return rated(candidate, scores.mean(), cost.mean())


def _best(options: list[Rated]) -> Candidate:
    return min(options, key=lambda option: (-option.score, option.cost)).candidate


def _cheapest_good(options: list[Rated]) -> Candidate:
    bar = rounded(max(option.score for option in options) - GOOD_WITHIN)
    good = (option for option in options if option.score >= bar)
    return min(good, key=lambda option: (option.cost, -option.score)).candidate


def _swarm_leads(half: Half, panel: Candidate) -> bool:
    return rounded(np.nansum(half.swarm_scores - half.outcome(panel).scores)) > 0
