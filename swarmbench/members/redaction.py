"""Keeps keys out of what a server, a program or a function sends back.

Messages lose every word that might be part of a secret. Replies are evidence, so they lose only what a model
could not have written by chance: a dummy key such as `EMPTY` or `1234` must leave an answer as it is.
"""

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote, unquote, urlsplit

from swarmbench.schema import storable

HIDDEN = "[hidden]"
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_LINE_LENGTH = 240
_PIECE_LENGTH = 8

_ORDINARY = re.compile(r".{,5}|[A-Za-z]{,15}|[\d.,-]{,19}|not-needed|lm-studio|no-key")
_RANDOM_LOOKING = re.compile(r"[a-z][A-Z]|[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d")
_KEY_WORD = re.compile(r"[\w-]+", re.ASCII)
_MASKED_WORD = re.compile(r"(?<![\w-])([\w-]*+)([*•]{3,}|\.{3,}|…)([\w-]*)", re.ASCII)
_MESSAGE_WORD = re.compile(r"""[^\s"'`,;()<>{}\[\]]+""")


def describe(error: BaseException) -> str:
    """An exception from the user's code, in words that are safe to print."""
    return f"{type(error).__name__}: {Redactor([]).message(str(error))}".removesuffix(": ")


def basic_credentials(url: str) -> str | None:
    """A URL's user and password, as a Basic authorization header carries them."""
    parts = urlsplit(url)
    if not (parts.username or parts.password):
        return None
    return b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()


def url_secrets(url: str) -> list[str | None]:
    parts = urlsplit(url)
    values = [pair.split("=", 1)[-1] for pair in parts.query.split("&")]
    return [parts.username, parts.password, basic_credentials(url), parts.query, *values]


class Redactor:
    def __init__(self, secrets: Iterable[str | None]) -> None:
        forms = {form for text in secrets if text for form in (text, unquote(text), quote(text, safe=""))}
        self._all = sorted(forms, key=lambda form: (-len(form), form))
        self._real = [form for form in self._all if not _ORDINARY.fullmatch(form)]
        self._ends = [end for secret in self._real for end in (secret[:6], secret[-4:])]
        self._pieces = [piece for secret in self._real for piece in _random_pieces(secret)]
        self._clues = self._ends + self._pieces

    def evidence(self, text: str) -> str:
        """Text that can be stored: with no secret, and no lone surrogate, which RFC 8785 cannot write."""
        text = storable(text)
        if not any(map(text.__contains__, self._clues)):
            return text
        for secret in self._real:
            text = text.replace(secret, HIDDEN)
        return _KEY_WORD.sub(self._hide_piece, _MASKED_WORD.sub(self._hide_masked, text))

    def message(self, text: str) -> str:
        """One short line that is safe to print. It loses the secrets of the environment too."""
        line = "".join(filter(str.isprintable, " ".join(text[:4000].split())))
        for secret in self._all:
            whole = re.escape(secret) if len(secret) > 5 else rf"(?<![\w-]){re.escape(secret)}(?![\w-])"
            line = re.sub(whole, HIDDEN, line)
        for variable, value in os.environ.items():
            if len(value) >= _PIECE_LENGTH and _SECRET_VARIABLE.search(variable):
                line = line.replace(" ".join(value.split()), f"${variable}")
        line = _MESSAGE_WORD.sub(self._hide_suspect, line)
        return line if len(line) <= _LINE_LENGTH else line[: _LINE_LENGTH - 1] + "…"

    def _hide_piece(self, word: re.Match[str]) -> str:
        return HIDDEN if any(piece in word[0] for piece in self._pieces) else word[0]

    def _hide_masked(self, word: re.Match[str]) -> str:
        head, mask, tail = word.groups()
        fits = any(secret.startswith(head) and secret.endswith(tail) for secret in self._real)
        # Markdown and trailing dots look like masks too: "***1234***", "test...".
        telling = (head and tail) or not _ORDINARY.fullmatch(head) or (len(mask) > 3 and len(tail) > 3)
        return HIDDEN if fits and telling else word[0]

    def _hide_suspect(self, match: re.Match[str]) -> str:
        word = match[0]
        runs = (word[start : start + _PIECE_LENGTH] for start in range(len(word) - _PIECE_LENGTH + 1))
        shares_a_run = any(run in secret for run in runs for secret in self._real)
        return HIDDEN if shares_a_run or any(end in word for end in self._ends) else word


def _random_pieces(secret: str) -> list[str]:
    """Parts by which a cut-off key is known. Words and numbers, as in `sk-no-key-required`, are left out."""
    starts = range(0, len(secret) - _PIECE_LENGTH + 1, _PIECE_LENGTH)
    pieces = [secret[start : start + _PIECE_LENGTH] for start in starts] + [secret[-_PIECE_LENGTH:]]
    return [piece for piece in pieces if _RANDOM_LOOKING.search(piece)]
