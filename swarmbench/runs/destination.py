"""Where an artefact goes. No earlier file is lost unless the user says --force."""

import os
import re
from pathlib import Path

import msgspec

from swarmbench import canonical, files
from swarmbench.attest import json_file
from swarmbench.errors import InputError, SwarmbenchError
from swarmbench.plan.plan import Plan
from swarmbench.runs.options import Options


class Destination:
    """Made before any call, so that a paid run does not end at a name that it cannot use."""

    def __init__(self, options: Options, plan: Plan, split_name: str) -> None:
        self._options, self._plan = options, plan
        self._path = options.output or Path(f"{_slug(plan.name)}-on-{_slug(split_name)}.json")
        files.check_file_name(self._path)
        folder = next(parent for parent in self._path.absolute().parents if parent.exists())
        if self._path.suffix.lower() in (".html", ".md", ".csv"):
            raise InputError(f"{self._path}: `run` writes JSON; give -o a .json name, then use `swarmbench report`")
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"{self._path}: cannot be written; give -o a file in a folder that you can write to")
        if options.output and options.output.exists() and not (options.force or self._holds_this_plan()):
            raise InputError(
                f"{self._path}: exists, and is not a run of this plan; choose another name, or pass --force"
            )

    def write(self, content: files.Content) -> tuple[Path, Path | None]:
        """Where the artefact went, and where an earlier run of the same plan went to make room."""
        if self._options.output and (self._options.force or self._holds_this_plan()):
            return self._path, files.replace(self._path, content, keep_earlier=not self._options.force)
        return files.create_numbered(self._path, content), None

    def _holds_this_plan(self) -> bool:
        try:
            earlier = msgspec.convert(json_file.parse(*json_file.read(self._path))["plan"], Plan)
        except (SwarmbenchError, LookupError, TypeError, msgspec.ValidationError):
            return False
        return canonical.digest(earlier) == canonical.digest(self._plan)


def _slug(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip("-.")[:40] or "unnamed"
