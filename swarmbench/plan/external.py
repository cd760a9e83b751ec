"""How a plan describes programs, and what a swarm that is a program asks of its members."""

from collections.abc import Sequence
from itertools import combinations

from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.plan.document import MisfitError
from swarmbench.plan.member import Member
from swarmbench.protocols import AnyProtocol
from swarmbench.protocols.outsiders import External


def as_member(protocol: External, members: Sequence[Member]) -> Member:
    """The program as the plan's outsider."""
    code = [protocol.digest, protocol.roles] if protocol.roles else protocol.digest
    return Member(
        id="the program",
        model="external/program",
        revision=revision(code, [] if protocol.is_unseen else members),
        weight=1.0,
        prompt=members[0].prompt if members else None,
        gateway=False if protocol.is_unseen else None,
    )


def revision(code: object, reaches: Sequence[Member]) -> str:
    """A program's replies depend on the members that it calls as much as on its code."""
    digests = sorted(canonical.digest(replace(member.identity(), solo_program=None)) for member in reaches)
    return canonical.digest([code, digests])


def url_digest(url: str) -> str:
    return canonical.digest(["url", url])


def solo_program(protocol: AnyProtocol, member: Member, spoken: Sequence[str | None]) -> str | None:
    """The digest of the program through which a member answers alone, if it speaks a dialect of the swarm's."""
    return (
        protocol.solo_digest if isinstance(protocol, External) and member.dialect and member.dialect in spoken else None
    )


def check(
    protocol: AnyProtocol, members: Sequence[Member], baselines: Sequence[Member], outsider: Member | None
) -> None:
    spoken = [member.dialect for member in members]
    for member in (*members, *baselines):
        if member.kind == "external" or member.solo_program != solo_program(protocol, member, spoken):
            problem = f"the replies of `{member.id}` do not suit this protocol's `solo`; name its model to call it anew"
            raise MisfitError(["protocol"], problem)
        if member.solo_program and (member.temperature is not None or member.extra):
            problem = f"the programs write every request to `{member.id}`; move its `temperature` and `extra` to them"
            raise MisfitError(["members"], problem)
    if isinstance(protocol, External):
        (_check_unseen if protocol.is_unseen else _check_reachable)(protocol, members)
    expected = as_member(protocol, members) if isinstance(protocol, External) else None
    if (outsider if outsider and outsider.runs_program else None) != expected:
        raise MisfitError(["protocol"], "the program is not the one that the protocol and the members describe")


def _check_unseen(protocol: External, _: Sequence[Member]) -> None:
    if protocol.solo or protocol.roles:
        problem = "`solo` and `roles` need the gateway; list the single agent as a member, with its `command` or `url`"
        raise MisfitError(["protocol"], problem)


def _check_reachable(protocol: External, members: Sequence[Member]) -> None:
    for member in members:
        if not member.dialect:
            problem = f"a program can reach hosted models only, and `{member.id}` is not one"
            raise MisfitError(["members"], f"{problem}; make it a --baseline")
    for one, other in combinations(members, 2):
        if (one.model, (one.system or "").split()) == (other.model, (other.system or "").split()):
            raise MisfitError(
                ["members"],
                f"a request could not tell `{one.id}` from `{other.id}`, which share a model; "
                "list it once, or give each a `system` that is a piece of its own system prompt only",
            )
