"""The programs that a swarm file names: what the plan says of them, and who runs which."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import UNSET
from msgspec.structs import replace

from swarmbench.members.callees import Callee
from swarmbench.members.programs.program import BESIDE, Program, Script, find_script
from swarmbench.members.redaction import remember, url_secrets
from swarmbench.plan import external
from swarmbench.plan.document import Location, MisfitError
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.plan.plan import Plan
from swarmbench.protocols.outsiders import Command, External

_NO_PROGRAM = "`external` needs a program to run; in a swarm file, write `protocol: {name: external, command: [...]}`"


class Programs:
    """Only the user's own file can name something to run. An artefact's plan is a mere description."""

    def __init__(
        self, protocol: External | None, swarm_file: Path | None, listed: Sequence[MemberSpec], folder: str | None
    ) -> None:
        """`folder` is the swarm file's setting."""
        self._folder = swarm_file.parent.resolve() if swarm_file else Path.cwd()
        self._place = f"in the `folder` {folder}" if folder else BESIDE
        if folder:
            if not os.path.isdir(self._folder / folder):  # noqa: PTH112 (a name may be too long)
                raise MisfitError(["folder"], "there is no such folder; give its path from the swarm file's own")
            if not (protocol and protocol.command) and all(spec.command is None for spec in listed):
                raise MisfitError(["folder"], "no program has a `command`, so `folder` has no effect; remove it")
            self._folder = (self._folder / folder).resolve()
        self._protocol = self.public_protocol = protocol
        self._listed = tuple(listed)  # those left out of this run too, since their keys are no less secret
        self._swarm: Script | None = None
        self._solo: Script | None = None
        if protocol:
            self._name_swarm(protocol)

    def _name_swarm(self, protocol: External) -> None:
        if bool(protocol.command) == bool(protocol.url):
            raise MisfitError(["protocol"], "give a `command` or a `url`, not both" if protocol.url else _NO_PROGRAM)
        if protocol.digest or protocol.solo_digest:
            raise MisfitError(["protocol"], "a program's digest is worked out from its files; remove it")
        self._swarm = self._script("command", protocol.command or None, ["protocol"])
        self._solo = self._script("solo", protocol.solo, ["protocol"])
        self.public_protocol = replace(
            protocol,
            command=self._swarm.public if self._swarm else None,
            digest=self._swarm.digest if self._swarm else external.url_digest(str(protocol.url)),
            solo=self._solo.public if self._solo else None,
            solo_digest=self._solo.digest if self._solo else None,
            url=_host(protocol.url, ["protocol", "url"]) if protocol.url else UNSET,
            gateway=False if protocol.is_unseen else UNSET,
        )

    def alone(self, callee: Callee, spoken: Sequence[str | None]) -> Callee:
        """A model as it is measured alone: through the solo program, if there is one."""
        digest = self.public_protocol and external.solo_program(self.public_protocol, callee.member, spoken)
        if not (self._solo and digest):
            return callee
        program = dataclasses.replace(self._program(self._solo, None, [callee.member.id]), alone=True)
        return dataclasses.replace(callee, member=replace(callee.member, solo_program=digest), program=program)

    def member(self, spec: MemberSpec, template: str, models: Sequence[Member]) -> Callee:
        """A member that is a program. With no model for it to reach, it can only be calling its own."""
        places = (
            place for place, entry in enumerate(self._listed) if replace(entry, id=None) == _as_listed(spec, entry)
        )
        where: Location = ["members", next(places, 0)]
        if self._protocol and (spec.timeout or spec.on_failure):
            raise MisfitError(where, f"`{spec.id}` has the limits that the protocol sets for both arms; remove its own")
        reaches = [] if spec.url or spec.gateway is False else models
        script = self._script("command", spec.command, where)
        program = self._program(script, spec.url, [model.id for model in reaches], where)
        program = dataclasses.replace(
            program, timeout=spec.timeout or program.timeout, on_failure=spec.on_failure or program.on_failure
        )
        member = Member(
            id=str(spec.id),
            model=f"{spec.kind}/{' '.join(program.label.split())[:80]}",
            revision=external.revision(script.digest if script else external.url_digest(str(spec.url)), reaches),
            weight=spec.weight or 1.0,
            prompt=template,
            gateway=None if reaches else False,
            timeout=program.timeout,
            on_failure=program.on_failure,
        )
        return Callee(member, spec, program=program)

    def together(self, plan: Plan) -> dict[str, Callee]:
        """The swarm, if it is a program."""
        if not (plan.outsider and (protocol := self._protocol)):
            return {}
        reaches = [] if protocol.is_unseen else [member.id for member in plan.members]
        program = self._program(self._swarm, protocol.url or None, reaches)
        return {plan.outsider.id: Callee(plan.outsider, MemberSpec(id=plan.outsider.id), program=program)}

    def _script(self, setting: str, command: Command | None, within: Location) -> Script | None:
        if command is not None and os.name != "posix":
            raise MisfitError(within, "a program needs process groups; run it on Linux, macOS or WSL 2")
        return None if command is None else find_script(setting, command, self._folder, within, self._place)

    def _program(self, script: Script | None, url: str | None, reaches: Sequence[str], where: Location = ()) -> Program:
        limits = self._protocol or External()
        label, roles = script.label if script else _host(str(url), [*where, "url"]), limits.roles or {}
        return Program(script, url, label, limits.timeout, limits.on_failure, tuple(reaches), self._listed, roles)


def _as_listed(seat: MemberSpec, entry: MemberSpec) -> MemberSpec:
    return replace(seat, id=None, samples=entry.samples)


def _host(url: str, where: Location) -> str:
    """All that is published of an address, since the rest may hold a secret."""
    try:
        parts = urlsplit(url)
        port = f":{parts.port}" if parts.port else ""
    except ValueError:
        parts = None
    if not (parts and parts.scheme in ("http", "https") and parts.hostname):
        raise MisfitError(where, "`url` is not an address; write it like http://127.0.0.1:9000/ask")
    remember(url_secrets(url))
    return f"{parts.scheme}://{parts.hostname}{port}"
