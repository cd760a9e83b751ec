"""Reading advocates' evidence, and ranking their hypotheses on explicit criteria."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import field, to_builtins

from swarmbench.arrays import DECIMALS
from swarmbench.protocols.conversation import Heard
from swarmbench.schema import Fraction, Record

_LABEL = re.compile(r"[ \t>#*0-9.)-]*+(?:Evidence )?(FOR|AGAINST)\**+:[ \t*]*+(.*)", re.IGNORECASE)
_BULLET = re.compile(r"\s*+(?:[-*•]|[0-9]++[.)])\s++(.*)")
# All of a line that only says that there is nothing to say. "No evidence of encryption" is a fact.
_NOTHING = re.compile(
    r"""\W*+ (?: there[ ](?:is|are)[ ] )? (?: none | nothing | n/a | no[ ](?:\w++[ ])?(?:evidence|facts?) )
    (?: [ ](?: was | were | is | are | found | identified | noted | observed | seen | listed | present | available
             | here | that | supports? | contradicts? | for | against | it | this | the | hypothesis )\b )*+ \W*+""",
    re.IGNORECASE | re.VERBOSE,
)
FULL_CASE = 3  # facts that count as full coverage, on an item that lists no clues
_CONFIDENCE_RANGE = 0.05, 0.95


class Criteria(Record, frozen=True):
    """The weight of each criterion in a candidate's score."""

    coverage: Fraction = 0.45
    consistency: Fraction = 0.35  # one less the share of its evidence that contradicts it
    prior: Fraction = 0.2


class Case(Record, frozen=True):
    """What one advocate made of one hypothesis."""

    advocate: str
    hypothesis: str
    supporting: list[str] = field(name="for")
    against: list[str]
    coverage: float
    consistency: float
    prior: float
    score: float


def weigh(advocate: str, hypothesis: str, reply: Heard, clues: Sequence[str], prior: float, weights: Criteria) -> Case:
    supporting, against = _facts(reply, "FOR"), _facts(reply, "AGAINST")
    coverage = share_named(clues, supporting) if clues else min(len(supporting) / FULL_CASE, 1.0)
    consistency = len(supporting) / max(len(supporting) + len(against), 1)
    score = weights.coverage * coverage + weights.consistency * consistency + weights.prior * prior
    figures = (round(figure, DECIMALS) for figure in (coverage, consistency, prior, score if supporting else 0.0))
    return Case(advocate, hypothesis, supporting, against, *figures)


def winners(cases: Mapping[str, Case]) -> list[str]:
    """With no evidence for any candidate, there are none."""
    scores = {answer: case.score for answer, case in cases.items() if case.supporting}
    return [answer for answer, score in scores.items() if score == max(scores.values())]


def ranking(cases: Mapping[str, Case]) -> dict[str, Any]:
    ranked = sorted(cases.values(), key=lambda case: -case.score)
    margin = ranked[0].score - (ranked[1].score if len(ranked) > 1 else 0)
    least, most = _CONFIDENCE_RANGE
    confidence = round(min(max(0.5 + margin, least), most), DECIMALS)
    return {"confidence": confidence if winners(cases) else None, "hypotheses": to_builtins(ranked)}


def share_named(wanted: Sequence[str], texts: Sequence[str]) -> float:
    """The share of `wanted` that the texts name as whole words."""
    text = "\n".join(texts).casefold()
    present = (name for name in map(str.casefold, wanted) if name in text)
    return sum(bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)) for name in present) / max(len(wanted), 1)


def _facts(reply: Heard, side: str) -> list[str]:
    """Each fact follows its label, or is a bullet below one."""
    whole_lines = reply.text.rpartition("\n")[0] if reply.cut_off else reply.text
    facts, under = [], None
    for line in filter(str.strip, whole_lines.split("\n")):
        if labelled := _LABEL.match(line):
            under, fact = labelled[1].upper(), labelled[2]
        elif bullet := _BULLET.match(line):
            fact = bullet[1]
        else:
            under, fact = None, ""
        if under == side and fact.strip() and not _NOTHING.fullmatch(fact):
            facts.append(fact.strip())
    return list(dict.fromkeys(facts))
