"""Small agent programs, written into a workspace. They use the standard library only, so that they start fast."""

import asyncio
import json
import sys
import textwrap

from swarmbench.calls import Call, Question

_PRELUDE = """
import json, os, subprocess, sys, time, urllib.error, urllib.request

def post(path, token=None, timeout=None, **body):
    headers = {"Authorization": "Bearer " + (token or os.environ["OPENAI_API_KEY"])}
    request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + path, json.dumps(body).encode(), headers)
    return urllib.request.urlopen(request, timeout=timeout).read().decode()

def ask(model, prompt, system="", **fields):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
    reply = post("/chat/completions", model=model, messages=messages, **fields)
    return json.loads(reply)["choices"][0]["message"]["content"]

def attempt(*arguments, **fields):
    try:
        return ask(*arguments, **fields)
    except OSError:
        return None

def answer(prompt):
"""
_MAIN = """
if __name__ == "__main__":
    print(answer(sys.stdin.read()) or "")
"""


def program(space, body, name="team", entry_point=False):
    """The `command` for a program whose `answer(prompt)` has this body."""
    space.write(f"{name}.py", _PRELUDE + textwrap.indent(textwrap.dedent(body), "    ") + _MAIN)
    return f"{name}:answer" if entry_point else [sys.executable, "-S", f"{name}.py"]


def pair(**settings):
    return [{"id": name, "model": f"openai/{name}", **settings} for name in "mn"]


def external(space, body, gold="a", *, entry_point=False, members=None, faults=(), **settings):
    """The arguments of a run of that program."""
    protocol = {"name": "external", "command": program(space, body, entry_point=entry_point), **settings}
    swarm = space.swarm(members=members or pair(), protocol=protocol, faults=faults)
    return space.split(gold), "--swarm", swarm


async def check(checker, item, answer):
    """A checker's mark, asked for directly."""
    shown = {"id": item.id, "prompt": item.prompt, "answer": item.answer, "meta": item.meta or {}}
    question = Question(json.dumps({"item": shown, "answer": answer, "folder": None}))
    return float((await checker.call(Call("(checker)", "check", item.id, 0, question))).text)


async def check_all(checker, cases):
    """As many at once as the checker's lane would allow."""
    room = asyncio.Semaphore(checker.width)

    async def in_turn(case):
        async with room:
            return await check(checker, *case)

    return await asyncio.gather(*map(in_turn, cases))


def sheet(space, name="the program", step="solo"):
    return next(each for each in space.read()["evidence"]["sheets"] if (each["member"], each["step"]) == (name, step))
