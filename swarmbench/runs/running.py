"""A run from start to finish: plan, play, measure, sign, write."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace

from swarmbench.attest import formats, keys
from swarmbench.attest.artefact import Artefact
from swarmbench.attest.envelope import Predicate, Reused, Sealed
from swarmbench.errors import InputError, StoppedError, WriteError
from swarmbench.evidence import Comparisons, Evidence
from swarmbench.maths import library_version
from swarmbench.measure.figures import counted
from swarmbench.measure.methods import measure, stop_rule
from swarmbench.measure.report import Report
from swarmbench.memory import within_memory
from swarmbench.plan.limits import Allowance
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play.arms import first_asked, play
from swarmbench.play.driver import Driver, Work, finish
from swarmbench.play.results import Results
from swarmbench.play.sheets import Recorder
from swarmbench.play.solo import NobodyAnsweredError
from swarmbench.runs.destination import Destination
from swarmbench.runs.offline import reusing_only
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup, prepare
from swarmbench.runs.progress import Watcher
from swarmbench.scoring.maths import MathScorer

if TYPE_CHECKING:
    from swarmbench.store.run import StoredRun


@dataclass(frozen=True)
class Result:
    artefact: Artefact
    path: Path
    signer: str
    reports: list[Report]  # that a gate must pass on; see `Verified.reports`
    results: Results

    @property
    def report(self) -> Report:
        return self.artefact.report


@dataclass(frozen=True)
class Played:
    """A run that has no call left to make."""

    plan: Plan
    split: Split
    evidence: Evidence
    results: Results
    allowance: Allowance

    def measure_and_sign(self, predicate: Predicate, key: Ed25519PrivateKey) -> tuple[Artefact, Sealed]:
        artefact = Artefact(measure(self.plan, self.split, self.results), self.plan, self.split, self.evidence)
        return artefact, formats.sign(artefact, self.results, self.allowance, predicate, key)


def run(options: Options, watcher: Watcher, vet: Callable[[Setup], None] = lambda _: None) -> Result:
    """Measure a swarm, and write its signed artefact. `vet` may refuse the plan, by raising, before any call."""
    with within_memory(), prepare(options, watcher.note) as setup:
        vet(setup)
        destination = Destination(options, setup.plan, setup.split.name)
        key = keys.signing_key(options.key, watcher.note)
        _note_reuse(setup, options, watcher)

        with stored_run(setup, watcher) as stored:
            played = play_out(setup, options, stored, watcher)
            reused = [Reused(each.verified.digest, each.verified.signer) for each in setup.reused if each.members]
            predicate = Predicate.now(key, reused, stored.from_other_plans if stored else 0)
            artefact, sealed = played.measure_and_sign(predicate, key)
            path, moved = destination.write(sealed)
            if stored:
                stored.mark_signed()
    if moved:
        watcher.note(f"Kept the earlier run of this plan as {moved}.")
    remarked = setup.replayed.reports[1:] if setup.replayed else []
    return Result(artefact, path, keys.fingerprint(key.public_key()), [artefact.report, *remarked], played.results)


def play_out(setup: Setup, options: Options, stored: "StoredRun | None", watcher: Watcher) -> Played:
    plan, split = setup.plan, setup.split
    recorder, allowance = Recorder(plan, split, setup.reader, setup.whole_sheets), Allowance.unlimited(split)
    playing = partial(play, plan, split, allowance=allowance, rule=stop_rule)
    results = drive(setup, options, recorder, stored, watcher, playing, first_asked(plan, split))
    if setup.rescripted or (stored and stored.is_exploratory):
        plan = replace(plan, exploratory=True)
    evidence = recorder.evidence(_files(setup, stored), _comparisons(setup, results))
    return Played(plan, split, evidence, results, allowance)


def drive(
    setup: Setup,
    options: Options,
    recorder: Recorder,
    stored: "StoredRun | None",
    watcher: Watcher,
    playing: Callable[[Driver], Work[Results]],
    first: Sequence[int],
) -> Results:
    """Play with the driver that the run needs. `first` are the positions that it will ask about first."""
    if not stored:
        return finish(playing(reusing_only(setup, options, recorder)))
    from swarmbench.runs.calling import play_live

    return play_live(setup, options, recorder, stored, watcher, playing, first)


@contextmanager
def stored_run(setup: Setup, watcher: Watcher, study: str | None = None) -> "Iterator[StoredRun | None]":
    """None for a run that calls nobody. It says what it found in the store, however it ends."""
    stored = None
    try:
        if not setup.callees:
            yield None
            return
        from swarmbench.store.database import Store
        from swarmbench.store.run import StoredRun

        with Store() as store, closing(stored := StoredRun(store, setup.plan, setup.split, setup.callees, study)):
            stored.begin()
            yield stored
    except WriteError as error:
        raise StoppedError(str(error)) from None
    except NobodyAnsweredError as error:
        mend = "; the replies are kept, and `swarmbench replies clear` lets them be asked for again" if stored else ""
        raise InputError(f"{error}{mend}") from None
    finally:
        if stored and stored.found:
            borrowed = min(stored.found, stored.from_other_plans)  # a study counts those for each cell
            others = f", {borrowed:,} of them made under another plan" if borrowed else ""
            watcher.note(f"Found {counted(stored.found, 'reply', 'replies')} in the store{others}.")


def _note_reuse(setup: Setup, options: Options, watcher: Watcher) -> None:
    trusted = keys.trusted_signers() if options.reuse else {}
    for earlier in setup.reused if options.reuse else ():
        path, signer = earlier.verified.path, earlier.verified.signer
        if earlier.members:
            watcher.note(
                f"Reusing replies from {path}, signed by {signer} ({trusted.get(signer, 'an unknown signer')})."
            )
        for member in earlier.stale:
            cause = "have changed" if member in earlier.files else "were not recorded"
            watcher.note(f"Not reusing the replies of `{member}` in {path}: the files that it reads {cause}.")


def _comparisons(setup: Setup, results: Results) -> Comparisons | None:
    if setup.replayed:
        return setup.replayed.artefact.evidence.comparisons
    scorer = results.marker.scorer
    return Comparisons.of(scorer.compared, library_version()) if isinstance(scorer, MathScorer) else None


def _files(setup: Setup, stored: "StoredRun | None") -> dict[str, dict[str, str]]:
    """The user's files behind each function's and program's replies, wherever those came from."""
    files = {member: dict(read) for member, read in stored.files.items()} if stored else {}
    for earlier in setup.reused:
        for member in earlier.members.keys() & earlier.files.keys():
            files[member] = earlier.files[member] | files.get(member, {})
    return {member: dict(sorted(files[member].items())) for member in sorted(files)}
