"""A member, as its owner describes it and as a plan records it."""

from typing import Annotated, Any, Literal

import msgspec

from swarmbench.calls import Question
from swarmbench.plan.price import Price
from swarmbench.plan.providers import PROVIDERS
from swarmbench.protocols.outsiders import Command, OnFailure
from swarmbench.schema import Amount, Name, PositiveAmount, PositiveCount, SparseRecord

Mode = Literal["generate", "letter", "text"]

_FRAMING_TOKENS = 32  # role markers and the like, around each request


class Settings(SparseRecord, frozen=True, kw_only=True):
    """What both forms of a member have. A member with no model has recorded answers."""

    id: Name | None = None
    model: Name | None = None
    weight: PositiveAmount | None = None
    system: str | None = None
    temperature: Amount | None = None
    top_p: Annotated[float, msgspec.Meta(gt=0, le=1)] | None = None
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

    @property
    def dialect(self) -> str | None:
        return PROVIDERS[self.kind].dialect if self.kind in PROVIDERS else None


class MemberSpec(Settings, frozen=True, kw_only=True):
    """An entry of a swarm file. It may hold local paths and credentials, so it is never stored."""

    api_key_env: Name | None = None
    headers: dict[str, str] | None = None
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    timeout: PositiveAmount | None = None
    samples: PositiveCount | None = None  # so many seats
    command: Command | None = None
    url: Name | None = None
    gateway: bool | None = None  # false for a program that calls its providers by itself
    on_failure: OnFailure | None = None

    @property
    def kind(self) -> str:
        return "url" if self.url else "program" if self.command is not None else super().kind

    @property
    def is_called(self) -> bool:
        return self.kind != "recorded"


class Member(Settings, frozen=True, kw_only=True):
    """An entry of a plan: every default filled in, and nothing private."""

    id: Name
    weight: PositiveAmount
    prompt: str | None = None
    solo_program: str | None = None  # the digest of the program through which it answers alone
    sample_of: Name | None = None  # the model, where recorded answers are one of its several samples
    # For a program:
    gateway: Literal[False] | None = None  # its calls are not seen
    timeout: PositiveAmount | None = None
    on_failure: OnFailure | None = None

    @property
    def runs_program(self) -> bool:
        return self.kind in ("external", "program", "url") or self.solo_program is not None

    @property
    def relays(self) -> bool:
        """Whether it is a program whose calls go through the gateway."""
        return self.runs_program and self.gateway is None

    @property
    def is_free(self) -> bool:
        return self.price is not None and self.price.is_free

    @property
    def scores_options(self) -> bool:
        return self.mode in ("letter", "text")

    @property
    def temperature_sent(self) -> object:
        """`extra` may set one too, as most dialects or as Gemini spells it."""
        extra = self.extra or {}
        nested = extra.get("generationConfig")
        return (nested if isinstance(nested, dict) else extra).get("temperature", self.temperature)

    @property
    def can_be_sampled(self) -> bool:
        """Whether asking again may bring another reply. A function is taken to, since nothing shows otherwise."""
        return bool(self.model) and self.temperature_sent != 0 and (self.kind != "hf" or bool(self.temperature))

    @property
    def sameness(self) -> bytes:
        """Equal for the samples of one model: copies of a member, or recorded answers that say so."""
        if not self.model:
            return msgspec.json.encode([self.sample_of or self.id, self.sample_of is None])
        return msgspec.json.encode(msgspec.structs.replace(self.identity(), id=""), order="sorted")

    @property
    def counts_tokens(self) -> bool:
        return self.scores_options or self.max_tokens is not None

    def most_output_tokens(self, question: Question) -> int:
        return min(filter(None, (self.max_tokens, question.max_tokens))) if self.max_tokens else 0

    def most_dollars(self, question: Question) -> float:
        """The most that a call can cost; zero if the price is unknown."""
        if self.price is None:
            return 0.0
        return self.price.at_most(float(self.most_input_tokens(question)), self.most_output_tokens(question))

    def most_input_tokens(self, question: Question) -> int:
        """No tokenizer makes more than one token of a byte."""
        parts = [question.prompt, self.system or "", *(question.choices or () if self.mode == "text" else ())]
        extras = len(msgspec.json.encode(self.extra)) if self.extra else 0
        return len("".join(parts).encode()) + extras + _FRAMING_TOKENS

    def identity(self) -> "Member":
        """The member without what cannot change its replies."""
        return msgspec.structs.replace(self, weight=1.0, price=None)
