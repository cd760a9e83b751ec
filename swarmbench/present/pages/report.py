"""A report as one page."""

from swarmbench.analysis.breakdowns import break_down
from swarmbench.analysis.correlations import correlate
from swarmbench.attest.verification import LIMITS, Verified
from swarmbench.present import facts
from swarmbench.present.pages import charts, forests
from swarmbench.present.pages.rendering import embedded, made_by, render
from swarmbench.present.pages.replay import replay_data


def report_html(verified: Verified, trusted: bool, *, on_site: bool = False) -> str:
    """Write a verified artefact's report as one page that needs no other file."""
    report, plan = verified.artefact.report, verified.artefact.plan
    arms, parts, correlations = facts.arms(report, plan), break_down(verified), correlate(verified.results, plan.seed)
    return render(
        "report.html",
        styles=["replay.css"],
        scripts=["elements.js", "traces.js", "item.js", "replay.js"],
        on_site=on_site,
        trusted=trusted,
        verified=verified,
        report=report,
        plan=plan,
        arms=arms,
        scores=forests.scores(arms, report.best_single),
        leads=forests.leads(facts.leads(report)),
        curves=charts.curves(report.faults),
        correlations=correlations,
        matrix=charts.matrix(correlations),
        scatter=charts.score_against_cost(arms),
        topics=forests.parts(parts.topics),
        recall=forests.parts(parts.recall),
        replay=embedded(replay_data(verified)),
        programs=facts.programs(plan),
        not_replayed=facts.NOT_REPLAYED,
        limits=LIMITS,
    )


def is_report_html(content: bytes) -> bool:
    return made_by("report", content)
