"""One run's stay on a worker, with its own copy of the user's modules."""

import importlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import takewhile
from pathlib import Path
from types import ModuleType

from swarmbench.errors import InputError, StoppedError
from swarmbench.members.calls.crew import Crew
from swarmbench.members.calls.lanes import Widths
from swarmbench.members.calls.loop import LoopThread
from swarmbench.members.cluster.messages import Delivery, Order
from swarmbench.members.functions import Function, load_function
from swarmbench.members.redaction import describe
from swarmbench.plan.member import MemberSpec

_importing = threading.Lock()
_loop = cache(LoopThread)  # one for the process: a coroutine's connections belong to the loop that opened them


class Guest:
    def __init__(self, widths: Widths) -> None:
        self.has_left = False
        self.models_found: set[tuple[str | None, str | None]] = set()
        self._threads = ThreadPoolExecutor(widths.threads)
        self._modules: dict[str, ModuleType] = {}
        self._functions: dict[str, Function] = {}

    def answer(self, order: Order, delivery: Delivery) -> None:
        spec, questions, crew = order.chunk.spec, order.chunk.questions, Crew()
        with _importing:
            function, loop = self._function(spec, order.folders), _loop()

        async def ask(index: int) -> None:
            reply = await function.answer(str(spec.id), questions[index].prompt, self._threads)
            delivery.replies.append((index, reply))

        wanted = takewhile(lambda _: not self.has_left, range(len(questions)))
        loop.run(crew.finish(crew.share(wanted, ask, min(order.widths.for_function(function), len(questions)))))

    def _function(self, spec: MemberSpec, folders: list[str]) -> Function:
        if spec.model_name not in self._functions:
            function = self._import(spec, folders)
            if function.revision != spec.revision:
                raise StoppedError(f"the source of {spec.model} differs from yours; copy your file to every worker")
            self._functions[spec.model_name] = function
        return self._functions[spec.model_name]

    def _import(self, spec: MemberSpec, folders: list[str]) -> Function:
        """Anew for each run. An earlier run's copy may be older than its file, and may remember its replies."""
        module = spec.model_name.partition(":")[0]
        sys.modules.pop(module, None)
        if module in self._modules:
            sys.modules[module] = self._modules[module]
        importlib.invalidate_caches()
        try:
            function = load_function(spec.model_name, [*map(Path, folders), Path.cwd()])
        except InputError as error:
            cause = describe(error.__cause__) if error.__cause__ else "it is not callable"
            raise StoppedError(f"{spec.model} cannot be loaded ({cause}); install its module on every worker") from None
        self._modules[module] = sys.modules[module]
        return function
