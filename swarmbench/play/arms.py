"""Playing a plan's arms: each member alone, calibration, the swarm, the swarm at each fault level, the control.

`run`, `--dry-run` and `verify` all come through here. They differ only in the driver that supplies the replies.
"""

import dataclasses
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product, starmap

import numpy as np
from msgspec.structs import replace

from swarmbench.arrays import NO_ANSWER, Floats, Mask
from swarmbench.evidence import Replies
from swarmbench.plan.limits import Allowance
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play import calibration, injection
from swarmbench.play.control import play_control
from swarmbench.play.course import roles
from swarmbench.play.decisions import Played, admitted, mark_swarm
from swarmbench.play.driver import Driver, Work
from swarmbench.play.episode import SWARM, Arm, ItemEpisode
from swarmbench.play.looks import Stop, looks
from swarmbench.play.part import Part
from swarmbench.play.program import run_program
from swarmbench.play.results import FaultArms, Results, Rival, SoloArm, SwarmArm, strongest_first
from swarmbench.play.script import play_own
from swarmbench.play.solo import mark_solo, solo_replies
from swarmbench.protocols.budget import Meter
from swarmbench.protocols.conversation import Conversation
from swarmbench.protocols.faults import Fault
from swarmbench.protocols.outsiders import Recorded
from swarmbench.protocols.own import Own
from swarmbench.protocols.poll import Measure, Poll, Vote, Voters
from swarmbench.scoring import scorer_for
from swarmbench.scoring.answers import as_rows
from swarmbench.spool import Spool

_LEARNT_DECIMALS = 6  # coarse enough for every machine's logarithm to agree


Rule = Callable[[Plan, Results], Stop | None]  # whether to stop at a look


async def play(plan: Plan, split: Split, driver: Driver, allowance: Allowance, rule: Rule) -> Results:
    """Play every arm on every item, or on those up to the look at which the plan stops, and mark the answers."""
    game = _Game(plan, split, driver, allowance)
    if not plan.stop_early:
        return await game.play(plan, game.measured)
    # Faults and the control wait for the stop, and a baseline that joined after it has no say in it.
    in_time = [member for member in plan.baselines if member.id not in (plan.late_baselines or ())]
    bare = replace(plan, faults=[], control=False, baselines=in_time)
    for look in looks(split, game.measured):
        stop = (
            "end" if look.is_last else rule(plan, dataclasses.replace(await game.play(bare, look.positions), look=look))
        )
        if stop:
            break
    return dataclasses.replace(await game.play(plan, look.positions), look=look, stopped=stop)


async def try_out(plan: Plan, split: Split, driver: Driver, positions: Sequence[int]) -> Results:
    """The members and the swarm on a few of the measured items, with no calibration, fault or control."""
    game = _Game(plan, split, driver, Allowance.unlimited(split))
    game.held_out = game.unmeasured = []
    return await game.play(replace(plan, faults=[], control=False), positions)


def first_asked(plan: Plan, split: Split) -> Sequence[int]:
    """The positions of the items that a run asks whatever comes of them."""
    if not plan.stop_early:
        return range(len(split.items))
    held_out, measured = calibration.part(split, plan.protocol.held_out)
    return sorted([*held_out, *looks(split, measured)[0].positions])


class _Game:
    def __init__(self, plan: Plan, split: Split, driver: Driver, allowance: Allowance) -> None:
        self.held_out, self.measured = calibration.part(split, plan.protocol.held_out)
        self.unmeasured = self.held_out
        if plan.unmeasured > plan.protocol.held_out:  # a larger share holds out the same items, and more
            self.unmeasured, self.measured = calibration.part(split, plan.unmeasured)
        self._split, self._driver = split, driver
        self._scorer = scorer_for(plan, split, driver.reader, driver, allowance)
        self._part = partial(Part, whole=split, reader=driver.reader, allowance=allowance, scorer=self._scorer)

    async def play(self, plan: Plan, positions: Sequence[int]) -> Results:
        """Each stage waits only for what it needs. The driver makes no call twice, however often it is wanted."""
        driver, asked = self._driver, sorted([*self.unmeasured, *positions]) if self.unmeasured else positions
        solo = driver.start(solo_replies(plan, self._split, driver, self._scorer, asked))
        learnt = await _learn(self._part(plan, positions=self.held_out), driver, solo) if self.held_out else {}
        among = self.measured if len(positions) < len(self.measured) else None
        results = await _Arms(self._part(plan, positions=positions, among=among), driver, learnt).play(solo)
        if self.unmeasured and self._scorer:  # so that the evidence lets any later analysis hold a vote on these too
            await mark_solo(self._part(plan, positions=self.unmeasured), await solo)
        return results


class _Arms:
    def __init__(self, part: Part, driver: Driver, learnt: dict[str, float]) -> None:
        self.part, self.plan, self.driver = part, part.plan, driver
        self.swarm_arm = Arm(SWARM, learnt, part.plan.budget)
        self.played: dict[str, Played] = {}  # by arm
        self.spool = Spool()

    async def play(self, replies: Awaitable[dict[str, Replies]]) -> Results:
        part, plan, driver = self.part, self.plan, self.driver
        schedules = range(len(plan.faults))
        first_aimed = next((number for number in schedules if plan.faults[number].needs_answers), len(schedules))
        unaimed = driver.start(self._play_episodes(schedules[:first_aimed], [], with_swarm=True))

        sheets = await replies
        solo, given = await mark_solo(part, sheets)
        members, baselines = [solo[member] for member in part.ids], [solo[member.id] for member in plan.baselines]
        if any(schedule.kind == "collude" for schedule in plan.faults):  # it must know which choices are wrong
            await part.marker.mark(injection.choices_of(part))
        aimed = driver.start(self._play_episodes(schedules[first_aimed:], members))

        await unaimed
        rivals, voters = _rivals(part, [*members, *baselines]), part.voters([solo[member] for member in part.listed])
        best = strongest_first(_rivals(part, members))[0]
        if isinstance(plan.protocol, Recorded):
            swarm = _as_recorded(solo[plan.protocol.member])
        else:
            swarm = await mark_swarm(part, self.swarm_arm, voters, self.played.get(SWARM), members)
        in_time = [rival for rival in rivals if rival.id not in (plan.late_baselines or ())]
        control = await play_control(part, driver, in_time, swarm.meter) if plan.control else None

        await aimed
        faults = [await self._fault(number, swarm, voters, members, best) for number in schedules]
        last_ballots = await self._last_ballots(voters)
        if course := self.played[SWARM].course if self.played else None:
            await course.mark()
        has_members = not plan.outsider or plan.outsider.relays
        return Results(
            measured=part.split,
            positions=part.positions,
            learnt=dict(self.swarm_arm.learnt),
            members=members,
            baselines=baselines,
            rivals=rivals,
            best_in_swarm=best,
            swarm=swarm,
            last_ballots=last_ballots,
            prior_scores=await self._prior_scores(),
            unused=[name for name in part.listed if has_members and name not in swarm.asked],
            faults=faults,
            control=control,
            constant=await part.marker.best_constant(),
            given=given,
            traces=[trace for played in self.played.values() for trace in played.traces()],
            book=part.book,
            marker=part.marker,
            roles=roles(part, swarm, course, members, strongest_first(rivals)[0]) if has_members else [],
            rounds=course.rounds() if course else [],
            tools_for=_with_tools(part, sheets),
            only_swarm_writes=_only_swarm_writes(part, sheets, rivals),
        )

    async def _fault(
        self, number: int, swarm: SwarmArm, voters: Voters, members: list[SoloArm], best: Rival
    ) -> FaultArms:
        together, alone, measures, struck = [swarm.scores], [best.scores], [dict[str, Measure]()], []
        for arm in self._fault_arms(number, members):
            assert arm.fault
            level = await mark_swarm(self.part, arm, voters, self.played.get(arm.name), members)
            together.append(level.scores)
            alone.append(np.mean([await self._alone_under(arm.fault, seat, members) for seat in best.seats], axis=0))
            measures.append(level.measures if self.plan.protocol.talks else {})
            struck.append(arm.fault.struck)
        return FaultArms(self.plan.faults[number], np.stack(together), np.stack(alone), measures, struck)

    def _fault_arms(self, number: int, members: Sequence[SoloArm]) -> Iterator[Arm]:
        schedule = self.plan.faults[number]
        for count, fault in injection.levels(schedule, self.part, members):
            yield self.swarm_arm._replace(name=f"fault {number + 1}, {schedule.kind} {count}", fault=fault)

    def _play_episodes(
        self, schedules: Sequence[int], members: Sequence[SoloArm], *, with_swarm: bool = False
    ) -> Work[None]:
        """The episodes of these schedules' levels. A vote has none."""
        if not self.plan.protocol.talks:
            return self.driver.each([], 0)
        arms = [self.swarm_arm] if with_swarm else []
        arms += [arm for number in schedules for arm in self._fault_arms(number, members)]
        self.played |= {arm.name: Played(self.part, arm, self.spool) for arm in arms}
        numbers = np.flatnonzero(admitted(self.part)).tolist()
        if self.plan.outsider:  # a program's processes serve one arm each, so its arms go one after another
            episodes = (self._play_episode(arm, number) for arm, number in product(arms, numbers))
        else:
            episodes = (self._play_episode(arm, number) for number, arm in product(numbers, arms))
        return self.driver.each(episodes, len(arms) * len(numbers))

    async def _play_episode(self, arm: Arm, number: int) -> None:
        episode, protocol = ItemEpisode(self.part, self.driver, arm, number), self.plan.protocol
        if isinstance(protocol, Own):
            decision = await play_own(protocol, self.part, self.driver, arm, episode)
        elif isinstance(protocol, Conversation):
            decision = await protocol.play(episode)
        else:
            decision = await run_program(self.part, self.driver, arm, episode)
        self.played[arm.name].add(episode, decision)
        await episode.mark(decision.answers)

    async def _alone_under(self, fault: Fault, best: SoloArm, members: Sequence[SoloArm]) -> Floats:
        """The single arm's marks under a fault. Where the swarm would fail over for nothing, so does it."""
        part, seat = self.part, members.index(best)
        answers = fault.alone(0 if self.plan.roles else seat, seat, best.answers)
        fails_over = self.plan.protocol.fails_over and self.plan.played_by.single_fails_over
        if fails_over and fault.schedule.kind == "drop" and fault.schedule.round == 1:
            place, waiting = part.listed.index(best.member.id), fault.struck[seat]
            for other in map(part.ids.index, part.listed[place + 1 :] + part.listed[:place]):
                answers = np.where(waiting & ~fault.struck[other], members[other].answers, answers)
                waiting = waiting & fault.struck[other]
        # Its own answers keep their own scores, where those were given.
        return np.where(answers == best.answers, best.scores, await part.marker.mark(answers))

    async def _last_ballots(self, voters: Voters) -> tuple[Floats, Mask] | None:
        if not (revisers := list(map(self.part.ids.index, self.plan.protocol.revisers(self.part.ids)))):
            return None
        ballots = self.played[SWARM].revised(voters.answers)[revisers]
        return await self.part.marker.mark(ballots), ballots == NO_ANSWER

    async def _prior_scores(self) -> Floats | None:
        part, protocol, learnt = self.part, self.plan.protocol, self.swarm_arm.learnt
        if not (learnt and isinstance(protocol, Conversation)) or protocol.guess(part.task(0), learnt) is None:
            return None
        guesses = (protocol.guess(part.task(number), learnt) or () for number in range(len(part)))
        return await part.marker.mark_tied(as_rows([list(map(part.book.code, guess)) for guess in guesses]))


async def _learn(part: Part, driver: Driver, solo: Awaitable[dict[str, Replies]]) -> dict[str, float]:
    """What the protocol makes of the calibration items, with no fault, budget or gate."""
    protocol = part.plan.protocol
    if isinstance(protocol, Vote):
        arms, _ = await mark_solo(part, await solo)
        poll = Poll(part.voters([arms[member] for member in part.listed]))
        scores = np.stack([arms[member].scores for member in part.ids])
        learnt = protocol.learn(poll, (lambda _: scores) if part.takes_given_scores else part.marker.scores)
    else:
        assert isinstance(protocol, Conversation)
        learnt = protocol.learn(await _practise(protocol, part, driver), len(part))
    return {name: round(float(learnt[name]), _LEARNT_DECIMALS) for name in sorted(learnt)}


async def _practise(protocol: Conversation, part: Part, driver: Driver) -> list[tuple[str, float]]:
    labelled: list[list[tuple[str, int]]] = [[] for _ in range(len(part))]

    async def practise(number: int) -> None:
        answers = await protocol.practise(ItemEpisode(part, driver, Arm("calibration", {}), number))
        labelled[number] = [(label, part.book.code(answer)) for label, answer in answers]

    await driver.each(map(practise, range(len(part))), len(part))
    marks = await part.marker.mark(as_rows([[code for _, code in answers] for answers in labelled]))
    return [
        (label, float(marks[place, number]))
        for number, answers in enumerate(labelled)
        for place, (label, _) in enumerate(answers)
    ]


def _rivals(part: Part, arms: Sequence[SoloArm]) -> list[Rival]:
    seats: dict[str, list[SoloArm]] = {}
    for arm in arms:
        seats.setdefault(part.rival_of[arm.id], []).append(arm)
    return list(starmap(Rival, seats.items()))


def _with_tools(part: Part, solo: Mapping[str, Replies]) -> set[str]:
    """The models that a rival program called, or that answered alone through one."""
    programs = (solo[member.id] for member in part.plan.everyone if member.relays)
    runs = (replies.texts(position).relayed or () for replies in programs for position in part.positions)
    return {call.member for calls in runs for call in calls if not call.embedding}


def _only_swarm_writes(part: Part, solo: Mapping[str, Replies], rivals: Sequence[Rival]) -> bool:
    """A model's plain reply cannot pass a checker that looks only at files, so its zeros would say nothing."""
    program = part.plan.outsider
    if not (program and program.runs_program) or any(
        rival.member.runs_program or rival.scores.any() for rival in rivals
    ):
        return False
    return any(solo[program.id].texts(position).written for position in part.positions)


def _as_recorded(outsider: SoloArm) -> SwarmArm:
    meter = Meter(len(outsider.answers))
    meter.spent[:] = outsider.cost
    return SwarmArm(outsider.answers[None], None, outsider.scores, meter, {})
