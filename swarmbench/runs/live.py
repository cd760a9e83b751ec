"""The driver that makes calls. Each goes: a reused artefact, else the store, else the member's backend.

Episodes are admitted as fast as the lanes can take their calls, and solo calls fill whatever room is left, so that
nothing waits at a barrier. After a failure nothing new starts; calls under way are paid for, and so finish.
"""

import asyncio
import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, product, takewhile
from typing import Any, NoReturn

from msgspec.structs import replace

from swarmbench.calls import FAILED, SOLO, Call, CallKey, Reply
from swarmbench.errors import StoppedError
from swarmbench.evidence import Pair, Replies
from swarmbench.members.backend import Batch
from swarmbench.members.backends import Backends
from swarmbench.members.callees import key_routes, require_keys
from swarmbench.members.hosted.failures import CallError, FailedCallError
from swarmbench.members.spending import Spending
from swarmbench.members.user_files import UserFiles
from swarmbench.plan.prompts import solo_call
from swarmbench.play.costs import dollars_of
from swarmbench.play.driver import T, Work
from swarmbench.play.sheets import Recorder
from swarmbench.runs.losses import FailedCalls, FirstReplies
from swarmbench.runs.offline import OfflineDriver
from swarmbench.runs.planning import Setup
from swarmbench.runs.progress import Gauge, Watcher
from swarmbench.scoring.referees import GRADES
from swarmbench.store.run import StoredRun

_SECONDS_FOR_A_TRIAL = 0.5  # then another call joins it, so that one slow reply does not hold up the run
_SECONDS_BETWEEN_CLAIMS = 0.02
_BATCH_CALLS = 64
_TICKS_TO_SETTLE = 10  # turns of the event loop; a reply takes a few to become its episode's next calls


@dataclass(eq=False)
class _Lane:
    width: int
    queue: deque[Call] = field(default_factory=deque)  # what episodes are waiting for
    solo_calls: Iterator[Call] = field(default_factory=lambda: iter(()))
    workers: int = 0


class LiveDriver:
    def __init__(
        self,
        setup: Setup,
        recorder: Recorder,
        stored: StoredRun,
        backends: Backends,
        spending: Spending,
        user_files: dict[str, UserFiles],
        watcher: Watcher,
        offline: OfflineDriver,
        positions: Sequence[int],
    ) -> None:
        """`offline` supplies the replies of those who may not be called. `positions` are the first to be asked."""
        self.reader, self._offline = setup.reader, offline
        self.code_for, self.attest = offline.code_for, offline.attest
        self._setup, self._recorder, self._stored = setup, recorder, stored
        self._backends, self._spending, self._watcher = backends, spending, watcher
        self._user_files = user_files
        self._files_seen: dict[str, Mapping[str, str]] = {name: {} for name in user_files}
        self._called: set[str] = set()
        self._comparing = 0

        lanes: dict[Hashable, _Lane] = {each.lane: _Lane(each.width) for each in backends.by_member.values()}
        self._lanes = {member: lanes[backend.lane] for member, backend in backends.by_member.items()}
        self._for_batches: list[Call] = []
        # Batches must not depend on timing, so local models see every item's calls before they start.
        has_batches = len(self._lanes) < len(setup.callees)
        self._most_under_way = math.inf if has_batches else 3 * sum(lane.width for lane in lanes.values())
        self._under_way: dict[CallKey, asyncio.Future[None] | None] = {}  # a future, once something waits for it

        self._positions, self._solo_replies = positions, 0
        self._unanswered = [
            each.id for each in setup.plan.sources if each.id in setup.callees.keys() - setup.whole_sheets.keys()
        ]
        self._first_replies = FirstReplies(
            {} if stored.was_warned else {name: setup.callees[name] for name in self._unanswered}, positions
        )
        self._failed_calls = FailedCalls()
        self._gauges = {
            name: Gauge(
                name,
                len(positions) * (name in self._unanswered),
                total_is_final=not (setup.plan.protocol.talks or setup.plan.referee or setup.plan.stop_early),
            )
            for name in setup.callees
        }
        self._episodes = Gauge("items in all arms", 0)

        self._tasks: set[asyncio.Task[object]] = set()
        self._workers: set[asyncio.Task[None]] = set()
        self._failure: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._has_room, self._solo_done, self._lane_emptied = asyncio.Event(), asyncio.Event(), asyncio.Event()

    @property
    def gauges(self) -> list[Gauge]:
        return [*self._gauges.values(), self._episodes]

    async def run(self, work: Work[T]) -> T:
        """The result of `play`, or else the first failure."""

        async def after_trials() -> T:
            self._record_uncalled()
            await self._try_members()
            await self._try_doubtful_members()
            self.start(self._answer_batches())
            return await work

        playing = self.start(after_trials())
        endings: list[asyncio.Future[Any]] = [playing, self._failure]
        try:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.gather(*self._workers)
            if self._failure.done():
                raise self._failure.result()
            result = playing.result()
            self._failed_calls.close({name: self._calls_to(name) for name in self._gauges}, self._watcher.note)
            return result
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            work.close()

    def start(self, work: Work[T]) -> "asyncio.Task[T]":
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    async def each(self, episodes: Iterable[Work[None]], count: int) -> None:
        self._episodes.total += count
        playing: set[asyncio.Task[None]] = set()

        def ended(task: asyncio.Task[None]) -> None:
            playing.remove(task)
            self._episodes.done += 1

        room = 0.0
        for episode in episodes:
            playing.add(task := self.start(episode))
            task.add_done_callback(ended)
            room -= 1
            while room <= 0:
                await asyncio.sleep(0)  # so that those just begun make their first calls
                if (room := self._most_under_way - len(self._under_way)) <= 0:
                    self._has_room.clear()
                    await self._has_room.wait()
        await asyncio.gather(*playing)

    async def solo(self, positions: Sequence[int]) -> dict[str, Replies]:
        for name in self._unanswered:
            self._gauges[name].total += len(positions) - len(self._positions)
        self._positions = positions
        self._record_uncalled()
        by_lane: dict[_Lane | None, list[str]] = defaultdict(list)
        for name in self._unanswered:
            by_lane[self._lanes.get(name)].append(name)
        for call in self._new_solo_calls(by_lane.pop(None, [])):
            self._request(call)
        for lane, names in by_lane.items():
            assert lane
            # A program's processes serve one member each, so its members go one after another.
            turns = [[name] for name in names] if self._setup.callees[names[0]].program else [names]
            lane.solo_calls = chain.from_iterable(map(self._new_solo_calls, turns))
            for _ in range(min(lane.width - lane.workers, self._solo_left)):
                self._add_worker(lane)
        while self._solo_left > 0:
            self._solo_done.clear()
            await self._solo_done.wait()
        return self._recorder.solo(positions)

    @property
    def _solo_left(self) -> int:
        return len(self._positions) * len(self._unanswered) - self._solo_replies

    def _record_uncalled(self) -> None:
        uncalled = (member for member in self._setup.plan.sources if member.id not in self._setup.callees)
        self._offline.record_solo(uncalled, self._positions)

    async def replies(self, calls: Sequence[Call]) -> list[Reply]:
        if uncalled := [call for call in calls if call.member not in self._gauges]:
            self._offline.record(uncalled)
        for arrival in [self._request(call) for call in calls if call.key not in self._recorder]:
            await arrival
        return [self._recorder[call.key] for call in calls]

    async def compare(self, pairs: Sequence[Pair]) -> list[bool | None]:
        self._comparing += 1
        try:
            return await asyncio.to_thread(self._setup.compare, pairs)
        finally:
            self._comparing -= 1
            self._lane_emptied.set()

    def _request(self, call: Call) -> "asyncio.Future[None]":
        if call.key not in self._under_way:
            self._gauges[call.member].total += call.step != SOLO
            if lane := self._lanes.get(call.member):
                lane.queue.append(call)
                if lane.workers < lane.width:
                    self._add_worker(lane)
            else:
                self._for_batches.append(call)
                self._lane_emptied.set()
        if (arrival := self._under_way.get(call.key)) is None:
            arrival = self._under_way[call.key] = asyncio.get_running_loop().create_future()
        return arrival

    def _new_solo_calls(self, names: Sequence[str]) -> Iterator[Call]:
        """These members' solo calls, item by item, less any that is done or under way when its turn comes."""
        split = self._setup.split
        for position, name in product(self._positions, names):
            if (key := CallKey(name, SOLO, position, None)) not in self._under_way and key not in self._recorder:
                yield solo_call(self._setup.callees[name].member, split, position)

    def _add_worker(self, lane: _Lane) -> None:
        lane.workers += 1
        self._workers.add(worker := asyncio.create_task(self._work(lane)))
        worker.add_done_callback(self._workers.discard)

    async def _work(self, lane: _Lane) -> None:
        try:
            while not self._failure.done() and (
                call := lane.queue.popleft() if lane.queue else next(lane.solo_calls, None)
            ):
                self._under_way.setdefault(call.key)
                await self._make(call)
        except Exception as failure:
            self._fail(failure)
        finally:
            lane.workers -= 1
            self._lane_emptied.set()

    async def _make(self, call: Call) -> None:
        address = self._stored.address(call)
        while not self._stored.claim(address):  # another run is making this very call
            await asyncio.sleep(_SECONDS_BETWEEN_CLAIMS)
            if self._failure.done():
                return
        try:
            if not self._find(call, address):
                if self._first_replies.hopeless and not self._first_replies.includes(call):
                    self._stop_once()
                self._before_calling(call.member)
                try:
                    reply = await self._backends.by_member[call.member].call(call)
                except StoppedError as error:
                    self._do_without(call, error)
                else:
                    self._keep(call, address, reply)
            await asyncio.sleep(0)  # so that replies which arrive together share one commit
            self._stored.commit()
        finally:
            self._stored.release(address)

    def _do_without(self, call: Call, error: StoppedError) -> None:
        """A failed call is a missing answer, and is never stored. Any other error stops the run."""
        if isinstance(error, FailedCallError):
            calls, episodes = self._calls_to(call.member), self._episodes
            in_episodes = calls - len(self._positions)
            to_come = in_episodes * (episodes.total - episodes.done) / max(episodes.done, 1)
            self._failed_calls.add(call, str(error), calls + to_come)
            self._record(call, error.reply)
            return
        is_about_item = isinstance(error, CallError) and (
            error.failure.may_be_the_prompt or error.failure.may_be_billed
        )
        if is_about_item or self._setup.callees[call.member].function:
            raise StoppedError(f"on item `{call.item}`, {error}") from None
        raise error

    def _calls_to(self, member: str) -> int:
        """Those that are known so far, however their replies are had."""
        return self._gauges[member].total + len(self._positions) * (member not in self._unanswered)

    def _stop_once(self) -> NoReturn:
        """For a member's first replies. It comes only when another reply would have to be paid for."""
        if not self._failure.done():
            self._stored.note_warning()
        raise self._first_replies.error()

    def _find(self, call: Call, address: bytes) -> bool:
        """Record the call's reply if it need not be paid for, and say whether that was so."""
        if reply := self._setup.find_reused(call):
            self._first_replies.undecided.discard(call.member)  # the user has had a report on it
        if reply is None or reply.why == FAILED:
            reply = self._stored.find(call, address)
        if reply:
            self._gauges[call.member].found += 1
            self._record(call, self._setup.callees[call.member].without_secrets(reply))
        return reply is not None

    def _before_calling(self, member: str) -> None:
        if member not in self._called:
            require_keys(self._setup.callees, member)
            for route in () if self._called else key_routes(self._setup.callees):
                self._watcher.note(route)
            self._called.add(member)

    def _keep(self, call: Call, address: bytes, reply: Reply) -> None:
        callee = self._setup.callees[call.member]
        reply = callee.without_secrets(reply)
        if files := self._user_files.get(call.member):
            seen = files.seen()
            for name in (name for name, other in self._user_files.items() if other is files):
                if seen is not self._files_seen[name]:
                    self._stored.note_files(name, self._files_seen[name], seen)
                    self._files_seen[name] = seen
        if callee.member.price and not (callee.endpoint or callee.program):  # those charge as they go, under the cap
            cost = dollars_of(callee.member, reply)
            self._spending.charge(call.member, callee.member.most_dollars(call.question) if cost is None else cost)
        self._gauges[call.member].dollars = self._spending.by_member.get(call.member)
        self._record(call, reply)
        # If the last try at a grade were kept unreadable, no later attempt could get past it.
        if call.step != GRADES[-1] or self._recorder[call.key].answer is not None:
            self._stored.keep(call, address, reply)

    def _record(self, call: Call, reply: Reply) -> None:
        self._recorder.add(call.key, reply)
        self._gauges[call.member].done += 1
        if (arrival := self._under_way.pop(call.key, None)) and not arrival.done():
            arrival.set_result(None)
        if len(self._under_way) < self._most_under_way * 2 / 3:
            self._has_room.set()
        if call.step == SOLO:
            if call.member in self._first_replies.undecided:
                self._first_replies.add(call, self._recorder[call.key])
            self._solo_replies += 1
            if self._solo_left <= 0:
                self._solo_done.set()

    async def _try_members(self) -> None:
        """One call to each member comes first, so that a wrong key or name costs seconds and not a bill."""

        def unpaid(name: str) -> Iterator[Call]:
            return (call for call in self._new_solo_calls([name]) if not self._find(call, self._stored.address(call)))

        calls = {name: unpaid(name) for name in self._unanswered if name in self._lanes}
        firsts = {name: call for name in calls if (call := next(calls[name], None))}
        referee = self._setup.plan.referee
        for name in [*firsts, referee.id] if firsts and referee else firsts:
            self._before_calling(name)
        trials = {name: [self._request(call)] for name, call in firsts.items()}
        while trials := {name: tries for name, tries in trials.items() if not any(each.done() for each in tries)}:
            waiting = list(chain.from_iterable(trials.values()))
            answered, _ = await asyncio.wait(waiting, timeout=_SECONDS_FOR_A_TRIAL, return_when=asyncio.FIRST_COMPLETED)
            for name in () if answered else trials:
                if len(trials[name]) < self._lanes[name].width and (call := next(calls[name], None)):
                    trials[name].append(self._request(call))

    async def _try_doubtful_members(self) -> None:
        """Where a trial brought no answer, the rest of the first replies come before a whole lane's worth of calls."""
        first = self._first_replies
        arrivals = {
            self._request(call)
            for name in self._lanes
            if first.looks_bad(name)
            for call in list(takewhile(first.includes, self._new_solo_calls([name])))
        }
        arrivals |= {arrival for arrival in self._under_way.values() if arrival}  # trials that are not yet back
        while arrivals and any(map(first.looks_bad, self._lanes)):
            _, arrivals = await asyncio.wait(arrivals, return_when=asyncio.FIRST_COMPLETED)

    async def _answer_batches(self) -> None:
        """Local models answer whenever nothing else can go on, so each batch is the same on every run."""
        while True:
            await self._lane_emptied.wait()
            self._lane_emptied.clear()
            if not self._for_batches or self._failure.done() or not await self._has_settled():
                continue
            calls, self._for_batches = self._for_batches, []
            await self._answer_in_batches(calls)

    async def _has_settled(self) -> bool:
        for _ in range(_TICKS_TO_SETTLE):
            await asyncio.sleep(0)
        return not (
            self._lane_emptied.is_set() or self._comparing or any(lane.workers for lane in self._lanes.values())
        )

    async def _answer_in_batches(self, calls: list[Call]) -> None:
        """A confidence's last digits depend on its neighbours, so the cuts do not depend on what is in the store."""
        callees, address = self._setup.callees, self._stored.address

        def kind(call: Call) -> tuple[str, str, str, str, int]:
            member = callees[call.member].member
            return (
                member.model_name,
                member.revision or "",
                member.id,
                call.step,
                member.most_output_tokens(call.question),
            )

        wanted: list[list[Call]] = []
        for _, group in groupby(
            sorted(calls, key=lambda call: (kind(call), -len(call.question.prompt), call.key)), kind
        ):
            alike = list(group)
            cuts = (alike[start : start + _BATCH_CALLS] for start in range(0, len(alike), _BATCH_CALLS))
            wanted += filter(None, ([call for call in cut if not self._find(call, address(call))] for cut in cuts))
        batches = [
            Batch(
                replace(callees[cut[0].member].spec, max_tokens=kind(cut[0])[-1] or None),
                [call.question for call in cut],
                [int.from_bytes(address(call)[:7]) for call in cut],
            )
            for cut in wanted
        ]

        left = sum(map(len, wanted))
        if left and self._first_replies.hopeless:
            self._stop_once()

        def keep(number: int, replies: Sequence[tuple[int, Reply]]) -> None:
            nonlocal left
            for place, reply in replies:
                self._keep(wanted[number][place], address(wanted[number][place]), reply)
            self._stored.commit()
            if (left := left - len(replies)) and self._first_replies.hopeless:
                self._stop_once()

        await self._backends.batches.answer(batches, keep)

    def _ended(self, task: "asyncio.Task[object]") -> None:
        self._tasks.remove(task)
        if not task.cancelled() and isinstance(failure := task.exception(), Exception):
            self._fail(failure)

    def _fail(self, failure: Exception) -> None:
        if not self._failure.done():
            self._failure.set_result(failure)
            self._backends.stop_retrying()
