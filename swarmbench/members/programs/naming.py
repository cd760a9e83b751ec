"""The programs that a swarm file names: what the plan says of them, and who runs which."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from swarmbench.members.callees import Callee
from swarmbench.members.programs.program import Program, find_script
from swarmbench.plan import external
from swarmbench.plan.document import MisfitError
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.plan import Plan
from swarmbench.protocols.outsiders import External


class Programs:
    def __init__(self, protocol: External, swarm_file: Path | None, listed: Sequence[MemberSpec]) -> None:
        if not (swarm_file and protocol.command):
            problem = (
                "`external` needs a program to run; in a swarm file, write `protocol: {name: external, command: [...]}`"
            )
            raise MisfitError(["protocol"], problem)
        if os.name != "posix":
            raise MisfitError(["protocol"], "`external` needs process groups; run it on Linux, macOS or WSL 2")
        if protocol.digest or protocol.solo_digest:
            raise MisfitError(["protocol"], "a program's digest is worked out from its files; remove it")
        folder = swarm_file.parent.resolve()
        self._swarm = find_script("command", protocol.command, folder)
        self._solo = None if protocol.solo is None else find_script("solo", protocol.solo, folder)
        self._protocol = protocol
        self._listed = tuple(listed)  # those left out of this run too, since their keys are no less secret
        self.public_protocol = replace(
            protocol,
            command=self._swarm.public,
            digest=self._swarm.digest,
            solo=self._solo.public if self._solo else None,
            solo_digest=self._solo.digest if self._solo else None,
        )

    def alone(self, callee: Callee) -> Callee:
        """The member as it is measured alone: through the solo program, if there is one."""
        digest = external.solo_program(self.public_protocol, callee.member)
        if not (self._solo and digest):
            return callee
        program = Program(self._solo, self._protocol, (callee.member.id,), self._listed, alone=True)
        return dataclasses.replace(callee, member=replace(callee.member, solo_program=digest), program=program)

    def together(self, plan: Plan) -> dict[str, Callee]:
        assert plan.outsider
        program = Program(self._swarm, self._protocol, tuple(member.id for member in plan.members), self._listed)
        return {plan.outsider.id: Callee(plan.outsider, MemberSpec(id=plan.outsider.id), program=program)}
