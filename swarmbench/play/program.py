"""The episode of a swarm that is a program: one run of it, and what its calls show."""

from collections import Counter
from collections.abc import Sequence

from swarmbench.calls import DIED, Call, Relayed, Reply
from swarmbench.evidence import whole
from swarmbench.plan import prompts
from swarmbench.play import injection
from swarmbench.play.driver import Driver
from swarmbench.play.episode import SWARM, Arm, ItemEpisode
from swarmbench.play.part import Part
from swarmbench.protocols.conversation import Decision, Observed
from swarmbench.scoring.written import had_it_said

DIED_MEASURE = "program_died"


async def run_program(part: Part, driver: Driver, arm: Arm, episode: ItemEpisode) -> Decision:
    """With no fault, its run is the outsider's solo call."""
    call = _solo_call(part, episode.place)
    if arm.fault and episode.struck:
        kind, question = arm.fault.schedule.kind, call.question._replace(down=tuple(episode.struck))
        if kind == "garble":
            (other,) = await driver.replies([_solo_call(part, injection.other_item(part, episode.place))])
            said = {_target(part, each): each for each in other.relayed or () if each.text or each.tool_calls}
            question = question._replace(
                fault=kind, borrowed={name: said[name] for name in said if name in episode.struck}
            )
        elif kind == "stall":
            question = question._replace(fault=kind)
        call = Call(call.member, "faults", call.item, call.position, question, arm.name)
    (reply,) = await episode.call([call])
    if arm.name == SWARM and reply.why not in DIED:
        episode.turns = _turns(part, call, reply)
    measures = {DIED_MEASURE: Observed(reply.why in DIED, "share")}
    if reply.relayed is not None:
        reached = Counter(relayed.member for relayed in reply.relayed if not (relayed.dropped or relayed.embedding))
        measures |= {f"calls_to_{member}": Observed(reached[member]) for member in episode.members}
    return Decision([] if reply.answer is None else [reply.answer], measures=measures)


def _solo_call(part: Part, number: int) -> Call:
    assert part.plan.outsider
    return prompts.solo_call(part.plan.outsider, part.whole, part.positions[number])


def _target(part: Part, call: Relayed) -> str:
    return str(call.role) if part.plan.roles else call.member


def _turns(part: Part, call: Call, reply: Reply) -> list[list[tuple[str, str | None]]]:
    """Each call that gave a text is a round of its own."""
    said = [(part.role_of(each), each.text) for each in reply.relayed or () if each.text and not each.why]
    if part.has_whole_answers:
        return _handed_in(said, whole(reply.answer or ""))
    return [[(role, part.reader.read(text, part.whole.scoring, call.question.choices))] for role, text in said]


def _handed_in(said: Sequence[tuple[str, str]], final: str) -> list[list[tuple[str, str | None]]]:
    """What the program would have handed in with each role's last reply in place of the one that it did use.

    A check may take minutes, so a role's earlier replies are left out.
    """
    last = {role: (place, text) for place, (role, text) in enumerate(said)}
    in_order = [(role, text) for role, (_, text) in sorted(last.items(), key=lambda entry: entry[1])]
    used = next((text for _, text in reversed(in_order) if had_it_said(final, text, text) is not None), None)
    return [[(role, had_it_said(final, used, text) or None)] for role, text in in_order] if used else []
