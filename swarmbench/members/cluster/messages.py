"""All that passes between a caller and a worker. It travels as bytes, so the scheduler needs only Dask."""

import msgspec

from swarmbench.calls import Reply
from swarmbench.errors import InputError, StoppedError, SwarmbenchError
from swarmbench.members.calls.chunks import Chunk
from swarmbench.members.calls.lanes import Widths


class Order(msgspec.Struct, frozen=True):
    run: str  # random, so that no two runs share anything on a worker
    chunk: Chunk
    widths: Widths
    folders: list[str]  # where the caller looked for a function, in case the worker has the same files


class Delivery(msgspec.Struct):
    """A chunk's replies by their place in it. After a failure, those that were finished by then."""

    replies: list[tuple[int, Reply]] = []
    failure: str | None = None
    is_bad_input: bool = False

    def error(self) -> SwarmbenchError | None:
        return None if self.failure is None else (InputError if self.is_bad_input else StoppedError)(self.failure)
