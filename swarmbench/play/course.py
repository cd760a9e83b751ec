"""How the swarm came to its answers: what each role spent, who turned an item, and where each round left it.

An item is *overturned* by as much as its final mark lies below the best that was on the table, and *rescued* by as much
as it lies above the first. docs/statistics.md gives the rules.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from swarmbench.arrays import DECIMALS, NO_ANSWER, Codes, Floats, Mask
from swarmbench.play.costs import Spent
from swarmbench.play.episode import ItemEpisode
from swarmbench.play.part import Part
from swarmbench.play.results import Rival, RoleArm, RoundArm, SoloArm, SwarmArm
from swarmbench.protocols.budget import UNITS, Bill
from swarmbench.protocols.conversation import Decision
from swarmbench.protocols.votes import RULES

OTHER_ROLES = "(other roles)"
_MOST_ROLES = 24  # of a program, whose prompts may differ on every item

Turn = list[tuple[str, int]]  # each speaker, and its answer


class Course:
    """The episodes of the swarm's own arm."""

    def __init__(self, part: Part) -> None:
        self._part = part
        self._spent: dict[str, dict[int, Spent]] = defaultdict(dict)  # by role, then item
        self._rounds: dict[int, list[Turn]] = {}  # by item
        self._authors: dict[int, Sequence[str]] = {}

    def add(self, episode: ItemEpisode, decision: Decision) -> None:
        code, item = self._part.book.code, episode.place
        for role, spent in episode.spent_by.items():
            self._spent[role][item] = spent
        if decision.authors is not None:
            self._authors[item] = decision.authors
            return
        rounds = self._rounds[item] = [[(who, code(answer)) for who, answer in turn] for turn in episode.turns]
        # One who speaks last and alone has the final word, whatever form that takes.
        if len(rounds) > 1 and len(rounds[-1]) == 1 and len(decision.answers) < 2:
            rounds[-1] = [(rounds[-1][0][0], code(next(iter(decision.answers), None)))]

    async def mark(self) -> None:
        """A grader is not paid for answers that no arm gave."""
        if not self._part.plan.grader:
            spoken = ((item, chain.from_iterable(rounds)) for item, rounds in self._rounds.items())
            await self._part.marker.mark_each((item, answer) for item, turns in spoken for _, answer in turns)

    def bills(self) -> dict[str, Bill]:
        """A program's busiest roles come first."""
        calls = {role: sum(spent.calls for spent in items.values()) for role, items in self._spent.items()}
        roles = sorted(calls, key=lambda role: (-calls[role], role))
        named = roles[:_MOST_ROLES] if self._part.plan.outsider else roles
        bills: dict[str, Bill] = defaultdict(lambda: np.zeros((len(UNITS), len(self._part))))
        for role in roles:
            items = self._spent[role]
            bills[role if role in named else OTHER_ROLES][:, list(items)] += np.array(
                [each.amounts for each in items.values()]
            ).T
        return dict(bills)

    def turns(self, final: Floats, alone: Floats) -> Iterator[tuple[str, int, float]]:
        """Each speaker that turned an item, and the change in its mark. `alone` are the best single's marks."""
        for item, authors in self._authors.items():
            yield from ((author, item, final[item] - alone[item]) for author in authors)
        for item, rounds in self._rounds.items():
            yield from ((who, item, change) for who, change in self._turns_on(item, rounds, final[item]))

    def _turns_on(self, item: int, rounds: list[Turn], final: float) -> Iterator[tuple[str, float]]:
        marks = {answer: self._part.marker.score(item, answer) for turn in rounds for _, answer in turn}
        rounds = [turn for turn in rounds if turn is rounds[-1] or any(answer != NO_ANSWER for _, answer in turn)]
        if np.isnan(list(marks.values())).any():
            yield OTHER_ROLES, np.nan
        elif len(rounds) > 1:
            tables = [_on_the_table(turn, marks) for turn in rounds]
            best, first, final = max(tables), tables[0], round(final, DECIMALS)
            if best > final:
                after = len(tables) - tables[::-1].index(best)
                yield from ((who, final - best) for who, answer in _new_in(rounds, after) if marks[answer] < best)
            if first < final <= best:
                turning = next(place for place, table in enumerate(tables) if table >= final)
                yield from ((who, final - first) for who, answer in _new_in(rounds, turning) if marks[answer] > first)

    def rounds(self) -> list[RoundArm]:
        """Those in which several members answered, if there are two or more."""
        part, marker = self._part, self._part.marker
        if part.plan.outsider or len(self._rounds) < len(part):
            return []
        spoken = {place for rounds in self._rounds.values() for place, turn in enumerate(rounds) if len(dict(turn)) > 1}
        seats, weights = (
            {member: seat for seat, member in enumerate(part.ids)},
            [part.weights[name] for name in part.ids],
        )
        ballots, readable = np.full((2, len(seats), len(part)), NO_ANSWER, np.int32)
        found = []
        for place in range(max(spoken) + 1 if len(spoken) > 1 else 0):
            for item, rounds in self._rounds.items():
                for member, answer in rounds[place] if place < len(rounds) else ():
                    ballots[seats[member], item] = answer
            readable = np.where(ballots == NO_ANSWER, readable, ballots)
            if np.isnan(marks := marker.scores(readable)).any():
                return []
            if place in spoken:
                vote = RULES[getattr(part.plan.protocol, "vote", "plurality")](ballots, np.array(weights))
                found.append(RoundArm(place + 1, marker.tied_scores(vote), marks, readable == NO_ANSWER))
        return found


def _on_the_table(turn: Turn, marks: dict[int, float]) -> float:
    """The mark of the round's plurality."""
    votes = Counter(answer for _, answer in turn if answer != NO_ANSWER)
    leaders = [marks[answer] for answer, count in votes.items() if count == max(votes.values())]
    return round(sum(leaders) / max(len(leaders), 1), DECIMALS)


def _new_in(rounds: list[Turn], place: int) -> Turn:
    """Those who gave another answer in that round than they last had."""
    before = dict(chain.from_iterable(rounds[:place]))
    return [(who, answer) for turn in rounds[place : place + 1] for who, answer in turn if before.get(who) != answer]


def roles(part: Part, swarm: SwarmArm, course: Course | None, members: Sequence[SoloArm], best: Rival) -> list[RoleArm]:
    bills = course.bills() if course else {}
    for arm, used in zip(members, () if swarm.used is None else swarm.used, strict=False):
        if used.any():
            name, cost = part.rival_of[arm.id], arm.cost if used.all() else np.where(used, arm.cost, 0)
            bills[name] = bills[name] + cost if name in bills else cost
    lost, gained = ({name: np.zeros(len(part)) for name in bills} for _ in range(2))
    is_known = True
    if course:
        for who, item, change in course.turns(swarm.scores, best.scores):
            is_known &= not np.isnan(change)
            if (name := part.rival_of.get(who, who)) in bills and change:
                (lost if change < 0 else gained)[name][item] = abs(change)
    elif swarm.ballots is not None:
        lead = (swarm.scores - best.scores).round(DECIMALS)
        turned = np.flatnonzero(lead)
        for member, carried in zip(part.ids, _carried(swarm.ballots[:, turned], swarm.answers[:, turned]), strict=True):
            if (name := part.rival_of[member]) in bills:
                items = turned[carried]
                lost[name][items], gained[name][items] = (-lead[items]).clip(0), lead[items].clip(0)
    in_order = bills if part.plan.outsider else sorted(bills)
    return [
        RoleArm(name, bills[name], *((lost[name], gained[name]) if is_known else (None, None))) for name in in_order
    ]


def _carried(ballots: Codes, answers: Codes) -> Mask:
    """The ballots that are for an answer of the swarm's."""
    carried = np.zeros(ballots.shape, bool)
    for winner in answers[(answers != NO_ANSWER).any(axis=1)]:
        carried |= ballots == winner
    found: Mask = carried & (ballots != NO_ANSWER)
    return found
