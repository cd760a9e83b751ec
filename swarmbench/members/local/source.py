"""Where a model's files come from: the Hugging Face hub, or a folder."""

import hashlib
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub import errors as hub_errors
from huggingface_hub.utils.tqdm import disable_progress_bars

from swarmbench.errors import InputError, StoppedError
from swarmbench.members.local import folder_of
from swarmbench.plan.member import MemberSpec

# Pickles and Python files could run code, so they are never fetched.
SETTINGS_FILES = ["*.json", "*.jinja", "*.model", "*.spm", "*.txt"]  # the tokenizer's too
WEIGHTS_FILES = ["model*.safetensors"]


def revision_of(spec: MemberSpec) -> str:
    folder = folder_of(spec)
    return _checked_digest(folder, spec) if folder else _snapshot_folder(spec).name


def fetch(spec: MemberSpec) -> Path:
    """The folder that holds the model's files at its pinned revision."""
    if folder := folder_of(spec):
        _checked_digest(folder, spec)  # hours may have passed since it was pinned
        return folder
    return _download(spec, WEIGHTS_FILES + SETTINGS_FILES)


def fetch_settings(spec: MemberSpec) -> Path:
    """Likewise, though it may lack the weights."""
    return folder_of(spec) or _download(spec, SETTINGS_FILES)


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def _checked_digest(folder: Path, spec: MemberSpec) -> str:
    if not (folder / "config.json").is_file():
        raise InputError(f"{spec.model}: the folder has no config.json; name one written by save_pretrained")
    try:
        digest = _folder_digest(folder)
    except OSError as error:
        raise InputError(f"{spec.model}: {first_line(error)}; make its files readable") from error
    if spec.revision not in (None, digest):
        raise InputError(
            f"{spec.model}: the folder's files are not those of revision {spec.revision}; "
            "restore them, or run again with no `revision`"
        )
    return digest


def _folder_digest(folder: Path) -> str:
    """The SHA-256 of a `sha256sum` listing. Hidden files and subfolders play no part in loading."""
    listing = hashlib.sha256()
    for name in sorted(path.name for path in folder.iterdir() if path.is_file()):
        if not name.startswith("."):
            with (folder / name).open("rb") as file:
                listing.update(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n".encode())
    return f"sha256:{listing.hexdigest()}"


def _snapshot_folder(spec: MemberSpec) -> Path:
    """The revision's folder in the hub cache, which is named after its commit."""
    disable_progress_bars()
    try:
        return Path(hub.hf_hub_download(spec.model_name, "config.json", revision=spec.revision)).parent
    except (OSError, hub_errors.HFValidationError) as error:
        raise InputError(f"{spec.model}: {_why_not_found(error, spec)}") from error


def _why_not_found(error: Exception, spec: MemberSpec) -> str:
    match error:
        case hub_errors.GatedRepoError():
            return "the model is gated; accept its terms on huggingface.co, then set HF_TOKEN"
        case hub_errors.RevisionNotFoundError():
            return f"it has no revision {spec.revision}; give one of its branches, tags or commits"
        case hub_errors.RemoteEntryNotFoundError():
            return "the hub has no config.json for it; name a transformers model, as hf/OWNER/NAME"
        case hub_errors.RepositoryNotFoundError() | hub_errors.HFValidationError():
            return "no such folder or hub model; write hf/OWNER/NAME, and set HF_TOKEN if it is private"
        case hub_errors.LocalEntryNotFoundError() if hub.is_offline_mode():
            return "it is not in the cache; check the name and revision, or unset HF_HUB_OFFLINE"
        case hub_errors.LocalEntryNotFoundError():
            return "neither the cache nor the hub gave it; check the name, revision and connection"
        case _:
            return f"{first_line(error)}; check the name, the connection and the Hugging Face cache"


def _download(spec: MemberSpec, patterns: list[str]) -> Path:
    name, folder = spec.model_name, _snapshot_folder(spec)
    try:
        if not hub.is_offline_mode():
            hub.snapshot_download(name, revision=folder.name, allow_patterns=patterns, ignore_patterns="*/*")
    except Exception as error:  # the hub's transports share no base class
        raise StoppedError(
            f"downloading {name} failed ({first_line(error)}); "
            "check the connection and disk space, then run the same command again"
        ) from error
    return folder
