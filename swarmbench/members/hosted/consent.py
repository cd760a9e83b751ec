"""The user's agreement that a variable may go to a host that only a swarm file pairs it with."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.members.hosted.endpoints import VARIABLE_NAME, Endpoint, origin_of, parse_url

CONSENT_VARIABLE = "SWARMBENCH_ALLOW"


class Pair(NamedTuple):
    variable: str
    origin: str  # with its scheme and port, so that agreeing to https never covers http

    def __str__(self) -> str:
        return f"{self.variable}={self.origin}"

    @property
    def path(self) -> Path:
        return files.home() / "allowed" / f"{self.variable}-{hashlib.sha256(str(self).encode()).hexdigest()[:32]}"


def parse_pair(text: str, source: str) -> Pair:
    variable, _, host = text.partition("=")
    if not (VARIABLE_NAME.fullmatch(variable) and host):
        raise InputError(f"{source} takes a variable's name and a host, as in MY_KEY=models.example.com")
    return Pair(variable, origin_of(parse_url(host if "://" in host else f"https://{host}", f"{source}: the host")))


def agree(pair: Pair) -> None:
    files.create(pair.path, f"{pair}\n".encode())


def lacking_consent(endpoints: Iterable[Endpoint]) -> list[Pair]:
    pairs = dict.fromkeys(Pair(name, each.origin) for each in endpoints for name in each.needs_consent)
    listed = re.findall(r"[^\s,]+", os.environ.get(CONSENT_VARIABLE, "")) if pairs else []
    agreed = {parse_pair(text, CONSENT_VARIABLE) for text in listed}
    return [pair for pair in pairs if pair not in agreed and not os.path.isfile(pair.path)]  # noqa: PTH113 (a name may be too long)


def command_to_agree(pairs: Iterable[Pair]) -> str:
    return shlex.join(["swarmbench", "keys", "allow", *map(str, pairs)])


def require_consent(endpoints: Iterable[Endpoint]) -> None:
    if pairs := lacking_consent(endpoints):
        sends = " and ".join(f"{pair.variable} to {pair.origin}" for pair in pairs)
        raise InputError(
            f"the swarm file would send {sends}, and you have not agreed to that. If you mean it to, run "
            f"`{command_to_agree(pairs)}`; in CI, put the same in {CONSENT_VARIABLE} or the Action's `allow`"
        )
