"""Names for the members of imported results: the file's or the folder's, or the agent's where it holds several."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path, PurePosixPath

from swarmbench.importers.benchmarks.run import Agent

_PRIVATE = re.compile(r"//(?:[^/@]*@)?|\?.*")  # an address's user and query, which may hold a key
_FIT_FOR_A_NAME = re.compile(r"[\w .:/@+()-]{1,60}")


def member_names(agents: Mapping[Path, Sequence[Agent]]) -> dict[tuple[Path, Agent], str]:
    """A distinct name for each agent of each source."""
    sources = _source_names(list(agents))
    wanted = {
        (source, agent): name
        for source, own in agents.items()
        for agent, name in zip(own, _agent_names(own) if own[1:] else [sources[source]], strict=True)
    }
    uses, names = Counter(wanted.values()), dict[tuple[Path, Agent], str]()
    for (source, agent), name in wanted.items():
        # `--swarm` takes a name as it would a path.
        stem = str(PurePosixPath(f"{sources[source]}/{name}" if uses[name] > 1 and agents[source][1:] else name))
        free = (stem if copy == 1 else f"{stem}-{copy}" for copy in count(1))
        names[source, agent] = next(each for each in free if each not in names.values())
    return names


def _source_names(sources: Sequence[Path]) -> dict[Path, str]:
    """Sources of one name are called by the parts in which their paths differ."""
    alike: dict[str, dict[Path, tuple[str, ...]]] = {}
    for source in sources:
        whole = Path(os.path.abspath(source))  # noqa: PTH100, as a link keeps its own name
        alike.setdefault(whole.name if source.is_dir() else whole.stem, {})[source] = whole.parent.parts
    names = {}
    for name, folders in alike.items():
        shared = set.intersection(*map(set, folders.values()))
        for source, parts in folders.items():
            names[source] = ("/".join(part for part in parts if part not in shared) or name).strip() or "results"
    return names


def _agent_names(agents: Sequence[Agent]) -> list[str]:
    """By what differs between them. A prompt's text or a list of settings gets a number."""
    names: list[list[str]] = [[] for _ in agents]
    for kind in dict.fromkeys(kind for agent in agents for kind, _ in agent):
        values = [dict(agent).get(kind, "") for agent in agents]
        if len(distinct := list(dict.fromkeys(values))) > 1 and len(set(map(tuple, names))) < len(agents):
            for parts, value in zip(names, values, strict=True):
                shown = _PRIVATE.sub("", value).strip(" /") if "://" in value else value.strip(" /")
                parts.append(shown if _FIT_FOR_A_NAME.fullmatch(shown) else f"{kind}-{distinct.index(value) + 1}")
    return ["/".join(parts) or "agent" for parts in names]
