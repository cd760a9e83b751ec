"""Which role a request asks a member to play, from its system prompt. The prompt itself is never published."""

import hashlib
import re
from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import NamedTuple

_OPENING = 400  # characters of a first message; further in lies the item, which may say anything
_SEARCHED = 2000  # characters of a system prompt that may introduce a role
_MOST_WORDS = 4

_WORD = r"[^\W\d_][\w'-]{0,23}(?![\w'-])"
_NAME = rf"[*`\"]*(?P<name>{_WORD}(?: {_WORD}){{0,{_MOST_WORDS - 1}}})"
_YOU_ARE = r"(?i:you(?: are|['\u2019]re)(?: now)?)"
_INTRODUCTION = (
    rf"(?P<piece>(?:(?i:(?:{_YOU_ARE}|(?:you (?:will )?)?act as|{_YOU_ARE} acting as|your role is) (?:the|an?|our|my) "
    r"|act as |(?:your )?role\**:\** ?(?:(?:you are )?(?:the|an?) )?|your name is )"
    # With no article, only a name will do: "You are given a list" introduces nobody. CrewAI's can be any words.
    rf"|{_YOU_ARE} (?=[*`\"]*(?:[A-Z][a-z]|\w+_)|(?s:.*)Your personal goal is)){_NAME})"
)
_AT_THE_START = re.compile(rf"[#*\s]*{_INTRODUCTION}")
_AT_A_SENTENCE = re.compile(rf"(?:^|[.!?] |>)[#* ]*{_INTRODUCTION}", re.MULTILINE)
_TITLE = re.compile(r"(?P<piece>(?P<name>[A-Z][a-z]{1,20}(?:er|or|ist|ic))\.)\s")  # AutoGen's: "Critic. Check the plan"
_SELECTOR = "You are in a role play game"  # how AutoGen asks who speaks next
_ENDS_A_NAME = re.compile(
    r"who|whose|that|which|for|and|or|but|with|in|on|at|to|from|by|as|the|an?|you|your|is|will|when|named|called"
    r"|tasked|responsible|designed|capable|skilled|working|helping|speciali[sz](ed|ing)"
)


class Role(NamedTuple):
    name: str
    piece: str  # what a swarm file declares for it, or could


def role_of(system: str, first_message: str, declared: Mapping[str, str], redact: Callable[[str], str]) -> Role | None:
    """The first message counts only where there is no system prompt."""
    system = system.strip()
    if declared and (name := first_fit(system or first_message[:_OPENING], declared)) is not None:
        return Role(name, declared[name])
    # Redacted before it is cut, so that no half of a secret is left.
    text = redact((system or first_message)[: 2 * _SEARCHED])[: _SEARCHED if system else _OPENING]
    if role := _introduced(text, is_system=bool(system)):
        return role._replace(name=next((name for name in declared if _plain(name) == _plain(role.name)), role.name))
    if not system:
        return None
    words = " ".join(text.split()[:_MOST_WORDS])
    digest = hashlib.sha256(re.sub(r"\d+", "", words).encode()).hexdigest()  # a number may be the item's, or a date
    return Role(f"role-{digest[:4]}", "".join(takewhile(lambda each: each.isprintable() and each != "[", words)))


def first_fit(prompt: str, pieces: Mapping[str, str]) -> str | None:
    """The name of the piece that starts earliest, then of the longest: a prompt may go on to quote another's brief."""
    prompt = _spaced(prompt)
    places = ((prompt.find(piece), -len(piece), name) for name in pieces if (piece := _spaced(pieces[name])))
    best = min((place for place in places if place[0] >= 0), default=None)
    return best[2] if best else None


def _introduced(text: str, *, is_system: bool) -> Role | None:
    if text.startswith(_SELECTOR):
        return Role("speaker selector", _SELECTOR)
    found = (_TITLE.match(text) or _AT_A_SENTENCE.search(text)) if is_system else _AT_THE_START.match(text)
    if not found:
        return None
    words = list(takewhile(lambda word: not _ENDS_A_NAME.fullmatch(word.lower()), found["name"].split()))
    if words[-1:] == ["of"]:
        words.pop()
    name = " ".join(words)
    piece = text[found.start("piece") : found.start("name") + len(name)]
    return Role(name.lower(), piece) if name else None


def _spaced(text: str) -> str:
    """YAML and source code break their lines in different places."""
    return " ".join(text.split())


def _plain(name: str) -> str:
    return re.sub("[-_]", " ", name.casefold())
