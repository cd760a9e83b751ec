"""Time swarmbench beside its peers, and print the tables of docs/performance.md.

make benchmark                      everything, installing the peers first
python -m benchmarks calls scale    only the suites named
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks import commands, peers

SUITES = {
    "calls": peers.calls,
    "latency": peers.latency,
    "intervals": peers.intervals,
    "loading": peers.loading,
    "help": peers.help_text,
    "local": peers.local_model,
    "scale": peers.scale,
    "commands": commands.on_recorded_answers,
    "protocols": commands.by_protocol,
}

if unknown := set(sys.argv[1:]) - SUITES.keys():
    sys.exit(f"no such suite: {', '.join(unknown)}; choose among {', '.join(SUITES)}")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # start-up is timed as users meet it
for name in sys.argv[1:] or SUITES:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SWARMBENCH_HOME"] = str(Path(folder, "home"))
        print(f"\n{name}")
        for row in SUITES[name](Path(folder)):
            print(f"| {' | '.join(row)} |", flush=True)
