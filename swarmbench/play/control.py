"""The matched control: one member, sampled afresh for as much as the swarm spent, and then a vote."""

from collections.abc import Sequence

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.errors import InputError
from swarmbench.plan.limits import MOST_SAMPLES
from swarmbench.play.costs import CostUnit, amounts, telling_unit
from swarmbench.play.decisions import Played
from swarmbench.play.driver import Driver
from swarmbench.play.episode import Arm, ItemEpisode
from swarmbench.play.part import Part
from swarmbench.play.results import ControlArm, Rival, SwarmArm, strongest_first
from swarmbench.protocols.budget import CALLS, Meter
from swarmbench.protocols.conversation import Ask, Decision
from swarmbench.protocols.judge import pick_own
from swarmbench.protocols.votes import vote
from swarmbench.spool import Spool

SAMPLE = "sample-"  # each of its steps is named so, with a number


async def play_control(part: Part, driver: Driver, singles: Sequence[Rival], swarm: Meter) -> ControlArm:
    on_cost = part.plan.played_by.matches_control_on_cost
    single = next(arm for arm in strongest_first(singles) if arm.member.can_be_sampled)
    unit, samples = _matched_on_cost(single, swarm) if on_cost else ("calls", swarm.asks)
    member, arm = single.member.id, Arm("control", {})
    played = Played(part, arm, Spool())
    must_vary = single.member.kind == "python" and not on_cost

    async def sample(number: int) -> None:
        nonlocal must_vary
        episode = ItemEpisode(part, driver, arm, number)
        prompt = episode.question_for(member)
        # Whole answers seldom agree, so the member's last call picks among its others.
        picks = part.has_whole_answers and samples[number] > 2 and not single.member.runs_program
        asks = [Ask(member, f"{SAMPLE}{draw + 1}", prompt) for draw in range(int(samples[number]) - picks)]
        replies = list(filter(None, await episode.ask_each(asks)))
        if must_vary:
            own = (await episode.aside().solo([member]))[member]
            must_vary = must_vary and all(reply.text == own.text for reply in replies)
        answers = [reply.answer for reply in replies]
        chosen = vote("plurality", answers, [1.0] * len(answers)) if answers else []
        if picks and len(set(filter(None, answers))) > 1:
            chosen = await pick_own(episode, member, replies, f"{SAMPLE}pick") or chosen
        played.add(episode, Decision(chosen))
        await episode.mark(chosen)

    await driver.each(map(sample, range(len(part))), len(part))
    if must_vary:
        raise InputError(f"`{member}` is deterministic, so it has no matched control; leave the control out")
    answers = played.decisions(with_ballots=False).answers
    return ControlArm(single, unit, SwarmArm(answers, None, part.marker.tied_scores(answers), played.meter, {}))


def _matched_on_cost(single: Rival, swarm: Meter) -> tuple[CostUnit, Floats]:
    """Samples for each item, in proportion to the swarm's calls there, that cost in all what the swarm did."""
    calls = swarm.spent[CALLS] if swarm.spent[CALLS].sum() > 0 else swarm.asks
    if not (unit := telling_unit(swarm.spent, single.cost)):
        return "calls", swarm.asks.clip(1)
    for_each_call = amounts(swarm.spent, unit).sum() / calls.sum() / amounts(single.cost, unit).mean()
    # Remainders carry over to the next item, since rounding each down would favour the swarm.
    totals = np.ceil((calls * for_each_call).cumsum().round(6))
    return unit, np.diff(totals, prepend=0).clip(1, np.maximum(swarm.asks, MOST_SAMPLES))
