"""Cutting jobs into chunks, each of which holds all that is needed to answer it anywhere."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from swarmbench.evidence import Question, Reply
from swarmbench.members.calls.lanes import Batch
from swarmbench.members.jobs import Job
from swarmbench.plan.member import MemberSpec

MODEL_CHUNK_ROWS = 64


class Chunk(msgspec.Struct, frozen=True):
    spec: MemberSpec
    questions: list[Question]
    seeds: list[int]


def chunk_of(batch: Batch, spec: MemberSpec, seed: int) -> Chunk:
    job, rows = batch
    max_tokens = job.member.most_output_tokens(job.questions[0]) or None  # the same throughout a step
    return Chunk(
        msgspec.structs.replace(spec, max_tokens=max_tokens),
        [job.questions[row] for row in rows],
        [int.from_bytes(hashlib.sha256(b"%d" % seed + job.key(row)).digest()[:7]) for row in rows],
    )


def by_row(batch: Batch, replies: Sequence[tuple[int, Reply]]) -> list[tuple[int, Reply]]:
    """A chunk's replies, numbered as its job numbers them."""
    return [(batch.rows[index], reply) for index, reply in replies]


def model_batches(jobs: Iterable[Job]) -> Iterator[Batch]:
    """The missing rows of `hf/` members, a model at a time, with prompts of like length together.

    A confidence's last digits depend on which prompts were computed beside it. So the cuts depend on the
    questions alone: not on which are answered already, nor on how many machines there are.
    """
    for job in sorted(jobs, key=lambda job: (job.member.model_name, job.member.revision or "")):
        lengths = [len(question.prompt) for question in job.questions]
        order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
        for start in range(0, len(order), MODEL_CHUNK_ROWS):
            if rows := [row for row in order[start : start + MODEL_CHUNK_ROWS] if job.replies[row] is None]:
                yield Batch(job, rows)
