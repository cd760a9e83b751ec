"""A program's environment: the user's own, with the gateway in place of every provider."""

import os
import re
from collections.abc import Iterable, Sequence

from swarmbench.members.hosted.endpoints import KEY_VARIABLES, URL_VARIABLES, Endpoint, named_variables
from swarmbench.members.redaction import is_real, url_secrets
from swarmbench.members.secret_settings import secrets_of
from swarmbench.plan.member import MemberSpec

_WITHHELD = re.compile(
    r"(SWARMBENCH|OPENAI|AZURE_(OPENAI|API|AI)|ANTHROPIC|CLAUDE|GEMINI|GOOGLE_(GEMINI|GENAI)|VERTEXAI|AWS_BEARER_TOKEN"
    r"|OPENROUTER|LITELLM|OLLAMA|GROQ|MISTRAL|COHERE|TOGETHER(AI)?|FIREWORKS|DEEPSEEK|XAI|PERPLEXITY(AI)?|CEREBRAS)_.*"
    r"|GOOGLE_API_KEY|GOOGLE_APPLICATION_CREDENTIALS|CO_API_KEY",
    re.IGNORECASE,
)
# Set rather than removed, so that neither a default nor a .env file can supply a way round the gateway.
_TO_THE_GATEWAY = (*URL_VARIABLES, "BASE_URL", "API_BASE")
_NO_TELEMETRY = {"OPENAI_AGENTS_DISABLE_TRACING": "true", "CREWAI_DISABLE_TELEMETRY": "true"}
_SHORTEST_SECRET = 8  # a dummy key such as `1` is in many values by chance


def provider_secrets(listed: Sequence[MemberSpec], endpoints: Iterable[Endpoint]) -> list[str]:
    keys = [os.environ.get(name, "").strip() for name in (*KEY_VARIABLES, *_key_variables(listed))]
    in_addresses = [secret for endpoint in endpoints for secret in url_secrets(endpoint.base_url)]
    in_settings = [secret for spec in listed for secret in secrets_of(spec, os.environ) if secret and is_real(secret)]
    return [secret for secret in (*keys, *in_addresses, *in_settings) if secret and len(secret) >= _SHORTEST_SECRET]


def without_providers(listed: Sequence[MemberSpec], endpoints: Sequence[Endpoint]) -> dict[str, str]:
    """A key or an address is withheld under any name, since people copy them into variables of their own."""
    addresses = [f"{start}{endpoint.host}" for endpoint in endpoints for start in ("//", "@")]
    telltales = [*provider_secrets(listed, endpoints), *addresses]
    named = _key_variables(listed)
    return {
        name: value
        for name, value in os.environ.items()
        if not (_WITHHELD.fullmatch(name) or name in named or any(telltale in value for telltale in telltales))
    }


def gateway_variables(url: str, token: str) -> dict[str, str]:
    unproxied = ",".join(filter(None, (os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1")))
    return {
        **dict.fromkeys(_TO_THE_GATEWAY, url),
        **dict.fromkeys(("no_proxy", "NO_PROXY"), unproxied),
        **_NO_TELEMETRY,
        "OPENAI_API_KEY": token,
    }


def _key_variables(listed: Sequence[MemberSpec]) -> list[str]:
    return [name for spec in listed for name in named_variables(spec)]
