"""`--require`: a field, a comparison and a number. It is parsed, and never evaluated."""

import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgspec

from swarmbench.analysis.fields import FieldError, Found, PathPart, follow, parse_path
from swarmbench.analysis.sizing import Sizing, sizing
from swarmbench.errors import InputError, RequirementError
from swarmbench.schema import Record

_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_FORM = re.compile(
    rf"(?P<field>.+?)\s*(?P<comparison>{'|'.join(_COMPARISONS)})\s*"
    r"(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)(?P<percent>%?)"
)
# Fractions that are shown in points, each with the greatest size that makes sense as a fraction.
_SHOWN_IN_POINTS = {"slope": 5, "single_slope": 5} | dict.fromkeys(
    (
        "swarm",
        "best_single",
        "best_constant",
        "uplift",
        "uplift_answered",
        "score",
        "single_score",
        "difference",
        "overturned",
        "rescued",
        "net",
        "gain",
    ),
    1,
)


class Actual(Record, frozen=True):
    field: str
    value: float | None
    absence: str | None  # why there is no value
    met: bool
    sizing: Sizing | None = None  # where a bound missed, and the number of items had a part in it


class Finding(Record, frozen=True):
    requirement: str
    limit: float
    met: bool
    actual: list[Actual]  # one for each entry that a wildcard covers

    def describe(self, actual: Actual) -> str:
        if actual.value is None:
            return str(actual.absence)
        value = f"{actual.field} is {_shortened(actual.value, self.limit)}"
        return f"{value}: {actual.sizing.note}" if actual.sizing else value


@dataclass(frozen=True)
class Requirement:
    text: str
    steps: list[PathPart]
    compare: Callable[[float, float], bool]
    number: float

    @property
    def fields(self) -> list[str]:
        return [part.name for part in self.steps if part.kind == "field"]

    def meets(self, value: float) -> bool:
        return self.compare(value, self.number)

    def judge(self, record: dict[str, Any]) -> Finding:
        actual = [self._actual(found, record) for found in follow(self.steps, record)]
        return Finding(self.text, self.number, bool(actual) and all(each.met for each in actual), actual)

    def _actual(self, found: Found, record: dict[str, Any]) -> Actual:
        met = found.value is not None and self.meets(found.value)
        why = (
            None if met or not found.interval else sizing(self.fields, found.interval, record, self.meets, self.number)
        )
        return Actual(found.field, found.value, found.absence, met, why)


def parse_requirements(texts: Iterable[str], record: type) -> list[Requirement]:
    """Parse requirements on the numbers in a record of this type."""
    return [_parse(text.strip(), record) for text in texts]


def judge(requirements: Sequence[Requirement], *records: Record) -> list[Finding]:
    """Hold a record to each requirement. Of several records, the less favourable one counts."""
    fields = list(map(msgspec.to_builtins, records)) if requirements else []
    return [min(map(requirement.judge, fields), key=lambda finding: finding.met) for requirement in requirements]


def insist(findings: Sequence[Finding], subject: object, result: object = None) -> None:
    """Raise RequirementError unless all are met."""
    if unmet := [_shortfall(finding) for finding in findings if not finding.met]:
        raise RequirementError(f"{subject}: does not meet {' or '.join(unmet)}", result)


def refusal(text: str, problem: object) -> InputError:
    return InputError(f"--require '{text}': {problem}")


def _parse(text: str, record: type) -> Requirement:
    form = _FORM.fullmatch(text)
    if not form or not math.isfinite(float(form["number"])):
        raise refusal(text, "needs a field, a comparison and a number, all in quotes, as in 'uplift.low >= 0.1'")
    try:
        path = parse_path(form["field"], record)
    except FieldError as error:
        raise refusal(text, error) from None
    number = float(Decimal(form["number"]) / (100 if form["percent"] else 1))
    requirement = Requirement(text, path, _COMPARISONS[form["comparison"]], number)
    if not form["percent"] and _mistakes_points_for_a_fraction(requirement):
        raise refusal(text, f"this field is a fraction, so any run would pass; write {number / 100:g} or {number:g}%")
    return requirement


def _mistakes_points_for_a_fraction(requirement: Requirement) -> bool:
    """Such as `uplift.low > -2`, which is meant as two points and would pass every run."""
    fields = requirement.fields
    interval = fields[-2] if len(fields) > 1 else ""
    sensible = 1 if fields[0] == "outcomes" else _SHOWN_IN_POINTS.get(interval, math.inf)
    return abs(requirement.number) > sensible and requirement.meets(0)


def _shortfall(finding: Finding) -> str:
    first = next(actual for actual in finding.actual if not actual.met)
    return f"'{finding.requirement}' ({finding.describe(first)})"


def _shortened(value: float, limit: float) -> float:
    """To a few digits, and as many more as keep it on its own side of the limit."""
    if value == int(value):
        return value
    fewest = 3 + len(str(int(abs(value))))
    roundings = (float(f"{value:.{digits}g}") for digits in itertools.count(fewest))
    return next(short for short in roundings if (short < limit, short > limit) == (value < limit, value > limit))
