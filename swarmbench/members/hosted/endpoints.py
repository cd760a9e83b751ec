"""Where a member's calls go, and which key goes with them.

A swarm file may come from a stranger, so an address that it gives never gets a provider's standard key.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

from swarmbench.errors import InputError
from swarmbench.plan.member import MemberSpec


class _Provider(NamedTuple):
    url: str
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]


_PROVIDERS = {
    "openai": _Provider("https://api.openai.com", ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ("OPENAI_API_KEY",)),
    "anthropic": _Provider("https://api.anthropic.com", ("ANTHROPIC_BASE_URL",), ("ANTHROPIC_API_KEY",)),
    "gemini": _Provider(
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"),
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
}
KINDS = tuple(_PROVIDERS)
URL_VARIABLES = tuple(name for provider in _PROVIDERS.values() for name in provider.url_variables)
KEY_VARIABLES = tuple(name for provider in _PROVIDERS.values() for name in provider.key_variables)

_STANDARD_VARIABLES = {
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_ADMIN_KEY",
    "OPENAI_ADMIN_KEY",
    *KEY_VARIABLES,
    *URL_VARIABLES,
}
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PASTED_KEY = re.compile(r"(?=.*[a-z])(?=.*[0-9]).{30,}")
_VISIBLE_ASCII = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Endpoint:
    base_url: str = field(repr=False)  # with its version segment, and any credentials and query
    key: str | None = field(repr=False)
    key_variable: str | None  # None when no key is sent and none is needed
    official: bool  # the provider's own address

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def account(self) -> tuple[str, str | None]:
        """What concurrency and rate limits apply to."""
        return self.public_url, self.key_variable

    @property
    def public_url(self) -> str:
        url = urlsplit(self.base_url)
        return f"{url.scheme}://{self.host}{url.path}"


def find_endpoint(spec: MemberSpec, environ: Mapping[str, str]) -> Endpoint:
    """A missing key is left for `require_key`, so that a dry run needs none."""
    url = _base_url(spec, environ)
    official = url.scheme == "https" and url.hostname == urlsplit(_PROVIDERS[spec.kind].url).hostname
    variables = _key_variables(spec)
    if variable := _first_set(variables, environ):
        return Endpoint(url.geturl(), _read_key(variable, environ), variable, official)
    needed = variables and (official or spec.api_key_env)
    return Endpoint(url.geturl(), None, variables[0] if needed else None, official)


def require_key(spec: MemberSpec, endpoint: Endpoint) -> None:
    if endpoint.key:
        return
    if endpoint.key_variable:
        raise InputError(f"{spec.id}: {endpoint.key_variable} is not set. Set it to a key for {endpoint.host}.")
    if endpoint.official:
        standard = _PROVIDERS[spec.kind].key_variables[0]
        raise InputError(
            f"{spec.id}: {endpoint.host} needs a key, and a base_url never gets {standard}. "
            "Remove base_url, or name another variable in api_key_env."
        )


def _first_set(variables: tuple[str, ...], environ: Mapping[str, str]) -> str | None:
    return next((name for name in variables if environ.get(name, "").strip()), None)


def _base_url(spec: MemberSpec, environ: Mapping[str, str]) -> SplitResult:
    provider = _PROVIDERS[spec.kind]
    if spec.base_url is not None:
        url = parse_url(spec.base_url, f"{spec.id}: base_url")
    elif variable := _first_set(provider.url_variables, environ):
        url = parse_url(environ[variable], variable)
    else:
        url = urlsplit(provider.url)
    return url._replace(path=_versioned(spec.kind, url.path.rstrip("/")), fragment="")


def _versioned(kind: str, path: str) -> str:
    """OpenAI's SDK takes a base URL with the version in it; the other two add the version themselves."""
    if kind == "openai":
        return path.removesuffix("/chat/completions") if path else "/v1"
    if kind == "anthropic":
        return path.removesuffix("/v1") + "/v1"
    return path if path.endswith(("/v1", "/v1beta", "/v1alpha")) else path + "/v1beta"


def parse_url(text: str, source: str) -> SplitResult:
    """The message names the source and never the text, which may hold a password."""
    text = text.strip()
    error = InputError(
        f"{source} is not an http or https URL. Write it like http://127.0.0.1:8000, "
        "with any special character percent-encoded."
    )
    try:
        url = urlsplit(text)
        reachable = url.port != 0 and (url.hostname or "").encode("idna")
    except ValueError:
        raise error from None
    # An unescaped / ? or # in a password would push the rest of it into the public part.
    stray_password = text.count("@") > url.netloc.count("@")
    plain = _VISIBLE_ASCII.fullmatch(text) and "\\" not in text
    if url.scheme not in ("http", "https") or not reachable or stray_password or not plain:
        raise error
    return url


def _key_variables(spec: MemberSpec) -> tuple[str, ...]:
    standard = _PROVIDERS[spec.kind].key_variables if spec.base_url is None else ()
    name = spec.api_key_env
    if name is None:
        return standard
    if not _VARIABLE_NAME.fullmatch(name) or _PASTED_KEY.match(name):
        raise InputError(f"{spec.id}: api_key_env takes the name of an environment variable, not the key.")
    if name not in standard and (name.upper() in _STANDARD_VARIABLES or name.upper().startswith("SWARMBENCH_")):
        raise InputError(
            f"{spec.id}: api_key_env may not be {name}, which is not meant for this address. "
            "Put this server's key in a variable of its own, and name that."
        )
    return (name,)


def _read_key(variable: str, environ: Mapping[str, str]) -> str:
    key = environ[variable].strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds a character that no key has, such as a line break. Set it again.")
    return key
