"""Time swarmbench beside its peers, and print the tables of docs/performance.md.

make benchmark                      everything, installing the peers first
python -m benchmarks calls scale    only the suites named

BENCHMARK_ONLY=debate               one protocol of `stragglers`, or one run of `replies`
BENCHMARK_SCALE=0.1                 `stragglers`, `replies` and `members` at a tenth of their size
BENCHMARK_REPLIES=FOLDER            real texts for `replies`: the `text` of each row of the JSON Lines files under it
"""

import os
import sys
import tempfile
from pathlib import Path
from pkgutil import resolve_name

# Imported only when chosen, so that the suites that use just the command line can time any release.
SUITES = {
    "calls": "peers:calls",
    "latency": "peers:latency",
    "gateway": "gateway:added_latency",
    "intervals": "peers:intervals",
    "loading": "peers:loading",
    "help": "peers:help_text",
    "local": "peers:local_model",
    "scale": "peers:scale",
    "commands": "commands:on_recorded_answers",
    "protocols": "commands:by_protocol",
    "stragglers": "stragglers:by_protocol",
    "replies": "memory:long_replies",
    "members": "memory:many_members",
}

if unknown := set(sys.argv[1:]) - SUITES.keys():
    sys.exit(f"no such suite: {', '.join(unknown)}; choose among {', '.join(SUITES)}")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # start-up is timed as users meet it
for name in sys.argv[1:] or SUITES:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SWARMBENCH_HOME"] = str(Path(folder, "home"))
        print(f"\n{name}")
        for row in resolve_name(f"benchmarks.{SUITES[name]}")(Path(folder)):
            print(f"| {' | '.join(row)} |", flush=True)
