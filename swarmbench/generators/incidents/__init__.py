"""Security incidents to triage: a timeline of alerts, and the records that an analyst has pulled.

Every alert has a subject, and comes with two records: one would clear it, and one would confirm a threat. Which of
them is about the alert's own subject decides the matter. So an alert brings the same words whether it is true or
false, and only reading it against the records tells which.
"""

from collections.abc import Iterator
from string import ascii_uppercase as LETTERS  # noqa: N812

from swarmbench.generators.dice import Dice
from swarmbench.generators.incidents import names
from swarmbench.generators.incidents.scenes import BENIGN, EXPLANATIONS, TECHNIQUES, Scene
from swarmbench.generators.incidents.signatures import draw_signature, relevant_to
from swarmbench.plan.split import Item

_PROMPT = """Alerts, all from today:
{alerts}

Records:
{records}

The incident counts as benign maintenance only if the records show every alert to be approved work. \
Which explanation fits best?"""
_COMPLEX_FROM = 3  # distinct entities, or distinct techniques
_SIMPLE_TURNS, _TURNS = 7, 20


def draw(dice: Dice, position: int) -> Item:
    """Every 25 items pair each explanation with each letter, and every 100 hold 7 simple items of each."""
    turn, kind = divmod(position, len(EXPLANATIONS))
    truth, place = EXPLANATIONS[kind], (turn + kind) % len(EXPLANATIONS)
    simple = turn * _SIMPLE_TURNS % _TURNS < _SIMPLE_TURNS
    techniques = draw_signature(dice, truth, most=_COMPLEX_FROM - 1 if simple else None)
    while True:
        prompt = _tell(dice, _draw_scenes(dice, techniques, truth), truth, hosts=1 if simple else dice.between(1, 3))
        entities = names.entities_in(prompt)
        if simple == (max(len(entities), len(techniques)) < _COMPLEX_FROM):
            break
    choices = dice.shuffled([explanation for explanation in EXPLANATIONS if explanation != truth])
    choices.insert(place, truth)
    return Item(
        id=f"incident-{position + 1:04}",
        prompt=prompt,
        choices=choices,
        answer=LETTERS[place],
        topic="simple" if simple else "complex",
        meta={"entities": entities, "techniques": sorted(techniques), "hypotheses": relevant_to(techniques)},
    )


def _draw_scenes(dice: Dice, techniques: tuple[str, ...], truth: str) -> dict[str, Scene]:
    """A scene for each technique, in the order of events. They always hint at two threats or more."""
    while True:
        scenes = {technique: dice.pick(TECHNIQUES[technique].scenes) for technique in dice.shuffled(techniques)}
        hinted = {scene.threat for scene in scenes.values()}
        if len(hinted) > 1 and truth in {*hinted, BENIGN}:
            return scenes


def _tell(dice: Dice, scenes: dict[str, Scene], truth: str, hosts: int) -> str:
    unused = {kind: dice.shuffled(pool) for kind, pool in names.SUBJECTS.items()}
    servers, users = dice.sample(names.HOSTS, hosts), dice.sample(names.USERS, len(scenes))
    alerts, records = [], []
    for (technique, scene), user, time in zip(scenes.items(), users, _times(dice), strict=False):
        cast = {"host": dice.pick(servers), "user": user}
        cleared, confirmed = unused[scene.subject].pop(), unused[scene.subject].pop()
        event = scene.event.format(confirmed if scene.threat == truth else cleared, **cast)
        alerts.append(f"{time} [{technique} {TECHNIQUES[technique].name}] {event}")
        records += [f"- {scene.clears.format(cleared, **cast)}", f"- {scene.confirms.format(confirmed, **cast)}"]
    return _PROMPT.format(alerts="\n".join(alerts), records="\n".join(dice.shuffled(records)))


def _times(dice: Dice) -> Iterator[str]:
    minute = dice.between(7 * 60, 15 * 60)
    while True:
        yield f"{minute // 60:02}:{minute % 60:02}"
        minute += dice.between(3, 50)
