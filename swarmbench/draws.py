"""Seeded draws that any NumPy release, or any language, repeats exactly.

NumPy may change what `Generator` does, but never a bit generator's raw stream, so only that is used.
"""

import hashlib

import numpy as np

from swarmbench.arrays import Ints


def stream(label: str, seed: int | str) -> np.random.PCG64:
    hashed = hashlib.sha256(f"swarmbench/{label}/1/{seed}".encode()).digest()
    generator = np.random.PCG64(0)
    generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": int.from_bytes(hashed[:16]), "inc": int.from_bytes(hashed[16:]) | 1},
        "has_uint32": 0,
        "uinteger": 0,
    }
    return generator


def ranks(label: str, seed: int, members: int, items: int) -> Ints:
    """[members, items]: each member's place in an order that is drawn afresh for each item."""
    words = stream(label, seed).random_raw((items, members))
    return words.argsort(axis=1, kind="stable").argsort(axis=1).T


def below(label: str, seed: int, limits: Ints, first_item: int = 0) -> Ints:
    """For each of `limits` [members, items], a whole number from 0 up to but not including it."""
    words = stream(label, seed).advance(first_item * len(limits)).random_raw(limits.T.shape).T
    drawn: Ints = ((words >> 32) * limits.astype(np.uint64) >> 32).astype(np.intp)
    return drawn
