"""How a local model is asked, where its owner has not said.

A badly asked member lowers the best single score, and so flatters the swarm. The split's gold has no say here.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from swarmbench.errors import InputError
from swarmbench.members.local.probe import Probe
from swarmbench.plan.member import MemberSpec, Mode
from swarmbench.plan.split import Split

MAX_TOKENS = 2048
THINKING_MAX_TOKENS = 32768
_FORMAT_1_MAX_TOKENS = 512  # never chosen, but stored artefacts hold replies that were made with it


class Manner(NamedTuple):
    mode: Mode
    max_tokens: int | None = None

    def of(self, spec: MemberSpec) -> MemberSpec:
        return replace(spec, mode=self.mode, max_tokens=self.max_tokens)


def open_manners(spec: MemberSpec, split: Split, *, needs_prose: bool) -> list[Manner]:
    """All that the member's settings allow. The first stands in until the model has been looked at."""
    has_options = split.scoring == "choice" and all(item.choices for item in split.items)
    samples = spec.temperature is not None or spec.max_tokens is not None
    if spec.mode in ("letter", "text"):
        if not has_options:
            raise InputError(
                f"`{spec.id}` scores options, so it needs a `choice` split with choices; use mode: generate"
            )
        if samples:
            raise InputError(f"`{spec.id}` scores options, so temperature and max_tokens have no effect; remove them")
        return [Manner(spec.mode)]
    caps = [spec.max_tokens] if spec.max_tokens else [MAX_TOKENS, THINKING_MAX_TOKENS, _FORMAT_1_MAX_TOKENS]
    scoring = [] if spec.mode or samples or needs_prose or not has_options else [Manner("letter"), Manner("text")]
    return [*scoring, *(Manner("generate", cap) for cap in caps)]


def choose_manner(manners: Sequence[Manner], reusable: Sequence[Manner], probe: Probe) -> Manner:
    """One of the open `manners`. Those with replies in an artefact come first, unless they stifle its thinking."""
    if probe.spec.max_tokens:
        return manners[0]
    from swarmbench.members.local.thinking import thinking_of

    thinking, roomy = thinking_of(probe), Manner("generate", THINKING_MAX_TOKENS)
    if thinking == "always" and roomy not in manners:
        raise InputError(
            f"`{probe.spec.id}` thinks before it answers, so mode: {probe.spec.mode} would score the first words "
            "of its reasoning; remove `mode`, or use mode: generate"
        )
    if thinking == "always":
        return roomy
    if thinking == "optional":
        manners = [manner for manner in manners if manner.mode != "generate" or manner == roomy]
    if found := next((manner for manner in reusable if manner in manners), None):
        return found
    return Manner(probe.better_mode()) if {Manner("letter"), Manner("text")} <= set(manners) else manners[0]
