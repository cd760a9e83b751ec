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

from swarmbench import files
from swarmbench.analysis.advice.advising import is_worth_a_file
from swarmbench.analysis.advice.findings import Advice, Assessed, Holds, Written
from swarmbench.analysis.advice.specs import describes, risks_of, spec_for
from swarmbench.attest.verification import Verified
from swarmbench.errors import InputError
from swarmbench.plan.prompts import default_template

_HEADER = """\
# Proposed by `swarmbench advise`, from the artefact {digest}.
# It was chosen on that artefact's split, so only a run on fresh items can confirm it.
"""
_NOT_ADVISED = "# The advice was not to use this panel. It is here so that it can be tested.\n"
_HOW_TO_GO_LIVE = "# To call these members, read the settings below and remove the # before each.\n"
_NOT_PLAIN_ASCII = re.compile(r"[^ -~]")


class Proposal:
    """An advised panel, ready to be written as a swarm file."""

    def __init__(self, verified: Verified, advice: Advice, panel: Assessed, *, trusted: bool) -> None:
        plan, split = verified.artefact.plan, verified.artefact.split
        self._verified, self._panel = verified, panel
        self._is_advised = advice.gain and panel.gain
        # Without these, a rerun would set the panel against its own best member only.
        rivals = dict.fromkeys([*advice.one_model.members, *(member.id for member in plan.baselines)])
        self._rivals = [name for name in rivals if name not in panel.members]
        everyone = {member.id: member for member in plan.everyone}
        self._members = [everyone[name] for name in (*panel.members, *self._rivals)]
        called = [member for member in self._members if member.model]
        # Reuse carries a stranger's members into an artefact that the user has signed.
        vouched_for = trusted and not verified.predicate.reused
        self._prompt = next((m.prompt for m in called if m.prompt != default_template(split.scoring, m.mode)), None)
        self._specs = {member.id: spec_for(member, split, keep_price=vouched_for) for member in called}
        self._risks = list(dict.fromkeys(risk for spec in self._specs.values() for risk in risks_of(spec)))
        self._is_live = (
            any(name in self._specs for name in panel.members)
            and (vouched_for or not self._risks)
            and all(describes(self._specs[member.id], self._prompt, member, split) for member in called)
        )
        self._is_withheld = bool(called) and not self._is_live

    def text(self) -> str:
        header = _HEADER.format(digest=self._verified.digest)
        if not self._is_advised:
            header += _NOT_ADVISED
        if self._is_withheld:
            header += _HOW_TO_GO_LIVE
        return header + "".join(f"{line}\n" for line in self._lines())

    def written_to(self, path: Path, holds: Holds) -> Written:
        answers = () if all(member.model for member in self._members) else ("--answers", "NEW_ANSWERS")
        return Written(
            path=str(path),
            holds=holds,
            advised=self._is_advised,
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


def _quoted(value: Any) -> str:
    """JSON is YAML. In plain ASCII it can neither end a line, even in a comment, nor hide anything from a reader."""
    return _NOT_PLAIN_ASCII.sub(lambda found: f"\\U{ord(found[0]):08x}", json.dumps(value, ensure_ascii=False))


def propose(
    verified: Verified, advice: Advice, holds: Holds, output: Path | None, *, force: bool, trusted: bool
) -> Written | None:
    """Write that panel as a swarm file, if it is worth one. With no `output`, the file is a new one here."""
    if not ((panel := advice.choice(holds)) and is_worth_a_file(panel)):
        return None
    proposal = Proposal(verified, advice, panel, trusted=trusted)
    content = proposal.text().encode()
    if output is None:
        output = next(
            path for path in files.numbered(Path(f"{verified.path.stem}-advised.yaml")) if _place(path, content)
        )
    elif force:
        files.replace(output, content)
    elif not _place(output, content):
        raise InputError(f"{output}: exists; choose another name, or pass --force")
    return proposal.written_to(output, holds)


def _place(path: Path, content: bytes) -> bool:
    """Whether the file now holds this content. The same advice, given twice, makes no second file."""
    with files.reading(path):
        return files.create(path, content) or (path.is_file() and path.read_bytes() == content)
