"""Stand-ins for models, so that the first run needs no key. Their scores say nothing about any model.

A member can be any function from the prompt to a reply. Each of these does the sum, and slips on some items.
"""

import re
import zlib


def _reply(name: str, prompt: str, slips_in_ten: int) -> str:
    if not (found := re.search(r"(\d+) \* (\d+) \+ (\d+)", prompt)):
        return "ANSWER: A" if "\nA. " in prompt else "ANSWER: 0"  # it knows nothing else
    a, b, c = map(int, found.groups())
    luck = zlib.crc32(f"{name} {found[0]}".encode())
    return f"ANSWER: {a * b + c + (luck % 97 + 1 if luck % 10 < slips_in_ten else 0)}"


def careful(prompt: str) -> str:
    return _reply("careful", prompt, 2)


def hasty(prompt: str) -> str:
    return _reply("hasty", prompt, 3)


def sleepy(prompt: str) -> str:
    return _reply("sleepy", prompt, 4)
