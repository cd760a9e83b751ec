"""Which parts of a member's settings are secrets, and those settings as a plan or a dry run may show them."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from swarmbench.errors import InputError
from swarmbench.members.hosted.endpoints import find_endpoint, named_variables
from swarmbench.members.redaction import HIDDEN, Redactor, environment_secrets, forms_of, is_real, url_secrets
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.providers import PROVIDERS

_SECRET_FIELD = re.compile(
    r"((api|access|secret|private|subscription|virtual)[_-]?key|(api|access|auth|bearer|session)[_-]?token"
    r"|secret|password|auth(orization)?|credentials?|cookie)$",
    re.IGNORECASE,
)
_PREFIXED_KEY = re.compile(r"(?<![\w-])(?:sk-|gsk_|xai-|hf_|gh[pousr]_|github_pat_|AIza)(?=[\w-]*[A-Z\d])[\w-]{16,}")
_GENERATED = re.compile(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_KEY_OR_TOKEN = re.compile(r"(key|token)s?$", re.IGNORECASE)


def secrets_of(spec: MemberSpec, environ: Mapping[str, str]) -> list[str | None]:
    """Bad settings are left for whoever calls the member to report."""
    if spec.kind not in PROVIDERS:
        return []
    found: list[str | None] = [environ.get(name, "").strip() for name in named_variables(spec)]
    found += _in_fields(spec.extra, "")
    with suppress(InputError):
        endpoint = find_endpoint(spec, environ)
        found += [endpoint.key, *url_secrets(endpoint.base_url)]
        found += [unquote(part) for part, kind in _path_parts(urlsplit(endpoint.base_url).path, spec) if kind]
        for name, value in endpoint.headers.items():
            if _SECRET_FIELD.search(name) or _KEY_OR_TOKEN.search(name) or _GENERATED.search(value):
                found.append(value.split()[-1] if value else None)  # without a scheme such as `Bearer`
    return found


def shown_url(url: str, spec: MemberSpec) -> str:
    """A sure secret leaves no trace, so that changing it keeps the paid replies.

    What only looks like one may be an id that tells two servers apart, so a little of its digest stays.
    """
    in_variables = [*environment_secrets(), *(os.environ.get(name, "").strip() for name in named_variables(spec))]
    parts = urlsplit(url)
    path = parts.path
    for form in forms_of(filter(is_real, in_variables)):
        path = path.replace(form, HIDDEN)

    def shown(part: str, kind: str | None) -> str:
        if kind == "key or id":
            return f"[hidden:{hashlib.sha256(part.encode()).hexdigest()[:8]}]"
        return HIDDEN if kind else part

    path = "/".join(shown(*each) for each in _path_parts(path, spec))
    return f"{parts.scheme}://{parts.netloc}{Redactor([]).evidence(path)}"


def shown_fields(fields: Any, redactor: Redactor, name: str = "") -> Any:
    """JSON data with its secrets hidden."""
    if isinstance(fields, dict):
        return {redactor.evidence(key): shown_fields(value, redactor, key) for key, value in fields.items()}
    if isinstance(fields, list):
        return [shown_fields(value, redactor, name) for value in fields]
    if isinstance(fields, str):
        return HIDDEN if _is_secret_field(name, fields) else redactor.evidence(fields)
    return fields


def _is_secret_field(name: str, value: str) -> bool:
    return bool(_SECRET_FIELD.search(name) or (_KEY_OR_TOKEN.search(name) and _GENERATED.search(value)))


def _in_fields(fields: Any, name: str) -> Iterator[str]:
    if isinstance(fields, dict):
        for key, value in fields.items():
            yield from _in_fields(value, key)
    elif isinstance(fields, list):
        for value in fields:
            yield from _in_fields(value, name)
    elif isinstance(fields, str):
        yield from [fields, *fields.split()[1:]] if _is_secret_field(name, fields) else _PREFIXED_KEY.findall(fields)


def _path_parts(path: str, spec: MemberSpec) -> Iterator[tuple[str, str | None]]:
    """Each segment of a URL's path, and what it seems to be if it may be a secret."""
    parts = path.split("/")
    for before, part in zip(["", *parts], parts, strict=False):
        is_labelled = re.fullmatch(r"(api[_-]?)?(key|token|secret)s?", before, re.IGNORECASE) and len(part) >= 8
        if part in spec.model_name:
            yield part, None
        elif is_labelled or _PREFIXED_KEY.search(part):
            yield part, "key"
        else:
            yield part, "key or id" if _GENERATED.search(part) else None
