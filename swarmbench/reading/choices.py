"""An item's choices, and the ways to name one: by its letter, its text, or both."""

import re
from collections.abc import Sequence
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

from swarmbench.reading.cues import FLAGS, QUALIFIERS, WITHHELD, skip
from swarmbench.reading.markup import plain

_LONE_LETTER = re.compile(r"\(([A-Za-z])\)\.?|([A-Za-z])[.)]?")
_PUNCTUATION = re.compile(r"""[-:,.…>#"' ]{0,6}""")
_LETTER = re.compile(
    r"""
    (?P<named> (?: the [ ] )? (?: option | choice | letter | answer ) :? [ ] )?
    (?: [(\[<]{1,2} [ ]? (?P<bracketed> [a-z] ) [ ]? (?: [)\]>]{1,2} | \Z | (?= , ) )
      | ["']? (?P<bare> [a-z] )
        (?! \w | [À-ɏ] | [-'.] [a-z] | [+#^] | [ ]? = [ ]? \d | (?<= n ) /a ) )   # B-cell, e.g., C++, N/A
    """,
    FLAGS,
)
_ENDS_PHRASE = re.compile(
    r"""
      \Z | [ ]? (?: [;:!?()\]"—\n] | [.,'] (?! \d | s \b ) | (?<! \d ) / )
    | [ ] (?: [-&] | (?: because | since | as | given | based | which | is | or | and | but | not | here )
          \b )
    """,
    FLAGS,
)
_AFTER_LETTER = re.compile(r"""[.:,)("'—= ]{0,6}(?:- )?""")
_ARTICLE = re.compile(r"(?:[Tt]he|an?) (?=[A-Za-z]{2})")
_MORE_LETTERS = re.compile(r"[,&]?[ ]?[A-Z]\b")


class Mention(NamedTuple):
    letter: str  # may be out of range, and is WITHHELD if the mention fits two choices
    rest: str  # the text after it


class Choices:
    """With no choices given, every letter is valid and no text is."""

    def __init__(self, choices: Sequence[str] | None) -> None:
        self._texts = choices or ()
        self._letters = ascii_uppercase if choices is None else ascii_uppercase[: len(choices)]

    def __contains__(self, letter: str) -> bool:
        return letter != WITHHELD and letter in self._letters

    def normalise(self, answer: str) -> str | None:
        lone = _LONE_LETTER.fullmatch(answer.strip())
        if lone and (letter := (lone[1] or lone[2]).upper()) in self._letters:
            return letter
        options = list(zip(self._letters, self._texts, strict=False))
        folded = answer.strip().casefold()
        matches = [letter for letter, text in options if text == answer] or [
            letter for letter, text in options if text.strip().casefold() == folded
        ]
        return matches[0] if folded and len(matches) == 1 else None

    def mention(self, text: str) -> Mention | None:
        """The choice that a plain text opens with, after any words such as "probably"."""
        # A choice's own text may start with "Both" or a minus sign, so the whole is tried first.
        if mention := self._mention(text):
            return mention
        bare = skip(_PUNCTUATION, skip(QUALIFIERS, skip(_PUNCTUATION, text)))
        if bare == text or (bare[:1].isdigit() and text[: -len(bare)].endswith(("-", "."))):
            return None  # Neither -5 nor .5 is the choice 5.
        return self._mention(bare)

    def _mention(self, text: str) -> Mention | None:
        by_letter = self._by_letter(text)
        by_text = self._by_text(text) or self._by_text(skip(_ARTICLE, text))
        if by_letter is None or by_text is None:
            return by_letter or by_text
        # "E. coli" and "A and B" may be a choice's text.
        is_longer = len(by_text.rest) < len(by_letter.rest)
        return by_text if is_longer or by_letter.letter not in self else by_letter

    def _by_letter(self, text: str) -> Mention | None:
        found = _LETTER.match(text)
        if found is None:
            return None
        written, rest = found["bracketed"] or found["bare"], text[found.end() :]
        letter, gloss = written.upper(), skip(_AFTER_LETTER, rest)
        glossed = self._by_text(gloss)
        if glossed and letter in self._fits(gloss[: len(gloss) - len(glossed.rest)]):
            return Mention(letter, glossed.rest)
        could_be_word = found["bare"] and not found["named"] and (written in "AI" or written.islower())
        if could_be_word and not (_ENDS_PHRASE.match(rest) or _MORE_LETTERS.match(rest)):
            return None
        other = self.normalise(gloss.partition("\n")[0].rstrip(". )"))
        return Mention(letter if other in (None, letter) else WITHHELD, rest)

    def _by_text(self, text: str) -> Mention | None:
        """The longest choice text that opens the text as a whole phrase."""
        lengths = [
            len(option)
            for option in self._plain_texts.values()
            if text[: len(option)].casefold() == option.casefold() and _ENDS_PHRASE.match(text, len(option))
        ]
        if not lengths:
            return None
        phrase, rest = text[: max(lengths)], text[max(lengths) :]
        letters = self._fits(phrase)
        return Mention(letters[0] if len(letters) == 1 else WITHHELD, rest)

    def _fits(self, phrase: str) -> list[str]:
        options = self._plain_texts.items()
        return [letter for letter, option in options if option == phrase] or [
            letter for letter, option in options if option.casefold() == phrase.casefold()
        ]

    @cached_property
    def _plain_texts(self) -> dict[str, str]:
        texts = (plain(text).removesuffix(".") for text in self._texts)
        return {letter: text for letter, text in zip(self._letters, texts, strict=False) if text}
