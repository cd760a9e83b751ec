"""The caveats that undercut a verdict, for advice and boards alike. docs/leaderboard.md gives the reasons."""

from collections.abc import Iterable

from swarmbench.measure.estimators import Verdict
from swarmbench.measure.report import Caveat

# A rival that the swarm is not shown to beat undoes a benefit, and agrees with any other verdict.
UNBEATEN_RIVALS: tuple[Caveat, ...] = ("no_better_than_constant", "no_better_than_control", "no_better_than_prior")
_DOUBTFUL_UPLIFT: tuple[Caveat, ...] = (
    "missing_answers",
    "single_crashed",
    "single_wrote_nothing",
    "hot_samples",
    "quoted_phrases",
    "few_units",
    "arms_may_differ",
    "grader_is_member",
    "members_left_out",
    "pointwise",
    "exploratory",
)


def undercutting(verdict: Verdict, caveats: Iterable[Caveat]) -> list[Caveat]:
    """Those of the caveats that undercut this verdict."""
    undercut = (*UNBEATEN_RIVALS, *_DOUBTFUL_UPLIFT) if verdict == "benefit" else _DOUBTFUL_UPLIFT
    return [caveat for caveat in dict.fromkeys(caveats) if caveat in undercut]
