"""A study from start to finish: declare, play each cell, pool, sign, write.

To the store, a study is one run. So its cells share their replies and one spending cap, and a study that was stopped
plays its cells again on the replies that it has, and then goes on.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from swarmbench import canonical
from swarmbench.attest import keys
from swarmbench.attest.envelope import Predicate
from swarmbench.attest.study import INDEX, Bound, Index, Study, sign, verify_study
from swarmbench.calls import SOLO, Call
from swarmbench.errors import InputError, StoppedError
from swarmbench.measure.leads import shared_tail
from swarmbench.measure.pooling import Pool
from swarmbench.measure.power import smallest_pooled_uplift
from swarmbench.members.callees import require_keys
from swarmbench.memory import within_memory
from swarmbench.plan.study import declared_digest
from swarmbench.runs.forecast import Forecast, Foreseen, rehearse
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup
from swarmbench.runs.progress import Watcher
from swarmbench.runs.running import Played, play_out, stored_run
from swarmbench.runs.study_folder import StudyFolder
from swarmbench.runs.study_planning import PlannedStudy, check_snapshot, plan_study
from swarmbench.store.addresses import Addresses

if TYPE_CHECKING:
    from swarmbench.store.run import StoredRun


def run_study(path: Path, output: Path, common: Options, watcher: Watcher) -> Study:
    """Run the study in this file, and write its folder. One that is finished there is only verified.

    Of `common`, a study takes `key`, `offline`, `concurrency`, `scheduler` and `max_spend`.
    """
    is_finished = (output / INDEX).exists()
    with within_memory():
        study = plan_study(path, common, watcher.note, (lambda *_: None) if is_finished else _check_can_call)
        if is_finished:
            return _finished(output, study, watcher)
        folder = StudyFolder(output, study)
        folder.check_is_free()
        if study.calls_anyone:
            _try_recorded_answers(study)
        signing = _Signing(study, folder, keys.signing_key(common.key, watcher.note))
        watcher.note(f"Declared the study {canonical.digest(study.declaration)}.")
        with folder.claimed(), ExitStack() as opened:
            if folder.index.exists():  # another process has just finished it
                return _finished(output, study, watcher)
            cells = _Cells(study, watcher, opened)
            signing.sign_cells(cells.play())
            signed = signing.publish()
            if cells.stored:
                cells.stored.mark_signed()
    return signed


def forecast_study(path: Path, common: Options, note: Callable[[str], None]) -> Forecast:
    """The whole study's calls and cost, with a bill for each cell. A solo call counts in the first that needs it."""
    study, seen = plan_study(path, common, note, check_snapshot), set[bytes]()
    whole = Forecast(plan_digest=canonical.digest(study.declaration))
    swarms, smallest = study.declaration.swarms, []
    for number, cell in enumerate(study.cells):
        with study.prepared(number) as setup:
            forecast, _ = rehearse(setup, cell.options, _first_of_its_kind(setup, seen))
        for bill in (whole, whole.members.setdefault(str(cell), Foreseen())):
            bill.include(forecast)
        if cell.swarm == swarms[0]:
            whole.items += forecast.items
            smallest.append(forecast.smallest_uplift)
        whole.found += forecast.found
        whole.depends_on_replies |= forecast.depends_on_replies
        whole.may_be_more |= forecast.may_be_more
        whole.keys = list(dict.fromkeys([*whole.keys, *forecast.keys]))
        whole.first_request = whole.first_request or forecast.first_request
    whole.smallest_uplift = smallest_pooled_uplift(smallest, shared_tail(len(swarms)))
    return whole


def _first_of_its_kind(setup: Setup, seen: set[bytes]) -> Callable[[Call], bool]:
    """Whether later calls are shared too depends on the replies, so each of those counts."""
    addresses = Addresses(setup.plan, setup.callees)

    def is_new(call: Call) -> bool:
        if call.step != SOLO:
            return True
        count = len(seen)
        seen.add(addresses.of_call(call))
        return len(seen) > count

    return is_new


def _check_can_call(setup: Setup, options: Options) -> None:
    for member in setup.callees:
        require_keys(setup.callees, member)
    check_snapshot(setup, options)


def _try_recorded_answers(study: PlannedStudy) -> None:
    """Only playing them shows that they lack what a protocol needs, and that must not come after other cells' calls."""
    for number, cell in enumerate(study.cells):
        if cell.options.answers:
            with study.prepared(number) as setup:
                if not setup.code:  # a user's protocol may have no use for stand-ins
                    rehearse(setup, cell.options)


def _finished(output: Path, study: PlannedStudy, watcher: Watcher) -> Study:
    earlier = verify_study(output)
    if earlier.declaration != study.declaration:
        raise InputError(
            f"{output}: holds a finished study that was declared otherwise, so the study file or one that it names has "
            "changed; undo the change, or give -o a new folder"
        )
    watcher.note(f"{output} holds this study, finished and verified. To run it afresh, give -o a new folder.")
    return earlier


class _Cells:
    def __init__(self, study: PlannedStudy, watcher: Watcher, opened: ExitStack) -> None:
        self.stored: StoredRun | None = None  # from the first cell that calls anyone
        self._study, self._watcher, self._opened = study, watcher, opened
        self._files: dict[tuple[str, str | None, str], str] = {}

    def play(self) -> Iterator[tuple[Played, int]]:
        """Each cell, and how many of its replies were first made outside the study."""
        study = self._study
        for number, cell in enumerate(study.cells):
            self._watcher.note(f"Cell {number + 1} of {len(study.cells)}: {cell}.")
            before = self._from_other_plans()
            with study.prepared(number) as setup, ExitStack() as own:
                if declared_digest(setup.plan) != study.declaration.plans[number]:
                    raise StoppedError("its files were changed after the study was declared")
                played = play_out(setup, cell.options, self._stored_for(setup, own), self._watcher)
                self._check_same_code(cell.swarm, played)
            yield played, self._from_other_plans() - before
            del played

    def _from_other_plans(self) -> int:
        return self.stored.from_other_plans if self.stored else 0

    def _stored_for(self, setup: Setup, own: ExitStack) -> "StoredRun | None":
        if not setup.callees:
            return own.enter_context(stored_run(setup, self._watcher))
        if self.stored:
            self.stored.go_on_to(setup.plan, setup.split, setup.callees)
        else:
            self.stored = self._opened.enter_context(stored_run(setup, self._watcher, self._study.attempt))
        return self.stored

    def _check_same_code(self, swarm: str, played: Played) -> None:
        """One swarm must not be pooled over two versions of a file that its members read."""
        for member in played.plan.sources:
            for name, digest in played.evidence.files.get(member.id, {}).items():
                if self._files.setdefault((swarm, member.id, name), digest) != digest:
                    raise StoppedError(f"{name} was changed after an earlier cell had read it")


class _Signing:
    def __init__(self, study: PlannedStudy, folder: StudyFolder, key: Ed25519PrivateKey) -> None:
        self._declaration, self._folder, self._key = study.declaration, folder, key
        self._pool, self._bound = Pool(study.declaration), list[Bound]()

    def sign_cells(self, cells: Iterator[tuple[Played, int]]) -> None:
        """Each is measured while the next one makes its calls, so that no endpoint waits for arithmetic."""
        with ThreadPoolExecutor(1) as thread:
            last: Future[None] | None = None
            for cell in cells:
                if last:
                    last.result()
                last = thread.submit(self._sign, *cell)
                del cell
            if last:
                last.result()

    def _sign(self, played: Played, from_other_plans: int) -> None:
        name = self._folder.names[len(self._bound)]
        artefact, sealed = played.measure_and_sign(Predicate.now(self._key, (), from_other_plans), self._key)
        self._folder.keep(sealed)
        self._pool.add(name, artefact.plan, artefact.report, played.results)
        self._bound.append(Bound(name, sealed.envelope.digest))

    def publish(self) -> Study:
        index = Index(self._declaration, self._bound, self._pool.report())
        sealed, signer = sign(index, self._key), keys.fingerprint(self._key.public_key())
        self._folder.publish(sealed)
        return Study(self._folder.index, index.study, index.report, sealed.envelope.digest, signer)
