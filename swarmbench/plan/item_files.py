"""The names that an item's `files` may have."""

import re
import sys
from collections.abc import Collection
from pathlib import PurePosixPath

_LONGEST_PART = 255  # bytes, on every common file system
_MODULE = re.compile(r"(\w+)(/__init__)?\.(py|pyc|([\w-]+\.)?so)")
_LOADED_BY_PYTHON = {*sys.stdlib_module_names, "sitecustomize", "usercustomize"}
_LOADED_BY_TOOLS = re.compile(r"(^|/)(\.env(\.(?!example$|sample$)[^/]*)?|node_modules|__pycache__|pyvenv\.cfg)(/|$)")


def stays_inside(name: str) -> bool:
    """Whether it is a relative path in normal form, which cannot lead out of a folder."""
    return "\0" not in name and all(
        part not in ("", ".", "..") and len(part.encode()) <= _LONGEST_PART for part in name.split("/")
    )


def misfit(names: Collection[str]) -> str | None:
    """Why these could not all be put in one folder, if so."""
    for name in names:
        if not stays_inside(name) or "\\" in name or name[1:3] == ":/":
            return f"`{name[:80]}` is not a path within the working folder; write it like data/sales.csv, with no `..`"
        if folder := next((str(each) for each in PurePosixPath(name).parents if str(each) in names), None):
            return f"`{folder}` is both a file and a folder; rename one"
    return None


def module_of(name: str) -> str | None:
    """What Python would import this file as, from the folder that the name starts in."""
    return found[1] if (found := _MODULE.fullmatch(name)) else None


def shadows_every_program(name: str) -> bool:
    """The answer differs a little between versions of Python, so a stored split is never held to it."""
    return module_of(name) in _LOADED_BY_PYTHON or bool(_LOADED_BY_TOOLS.search(name))
