"""From an artefact's member back to the entry of a swarm file that describes it."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from swarmbench.errors import InputError
from swarmbench.members.callees import check_settings, describe
from swarmbench.plan.member import Member, MemberSpec, Settings
from swarmbench.plan.split import Split


def spec_for(member: Member, split: Split, *, keep_price: bool) -> MemberSpec:
    """The entry that describes a member. It never names a variable, so no key goes to a stranger's `base_url`."""
    spec = MemberSpec(**{name: getattr(member, name) for name in Settings.__struct_fields__})
    spec = replace(
        spec,
        weight=None,
        revision=spec.revision if spec.kind == "hf" else None,
        price=spec.price if keep_price else None,  # a false one would blind --max-spend
    )
    # An address that the user's own environment gives stays there, and so keeps its key.
    unaddressed = replace(spec, base_url=None)
    return unaddressed if describes(unaddressed, member.prompt, member, split) else spec


def describes(spec: MemberSpec, prompt: str | None, member: Member, split: Split) -> bool:
    """Whether `run` would take the entry for this member, and so find its replies."""
    if b"[hidden" in msgspec.json.encode(spec):  # it would be sent in the secret's place
        return False
    try:
        check_settings(spec)
        described = describe(spec, prompt, split, needs_prose=False).member
    except InputError:
        return False
    return replace(described, revision=member.revision).identity() == member.identity()


def risks_of(spec: MemberSpec) -> Iterator[str]:
    """What a live run would do beyond a plain call to a provider."""
    if spec.kind == "python":
        yield f"runs the code {spec.model}"
    if spec.kind == "hf":
        yield f"loads the weights {spec.model}"
    if spec.base_url:
        yield f"sends prompts to {spec.base_url} (with no key, unless it is a provider's or you add api_key_env)"
    if spec.extra:
        yield f"sends `extra` settings to {spec.model}"
