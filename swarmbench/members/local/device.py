"""The hardware that a model runs on, and its memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from swarmbench.errors import StoppedError

# Only CUDA has an exception type for this: the CPU and MPS allocators raise a plain RuntimeError.
OUT_OF_MEMORY_PHRASES = ("out of memory", "allocate memory", "not enough memory")


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def release_memory() -> None:
    gc.collect()
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    elif torch.backends.mps.is_available():
        torch.mps.empty_cache()


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        phrase in str(error).lower() for phrase in OUT_OF_MEMORY_PHRASES
    )


@contextmanager
def stopping_when_out_of_memory(model_name: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, OSError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        raise StoppedError(
            f"{model_name} ran out of {best_device().type} memory; "
            "free some and run the same command again, or choose a smaller model"
        ) from error


def not_a_number(model_name: str) -> StoppedError:
    """Such scores are a fault of the run. Counted as wrong answers, they would flatter the swarm."""
    return StoppedError(
        f"{model_name} gave scores that are not numbers; check its weights, "
        "or run it in full precision on the CPU (set CUDA_VISIBLE_DEVICES=)"
    )
