"""From members as their owner describes them to members that can be recorded and called."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from swarmbench.calls import Reply
from swarmbench.errors import InputError
from swarmbench.members import local
from swarmbench.members.functions import Function, load_function
from swarmbench.members.hosted.consent import command_to_agree, lacking_consent, require_consent
from swarmbench.members.hosted.default_caps import default_cap
from swarmbench.members.hosted.dialects import describe_request
from swarmbench.members.hosted.endpoints import Endpoint, find_endpoint, require_key
from swarmbench.members.hosted.prices import list_price
from swarmbench.members.local.defaults import open_manners
from swarmbench.members.programs.program import Program, Script
from swarmbench.members.redaction import Redactor, remember
from swarmbench.members.secret_settings import secrets_of, shown_fields, shown_url
from swarmbench.members.user_files import folder_matches
from swarmbench.plan.member import Member, MemberSpec, Settings
from swarmbench.plan.prompts import default_template
from swarmbench.plan.providers import PROVIDERS
from swarmbench.plan.split import Split

_COMMON = {"id", "model", "weight", "price", "samples"}
_PROGRAM = {"id", "weight", "samples", "timeout", "on_failure"}
_SAMPLING = {"system", "temperature", "max_tokens"}
_HOSTED = {"base_url", "api_key_env", "headers", "extra", "max_tokens_field", "timeout"}
_SETTINGS = {
    "recorded": {"id", "weight"},
    "program": _PROGRAM | {"command", "gateway"},
    "url": _PROGRAM | {"url"},
    "python": _COMMON,
    "hf": _COMMON | _SAMPLING | {"mode", "revision", "top_p"},
    **dict.fromkeys(PROVIDERS, _COMMON | _SAMPLING | _HOSTED),
}
MODEL_PREFIXES = tuple(f"{kind}/" for kind, settings in _SETTINGS.items() if "model" in settings)


@dataclass(frozen=True)
class Callee:
    """A member that may be called. Only the user's own files and options ever make one."""

    member: Member
    spec: MemberSpec
    endpoint: Endpoint | None = None
    function: Function | None = None
    program: Program | None = None
    checker: Script | None = None

    @property
    def script(self) -> Script | None:
        """What it runs, if it is a program on this machine."""
        return self.program.script if self.program else None

    def is_unchanged(self, files: Mapping[str, str] | None) -> bool:
        """Whether the user's files that a function or program once read are still the same.

        None stands for a record from before those were noted. It will do only for a function that is not
        seen to use any; nothing shows what a program reads until it has run.
        """
        if self.function:
            return not self.function.files.seen() if files is None else self.function.files.match(files)
        if script := self.script or self.checker:
            return files is not None and folder_matches(script.folder, files)
        return True

    def without_secrets(self, reply: Reply) -> Reply:
        text = reply.text and self._redactor.evidence(reply.text)
        return reply if text is reply.text else msgspec.structs.replace(reply, text=text)

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor([])


def public_model(spec: MemberSpec) -> str | None:
    """The model's name, with a local folder's path cut down to its last part."""
    return f"hf/{folder.name}" if (folder := local.folder_of(spec)) else spec.model


def check_settings(spec: MemberSpec) -> None:
    """A setting that would have no effect is refused, since its owner believes that it has one.

    The entry's secrets are remembered here, since one that is then left out of the run has them too.
    """
    remember(secrets_of(spec, os.environ))
    if spec.model and not (spec.model.startswith(MODEL_PREFIXES) and spec.model_name):
        raise InputError(f"`{spec.model}` is not a model; start its name with one of {', '.join(MODEL_PREFIXES)}")
    if useless := sorted(msgspec.to_builtins(spec).keys() - _SETTINGS[spec.kind]):
        raise InputError(f"`{useless[0]}` has no effect on the {spec.kind} member `{spec.id}`; remove it")
    if spec.kind == "hf" and not spec.temperature and (spec.top_p or (spec.samples or 1) > 1):
        raise InputError(f"`{spec.id}` always takes the likeliest token, so it cannot sample; give it a `temperature`")


def describe(spec: MemberSpec, template: str | None, split: Split, *, needs_prose: bool) -> Callee:
    """Fill in the defaults. Nothing is imported or contacted."""
    endpoint = None
    if spec.kind == "hf":
        spec = open_manners(spec, split, needs_prose=needs_prose)[0].of(spec)
    elif spec.kind in PROVIDERS:
        spec = msgspec.structs.replace(spec, max_tokens=spec.max_tokens or default_cap(spec))
        endpoint = find_endpoint(spec, os.environ)
        describe_request(spec, endpoint, "")  # refuses extras that it could not send
    redactor = Redactor([])
    shared: dict[str, Any] = {name: getattr(spec, name) for name in Settings.__struct_fields__} | {
        "model": public_model(spec),
        "weight": spec.weight or 1.0,
        "base_url": shown_url(endpoint.public_url, spec) if endpoint and not endpoint.official else None,
        "system": shown_fields(spec.system, redactor),
        "extra": shown_fields(spec.extra, redactor),
    }
    return Callee(Member(**shared, prompt=template or default_template(split.scoring, spec.mode)), spec, endpoint)


def pin(callee: Callee, folders: Sequence[Path]) -> Callee:
    """Find out exactly which code or weights will answer, and at what price."""
    spec, function = callee.spec, None
    if not spec.model:  # a program, whose digest is known already
        return callee
    if callee.endpoint:
        spec = msgspec.structs.replace(spec, price=spec.price or list_price(spec, callee.endpoint))
    elif spec.kind == "hf":
        spec = msgspec.structs.replace(spec, revision=local.pin(spec))
    else:
        function = load_function(spec.model_name, folders)
        spec = msgspec.structs.replace(spec, revision=function.revision)
    member = msgspec.structs.replace(callee.member, revision=spec.revision, price=spec.price)
    return Callee(member, spec, callee.endpoint, function, callee.program)


def key_routes(callees: Mapping[str, Callee]) -> list[str]:
    """Which variable goes to which host, and what the user has yet to agree to."""
    endpoints = _endpoints(callees)
    routes = [
        f"{variable} goes to {each.host}."
        for each in endpoints
        for variable in list(filter(None, (each.key_variable, *each.header_variables))) or ["No key"]
    ]
    if pairs := lacking_consent(endpoints):
        routes.append(f"A run will need your consent first: {command_to_agree(pairs)}")
    return list(dict.fromkeys(routes))


def require_keys(callees: Mapping[str, Callee], member: str) -> None:
    """Raise InputError unless a call to this member would have every key that it needs.

    Consent is checked for all the members at once, so that a refusal comes before anything is paid for.
    """
    require_consent(_endpoints(callees))
    program = callees[member].program
    for callee in map(callees.__getitem__, program.reaches if program else [member]):
        if callee.endpoint:
            require_key(callee.spec, callee.endpoint)


def _endpoints(callees: Mapping[str, Callee]) -> list[Endpoint]:
    return [callee.endpoint for callee in callees.values() if callee.endpoint]
