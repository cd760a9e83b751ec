"""Which of the choices that a reply names is its answer."""

import re
from collections import deque
from collections.abc import Sequence

from swarmbench.reading.choices import Choices, Mention
from swarmbench.reading.cues import FLAGS, NON_ANSWER, REFUSAL, WITHHELD
from swarmbench.reading.markup import plain
from swarmbench.reading.statements import Statement

_MOST_PRAISES = 26

_JOINER = re.compile(
    r"""
    (?: [ ] \( [^()\n]{1,60} \) )? [-.)("' ]{0,4}
    (?: ,? [ ]? (?: (?P<or> (?: and/ )? or | vs ) | and | but | though | although ) \b
      | [,/&;|+] | (?= \( (?-i: [A-Z] ) \) ) )
    [ ]?
    """,
    FLAGS,
)
_PREDICATE = re.compile(
    r"""
    [ ] (?! (?: or | and | because | since | depending | are [ ] (?: both | correct ) | too | as [ ] well )
            \b ) [a-z]
    """,
    re.VERBOSE,
)
_RULED_OUT = re.compile(r"[ ] is (?: n't | [ ] (?: not | wrong | incorrect ) \b )", FLAGS)
_LIST_LABEL = re.compile(r"^ [- ]{0,3} (?: option [ ] )? \(? ([a-z]) [.):] [ ]", FLAGS | re.MULTILINE)
_PREFERENCE = re.compile(
    r"""
    \b (?: (?: I | we ) (?: 'd | 'll | [ ] would | [ ] will )? [ ]
           (?: choose | pick | select | say | answer | go [ ] with | vote (?: [ ] for )? )
         | I (?: 'm | [ ] am ) [ ] going [ ] with
         | (?: corresponds [ ] to | matches | which [ ] is ) (?= [ ] (?: option | choice ) ) ) :? [ ]
    """,
    FLAGS,
)
_PRAISE = re.compile(
    r"""
    (?: ^ | [.,:] [ ] | \b (?: so | thus | therefore | hence | think | believe ) [ ] )
    (?P<subject> (?: \(? [a-z] [.)] [ ] )? (?: [^.,:\n ]{1,20}+ [ ] ){1,4}? ) is [ ]
    (?: correct | right (?= [.,] | $ )
      | (?: the | my ) [ ] (?: (?: correct | right | best | final ) [ ] )?
        (?: answer | choice | option | one \. ) )
    """,
    FLAGS | re.MULTILINE,
)
_EXPLANATION = re.compile(
    r"""["']? (?: \Z | [ ]? [.:)(\n—] | [ ] - | ,? [ ] (?: because | since | as | I [ ] think ) \b )""", FLAGS
)
_FIRST_PART = re.compile(r"\(?a\) .{60}")  # of a question in parts (a), (b) and so on
_CONCLUSION = re.compile(r"(?: so | thus | therefore | hence ) \b", FLAGS)
_DOUBT = re.compile(r"n't | \b (?: not | never | if | unless | whether | wrong | incorrect | but | or ) \b", FLAGS)


class ChoiceReader:
    def __init__(self, choices: Sequence[str] | None) -> None:
        self._options = Choices(choices)

    def read_statement(self, statement: Statement) -> str | None:
        if letter := self._options.normalise(statement.body):
            return letter
        body = plain(statement.body)
        letter = self._opening(body)
        if letter is not None:
            return letter
        if NON_ANSWER.match(body) or REFUSAL.match(body):
            return WITHHELD
        return self.read_unmarked(body) if statement.is_formal else None

    def read_alone(self, text: str) -> str | None:
        if letter := self._options.normalise(text):
            return letter
        mention = self._options.mention(plain(text))
        if mention is None or mention.rest.strip(""" .!)"'""") or mention.letter not in self._options:
            return None
        return mention.letter

    def read_unmarked(self, reply: str) -> str | None:
        """The choice, if every sign of one agrees."""
        if letter := self.read_alone(reply):
            return letter
        text = plain(reply)
        reviews_choices = len(set(_LIST_LABEL.findall(text))) > 1 or text.startswith("- ")
        signs = (
            self._preferred(text),
            self._praised(text),
            self._concluding(text),
            None if reviews_choices else self._leading(text),
        )
        letters = {letter for letter in signs if letter is not None}
        if len(letters) == 1:
            return letters.pop()
        return WITHHELD if letters or REFUSAL.search(text) else None

    def _preferred(self, text: str) -> str | None:
        """As in "I would go with B"."""
        last = deque(_PREFERENCE.finditer(text), 1)
        return self._opening(text[last[0].end() :]) if last else None

    def _praised(self, text: str) -> str | None:
        """As in "B is correct"."""
        praises = deque(_PRAISE.finditer(text), _MOST_PRAISES)
        letters = {letter for praise in praises if (letter := self.read_alone(praise["subject"]))}
        return WITHHELD if len(letters) > 1 else next(iter(letters), None)

    def _leading(self, text: str) -> str | None:
        """A choice, and then its explanation."""
        if _FIRST_PART.match(text):
            return None
        mention = self._options.mention(text)
        is_labelled = _LIST_LABEL.match(text)
        return self._opening(text) if mention and (is_labelled or _EXPLANATION.match(mention.rest)) else None

    def _concluding(self, text: str) -> str | None:
        """An explanation, and then its choice."""
        before, _, line = text.rpartition("\n")
        ends_a_list = _LIST_LABEL.match(line + " ") and _LIST_LABEL.match(before.rstrip().rpartition("\n")[2])
        if ends_a_list or (line.startswith("- ") and "\n- " in "\n" + before):
            return None
        if (letter := self.read_alone(line)) or _LIST_LABEL.match(line):
            return letter
        sentence = line.rpartition(". ")[2]
        if _DOUBT.search(sentence) or line.removesuffix(sentence).endswith((" or. ", "vs. ")):
            return None
        subject, _, complement = sentence.rpartition(" is ")
        if subject and (sentence == text or _CONCLUSION.match(sentence)):
            return self.read_alone(complement)
        clause = sentence.rpartition(", ")[2]
        return self.read_alone(clause if _CONCLUSION.match(clause) else sentence)

    def _opening(self, text: str) -> str | None:
        """The choice that the text opens with; WITHHELD if it is out of range or one of several."""
        mention = self._options.mention(text)
        if mention is None:
            return None
        if mention.letter not in self._options or _RULED_OUT.match(mention.rest) or self._has_rival(mention):
            return WITHHELD
        return mention.letter

    def _has_rival(self, first: Mention) -> bool:
        joiner = _JOINER.match(first.rest)
        second = self._options.mention(first.rest[joiner.end() :]) if joiner else None
        if joiner is None or second is None or second.letter == first.letter:
            return False
        # "D, and B is too hot" goes on to rule B out.
        return bool(joiner["or"]) or not _PREDICATE.match(second.rest)
