"""What the end of a program's run means. The rule is the same in both arms.

A death that an injected fault or a model's own result explains is no answer. Any other may be the machine's
fault or a bug, and scoring it would invent uplift or flatten a fault's slope, so by default it stops the run.
"""

from swarmbench.errors import InputError, StoppedError
from swarmbench.evidence import Cause, Relayed, Reply
from swarmbench.members.external.child import Ending
from swarmbench.members.external.program import Program
from swarmbench.members.hosted.redaction import Redactor
from swarmbench.members.mishaps import one_safe_line


def as_reply(program: Program, ending: Ending, calls: list[Relayed], redactor: Redactor) -> Reply:
    """An error's words follow the program's name."""
    if ending.failure:
        return Reply(why=_cause_of_death(program, ending, calls, redactor), finish=ending.failure, relayed=calls)
    if not calls:
        raise InputError(
            "made no call through the gateway, so nothing of it can be measured; "
            "let it take its address from OPENAI_BASE_URL and its key from OPENAI_API_KEY, and turn off any cache"
        )
    text, last = redactor.evidence(ending.text).strip(), calls[-1]
    # A cut-off reply is no answer from a member, and a program cannot make it one by passing it on.
    passed_on = text in ("", (last.text or "").strip())
    return Reply(text=text or None, why=last.why if passed_on else None, relayed=calls)


def _cause_of_death(program: Program, ending: Ending, calls: list[Relayed], redactor: Redactor) -> Cause:
    cause: Cause = "timed_out" if ending.failure == program.overran else "crashed"
    if any(call.dropped for call in calls):
        return cause
    if cause == "crashed" and calls and calls[-1].why:
        return calls[-1].why
    # With no call made, no model had a part in it.
    if calls and program.settings.on_failure == "no_answer":
        return cause
    said = redactor.message(one_safe_line(ending.said))
    mend = "raise the protocol's `timeout`" if cause == "timed_out" else "mend it"
    raise StoppedError(
        f"{ending.failure}"
        + f' ("{said}")' * bool(said)
        + f"; {mend}"
        + ", or set `on_failure: no_answer`" * bool(calls)
    )
