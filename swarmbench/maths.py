"""Whether two answers are the same mathematics, as math-verify judges it in workers that a hostile answer may kill.

The pool libraries either import the user's main script again or pass on the whole environment, so none is used.
"""

import io
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from swarmbench.errors import StoppedError
from swarmbench.evidence import Pair

SECONDS = 5.0  # of processor time, for each parse and each comparison, so that a busy machine changes no mark
MEMORY = 2**30  # bytes, for each worker

_WORKER = sys.executable, "-P", str(Path(__file__).with_name("maths_worker.py"))
_NEEDED_TO_START = "HOME", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONPATH", "PYTHONUSERBASE"
_MOST_WORKERS = 8
_PAIRS_AT_A_TIME = 64  # fewer are not worth starting another worker for


def library_version() -> str:
    from importlib import metadata  # slow to import, and only `math` needs it

    return metadata.version("math-verify")


class MathWorkers:
    """Workers start on first use, and are kept until `close`."""

    def __init__(self, seconds: float = SECONDS, memory: int = MEMORY) -> None:
        self._limits = seconds, memory
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self._threads = ThreadPoolExecutor(min(cores, _MOST_WORKERS))
        self._lock, self._closed = threading.Lock(), False
        self._workers: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._too_hard: set[str | Pair] = set()  # the texts and the pairs that have hit a limit

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def compare(self, pairs: Sequence[Pair]) -> list[bool | None]:
        """Each pair is a gold and an answer, in bare LaTeX. None means that a limit on time or memory was hit."""
        distinct = sorted(set(pairs))  # an item's answers then meet in one worker's cache
        shares = [distinct[start : start + _PAIRS_AT_A_TIME] for start in range(0, len(distinct), _PAIRS_AT_A_TIME)]
        found: dict[Pair, bool | None] = {}
        try:
            for share in self._threads.map(lambda share: {pair: self._compare(pair) for pair in share}, shares):
                found |= share
        except KeyboardInterrupt:  # or Python would wait for our threads before it exits
            self.close()
            raise
        return [found[pair] for pair in pairs]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers:
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._workers:
            self._workers.pop().end()

    def _compare(self, pair: Pair) -> bool | None:
        steps: list[str | Pair] = [*pair, pair]
        if not self._too_hard.isdisjoint(steps):
            return None
        worker = self._take_worker()
        done = worker.ask(pair)
        if len(done) == len(steps):
            self._idle.append(worker)
            return done.endswith(b"1")
        with self._lock:
            self._workers.remove(worker)
        if not worker.end() or self._closed:
            raise StoppedError(f"a worker that marks maths {worker.last_words}; run again")
        self._too_hard.add(steps[len(done)])
        return None

    def _take_worker(self) -> "_Worker":
        with self._lock:
            if self._closed:
                raise StoppedError("the marking of maths was ended early; run again")
            while self._idle:
                if (worker := self._idle.pop()).is_alive:
                    return worker
            self._workers.add(worker := _Worker(*self._limits))
        if not worker.started():
            worker.end()
            raise StoppedError(f"a worker that marks maths {worker.last_words}; check that math-verify is installed")
        return worker


class _Worker:
    """maths_worker.py describes what passes between us."""

    def __init__(self, seconds: float, memory: int) -> None:
        environment = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
        try:
            theirs, self._lifeline = map(io.FileIO, os.pipe(), "rw")
            with theirs:
                self._process = subprocess.Popen(
                    [*_WORKER, str(theirs.fileno()), str(seconds), str(memory)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    # sympy walks through sets, so its results may follow the hash seed.
                    env=environment | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,  # a death by Ctrl-C must not be taken for a limit
                )
        except OSError as error:
            raise StoppedError(f"a worker that marks maths cannot be started ({error.strerror}); run again") from None
        self.last_words = ""

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def started(self) -> bool:
        assert self._process.stdout
        return bool(self._process.stdout.read(1))

    def ask(self, pair: Pair) -> bytes:
        """A byte for each step that it lived through."""
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(pair).encode() + b"\n")
            self._process.stdin.flush()
        done: bytes = self._process.stdout.read(3)
        return done

    def kill(self) -> None:
        self._process.kill()

    def end(self) -> bool:
        """Wait for a dying worker, and say whether a limit ended it. A kill from outside says nothing of an answer."""
        if not self._lifeline.closed:
            said = self._process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
            self._lifeline.close()
            self.last_words = f"ended with status {self._process.returncode}" + (f" ({said})" if said else "")
        return -self._process.returncode in (signal.SIGPROF, signal.SIGSEGV, signal.SIGABRT)
