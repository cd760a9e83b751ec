"""Keeps secrets out of what a server, a program, a function or a file of answers says.

Messages lose every word that might be part of a secret. Replies are evidence, so they lose only what a model
could not have written by chance: a dummy key such as `EMPTY` or `1234` must leave an answer as it is.
"""

import json
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import quote, unquote, urlsplit

from swarmbench.schema import storable

HIDDEN = "[hidden]"
_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL)S?(?![A-Z])|(^|_)(PASS|PAT|AUTH)$", re.I)
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/@]+)@")
_LINE_LENGTH = 240
_PIECE_LENGTH = 8
_UNLIKELY_LENGTH = 12

_ORDINARY = re.compile(r".{,5}|[A-Za-z]{,15}|[\d.,-]{,19}|[A-Za-z][a-z]{,11}\d{1,4}|<.*>")
_DUMMY = re.compile(
    r"token-abc123|(?=[a-z_ -]{,40}$)(.*[_ -])?(your|no|not|dummy|example|placeholder|change|changeme)([_ -].*)?", re.I
)
_RANDOM_LOOKING = re.compile(r"[a-z][A-Z]|[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d")
_KEY_WORD = re.compile(r"[\w-]+", re.ASCII)
_MASKED_WORD = re.compile(r"(?<![\w-])([\w-]*+)([*•]{3,}|\.{3,}|…)([\w-]*)", re.ASCII)
_MESSAGE_WORD = re.compile(r"""[^\s"'`,;()<>{}\[\]]+""")

# For the whole process, since an exception or a server's words can turn up far from the member that owns a secret.
_remembered: set[str] = set()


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
    values = [pair.split("=", 1)[-1] for pair in parts.query.split("&") if not pair.startswith("api-version=")]
    return [parts.username, parts.password, basic_credentials(url), *values]


def remember(secrets: Iterable[str | None]) -> None:
    """Every Redactor made from now on hides these too."""
    _remembered.update(secret for secret in secrets if secret and len(secret) >= _PIECE_LENGTH)


def is_real(secret: str | None) -> bool:
    """Whether it is too long or too odd for an answer to hold it by chance."""
    if not secret or len(secret) < _PIECE_LENGTH or _ORDINARY.fullmatch(secret) or _DUMMY.fullmatch(secret):
        return False
    return len(secret) >= _UNLIKELY_LENGTH or bool(_RANDOM_LOOKING.search(secret))


def forms_of(secrets: Iterable[str | None]) -> list[str]:
    """As they may stand in text, a URL or JSON; the longest first, since one may hold another."""
    texts = (storable(text) for text in secrets if text)
    forms = {form for text in texts for form in (text, unquote(text), quote(text, safe=""), json.dumps(text)[1:-1])}
    return sorted(forms, key=lambda form: (-len(form), form))


def environment_secrets() -> dict[str, str]:
    """The values of secret-looking variables and the passwords in any URL, each with its variable's name."""
    found: dict[str, str] = {}
    for variable, value in os.environ.items():
        secrets = _URL_PASSWORD.findall(value)
        if _SECRET_VARIABLE.search(variable) and not os.path.exists(value):  # noqa: PTH110 (a value may be too long)
            secrets += [value.strip(), *value.split()]  # the words of `Bearer KEY`, and the lines of a PEM file
        found |= dict.fromkeys(filter(is_real, secrets), variable)
    return found


class Redactor:
    """It hides the given secrets, the remembered ones and those of the environment."""

    def __init__(self, secrets: Iterable[str | None]) -> None:
        given = [secret for secret in (*secrets, *_remembered) if secret]
        self._all, self._real = forms_of(given), forms_of(filter(is_real, given))
        self._ends = [end for secret in self._real for end in (secret[:6], secret[-4:])]
        self._pieces = [piece for secret in self._real for piece in _random_pieces(secret)]
        self._clues = list(dict.fromkeys(self._ends + self._pieces))
        # The environment's may be many, and are only guessed to be secrets, so they count only when whole.
        self._variables = environment_secrets()
        self._ambient = [form for form in forms_of(self._variables) if form not in self._real]

    def evidence(self, text: str) -> str:
        """Text that can be stored: with no secret, and no lone surrogate, which RFC 8785 cannot write."""
        text = storable(text)
        for secret in self._ambient if len(text) >= _PIECE_LENGTH else ():
            if secret in text:
                text = text.replace(secret, HIDDEN)
        if not any(map(text.__contains__, self._clues)):
            return text
        for secret in self._real:
            text = text.replace(secret, HIDDEN)
        return _KEY_WORD.sub(self._hide_piece, _MASKED_WORD.sub(self._hide_masked, text))

    def find(self, data: bytes) -> str | None:
        """Words for a whole secret that the data holds, if it holds any."""
        for secret in (*self._real, *self._ambient):
            if secret.encode() in data:
                variable = self._variables.get(secret)
                return f"the value of {variable}" if variable else "a secret of a member or of the environment"
        return None

    def message(self, text: str) -> str:
        """One short line that is safe to print."""
        line = "".join(filter(str.isprintable, " ".join(text[:4000].split())))
        for secret in self._all:
            whole = re.escape(secret) if len(secret) > 5 else rf"(?<![\w-]){re.escape(secret)}(?![\w-])"
            line = re.sub(whole, HIDDEN, line)
        for variable, value in os.environ.items():
            if len(value) >= _PIECE_LENGTH and _SECRET_VARIABLE.search(variable):
                line = line.replace(" ".join(value.split()), f"${variable}")
        for secret in self._ambient:
            line = line.replace(secret, HIDDEN)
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
