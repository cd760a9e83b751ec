"""Bytes to lines, cells or records, by each format's library. The libraries are slow to import, so that is put off."""

import gzip
import math
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from swarmbench import files
from swarmbench.errors import InputError
from swarmbench.importers import limits
from swarmbench.importers.json_text import Numeral, mapped

Grid = Iterator[tuple[int, list[str]]]  # each row's line, and its cells


def unzipped(path: Path) -> Path:
    """The name that a file had before gzip."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def read_lines(path: Path) -> Iterator[str]:
    """Read a file or pipe of any size, one line at a time."""
    most, is_packed = limits.MAX_LINE_CHARACTERS, unzipped(path) != path
    opener: Any = gzip.open if is_packed else open
    with (
        _reading(path, "gzip", gzip.BadGzipFile, EOFError, zlib.error),
        opener(path, "rt", encoding="utf-8-sig") as file,
    ):
        number, size, allowed = 1, 0, limits.most_unpacked(path) if is_packed else math.inf
        while line := file.readline(min(most, allowed) + 1):
            if len(line) > most:
                raise InputError(f"{path}:{number}: is longer than the limit of {most:,} characters a line; divide it")
            if (size := size + len(line)) > allowed:
                limits.check_unpacked(path, size)
            yield line
            number += 1


def parquet_records(path: Path) -> Iterator[dict[str, Any]]:
    """Each row, as JSON would give it."""
    import pyarrow
    from pyarrow import parquet

    def values(column: Any) -> Any:
        if column.type == pyarrow.float32():  # widened directly, 0.1 would be 0.10000000149
            column = column.cast("string").cast("float64")
        return mapped(column.to_pylist(maps_as_pydicts="strict"), _as_in_json)

    with files.reading(path), path.open("rb") as file, _reading(path, "Parquet", Exception):
        table = parquet.ParquetFile(file)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        limits.check_unpacked(path, sum(group.total_byte_size for group in groups))
        if len(set(names := table.schema_arrow.names)) < len(names):
            raise InputError(f"{path}: two columns have one name; rename one")
        for batch in table.iter_batches(batch_size=1_000):
            yield from (dict(zip(names, row, strict=True)) for row in zip(*map(values, batch.columns), strict=True))


@contextmanager
def workbook(path: Path) -> Iterator[dict[str, Grid]]:
    """Each visible worksheet's rows, by its name."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def text(cell: Any) -> str:
        if isinstance(cell.value, str):
            return str(unescape(cell.value)).replace("\r\n", "\n")
        if type(cell.value) not in (int, float):
            return "" if cell.value is None else str(_as_in_json(cell.value))
        if "%" in cell.number_format and '"' not in cell.number_format and "\\%" not in cell.number_format:
            return Numeral(f"{cell.value * 100:.15g}%")
        return Numeral(cell.value if type(cell.value) is int else f"{cell.value:.15g}")  # all that Excel shows

    def rows(worksheet: Any) -> Grid:
        worksheet.reset_dimensions()  # many writers state them wrongly
        with _reading(path, "Excel", Exception):
            yield from enumerate((list(map(text, row)) for row in worksheet.iter_rows()), 1)

    with files.reading(path), path.open("rb") as file:
        with _reading(path, "Excel", Exception), warnings.catch_warnings(action="ignore"):
            limits.check_unpacked(path, sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            yield {each.title: rows(each) for each in book.worksheets if each.sheet_state == "visible"}


def _as_in_json(value: Any) -> Any:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float | Decimal):
        return None if math.isnan(value) else Numeral(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


@contextmanager
def _reading(path: Path, kind: str, *damage: type[Exception]) -> Iterator[None]:
    with files.reading(path):
        try:
            yield
        except InputError:
            raise
        except damage as error:
            why = " ".join(str(error).split())[:100]
            raise InputError(f"{path}: is not a whole {kind} file ({why}); copy or save it again") from None
