"""Nothing waits for a call that it does not need, and timing changes no result. No test here is timed."""

import asyncio
import random
import sys
import types

import pytest
from workspace import position, untimed

from swarmbench.protocols import PROTOCOLS
from swarmbench.protocols.conversation import Conversation

CONVERSATIONS = [name for name, protocol in PROTOCOLS.items() if issubclass(protocol, Conversation)]


def reply_to(name, prompt):
    chance = random.Random(name + prompt)
    opening = chance.choice(["", "", "transfer_to_m here\n", "transfer_to_o there\n"])
    return f"{opening}FOR: fact {chance.random()}\nCONFIDENCE: 0.6\nANSWER: {chance.choice('abc')}"


def members_that(monkeypatch, wait):
    """Three coroutines, each of which awaits `wait(prompt)` before it replies."""
    module = types.ModuleType("waiting")
    monkeypatch.setitem(sys.modules, "waiting", module)

    def make(name):
        async def member(prompt):
            await wait(prompt)
            return reply_to(name, prompt)

        return member

    for name in "mno":
        setattr(module, name, make(name))
    return [{"id": name, "model": f"python/waiting:{name}"} for name in "mno"]


def without_seconds(document):
    return {block: untimed(document[block]) for block in ("report", "plan", "evidence")}


@pytest.mark.parametrize("protocol", CONVERSATIONS)
def test_every_other_item_finishes_while_one_call_hangs(space, monkeypatch, protocol):
    prompts, hung = [], []

    async def note(prompt):
        prompts.append(prompt)

    settings = {"name": protocol} | ({"calibration": 0} if protocol in ("pool", "hypotheses") else {})
    command = (
        space.split("abc" * 10),
        "--swarm",
        space.swarm(members=members_that(monkeypatch, note), protocol=settings),
    )
    expected = space.run(*command)
    others = sum(position(prompt) != 5 for prompt in prompts)
    prompts.clear()

    async def hang_once(prompt):
        prompts.append(prompt)
        if position(prompt) == 5 and not hung:
            hung.append(prompt)
            async with asyncio.timeout(60):
                while sum(position(prompt) != 5 for prompt in prompts) < others:
                    await asyncio.sleep(0.01)

    members_that(monkeypatch, hang_once)
    assert untimed(space.run(*command)) == untimed(expected)


@pytest.mark.parametrize("protocol", CONVERSATIONS)
@pytest.mark.parametrize("more", [{}, {"faults": ["drop", "garble", {"kind": "collude", "targets": "strongest"}]}])
def test_timing_changes_neither_the_report_nor_the_evidence(space, monkeypatch, protocol, more):
    chance, documents, calls = random.Random(1), [], []

    async def dawdle(prompt):
        calls[-1] += 1
        for _ in range(chance.choice([0, 1, 5, 200])):
            await asyncio.sleep(0)

    swarm = space.swarm(members=members_that(monkeypatch, dawdle), protocol=protocol, **more)
    for concurrency in (1, 3, 64):
        calls.append(0)
        space.run(space.split("abc" * 10), "--swarm", swarm, "--concurrency", concurrency)
        documents.append(without_seconds(space.read()))
    assert documents[0] == documents[1] == documents[2]
    assert set(calls) == {sum(len(sheet["answer"]) for sheet in documents[0]["evidence"]["sheets"])}
