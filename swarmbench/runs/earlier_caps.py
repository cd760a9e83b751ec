"""Format 1 capped every hosted member at 8,192 tokens. One with replies from then keeps that cap, and so them."""

import dataclasses

from msgspec.structs import replace

from swarmbench.members.callees import describe
from swarmbench.members.hosted.default_caps import default_cap
from swarmbench.members.programs.naming import Programs
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.plan.plan import Plan
from swarmbench.protocols import AnyProtocol
from swarmbench.runs.drafting import draft_plan
from swarmbench.runs.membership import Entrant, Membership, Wishes

_EARLIER_CAP = 8192


def with_earlier_caps(wishes: Wishes, membership: Membership, protocol: AnyProtocol, programs: Programs) -> Membership:
    specs = {str(entry.id): entry for entry in membership.everyone if isinstance(entry, MemberSpec)}
    capped = {
        name: replace(spec, max_tokens=_EARLIER_CAP)
        for name, spec in specs.items()
        if spec.dialect and not spec.max_tokens and default_cap(spec) != _EARLIER_CAP
    }
    if not (capped and all(spec.model for spec in specs.values())):
        return membership

    def as_it_was(spec: MemberSpec) -> Member:
        callee = describe(spec, wishes.swarm.prompt, wishes.split, needs_prose=protocol.needs_prose)
        return programs.alone(callee, membership.dialects).member

    described = {name: as_it_was(spec) for name, spec in (specs | capped).items()}
    if not _has_journal(draft_plan(wishes, membership, described, protocol)):
        reusable = [member.identity() for plan in wishes.earlier for member in plan.everyone]
        capped = {name: spec for name, spec in capped.items() if described[name].identity() in reusable}

    def settled(entries: list[Entrant]) -> list[Entrant]:
        return [capped.get(str(entry.id), entry) for entry in entries]

    return dataclasses.replace(membership, members=settled(membership.members), baselines=settled(membership.baselines))


def _has_journal(plan: Plan) -> bool:
    from swarmbench.store.database import Store, store_path
    from swarmbench.store.journals import has_journal, journal_paths

    if not (store_path().exists() or journal_paths()):
        return False
    with Store() as store:
        return has_journal(store, plan)
