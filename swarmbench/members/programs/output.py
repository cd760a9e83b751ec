"""Finding a program's answer in what it printed.

A framework's logs echo the task and the tools' output, so scoring them would flatter it. Output that shows no sign
of logs is all answer. Where there are signs and the answer cannot be told apart, nothing is guessed.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from swarmbench.errors import InputError
from swarmbench.plan.split import Split

_ANSI = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\]8;[^\x1b\x07]*(?:\x1b\\|\x07)")
_LEVEL = "(?:DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL)"
_LOG = re.compile(
    rf"""
    ^ (?: (?P<end>  # of an agent's run: smolagents, LangChain
            \[Step [ ] \d+: [ ] Duration [^\]]{{,200}} \] | > [ ] Finished [ ] chain\. )
        | (?P<heading>  # what follows it is a log too: LangChain, LangGraph, AutoGen, early CrewAI
            > [ ] Entering [ ] new [ ] .* | ={{10,}} [ ] \w+ [ ] Message [ ] =+ | -{{10}} [ ] \S.* [ ] -{{10}}
          | [\w-]+ [ ] \(to [ ] [\w-]+\): | \# [ ] Agent: [ ] .* )
        | (?P<frame>  # rich's panels and rules: smolagents, CrewAI, Agno
            [╭┏┌] [─━] .* [╮┓┐] [ ]* \n (?: [│┃├┡┣] .* \n )*+ [╰┗└] [─━] .* [╯┛┘]
          | [ ]? [─━] (?= .{{60}} ) .* [─━]{{3}} )
        | (?P<line>  # logging, loguru, structlog, LiteLLM
            (?: {_LEVEL} (?: :[\w.]+: | :?[ ]{{3}} ) | \[ {_LEVEL} \]
              | \[? (?: \d{{4}}-\d\d-\d\d [ T] | \d\d/\d\d/\d\d [ ] )? \d\d:\d\d:\d\d .{{,60}}? \b (?i: {_LEVEL} ) \b
              | Give [ ] Feedback [ ] / [ ] Get [ ] Help: | LiteLLM\.Info: | Provider [ ] List: [ ] http ) .* )
      ) [ \r]* $ \n?
    """,
    re.MULTILINE | re.VERBOSE,
)
_FINAL_ANSWER = re.compile(r"^Final answer: (.*)\s*\Z", re.MULTILINE)
_LABEL = re.compile(r"^[^:]{1,30}: +")
_SHORTEST_ECHO, _TELLING_LENGTH = 5, 40


class Printed(NamedTuple):
    text: str
    early: str = ""  # its start: what had been printed when the program made its last call
    prompt: str = ""
    given: str = ""  # the item's files
    sent: str = ""  # that last call's request
    said: str = ""  # every reply that the program had


class Answers:
    """How the answers to one split are handed in."""

    def __init__(self, split: Split) -> None:
        self.are_json = split.scoring == "json"
        # Where the gold is itself an object with `answer`, such an object is the answer and not its wrapping.
        self._are_wrapped = not any(_object_with_answer(item.answer) for item in split.items)

    def unwrapped(self, text: str) -> str | None:
        """The answer, if the text is JSON with "answer"."""
        if not (stated := _object_with_answer(text)):
            return None
        if not self._are_wrapped:
            return text
        answer = stated["answer"]
        return "" if answer is None else answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)

    def find(self, printed: Printed, *, may_be_silent: bool = False) -> str:
        """With `may_be_silent`, a program that printed nothing but logs has an empty answer."""
        before, _, last = printed.text.rstrip().rpartition("\n")
        # A model's reply that is passed on is read as the member's own is, and so are lines of JSON.
        is_a_reply = last.strip() in printed.said or _object_with_answer(before.rpartition("\n")[2])
        if not is_a_reply and (stated := self.unwrapped(last)) is not None:
            return stated
        pieces = _without_logs(printed)
        if pieces is None:
            return printed.text
        if len(pieces) == 1 or (may_be_silent and not pieces):
            return "".join(pieces)
        raise InputError(
            "printed logs on standard output, and its answer cannot be told from them; "
            'print the logs to standard error, or end with a line of JSON such as {"answer": "..."}'
        )


def _without_logs(printed: Printed) -> list[str] | None:
    """Each stretch of the output that could be the answer; None if there is no sign of logs."""
    text, early = _ANSI.sub("", printed.text), _ANSI.sub("", printed.early[: printed.early.rfind("\n") + 1])
    quotable = f"{printed.said}\n{printed.prompt}\n{printed.given}"  # an answer may well hold a log line or a table
    logs = [log for log in _LOG.finditer(text) if log[0].strip() not in quotable]
    has_echo = any(map(_echo_test(printed), early.splitlines()))
    if not (logs or has_echo):
        return None
    ends = [log for log in logs if log["end"]]
    start = max(len(early) * (has_echo or not all(log["line"] for log in logs)), ends[-1].end() if ends else 0)
    pieces = [piece for piece in _between(text, logs, start) if piece.strip()]
    if ends and not pieces:
        if text[ends[-1].end() :] == "\n":  # it printed an empty answer
            return [""]
        if final := _FINAL_ANSWER.search(text, len(early), ends[-1].start()):  # if longer, it was wrapped to fit
            return [final[1]]
    return pieces


def _between(text: str, logs: list[re.Match[str]], start: int) -> Iterator[str]:
    for before, after in zip([None, *logs], [*logs, None], strict=True):
        if not (before and before["heading"]):
            yield text[max(start, before.end() if before else 0) : after.start() if after else len(text)]


def _echo_test(printed: Printed) -> Callable[[str], bool]:
    """Whether a line that came before the last call shows what went to a model, such as the task or a tool's output."""
    task, sent = printed.prompt.strip().partition("\n")[0][:_TELLING_LENGTH], printed.sent
    with suppress(ValueError, RecursionError):
        sent = "\n".join(_texts_in(json.loads(sent)))

    def is_echo(line: str) -> bool:
        parts = [task * (task in line), _LABEL.sub("", line.strip())[-_TELLING_LENGTH:]]
        return any(len(part) >= _SHORTEST_ECHO and part in sent and part not in printed.said for part in parts)

    return is_echo


def _texts_in(data: Any) -> Iterator[str]:
    """Of a request in any dialect, less its instructions, which may spell out the form of the answer."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, list):
        for each in data:
            yield from _texts_in(each)
    elif isinstance(data, dict) and data.get("role") not in ("system", "developer"):
        for name in data.keys() - {"role", "type", "model", "tools", "system", "instructions", "systemInstruction"}:
            yield from _texts_in(data[name])


def _object_with_answer(text: object) -> dict[str, Any] | None:
    if isinstance(text, str) and '"answer"' in text:
        with suppress(ValueError, RecursionError):
            if isinstance(data := json.loads(text), dict) and "answer" in data:
                return data
    return None
