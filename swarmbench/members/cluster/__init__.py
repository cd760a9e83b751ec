"""Running `hf/` and `python/` members on an existing Dask cluster.

Importing this package is cheap: only its modules import Dask.
"""

import re
from collections.abc import Iterable
from importlib.util import find_spec

from swarmbench.errors import InputError
from swarmbench.members.callees import Callee

# Given anything less, Dask would guess a host, or start a cluster of its own.
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})")


def check_cluster_use(scheduler: str, callees: Iterable[Callee]) -> None:
    """Refuse what can be seen to be wrong without connecting."""
    if not ((address := _ADDRESS.fullmatch(scheduler)) and 0 < int(address["port"]) < 2**16):
        raise InputError("--scheduler: is not a scheduler's address; write tcp://HOST:PORT or tls://HOST:PORT")
    if not find_spec("distributed"):
        raise InputError('--scheduler needs the `cluster` extra: run pip install ".[cluster]" in a clone')
    for function in (callee.function for callee in callees if callee.function):
        if function.revision is None or function.name.startswith("python/__main__:"):
            raise InputError(f"{function.name}: workers cannot import it; move it to a module with a file of its own")
