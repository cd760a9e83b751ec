"""Where a member's calls go, and which key and headers go with them.

A swarm file may come from a stranger. So an address that it gives gets a provider's standard variables only if it
is that provider's, and any other variable that it names needs the user's consent.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import SplitResult, urlsplit

from swarmbench.errors import InputError
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.providers import PROVIDERS, Provider

KINDS = ("openai", "anthropic", "gemini")  # those of the providers that have a dialect of their own
URL_VARIABLES = tuple(name for provider in PROVIDERS.values() for name in provider.url_variables)
KEY_VARIABLES = tuple(name for provider in PROVIDERS.values() for name in provider.key_variables)
VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")

# No consent lets a file send these to anyone but their provider.
_GUARDED_VARIABLES = {
    "ANTHROPIC_ADMIN_KEY",
    "OPENAI_ADMIN_KEY",
    *(name for kind in KINDS for name in PROVIDERS[kind].key_variables),
    *URL_VARIABLES,
}
_PASTED_KEY = re.compile(r"(?=.*[a-z])(?=.*[0-9]).{30,}")
_VISIBLE_ASCII = re.compile(r"[!-~]+")
_VERSIONED = re.compile(r"/(v1(alpha|beta)?|deployments/[^/]+)$")
_REFERENCE = re.compile(r"\$\{([^}]*)\}")
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
# `Host` could steer a request, and its key, to another customer of the provider's network.
_TRANSPORT_HEADERS = re.compile(r"(x-forwarded-)?host|connection|content-.*|transfer-encoding|proxy-.*")


@dataclass(frozen=True)
class Endpoint:
    base_url: str = field(repr=False)  # with its version segment, and any credentials and query
    key: str | None = field(repr=False)
    key_variable: str | None  # None when no key is sent and none is needed
    official: bool  # the default address of the member's provider
    operator: str | None  # the provider that runs the host, if any does
    headers: dict[str, str] = field(repr=False)  # the key's among them
    header_variables: tuple[str, ...]  # those that the swarm file's headers name
    unset: tuple[str, ...]  # the variables that a call needs, and the environment lacks
    needs_consent: tuple[str, ...]  # the variables that only the swarm file sends here

    @property
    def host(self) -> str:
        return _host(urlsplit(self.base_url))

    @property
    def origin(self) -> str:
        return origin_of(urlsplit(self.base_url))

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(urlsplit(self.base_url))

    @property
    def account(self) -> tuple[str, str | None]:
        """What concurrency and rate limits apply to."""
        return self.public_url, self.key_variable

    @property
    def public_url(self) -> str:
        """Without credentials and query. Its path may still hold a secret."""
        url = urlsplit(self.base_url)
        return f"{url.scheme}://{self.host}{url.path}"


def find_endpoint(spec: MemberSpec, environ: Mapping[str, str]) -> Endpoint:
    """A missing key is left for `require_key`, so that a dry run needs none."""
    provider, url = PROVIDERS[spec.kind], _base_url(spec, environ)
    operator = _operator(url)
    # Whose standard variables come here unasked.
    owner = spec.kind if spec.base_url is None else operator if operator and PROVIDERS[operator].origin else None
    standard = PROVIDERS[owner].key_variables if owner else ()

    named = named_variables(spec)
    foreign = [name for name in named if not _belongs_at(name, url, environ)]
    _check_names(spec, named, foreign)
    candidates = (spec.api_key_env,) if spec.api_key_env else standard
    variable = _first_set(candidates, environ)
    key = variable and _read(variable, environ)
    if not variable and candidates and (operator or spec.api_key_env):
        variable = candidates[0]

    headers = _key_header(provider, variable, key) if variable and key else {}
    if owner:
        headers |= _standard_headers(owner, environ, with_account=variable in standard)
    headers |= _file_headers(spec, environ)
    return Endpoint(
        base_url=url.geturl(),
        key=key,
        key_variable=variable,
        official=operator == spec.kind and url.hostname == urlsplit(provider.origin or "").hostname,
        operator=operator,
        headers=headers,
        header_variables=_header_variables(spec),
        unset=tuple(name for name in (variable, *named) if name and not _read(name, environ)),
        needs_consent=() if _is_loopback(url) else tuple(foreign),
    )


def require_key(spec: MemberSpec, endpoint: Endpoint) -> None:
    if endpoint.unset:
        raise InputError(f"{spec.id}: {endpoint.unset[0]} is not set. Set it to a key for {endpoint.host}.")
    if endpoint.operator and not (endpoint.key or spec.headers or urlsplit(endpoint.base_url).query):
        raise InputError(f"{spec.id}: {endpoint.host} needs a key. Name its variable in api_key_env.")


def named_variables(spec: MemberSpec) -> tuple[str, ...]:
    """The variables whose values the swarm file asks to have sent."""
    return tuple(dict.fromkeys([*filter(None, [spec.api_key_env]), *_header_variables(spec)]))


def origin_of(url: SplitResult) -> str:
    default_port = ":443" if url.scheme == "https" else ":80"
    return f"{url.scheme}://{_host(url).lower().removesuffix(default_port)}"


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
    one_host = re.fullmatch(r"(\[[^]]+\]|[^][:]+)(:\d*)?", _host(url))  # parsers differ on `a.example[::1]`
    if url.scheme not in ("http", "https") or not (reachable and plain and one_host) or stray_password:
        raise error
    return url


def _host(url: SplitResult) -> str:
    return url.netloc.rpartition("@")[2]


def _is_loopback(url: SplitResult) -> bool:
    try:
        address = ip_address(url.hostname or "")
    except ValueError:
        return url.hostname == "localhost"
    return address.is_loopback or address.is_unspecified


def _operator(url: SplitResult) -> str | None:
    kinds = (kind for kind, provider in PROVIDERS.items() if re.fullmatch(provider.hosts, url.hostname or ""))
    return next(kinds, None) if url.scheme == "https" else None


def _first_set(variables: tuple[str, ...], environ: Mapping[str, str]) -> str | None:
    return next((name for name in variables if environ.get(name, "").strip()), None)


def _users_url(provider: Provider, environ: Mapping[str, str]) -> SplitResult | None:
    """The address that the user's environment gives a provider, or else its default one."""
    if not (variable := _first_set(provider.url_variables, environ)):
        return urlsplit(provider.origin) if provider.origin else None
    text = environ[variable].strip()
    if variable == "OLLAMA_HOST" and "://" not in text:  # Ollama's own short forms, such as `gpu` and `:8000`
        host, slash, path = text.partition("/")
        port = "" if re.search(r":\d+$", host) else ":11434"
        text = f"http://{'127.0.0.1' * host.startswith(':')}{host}{port}{slash}{path}"
    return parse_url(text, variable)


def _base_url(spec: MemberSpec, environ: Mapping[str, str]) -> SplitResult:
    provider = PROVIDERS[spec.kind]
    url = _users_url(provider, environ) if spec.base_url is None else parse_url(spec.base_url, f"{spec.id}: base_url")
    if url is None:
        raise InputError(f"{spec.id}: {provider.url_variables[0]} is not set. Set it to your resource's address.")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    if spec.kind == "openai":  # its SDK takes a base URL with the version in it; the others add that themselves
        operator = PROVIDERS[_operator(url) or "openai"]
        path = path if url.path.strip("/") else operator.path
    elif not _VERSIONED.search(path):
        path = path.removesuffix(provider.path.rpartition("/")[0]) + provider.path
    return url._replace(path=path, fragment="")


def _belongs_at(variable: str, url: SplitResult, environ: Mapping[str, str]) -> bool:
    """Whether it is a provider's key, and the address is that provider's own or the one that the user gave it."""
    for kind, provider in PROVIDERS.items():
        if variable in provider.key_variables:
            # Where each customer has a host, a stranger can have one too.
            if provider.origin and _operator(url) == kind:
                return True
            users = _users_url(provider, environ)
            return users is not None and origin_of(users) == origin_of(url)
    return False


def _check_names(spec: MemberSpec, named: tuple[str, ...], foreign: list[str]) -> None:
    for name in named:
        setting = "api_key_env" if name == spec.api_key_env else "${...} in headers"
        if not VARIABLE_NAME.fullmatch(name) or _PASTED_KEY.match(name):
            raise InputError(f"{spec.id}: {setting} takes the name of an environment variable, not the key.")
        if name in foreign and (name.upper() in _GUARDED_VARIABLES or name.upper().startswith("SWARMBENCH_")):
            raise InputError(
                f"{spec.id}: {setting} may not be {name}, which is not meant for this address. "
                "Put this server's key in a variable of its own, and name that."
            )


def _read(variable: str, environ: Mapping[str, str]) -> str:
    value = environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{variable} holds a character that no key has, such as a line break. Set it again.")
    return value


def _key_header(provider: Provider, variable: str, key: str) -> dict[str, str]:
    is_token = variable in provider.key_variables and variable.endswith("_TOKEN")
    return {provider.key_header: key} if provider.key_header and not is_token else {"Authorization": f"Bearer {key}"}


def _standard_headers(kind: str, environ: Mapping[str, str], *, with_account: bool) -> dict[str, str]:
    account = PROVIDERS[kind].account_headers if with_account else {}
    headers = {name: value for name, variable in account.items() if (value := _read(variable, environ))}
    variable = f"{kind.upper()}_CUSTOM_HEADERS"
    lines = (line.partition(":") for line in environ.get(variable, "").splitlines())
    return headers | dict(_header(name, value, variable) for name, colon, value in lines if colon)


def _header_variables(spec: MemberSpec) -> tuple[str, ...]:
    return tuple(name for value in (spec.headers or {}).values() for name in _REFERENCE.findall(value))


def _file_headers(spec: MemberSpec, environ: Mapping[str, str]) -> dict[str, str]:
    return dict(
        _header(name, _REFERENCE.sub(lambda found: _read(found[1], environ), value), f"{spec.id}: headers")
        for name, value in (spec.headers or {}).items()
    )


def _header(name: str, value: str, source: str) -> tuple[str, str]:
    """Named in the case that our own headers have, so that it replaces one of them."""
    name, value = name.strip().lower(), value.strip()
    if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
        raise InputError(f"{source} holds a character that no header has. Write each as `Name: value`, in ASCII.")
    if _TRANSPORT_HEADERS.fullmatch(name):
        raise InputError(f"{source} may not set {name}, which follows from the request. Remove it.")
    return "Authorization" if name == "authorization" else name, value
