"""The signed wrapping of an artefact: a DSSE envelope over an in-toto Statement of its blocks' digests."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from typing import Annotated, Any, Literal

import msgspec
import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from swarmbench import canonical
from swarmbench.attest import json_file
from swarmbench.attest.keys import fingerprint
from swarmbench.errors import CheckFailedError, InputError
from swarmbench.schema import Count, Record
from swarmbench.spool import Spooled
from swarmbench.version import __version__

BLOCKS = ("report", "plan", "split", "evidence")
STUDY_BLOCKS = ("study", "cells", "report")
PAYLOAD_TYPE = "application/vnd.in-toto+json"

_FIELD_PRIME = 2**255 - 19
_ORDER_8_Y = 2707385501144840649318225287225658788936804267575313519463743609750303402022
# Under a point of small order, one constant signature passes for many messages.
_SMALL_ORDER_Y = {0, 1, _FIELD_PRIME - 1, _ORDER_8_Y, _FIELD_PRIME - _ORDER_8_Y}


class Reused(Record, frozen=True):
    artefact: str
    signer: str


class Predicate(msgspec.Struct, frozen=True, rename="camel"):
    """What differs between two runs of one plan."""

    public_key: bytes
    created: str = ""
    tool: str = ""
    reused: list[Reused] = []
    from_other_plans: Count = 0  # replies from the store that were first made under another plan

    @classmethod
    def now(cls, key: Ed25519PrivateKey, reused: Sequence[Reused] = (), from_other_plans: int = 0) -> "Predicate":
        created, public_key = datetime.now(UTC).isoformat(timespec="milliseconds"), key.public_key().public_bytes_raw()
        return cls(public_key, created, f"swarmbench {__version__}", list(reused), from_other_plans)


class Subject(msgspec.Struct, frozen=True):
    name: str
    digest: dict[str, str]


class InTotoStatement(msgspec.Struct, frozen=True, rename="camel"):
    type: Literal["https://in-toto.io/Statement/v1"] = msgspec.field(name="_type")
    subject: list[Subject]
    predicate_type: str
    predicate: Predicate


class Signature(Record, frozen=True, kw_only=True):
    keyid: str = ""
    sig: bytes


class Envelope(Record, frozen=True, rename="camel"):
    payload_type: str
    payload: bytes
    signatures: Annotated[list[Signature], msgspec.Meta(min_length=1, max_length=16)]

    @property
    def digest(self) -> str:
        """Of the signed payload, so that re-formatting the file does not change it."""
        return f"sha256:{hashlib.sha256(self.payload).hexdigest()}"


@dataclass(frozen=True)
class Sealed:
    """A signed file, which it gives piece by piece."""

    blocks: Mapping[str, Any]
    envelope: Envelope

    def __iter__(self) -> Iterator[bytes]:
        return chain(json_file.lay_out({**self.blocks, **msgspec.to_builtins(self.envelope)}), [b"\n"])


def seal(
    blocks: Mapping[str, Any],
    format_name: str,
    predicate: Predicate,
    key: Ed25519PrivateKey,
    names: Sequence[str] = BLOCKS,
) -> Sealed:
    """`blocks` are plain JSON data."""
    subjects = [Subject(name, _digest_set(blocks[name])) for name in names]
    payload = msgspec.json.encode(InTotoStatement("https://in-toto.io/Statement/v1", subjects, format_name, predicate))
    signature = Signature(keyid=fingerprint(key.public_key()), sig=key.sign(_signed_bytes(payload)))
    return Sealed(blocks, Envelope(PAYLOAD_TYPE, payload, [signature]))


def unseal(
    content: bytes, lifted: list[Spooled], names: Sequence[str] = BLOCKS
) -> tuple[dict[str, Any], Envelope, InTotoStatement]:
    """An artefact's blocks, once the signature is shown to cover them. Says nothing of whom to trust.

    The envelope comes back with one signature, that of the predicate's key, and with its `keyid` filled in.
    """
    document = _object(json_file.parse(content, lifted), needs="payload")
    if names == BLOCKS and document.keys() >= set(STUDY_BLOCKS) and "evidence" not in document:
        raise InputError("is a study's index, not a run; give one of its cells, or its folder to `verify` or `report`")
    if missing := [name for name in names if name not in document]:
        raise CheckFailedError(f"its `{missing[0]}` block is missing")
    blocks = {name: document.pop(name) for name in names}
    try:
        envelope = msgspec.convert(_in_standard_base64(document), Envelope)
        statement = msgspec.convert(_object(json_file.parse(envelope.payload, []), needs="subject"), InTotoStatement)
    except (msgspec.ValidationError, UnicodeError, InputError) as error:
        raise CheckFailedError(f"its envelope is malformed, or holds a block that is not signed: {error}") from None
    envelope = msgspec.structs.replace(envelope, signatures=[_own_signature(envelope, statement.predicate.public_key)])
    if sorted(subject.name for subject in statement.subject) != sorted(names):
        raise CheckFailedError(f"its signature must cover exactly these blocks: {', '.join(names)}")
    for subject in statement.subject:
        try:
            intact = subject.digest == _digest_set(blocks[subject.name])
        except (rfc8785.CanonicalizationError, UnicodeEncodeError):
            intact = False
        if not intact:
            raise CheckFailedError(f"its `{subject.name}` block was changed after signing: the digest differs")
    return blocks, envelope, statement


def _own_signature(envelope: Envelope, raw_key: bytes) -> Signature:
    """Anyone can add a signature to a file, so any other counts for nothing."""
    if envelope.payload_type != PAYLOAD_TYPE:
        raise CheckFailedError(f"its payloadType is not {PAYLOAD_TYPE}")
    if len(raw_key) != 32 or int.from_bytes(raw_key, "little") % 2**255 % _FIELD_PRIME in _SMALL_ORDER_Y:
        raise CheckFailedError("its public key is malformed or of small order, so its signature proves nothing")
    key, signed = Ed25519PublicKey.from_public_bytes(raw_key), _signed_bytes(envelope.payload)
    for signature in envelope.signatures:
        try:
            key.verify(signature.sig, signed)
        except InvalidSignature:
            continue
        if signature.keyid and signature.keyid != fingerprint(key):
            raise CheckFailedError("its keyid is not that of the key that made the signature")
        return Signature(keyid=fingerprint(key), sig=signature.sig)
    raise CheckFailedError("its signature is not valid")


def _in_standard_base64(node: Any) -> Any:
    """DSSE allows the URL-safe alphabet too, which is often written without padding."""
    if not isinstance(node, dict):
        return node
    converted = dict(node)
    for name in ("payload", "sig"):
        if isinstance(text := node.get(name), str):
            converted[name] = text.replace("-", "+").replace("_", "/") + "=" * (-len(text) % 4)
    if isinstance(signatures := node.get("signatures"), list):
        converted["signatures"] = list(map(_in_standard_base64, signatures))
    return converted


def _signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def _digest_set(block: Any) -> dict[str, str]:
    return {"sha256": canonical.hex_digest(block)}


def _object(document: Any, needs: str) -> dict[str, Any]:
    if not isinstance(document, dict) or not document.keys() & {needs, "evidence"}:
        raise InputError("is not an artefact; give a file that `swarmbench run` wrote")
    return document
