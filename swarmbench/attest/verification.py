"""Checking an artefact: its signature, then every number, by playing the arms again on its own evidence.

Nothing that an artefact names is run, imported or contacted.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from swarmbench.attest import json_file
from swarmbench.attest.artefact import Artefact, Opened, StoredTrace
from swarmbench.attest.envelope import Predicate, unseal
from swarmbench.attest.formats import FORMATS
from swarmbench.calls import SOLO, UNASKED
from swarmbench.errors import CheckFailedError, InputError, LimitError, StoppedError, SwarmbenchError, WriteError
from swarmbench.evidence import COLUMNS, IMPORTED_COLUMNS, NO_TEXTS, Evidence, Replies, Sheet, Texts
from swarmbench.measure.methods import METHODS, measure, newest_method, stop_rule
from swarmbench.measure.report import Report
from swarmbench.memory import within_memory
from swarmbench.plan.document import MisfitError
from swarmbench.plan.item_files import stays_inside
from swarmbench.plan.limits import Allowance
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.arms import play
from swarmbench.play.driver import finish
from swarmbench.play.replay import check_relayed, where
from swarmbench.play.results import Results
from swarmbench.play.sheets import Reading, SheetReader
from swarmbench.reading import READERS, newest_reader

if TYPE_CHECKING:
    from swarmbench.attest.remarking import Remarked

TOLERANCE = 1e-9

LIMITS = (
    "No signature can show that the named models were really called, or that this was the only run: "
    "a signer who fabricates all of it consistently passes."
)


@dataclass(frozen=True)
class Verified:
    """A sound artefact. Whether its signer is trusted is the caller's question."""

    path: Path
    artefact: Artefact
    digest: str  # of the signed payload, so that re-formatting the file does not change it
    signer: str
    format: str
    predicate: Predicate
    results: Results
    texts: int  # replies that were read again
    relayed: int  # calls that went through the gateway
    read_otherwise: int  # replies that today's reader reads differently from the artefact's
    remarked: "Remarked | None"  # under `math`

    @property
    def reports(self) -> list[Report]:
        """Its own and, where marking again gave another, that one. A gate must pass on both."""
        return [self.artefact.report, *filter(None, [self.remarked and self.remarked.report])]


def verify(path: Path) -> Verified:
    """Check an artefact in full. Raises CheckFailedError if it is unsound, and InputError if it cannot be checked."""
    with within_memory(path):
        content = json_file.read(path)
        try:
            blocks, envelope, statement = unseal(*content)
            del content
            opened = _open(blocks, statement.predicate_type)
            del blocks
            _check_plan(opened.artefact)
            seen: Counter[str] = Counter()
            evidence = _checked_evidence(opened.artefact, seen)
            results = _replay(opened, evidence)
            report = _checked_report(opened.artefact, results)
            remarked = _mark_again(opened, evidence, report)
        except SwarmbenchError as error:
            raise type(error)(f"{path}: {error}") from None
        return Verified(
            path=path,
            artefact=replace(opened.artefact, report=report, evidence=evidence),  # no gate may lean on the tolerance
            digest=envelope.digest,
            signer=envelope.signatures[0].keyid,
            format=statement.predicate_type,
            predicate=statement.predicate,
            results=results,
            texts=seen["texts"],
            relayed=seen["relayed"],
            read_otherwise=_read_otherwise(evidence, opened.artefact.split),
            remarked=remarked,
        )


def _open(blocks: dict[str, Any], format_name: str) -> Opened:
    if format_name not in FORMATS:
        raise InputError(f"its format is `{format_name[:80]}`, which is unknown; upgrade swarmbench")
    method = blocks["plan"].get("method") if isinstance(blocks["plan"], dict) else None
    if isinstance(method, int) and method > 0 and method not in METHODS:
        raise InputError(f"it uses method {method}, and this release knows up to {newest_method()}; upgrade swarmbench")
    try:
        return FORMATS[format_name](blocks)
    except msgspec.ValidationError as error:
        raise CheckFailedError(f"it does not follow the artefact format: {str(error)[:200]}") from None


def _check_plan(artefact: Artefact) -> None:
    plan, split = artefact.plan, artefact.split
    if not split.once().content_digest() == split.digest == plan.split:
        raise CheckFailedError("its split is not the frozen one: the items do not match the split's digest")
    try:
        plan.check(split)
    except MisfitError as error:
        raise _cannot_be_carried_out(error) from None


def _checked_evidence(artefact: Artefact, seen: Counter[str]) -> Evidence:
    """The evidence, once each reply is shown to read as its recorded answer."""
    plan, split, evidence = artefact.plan, artefact.split, artefact.evidence
    members = {member.id: member for member in plan.parties}
    _check_shapes(evidence.sheets, plan, len(split.items))
    to_read = []
    for replies in evidence.replies:
        sheet, member = replies.sheet, members[replies.sheet.member]
        if member.model:  # a called member's answers can come only from its texts
            sheet = msgspec.structs.replace(sheet, answer=[None] * len(sheet.answer))
            to_read.append(Replies(sheet, partial(_checked_texts, plan, member, replies, seen)))
        else:
            to_read.append(Replies(sheet, replies.load and partial(_checked_texts, plan, member, replies, seen)))
    again = SheetReader(split, READERS[evidence.reader]).read_again(to_read)
    for recorded, (sheet, _) in zip(evidence.sheets, again, strict=True):
        for row, was, now in _other_readings(recorded, sheet):
            raise CheckFailedError(
                f"the reply of `{sheet.member}` to item `{split.items[sheet.positions[row]].id}` "
                f"reads as {_describe(now)}, but is recorded as {_describe(was)}"
            )
    return replace(
        evidence, replies=[Replies(new.sheet, old.load) for new, old in zip(again, evidence.replies, strict=True)]
    )


def _check_shapes(sheets: Sequence[Sheet], plan: Plan, items: int) -> None:
    members, parties = [member.id for member in plan.sources], {member.id for member in plan.parties}
    for number, member in enumerate(members):
        if number >= len(sheets) or (sheets[number].member, sheets[number].step) != (member, SOLO):
            raise CheckFailedError(f"its evidence from {where(member, SOLO)} is missing")
    for number, sheet in enumerate(sheets):
        is_solo, source = number < len(members), where(sheet.member, sheet.step)
        if not is_solo and (sheet.step == SOLO or sheet.member not in parties or not sheet.answer):
            raise CheckFailedError(f"it holds unused evidence, from {source}")
        rows = items if is_solo else len(sheet.answer)
        is_whole = all(len(sheet.column(name)) == rows for name in ("items", "asked", *COLUMNS))
        if not is_whole or (sheet.items is None, sheet.asked is None) != (is_solo, is_solo):
            raise CheckFailedError(f"its evidence from {source} does not have one reply for each item asked")
        if max(sheet.items or [0]) >= items:
            raise CheckFailedError(f"it holds unused evidence, from {source}")


def _checked_texts(plan: Plan, member: Member, replies: Replies, seen: Counter[str], row: int) -> Texts:
    sheet, texts = replies.sheet, replies.texts(row) if replies.load else NO_TEXTS
    is_imported = texts.unread_text is not None or texts.answer is not None
    if member.model and (is_imported or any(getattr(sheet, name) for name in IMPORTED_COLUMNS)):
        raise CheckFailedError(f"`{member.id}` was called, so its replies must be read, not taken as given")
    is_unasked = bool(sheet.why) and sheet.column("why")[row] == UNASKED
    if (member.relays and not is_unasked) != (texts.relayed is not None):
        problem = "must hold relayed calls if a program gave it, and none otherwise"
        raise CheckFailedError(f"its evidence from {where(sheet.member, sheet.step)} {problem}")
    if texts.written is not None and not (
        plan.checker and member.runs_program and all(map(stays_inside, texts.written))
    ):
        raise CheckFailedError(
            f"its evidence from {where(sheet.member, sheet.step)} holds files that no run could keep"
        )
    if texts.relayed is not None:
        seen["relayed"] += len(texts.relayed)
        if sheet.step == SOLO:  # the replay checks the others, since it knows who was down
            check_relayed(plan, member.id, SOLO, replies.reply(row))
    seen["texts"] += texts.text is not None
    return texts


def _other_readings(one: Sheet, other: Sheet) -> Iterator[tuple[int, Reading, Reading]]:
    if (one.answer, one.why) != (other.answer, other.why):
        readings = (zip(sheet.answer, sheet.column("why"), strict=True) for sheet in (one, other))
        yield from ((row, was, now) for row, (was, now) in enumerate(zip(*readings, strict=True)) if was != now)


def _describe(reading: Reading) -> str:
    answer, cause = reading
    if answer is None:
        return f"no answer ({cause})"
    return f"`{answer[:60]}` ({cause})" if cause else f"`{answer[:60]}`"


def _read_otherwise(evidence: Evidence, split: Split) -> int:
    if evidence.reader == newest_reader().revision:
        return 0
    today = SheetReader(split, newest_reader()).read_again(evidence.replies)
    return sum(1 for was, now in zip(evidence.sheets, today, strict=True) for _ in _other_readings(was, now.sheet))


def _replay(opened: Opened, evidence: Evidence) -> Results:
    plan, split = opened.artefact.plan, opened.artefact.split
    replay = opened.replay(plan, evidence)
    try:
        results = finish(play(plan, split, replay, Allowance(split, opened.reply_characters), stop_rule))
    except (LimitError, WriteError):
        raise
    except (MisfitError, InputError, StoppedError) as error:
        raise _cannot_be_carried_out(error) from None
    replay.check_all_used()
    if opened.traces is not None:
        check_equal(opened.traces, list(map(StoredTrace.of, results.traces)), "traces")
    return results


def _mark_again(opened: Opened, evidence: Evidence, report: Report) -> "Remarked | None":
    if evidence.comparisons is None:
        return None
    from swarmbench.attest.remarking import mark_again

    return mark_again(opened.artefact, evidence, report, Allowance(opened.artefact.split, opened.reply_characters))


def _cannot_be_carried_out(error: Exception) -> CheckFailedError:
    return CheckFailedError(f"its plan cannot be carried out: {error}")


def _checked_report(artefact: Artefact, results: Results) -> Report:
    report = measure(artefact.plan, artefact.split, results)
    computed = msgspec.to_builtins(report)
    # The verdict and the sentence follow from the numbers, so a number is the more telling thing to name.
    for words in ("verdict", "sentence"):
        computed[words] = computed.pop(words)
    check_equal(artefact.report, computed, "report")
    return report


def check_equal(recorded: object, computed: object, name: str) -> None:
    for difference in _differences(msgspec.to_builtins(recorded), msgspec.to_builtins(computed), name):
        raise CheckFailedError(difference)


def _differences(recorded: Any, computed: Any, path: str) -> Iterator[str]:
    if recorded == computed:
        return
    if isinstance(computed, dict) and isinstance(recorded, dict) and computed.keys() == recorded.keys():
        for key, value in computed.items():
            yield from _differences(recorded[key], value, f"{path}.{key}")
    elif isinstance(computed, list) and isinstance(recorded, list) and len(computed) == len(recorded):
        for place, value in enumerate(computed):
            yield from _differences(recorded[place], value, f"{path}[{place}]")
    elif not (isinstance(computed, float) and type(recorded) in (int, float) and abs(computed - recorded) <= TOLERANCE):
        yield f"{path} is {repr(recorded)[:600]}, but the evidence gives {repr(computed)[:600]}"
