"""What a worker does with a batch. Requests and responses travel as bytes, so the scheduler needs only Dask."""

import asyncio
import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import distributed
import msgspec
from msgspec.structs import replace

from swarmbench.calls import Reply
from swarmbench.errors import InputError, StoppedError, SwarmbenchError
from swarmbench.members import local
from swarmbench.members.backend import Batch, Concurrency
from swarmbench.members.functions import Function, load_function
from swarmbench.members.loop import LoopThread
from swarmbench.members.redaction import describe
from swarmbench.members.user_files import digest_of, is_file
from swarmbench.plan.member import MemberSpec
from swarmbench.schema import storable
from swarmbench.version import __version__

OVERDUE_SECONDS = 1.0  # after this, a function's batch begins no more calls, and sends replies as they come
_SECONDS_BETWEEN_LOOKS = 0.05


class Request(msgspec.Struct, frozen=True):
    batch: Batch  # one with no questions only checks that the worker has the member
    concurrency: Concurrency
    folders: list[str] = []  # where the caller looked for a function, in case the worker has the same files
    files: list[str] = []  # the user's files that the caller saw it use
    run: str = ""  # random, so that no two runs share anything on a worker
    number: int = 0


class BatchResult(msgspec.Struct):
    """A batch's replies so far, each with its place in the batch."""

    replies: list[tuple[int, Reply]] = []
    begun: int = 0  # how many of a function's calls; the rest go back to the caller
    files: dict[str, str] = {}  # the user's files that the function has used here, with their digests
    outputs: list[str] = []  # those that have turned out to be its own output
    failure: str | None = None
    is_bad_input: bool = False

    def fail(self, error: Exception) -> None:
        if self.failure is None:
            cause = error if isinstance(error, SwarmbenchError) else describe(error)
            self.failure, self.is_bad_input = storable(f"on a worker, {cause}"), isinstance(error, InputError)

    def raise_any_failure(self) -> None:
        if self.failure is not None:
            raise (InputError if self.is_bad_input else StoppedError)(self.failure)


_runs: dict[str, "_Run"] = {}
_ended: set[str] = set()
_importing = threading.Lock()
_loop = cache(LoopThread)  # one for the process: a coroutine's connections belong to the loop that opened them
_models = local.LocalModels()
_models_in_use = threading.Lock()  # a worker may have many threads, and has room for one model


def serve(caller_version: str, packed: bytes) -> bytes:
    """The version comes apart from the request, since another version's requests may not be readable."""
    response = BatchResult()
    try:
        if caller_version != __version__:
            raise StoppedError(f"swarmbench is version {__version__}, not {caller_version}; install the same on all")
        request = msgspec.msgpack.decode(packed, type=Request)
        run = _runs.setdefault(request.run, _Run(request.run, request.concurrency))
        try:
            (run.ask_function if request.batch.spec.kind == "python" else run.ask_model)(request, response)
        finally:
            if request.run in _ended:  # while this batch was on its way, or under way
                run.close()
    except Exception as error:
        response.fail(error)
    return msgspec.msgpack.encode(response)


def end(run: str) -> None:
    """Dask drops a run's batches that are waiting, but cannot stop one that has started."""
    _ended.add(run)
    if state := _runs.get(run):
        state.close()


class _LoadedFunction:
    def __init__(self, function: Function, callers_files: list[str]) -> None:
        self.function, self._seen = function, function.files.seen()
        self._outputs: set[str] = set()
        # Installed files are not watched, and here the user's own may be among them.
        self._installed = {name: _digest_on_path(name) for name in callers_files if name not in self._seen}

    def note_files(self, response: BatchResult) -> None:
        seen: Mapping[str, str] = self.function.files.seen()
        self._outputs |= self._seen.keys() - seen.keys()
        self._seen = seen
        response.files, response.outputs = {**self._installed, **seen}, list(self._outputs)


class _Run:
    """What one run's batches share on this worker."""

    def __init__(self, name: str, concurrency: Concurrency) -> None:
        self._name, self._threads = name, ThreadPoolExecutor(concurrency.threads)
        self._thread_slots, self._coroutine_slots = map(asyncio.Semaphore, (concurrency.threads, concurrency.waiting))
        self._functions: dict[str, _LoadedFunction] = {}
        self._models_found: set[tuple[str | None, str | None]] = set()

    def close(self) -> None:
        _runs.pop(self._name, None)
        self._threads.shutdown(wait=False)
        for loaded in list(self._functions.values()):
            loaded.function.files.close()

    def ask_model(self, request: Request, response: BatchResult) -> None:
        batch, spec = request.batch, request.batch.spec
        with _models_in_use:
            if (spec.model, spec.revision) not in self._models_found:
                _look_for_model(spec)
                self._models_found.add((spec.model, spec.revision))
            finishing = _models.answer(spec, batch.questions, batch.seeds)
            while self._name not in _ended and (replies := next(finishing, None)):
                response.replies += replies

    def ask_function(self, request: Request, response: BatchResult) -> None:
        with _importing:
            loaded, loop = self._load(request), _loop()
        slots = self._coroutine_slots if loaded.function.is_async else self._thread_slots
        overdue = time.monotonic() + OVERDUE_SECONDS
        under_way = loop.run(self._begin_calls(loaded, request.batch, slots, response))
        holds_thread, sent = True, None
        while under_way:
            if holds_thread and not slots.locked():  # there is room for more calls, so let Dask send some
                distributed.secede()  # type: ignore[no-untyped-call]
                holds_thread = False
            _, under_way = loop.run(asyncio.wait(under_way, timeout=_SECONDS_BETWEEN_LOOKS))
            if under_way and time.monotonic() > overdue and sent != (done := len(response.replies)):
                early = replace(response, replies=response.replies[sent:done])
                distributed.get_worker().log_event(request.run, msgspec.msgpack.encode((request.number, early)))
                sent = done

    async def _begin_calls(
        self, loaded: _LoadedFunction, batch: Batch, slots: asyncio.Semaphore, response: BatchResult
    ) -> "set[asyncio.Task[None]]":
        async def call(place: int, prompt: str) -> None:
            try:
                reply = await loaded.function.answer(str(batch.spec.id), prompt, self._threads)
                loaded.note_files(response)  # first, since it refuses a reply that may mix two versions
                response.replies.append((place, reply))
            except Exception as error:
                response.fail(error)
            finally:
                slots.release()

        loaded.note_files(response)
        calls = set()
        with suppress(TimeoutError):
            async with asyncio.timeout(OVERDUE_SECONDS):
                for place, question in enumerate(batch.questions):
                    await slots.acquire()
                    if response.failure or self._name in _ended:
                        slots.release()
                        break
                    calls.add(asyncio.create_task(call(place, question.prompt)))
        response.begun = len(calls)
        return calls

    def _load(self, request: Request) -> _LoadedFunction:
        spec = request.batch.spec
        if spec.model_name in self._functions:
            return self._functions[spec.model_name]
        module = spec.model_name.partition(":")[0]
        if not any(name.startswith(f"{module}:") for name in self._functions):
            sys.modules.pop(module, None)  # an earlier run's copy may remember its replies
        try:
            function = load_function(spec.model_name, [*map(Path, request.folders), Path.cwd()])
        except InputError as error:
            cause = describe(error.__cause__) if error.__cause__ else "it is not callable"
            raise StoppedError(f"{spec.model} cannot be loaded ({cause}); install its module on every worker") from None
        if function.revision != spec.revision:
            function.files.close()
            raise StoppedError(f"the source of {spec.model} differs from yours; copy your file to every worker")
        return self._functions.setdefault(spec.model_name, _LoadedFunction(function, request.files))


def _digest_on_path(name: str) -> str:
    return digest_of(next(filter(is_file, (Path(folder, name) for folder in sys.path)), Path(name)))


def _look_for_model(spec: MemberSpec) -> None:
    try:
        revision = local.pin(spec)
    except InputError as error:  # the caller found it, so it is the worker that needs mending
        raise StoppedError(str(error)) from None
    if revision != spec.revision:
        raise StoppedError(f"{spec.model} is at revision {revision}, not {spec.revision}; mend the worker's cache")
