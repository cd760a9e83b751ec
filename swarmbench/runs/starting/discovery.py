"""Running a program once with no member known, to find the models and roles that it uses."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from swarmbench.calls import Reply
from swarmbench.errors import InputError
from swarmbench.members.callees import Callee, describe, key_routes, pin, require_keys
from swarmbench.members.hosted.client import Client, HostedModel
from swarmbench.members.hosted.endpoints import KINDS
from swarmbench.members.loop import LoopThread
from swarmbench.members.programs.backend import ProgramBackend
from swarmbench.members.programs.endings import DiedError, NoCallError
from swarmbench.members.programs.program import Program, Script, find_script
from swarmbench.members.programs.relay import CallReceipt, Relay, RelayedRequest
from swarmbench.members.programs.requests import Incoming
from swarmbench.members.programs.roles import Role
from swarmbench.members.programs.scratch import Scratch
from swarmbench.members.programs.snapshot import Snapshot
from swarmbench.members.programs.writings import dotenv_secrets
from swarmbench.members.redaction import Redactor
from swarmbench.members.spending import Spending
from swarmbench.plan import external
from swarmbench.plan.document import MisfitError
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.prompts import solo_call
from swarmbench.plan.providers import PROVIDERS
from swarmbench.plan.register import check_name
from swarmbench.plan.split import Split
from swarmbench.plan.swarm_file import SwarmFile
from swarmbench.protocols.outsiders import Command, External
from swarmbench.runs.drafting import draft_plan
from swarmbench.runs.membership import Membership, Wishes
from swarmbench.runs.options import Options
from swarmbench.store.database import Store
from swarmbench.store.run import StoredRun

_ANY_MODEL = "(any model)"  # it stands for a provider until a request names one, and lists models and embeds
_AT_ONCE = 16
_KEY = re.compile(r"(?<![A-Za-z0-9])(sk-|gsk_|xai-|AIza)(?=[\w-]*\d)[\w-]{20,}")


@dataclass(frozen=True)
class Discovery:
    item: str
    reply: Reply
    calls: Counter[tuple[str, str | None]]  # by model and role, in the order of their first
    roles: dict[str, str]  # to declare: none unless they tell calls apart
    embeddings: dict[str, str]  # the dialect of each embedding model that no member's address would serve
    addresses: list[str]  # the variables that give a member's provider another address than its own

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(model for model, _ in self.calls))


def find_program(program: str, folder: Path) -> tuple[Command, Script]:
    """It runs from the current folder, as it would in a shell, unless its files are rather in `folder`."""
    if os.name != "posix":
        raise InputError("--program: a program needs process groups; run it on Linux, macOS or WSL 2")
    scripts, misfits = [], []
    for place in (Path.cwd(), folder.resolve()):
        try:
            scripts.append(find_script("--program", program, place, place=f"here or in `{folder}`"))
        except MisfitError as misfit:
            misfits.append(misfit)
    if not scripts:
        raise InputError(str(misfits[0]))
    script = max(
        scripts, key=lambda each: sum(path.parent.resolve().is_relative_to(each.folder) for path in each.named)
    )
    secret = Redactor(dotenv_secrets(script.folder)).find(os.fsencode(program))
    if secret or _KEY.search(program):
        problem = f"holds {secret or 'what looks like a key'}, which would be written into the swarm file"
        raise InputError(f"--program: {problem}; let the program take it from its environment")
    return program if script.is_entry_point else shlex.split(program), script


def discover(
    script: Script, split: Split, split_path: Path, note: Callable[[str], None], hint: str | None
) -> Discovery:
    """The calls are real, and their replies stay in the store. `hint` follows the news that the program died."""
    providers, limits = _providers(split), External()
    specs = tuple(callee.spec for callee in providers.values())
    program = Program(script, None, script.label, limits.timeout, limits.on_failure, tuple(providers), specs, {})
    swarm = external.as_member(limits, [callee.member for callee in providers.values()])
    callees = providers | {swarm.id: Callee(swarm, MemberSpec(id=swarm.id), program=program)}
    call = solo_call(swarm, split, 0)

    with ExitStack() as opened:
        snapshot = Snapshot([script], [split_path], opened.enter_context(closing(Scratch())))
        opened.callback(snapshot.files.close)
        snapshot.check_fit(split.items)
        receipts = _Receipts(opened.enter_context(Store()), split, opened)
        note(f"Running `{script.label}` once, on item `{call.item}`. Its calls to models are real, and may cost money.")
        usable = {name: each for name, each in providers.items() if each.endpoint and not each.endpoint.unset}
        note("A key is sent only if the program calls its provider." if usable else "No provider's key is set.")
        for route in key_routes(usable):
            note(f"  {route}")

        async def run_once() -> Discovery:
            async with Client(_AT_ONCE) as client:
                relay = _OpenRelay(client, split, receipts)
                async with ProgramBackend(callees, split, snapshot, relay, 1) as backend:
                    return relay.discovery(call.item, await backend.call(call))

        loop = opened.enter_context(closing(LoopThread()))
        opened.callback(loop.cancel_all)
        try:
            return loop.run(run_once())
        except (DiedError, NoCallError) as error:
            problem = _explain(error, receipts.has_any, hint)
            raise InputError(f"on item `{call.item}`, `{script.label}` {problem}. Nothing was written.") from None


def _explain(error: DiedError | NoCallError, has_called: bool, hint: str | None) -> str:
    address = "take its address and key from OPENAI_BASE_URL and OPENAI_API_KEY, or their like"
    if isinstance(error, DiedError):
        unseen = None if has_called else f"No call of its was seen: it must {address}"
        return ". ".join(filter(None, (f"{error.result}; mend it", hint, unseen)))
    if not error.result.strip():
        return "made no call and printed nothing; let it read standard input, or name a function as MODULE:FUNCTION"
    return (
        "answered with no call through the gateway, so it probably calls its providers by itself. To see its models, "
        f"roles and cost, turn off any cache, and let it {address}. To measure it as it is, run init without "
        "--program, and fill in the line with `gateway: false`"
    )


def _providers(split: Split) -> dict[str, Callee]:
    """Those that a program may take the gateway for: each dialect's own, and any that the user has a key for."""

    def of(kind: str) -> Callee:
        return _callee(f"{kind}/{_ANY_MODEL}", split)

    found = list(map(of, KINDS))
    for kind, provider in PROVIDERS.items():
        if kind not in KINDS and any(map(os.environ.get, provider.key_variables)):
            with suppress(InputError):  # a key with no address is no reason to refuse a program that uses neither
                found.append(of(kind))
    return {callee.member.id: callee for callee in found}


def _callee(model: str, split: Split) -> Callee:
    """As a run makes it of `- model: MODEL`."""
    return describe(MemberSpec(id=model, model=model), None, split, needs_prose=True)


class _Receipts:
    """A request's address in the store depends on its member alone, so each member has a plan of its own."""

    def __init__(self, store: Store, split: Split, opened: ExitStack) -> None:
        self._store, self._split, self._opened = store, split, opened
        self._runs: dict[str, StoredRun] = {}
        self.has_any = False

    def add(self, callee: Callee) -> None:
        member, wishes = callee.member, Wishes(Options(name="init"), SwarmFile(), self._split, [])
        plan = draft_plan(wishes, Membership([member], [], None, []), {}, External())
        stored = self._runs[member.id] = StoredRun(self._store, plan, self._split, {member.id: callee})
        self._opened.callback(stored.close, may_resume=False)
        stored.begin()

    def find_receipt(self, request: RelayedRequest) -> CallReceipt | None:
        self.has_any = True
        return self._runs[request.member].find_receipt(request) if request.member in self._runs else None

    def keep_receipt(self, request: RelayedRequest, receipt: CallReceipt) -> None:
        if request.member in self._runs:
            self._runs[request.member].keep_receipt(request, receipt)


class _OpenRelay(Relay):
    """Each request makes its own member."""

    def __init__(self, client: Client, split: Split, receipts: _Receipts) -> None:
        self._models: dict[str, HostedModel] = {}
        super().__init__(self._models, Spending(None, 0.0, lambda _: None), receipts)
        self._client, self._split, self._stored = client, split, receipts
        self._callees: dict[str, Callee] = {}
        self._pieces: dict[str, str] = {}
        self._embeddings: dict[str, str] = {}

    def route(self, incoming: Incoming, role: Role | None, program: Program, callees: Sequence[Callee]) -> Callee:
        if role:
            self._pieces.setdefault(role.name, role.piece)
        if incoming.target.work != "list" and not (incoming.model or "").strip():
            raise InputError("sent a request that names no model; name one in it")
        model = incoming.model or ""
        if model != self.redactor.evidence(model) or _KEY.search(model):
            raise InputError("sent a request with a secret in its model's name; check its arguments")
        if incoming.target.work == "embedding":
            self._embeddings[model] = incoming.api.dialect
        if incoming.target.work in ("embedding", "list"):
            met = (each for each in self._callees.values() if each.member.kind == incoming.provider)
            return next(met, None) or self._meet(f"{incoming.provider}/{_ANY_MODEL}")
        return self._callees.get(name := f"{incoming.provider}/{model}") or self._meet(name)

    def _meet(self, name: str) -> Callee:
        callee = pin(_callee(name, self._split), [])
        assert callee.endpoint
        try:
            if callee.member.model_name != _ANY_MODEL:
                check_name("model", name)
            require_keys({name: callee}, name)
        except MisfitError as misfit:
            raise InputError(f"asked for a model that cannot be a member: {misfit}") from None
        except InputError as error:
            raise InputError(f"asked for {error} Export it: only the program reads a .env file.") from None
        self._callees[name], self._models[name] = callee, self._client.connect(callee.spec, callee.endpoint)
        if callee.member.model_name != _ANY_MODEL:
            self._stored.add(callee)
        return callee

    def discovery(self, item: str, reply: Reply) -> Discovery:
        names = {name: _fit_name(name, number) for number, name in enumerate(self._pieces, 1)}
        chats = [call for call in reply.relayed or () if not call.embedding]
        calls = Counter((call.member, call.role and names[call.role]) for call in chats)
        roles = {names[name]: piece for name, piece in self._pieces.items() if piece.strip()}
        used = {role for _, role in calls}
        members = [self._callees[model] for model, _ in calls]
        spoken = {callee.member.dialect for callee in members}
        variables = (PROVIDERS[each.member.kind].url_variables for each in members if each.member.base_url)
        return Discovery(
            item,
            reply,
            calls,
            {name: piece for name, piece in roles.items() if name in used and len(used) > 1},
            {model: dialect for model, dialect in self._embeddings.items() if dialect not in spoken},
            list(dict.fromkeys(filter(None, (next(filter(os.environ.get, each), None) for each in variables)))),
        )


def _fit_name(role: str, number: int) -> str:
    """A prompt may call its model what no report may."""
    try:
        check_name("role", role)
    except MisfitError:
        return f"role-{number}"
    return role
