"""The driver that calls nobody: for an offline run, and for a dry run's rehearsal."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NoReturn

from swarmbench.calls import SCRIPT, Call, Reply
from swarmbench.errors import InputError
from swarmbench.evidence import Pair, Replies
from swarmbench.measure.figures import counted
from swarmbench.members.redaction import Redactor
from swarmbench.plan.member import Member
from swarmbench.plan.prompts import solo_call
from swarmbench.play.driver import InTurn
from swarmbench.play.sheets import Recorder
from swarmbench.protocols.own import Code
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup
from swarmbench.scoring.referees import CHECK, MARKING_STEPS


class OfflineDriver(InTurn):
    def __init__(
        self,
        setup: Setup,
        recorder: Recorder,
        find: Callable[[Call], Reply | None],
        stand_in: Callable[[Sequence[Call]], Iterable[Reply]],
    ) -> None:
        """`stand_in` is given the calls whose replies `find` does not have."""
        self.reader, self._redactor = setup.reader, Redactor([])
        self._setup, self._recorder, self._find, self._stand_in = setup, recorder, find, stand_in

    async def solo(self, positions: Sequence[int]) -> dict[str, Replies]:
        self.record_solo(self._setup.plan.sources, positions)
        return self._recorder.solo(positions)

    async def replies(self, calls: Sequence[Call]) -> list[Reply]:
        self.record(calls)
        return [self._recorder[call.key] for call in calls]

    def code_for(self, script: Call) -> Code | None:
        return None if script.key in self._recorder else self._setup.code

    def attest(self, script: Call, reply: Reply) -> None:
        if secret := self._redactor.find((reply.text or "").encode()):
            raise InputError(f"on item `{script.item}`, the protocol wrote {secret}, which the artefact would publish")
        if (earlier := self._setup.find_reused(script)) and earlier.text != reply.text:
            self._setup.rescripted.add(script.item)
        self._recorder.add(script.key, reply)

    async def compare(self, pairs: Sequence[Pair]) -> list[bool | None]:
        return self._setup.compare(pairs)

    def record_solo(self, members: Iterable[Member], positions: Sequence[int]) -> None:
        split = self._setup.split
        for member in (member for member in members if member.id not in self._setup.whole_sheets):
            self.record([solo_call(member, split, position) for position in positions])

    def record(self, calls: Sequence[Call]) -> None:
        missing = []
        for call in (call for call in calls if call.key not in self._recorder):
            if reply := self._find(call):
                self._recorder.add(call.key, reply)
            else:
                missing.append(call)
        for call, reply in zip(missing, self._stand_in(missing) if missing else (), strict=True):
            self._recorder.add(call.key, reply)


def reusing_only(setup: Setup, options: Options, recorder: Recorder) -> OfflineDriver:
    return OfflineDriver(setup, recorder, setup.find_reused, partial(cannot_replay, options))


def cannot_replay(options: Options, calls: Sequence[Call]) -> NoReturn:
    first = calls[0]
    count = sum((call.member, call.step) == (first.member, first.step) for call in calls)
    mend = "name the members yourself" + (" and leave out --offline" if options.offline else ", with -m or --swarm")
    if first.step == SCRIPT:
        raise InputError("this plan needs the protocol's code, which is never taken from an artefact; add --protocol")
    if first.step in MARKING_STEPS:
        role = "checker" if first.step == CHECK else "grader"
        raise InputError(f"an answer to item `{first.item}` has no mark from this {role}; name it, without --offline")
    raise InputError(
        f"`{first.member}` is offline in this run, and {counted(count, 'call')} or more in step `{first.step}` "
        "cannot be replayed; "
        f"--reuse an artefact with the same member, settings and prompts, or {mend}"
    )
