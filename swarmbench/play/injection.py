"""Turning a fault schedule into faults. It sees gold, which is why protocols do not do it themselves."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase as LETTERS  # noqa: N812

import numpy as np

from swarmbench import draws
from swarmbench.arrays import NO_ANSWER, Codes, Ints
from swarmbench.play.part import Part
from swarmbench.play.results import SoloArm, strongest_first
from swarmbench.protocols.faults import Fault, FaultSchedule
from swarmbench.protocols.tally import tally
from swarmbench.reading import LETTERED
from swarmbench.scoring.answers import as_rows

_MADE_UP_ANSWER = "\N{EMPTY SET}"


def levels(schedule: FaultSchedule, part: Part, members: Sequence[SoloArm]) -> Iterator[tuple[int, Fault]]:
    """Each count above zero, and its fault. Each strikes everyone whom the last one struck.

    `members` are in order of id, and may be left out unless the schedule `needs_answers`.
    """
    says = np.array(NO_ANSWER, np.int32)
    if schedule.kind in ("garble", "collude"):
        says = (_garbled if schedule.kind == "garble" else _wrong_answer)(part, members)
    ranks = _ranks(schedule, part, members)
    for count in schedule.counts[1:]:
        struck = np.broadcast_to(ranks < count, (len(part.targets), len(part)))
        yield count, Fault(schedule, struck, np.broadcast_to(says, (len(part.ids), len(part))))


def delivered(schedule: FaultSchedule, seed: int, ids: Sequence[str], number: int) -> set[tuple[str, str]]:
    """(sender, receiver) for each ballot that would cross a divide on this item."""
    if schedule.delivery == "none":
        return set()
    coins = draws.below(f"{schedule.kind}/delivery", seed, np.full((len(ids) ** 2, 1), 2), first_item=number)
    return {(ids[sender], ids[receiver]) for sender, receiver in np.argwhere(coins.reshape(len(ids), -1)).tolist()}


def other_item(part: Part, number: int) -> int:
    """The item from which a program's garbled calls take their replies; never a repeat of this one, if it can be."""
    repeats = part.plan.repeats or 1
    others = np.array([[max(len(part) // repeats - 1, 0)]])
    return int(number + repeats * (1 + draws.below("garble/item", part.plan.seed, others, number)[0, 0])) % len(part)


def _ranks(schedule: FaultSchedule, part: Part, members: Sequence[SoloArm]) -> Ints:
    if schedule.targets == "random":
        return draws.ranks(f"{schedule.kind}/targets", part.plan.seed, len(part.targets), len(part))
    targets = (
        [arm.member.id for arm in strongest_first(members)] if schedule.targets == "strongest" else schedule.targets
    )
    ranks = np.full((len(part.targets), 1), len(part.targets))
    ranks[list(map(part.targets.index, targets)), 0] = range(len(targets))
    return ranks


def _garbled(part: Part, members: Sequence[SoloArm]) -> Codes:
    """A random choice; on an item without choices, what the member answered to another item."""
    healthy, choices = np.stack([arm.ballots for arm in members]), choices_of(part)
    choice_counts = (choices != NO_ANSWER).sum(axis=0)
    answered = healthy != NO_ANSWER
    others = answered.sum(axis=1, keepdims=True) - answered
    picks = draws.below("garble/answers", part.plan.seed, np.where(choice_counts > 0, choice_counts, others))
    garbled = np.full_like(healthy, NO_ANSWER)
    for seat, pick in enumerate(picks):
        listed, borrowed = choice_counts > 0, (choice_counts == 0) & (others[seat] > 0)
        garbled[seat, listed] = choices[pick[listed], listed]
        past_its_own = answered[seat] & (pick >= answered[seat].cumsum() - 1)
        garbled[seat, borrowed] = healthy[seat, answered[seat]][(pick + past_its_own)[borrowed]]
    return garbled


def _wrong_answer(part: Part, members: Sequence[SoloArm]) -> Codes:
    """The members' most popular wrong answer; failing that a wrong choice, or else one that is made up."""
    choices = choices_of(part)
    popular = tally(np.stack([np.where(arm.scores < 1, arm.ballots, NO_ANSWER) for arm in members])).leaders()
    wrong = np.full(len(part), part.book.code(_MADE_UP_ANSWER), np.int32)
    for candidates in (np.where(part.marker.scores(choices) < 1, choices, NO_ANSWER), popular):
        first = candidates[part.book.alphabetical(candidates).argmin(axis=0), np.arange(len(part))]
        wrong = np.where(first != NO_ANSWER, first, wrong)
    return wrong


def choices_of(part: Part) -> Codes:
    """[most choices, items]: each item's choices as answers, then NO_ANSWER."""
    counts = np.array([len(item.choices or ()) for item in part.split.items])
    if part.split.scoring not in LETTERED and counts.any():
        return as_rows([list(map(part.book.code, part.task(number).choices)) for number in range(len(part))])
    letters = part.book.codes(LETTERS[: max(counts.max(), 1)])[:, None]
    return np.where(np.arange(len(letters))[:, None] < counts, letters, NO_ANSWER)
