"""Every chart of one run, for its page and for its files alike."""

from typing import NamedTuple

from swarmbench.analysis.breakdowns import Breakdowns, break_down
from swarmbench.analysis.correlations import Correlations, correlate
from swarmbench.attest.verification import Verified
from swarmbench.measure.leads import stream_for, tail_for
from swarmbench.present import facts
from swarmbench.present.pages import charts, forests
from swarmbench.present.pages.charts import Lines, Matrix, Scatter
from swarmbench.present.pages.forests import Forest


class Drawn(NamedTuple):
    arms: list[facts.ShownArm]
    parts: Breakdowns
    correlations: Correlations
    scores: Forest
    leads: Forest
    cost: Scatter | None
    latency: Scatter | None
    roles: Forest | None
    curve: Lines | None
    rounds: list[Lines]
    all_pass: Lines | None
    faults: list[Lines]
    matrix: Matrix | None
    topics: Forest | None
    recall: Forest | None

    @classmethod
    def of(cls, verified: Verified) -> "Drawn":
        report, plan = verified.artefact.report, verified.artefact.plan
        arms, parts = facts.arms(report, plan), break_down(verified)
        results, best = verified.results, report.best_single
        correlations = correlate(results, plan.seed, tail_for(plan, results), stream_for(plan))
        return cls(
            arms,
            parts,
            correlations,
            scores=forests.scores(arms, best),
            leads=forests.leads(facts.leads(report)),
            cost=charts.score_against_cost(arms),
            latency=charts.score_against_latency(arms),
            roles=forests.roles(report.roles or ()),
            curve=charts.curve(report),
            rounds=charts.rounds(report),
            all_pass=charts.all_pass(report),
            faults=charts.degradation(report, plan),
            matrix=charts.matrix(correlations),
            topics=forests.parts("Topics", parts.topics, "topic", best.member),
            recall=forests.parts("Recall for each label", parts.recall, "label", best.member),
        )
