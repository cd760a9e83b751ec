"""The one choice, or the set of choices, that a reply names."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from swarmbench.reading.choice import ChoiceReader
from swarmbench.reading.choices import Choices, Mention
from swarmbench.reading.cues import CORRECTION, FLAGS, NON_ANSWER, REFUSAL, WITHHELD, skip
from swarmbench.reading.markup import plain
from swarmbench.reading.revision_2.languages import BOTH, EITHER
from swarmbench.reading.statements import Statement

_NEXT_LETTER = re.compile(
    rf"""
    [)\]]? (?: [ ]? \( [^()\n]{{1,60}} \) )?
    (?: [ ,(]{{0,2}} (?: {EITHER} | {BOTH} ) [ ]? [(\[]? (?P<joined> [A-Z] ) (?! [\w'] )
      | [ ] [(\[]? (?P<listed> [A-Za-z] ) (?! [\w'] | [ ] [a-z]{{2}} (?<! or | an ) ) )
    """,
    re.VERBOSE | re.ASCII,
)
_YES_OR_NO = re.compile(r"(yes | no | true | false) [,!;]", FLAGS)
_LONE_YES_OR_NO = re.compile(r"\b (yes | no | true | false) \b (?! [ ] [a-z\d] )", FLAGS)


class OneChoice(ChoiceReader):
    def _has_rival(self, first: Mention) -> bool:
        following = _NEXT_LETTER.match(first.rest)
        letter = (following["joined"] or following["listed"]).upper() if following else first.letter
        return (letter != first.letter and letter in self._options) or super()._has_rival(first)

    def _leading(self, text: str) -> str | None:
        """Also as in "No, it does not"."""
        opening = _YES_OR_NO.match(text)
        if opening is None or (letter := self._options.normalise(opening[1])) is None:
            return super()._leading(text)
        others = {self._options.normalise(word) for word in _LONE_YES_OR_NO.findall(text)} - {letter, None}
        retracts = any(cue["retraction"] for cue in CORRECTION.finditer(text))
        return None if others or retracts or REFUSAL.search(text) else letter


_ONLY_LETTERS = re.compile(r"""(?: (?: [\s,;&+()\[\]"'.] | \b and \b )*+ [a-z] \b )++ [)\]"'.]*+""", FLAGS)
_JOINER = re.compile(
    rf"""[)\]"']{{0,2}} [ ,;&+]*+ (?: (?: and | as [ ] well [ ] as | {BOTH} ) (?! [a-z] ) [ ]? )?""", re.VERBOSE
)
_FOREIGN_AND = re.compile(rf"(?<=\b[A-Z]) ?(?:{BOTH}) ?(?=[A-Z]\b)", re.ASCII)
_NEXT_CHOICE = re.compile(r"""(?! maybe | perhaps | possibly | probably ) (?: [^\x00-/:-@] | [("'] )""", FLAGS)
_OPENING = re.compile(r"""[\[,: ]*+ (?: (?: options | choices | statements ) [ ] )?""", FLAGS)
_CLOSING = re.compile(
    r"""
    [)\]"']{0,2} (?: [ ] (?: only | are [ ] (?: both [ ] | all [ ] )? (?: correct | right | true ) ) )?
    (?: [.! ]*+ \Z | ,? [ ] \(? (?: because | since | (?: but [ ] )? not ) \b | \. [ ] (?! .* (?-i: \b [A-Z] \b ) ) )
    """,
    FLAGS,
)
_PLURAL_CUE = re.compile(r"\b (answer | option | choice) (?: s | \(s\) ) (?: ( [ ] are \b ) | (?= \** : ) )", FLAGS)
_NEXT_IN_LIST = re.compile(r"\r?\n[-*• ]{0,4}(?=\(?[A-Z](?:[.)]|\**\r?$))", re.MULTILINE)


def as_one_statement(reply: str) -> str:
    """The reply with "the answers are" in the singular, and each list of choices on one line."""
    return _NEXT_IN_LIST.sub(", ", _PLURAL_CUE.sub(lambda cue: cue[1] + " is" * bool(cue[2]), reply))


class SeveralChoices:
    """Under `multi-choice`. The normal form is the letters in order, as in `A,C`."""

    def __init__(self, choices: Sequence[str] | None) -> None:
        self._options = Choices(choices)

    def normalise(self, answer: str) -> str | None:
        text = _FOREIGN_AND.sub(", ", skip(_OPENING, plain(answer)))
        if _ONLY_LETTERS.fullmatch(text):
            letters = re.findall(r"\b[A-Z]\b", text.upper(), re.ASCII)
        else:
            is_run = re.fullmatch(r"[A-Z]++\.?", text) and list(run := text.rstrip(".")) == sorted(set(run))
            letters = list(self._options.normalise(answer) or (run if is_run else self._mentioned(text)))
        if letters and all(letter in self._options for letter in letters):
            return ",".join(sorted(set(letters)))
        return self._options.normalise(answer)

    def _mentioned(self, text: str) -> list[str]:
        """The choices that the text lists, or none if it goes on in a way that may add to them or take one back."""
        letters = []
        for _ in ascii_uppercase:
            mention = self._options.mention(text)
            if mention is None:
                break
            letters.append(mention.letter)
            if _CLOSING.match(mention.rest):
                return letters
            text = skip(_JOINER, mention.rest)
            if text == mention.rest or not _NEXT_CHOICE.match(text):
                break
        return []

    def read_statement(self, statement: Statement) -> str | None:
        body = plain(statement.body)
        names_one = self._options.mention(skip(_OPENING, body)) or NON_ANSWER.match(body) or REFUSAL.match(body)
        return self.normalise(statement.body) or (WITHHELD if names_one else None)

    def read_alone(self, text: str) -> str | None:
        return self.normalise(text)

    def read_unmarked(self, reply: str) -> str | None:
        return self.normalise(reply) or self.normalise(reply.rpartition("\n")[2])
