"""What a live run has open while it plays: an event loop, the backends, and a snapshot of the programs' folder."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from swarmbench.measure.figures import counted
from swarmbench.members.backend import Concurrency
from swarmbench.members.backends import Backends
from swarmbench.members.loop import LoopThread, WaitingThread
from swarmbench.members.programs.scratch import Scratch
from swarmbench.members.programs.snapshot import Snapshot
from swarmbench.members.spending import Spending
from swarmbench.play.driver import Driver, Work
from swarmbench.play.results import Results
from swarmbench.play.sheets import Recorder
from swarmbench.runs.live import LiveDriver
from swarmbench.runs.offline import reusing_only
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup
from swarmbench.runs.progress import Watcher
from swarmbench.store.run import StoredRun


def play_live(
    setup: Setup,
    options: Options,
    recorder: Recorder,
    stored: StoredRun,
    watcher: Watcher,
    play: Callable[[Driver], Work[Results]],
    first_asked: Sequence[int],
) -> Results:
    """Play the plan, calling members for the replies that are not to be had for nothing."""
    if options.scheduler:
        watcher.note(_cluster_note(setup, options.scheduler))
    waiting, spending = WaitingThread(), Spending(options.max_spend, stored.dollars, stored.charge)

    with ExitStack() as opened:
        snapshot = take_snapshot(setup, options, opened)
        backends = Backends(setup.callees, setup.split, snapshot, Concurrency.of(options.concurrency), waiting)
        user_files = {name: callee.function.files for name, callee in setup.callees.items() if callee.function}

        async def open_driver() -> LiveDriver:
            await backends.open(spending, stored, options.scheduler)
            files, offline = user_files | backends.user_files, reusing_only(setup, options, recorder)
            return LiveDriver(setup, recorder, stored, backends, spending, files, watcher, offline, first_asked)

        loop = opened.enter_context(closing(LoopThread()))
        opened.callback(lambda: loop.run(backends.close()))
        opened.callback(loop.cancel_all)
        driver = loop.run(open_driver())
        with watcher.progress(driver.gauges):
            return loop.run(driver.run(play(driver)), waiting)


def take_snapshot(setup: Setup, options: Options, opened: ExitStack) -> Snapshot | None:
    """The programs share a folder, and so a snapshot."""
    if not (scripts := [callee.script for callee in setup.callees.values() if callee.script]):
        return None
    checker = [path for callee in setup.callees.values() if callee.checker for path in callee.checker.named]
    named = [options.split, options.output, options.key, *options.answers, *options.reuse]
    withheld = [*checker, *(Path(path) for path in named if path)]
    snapshot = Snapshot(scripts, withheld, opened.enter_context(closing(Scratch())))
    opened.callback(snapshot.files.close)
    snapshot.check_fit(setup.split.items)
    return snapshot


def _cluster_note(setup: Setup, scheduler: str) -> str:
    if count := sum(callee.member.kind in ("hf", "python") for callee in setup.callees.values()):
        return f"Using the cluster at {scheduler} for {counted(count, 'member')}."
    return "No hf/ or python/ member is called, so --scheduler has no effect."
