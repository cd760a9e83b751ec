"""What went wrong in the user's own code, in words that are safe to print."""

import os
import re

_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


def describe(error: BaseException) -> str:
    """An exception from the user's code."""
    return f"{type(error).__name__}: {one_safe_line(str(error))}".removesuffix(": ")


def one_safe_line(text: str) -> str:
    """Short, and without any secret of the environment."""
    message = " ".join(text.split())
    for variable, value in os.environ.items():
        if len(value) >= 8 and _SECRET_VARIABLE.search(variable):
            message = message.replace(value, f"${variable}")
    return message[:300]
