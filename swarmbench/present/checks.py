"""What `verify` checked."""

from collections.abc import Iterator

from swarmbench import canonical
from swarmbench.attest.verification import Verified
from swarmbench.measure.figures import counted, estimate, percent, points
from swarmbench.measure.wording import CAVEATS
from swarmbench.present.screen import Row, Screen
from swarmbench.present.terminal import VERDICT_STYLES


def show_checks(screen: Screen, verified: Verified, why_trusted: str | None) -> None:
    report = verified.artefact.report
    if why_trusted:
        screen.line(f"{verified.path}: verified", "bold green")
    else:
        screen.line(f"{verified.path}: sound, but from an unknown signer", "bold yellow")
    screen.line(f"digest {verified.digest}")
    screen.table(("", ""), map(Row, _checks(verified, why_trusted)), "<~")
    screen.line(report.sentence, VERDICT_STYLES[report.verdict])
    screen.console.print()


def _checks(verified: Verified, why_trusted: str | None) -> Iterator[tuple[str, str]]:
    artefact = verified.artefact
    yield "signer", verified.signer
    yield "", why_trusted or "unknown: get their key or fingerprint from the signer, and pass it to --trust"
    yield "signature", "valid, over the report, the plan, the split and the evidence"
    yield "plan", canonical.hex_digest(artefact.plan)
    yield "split", artefact.plan.split.removeprefix("sha256:")
    replies = sum(len(sheet.answer) for sheet in artefact.evidence.sheets)
    yield "evidence", f"{counted(replies, 'answer')}, none missing or unused"
    texts = verified.texts
    yield "", f"{texts:,} read again from their text" if texts else "all came extracted, with no text to read again"
    if verified.relayed:
        yield "", f"{counted(verified.relayed, 'call')} through the gateway, from which the costs follow"
    if others := verified.predicate.from_other_plans:
        yield "", f"{others:,} first made under another plan, and taken from the signer's store"
    if verified.read_otherwise:
        yield "", f"today's reader reads {verified.read_otherwise:,} of them otherwise than the older one did"
    yield from _marks(verified)
    for reused in verified.predicate.reused:
        yield "reused", f"replies signed by {reused.signer}"
    yield "report", "every number, the verdict and the sentence computed again"
    if (outsider := artefact.plan.outsider) and outsider.runs_program:
        yield "not checked", "the program, which cannot be replayed: the numbers follow from its recorded final answers"
    elif outsider:
        yield "not checked", f"how `{outsider.id}` reached its answers: the numbers follow from those as recorded"
    for caveat in artefact.report.caveats:
        yield "caveat", f"{caveat}: {CAVEATS[caveat]}"


def _marks(verified: Verified) -> Iterator[tuple[str, str]]:
    plan, remarked = verified.artefact.plan, verified.remarked
    if plan.checker:
        yield "marks", "attested: they are taken as its checker gave them, and the checker was not run"
    elif plan.grader:
        yield "marks", "read again from the grader's replies"
    elif remarked and (again := remarked.report):
        yield "marks", f"made again; math-verify differs here on {counted(remarked.differences, 'comparison')}"
        yield "", f"that gives a score of {estimate(again.swarm, percent)}, and uplift {estimate(again.uplift, points)}"
        yield "", "a gate must pass on both sets of figures"
    elif remarked:
        yield "marks", "made again by math-verify, with no difference"
