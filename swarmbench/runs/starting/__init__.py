"""`init`: a split and a swarm file that run, for somebody who has neither."""

import json
import os
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files as package_files
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.plan.document import Document
from swarmbench.plan.split import Split
from swarmbench.plan.split_file import read_split

if TYPE_CHECKING:
    from swarmbench.runs.starting.discovery import Discovery

SPLIT, SWARM, STAND_INS = "split.yaml", "swarm.yaml", "stand_ins.py"
_REFEREES = {"checked": "--checker COMMAND", "graded": "--grader MODEL"}
_PILOT_ITEMS = 5
_PLAIN = re.compile(r"(?!(?i:null|true|false|yes|no|on|off)$)[A-Za-z.][\w./-]*( [\w./-]+)*", re.ASCII)


@dataclass(frozen=True)
class Started:
    written: list[Path]
    split: Path
    swarm: Path
    next_commands: list[str]
    discovery: "Discovery | None"  # what the program did, if one was given


def init(folder: Path, program: str | None = None, note: Callable[[str], None] = lambda _: None) -> Started:
    """Write `folder`'s swarm file, and a split if it has none. No file is replaced.

    `program` is a command line or MODULE:FUNCTION. It is run once, with real calls, before anything is written.
    """
    split_path, swarm_path = folder / SPLIT, folder / SWARM
    _check_room(folder)
    texts: dict[Path, str] = {}
    if os.path.lexists(split_path):
        split = read_split(split_path)
    else:
        split, texts[split_path] = _starter_split(split_path)
    if split.scoring == "given":
        raise InputError(f"{split_path}: has no gold answers, so nobody can be called on it; name another folder")

    discovery = None
    if program is None:
        texts |= _stand_ins(folder / STAND_INS)
        texts[swarm_path] = _fill("stand-ins.yaml.j2", split=split)
    else:
        from swarmbench.runs.starting.discovery import discover, find_program

        command, script = find_program(program, folder)
        hint = f"It was given a sum from the starter split: if it needs your own items, put them in {split_path}"
        discovery = discover(script, split, split_path, note, hint if split_path in texts else None)
        place = os.path.relpath(script.folder, folder.resolve())
        texts[swarm_path] = _fill("program.yaml.j2", split=split, command=command, folder=place, seen=discovery)
    _write(texts)
    return Started(list(texts), split_path, swarm_path, _next(split, split_path, swarm_path, program), discovery)


def _check_room(folder: Path) -> None:
    """Before a call is paid for."""
    if os.path.lexists(folder / SWARM):
        raise InputError(f"{folder / SWARM}: exists, and init replaces nothing; move it away, or name another folder")
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise InputError(f"{nearest}: is not a folder that can be written to; name another")


def _starter_split(path: Path) -> tuple[Split, str]:
    document = Document(path, _template(SPLIT))
    text = f"{document.text}digest: {document.convert(document.tree(), Split).content_digest()}\n"
    return document.convert(Document(path, text).tree(), Split), text


def _stand_ins(path: Path) -> dict[Path, str]:
    text = _template(STAND_INS)
    if not os.path.lexists(path):
        return {path: text}
    if files.read_bytes(path) != text.encode():
        raise InputError(f"{path}: exists, and init replaces nothing; move it away, or name another folder")
    return {}


def _write(texts: dict[Path, str]) -> None:
    """All of them, or none."""
    written = []
    try:
        for path, text in texts.items():
            if not files.create(path, text.encode()):
                raise InputError(f"{path}: has appeared meanwhile, and init replaces nothing; move it away")
            written.append(path)
    except BaseException:
        for path in written:
            path.unlink()
        raise


def _next(split: Split, split_path: Path, swarm_path: Path, program: str | None) -> list[str]:
    def word(path: Path) -> str:
        return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))

    run = [f"swarmbench run {word(split_path)} --swarm {word(swarm_path)}", _REFEREES.get(split.scoring)]
    run.append(program and f"--pilot {min(_PILOT_ITEMS, len(split.items))}")
    freeze = [] if split.digest == split.content_digest() else [f"swarmbench freeze {word(split_path)}"]
    return [*freeze, " ".join(filter(None, run))]


def _template(name: str) -> str:
    return (package_files(__name__) / "templates" / name).read_text(encoding="utf-8")


def _fill(name: str, **values: object) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template),
        undefined=jinja2.StrictUndefined,
        finalize=_as_yaml,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template(name).render(values)


def _as_yaml(value: object) -> str:
    """Every value that a template shows is one line of YAML, which reads back as it was."""
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if _PLAIN.fullmatch(text := str(value)):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in quoted)
