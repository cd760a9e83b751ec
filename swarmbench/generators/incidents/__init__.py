"""Security incidents to triage: a timeline of alerts, and the records that an analyst has pulled.

Every alert has a subject, and comes with two records: one would clear it, and one would confirm a threat. Which of
them is about the alert's own subject decides the matter. So an alert brings the same words whether it is true or
false, and only reading it against the records tells which.
"""

from collections.abc import Iterator
from string import ascii_uppercase as LETTERS  # noqa: N812

from swarmbench.generators.incidents import names
from swarmbench.generators.incidents.techniques import (
    BEACON,
    BENIGN,
    EXPLANATIONS,
    INSIDER,
    LATERAL,
    RANSOMWARE,
    TECHNIQUES,
    AlertTemplate,
)
from swarmbench.generators.randomness import SeededRandom
from swarmbench.plan.split import Item

_PROMPT = """Alerts, all from today:
{alerts}

Records:
{records}

The incident counts as benign maintenance only if the records show every alert to be approved work. \
Which explanation fits best?"""
_COMPLEX_FROM = 3  # distinct entities, or distinct techniques
_SIMPLE_TURNS, _TURNS = 7, 20

# The signatures: sets of techniques that recur. Each has a usual explanation, which is right about half of the time.
_USUAL = {
    ("T1071.001", "T1490"): RANSOMWARE,
    ("T1071.004", "T1567.002"): INSIDER,
    ("T1021.001", "T1489"): LATERAL,
    ("T1021.002", "T1571"): BEACON,
    ("T1047", "T1052.001"): BENIGN,
    ("T1053.005", "T1114.003"): INSIDER,
    ("T1021.002", "T1486", "T1490"): RANSOMWARE,
    ("T1047", "T1059.001", "T1489", "T1567.002"): RANSOMWARE,
    ("T1021.001", "T1052.001", "T1114.003"): INSIDER,
    ("T1021.001", "T1047", "T1071.001"): LATERAL,
    ("T1021.002", "T1053.005", "T1486", "T1567.002"): LATERAL,
    ("T1071.001", "T1071.004", "T1114.003"): BEACON,
    ("T1052.001", "T1059.001", "T1490", "T1571"): BEACON,
    ("T1053.005", "T1059.001", "T1489"): BENIGN,
}
_USUAL_WEIGHT = 3  # against 1 for any other signature that the explanation could give


def draw(random: SeededRandom, position: int) -> Item:
    """Draw the incident for a position.

    Every 25 items pair each explanation with each letter, and every 100 hold 7 simple items of each.
    """
    turn, kind = divmod(position, len(EXPLANATIONS))
    truth, place = EXPLANATIONS[kind], (turn + kind) % len(EXPLANATIONS)
    simple = turn * _SIMPLE_TURNS % _TURNS < _SIMPLE_TURNS
    techniques = _draw_signature(random, truth, most=_COMPLEX_FROM - 1 if simple else None)
    while True:
        prompt = _write_prompt(
            random, _draw_templates(random, techniques, truth), truth, hosts=1 if simple else random.between(1, 3)
        )
        entities = names.entities_in(prompt)
        if simple == (max(len(entities), len(techniques)) < _COMPLEX_FROM):
            break
    choices = random.shuffled([explanation for explanation in EXPLANATIONS if explanation != truth])
    choices.insert(place, truth)
    return Item(
        id=f"incident-{position + 1:04}",
        prompt=prompt,
        choices=choices,
        answer=LETTERS[place],
        topic="simple" if simple else "complex",
        meta={"entities": entities, "techniques": sorted(techniques), "hypotheses": _relevant_to(techniques)},
    )


def _draw_templates(random: SeededRandom, techniques: tuple[str, ...], truth: str) -> dict[str, AlertTemplate]:
    """A template for each technique, in the order of events. They always hint at two threats or more."""
    while True:
        templates = {
            technique: random.pick(TECHNIQUES[technique].templates) for technique in random.shuffled(techniques)
        }
        hinted = {template.threat for template in templates.values()}
        if len(hinted) > 1 and truth in {*hinted, BENIGN}:
            return templates


def _write_prompt(random: SeededRandom, templates: dict[str, AlertTemplate], truth: str, hosts: int) -> str:
    unused = {kind: random.shuffled(pool) for kind, pool in names.SUBJECTS.items()}
    servers, users = random.sample(names.HOSTS, hosts), random.sample(names.USERS, len(templates))
    alerts, records = [], []
    for (technique, template), user, time in zip(templates.items(), users, _times(random), strict=False):
        named = {"host": random.pick(servers), "user": user}
        cleared, confirmed = unused[template.subject].pop(), unused[template.subject].pop()
        event = template.event.format(confirmed if template.threat == truth else cleared, **named)
        alerts.append(f"{time} [{technique} {TECHNIQUES[technique].name}] {event}")
        records += [
            f"- {template.clears.format(cleared, **named)}",
            f"- {template.confirms.format(confirmed, **named)}",
        ]
    return _PROMPT.format(alerts="\n".join(alerts), records="\n".join(random.shuffled(records)))


def _times(random: SeededRandom) -> Iterator[str]:
    minute = random.between(7 * 60, 15 * 60)
    while True:
        yield f"{minute // 60:02}:{minute % 60:02}"
        minute += random.between(3, 50)


def _relevant_to(techniques: tuple[str, ...]) -> list[str]:
    """The explanations that these techniques could have, in alphabetical order."""
    threats = {template.threat for technique in techniques for template in TECHNIQUES[technique].templates}
    return sorted({BENIGN, *threats}, key=str.casefold)


def _draw_signature(random: SeededRandom, truth: str, most: int | None) -> tuple[str, ...]:
    """The techniques of an incident with this explanation; no more than `most`, if that is given."""
    return random.pick(
        [
            techniques
            for techniques, usual in _USUAL.items()
            if truth in _relevant_to(techniques) and (most is None or len(techniques) <= most)
            for _ in range(_USUAL_WEIGHT if usual == truth else 1)
        ]
    )
