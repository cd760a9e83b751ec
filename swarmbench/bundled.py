"""The splits and the example artefact that ship with the package."""

from pathlib import Path

from swarmbench.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel holds copies inside the package; a checkout has the originals beside it.
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

EXAMPLE_ARTEFACT = _ROOT / "artefacts" / "all-six.json"


def find_split(name: str | Path) -> Path:
    """A split by its file, by the folder that `import` wrote, or by a bundled split's name."""
    bundled = {path.stem: path for path in sorted((_ROOT / "splits").glob("*.yaml"))}
    for path in (Path(name), Path(name) / "split.yaml"):
        if path.exists() and not path.is_dir():
            return path
    if str(name) in bundled:
        return bundled[str(name)]
    raise InputError(f"{name}: no such split; give a YAML file or one of {', '.join(bundled)}")
