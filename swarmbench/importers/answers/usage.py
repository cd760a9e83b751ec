"""What a recorded reply took: the columns that say so, and their numbers as people type them."""

import math
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from swarmbench.importers.answers.failures import is_placeholder
from swarmbench.importers.headings import heading
from swarmbench.importers.tables import FileTable

USAGE = ("cost", "calls", "input_tokens", "output_tokens", "seconds")  # a sheet's columns
Usage = tuple[float | None, ...]  # in that order
WORDS = ("cost", "costs", "usd", "dollars", "calls", "tokens", "seconds", "secs", "ms", "latency", "duration")

_DOLLARS = dict.fromkeys(("usd", "dollar", "dollars"), 1.0)
_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 0.001),
    **dict.fromkeys(("mins", "minutes"), 60.0),
}
_CELL_UNITS = {"cost": _DOLLARS | {"$": 1.0, "us$": 1.0}, "seconds": _SECONDS | {"min": 60.0}}
_TIME = "latency|duration|elapsed|(?:elapsed_|wall_|run_?|response_)?time"
_HEADING = re.compile(
    rf"""(?: (?: total | num | n | usage ) _ )?
    (?: (?P<cost> cost | (?: (?: cost | price | spend ) _ (?: in_ )? )? (?: usd | dollars ) )
      | (?P<calls> (?: api_ | llm_ | model_ )? calls )
      | (?P<input_tokens> (?: input | prompt ) _tokens | tokens_in )
      | (?P<output_tokens> (?: output | completion ) _tokens | tokens_out )
      | (?P<seconds> {_TIME}
          | (?: (?: {_TIME} ) _ (?: in_ )? | (?= secs | \w*seconds | minutes ) ) (?P<unit> {"|".join(_SECONDS)} ) )
      | tokens )""",
    re.VERBOSE,
)
_TYPED = re.compile(r"(?P<before>[a-z$]*)\s*(?P<number>[\d.,][\d.,\s'\u2019]*(?:e[-+]?\d+)?)\s*(?P<after>[a-z$]*)")
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,\s'\u2019])\d{3}(?:(?P=mark)\d{3})*)(?P<rest>(?!(?P=mark))[.,]\d+)?"
)
_MOST = 1e12


class Meaning(NamedTuple):
    """What a heading says of its column."""

    measure: str | None  # one of USAGE; None for tokens that are neither input nor output
    scale: float | None  # None if it names no unit, so that each cell must


@lru_cache(maxsize=1 << 12)
def meaning(column: str) -> Meaning | None:
    name = "_".join(re.findall(r"[^\W_]+", heading(column).replace("$", "_usd")))
    if not (found := _HEADING.fullmatch(name)):
        return None
    measure = next((each for each in USAGE if found[each]), None)
    return Meaning(measure, _SECONDS.get(found["unit"]) if measure == "seconds" else 1.0)


def best_places(names: Mapping[int, str]) -> dict[str, int]:
    """For each measure, the column that names it most exactly, unless two do so equally."""
    places = {}
    for measure in USAGE:
        ranks = {
            place: (heading(name) == measure) + bool(found.scale)
            for place, name in names.items()
            if (found := meaning(name)) and found.measure == measure
        }
        if len(best := [place for place, rank in ranks.items() if rank == max(ranks.values())]) == 1:
            places[measure] = best[0]
    return places


def amount_reader(
    column: str, said: Meaning, table: FileTable, note: Callable[[str], None]
) -> Callable[[str], float | None]:
    """Reads one column's cells. A blank is unknown, and anything else that is no amount raises ValueError."""
    measure, scale = said
    is_whole, units = measure in ("input_tokens", "output_tokens"), _CELL_UNITS.get(measure or "", {})
    # Tokens are whole, so 1,234 of them can only be thousands, and 1.234 of them is no plain number.
    doubtful_marks = "." + "," * table.is_foreign if is_whole else "," + "." * table.has_semicolons
    plain = re.compile(r"\d+" if "." in doubtful_marks else r"\d+(?:\.\d+)?")

    def typed(cell: str) -> tuple[float, float | None]:
        """The number, and its scale."""
        if measure == "seconds" and (clock := _CLOCK.fullmatch(cell)):
            return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3]), 1.0
        if not (parts := _TYPED.fullmatch(cell.casefold())):
            return math.nan, scale
        number, unit = parts["number"].strip(), parts["before"] + parts["after"]
        if grouped := _GROUPED.fullmatch(number):
            if grouped["mark"] in doubtful_marks and not grouped["rest"] and len(grouped["whole"]) <= 7:
                raise ValueError(
                    f"`{cell}` in `{column}` may have a mark for decimals or thousands; "
                    "write numbers with a decimal point and no other mark, in a file whose cells commas part"
                )
            if grouped["mark"] != "." or grouped["rest"] or len(grouped["whole"]) > 7:
                number = grouped["whole"].replace(grouped["mark"], "") + (grouped["rest"] or "")
        try:
            return float(number.replace(",", ".")), units.get(unit, math.nan) if unit else scale
        except ValueError:
            return math.nan, scale

    def read(cell: str) -> float | None:
        if plain.fullmatch(cell):
            value, factor = float(cell), scale
        elif not (cell := cell.strip()) or is_placeholder(cell):
            return None
        elif scale is None and not cell[-1].isalpha():  # perhaps a date, or the time of day
            value, factor = math.nan, None
        else:
            value, factor = typed(cell)
        if scale is None and not (factor and value * factor >= 0):
            note(f"{table.path}: `{column}` names no unit, so it is not read; call it `seconds` or `latency_ms`")
            return None
        if factor != 1:
            value = round(value * (factor or 1), 9)
        if not 0 <= value <= _MOST or (is_whole and not value.is_integer()):
            wanted = "a whole number" if is_whole else "an amount of dollars" if measure == "cost" else "a number"
            raise ValueError(
                f"`{cell[:80]}` in `{column}` is not {wanted} from 0 up; correct it, or blank it if it is unknown"
            )
        return int(value) if is_whole else value

    return read
