"""The hosted providers, by the word that starts a model's name."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Provider(NamedTuple):
    origin: str | None  # None where each customer has an address of their own
    path: str  # what follows the origin in a base URL
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]
    hosts: str  # a pattern for the hosts that it runs
    priced_as: str | None  # its id in genai-prices
    dialect: Literal["openai", "anthropic", "gemini"] = "openai"
    key_header: str | None = None  # by default, a key goes as a bearer token
    account_headers: Mapping[str, str] = {}  # the variable for each header that goes with the standard key


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com",
        "/v1",
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        ("OPENAI_API_KEY",),
        r"([a-z]{2}\.)?api\.openai\.com",
        "openai",
        account_headers={"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"},
    ),
    "anthropic": Provider(
        "https://api.anthropic.com",
        "/v1",
        ("ANTHROPIC_BASE_URL",),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        r"api\.anthropic\.com",
        "anthropic",
        dialect="anthropic",
        key_header="x-api-key",
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com",
        "/v1beta",
        ("GOOGLE_GEMINI_BASE_URL", "GEMINI_BASE_URL"),
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        r"generativelanguage\.googleapis\.com",
        "google",
        dialect="gemini",
        key_header="x-goog-api-key",
    ),
    "azure": Provider(
        None,
        "/openai/v1",
        ("AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"),
        ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        r"[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us)",
        "azure",
        key_header="api-key",
    ),
    "deepseek": Provider(
        "https://api.deepseek.com",
        "/v1",
        ("DEEPSEEK_BASE_URL", "DEEPSEEK_API_BASE"),
        ("DEEPSEEK_API_KEY",),
        r"api\.deepseek\.com",
        "deepseek",
    ),
    "groq": Provider(
        "https://api.groq.com",
        "/openai/v1",
        ("GROQ_BASE_URL", "GROQ_API_BASE"),
        ("GROQ_API_KEY",),
        r"api\.groq\.com",
        "groq",
    ),
    "mistral": Provider(
        "https://api.mistral.ai",
        "/v1",
        ("MISTRAL_BASE_URL", "MISTRAL_API_BASE"),
        ("MISTRAL_API_KEY",),
        r"api\.([a-z]{2}\.)?mistral\.ai",
        "mistral",
    ),
    "ollama": Provider(
        "http://127.0.0.1:11434", "/v1", ("OLLAMA_HOST", "OLLAMA_BASE_URL"), ("OLLAMA_API_KEY",), r"ollama\.com", None
    ),
    "openrouter": Provider(
        "https://openrouter.ai",
        "/api/v1",
        ("OPENROUTER_BASE_URL", "OPENROUTER_API_BASE"),
        ("OPENROUTER_API_KEY",),
        r"([a-z]{2}\.)?openrouter\.ai",
        "openrouter",
    ),
    "together": Provider(
        "https://api.together.ai",
        "/v1",
        ("TOGETHER_BASE_URL",),
        ("TOGETHER_API_KEY",),
        r"api\.together\.(ai|xyz)",
        "together",
    ),
    "xai": Provider(
        "https://api.x.ai", "/v1", ("XAI_BASE_URL", "XAI_API_BASE"), ("XAI_API_KEY",), r"([\w-]+\.)?api\.x\.ai", "x-ai"
    ),
}
