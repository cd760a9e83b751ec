"""How much a file may ask of us. Each limit is well above real use, and docs/importing.md states it."""

from pathlib import Path

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.plan.limits import ITEMS

MB = 1_000_000

MAX_LINE_CHARACTERS = 1_000 * MB  # a whole JSON document may be one line
MAX_DEPTH = 100  # of JSON
MAX_COLUMNS = 2_000
MAX_ITEMS = ITEMS.most
MAX_CELLS = 20_000_000  # rows times columns, in a file of items
MAX_ANSWERS = 50_000_000  # members times items
MAX_PROMPT_CHARACTERS = 2_000 * MB  # in all, since a template repeats itself for each item
MAX_ENTRY_BYTES = 250 * MB  # one unpacked entry of an archive
MAX_UNPACKED_BYTES = 20_000 * MB
MAX_EXPANSION = 500  # unpacked over packed, for an archive that unpacks to more than SMALL_ARCHIVE_BYTES
SMALL_ARCHIVE_BYTES = 20 * MB


def check_size(path: Path) -> None:
    """Refuse a file that is too large to hold in memory."""
    with files.reading(path):
        files.check_size(path, path.stat().st_size)


def most_unpacked(path: Path) -> int:
    return min(max(SMALL_ARCHIVE_BYTES, MAX_EXPANSION * path.stat().st_size), MAX_UNPACKED_BYTES)


def check_unpacked(path: Path, size: int, largest_entry: int = 0) -> None:
    if size > (allowed := most_unpacked(path)) or largest_entry > MAX_ENTRY_BYTES:
        raise InputError(
            f"{path}: unpacks to {size // MB:,} MB or more, past the limit of {allowed // MB:,} MB for its size or "
            f"{MAX_ENTRY_BYTES // MB} MB for one sample; if you trust it, unpack it or convert it to JSON"
        )
