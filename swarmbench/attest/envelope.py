"""The signed wrapping of an artefact: a DSSE envelope over an in-toto Statement of its blocks' digests."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NoReturn

import msgspec
import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from swarmbench import canonical
from swarmbench.attest.bulk import check_bulk
from swarmbench.attest.keys import fingerprint
from swarmbench.errors import CheckFailedError, InputError
from swarmbench.schema import Record, as_stored

BLOCKS = ("report", "plan", "split", "evidence")
PAYLOAD_TYPE = "application/vnd.in-toto+json"
PREDICATE_TYPE = "urn:swarmbench:run:v1"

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


class Subject(msgspec.Struct, frozen=True):
    name: str
    digest: dict[str, str]


class Statement(msgspec.Struct, frozen=True, rename="camel"):
    type: Literal["https://in-toto.io/Statement/v1"] = msgspec.field(name="_type")
    subject: list[Subject]
    predicate_type: str
    predicate: Predicate


class Signature(Record, frozen=True):
    keyid: str
    sig: bytes


class Envelope(Record, frozen=True, rename="camel"):
    payload_type: str
    payload: bytes
    signatures: Annotated[list[Signature], msgspec.Meta(min_length=1, max_length=1)]


def seal(blocks: Mapping[str, Any], predicate: Predicate, key: Ed25519PrivateKey) -> bytes:
    """The artefact's file. `blocks` are plain JSON data."""
    subjects = [Subject(name, _digest_set(blocks[name])) for name in BLOCKS]
    payload = msgspec.json.encode(Statement("https://in-toto.io/Statement/v1", subjects, PREDICATE_TYPE, predicate))
    signature = Signature(fingerprint(key.public_key()), key.sign(_signed_bytes(payload)))
    document = {**blocks, **msgspec.to_builtins(Envelope(PAYLOAD_TYPE, payload, [signature]))}
    return b"".join(_lay_out(document, b"\n")) + b"\n"


def unseal(content: bytes) -> tuple[dict[str, Any], Envelope, Statement]:
    """An artefact's blocks, once the signature is shown to cover them. Says nothing of who signed."""
    document = _parse(content)
    if missing := [name for name in BLOCKS if name not in document]:
        raise CheckFailedError(f"its `{missing[0]}` block is missing")
    blocks = {name: document.pop(name) for name in BLOCKS}
    try:
        envelope = msgspec.convert(document, Envelope)
        statement = msgspec.convert(_parse(envelope.payload, needs="subject"), Statement)
    except (msgspec.ValidationError, UnicodeError, InputError) as error:
        raise CheckFailedError(f"its envelope is malformed, or holds a block that is not signed: {error}") from None
    _check_signature(envelope, statement.predicate.public_key)
    if statement.predicate_type != PREDICATE_TYPE:
        raise InputError(f"its format is `{statement.predicate_type[:80]}`, which is unknown; upgrade swarmbench")
    if sorted(subject.name for subject in statement.subject) != sorted(BLOCKS):
        raise CheckFailedError(f"its signature must cover exactly these blocks: {', '.join(BLOCKS)}")
    for subject in statement.subject:
        try:
            intact = subject.digest == _digest_set(blocks[subject.name])
        except (rfc8785.CanonicalizationError, UnicodeEncodeError):
            intact = False
        if not intact:
            raise CheckFailedError(f"its `{subject.name}` block was changed after signing: the digest differs")
    return blocks, envelope, statement


def _check_signature(envelope: Envelope, raw_key: bytes) -> None:
    if envelope.payload_type != PAYLOAD_TYPE:
        raise CheckFailedError(f"its payloadType is not {PAYLOAD_TYPE}")
    if len(raw_key) != 32 or int.from_bytes(raw_key, "little") % 2**255 % _FIELD_PRIME in _SMALL_ORDER_Y:
        raise CheckFailedError("its public key is malformed or of small order, so its signature proves nothing")
    key, (signature,) = Ed25519PublicKey.from_public_bytes(raw_key), envelope.signatures
    try:
        key.verify(signature.sig, _signed_bytes(envelope.payload))
    except InvalidSignature:
        raise CheckFailedError("its signature is not valid") from None
    if signature.keyid != fingerprint(key):
        raise CheckFailedError("its keyid is not that of the key that made the signature")


def _signed_bytes(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def _digest_set(block: Any) -> dict[str, str]:
    return {"sha256": canonical.hex_digest(block)}


def _parse(content: bytes, needs: str = "payload") -> dict[str, Any]:
    check_bulk(content)
    try:
        text = content.decode("utf-8-sig")
        document = json.loads(
            text, object_pairs_hook=_unique_keys, parse_constant=_refuse_constant, parse_float=as_stored
        )
    except ValueError as error:
        raise InputError(f"is not valid JSON ({error}); give a whole artefact, as `swarmbench run` wrote it") from None
    if not isinstance(document, dict) or not document.keys() & {needs, "evidence"}:
        raise InputError("is not an artefact; give a file that `swarmbench run` wrote")
    return document


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise CheckFailedError(f"it holds the duplicate key `{key[:60]}`, which readers may take in different ways")
    return mapping


def _refuse_constant(name: str) -> NoReturn:
    raise CheckFailedError(f"it holds {name}, which is not a JSON number")


def _lay_out(value: Any, newline: bytes) -> Iterator[bytes]:
    """Indented JSON that keeps each column, interval and item on a line of its own."""
    inner = newline + b"  "
    if isinstance(value, dict) and any(isinstance(part, dict | list) for part in value.values()):
        for position, (key, part) in enumerate(value.items()):
            yield (b"," if position else b"{") + inner + msgspec.json.encode(key) + b": "
            yield from _lay_out(part, inner)
        yield newline + b"}"
    elif isinstance(value, list) and value and all(isinstance(part, dict) for part in value):
        for position, part in enumerate(value):
            yield (b"," if position else b"[") + inner
            yield from [msgspec.json.encode(part)] if "id" in part else _lay_out(part, inner)
        yield newline + b"]"
    else:
        yield msgspec.json.encode(value)
