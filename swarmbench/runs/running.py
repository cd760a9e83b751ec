"""Gather, measure, sign, write."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from swarmbench.attest import keys
from swarmbench.attest.artefact import Artefact
from swarmbench.attest.envelope import Reused
from swarmbench.errors import InputError, StoppedError
from swarmbench.evidence import Evidence
from swarmbench.measure.arms import NobodyAnsweredError, run_arms
from swarmbench.measure.report import Report
from swarmbench.measure.summary import summarise
from swarmbench.members.jobs import Watcher
from swarmbench.runs.destination import Destination
from swarmbench.runs.gathering import Gatherer
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup, prepare


@dataclass(frozen=True)
class Result:
    artefact: Artefact
    path: Path
    signer: str

    @property
    def report(self) -> Report:
        return self.artefact.report


def run(options: Options, watcher: Watcher, vet: Callable[[Setup], None] = lambda _: None) -> Result:
    """`vet` may refuse the plan, by raising, before anything is called or written."""
    setup = prepare(options)
    vet(setup)
    plan, split = setup.plan, setup.split
    destination = Destination(options, plan, split.name)
    key = keys.signing_key(options.key, watcher.note)
    if options.reuse:
        trusted = keys.trusted_signers()
        for earlier in setup.reused:
            signer = trusted.get(earlier.signer, "an unknown signer")
            watcher.note(f"Reusing replies from {earlier.path}, signed by {earlier.signer} ({signer}).")

    gatherer = Gatherer(setup, options, watcher)
    nothing_to_resume = False
    try:
        arms = run_arms(plan, split, gatherer.serve)
        artefact = Artefact(summarise(plan, split, arms), plan, split, Evidence(gatherer.sheets, arms.traces))
        content = artefact.signed(key, [Reused(earlier.digest, earlier.signer) for earlier in setup.reused])
        try:
            path, moved = destination.write(content)
        except InputError as error:
            raise StoppedError(str(error)) from None
        nothing_to_resume = True
    except NobodyAnsweredError:
        gatherer.forget([member.id for member in plan.members])
        raise
    finally:
        gatherer.close(discard_journal=nothing_to_resume)
    if moved:
        watcher.note(f"Kept the earlier run of this plan as {moved}.")
    return Result(artefact, path, keys.fingerprint(key.public_key()))
