"""Every number that the advice reports, from the held-out half: list the columns, resample once, then estimate."""

from collections.abc import Hashable, Iterator

import numpy as np
from msgspec.structs import asdict

from swarmbench.analysis.advice.choosing import Selection, mistakes
from swarmbench.analysis.advice.findings import Assessed, Candidate, Contribution, Doubt, NearDuplicate
from swarmbench.analysis.advice.halves import Half
from swarmbench.measure import estimators
from swarmbench.measure.bootstrap import Columns, resample
from swarmbench.measure.estimators import Interval
from swarmbench.measure.independence import Independence
from swarmbench.measure.report import BestSingle
from swarmbench.play.results import is_fractional

_NamedColumns = Iterator[tuple[Hashable, Columns]]


class Assessor:
    """Measures what was chosen, on the held-out half."""

    def __init__(self, half: Half, selection: Selection, seed: int) -> None:
        self._half, self._selection = half, selection
        self._rivals = half.rivals()
        chosen = filter(None, (selection.one_model, selection.best_panel, selection.cheapest_good))
        self._outcomes = {candidate: half.outcome(candidate) for candidate in chosen}
        seats = {candidate: half.seats(candidate.members) for candidate in self._outcomes}
        self._independence = {
            candidate: Independence(half.scores[rows], half.units, seed, half.missing[rows])
            for candidate, rows in seats.items()
        }
        self._margin = estimators.half_a_phantom(half.units) if is_fractional(half.scores).any() else 0.0
        columns = dict([*self._member_columns(), *self._vote_columns(), *self._candidate_columns()])
        self._sums = resample(columns, half.units, seed)

    def _member_columns(self) -> _NamedColumns:
        half = self._half
        ordered = np.sort(np.vstack([np.zeros(len(half.units)), half.scores]), axis=0)
        yield "members", half.scores
        yield "swarm", half.swarm_scores
        yield "ceiling", ordered[-1]
        yield "adds to ceiling", np.maximum(half.scores - ordered[-2], 0)
        yield from self._rivals.items()
        for pair in self._selection.near_duplicates:
            seat, other = half.seats(pair)
            yield ("mistakes", pair), np.concatenate(mistakes(half, seat, [other]))

    def _vote_columns(self) -> _NamedColumns:
        voters = self._half.voters
        if len(voters) > 1:
            yield "vote", self._half.plurality(voters)
            for name in voters:
                yield ("vote without", name), self._half.plurality([other for other in voters if other != name])

    def _candidate_columns(self) -> _NamedColumns:
        for candidate, (scores, cost) in self._outcomes.items():
            yield ("score", candidate), scores
            yield ("cost", candidate), cost
            yield from self._independence[candidate].columns().items()
            yield ("members, blanks filled", candidate), np.where(self._half.missing, scores, self._half.scores)

    def ceiling(self) -> Interval:
        return estimators.mean(self._sums["ceiling"])

    def best_single(self) -> BestSingle:
        _, seat = estimators.uplift(self._sums["swarm"], self._sums["members"], self._half.ids)
        return BestSingle(**asdict(estimators.means(self._sums["members"])[seat]), member=self._half.ids[seat])

    def contributions(self, baselines: set[str]) -> list[Contribution]:
        scores, to_ceiling = (estimators.means(self._sums[name]) for name in ("members", "adds to ceiling"))
        members = [
            Contribution(name, name in baselines, scores[seat], self._adds_to_vote(name), to_ceiling[seat])
            for seat, name in enumerate(self._half.ids)
        ]
        return sorted(members, key=lambda member: -member.score.value)

    def _adds_to_vote(self, name: str) -> Interval | None:
        without = self._sums.get(("vote without", name))
        return without and estimators.difference(self._sums["vote"], without)

    def near_duplicates(self) -> list[NearDuplicate]:
        among = {pair: estimators.among(self._sums["mistakes", pair]) for pair in self._selection.near_duplicates}
        seen = {pair for pair in among if self._sums["mistakes", pair].of[0].any()}
        return [NearDuplicate(*pair, estimators.mean(sums) if pair in seen else None) for pair, sums in among.items()]

    def assess(self, candidate: Candidate, *, may_claim: bool = True) -> Assessed:
        sums, ids, margin, cost = self._sums, self._half.ids, self._margin, self._outcomes[candidate].cost
        score = sums["score", candidate]
        as_wrong, _ = estimators.uplift(score, sums["members"], ids, margin)
        uplift_answered, _ = estimators.uplift(score, sums["members, blanks filled", candidate], ids, margin)
        uplift = estimators.with_low(as_wrong, uplift_answered.low)
        doubts: dict[Doubt, bool] = {
            **{doubt: estimators.difference(score, sums[doubt], margin).low <= 0 for doubt in self._rivals},
            "no_lead": as_wrong.low <= 0,
            "missing_answers": uplift.low <= 0,
            "best_panel_unproven": not may_claim,
        }
        doubt = next((doubt for doubt in doubts if doubts[doubt]), None)
        return Assessed(
            **asdict(candidate),
            score=estimators.mean(score),
            n_eff=self._independence[candidate].n_eff(sums),
            uplift=uplift,
            uplift_answered=uplift_answered,
            lead_on_swarm=estimators.difference(score, sums["swarm"]),
            cost=estimators.mean(sums["cost", candidate], cost.min(), cost.max()),
            gain=doubt is None,
            doubt=doubt,
        )
