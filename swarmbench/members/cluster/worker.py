"""What a worker does with an order. Its state lasts from one chunk to the next, as long as the process does."""

import threading

import msgspec

from swarmbench.errors import InputError, StoppedError, SwarmbenchError
from swarmbench.members import local
from swarmbench.members.calls.chunks import Chunk
from swarmbench.members.cluster.guest import Guest
from swarmbench.members.cluster.messages import Delivery, Order
from swarmbench.members.redaction import describe
from swarmbench.plan.member import MemberSpec
from swarmbench.schema import storable
from swarmbench.version import __version__

_guests: dict[str, Guest] = {}  # by run
_models = local.LocalModels()
_models_in_use = threading.Lock()  # a worker may have many threads, and has room for one model


def serve(caller_version: str, order: bytes) -> bytes:
    """The version comes apart from the order, since another version's orders may not be readable."""
    delivery = Delivery()
    try:
        if caller_version != __version__:
            raise StoppedError(f"swarmbench is version {__version__}, not {caller_version}; install the same on all")
        _fill(msgspec.msgpack.decode(order, type=Order), delivery)
    except Exception as error:
        cause = error if isinstance(error, SwarmbenchError) else describe(error)
        delivery.failure, delivery.is_bad_input = storable(f"on a worker, {cause}"), isinstance(error, InputError)
    return msgspec.msgpack.encode(delivery)


def dismiss(run: str) -> None:
    """Forget a run, and cut short any chunk of it that is under way."""
    if guest := _guests.pop(run, None):
        guest.has_left = True


def _fill(order: Order, delivery: Delivery) -> None:
    guest, spec = _guests.setdefault(order.run, Guest(order.widths)), order.chunk.spec
    if spec.kind == "python":
        guest.answer(order, delivery)
        return
    with _models_in_use:
        if (spec.model, spec.revision) not in guest.models_found:
            _look_for_model(spec)
            guest.models_found.add((spec.model, spec.revision))
        _ask_model(order.chunk, guest, delivery)


def _ask_model(chunk: Chunk, guest: Guest, delivery: Delivery) -> None:
    for replies in _models.answer(chunk.spec, chunk.questions, chunk.seeds):
        delivery.replies += replies
        if guest.has_left:
            return


def _look_for_model(spec: MemberSpec) -> None:
    try:
        revision = local.pin(spec)
    except InputError as error:  # the caller found it, so it is the worker that needs mending
        raise StoppedError(str(error)) from None
    if revision != spec.revision:
        raise StoppedError(f"{spec.model} is at revision {revision}, not {spec.revision}; mend the worker's cache")
