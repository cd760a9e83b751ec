"""A panel as a swarm file, and the commands that run it.

An artefact's text is a stranger's. Every value is quoted, and settings that would run code, load weights or name an
address are written as comments, unless a trusted signer called those members in that very run.
"""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from swarmbench.analysis.advice.findings import Advice, Candidate, Holds, Written
from swarmbench.attest.verification import Verified
from swarmbench.errors import InputError
from swarmbench.members import roster
from swarmbench.plan.member import Member, MemberSpec, Settings
from swarmbench.plan.prompts import default_template
from swarmbench.plan.split import Split

_HEADER = """\
# Proposed by `swarmbench advise`, from the artefact {digest}.
# It was chosen on that artefact's split, so only a run on fresh items can confirm it.
"""
_HOW_TO_GO_LIVE = "# To call these members, read the settings below and remove the # before each.\n"
_NOT_PLAIN_ASCII = re.compile(r"[^ -~]")


class Proposal:
    def __init__(self, verified: Verified, advice: Advice, panel: Candidate, *, trusted: bool) -> None:
        plan, split = verified.artefact.plan, verified.artefact.split
        self._verified, self._panel = verified, panel
        # Without these, a rerun would set the panel against its own best member only.
        rivals = dict.fromkeys([*advice.one_model.members, *(member.id for member in plan.baselines)])
        self._rivals = [name for name in rivals if name not in panel.members]
        everyone = {member.id: member for member in plan.everyone}
        self._members = [everyone[name] for name in (*panel.members, *self._rivals)]
        called = [member for member in self._members if member.model]
        # Reuse carries a stranger's members into an artefact that the user has signed.
        vouched_for = trusted and not verified.predicate.reused
        self._prompt = next((m.prompt for m in called if m.prompt != default_template(split.scoring, m.mode)), None)
        self._specs = {member.id: _spec(member, split, keep_price=vouched_for) for member in called}
        self._risks = list(dict.fromkeys(risk for spec in self._specs.values() for risk in _risks(spec)))
        self._is_live = (
            any(name in self._specs for name in panel.members)
            and (vouched_for or not self._risks)
            and all(_describes(self._specs[member.id], self._prompt, member, split) for member in called)
        )
        self._is_withheld = bool(called) and not self._is_live

    def text(self) -> str:
        header = _HEADER.format(digest=self._verified.digest) + _HOW_TO_GO_LIVE * self._is_withheld
        return header + "".join(f"{line}\n" for line in self._lines())

    def written_to(self, path: Path, holds: Holds) -> Written:
        answers = ("--answers", "NEW_ANSWERS") * any(not member.model for member in self._members)
        return Written(
            path=str(path),
            holds=holds,
            replay=_command("--swarm", str(path), "--reuse", str(self._verified.path), "--offline"),
            confirm=_command("NEW_SPLIT", "--swarm", str(path), *answers),
            a_live_run=self._risks,
            settings_withheld=self._is_withheld,
        )

    def _lines(self) -> Iterator[str]:
        off = "" if self._is_live else "# "
        yield "name: advised"
        yield f"protocol: {self._panel.vote}"
        if self._prompt is not None:
            yield f"{off}prompt: {_quoted(self._prompt)}"
        yield "members:"
        for member in self._members:
            yield f"  - id: {_quoted(member.id)}"
            if weight := self._panel.weight_of.get(member.id):
                yield f"    weight: {weight}"
            settings = msgspec.to_builtins(self._specs.get(member.id, {}))
            yield from (f"    {off}{key}: {_quoted(value)}" for key, value in settings.items() if key != "id")
        yield f"only: {_quoted(self._panel.members)}"
        if self._rivals:
            yield f"baselines: {_quoted(self._rivals)}"
        yield f"chosen_on: {_quoted(self._verified.artefact.plan.split)}"


def _command(*arguments: str) -> str:
    return shlex.join(["swarmbench", "run", *arguments])


def _spec(member: Member, split: Split, *, keep_price: bool) -> MemberSpec:
    """The entry that describes a member. It never names a key's variable, so its `base_url` gets no key."""
    spec = MemberSpec(**{name: getattr(member, name) for name in Settings.__struct_fields__})
    spec = replace(
        spec,
        weight=None,
        revision=spec.revision if spec.kind == "hf" else None,
        price=spec.price if keep_price else None,  # a false one would blind --max-spend
    )
    # An address that the user's own environment gives stays there, and so keeps its key.
    unaddressed = replace(spec, base_url=None)
    return unaddressed if _describes(unaddressed, member.prompt, member, split) else spec


def _describes(spec: MemberSpec, prompt: str | None, member: Member, split: Split) -> bool:
    """Whether `run` would take the entry for this member, and so find its replies."""
    try:
        roster.check_settings(spec)
        described = roster.describe(spec, prompt, split, needs_prose=False).member
    except InputError:
        return False
    return replace(described, revision=member.revision).identity() == member.identity()


def _risks(spec: MemberSpec) -> Iterator[str]:
    """What a live run would do beyond a plain call to a provider."""
    if spec.kind == "python":
        yield f"runs the code {spec.model}"
    if spec.kind == "hf":
        yield f"loads the weights {spec.model}"
    if spec.base_url:
        yield f"sends prompts to {spec.base_url} (with no key, unless you add api_key_env)"
    if spec.extra:
        yield f"sends `extra` settings to {spec.model}"


def _quoted(value: Any) -> str:
    """JSON is YAML. In plain ASCII it can neither end a line, even in a comment, nor hide anything from a reader."""
    return _NOT_PLAIN_ASCII.sub(lambda found: f"\\U{ord(found[0]):08x}", json.dumps(value, ensure_ascii=False))
