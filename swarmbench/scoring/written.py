"""A program's answer under `checked`: its text, with the files that it wrote.

Both are in one string, so that votes, faults and judges carry the files wherever the answer goes: the text, then a
line of JSON with the files, then a line end. The reader strips a reply's end, so no mere text can pass for one.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from swarmbench.calls import File, Written
from swarmbench.plan.split import Item

_MOST_SHOWN = 20_000  # characters of one file
_decode = msgspec.json.Decoder(Written).decode


class Work(NamedTuple):
    text: str
    written: Written | None  # None where no program had a working folder

    @classmethod
    def of(cls, answer: str) -> "Work":
        """`answer` is whole, and not abridged."""
        if not answer.endswith("}\n"):
            return cls(answer, None)
        text, _, written = answer[:-1].rpartition("\n")
        return cls(text, _decode(written))

    @property
    def answer(self) -> str:
        if self.written is None:
            return self.text
        return f"{self.text}\n{msgspec.json.encode(self.written, order='sorted').decode()}\n"

    def folder(self, item: Item) -> Mapping[str, File] | None:
        """What the checker finds: the item's files, as the run left them."""
        if self.written is None and not item.files:
            return None
        files = {name: File(text) for name, text in (item.files or {}).items()} | (self.written or {})
        return {name: file for name, file in files.items() if file is not None}

    def shown(self) -> str:
        """For a person or a member to read. The text comes last, where a reply's verdict is looked for."""
        files = (_shown(name, file) for name, file in sorted((self.written or {}).items()))
        return "\n\n".join(filter(None, (*files, self.text)))


def handed_in(text: str | None, written: Written, item: Item) -> str:
    """A run that leaves the checker just what a model's reply would has given the same answer."""
    return text if text and item.files and not written else Work(text or "", written).answer


def had_it_said(answer: str, said: str, instead: str) -> str | None:
    """The answer with `instead` for each `said` in its text and its text files, or None if there is none.

    Both are stripped. An occurrence inside a longer word or number is not one.
    """
    if not (said := said.strip()):
        return None
    before, after = r"(?<!\w)" * said[0].isalnum(), r"(?!\w)" * said[-1].isalnum()
    pattern, work = re.compile(before + re.escape(said) + after), Work.of(answer)
    texts = {name: file.text for name, file in (work.written or {}).items() if file and file.text}
    if not any(map(pattern.search, (work.text, *texts.values()))):
        return None

    def swapped(text: str) -> str:
        return pattern.sub(lambda _: instead.strip(), text)

    written = work.written and {
        name: replace(file, text=swapped(file.text)) if file and file.text else file
        for name, file in work.written.items()
    }
    return Work(swapped(work.text).rstrip(), written).answer


def _shown(name: str, file: File | None) -> str:
    if file is None:
        return f"[deleted {name}]"
    if file.text is None:
        return f"[made the folder {name}]" if file.base64 is None else f"[wrote {name}: {len(file.base64):,} bytes]"
    rest = len(file.text) - _MOST_SHOWN
    return f"[wrote {name}]\n{file.text[:_MOST_SHOWN].rstrip()}" + f"\n[and {rest:,} more characters]" * (rest > 0)
