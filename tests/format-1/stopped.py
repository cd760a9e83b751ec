"""The journal holds this file's digest, so it must not change."""

import os


def first(prompt):
    if "FIRST_ATTEMPT" not in os.environ:
        return "B"
    if "alert 8" in prompt:
        raise OSError("stopped here")
    return "A"


second = first
