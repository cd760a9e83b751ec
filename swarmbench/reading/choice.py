"""Answers to multiple-choice items. The normal form is an upper-case letter."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from swarmbench.reading.cues import FLAGS, NON_ANSWER, QUALIFIERS, REFUSAL, WITHHELD
from swarmbench.reading.markup import plain
from swarmbench.reading.statements import Statement

Choices = Sequence[str] | None

_LONE_LETTER = re.compile(r"\(([A-Za-z])\)\.?|([A-Za-z])[.)]?")
_LEAD_IN = re.compile(rf"""[-:,>#"' ]{{0,6}} {QUALIFIERS} (?: (?: either | both ) [ ] )? ["']?""", FLAGS)
_LETTER = re.compile(
    r"""
    (?P<named> (?: the [ ] )? (?: option | choice | letter | answer ) :? [ ] )?
    (?: [(\[<]{1,2} [ ]? (?P<bracketed> [a-z] ) [ ]? [)\]>]{1,2}
      | ["']? (?P<bare> [a-z] ) (?! \w | [-'.] [a-z] | [+#^] | [ ]? = [ ]? \d | (?<= n ) /a ) )
    """,
    FLAGS,
)
_CONNECTIVE = (
    r"(?: because | since | as | given | based | which | is | or | and | but | not | here | for | with )"
)
_ENDS_PHRASE = re.compile(
    rf"""\Z | [ ]? (?: [;:!?()\]"—\n] | [.,'] (?! \w ) ) | [ ] (?: - | {_CONNECTIVE} \b )""", FLAGS
)
_LABEL_END = re.compile(r"""[-.:,)("'—= ]{0,6}""")
_JOINER = re.compile(
    r"""[-.)("' ]{0,4} (?: ,? [ ]? (?: (?P<or> (?: and/ )? or | but ) | and ) \b | [,/&;|+] ) [ ]?""", FLAGS
)
_PREDICATE = re.compile(r"[ ](?!or\b|and\b|because\b|since\b|depending\b|are (?:both )?correct)[a-z]")


class _Mention(NamedTuple):
    letter: str  # may be out of range, or WITHHELD if the mention fits two choices
    rest: str


def normalise(answer: str, choices: Choices) -> str | None:
    letter = _lone_letter(answer.strip())
    if letter is not None and letter in _letters(choices):
        return letter
    options = list(zip(ascii_uppercase, choices or (), strict=False))
    folded = answer.strip().casefold()
    matches = [letter for letter, text in options if text == answer] or [
        letter for letter, text in options if text.strip().casefold() == folded
    ]
    return matches[0] if folded and len(matches) == 1 else None


def read_statement(statement: Statement, choices: Choices) -> str | None:
    if letter := normalise(statement.body, choices):
        return letter
    body = plain(statement.body)
    letter = _opening_choice(body, choices)
    if letter is None and (NON_ANSWER.match(body) or REFUSAL.match(body)):
        return WITHHELD
    return letter


def read_alone(text: str, choices: Choices) -> str | None:
    """The choice, if the text is that and no more."""
    if letter := normalise(text, choices):
        return letter
    mention = _mention_after_lead_in(plain(text), choices)
    if mention is None or mention.rest.strip(""" .!)"'""") or mention.letter not in _letters(choices):
        return None
    return mention.letter


_LIST_LABEL = re.compile(r"^[- ]{0,3}(?:Option )?\(?([A-Za-z])[.):](?: |$)", re.MULTILINE)
_PREFERENCE = re.compile(
    r"""
    \b I (?: 'd | 'll | [ ] would | [ ] will )? [ ] (?: choose | pick | select | say | go [ ] with | vote (?: [ ] for )? ) [ ]
    | \b I (?: 'm | [ ] am ) [ ] going [ ] with [ ]
    | \b (?: corresponds [ ] to | matches ) [ ] (?= option | choice | \( )
    """,
    FLAGS,
)
_PRAISE = re.compile(
    r"""
    (?: ^ | [.,:] [ ] | \b (?: so | thus | therefore | hence | think | believe ) [ ] )
    (?P<subject> (?: [^.,:\n ]{1,20} [ ] ){1,4}? )
    is [ ] (?: correct | right | the [ ] (?: (?: correct | right | best ) [ ] )? (?: answer | choice | option ) | (?: the [ ] )? best (?= \. ) ) \b
    """,
    FLAGS | re.MULTILINE,
)
_CONCLUSION = re.compile(r"(?: so | thus | therefore | hence ) \b", FLAGS)
_DOUBT = re.compile(r"n't|\b(?:not|never|if|unless|wrong|incorrect|but|or)\b", FLAGS)
_COMPLETE_PHRASE = re.compile(r"\A(?:it's|it is|I think)", FLAGS)


def read_unmarked(reply: str, choices: Choices) -> str | None:
    if letter := normalise(reply, choices):
        return letter
    text = plain(reply)
    if letter := read_alone(text, choices):
        return letter
    is_list = len(set(_LIST_LABEL.findall(text))) > 1
    found = {
        letter
        for letter in (
            _preferred(text, choices),
            _praised(text, choices),
            None if is_list else _leading(text, choices),
            _concluding(text, choices, is_list=is_list),
        )
        if letter is not None
    }
    if len(found) == 1:
        return found.pop()
    return WITHHELD if found or REFUSAL.search(text) else None


def _preferred(text: str, choices: Choices) -> str | None:
    """As in "I would go with B"."""
    ends = [preference.end() for preference in _PREFERENCE.finditer(text)]
    return _opening_choice(text[ends[-1] :], choices) if ends else None


def _praised(text: str, choices: Choices) -> str | None:
    """As in "B is correct"."""
    subjects = {praise["subject"].strip() for praise in _PRAISE.finditer(text)}
    letters = {letter for subject in subjects if (letter := read_alone(subject, choices))}
    return WITHHELD if len(letters) > 1 else next(iter(letters), None)


def _leading(text: str, choices: Choices) -> str | None:
    """A choice, and then its explanation."""
    mention = _mention_after_lead_in(text, choices)
    if mention is None or not _EXPLANATION.match(mention.rest):
        return None
    return _opening_choice(text, choices)


_EXPLANATION = re.compile(
    r"""["']? (?: \Z | [ ]? [.:)(\n—] | [ ] - | ,? [ ] (?: because | since | as | I [ ] think ) \b )""", FLAGS
)


def _concluding(text: str, choices: Choices, *, is_list: bool) -> str | None:
    """An explanation, and then its choice."""
    before, _, line = text.rpartition("\n")
    ends_list = (
        is_list and (_LIST_LABEL.match(line) or not line.strip("(). ")[1:]) and not before.endswith("\n")
    )
    if ends_list:
        return None
    if (
        is_list
        and _LIST_LABEL.match(line)
        and _LIST_LABEL.match(before.rstrip().rpartition("\n")[2])
        and line[2:]
    ):
        return None
    if letter := read_alone(line, choices):
        return letter
    sentence = line.rpartition(". ")[2]
    if not before and sentence == line or _CONCLUSION.match(sentence):
        subject, verb, complement = sentence.rpartition(" is ")
        if verb and not _DOUBT.search(subject):
            return read_alone(complement, choices)
    clause = sentence.rpartition(", ")[2]
    if _CONCLUSION.match(clause):
        return read_alone(clause, choices)
    return None if _LIST_LABEL.match(line) else read_alone(sentence, choices)


def _opening_choice(text: str, choices: Choices) -> str | None:
    """The choice that the text opens with; WITHHELD if it is out of range or one of several."""
    mention = _mention_after_lead_in(text, choices)
    if mention is None:
        return None
    if mention.letter not in _letters(choices) or _offers_another(mention, choices):
        return WITHHELD
    return mention.letter


def _offers_another(first: _Mention, choices: Choices) -> bool:
    joiner = _JOINER.match(first.rest)
    if joiner is None:
        return False
    second = _mention_after_lead_in(first.rest[joiner.end() :], choices)
    if second is None or second.letter == first.letter:
        return False
    # "D, and B is too hot" rules B out.
    return joiner["or"] in ("or", "OR", "and/or") or not _PREDICATE.match(second.rest)


def _mention_after_lead_in(text: str, choices: Choices) -> _Mention | None:
    lead_in = _LEAD_IN.match(text)
    # A choice's own text may start with "Both" or a minus sign, so try it whole first.
    return _mention(text, choices) or (
        _mention(text[lead_in.end() :], choices) if lead_in and lead_in[0] else None
    )


def _mention(text: str, choices: Choices) -> _Mention | None:
    by_letter, by_text = _mention_by_letter(text, choices), _mention_by_text(text, choices)
    if by_letter is None or by_text is None:
        return by_letter or by_text
    # "E. coli" and "A and B" may be a choice's text.
    is_longer = len(by_text.rest) < len(by_letter.rest)
    return by_text if is_longer or by_letter.letter not in _letters(choices) else by_letter


def _mention_by_letter(text: str, choices: Choices) -> _Mention | None:
    found = _LETTER.match(text)
    if found is None:
        return None
    written, rest = found["bracketed"] or found["bare"], text[found.end() :]
    letter = written.upper()
    label_end = _LABEL_END.match(rest)
    gloss = rest[label_end.end() :] if label_end else rest
    if own_text := _mention_by_text(gloss, choices, only=letter):
        if _mention_by_text(gloss, choices) in (own_text, _Mention(WITHHELD, own_text.rest)):
            return own_text
    could_be_word = found["bare"] and not found["named"] and (written in "AI" or written.islower())
    if could_be_word and not (
        _ENDS_PHRASE.match(rest) or _JOINER.match(rest) or _LETTERS_ONLY.fullmatch(rest)
    ):
        return None
    other = read_gloss(gloss, choices)
    if other is not None and other != letter:
        return _Mention(WITHHELD, "")
    return _Mention(letter, rest)


_LETTERS_ONLY = re.compile(r"(?: [A-Z])+\.?")


def read_gloss(gloss: str, choices: Choices) -> str | None:
    gloss = gloss.partition("\n")[0].rstrip(". )")
    return normalise(gloss, choices)


def _mention_by_text(text: str, choices: Choices, only: str | None = None) -> _Mention | None:
    """The longest choice text that opens the text as a whole phrase."""
    lengths = {
        letter: len(key)
        for letter, key in zip(ascii_uppercase, map(_key, choices or ()), strict=False)
        if key
        and only in (None, letter)
        and text[: len(key)].casefold() == key.casefold()
        and (_ENDS_PHRASE.match(text, len(key)) or text.startswith("/", len(key)) and not key[-1].isdigit())
    }
    if not lengths:
        return None
    longest = max(lengths.values())
    letters = [letter for letter, length in lengths.items() if length == longest]
    return _Mention(letters[0] if len(letters) == 1 else WITHHELD, text[longest:])


@lru_cache(maxsize=256)
def _key(choice: str) -> str:
    return plain(choice).removesuffix(".")


def _lone_letter(text: str) -> str | None:
    lone = _LONE_LETTER.fullmatch(text)
    return (lone[1] or lone[2]).upper() if lone else None


def _letters(choices: Choices) -> str:
    return ascii_uppercase if choices is None else ascii_uppercase[: len(choices)]
