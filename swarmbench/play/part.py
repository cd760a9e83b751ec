"""One part of a split, calibration or measured, with its gold. Protocols are given only what it makes for them."""

from collections.abc import Sequence
from functools import cache
from string import ascii_uppercase as LETTERS  # noqa: N812

import numpy as np

from swarmbench.arrays import Floats
from swarmbench.calls import Relayed
from swarmbench.plan import prompts
from swarmbench.plan.limits import Allowance
from swarmbench.plan.plan import Plan
from swarmbench.plan.split import Split
from swarmbench.play import costs
from swarmbench.play.results import SoloArm
from swarmbench.protocols.conversation import Task
from swarmbench.protocols.poll import Voters
from swarmbench.reading import LETTERED, WHOLE_REPLY, Reader
from swarmbench.scoring.answers import AnswerBook
from swarmbench.scoring.marking import Marker
from swarmbench.scoring.scorer import Scorer


class Part:
    """An item's `number` counts it within the part, and its position places it in the whole split."""

    def __init__(
        self,
        plan: Plan,
        whole: Split,
        positions: Sequence[int],
        reader: Reader,
        allowance: Allowance,
        scorer: Scorer | None,
        among: Sequence[int] | None = None,
    ) -> None:
        """`among` are the positions of all the items that may be measured, where these are only some of them."""
        self.plan, self.whole, self.positions, self.reader, self.allowance = plan, whole, positions, reader, allowance
        self.split = whole.part(positions)
        # So that an item's calls are the same however many others are played.
        self.duties = range(len(positions)) if among is None else np.searchsorted(among, positions).tolist()
        self.author = plan.author
        self.billing = costs.Billing(plan)
        self.book = AnswerBook()
        self.marker = Marker(self.split, positions, self.book, reader, allowance, scorer)
        self.takes_given_scores = False  # until the solo answers are in, and show otherwise
        self.has_whole_answers = whole.scoring in WHOLE_REPLY
        self.members = {member.id: member for member in plan.sources}
        self.listed = [member.id for member in plan.members]
        self.ids = sorted(self.listed)
        self.targets, self.rivals = plan.targets, plan.rivals
        self.rival_of = {seat.id: name for name, seats in self.rivals.items() for seat in seats}
        self.weights = {member.id: member.weight for member in plan.members}
        # Numbered by what they are, so that no renaming or reordering changes a shuffle. Copies go as listed.
        by_settings = sorted(plan.members, key=lambda member: (member.model or "", member.system or ""))
        self.tickets = {member.id: ticket for ticket, member in enumerate(by_settings)}

    def __len__(self) -> int:
        return len(self.positions)

    def task(self, number: int) -> Task:
        item, scoring = self.split.items[number], self.split.scoring
        choices = {}
        for letter, choice in zip(LETTERS, item.choices or (), strict=False):
            if answer := letter if scoring in LETTERED else self.reader.normalise(choice, scoring, None):
                choices[answer] = choice
        return Task(prompts.pose(self.split, prompts.with_files_quoted(item)), choices, item.meta or {})

    def role_of(self, call: Relayed) -> str:
        """A member that has a `system` of its own is a role already."""
        if call.embedding:
            return "(embeddings)"
        is_own_role = self.members[call.member].system and call.role not in self.targets
        return call.member if is_own_role else call.role or call.member

    def voters(self, arms: Sequence[SoloArm]) -> Voters:
        """These members, as a vote meets them. They come in the order in which it is to ask them."""
        seated = sorted(arms, key=lambda arm: arm.member.id)

        @cache
        def worst_cost(seat: int) -> Floats:
            member = seated[seat].member
            calls = (prompts.solo_call(member, self.whole, position) for position in self.positions)
            return np.array([costs.worst_cost(member, call.question) for call in calls], float).T

        return Voters(
            ids=[arm.member.id for arm in seated],
            listed=list(map(seated.index, arms)),
            weights=np.array([arm.member.weight for arm in seated], float),
            answers=np.stack([arm.ballots for arm in seated]),
            confidence=np.stack([arm.confidence for arm in seated]),
            rating=np.stack([arm.rating for arm in seated]),
            costs=[arm.cost for arm in seated],
            worst_cost=worst_cost,
        )
