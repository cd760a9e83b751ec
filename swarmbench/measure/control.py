"""The matched control: the best member, sampled afresh as often as the swarm called its members, then a vote."""

from collections.abc import Sequence

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats
from swarmbench.errors import InputError
from swarmbench.evidence import SOLO, Request
from swarmbench.measure.transcript import Call, Transcript
from swarmbench.plan.member import Member
from swarmbench.plan.prompts import questions_of
from swarmbench.plan.split import Split
from swarmbench.protocols.budget import Meter
from swarmbench.protocols.tally import tally

SAMPLE = "sample-"  # each of its steps is named so, with a number


def sample_and_vote(
    member: Member, samples: Floats, split: Split, positions: Sequence[int], transcript: Transcript
) -> tuple[Codes, Meter]:
    questions = questions_of(Request(member.id, SOLO, positions), member, split)
    draws, items = np.nonzero(np.arange(max(samples.max(), 1))[:, None] < samples)
    calls = [
        Call(member.id, f"{SAMPLE}{draw + 1}", positions[item], questions[item])
        for draw, item in zip(draws.tolist(), items.tolist(), strict=True)
    ]
    replies, cost = transcript.call(calls)
    # Only its replies can show whether a function samples at all.
    solo = transcript.solo[member.id]
    repeats = all(reply.text == solo.heard(call.position).text for call, reply in zip(calls, replies, strict=True))
    if member.kind == "python" and repeats:
        raise InputError(f"`{member.id}` is deterministic, so it has no matched control; leave the control out")
    ballots = np.full((draws.max(initial=0) + 1, len(positions)), NO_ANSWER, np.int32)
    ballots[draws, items] = [reply.answer for reply in replies]
    meter = Meter(len(positions), None)
    meter.settle(items, cost, cost)
    return tally(ballots).leaders(), meter
