"""What a failed request means: a result, something to wait for, or the end of the run.

An outage that is scored as a wrong answer invents uplift, so an error is a result only when the server says,
in words known here, that the prompt was the cause.
"""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

from swarmbench.calls import Reply
from swarmbench.members.hosted.documents import as_list, as_text, dig

Kind = Literal["outage", "timeout", "rate_limit", "fatal"]

CHECK_SERVER = "Check the server and its address"
_CHECK_KEY = "Check {key}"  # the client fills in the variable
_CHECK_SETTINGS = "Check the member's settings"
_MENDS = {401: _CHECK_KEY, 403: _CHECK_KEY, 404: "Check the model's name and the base URL"}

_QUOTA_CODE = re.compile(
    r"insufficient_quota|credit_balance_exhausted|_spend_limit_(exceeded|reached)|usage_limit_exceeded"
)
_QUOTA_MESSAGE = re.compile(r"credit balance|API usage limits|spend(ing)? (limit|cap)|per[ -]day", re.I)
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|request_too_large|string_above_max_length"
    r"|(prompt|input) is too long|maximum (context|prompt|model) length|context length is only"
    r"|exceeds? (the )?(available |model's )?context (size|window|length|limit)"
    r"|longer than the model's context length|input token count.{,20} exceeds",
    re.I,
)
_BLOCKED = re.compile(
    r"content_filter|content_policy_violation|blocked by content filtering"
    r"|flagged as potentially violating|input was flagged",
    re.I,
)
_CUT_OFF = "max_tokens or model output limit was reached"
_CONTEXT_SIZE = re.compile(r"context length (?:is|of) (?:only )?(\d{1,9})")
_PROMPT_SIZE = re.compile(r"\b(\d{1,9}) (?:in the messages|of text input|input tokens|tokens from the input)")
_STATUS_OF_CODE = {
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
    "context_length_exceeded": 400,
    "invalid_request_error": 400,
}


@dataclass(frozen=True)
class Failure:
    kind: Kind
    cause: str  # our words, which follow the server's name
    mend: str = CHECK_SERVER
    said: str = ""  # the server's words, not yet redacted
    hint: float | None = None  # seconds that the server asked us to wait
    may_be_billed: bool = False  # the model may have done the work


def embedded_error(document: Any) -> Any:
    """The error in a reply with status 200, which gateways send once generation has begun."""
    return dig(document, "error") or dig(document, "choices", 0, "error")


def classify(status: int, headers: Mapping[str, str], body: bytes, document: Any, max_tokens: int) -> Reply | Failure:
    error = embedded_error(document) or dig(document, 0, "error") or document
    message, codes = _message(error), _codes(error)
    said = message or body[:4000].decode(errors="replace")  # only to show: a whole body may quote the prompt
    cause = f"answered {status}"
    if 200 <= status < 300:
        status, cause = _embedded_status(error, codes), "reported an error"
    hint = wait_hint(headers, error)

    if 300 <= status < 400:
        return Failure("fatal", f"{cause}, a redirect, which is never followed", "Give the final base URL")
    if _is_out_of_quota(status, error, codes, message, hint):
        return Failure("fatal", "has no quota left", "Add credit or wait for the quota to renew", said)
    if status in (400, 403, 413, 422) and (result := _prompt_result(status, error, codes, message, max_tokens)):
        return result
    if not _should_retry(status, headers):
        return Failure("fatal", cause, _mend(status, said), said)
    if status == 429 or (status in (402, 503, 529) and hint):
        return Failure("rate_limit", cause, "Wait, or lower --concurrency", said, hint)
    return Failure("outage", cause, CHECK_SERVER, said, hint, may_be_billed=status in (504, 524))


def wait_hint(headers: Mapping[str, str], error: Any) -> float | None:
    retry_after = headers.get("Retry-After", "")
    delays = [as_text(dig(detail, "retryDelay")) or "" for detail in as_list(dig(error, "details"))]
    hints = [
        _number(headers.get("retry-after-ms", "")) / 1000,
        _number(retry_after),
        _seconds_until(retry_after),
        *(_number(delay.removesuffix("s")) for delay in delays),
    ]
    return next((hint for hint in hints if 0 <= hint < math.inf), None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _seconds_until(http_date: str) -> float:
    try:
        return mktime_tz(date) - time.time() if (date := parsedate_tz(http_date)) else math.nan
    except (ValueError, OverflowError):
        return math.nan


def _message(error: Any) -> str:
    return as_text(error) or as_text(dig(error, "message")) or as_text(dig(error, "detail")) or ""


def _codes(error: Any) -> list[str]:
    paths = [("code",), ("type",), ("details", "error_code"), ("metadata", "error_type")]
    return [code for path in paths if (code := as_text(dig(error, *path)))]


def _embedded_status(error: Any, codes: list[str]) -> int:
    code = str(dig(error, "code"))
    if re.fullmatch("[45][0-9][0-9]", code):
        return int(code)
    return next((_STATUS_OF_CODE[code] for code in codes if code in _STATUS_OF_CODE), 502)


def _is_out_of_quota(status: int, error: Any, codes: list[str], said: str, hint: float | None) -> bool:
    if status == 402:
        return hint is None  # with a hint, OpenRouter means that too much is in flight
    details = as_list(dig(error, "details"))
    violations = [violation for detail in details for violation in as_list(dig(detail, "violations"))]
    return (
        any(_QUOTA_CODE.search(code) for code in codes)
        or any("PerDay" in str(dig(violation, "quotaId")) for violation in violations)
        or (status in (400, 429) and bool(_QUOTA_MESSAGE.search(said)))
    )


def _prompt_result(status: int, error: Any, codes: list[str], said: str, max_tokens: int) -> Reply | Failure | None:
    words = " ".join([*codes, said])
    if _BLOCKED.search(words) or dig(error, "metadata", "flagged_input"):
        return Reply(why="refused")
    if status == 403:
        return None
    if _CUT_OFF in words:
        return Reply(why="truncated")
    if not _TOO_LONG.search(words):
        return None
    if _cap_is_to_blame(said, max_tokens):
        return Failure("fatal", "has no room for so long a reply", "Lower the member's max_tokens", said)
    return Reply(why="too_long", input_tokens=0, output_tokens=0)


def _cap_is_to_blame(said: str, max_tokens: int) -> bool:
    """Servers count the output cap against the context, so too large a cap makes every prompt "too long"."""
    context, prompt = _CONTEXT_SIZE.search(said), _PROMPT_SIZE.search(said)
    return bool(context and prompt and int(prompt[1]) < min(int(context[1]), max_tokens))


def _should_retry(status: int, headers: Mapping[str, str]) -> bool:
    by_status = status in (402, 408, 409, 429) or status >= 500
    return {"true": True, "false": False}.get(headers.get("x-should-retry", ""), by_status)


def _mend(status: int, said: str) -> str:
    if "API key" in said:  # Gemini reports a bad key as 400
        return _CHECK_KEY
    return _MENDS.get(status, CHECK_SERVER if status >= 500 else _CHECK_SETTINGS)
