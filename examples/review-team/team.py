"""A writer drafts, and a reviewer has the last word. If the reviewer is down, the draft stands."""

from pathlib import Path

from agent import WRITER, ask, read_task

REVIEWER = "You are the reviewer. Check the draft against the file, and reply with the right number alone."

task = read_task()
draft = ask(WRITER, task)
try:
    final = ask(REVIEWER, f"{task}\nDraft: {draft}")
except OSError:
    final = draft
Path("out.txt").write_text(final)
