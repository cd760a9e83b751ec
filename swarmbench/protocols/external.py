"""A swarm that is someone's own program. Its answers and its calls are known, but not how it decides."""

from typing import ClassVar, Literal

from swarmbench.protocols.panel import Panel
from swarmbench.protocols.protocol import Decision, Measure, Protocol
from swarmbench.schema import PositiveAmount

Command = list[str] | str  # its words, a command line, or a Python entry point as MODULE:FUNCTION


class External(Protocol, frozen=True, tag="external"):
    """In a plan the commands are cut down to base names, and the digests stand for the rest."""

    talks: ClassVar[bool] = True
    runs_elsewhere: ClassVar[bool] = True

    command: Command | None = None
    solo: Command | None = None  # what each member runs when it is measured alone
    timeout: PositiveAmount = 600.0  # seconds for one item
    on_failure: Literal["stop", "no_answer"] = "stop"  # for a crash or time-out that no injected fault explains
    digest: str | None = None
    solo_digest: str | None = None

    def most_calls(self, members: int) -> int:
        return 1  # a run of the program

    def decide(self, panel: Panel) -> Decision:
        runs = panel.seats.run_program(panel.crashed(1))
        panel.meter.calls[:], panel.meter.spent[:] = runs.calls.sum(axis=0), runs.cost
        calls = {f"calls_to_{name}": Measure(made) for name, made in zip(panel.seats.ids, runs.calls, strict=True)}
        measures = {"program_died": Measure(runs.died, "share"), **calls}
        return Decision(runs.answers[None], measures=measures, members_unused=not runs.calls.any(axis=1).all())
