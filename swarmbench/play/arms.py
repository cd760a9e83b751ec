"""Playing a plan's arms: each member alone, calibration, the swarm, the swarm at each fault level, the control.

`run`, `--dry-run` and `verify` all come through here. They differ only in the driver that supplies the replies.
"""

from collections import Counter
from collections.abc import Awaitable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from swarmbench.arrays import NO_ANSWER, Floats, Mask
from swarmbench.calls import DIED, Call
from swarmbench.evidence import Replies
from swarmbench.plan import prompts
from swarmbench.plan.limits import Allowance
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play import calibration, injection
from swarmbench.play.control import play_control
from swarmbench.play.decisions import Played, admitted, mark_swarm
from swarmbench.play.driver import Driver, Work
from swarmbench.play.episode import SWARM, Arm, ItemEpisode
from swarmbench.play.part import Part
from swarmbench.play.results import FaultArms, Results, SoloArm, SwarmArm, strongest_first
from swarmbench.play.solo import mark_solo, solo_replies
from swarmbench.protocols.budget import Meter
from swarmbench.protocols.conversation import Conversation, Decision, Observed
from swarmbench.protocols.faults import Fault
from swarmbench.protocols.outsiders import Recorded
from swarmbench.protocols.poll import Measure, Poll, Vote, Voters
from swarmbench.scoring import scorer_for
from swarmbench.scoring.answers import as_rows
from swarmbench.spool import Spool

_LEARNT_DECIMALS = 6  # coarse enough for every machine's logarithm to agree


async def play(plan: Plan, split: Split, driver: Driver, allowance: Allowance) -> Results:
    """Play every arm on every item, and mark the answers. Each stage waits only for what it needs."""
    held_out, measured = calibration.part(split, plan.protocol.held_out)
    scorer = scorer_for(plan, split, driver.reader, driver, allowance)
    part = partial(Part, plan, split, reader=driver.reader, allowance=allowance, scorer=scorer)
    solo = driver.start(solo_replies(plan, split, driver, scorer))
    learnt = await _learn(part(held_out), driver, solo) if held_out else {}
    results = await _Arms(part(measured), driver, learnt).play(solo)
    if held_out and scorer:  # so that the evidence lets any later analysis hold a vote on these items too
        await mark_solo(part(held_out), await solo)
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

        solo, given = await mark_solo(part, await replies)
        members, baselines = [solo[member] for member in part.ids], [solo[member.id] for member in plan.baselines]
        if any(schedule.kind == "collude" for schedule in plan.faults):  # it must know which choices are wrong
            await part.marker.mark(injection.choices_of(part))
        aimed = driver.start(self._play_episodes(schedules[first_aimed:], members))

        await unaimed
        best, voters = strongest_first(members)[0], part.voters([solo[member] for member in part.listed])
        if isinstance(plan.protocol, Recorded):
            swarm = _as_recorded(solo[plan.protocol.member])
        else:
            swarm = await mark_swarm(part, self.swarm_arm, voters, self.played.get(SWARM), members)
        rivals = [arm for arm in (*members, *baselines) if arm.member.id not in (plan.late_baselines or ())]
        control = await play_control(part, driver, rivals, swarm.meter) if plan.control else None

        await aimed
        faults = []
        for number, schedule in enumerate(plan.faults):
            together, alone, measures = [swarm.scores], [best.scores], [dict[str, Measure]()]
            for arm in self._fault_arms(number, members):
                assert arm.fault
                level = await mark_swarm(part, arm, voters, self.played.get(arm.name), members)
                together.append(level.scores)
                alone.append(await self._alone_under(arm.fault, best, members))
                measures.append(level.measures if plan.protocol.talks else {})
            faults.append(FaultArms(schedule, np.stack(together), np.stack(alone), measures))

        return Results(
            measured=part.split,
            positions=part.positions,
            learnt=dict(self.swarm_arm.learnt),
            members=members,
            baselines=baselines,
            best_in_swarm=best,
            swarm=swarm,
            last_ballots=await self._last_ballots(voters),
            prior_scores=await self._prior_scores(),
            unused=[]
            if isinstance(plan.protocol, Recorded)
            else [name for name in part.listed if name not in swarm.asked],
            faults=faults,
            control=control,
            constant=await part.marker.best_constant(),
            given=given,
            traces=[trace for played in self.played.values() for trace in played.traces()],
            book=part.book,
            marker=part.marker,
        )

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
        decision = await (protocol.play(episode) if isinstance(protocol, Conversation) else self._run(episode, arm))
        self.played[arm.name].add(episode, decision)
        await episode.mark(decision.answers)

    async def _run(self, episode: ItemEpisode, arm: Arm) -> Decision:
        """A swarm that is a program. With no member down, its run is the outsider's solo call."""
        assert self.plan.outsider
        call = prompts.solo_call(self.plan.outsider, self.part.whole, self.part.positions[episode.number])
        if down := tuple(filter(episode.is_down, episode.members)):
            call = Call(call.member, "faults", call.item, call.position, call.question._replace(down=down), arm.name)
        (reply,) = await episode.call([call])
        reached = Counter(relayed.member for relayed in reply.relayed or () if not relayed.dropped)
        measures = {f"calls_to_{member}": Observed(reached[member]) for member in episode.members}
        answers = [] if reply.answer is None else [reply.answer]
        return Decision(answers, measures={"program_died": Observed(reply.why in DIED, "share"), **measures})

    async def _alone_under(self, fault: Fault, best: SoloArm, members: Sequence[SoloArm]) -> Floats:
        """The single arm's marks under a fault. Where the swarm would fail over for nothing, so does it."""
        part, seat = self.part, members.index(best)
        answers = fault.alone(seat, best.answers)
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


def _as_recorded(outsider: SoloArm) -> SwarmArm:
    meter = Meter(len(outsider.answers))
    meter.calls[:] = meter.spent[:] = np.nan
    return SwarmArm(outsider.answers[None], None, outsider.scores, meter, {})
