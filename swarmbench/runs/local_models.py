"""Settling the mode and `max_tokens` that the user left open for local models, so that the plan can record them."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from msgspec.structs import replace

from swarmbench.attest.artefact import Artefact
from swarmbench.calls import Reply
from swarmbench.members.backend import Batch, Concurrency
from swarmbench.members.callees import Callee
from swarmbench.members.local import LocalModels
from swarmbench.members.local.defaults import Manner, choose_manner, open_manners
from swarmbench.members.local.probe import Probe
from swarmbench.members.loop import LoopThread
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.plan.prompts import default_template
from swarmbench.plan.split import Split
from swarmbench.protocols import AnyProtocol
from swarmbench.runs.membership import Membership, Wishes


def needs_prose(spec: MemberSpec, membership: Membership, protocol: AnyProtocol) -> bool:
    """A baseline only ever answers alone."""
    return protocol.needs_prose and spec in membership.members


def variants(wishes: Wishes, membership: Membership, protocol: AnyProtocol, callee: Callee) -> list[Callee]:
    """The member, in each manner that its owner left open."""
    if callee.member.kind != "hf":
        return [callee]
    return list(_by_manner(wishes, membership, protocol, callee).values())


def settle(
    wishes: Wishes,
    membership: Membership,
    protocol: AnyProtocol,
    callees: dict[str, Callee],
    reused: Sequence[Artefact],
    note: Callable[[str], None],
) -> dict[str, Callee]:
    """The pinned local models among `callees`, as they are to be asked."""
    if not (local := {name: callee for name, callee in callees.items() if callee.member.kind == "hf"}):
        return {}
    settled, answered = {}, _with_replies(reused, wishes.split)
    with closing(_Prober(wishes.options.scheduler, note)) as prober:
        for name, callee in local.items():
            forms = _by_manner(wishes, membership, protocol, callee)
            reusable = [manner for member in answered for manner in forms if forms[manner].member.identity() == member]
            given = replace(_given(membership, name), revision=callee.spec.revision)
            manner = choose_manner(list(forms), reusable, Probe(given, wishes.swarm.prompt, wishes.split, prober.ask))
            if manner in reusable and len(forms) > 1:
                cap = f" and max_tokens: {manner.max_tokens}" if manner.max_tokens else ""
                note(f"`{name}` keeps mode: {manner.mode}{cap}, with which the reused artefact asked it.")
            settled[name] = forms[manner]
    return settled


def _given(membership: Membership, name: str) -> MemberSpec:
    return next(entry for entry in membership.everyone if isinstance(entry, MemberSpec) and entry.id == name)


def _by_manner(wishes: Wishes, membership: Membership, protocol: AnyProtocol, callee: Callee) -> dict[Manner, Callee]:
    def asked_in(manner: Manner) -> Callee:
        prompt = wishes.swarm.prompt or default_template(wishes.split.scoring, manner.mode)
        member = replace(callee.member, mode=manner.mode, max_tokens=manner.max_tokens, prompt=prompt)
        return dataclasses.replace(callee, member=member, spec=manner.of(callee.spec))

    given = _given(membership, callee.member.id)
    manners = open_manners(given, wishes.split, needs_prose=needs_prose(given, membership, protocol))
    return {manner: asked_in(manner) for manner in manners}


def _with_replies(reused: Sequence[Artefact], split: Split) -> list[Member]:
    """The identities of the artefacts' members who have answered some item of the split."""
    asked = {(item.id, item.prompt) for item in split.items}
    alike = (each for each in reused if any((item.id, item.prompt) in asked for item in each.split.items))
    return [member.identity() for artefact in alike for member in artefact.plan.everyone]


class _Prober:
    """Puts the probe's questions to a model, wherever the run would."""

    def __init__(self, scheduler: str | None, note: Callable[[str], None]) -> None:
        self._scheduler, self._note = scheduler, note
        self._models = LocalModels()
        self._announced: set[str | None] = set()

    def ask(self, batch: Batch) -> list[str]:
        if batch.spec.id not in self._announced:
            self._announced.add(batch.spec.id)
            self._note(f"Trying `{batch.spec.id}` on built-in questions, to see how best to ask it. This is done once.")
        replies: dict[int, Reply] = {}
        if self._scheduler:
            from swarmbench.members.cluster.backend import Cluster

            cluster = Cluster(self._scheduler, Concurrency())
            with closing(LoopThread()) as loop, ExitStack() as opened:
                opened.callback(lambda: loop.run(cluster.close()))
                opened.callback(loop.cancel_all)
                loop.run(cluster.open({}))
                loop.run(cluster.answer([batch], lambda _, finished: replies.update(finished)))
        else:
            for finished in self._models.answer(batch.spec, batch.questions, batch.seeds):
                replies.update(finished)
        return [replies[place].text or "" for place in range(len(batch.questions))]

    def close(self) -> None:
        self._models.close()
