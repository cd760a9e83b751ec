"""Loading a protocol that the user wrote. As with members, one that only an artefact names is never imported."""

import inspect
import traceback

from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.errors import StoppedError, SwarmbenchError
from swarmbench.members.functions import load_function
from swarmbench.members.redaction import describe
from swarmbench.plan.document import MisfitError
from swarmbench.plan.plan import Plan
from swarmbench.protocols.conversation import Episode
from swarmbench.protocols.own import Answer, Code, Own
from swarmbench.runs.membership import Wishes


def load_protocol(wishes: Wishes, plan: Plan) -> tuple[Plan, Code | None]:
    """The plan with the digest of its protocol's code, and that code."""
    protocol = plan.protocol
    if not isinstance(protocol, Own) or not (wishes.swarm.protocol or wishes.options.protocol):
        return plan, None
    function = load_function(protocol.function, wishes.folders)
    imported = {name: digest for name, digest in function.files.seen().items() if name.endswith(".py")}
    digest = canonical.digest([function.revision, imported])
    function.files.close()  # it runs afresh every time, so nothing of it can go stale
    try:
        inspect.signature(function.target).bind(None, **protocol.settings)
        if not function.is_async:
            raise TypeError("it is not async")
    except TypeError as error:
        problem = f"`{protocol.name}` cannot be called ({error}); write `async def play(episode, SETTING=...)`"
        raise MisfitError(["protocol"], problem) from None

    async def code(episode: Episode) -> Answer:
        try:
            answer: Answer = await function.target(episode, **protocol.settings)
        except SwarmbenchError:
            raise
        except (Exception, SystemExit) as error:
            is_silent = isinstance(error, KeyError) and error.args[:1] in [(member,) for member in episode.members]
            mend = "a member that a fault or the budget silences is absent from the replies" if is_silent else "mend it"
            raise StoppedError(
                f"`{protocol.name}` raised {describe(error)}{_where(error, function.target)}; {mend}"
            ) from None
        return answer

    return replace(plan, protocol=replace(protocol, digest=digest)), code


def _where(error: BaseException, function: object) -> str:
    source = getattr(inspect.getmodule(function), "__file__", None)
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
    return f" at line {lines[-1]}" if lines else ""
