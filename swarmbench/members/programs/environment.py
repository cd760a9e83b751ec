"""A program's environment: the user's own, with the gateway in place of every provider."""

import os
import re
from collections.abc import Iterable, Sequence

from swarmbench.errors import InputError
from swarmbench.members.hosted.endpoints import (
    KEY_VARIABLES,
    KINDS,
    URL_VARIABLES,
    Endpoint,
    named_variables,
    origin_of,
    parse_url,
)
from swarmbench.members.redaction import is_real, url_secrets
from swarmbench.members.secret_settings import secrets_of
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.providers import PROVIDERS

_OF_A_PROVIDER = re.compile(
    r"(OPENAI|AZURE_(OPENAI|API|AI)|ANTHROPIC|CLAUDE|GEMINI|GOOGLE_(GEMINI|GENAI|GENERATIVE_AI|VERTEX)|VERTEXAI"
    r"|OPENROUTER|LITELLM|OLLAMA|GROQ|MISTRAL|COHERE|TOGETHER(AI)?|FIREWORKS|DEEPSEEK|XAI|PERPLEXITY(AI)?|CEREBRAS)_",
    re.IGNORECASE,
)
# Of a provider's variables, those that hold a key, or lead round the gateway. The rest are the program's settings.
_KEY_OR_ROUTE = re.compile(
    r"KEYS?(?![A-Z])|_(TOKEN|SECRET|PASSWORD|CREDENTIALS?|AUTH|HEADERS)(?![A-Z])"
    r"|_(URL|BASE|ENDPOINT|HOST|PROXY)$|_USE_(VERTEX(AI)?|ENTERPRISE|BEDROCK|FOUNDRY)$",
    re.IGNORECASE,
)
_KEY = re.compile(r"(sk-|gsk_|xai-|AIza)[\w-]{16,}")
_WITHHELD = re.compile(
    r"(SWARMBENCH|AWS_BEARER_TOKEN)_.*|GOOGLE_API_KEY|GOOGLE_APPLICATION_CREDENTIALS|CO_API_KEY", re.IGNORECASE
)
# What LiteLLM and LangChain read before the makers' own names.
_OTHER_URL_VARIABLES = {"anthropic": ("ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"), "gemini": ("GEMINI_API_BASE",)}
_GENERIC_URL_VARIABLES = ("BASE_URL", "API_BASE")  # CrewAI reads these for its model, and many tools for themselves
_NO_TELEMETRY = ("OPENAI_AGENTS_DISABLE_TRACING", "CREWAI_DISABLE_TELEMETRY", "PYDANTIC_AI_NO_VERSION_CHECK")
_SHORTEST_SECRET = 8  # a dummy key such as `1` is in many values by chance


def provider_secrets(listed: Sequence[MemberSpec], endpoints: Iterable[Endpoint]) -> list[str]:
    keys = [os.environ.get(name, "").strip() for name in (*KEY_VARIABLES, *_key_variables(listed))]
    in_addresses = [secret for endpoint in endpoints for secret in url_secrets(endpoint.base_url)]
    in_settings = [secret for spec in listed for secret in secrets_of(spec, os.environ) if secret and is_real(secret)]
    return [secret for secret in (*keys, *in_addresses, *in_settings) if secret and len(secret) >= _SHORTEST_SECRET]


def without_providers(listed: Sequence[MemberSpec], endpoints: Sequence[Endpoint]) -> dict[str, str]:
    """A key or an address is withheld under any name, since people copy them into variables of their own."""
    secrets, named = provider_secrets(listed, endpoints), _key_variables(listed)
    addresses = [re.compile(rf"(//|@){re.escape(endpoint.host)}(?![\w.-]|:(?!443|80\b))") for endpoint in endpoints]

    def is_withheld(name: str, value: str) -> bool:
        return bool(
            _WITHHELD.fullmatch(name)
            or name in named
            or (_OF_A_PROVIDER.match(name) and (_KEY_OR_ROUTE.search(name) or _KEY.search(value)))
            or any(secret in value for secret in secrets)
            or any(address.search(value) for address in addresses)
        )

    return {name: value for name, value in os.environ.items() if not is_withheld(name, value)}


def gateway_variables(url: str, token: str, listed: Sequence[MemberSpec] = ()) -> dict[str, str]:
    """These are set, not just removed, so that neither a default nor a .env file can supply a way round the gateway."""
    in_use = {*KINDS, *(spec.kind for spec in listed)}
    variables = dict.fromkeys(_NO_TELEMETRY, "true")
    for kind, provider in PROVIDERS.items():
        if not (provider.origin or kind in in_use or any(map(os.environ.get, provider.url_variables))):
            continue  # it has no default address, and some programs turn to Azure as soon as it has one
        adds_version = provider.dialect != "openai" or not provider.origin  # its SDK does
        names = *provider.url_variables, *_OTHER_URL_VARIABLES.get(kind, ())
        variables |= dict.fromkeys(names, url.removesuffix("/v1") if adds_version else url)
        if kind in in_use or not provider.origin:
            key = token if kind in KINDS else f"{token}.{kind}"  # they share a dialect, so only this tells them apart
            variables |= {name: key for name in provider.key_variables if name.endswith("_KEY") or name in os.environ}
    variables |= {name: url for name in _GENERIC_URL_VARIABLES if _serves_models(os.environ.get(name, ""), listed)}
    unproxied = ",".join(filter(None, (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1")))
    return variables | dict.fromkeys(("no_proxy", "NO_PROXY"), unproxied)


def _serves_models(url: str, listed: Sequence[MemberSpec]) -> bool:
    """Whether it is at a provider's host or a member's."""
    if not (origin := _origin(url)):
        return False
    given = [*map(os.environ.get, URL_VARIABLES), *(spec.base_url for spec in listed)]
    return origin in map(_origin, filter(None, given)) or any(
        origin == each.origin or re.fullmatch(f"https://({each.hosts})", origin) for each in PROVIDERS.values()
    )


def _origin(url: str) -> str | None:
    try:
        return origin_of(parse_url(url, "")).replace("//localhost", "//127.0.0.1")
    except InputError:
        return None


def _key_variables(listed: Sequence[MemberSpec]) -> list[str]:
    return [name for spec in listed for name in named_variables(spec)]
