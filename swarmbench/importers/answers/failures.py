"""Which cells record a failure to answer. As a wrong answer, one would flatter the swarm against its member."""

import re
from collections.abc import Sequence
from functools import cached_property
from http import HTTPStatus

from swarmbench.plan.split import Split
from swarmbench.reading import read

_PLACEHOLDER = re.compile(
    r"""
      [-\u2010-\u2015\u2212_.?…]+ | \[\] | \{\} | '' | "" | \\N
    | [\[(<*_$"']{0,2}
      (?: n[/.]?a | nan | nat | null | nil | none | undefined | unknown | missing | blank | empty | tbd | pending
        | no [ _-]? (?: answer | response | reply | output | result | prediction | data )
          (?: [ _] (?: found | given | provided | received ) )?
        | not [ _-] (?: answered | applicable | attempted | available | run ) | unanswered | skip (?: ped )?
        | abstain (?: ed )? | refus (?: al | ed ) | blocked | filtered | truncated | cancell?ed | aborted | crashed
        | invalid (?: [ _] (?: ans | answer | format | output | response ) )? | un (?: parse?able | parsed | readable )
        | err | error | exception | failed | failure | time d? [ _-]? out | oom )
      [\])>*_$"'.!]{0,3}
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_PLACEHOLDER = 40

_STATUSES = "|".join(f"{status.value}[ :-]+{re.escape(status.phrase)}" for status in HTTPStatus if status >= 400)
_EXCEPTION = r"(?: \w{1,40} \. ){0,5} \w{1,60}? (?: (?-i: Error | Exception | Timeout ) | _error )"
_ERROR_MESSAGE = re.compile(
    rf"""
    [\[(<*\s]{{0,4}}
    (?: {_EXCEPTION} (?: [:(\]>] | [ ] - | \Z )
      | (?: an? [ ] )?
        (?: (?: api | http | server | client | connection | network | internal (?: [ ] server )? | request
              | pars (?: e | ing ) | unexpected | unknown | fatal | runtime | timeout ) [ ] )?
        (?: error | exception | failed | timeout )
        (?: [ ]? [:\]>] | [.!]? \Z | [ ] (?: - [ ] | \(? [45]\d\d \b | after [ ] \d )
          | [ ] (?: code | occurred | has [ ] occurred | calling | generating | processing | while | during ) \b )
      | traceback [ ] \( most | \{{ \s* (?: ["'] type ["'] : \s* )? ["'] error ["'] \s* (?: , | : \s* [{{"'] [^"'] )
      | \{{ \s* ["'] error ["'] : \s* \{{
      | (?: http (?: /\d\.?\d? )? | status (?: [ ] code )? ) :? [ ] [45]\d\d \b
      | [45]\d\d [ ] (?: client | server ) [ ] error
      | {_STATUSES} | too [ ] many [ ] requests | service [ ] unavailable | bad [ ] gateway | gateway [ ] time-?out
      | rate [ _-]? limit (?: ed \b | [ _] (?: exceeded | reached | error | hit ) | \Z ) | overloaded \Z
      | (?: quota | deadline | (?: max (?: imum )? [ ] )? (?: retries | tokens | context [ _] (?: length | window ) ) )
        [ _] exceeded
      | (?: you [ ] exceeded [ ] your [ ] current | insufficient ) [ _] quota | resource [ _] exhausted
      | (?: (?: the [ ] )? (?: request | (?: api [ ] )? call | connection | read | operation ) [ ] )? timed [ ] out \b
      | (?: request | api [ ] call | generation | extraction | parsing ) [ ] failed
      | connection [ ] (?: reset | refused | aborted | closed ) | this [ ] model's [ ] maximum [ ] context
      | (?: failed [ ] to | could [ ] not | unable [ ] to ) [ ]
        (?: parse | extract | generate | connect | get [ ] a?[ ]? response )
      | content [ _] (?: filter (?: ed )? | policy [ _] violation ) \b | (?: cuda [ ] )? out [ ] of [ ] memory )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BARE_EXCEPTION = re.compile(_EXCEPTION, re.VERBOSE | re.IGNORECASE)
_STATES_AN_ANSWER = re.compile(r"\banswer\W{0,3}(?::|is\b)|\\boxed|####", re.IGNORECASE)
_MAY_DECLINE = re.compile(r"I[ '\u2019]|sorry", re.IGNORECASE)

_SENTINELS = ("-1", "-99", "-999", "-9999")
_FEWEST_SENTINELS, _SENTINEL_SHARE = 5, 0.02  # a member may now and then really get -1


def is_placeholder(cell: str) -> bool:
    """What people, R, pandas and scripts write where there is no value."""
    return len(cell := cell.strip()) <= _LONGEST_PLACEHOLDER and bool(_PLACEHOLDER.fullmatch(cell))


def is_error_message(cell: str) -> bool:
    return bool(_ERROR_MESSAGE.match(cell.strip())) and not _STATES_AN_ANSWER.search(cell)


class Failures:
    """Tells failures from answers to one split.

    What could be right on any item is an answer on every item. Otherwise gold would decide which ballots are cast.
    """

    def __init__(self, split: Split) -> None:
        self._split = split

    def is_failure(self, cell: str) -> bool:
        """Raises ValueError if the cell could be either."""
        if is_placeholder(cell) or self._declines(cell):
            return not self._could_be_right(cell)
        if not is_error_message(cell) or self._could_be_right(cell):
            return False
        if (alike := self._gold_like(cell)) is None:
            return True
        # The reader finds a choice in the cell or no answer; and where gold names exceptions, so do wrong answers.
        if self._split.scoring == "choice" or _BARE_EXCEPTION.fullmatch(cell.strip()):
            return False
        raise ValueError(
            f"`{cell.strip()[:60]}` may be a failed call or, like the gold `{alike[:60]}`, an answer; "
            "blank it if it failed, and otherwise give it in a `text` column, after `ANSWER:`"
        )

    def is_surely_an_error(self, reply: str) -> bool:
        return is_error_message(reply) and self._gold_like(reply) is None and not self._could_be_right(reply)

    def sentinel_among(self, answers: Sequence[str | None]) -> str | None:
        """A number such as -1 that one member gives so often that it seems to stand for no answer."""
        fewest = max(_FEWEST_SENTINELS, _SENTINEL_SHARE * len(answers))
        given = set(answers)
        found = next((each for each in _SENTINELS if each in given and answers.count(each) >= fewest), None)
        return None if found is None or any(text.startswith("-") for text in self._answerable) else found

    def _declines(self, cell: str) -> bool:
        """As in "I don't know". Under other scorings the reader sees such a cell, or its phrases may earn marks."""
        is_taken_whole = self._split.scoring in ("text", "exact")
        return is_taken_whole and bool(_MAY_DECLINE.match(cell.lstrip())) and read(cell, "text", None) is None

    def _could_be_right(self, cell: str) -> bool:
        if self._split.scoring == "contains" and not is_error_message(cell):
            return self._phrase_in(cell) is not None
        return _loose(cell) in self._answerable

    def _gold_like(self, message: str) -> str | None:
        return self._phrase_in(message) if self._split.scoring == "contains" else self._error_among_gold

    def _phrase_in(self, cell: str) -> str | None:
        folded = cell.casefold()
        return min((phrase for phrase in self._answerable if phrase in folded), default=None)

    @cached_property
    def _error_among_gold(self) -> str | None:
        return next((text for text in self._texts if is_error_message(text) and not is_placeholder(text)), None)

    @cached_property
    def _answerable(self) -> set[str]:
        return set(map(_loose, self._texts))

    @cached_property
    def _texts(self) -> list[str]:
        """Every gold answer, phrase and choice."""
        return [
            str(text)
            for item in self._split.items
            for text in (
                *(item.answer if isinstance(item.answer, list) else [item.answer]),
                *(item.also or ()),
                *(item.choices or ()),
            )
            if text is not None
        ]


def _loose(text: str) -> str:
    """Without what the reader would take off a reply."""
    text = text.strip().casefold()
    return text.strip("*\"'.") or text
