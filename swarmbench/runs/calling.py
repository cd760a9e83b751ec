"""What a live run has open while it plays: an event loop, the backends, and a watch on the user's files."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from swarmbench.measure.figures import counted
from swarmbench.members.backend import Concurrency
from swarmbench.members.backends import Backends
from swarmbench.members.loop import LoopThread, WaitingThread
from swarmbench.members.programs.program import Script
from swarmbench.members.spending import Spending
from swarmbench.members.user_files import UserFiles, watch_folder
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
    backends = Backends(setup.callees, Concurrency.of(options.concurrency), waiting)

    with ExitStack() as opened:
        user_files = _watch_files(setup, opened)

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


def _watch_files(setup: Setup, opened: ExitStack) -> dict[str, UserFiles]:
    """By member. The programs share a folder, and so a watch."""
    watches = {name: callee.function.files for name, callee in setup.callees.items() if callee.function}
    scripts: dict[str, Script] = {
        name: script for name, callee in setup.callees.items() if callee.program and (script := callee.program.script)
    }
    if scripts:
        named: list[Path] = [path for script in scripts.values() for path in script.sources]
        watch = opened.enter_context(closing(watch_folder(next(iter(scripts.values())).folder, named)))
        watches |= dict.fromkeys(scripts, watch)
    return watches


def _cluster_note(setup: Setup, scheduler: str) -> str:
    if count := sum(callee.member.kind in ("hf", "python") for callee in setup.callees.values()):
        return f"Using the cluster at {scheduler} for {counted(count, 'member')}."
    return "No hf/ or python/ member is called, so --scheduler has no effect."
