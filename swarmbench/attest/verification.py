"""Checking an artefact: its signature, then every number, by running the arms again on its own evidence.

Nothing that an artefact names is run, imported or contacted.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from swarmbench import files, reading
from swarmbench.attest.artefact import Artefact
from swarmbench.attest.envelope import Predicate, unseal
from swarmbench.attest.relayed import check_relayed
from swarmbench.errors import CheckFailedError, InputError, SwarmbenchError
from swarmbench.evidence import IMPORT_COLUMNS, REPLY_COLUMNS, Request, Sheet
from swarmbench.measure.arms import Arms, run_arms
from swarmbench.measure.report import Report
from swarmbench.measure.sheets import check_readings
from swarmbench.measure.summary import summarise
from swarmbench.plan.document import MisfitError
from swarmbench.plan.plan import METHOD
from swarmbench.protocols.allowance import LimitError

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
    predicate: Predicate
    arms: Arms
    exchanges: list[tuple[Request, Sheet]]
    read_otherwise: int  # replies that an older reader read differently from this one


def verify(path: Path) -> Verified:
    content = files.read_bytes(path)
    try:
        blocks, envelope, statement = unseal(content)
        del content
        artefact = _typed(blocks)
        del blocks
        replay = _Replay(artefact)
        arms, report = _recompute(artefact, replay)
    except SwarmbenchError as error:
        raise type(error)(f"{path}: {error}") from None
    return Verified(
        path=path,
        artefact=replace(artefact, report=report),  # no gate may lean on the tolerance
        digest=f"sha256:{hashlib.sha256(envelope.payload).hexdigest()}",
        signer=envelope.signatures[0].keyid,
        predicate=statement.predicate,
        arms=arms,
        exchanges=replay.exchanges,
        read_otherwise=replay.read_otherwise,
    )


def _typed(blocks: dict[str, Any]) -> Artefact:
    method = blocks["plan"].get("method") if isinstance(blocks["plan"], dict) else None
    if isinstance(method, int) and method > METHOD:
        raise InputError(f"it uses method {method}, and this release knows up to {METHOD}; upgrade swarmbench")
    try:
        return msgspec.convert(blocks, Artefact)
    except msgspec.ValidationError as error:
        raise CheckFailedError(f"it does not follow the artefact format: {str(error)[:200]}") from None


def _recompute(artefact: Artefact, replay: "_Replay") -> tuple[Arms, Report]:
    plan, split = artefact.plan, artefact.split
    if not split.content_digest() == split.digest == plan.split:
        raise CheckFailedError("its split is not the frozen one: the items do not match the split's digest")
    if any(sheet.reader > reading.REVISION for sheet in artefact.evidence.sheets):
        raise InputError("its replies were read by a newer reader than this release has; upgrade swarmbench")
    try:
        plan.check(split)
        arms = run_arms(plan, split, replay.serve)
    except LimitError:
        raise
    except (MisfitError, InputError) as error:
        raise CheckFailedError(f"its plan cannot be carried out: {error}") from None
    if unused := artefact.evidence.sheets[len(replay.exchanges) :]:
        raise CheckFailedError(f"it holds unused evidence, from `{unused[0].member}` in step `{unused[0].step}`")
    for difference in _differences(
        msgspec.to_builtins(artefact.evidence.traces), msgspec.to_builtins(arms.traces), "traces"
    ):
        raise CheckFailedError(difference)
    report = summarise(plan, split, arms)
    recorded, computed = map(msgspec.to_builtins, (artefact.report, report))
    # The verdict and the sentence follow from the numbers, so a number is the more telling thing to name.
    for words in ("verdict", "sentence"):
        computed[words] = computed.pop(words)
    for difference in _differences(recorded, computed, "report"):
        raise CheckFailedError(difference)
    return arms, report


class _Replay:
    """Serves an artefact's sheets in order, each to exactly the request that it claims to answer."""

    def __init__(self, artefact: Artefact) -> None:
        self._plan, self._split = artefact.plan, artefact.split
        self._sheets = iter(artefact.evidence.sheets)
        self._called = {member.id for member in artefact.plan.sources if member.model}
        self.exchanges: list[tuple[Request, Sheet]] = []
        self.read_otherwise = 0

    def serve(self, requests: Sequence[Request]) -> list[Sheet]:
        return [self._answer(request) for request in requests]

    def _answer(self, request: Request) -> Sheet:
        sheet = next(self._sheets, None)
        where = f"`{request.member}` in step `{request.step}`"
        if sheet is None or (sheet.member, sheet.step) != (request.member, request.step):
            raise CheckFailedError(f"its evidence from {where} is missing")
        if any(getattr(sheet, name) != value for name, value in request.heading().items()):
            raise CheckFailedError(f"its evidence from {where} answers other questions than the protocol asks")
        if any(len(sheet.column(name)) != len(request.items) for name in ("answer", *REPLY_COLUMNS, *IMPORT_COLUMNS)):
            raise CheckFailedError(f"its evidence from {where} does not have one reply for each item asked")
        check_relayed(self._plan, request, sheet)
        self.read_otherwise += check_readings(request, sheet, self._split, called=request.member in self._called)
        self.exchanges.append((request, sheet))
        return sheet


def _differences(recorded: Any, computed: Any, path: str) -> Iterator[str]:
    if isinstance(computed, dict) and isinstance(recorded, dict) and computed.keys() == recorded.keys():
        for key, value in computed.items():
            yield from _differences(recorded[key], value, f"{path}.{key}")
    elif isinstance(computed, list) and isinstance(recorded, list) and len(computed) == len(recorded):
        for position, value in enumerate(computed):
            yield from _differences(recorded[position], value, f"{path}[{position}]")
    elif isinstance(computed, float) and type(recorded) in (int, float) and abs(computed - recorded) <= TOLERANCE:
        return
    elif computed != recorded:
        yield f"{path} is {repr(recorded)[:600]}, but the evidence gives {repr(computed)[:600]}"
