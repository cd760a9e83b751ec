"""Timing whole processes and single calls. Each figure is the median of its runs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

SWARMBENCH = str(Path(sys.executable).with_name("swarmbench"))
PEERS = Path(__file__).parents[1] / ".peers"
Row = Sequence[str]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def process(command: Sequence[object], folder: Path, runs: int = 3, env: Mapping[str, str] | None = None) -> Usage:
    usages = [_once(list(map(str, command)), folder, {**os.environ, **(env or {})}) for _ in range(runs)]
    return Usage(*map(median, zip(*usages, strict=True)))


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return median(once() for _ in range(runs))


def _once(command: list[str], folder: Path, env: Mapping[str, str]) -> Usage:
    # A child's peak memory starts from its parent's, so a small process of its own does the measuring.
    with tempfile.TemporaryFile("w+") as log:
        probe = [sys.executable, "-S", str(Path(__file__).with_name("probe.py")), *command]
        measured = subprocess.run(probe, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=log, text=True)
        if measured.returncode:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()[-2000:]}")
    return Usage(*map(float, measured.stdout.split()))
