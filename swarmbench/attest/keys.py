"""Ed25519 keys: the user's own, and those that the user trusts."""

import base64
import hashlib
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from swarmbench import files
from swarmbench.errors import InputError

KEY_VARIABLE = "SWARMBENCH_SIGNING_KEY"

_FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}")  # all 256 bits: a shorter one could be matched by a search


def own_key_path() -> Path:
    return files.home() / "signing-key.pem"


def fingerprint(key: Ed25519PublicKey) -> str:
    """As `ssh-keygen -l` prints it."""
    blob = base64.b64decode(key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).split()[1])
    return "SHA256:" + base64.b64encode(hashlib.sha256(blob).digest()).decode().rstrip("=")


def public_pem(key: Ed25519PublicKey) -> bytes:
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


def new_key(path: Path) -> bool:
    """Make a private key unless the file exists, and say whether one was made."""
    pem = Ed25519PrivateKey.generate().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return files.create(path, pem, mode=0o600)


def make_key(path: Path | None) -> Path:
    """A new private key there, or as the user's own."""
    path = path or own_key_path()
    if not new_key(path):
        raise InputError(f"{path}: exists, and a key is never replaced; move it away first, or use -o FILE")
    return path


def shown(path: Path | None) -> str:
    """A private key's public half. PEM readers pass over the fingerprint, so this can be saved as it is."""
    if (private := find_key(path)) is None:
        raise InputError("you have no signing key yet; `swarmbench keys new` makes one, and so does a first run")
    return public_pem(private.public_key()).decode() + fingerprint(private.public_key())


def find_key(path: Path | None = None) -> Ed25519PrivateKey | None:
    """The key in `path`, else the one in the environment, else the user's own."""
    if path is None and KEY_VARIABLE in os.environ:
        return _private_key(os.environ[KEY_VARIABLE], KEY_VARIABLE)
    if path is None and not own_key_path().exists():
        return None
    path = path or own_key_path()
    return _private_key(files.read_text(path), str(path))


def signing_key(path: Path | None, notify: Callable[[str], None]) -> Ed25519PrivateKey:
    while (key := find_key(path)) is None:
        if new_key(own_key_path()):
            notify(f"Made a private signing key at {own_key_path()}; `swarmbench keys show` prints its public half.")
    return key


def read_public_key(path: Path) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(files.read_text(path).encode())
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(f"{path}: is not an Ed25519 public key in PEM; `swarmbench keys show` prints one")
    return key


def key_files(given: Path) -> list[Path]:
    found = sorted([*given.glob("*.pub"), *given.glob("*.pem")]) if given.is_dir() else [given]
    if not found:
        raise InputError(f"{given}: holds no .pub or .pem file; give a public key, or a folder of them")
    return found


def trust(key: Ed25519PublicKey) -> Path:
    path = _trust_folder() / f"{key.public_bytes_raw().hex()}.pub"
    files.create(path, public_pem(key))
    return path


def trusted_signers(given: Iterable[str | os.PathLike[str]] = ()) -> dict[str, str]:
    """Why each trusted fingerprint is trusted. Nothing that lies beside an artefact ever counts.

    Each of `given` is a fingerprint, a key's file or a folder. A fingerprint may hold `//`, which a Path would lose.
    """
    trusted = {fingerprint(read_public_key(path)): "on your trust list" for path in _trust_folder().glob("*.pub")}
    for each in [os.fspath(each) for each in given]:
        if _FINGERPRINT.fullmatch(each.strip()):
            trusted[each.strip()] = "trusted by its fingerprint"
        elif each.upper().startswith("SHA256:") and not os.path.exists(each):  # noqa: PTH110
            raise InputError(
                f"{each}: is not a fingerprint; give all that `verify` prints, which is SHA256: and 43 characters"
            )
        else:
            trusted |= {fingerprint(read_public_key(path)): f"trusted by {path}" for path in key_files(Path(each))}
    own = [find_key(own_key_path())] if own_key_path().exists() else []
    if os.environ.get(KEY_VARIABLE):
        own.append(find_key())
    return trusted | {fingerprint(key.public_key()): "your own key" for key in own if key}


def _trust_folder() -> Path:
    return files.home() / "trusted"


def _private_key(pem: str, source: str) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(pem.encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(
            f"{source}: is not an unencrypted Ed25519 private key in PEM; `swarmbench keys new -o FILE` makes one"
        )
    return key
