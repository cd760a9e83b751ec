"""The team's rival: the same writer, alone."""

from pathlib import Path

from agent import WRITER, ask, read_task

Path("out.txt").write_text(ask(WRITER, read_task()))
