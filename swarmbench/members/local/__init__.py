"""`hf/` members: open-weight models run here with transformers.

Importing this package is cheap: torch and transformers are imported when a model is first needed.
"""

import os
import time
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from swarmbench.calls import Question, Reply, timed
from swarmbench.errors import InputError
from swarmbench.members.backend import Batch, KeepReplies
from swarmbench.members.loop import WaitingThread
from swarmbench.plan.member import MemberSpec

if TYPE_CHECKING:
    from swarmbench.members.local.model import Model

__all__ = ["LocalBackend", "LocalModels", "folder_of", "pin"]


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
        """Yield replies as they finish, each with its index into `questions`. A batch shares its time out."""
        if not questions:
            return
        _require_extra(spec)
        from swarmbench.members.local import device, generation, options

        replies = generation.replies if spec.mode == "generate" else options.replies
        with device.stopping_when_out_of_memory(spec.model_name):
            model, began = self._load(spec), time.perf_counter()
            for finished in replies(model, spec, questions, seeds):
                seconds = (time.perf_counter() - began) / len(finished)
                yield [(index, timed(reply, seconds)) for index, reply in finished]
                began = time.perf_counter()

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


class LocalBackend:
    def __init__(self, waiting: WaitingThread) -> None:
        self._models, self._waiting = LocalModels(), waiting

    async def answer(self, batches: Sequence[Batch], keep: KeepReplies) -> None:
        for number, batch in enumerate(batches):
            finishing = self._models.answer(batch.spec, batch.questions, batch.seeds)
            while replies := await self._waiting.compute(partial(next, finishing, None)):
                keep(number, replies)

    def close(self) -> None:
        self._models.close()


def _require_extra(spec: MemberSpec) -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise InputError(f'{spec.model} needs the `local` extra: run pip install ".[local]" in a clone')
