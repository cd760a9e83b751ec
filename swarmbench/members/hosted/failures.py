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
from swarmbench.errors import StoppedError
from swarmbench.members.hosted import caps
from swarmbench.members.hosted.documents import as_list, as_text, dig, parse

# `crowded`: the calls on the wire do not fit in the server together. `wrong_api`: the model takes only Responses.
Kind = Literal["outage", "timeout", "rate_limit", "crowded", "wrong_api", "fatal"]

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
    r"|longer than the model's context length|input token count.{,20} exceeds|context_window_exceeded"
    r"|`max_new_tokens` must be <=|reduce the length of the messages|exceeded model token limit",
    re.I,
)
_BLOCKED = re.compile(
    r"content_filter|content_policy_violation|blocked by content filtering"
    r"|flagged as potentially violating|input was flagged|(bio|cyber|misalignment)_policy"
    r"|invalid_prompt.{,400}(safety|flagged|polic)|Content Exists Risk|data_?inspection_?failed",
    re.I | re.S,
)
_WRONG_KEY = re.compile(r"API[ _]key|authenticat|unauthorized", re.I)
_WRONG_API = re.compile(
    r"only supported in (the )?/?v1/responses|not a chat model|unsupported_api_for_model"
    r"|chatCompletion operation does not work|requested operation is unsupported",
    re.I,
)
_RATE_LIMIT = re.compile(r"rate[ _-]?limit|too many requests|per min", re.I)
_OVER_RATE_LIMIT = re.compile(r"Request too large.{,200}(per min|TPM)", re.I)  # however long it waits
_OUTAGE = re.compile(r"overloaded|unavailable|capacity", re.I)
_GENERAL_CAUSES = (_WRONG_KEY, _RATE_LIMIT, _QUOTA_CODE, _QUOTA_MESSAGE, _OUTAGE)  # whatever the status
_CROWDED = "Context size has been exceeded"  # llama-server, whose slots share one cache
_CUT_OFF = "max_tokens or model output limit was reached"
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
    "invalid_prompt": 400,
    "request_too_large": 413,
    "overloaded_error": 529,
}


@dataclass(frozen=True)
class Failure:
    kind: Kind
    cause: str  # our words, which follow the server's name
    mend: str = CHECK_SERVER
    said: str = ""  # the server's words, not yet redacted
    hint: float | None = None  # seconds that the server asked us to wait
    may_be_billed: bool = False  # the model may have done the work
    may_be_the_prompt: bool = False  # it does not say that the account, the load or the network is the cause


class CallError(StoppedError):
    """A call was given up."""

    def __init__(self, member: str, cause: str, mend: str, failure: Failure) -> None:
        super().__init__(f"{member}: {cause}. {mend}.")
        self.cause, self.failure = cause, failure


class FailedCallError(StoppedError):
    """The member answers other prompts, and never this one. A run may go on, with `reply` in the call's place."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


def embedded_error(document: Any) -> Any:
    """The error in a reply with status 200, which gateways send once generation has begun."""
    return dig(document, "error") or dig(document, "choices", 0, "error")


def classify(
    status: int, headers: Mapping[str, str], body: bytes, document: Any, size: caps.Size
) -> Reply | Failure | caps.Refit:
    error = embedded_error(document) or dig(document, 0, "error") or document
    upstream = _upstream_error(error)
    message, codes = ": ".join(filter(None, map(_message, (error, upstream)))), [*_codes(error), *_codes(upstream)]
    said = message or body[:4000].decode(errors="replace")  # only to show: a whole body may quote the prompt
    cause, has_begun = f"answered {status}", 200 <= status < 300
    if has_begun:
        status, cause = _embedded_status(error, codes), "reported an error"
    hint, words = wait_hint(headers, error), " ".join([*codes, message[:4000]])

    if 300 <= status < 400:
        return Failure("fatal", f"{cause}, a redirect, which is never followed", "Give the final base URL")
    # The quota that OpenRouter has with a provider is not the user's, and the next try may go to another.
    if _is_out_of_quota(status, error, _codes(error), _message(error), hint):
        return Failure("fatal", "has no quota left", "Add credit or wait for the quota to renew", said, hint)
    if status in (413, 429) and _OVER_RATE_LIMIT.search(message):
        return Failure("fatal", cause, "Lower max_tokens in the member's settings, or get a higher rate limit", said)
    if status in (400, 404) and _WRONG_API.search(words):
        return Failure("wrong_api", cause, "Check that the model takes chat completions or Responses", said)
    if status >= 500 and _CROWDED in message:
        return Failure("crowded", cause, "Give the server a larger context", said, may_be_the_prompt=True)
    if status in (400, 403, 413, 422) and (result := _prompt_result(status, error, words, size)):
        return result

    is_general = bool(hint) or any(each.search(words) for each in _GENERAL_CAUSES)
    in_doubt = status in (400, 403, 413, 422, 451, 500, 502, 504, 524) and not is_general
    if not _should_retry(status, headers):
        return Failure("fatal", cause, _mend(status, said), said, may_be_the_prompt=in_doubt)
    if status == 429 or (status in (402, 503, 529) and hint):
        return Failure("rate_limit", cause, "Wait, or lower --concurrency", said, hint)
    may_be_billed = status in (504, 524) or (has_begun and status not in (503, 529))
    return Failure("outage", cause, CHECK_SERVER, said, hint, may_be_billed, in_doubt)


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


def _upstream_error(error: Any) -> Any:
    """What the model's own server told OpenRouter."""
    raw = dig(error, "metadata", "raw")
    document = parse(raw.encode(errors="replace")) or raw if isinstance(raw, str) else raw
    return dig(document, "error") or dig(document, 0, "error") or document


def _codes(error: Any) -> list[str]:
    paths = [("code",), ("type",), ("details", "error_code"), ("metadata", "error_type")]
    return [code for path in paths if (code := as_text(dig(error, *path)))]


def _embedded_status(error: Any, codes: list[str]) -> int:
    code = str(dig(error, "code"))
    if re.fullmatch("[45][0-9][0-9]", code):
        return int(code)
    if _BLOCKED.search(" ".join(codes)):
        return 400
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


def _prompt_result(status: int, error: Any, words: str, size: caps.Size) -> Reply | caps.Refit | None:
    if _BLOCKED.search(words) or dig(error, "metadata", "flagged_input"):
        return Reply(why="refused")
    if status == 403 or _RATE_LIMIT.search(words):
        return None
    if _CUT_OFF in words:
        return Reply(why="truncated")
    if refit := caps.within_model(words, size):
        return refit
    if status != 413 and not _TOO_LONG.search(words):
        return None
    return caps.within_context(words, size) or Reply(why="too_long", input_tokens=0, output_tokens=0)


def _should_retry(status: int, headers: Mapping[str, str]) -> bool:
    by_status = status in (402, 408, 409, 429) or status >= 500
    return {"true": True, "false": False}.get(headers.get("x-should-retry", ""), by_status)


def _mend(status: int, said: str) -> str:
    if _WRONG_KEY.search(said):  # Gemini reports a bad key as 400
        return _CHECK_KEY
    return _MENDS.get(status, CHECK_SERVER if status >= 500 else _CHECK_SETTINGS)
