"""Format 2: readable columns, with the replies' texts in compressed chunks. docs/artefact.md describes it.

A stranger's small file must not demand much, so a chunk may not expand beyond a fixed ratio, and the work that a
replay may do grows with the chunks' size. Where an honest run would pass either limit, its chunks are padded.
"""

import base64
import binascii
import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import msgspec
import numpy as np
import zstandard

from swarmbench.attest import json_file
from swarmbench.attest.artefact import Artefact, Opened, StoredTrace
from swarmbench.errors import CheckFailedError, InputError, LimitError
from swarmbench.evidence import (
    LONGEST_ANSWER,
    Comparisons,
    Evidence,
    Replies,
    Sheet,
    Texts,
    Trace,
    rows_by_item,
    rows_with_texts,
)
from swarmbench.measure.report import Report
from swarmbench.plan.limits import MOST_SAMPLES, repeated
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.reading import READERS
from swarmbench.schema import Count, PositiveCount, Record
from swarmbench.spool import Spool, Spooled

MAX_EXPANSION = 50  # bytes of text for each byte of a chunk; real replies give under 10
MOST_TRACE_BYTES = 10_000_000  # beyond this the traces are left out, since a replay derives them anyway
_CHUNK_BYTES = 1 << 22  # of text; a chunk ends with the reply that takes it past this
_SKIPPABLE_FRAME = b"\x50\x2a\x4d\x18"  # RFC 8878, section 3.1.2

_ROW_BYTES, _ROW_VALUES = 200, 14  # generous, for all of a reply's columns but its answer
_ABRIDGED_BYTES = LONGEST_ANSWER + 80


class Chunk(Record, frozen=True):
    replies: Count
    zstd: Spooled  # base64 of a JSON list of so many Texts


class StoredEvidence(Record, frozen=True, omit_defaults=True):
    reader: PositiveCount
    files: dict[str, dict[str, str]]
    sheets: list[Sheet]
    traces: list[StoredTrace] | None
    chunked: list[Count]  # the sheets whose rows have texts
    chunks: list[Chunk]
    comparisons: Comparisons | None = None


class Blocks(Record, frozen=True):
    report: Report
    plan: Plan
    split: Split
    evidence: StoredEvidence


def check_room(plan: Plan, split: Split, existing: Sequence[Sheet]) -> None:
    """Before any call: raise LimitError unless the artefact will be within the limits, whatever the replies."""
    most_calls = plan.protocol.most_calls(len(plan.members))
    later = most_calls * plan.passes + (max(len(plan.members) + most_calls, MOST_SAMPLES) if plan.control else 0)
    rows = (len(plan.sources) - len(existing) + later) * len(split.items)
    if plan.referee:  # a call for each answer
        rows += (len(plan.sources) + later) * len(split.items)
    answer_bytes = 0 if split.scoring in ("choice", "number") else _ABRIDGED_BYTES
    known = msgspec.json.encode([plan, split.once(), existing], enc_hook=_plain)
    if rows * (_ROW_BYTES + answer_bytes) + len(known) + 2 * MOST_TRACE_BYTES > json_file.BYTES.most:
        raise LimitError(
            f"the answers of up to {rows:,} calls, with the split, could pass an artefact's limit of "
            f"{json_file.BYTES.most:,} bytes; use fewer items, members or faults"
        )
    json_file.check_bulk(known, more_containers=MOST_TRACE_BYTES // 10, more_values=rows * _ROW_VALUES)


def to_blocks(artefact: Artefact, traces: Sequence[Trace], characters_needed: int) -> dict[str, Any]:
    """The blocks as JSON data, with the chunks' data in a spool."""
    evidence, spool = artefact.evidence, Spool()
    chunks, size = [], 0
    for replies, data in _compressed(evidence.replies):
        chunks.append(Chunk(replies, spool.put(base64.b64encode(data))))
        size += len(data)
    if (shortfall := math.ceil(characters_needed / MAX_EXPANSION) - size) > 0:
        chunks.append(Chunk(0, spool.put(base64.b64encode(_padded(zstandard.compress(b"[]"), shortfall)))))
    stored = StoredEvidence(
        reader=evidence.reader,
        files=evidence.files,
        sheets=evidence.sheets,
        traces=_stored_traces(traces),
        chunked=[number for number, replies in enumerate(evidence.replies) if replies.load],
        chunks=[],
        comparisons=evidence.comparisons,
    )
    blocks: dict[str, Any] = msgspec.to_builtins(
        Blocks(artefact.report, artefact.plan, artefact.split.once(), stored), enc_hook=_plain
    )
    blocks["evidence"]["chunks"] = list(map(msgspec.structs.asdict, chunks))
    return blocks


def open_blocks(document: dict[str, Any]) -> Opened:
    blocks = msgspec.convert(document, Blocks, dec_hook=_spooled)
    stored = blocks.evidence
    if stored.reader not in READERS:
        raise InputError("its replies were read by a newer reader than this release has; upgrade swarmbench")
    chunks = _Chunks(stored)
    replies = [
        Replies(sheet, partial(chunks.load, number) if number in chunks.places else None)
        for number, sheet in enumerate(stored.sheets)
    ]
    evidence = Evidence(stored.reader, replies, stored.files, stored.comparisons)
    artefact = Artefact(blocks.report, blocks.plan, repeated(blocks.plan, blocks.split), evidence)
    return Opened(artefact, stored.traces, MAX_EXPANSION * sum(len(chunk.zstd) * 3 // 4 for chunk in stored.chunks))


class _Chunks:
    """Finds a row's texts. Rows are mostly wanted in order, so the latest chunks are kept."""

    def __init__(self, stored: StoredEvidence) -> None:
        self._chunks = stored.chunks
        self._starts = [0, *accumulate(chunk.replies for chunk in stored.chunks)]
        self._decoded = lru_cache(maxsize=2)(self._decode)
        chunked = {number: stored.sheets[number] for number in sorted(stored.chunked) if number < len(stored.sheets)}
        rows = sum(len(sheet.positions) for sheet in chunked.values())
        if list(chunked) != stored.chunked or rows != self._starts[-1]:
            raise CheckFailedError("its chunks do not hold one text for each reply: evidence is missing or unused")
        self.places = {number: np.empty(len(sheet.positions), np.int64) for number, sheet in chunked.items()}
        for place, (number, row) in enumerate(rows_by_item(chunked)):
            self.places[number][row] = place
        for number in (number for number, chunk in enumerate(stored.chunks) if not chunk.replies):
            self._decode(number)  # no row leads to it, and it must hide nothing

    def load(self, sheet: int, row: int) -> Texts:
        place = int(self.places[sheet][row])
        number = bisect_right(self._starts, place) - 1
        return self._decoded(number)[place - self._starts[number]]

    def _decode(self, number: int) -> list[Texts]:
        try:
            data = base64.b64decode(self._chunks[number].zstd.read(), validate=True)
            most = MAX_EXPANSION * len(data)
            if zstandard.frame_content_size(data) > most:
                raise LimitError(f"a chunk expands more than the limit of {MAX_EXPANSION} times")
            texts = msgspec.json.decode(zstandard.decompress(data, most), type=list[Texts])
        except (binascii.Error, zstandard.ZstdError, msgspec.DecodeError, UnicodeError) as error:
            if "not enough memory" in str(error):
                raise MemoryError from None
            raise CheckFailedError(f"its chunk {number + 1} cannot be read: {str(error)[:200]}") from None
        if len(texts) != self._chunks[number].replies:
            raise CheckFailedError(f"its chunk {number + 1} does not hold as many replies as it says")
        return texts


def _compressed(sheets: Sequence[Replies]) -> Iterator[tuple[int, bytes]]:
    """Each chunk's number of replies, and its data."""
    encode, compress = msgspec.json.Encoder().encode, zstandard.ZstdCompressor(level=6).compress
    texts: list[bytes] = []

    def chunk() -> tuple[int, bytes]:
        text = b"[%b]" % b",".join(texts)
        return len(texts), _padded(compress(text), math.ceil(len(text) / MAX_EXPANSION))

    size = 0
    for number, row in rows_with_texts(sheets):
        texts.append(encode(sheets[number].texts(row)))
        if (size := size + len(texts[-1])) >= _CHUNK_BYTES:
            yield chunk()
            texts, size = [], 0
    if texts:
        yield chunk()


def _padded(data: bytes, least: int) -> bytes:
    padding = least - len(data)
    return data + _SKIPPABLE_FRAME + padding.to_bytes(4, "little") + bytes(padding) if padding > 0 else data


def _stored_traces(traces: Sequence[Trace]) -> list[StoredTrace] | None:
    if sum(len(entry) for trace in traces for entry in trace.entries.values()) > MOST_TRACE_BYTES:
        return None
    return list(map(StoredTrace.of, traces))


def _plain(abridged: str) -> str:
    return abridged.encode().decode()


def _spooled(_: type, data: Any) -> Spooled:
    if isinstance(data, str):  # it was written with escapes, and so came through the parser
        data = Spool().put(data.encode())
    if not isinstance(data, Spooled):
        raise TypeError("Expected `str`")
    return data
