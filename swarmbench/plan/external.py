"""How a plan describes a swarm that is someone's program, and what that asks of its members."""

from collections.abc import Sequence
from itertools import permutations

from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.plan.document import MisfitError
from swarmbench.plan.member import Member
from swarmbench.protocols import AnyProtocol
from swarmbench.protocols.outsiders import External


def as_member(protocol: External, members: Sequence[Member]) -> Member:
    """The program as the plan's outsider. Its replies depend on its members as much as on its code."""
    digests = sorted(canonical.digest(replace(member.identity(), solo_program=None)) for member in members)
    return Member(
        id="the program",
        model="external/program",
        revision=canonical.digest([protocol.digest, digests]),
        weight=1.0,
        prompt=members[0].prompt if members else None,
    )


def solo_program(protocol: AnyProtocol, member: Member) -> str | None:
    """The digest of the program through which a member answers alone, if there is one."""
    return protocol.solo_digest if isinstance(protocol, External) and member.dialect == "openai" else None


def check(
    protocol: AnyProtocol, members: Sequence[Member], baselines: Sequence[Member], outsider: Member | None
) -> None:
    for member in (*members, *baselines):
        if member.kind == "external" or member.solo_program != solo_program(protocol, member):
            problem = f"the replies of `{member.id}` do not suit this protocol's `solo`; name its model to call it anew"
            raise MisfitError(["protocol"], problem)
        if member.solo_program and (member.temperature is not None or member.extra):
            problem = f"the programs write every request to `{member.id}`; move its `temperature` and `extra` to them"
            raise MisfitError(["members"], problem)
    if isinstance(protocol, External):
        _check_members(members)
    expected = as_member(protocol, members) if isinstance(protocol, External) else None
    if (outsider if outsider and outsider.runs_program else None) != expected:
        raise MisfitError(["protocol"], "the program is not the one that the protocol and the members describe")


def _check_members(members: Sequence[Member]) -> None:
    for member in members:
        if member.dialect != "openai":
            problem = f"a program can reach members of the OpenAI dialect only, and `{member.id}` is not one"
            raise MisfitError(["members"], f"{problem}; make it a --baseline")
    for one, other in permutations(members, 2):
        overlap = one.system in other.system if one.system and other.system else not (one.system or other.system)
        if one.model == other.model and overlap:
            raise MisfitError(
                ["members"],
                f"a request could not tell `{one.id}` from `{other.id}`, which share a model; "
                "give each a `system` that is a piece of its own system prompt only",
            )
