"""A report in GitHub-flavoured Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from swarmbench.attest.verification import LIMITS, Verified
from swarmbench.measure.figures import counted, estimate, percent, points
from swarmbench.measure.report import FaultResult, Report
from swarmbench.measure.wording import CAVEATS
from swarmbench.plan.plan import Plan
from swarmbench.present import facts
from swarmbench.present.decision import Decision, decide
from swarmbench.present.text import inert

MARK = "<!-- swarmbench report -->"
_PLAIN_WORDS = re.compile(r"[A-Za-z0-9]++(?:(?:, |[ ./_-])[A-Za-z0-9]++)*+")
_LINKED_BY_GITHUB = re.compile(r"(?i)www\.|gh-\d|cve-\d|ghsa-|\b[0-9a-f]{7,}\b")


def report_markdown(verified: Verified, trusted: bool) -> str:
    """Write a verified artefact's report as Markdown."""
    return "\n\n".join(_blocks(verified, trusted)) + "\n"


def is_report_markdown(content: bytes) -> bool:
    """Whether a file holds such a report alone, with no notes added above or below it."""
    return content.startswith(MARK.encode()) and content.rstrip().endswith(LIMITS.encode())


def literal(text: str) -> str:
    """Text that stays text. Escapes do not stop GitHub's links and mentions, but a code span does."""
    if _PLAIN_WORDS.fullmatch(text) and not _LINKED_BY_GITHUB.search(text):
        return text
    return "`" + re.sub("[`|<]", lambda mark: rf"\x{ord(mark[0]):02x}", inert(text)) + "`"


def with_literal_names(sentence: str) -> str:
    """A sentence puts every name in double quotes, and no name can hold one."""
    return re.sub('"([^"]*)"', lambda name: f'"{literal(name[1])}"', sentence)


def opening(decision: Decision) -> str:
    return "\n".join(f"- **{title}:** {with_literal_names(line)}" for title, line in decision.titled.items())


def _blocks(verified: Verified, trusted: bool) -> Iterator[str]:
    report, plan = verified.artefact.report, verified.artefact.plan
    arms = facts.arms(report, plan)
    yield MARK
    yield f"## {literal(plan.name)} on {literal(verified.artefact.split.name)}"
    if not trusted:
        yield f"> [!CAUTION]\n> **Unknown signer.** {facts.UNKNOWN_SIGNER}"
    yield opening(decide(report))
    yield with_literal_names(report.sentence)
    if report.caveats:
        yield "\n> - ".join(["> [!WARNING]\n> **Caveats**", *(f"`{code}`: {CAVEATS[code]}" for code in report.caveats)])
    yield table(("", "Estimate [95% interval]"), _headline(report))
    yield facts.N_EFF_MEANING
    yield from facts.remarks(report)
    yield from (f"{title}: {', '.join(map(literal, names))}." for title, names in facts.named_members(report).items())
    yield "### Scores"
    yield table(
        ("", "Score", "n_eff", "No answer"),
        (
            (_name(arm), estimate(arm.score, percent), arm.n_eff, "" if arm.no_answer is None else arm.no_answer)
            for arm in arms
        ),
    )
    if causes := facts.causes(report):
        yield table(("", "Why it gave no answer"), ((literal(member), why) for member, why in causes.items()))
    if report.faults:
        yield "### Faults"
        header = ("Fault", "Faulted", "Swarm", f"{literal(report.faults[0].single_member)} alone")
        yield table(header, (row for fault in report.faults for row in _fault(fault, plan)))
    yield "### The swarm's items"
    shares = facts.outcomes(report) | facts.measures(report.measures)
    yield table(("", "Mean"), ((literal(name), mean) for name, mean in shares.items()))
    for title, columns, rows in (*facts.detail_tables(report), facts.cost_table(report)):
        yield f"### {title}"
        yield table(columns, ((literal(name), *cells) for name, *cells in rows))
    if control := report.control:
        yield (
            "The control: "
            + ", ".join(
                f"{unit} {facts.brief(amount)}"
                for unit, amount in zip(facts.COST_STYLES, facts.bill(control.cost), strict=True)
            )
            + "."
        )
    if named := facts.programs(plan):
        yield f"### The code that was measured\n\n{facts.not_replayed(plan)}"
        yield "\n".join(f"- {literal(title)}: {literal(text)}" for title, text in named.items())
    yield f"### Citation\n\n{_citation(verified, trusted)}"
    yield LIMITS


def _headline(report: Report) -> Iterator[tuple[str, object]]:
    yield from ((f"{name}, in points", lead) for name, lead in facts.leads(report).items())
    yield from facts.independence(report).items()


def _name(arm: facts.ShownArm) -> str:
    return f"**{literal(arm.name)}** ({arm.role})" if arm.role else literal(arm.name)


def _fault(fault: FaultResult, plan: Plan) -> Iterator[Sequence[object]]:
    for level in fault.levels:
        title = "" if level.count else literal(facts.fault_title(fault, plan))
        yield title, level.count, estimate(level.score, percent), estimate(level.single_score, percent)
    single = estimate(fault.single_slope, points)
    title = f"slope, in points; {facts.slope_range(fault, plan)}"
    yield "", title, estimate(fault.slope, points), f"{single}, with failover" if fault.single_fails_over else single


def _citation(verified: Verified, trusted: bool) -> str:
    artefact = verified.artefact
    return (
        f"> swarmbench artefact `{verified.digest}`, format `{verified.format}`, method {artefact.plan.method}, "
        f"on the split {literal(artefact.split.name)} (`{artefact.plan.split}`, "
        f"{counted(artefact.report.items, 'item')} measured, {facts.replies(artefact.report, artefact.plan)} replies). "
        f"Signed by `{verified.signer}`, {'a trusted' if trusted else 'an unknown'} signer."
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = [":--", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, rule, *rows))
