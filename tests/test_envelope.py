"""What DSSE allows another tool to do to an envelope."""

import base64
import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import swarmbench
from swarmbench.attest import envelope, keys


@pytest.fixture
def document(space):
    space.vote("ab", {"m": "ab", "n": "aa"})
    # This payload has both of the characters in which the alphabets differ.
    return space.read_raw(space.sign(space.read_raw(), tool="???>>>???"))


def signature_by(key, document):
    signed = key.sign(envelope._signed_bytes(base64.b64decode(document["payload"])))
    return {"keyid": keys.fingerprint(key.public_key()), "sig": base64.b64encode(signed).decode()}


@pytest.mark.parametrize("padding", ["", "="])
def test_url_safe_base64_no_keyid_and_a_second_signature_are_accepted(space, document, padding):
    def url_safe(text):
        return base64.urlsafe_b64encode(base64.b64decode(text)).decode().rstrip(padding)

    (own,) = document["signatures"]
    document["signatures"] = [signature_by(Ed25519PrivateKey.generate(), document), {"sig": url_safe(own["sig"])}]
    document["payload"] = url_safe(document["payload"])
    assert {"-", "_"} <= set(document["payload"])
    assert swarmbench.verify(space.write("other.json", json.dumps(document))).signer == own["keyid"]


def test_an_extra_signature_gains_no_trust(space, document, monkeypatch, tmp_path):
    monkeypatch.setenv("SWARMBENCH_HOME", str(tmp_path / "reader"))
    space.cli("keys", "new")
    trusted = signature_by(keys.find_key(), document)
    (own,) = document["signatures"]
    for signatures, status in (([trusted, own], 3), ([trusted], 1), ([own | {"keyid": trusted["keyid"]}], 1)):
        name = space.write("other.json", json.dumps(document | {"signatures": signatures}))
        assert space.cli("verify", name).status == status
