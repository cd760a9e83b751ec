"""`swarmbench init`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from swarmbench.cli.output import tell
from swarmbench.errors import StoppedError
from swarmbench.present.text import inert

if TYPE_CHECKING:
    from swarmbench.runs.starting.discovery import Discovery

_SHOWN_OF_AN_ANSWER = 100  # characters, from its end


def init(
    folder: Annotated[Path, Argument(help="Where to write split.yaml and swarm.yaml. A split.yaml there is kept.")],
    program: Annotated[
        str | None,
        Option(
            metavar="COMMAND",
            help="Your agent program, as a command line or MODULE:FUNCTION. It is run once, with real calls, "
            "to find its models and roles.",
        ),
    ] = None,
) -> None:
    """Write a small split and a swarm file that run."""
    from swarmbench.runs import starting

    try:
        started = starting.init(folder, program, tell)
    except KeyboardInterrupt:
        raise StoppedError("interrupted") from None
    lines = _seen(started.discovery) if started.discovery else []
    lines.append(f"Wrote {', '.join(map(str, started.written))}.")
    if started.split in started.written:
        lines.append(f"The items are sums, to start with: put your own in {started.split}.")
    else:
        lines.append(f"Kept {started.split} as it is.")
    if started.discovery:
        lines.append(
            f"So far the team's rival is one plain call. A fairer one is your single agent: see {started.swarm}."
        )
    else:
        lines.append(f"The members are stand-ins that call no model: put your own in {started.swarm}.")
    for line in (*lines, "", "Next:", *(f"  {command}" for command in started.next_commands)):
        print(inert(line))


def _seen(discovery: "Discovery") -> list[str]:
    from swarmbench.measure.figures import counted

    rows = [("model", "role", "calls")]
    rows += [(inert(model), inert(role or "-"), str(calls)) for (model, role), calls in discovery.calls.items()]
    models, roles = (max(len(row[column]) for row in rows) for column in (0, 1))
    lines = [f"  {model:<{models}}  {role:<{roles}}  {calls:>5}" for model, role, calls in rows]

    reply = discovery.reply
    text = " ".join((reply.text or "").split())
    if reply.why:
        lines += ["", f"It gave no answer, since its last call was {reply.why.replace('_', ' ')}."]
    elif text:
        lines += ["", f"It answered: {'...' * (len(text) > _SHOWN_OF_AN_ANSWER)}{text[-_SHOWN_OF_AN_ANSWER:]}"]
    else:
        lines += ["", "It printed nothing." if reply.written else "It printed nothing, which counts as no answer."]
    if reply.written:
        lines.append(f"It wrote {counted(len(reply.written), 'file')}: {', '.join(list(reply.written)[:5])}")
    for model, dialect in discovery.embeddings.items():
        lines.append(f"It embeds with {model}, which a run relays only if you add a member such as {dialect}/MODEL.")
    return ["", *lines, ""]
