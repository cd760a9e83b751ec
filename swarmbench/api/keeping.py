"""The functions for what is kept on this machine: keys, consent, and the store of replies."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from swarmbench.api import Place
from swarmbench.attest import keys
from swarmbench.members.hosted import consent
from swarmbench.runs.options import as_list
from swarmbench.store import contents


def keys_new(output: Place | None = None) -> Path:
    """Make a private key: your own, or one at `output`. An existing one is never replaced."""
    return keys.make_key(None if output is None else Path(output))


def keys_show(key: Place | None = None) -> str:
    """Your public key, or that of another private key, with its fingerprint."""
    return keys.shown(None if key is None else Path(key))


def keys_trust(key: Place) -> list[Path]:
    """Add a public key, or a folder of them, to your trust list. Returns the files that hold them there."""
    return [keys.trust(keys.read_public_key(path)) for path in keys.key_files(Path(key))]


def keys_allow(*pairs: str) -> None:
    """Let swarm files send a variable's value to a host, for each `VARIABLE=HOST`."""
    for pair in [consent.parse_pair(text, "`keys_allow`") for text in pairs]:
        consent.agree(pair)


def replies_list(members: str | Sequence[str] = ()) -> list[contents.Holding]:
    """What the store holds of these members or models, or of all."""
    return contents.holdings(as_list(members))


def replies_export(members: str | Sequence[str] = ()) -> Iterator[dict[str, Any]]:
    """Each reply in the store. A plan that you then change may be marked exploratory."""
    return map(msgspec.json.decode, contents.export(as_list(members)))


def replies_clear(members: str | Sequence[str] = ()) -> list[contents.Holding]:
    """Delete the replies, and return what they were."""
    return contents.clear(as_list(members))
