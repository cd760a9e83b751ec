"""A member, as its owner describes it and as a plan records it."""

from typing import Any, Literal

from swarmbench.schema import Amount, Name, PositiveAmount, PositiveCount, SparseRecord

Mode = Literal["generate", "letter", "text"]


class Price(SparseRecord, frozen=True):
    """Dollars for a million tokens. Cached tokens cost the same as other input unless given."""

    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None


class Settings(SparseRecord, frozen=True, kw_only=True):
    """What both forms of a member have. A member with no model has recorded answers."""

    id: Name | None = None
    model: Name | None = None
    weight: PositiveAmount | None = None
    system: str | None = None
    temperature: Amount | None = None
    max_tokens: PositiveCount | None = None
    mode: Mode | None = None
    revision: str | None = None
    base_url: str | None = None
    extra: dict[str, Any] | None = None
    price: Price | None = None

    @property
    def kind(self) -> str:
        return self.model.partition("/")[0] if self.model else "recorded"

    @property
    def model_name(self) -> str:
        return self.model.partition("/")[2] if self.model else ""


class MemberSpec(Settings, frozen=True, kw_only=True):
    """An entry of a swarm file. It may hold local paths and credentials, so it is never stored."""

    api_key_env: Name | None = None
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    timeout: PositiveAmount | None = None


class Member(Settings, frozen=True, kw_only=True):
    """An entry of a plan: every default filled in, and nothing private."""

    id: Name
    weight: PositiveAmount
    prompt: str | None = None
