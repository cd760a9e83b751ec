"""Each member alone: its replies, whether the plan can go on with them, and their marks."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from swarmbench.arrays import NO_ANSWER, Codes, Floats
from swarmbench.calls import DIED, UNASKED
from swarmbench.errors import InputError
from swarmbench.evidence import Replies, Sheet
from swarmbench.plan.member import Member
from swarmbench.plan.plan import Plan
from swarmbench.plan.prompts import solo_call
from swarmbench.plan.split import Split
from swarmbench.play import costs
from swarmbench.play.driver import Driver
from swarmbench.play.part import Part
from swarmbench.play.results import GivenScores, SoloArm
from swarmbench.play.sheets import commonest_unreadable, count_causes
from swarmbench.protocols.votes import BestOf
from swarmbench.reading import WHOLE_REPLY
from swarmbench.scoring.scorer import Scorer


class NobodyAnsweredError(InputError):
    pass


async def solo_replies(
    plan: Plan, split: Split, driver: Driver, scorer: Scorer | None, positions: Sequence[int]
) -> dict[str, Replies]:
    """To the items at these positions. Every answer is marked, so that any later analysis can use it."""

    async def mark_as_they_come(position: int) -> None:
        replies = await driver.replies([solo_call(member, split, position) for member in plan.sources])
        assert scorer
        await scorer.mark_new((position, reply.answer) for reply in replies)

    if plan.referee and any(member.model for member in plan.sources):
        await driver.each(map(mark_as_they_come, positions), len(positions))
    sheets = await driver.solo(positions)
    solo = {member.id: sheets[member.id].only(positions) for member in plan.sources}
    for sheet in (sheet for sheet, _ in solo.values() if sheet.why):
        if sheet.column("why").count(UNASKED) > len(split.items) - len(positions):
            raise InputError(
                f"`{sheet.member}` was not asked every item that this plan needs; name its model or answers"
            )
    _check_scores([replies.sheet for replies in solo.values()], plan, split)
    _check_answers([solo[member.id] for member in plan.members], plan, split)
    if scorer:
        await scorer.mark_new(each for sheet, _ in solo.values() for each in enumerate(sheet.answer))
    return solo


async def mark_solo(part: Part, solo: Mapping[str, Replies]) -> tuple[dict[str, SoloArm], GivenScores | None]:
    """The arms on a part of the split, and what became of any scores that came with their answers."""
    rows = slice(None) if len(part) == len(part.whole.items) else np.array(part.positions)
    answers = {member: _codes(part, replies.sheet)[rows] for member, replies in solo.items()}
    scores = {member: part.marker.scores(codes) for member, codes in answers.items()}
    given = None
    if any(sheet.score for sheet, _ in solo.values()):
        stated = {member: costs.numbers(sheet, "score")[rows] for member, (sheet, _) in solo.items()}
        is_taken = _takes_scores([replies.sheet for replies in solo.values()], part.plan)
        given = _count_given(part, np.stack(list(answers.values())), np.stack(list(stated.values())), is_taken)
        part.takes_given_scores = is_taken
        scores = {member: np.nan_to_num(each) for member, each in stated.items()} if is_taken else scores
    ballots = dict(zip(part.ids, await part.marker.group(np.stack([answers[each] for each in part.ids])), strict=True))

    arms = {}
    for name, replies in solo.items():
        member, sheet, missing = part.members[name], replies.sheet, answers[name] == NO_ANSWER
        if member.runs_program:  # its crash, time-out or empty result is its own doing
            missing &= ~np.array([cause in (*DIED, "blank") for cause in sheet.column("why")])[rows]
        arms[name] = SoloArm(
            member=member,
            answers=answers[name],
            ballots=ballots.get(name, answers[name]),
            confidence=_confidences(part, member, replies)[rows],
            rating=costs.numbers(sheet, "rating")[rows],
            scores=scores[name],
            missing=missing,
            causes=count_causes(sheet, part.positions),
            cost=part.billing.of_sheet(replies)[:, rows],
        )
    return arms, given


def _codes(part: Part, sheet: Sheet) -> Codes:
    codes = part.book.codes(sheet.answer)
    for row, score in enumerate(sheet.score or ()):
        if score is not None and sheet.answer[row] is None:
            codes[row] = part.book.graded(score)
    return codes


def _confidences(part: Part, member: Member, replies: Replies) -> Floats:
    """A hosted member states its own in its reply, and has none to speak of if it does not."""
    if not (member.dialect and part.plan.protocol.needs_confidence):
        return costs.numbers(replies.sheet, "confidence")
    texts = (replies.texts(row).text or "" for row in range(len(part.whole.items)))
    return np.array([part.reader.confidence(text) or 0.0 for text in texts])


def _count_given(part: Part, answers: Codes, stated: Floats, is_taken: bool) -> GivenScores:
    marker, has_score = part.marker, ~np.isnan(stated)
    with_answer = has_score & ~np.isin(answers, list(part.book.given_scores))
    differs = with_answer & ~np.isclose(marker.own_scores(answers), stated)
    can_compare = marker.can_mark and with_answer.any()
    return GivenScores(int(has_score.sum()), int(differs.sum()) if can_compare else None, is_taken)


def _unscored(sheets: Sequence[Sheet]) -> tuple[str, int] | None:
    """A member, and an item to which it has an answer but no score."""
    for sheet in sheets:
        for position, (answer, score) in enumerate(zip(sheet.answer, sheet.column("score"), strict=True)):
            if answer and score is None:
                return sheet.member, position
    return None


def _takes_scores(sheets: Sequence[Sheet], plan: Plan) -> bool:
    """Only if every arm is then marked alike. A checker or grader that the user named comes first."""
    return not (plan.referee or any(member.model for member in plan.sources) or _unscored(sheets))


def _check_scores(sheets: Sequence[Sheet], plan: Plan, split: Split) -> None:
    """Bare scores cannot vote, and arms that are marked in different ways cannot be compared."""
    cells = (each for sheet in sheets if sheet.score for each in zip(sheet.answer, sheet.score, strict=True))
    has_bare_scores = any(answer is None and score for answer, score in cells)
    cannot_mark = split.scoring in ("given", *WHOLE_REPLY) and not plan.referee
    for sheet in (sheet for sheet in sheets if sheet.score and not (plan.outsider or any(sheet.answer))):
        raise InputError(
            f"`{sheet.member}` has scores but no readable answer, and scores cannot vote; "
            "give its answers, or use the `recorded` protocol"
        )
    must_take = cannot_mark or has_bare_scores or (plan.outsider and any(sheet.score for sheet in sheets))
    if must_take and (unscored := _unscored(sheets)) and not (plan.referee and not has_bare_scores):
        role = {"checked": "checker", "graded": "grader"}.get(split.scoring) if cannot_mark else None
        raise InputError(
            f"`{unscored[0]}` has an answer but no score for item `{split.items[unscored[1]].id}`; "
            + (f"name a {role} with --{role}, or " if role else "")
            + "give every answer a score, so that both arms are marked alike"
        )


def _check_answers(members: Sequence[Replies], plan: Plan, split: Split) -> None:
    if not any(any(sheet.answer) or sheet.score for sheet, _ in members):
        causes = Counter(cause for sheet, _ in members for cause in sheet.column("why") if cause != UNASKED)
        counts = ", ".join(f"{count:,} {cause}" for cause, count in causes.most_common())
        example = "".join(f', such as "{end}"' for end, _ in commonest_unreadable(members, 1))
        raise NobodyAnsweredError(
            f"no member answered any item ({counts}{example}), so nothing was signed; "
            f"check that the replies suit `{split.scoring}` scoring, and the prompt and max_tokens"
        )
    is_rated = isinstance(plan.protocol, BestOf) and any(sheet.rating for sheet, _ in members)
    needed = "rating" if is_rated else "confidence"
    for member, (sheet, _) in zip(plan.members, members, strict=True) if plan.protocol.needs_confidence else ():
        for item, answer, value in zip(split.items, sheet.answer, sheet.column(needed), strict=True):
            if answer is not None and value is None and (is_rated or not member.dialect):
                raise InputError(
                    f"`{plan.protocol.name}` needs a {needed} with every answer, and `{sheet.member}` gave none "
                    f"for item `{item.id}`; supply {needed}s, or choose another protocol"
                )
