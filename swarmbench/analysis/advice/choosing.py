"""Every choice that the advice makes. Nothing here is ever given the held-out half."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from swarmbench.analysis.advice.findings import Candidate
from swarmbench.analysis.advice.halves import Half
from swarmbench.analysis.advice.search import Rated, propose, rated
from swarmbench.arrays import Mask
from swarmbench.measure.estimators import rounded

GOOD_WITHIN = 0.01  # of the highest score; not an option, so that nobody can shop for one

# One model served by different hosts just passes these; different models seldom do.
_SAME_MISTAKES = 0.4
_LEAST_CORRELATION = 0.7
_FEWEST_MISTAKES = 10


@dataclass(frozen=True)
class Selection:
    one_model: Candidate
    best_panel: Candidate | None
    cheapest_good: Candidate
    near_duplicates: list[tuple[str, str]]
    swarm_leads: bool  # the swarm as it ran outscored the best panel


def choose(half: Half) -> Selection:
    """Pick the best single model, the best panel and the cheapest good choice on one half."""
    singles = [_rate(half, Candidate((name,))) for name in half.ids]
    panels = [_rate(half, panel) for panel in _shortlist(half)] if len(half.voters) > 1 else []
    best_panel = _best(panels) if panels else None
    return Selection(
        one_model=_best(singles),
        best_panel=best_panel,
        cheapest_good=_cheapest_good([*singles, *panels]),
        near_duplicates=_near_duplicates(half),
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


def mistakes(half: Half, seat: int, others: list[int]) -> tuple[Mask, Mask]:
    """[others, items]: where a member and another give the same wrong answer, and where either errs."""
    either_errs = (half.scores[others] < 1) | (half.scores[seat] < 1)
    return either_errs & (half.answers[others] == half.answers[seat]), either_errs


def _near_duplicates(half: Half) -> list[tuple[str, str]]:
    """Each member that makes a stronger one's mistakes, with that one. Good members agree anyway when right."""
    ranked = half.strongest_first()
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.atleast_2d(np.corrcoef(half.scores))  # NaN for a member whose score never varies
    pairs = []
    for place, seat in enumerate(ranked[1:], 1):
        stronger = ranked[:place]
        same, either = (mask.sum(axis=1) for mask in mistakes(half, seat, stronger))
        # Two weak members often fail alike by chance, so they must succeed alike too.
        in_step = (correlations[seat, stronger] >= _LEAST_CORRELATION) | (same == either)
        shares = (in_step & (either >= _FEWEST_MISTAKES)) * same / np.maximum(either, 1)
        if shares.max() >= _SAME_MISTAKES:
            pairs.append((half.ids[seat], half.ids[stronger[shares.argmax()]]))
    return pairs
