"""`hf/` members: open-weight models run here with transformers.

Importing this package is cheap: torch and transformers are imported when a model is first needed.
"""

import os
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from swarmbench.errors import InputError
from swarmbench.evidence import Question, Reply
from swarmbench.plan.member import MemberSpec

if TYPE_CHECKING:
    from swarmbench.members.local.model import Model

__all__ = ["LocalModels", "folder_of", "pin"]


def folder_of(spec: MemberSpec) -> Path | None:
    """The local folder that an `hf/` name stands for, if it is one."""
    # os.path, unlike pathlib, raises nothing for a name that is no possible path.
    folder = os.path.expanduser(spec.model_name)  # noqa: PTH111
    return Path(folder).resolve() if spec.kind == "hf" and os.path.isdir(folder) else None  # noqa: PTH112


def pin(spec: MemberSpec) -> str:
    """The revision to record and load: a hub commit, or a local folder's digest. Downloads no weights."""
    _require_extra(spec)
    from swarmbench.members.local import source

    return source.revision_of(spec)


class LocalModels:
    """Answers for any `hf/` member, with at most one model in memory."""

    def __init__(self) -> None:
        self._model: Model | None = None

    def answer(
        self, spec: MemberSpec, questions: Sequence[Question], seeds: Sequence[int]
    ) -> Iterator[list[tuple[int, Reply]]]:
        """Yield each batch as it finishes, as (index into `questions`, reply). Each question has a seed."""
        if not questions:
            return
        _require_extra(spec)
        from swarmbench.members.local import device, generation, options

        replies = generation.replies if spec.mode == "generate" else options.replies
        with device.stopping_when_out_of_memory(spec.model_name):
            yield from replies(self._load(spec), spec, questions, seeds)

    def close(self) -> None:
        if self._model is not None:
            from swarmbench.members.local import device

            self._model = None
            device.release_memory()

    def _load(self, spec: MemberSpec) -> "Model":
        from swarmbench.members.local import model

        if self._model is None or (self._model.name, self._model.revision) != (
            spec.model_name,
            spec.revision,
        ):
            self.close()
            self._model = model.load(spec)
        return self._model


def _require_extra(spec: MemberSpec) -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise InputError(f'{spec.model} needs the `local` extra: run pip install ".[local]" in a clone')
