"""What the end of a program's run means.

A death that an injected fault or a model's own result explains is no answer. Any other may be the machine's
fault or a bug, and scoring it would invent uplift or flatten a fault's slope, so by default it stops the run.
The rule is the same in both arms.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from swarmbench.calls import Call, Cause, Relayed, Reply, Written
from swarmbench.errors import InputError, StoppedError, SwarmbenchError
from swarmbench.members.programs.process import Ending
from swarmbench.members.programs.program import Program
from swarmbench.members.redaction import Redactor


class NoCallError(InputError):
    """The program ended well, and the gateway saw nothing of it. `result` is what it printed."""


class DiedError(StoppedError):
    """`result` says how, without the mends that only a swarm file offers."""


@contextmanager
def blaming(program: Program, call: Call, redactor: Redactor) -> Iterator[None]:
    """An error's words follow the program's name."""
    try:
        yield
    except SwarmbenchError as error:
        role = f" for `{call.member}`" if program.alone else ""
        message = f"on item `{call.item}`, `{program.label}`{role} {redactor.evidence(str(error))}"
        raise type(error)(message, error.result) from None


def as_reply(
    program: Program, ending: Ending, calls: list[Relayed] | None, redactor: Redactor, written: Written | None = None
) -> Reply:
    """`calls` is None if they do not go through the gateway."""
    if ending.failure:
        return Reply(why=_cause_of_death(program, ending, calls, redactor), finish=ending.failure, relayed=calls)
    chats = None if calls is None else [call for call in calls if not call.embedding]
    if chats == []:
        raise NoCallError(
            "made no call through the gateway, so nothing of it can be measured; "
            "let it take its address from OPENAI_BASE_URL and its key from OPENAI_API_KEY, and turn off any cache, "
            "or set `gateway: false` if it calls its providers by itself",
            redactor.evidence(ending.text),
        )
    text = redactor.evidence(ending.text)
    # Under `checked`, code keeps the indentation of its first line, as a model's does.
    text = text.strip() if written is None else text.rstrip().lstrip("\r\n")
    # A cut-off reply is no answer from a member, and a program cannot make it one by passing it on.
    passed_on = chats and not written and text.strip() in ("", (chats[-1].text or "").strip())
    return Reply(text=text or None, why=chats[-1].why if chats and passed_on else None, relayed=calls, written=written)


def _cause_of_death(program: Program, ending: Ending, calls: list[Relayed] | None, redactor: Redactor) -> Cause:
    cause: Cause = "timed_out" if ending.failure == program.overran else "crashed"
    if any(call.dropped for call in calls or ()):
        return cause
    if cause == "crashed" and calls and calls[-1].why:
        return calls[-1].why
    may_count = calls != []  # with no call made, no model had a part in it
    if may_count and program.on_failure == "no_answer":
        return cause
    said = redactor.message(ending.said)
    mend = "raise its `timeout`" if cause == "timed_out" else "mend it"
    failure = f'{ending.failure} ("{said}")' if said else ending.failure
    if may_count:
        raise DiedError(f"{failure}; {mend}, or set `on_failure: no_answer`", failure)
    raise DiedError(f"{failure}; {mend}, or set `gateway: false` if it calls its providers by itself", failure)
