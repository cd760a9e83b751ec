"""Paragraphs and tables on a terminal. Nothing given to it is ever taken as markup or control codes."""

import io
import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from swarmbench.present.text import inert


class Row(NamedTuple):
    cells: Sequence[str]
    style: str = ""


class Screen:
    def __init__(self, *, stderr: bool = False) -> None:
        self.console = Console(stderr=stderr)
        self.console.width = min(self.console.width, 110)

    def heading(self, text: str) -> None:
        self.console.print()
        self.say(text, style="bold")

    def say(self, text: str, style: str = "", indent: int = 0) -> None:
        self._print(Padding(Text(inert(text), style), (0, 0, 0, indent), expand=False))

    def line(self, text: str, style: str = "") -> None:
        """Text that a program may read: in a pipe it stays on one line, whatever its length."""
        if self.console.is_terminal or "COLUMNS" in os.environ:
            self.say(text, style)
        else:
            self.console.print(Text(inert(text), style), soft_wrap=True)

    def table(self, header: Sequence[str], rows: Iterable[Row], align: str) -> None:
        """`align` has a character for each column: < or >, or ~ for text that may be folded."""
        table = Table(box=None, show_header=any(header), header_style="dim", padding=(0, 0, 0, 2))
        for title, side in zip(header, align, strict=True):
            table.add_column(
                Text(inert(title)),
                justify="right" if side == ">" else "left",
                no_wrap=side != "~",
                overflow="fold",
            )
        for row in rows:
            table.add_row(*(Text(inert(cell)) for cell in row.cells), style=row.style)
        self._print(table)

    def lines_taken(self, show: Callable[["Screen"], None]) -> int:
        """By what `show` prints, at this width. Nothing is printed."""
        draft, page = Screen(), io.StringIO()
        draft.console = Console(file=page, width=self.console.width, force_terminal=True)
        show(draft)
        return page.getvalue().count("\n")

    def _print(self, content: Table | Padding) -> None:
        with self.console.capture() as capture:
            self.console.print(content)
        print(*map(str.rstrip, capture.get().splitlines()), sep="\n", file=self.console.file)
