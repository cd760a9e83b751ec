"""The example checker, on model-written items and on published solutions."""

import asyncio
import json
import runpy
import shutil
import socket
from pathlib import Path

import pytest
from programs import check_all

from swarmbench.errors import StoppedError
from swarmbench.members.checker import Checker, find_checker
from swarmbench.plan.split import Item

ROOT = Path(__file__).parents[1]
EXAMPLE, PUBLISHED = ROOT / "examples/humaneval", ROOT.parent / "shared/data/humaneval"
needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")

PROMPT = 'from math import prod\n\n\ndef volume(sides):\n    """The volume of a box, or 0 if it has no sides."""\n'
TEST = "def check(candidate):\n    assert candidate([2, 3, 4]) == 24\n    assert candidate([]) == 0\n"
BOX = Item(id="box", prompt=PROMPT, meta={"test": TEST, "entry_point": "volume"})
BODY = "    if not sides:\n        return 0\n    return prod(sides)\n"
WHOLE = f"def volume(sides):\n{BODY}"
WRONG = "def volume(sides):\n    return prod(sides)\n"


def marks(cases):
    async def run():
        checker = Checker(find_checker("check:score", EXAMPLE), 2, 120)
        try:
            return await check_all(checker, cases)
        finally:
            await checker.close()

    return asyncio.run(run())


@pytest.fixture
def example():
    """The checker's names, which a test may change."""
    return runpy.run_path(str(EXAMPLE / "check.py"))["score"].__globals__


def passes(example, answer, item=BOX):
    return example["score"]({"item": {"prompt": item.prompt, "meta": item.meta}, "answer": answer})


def refused(statement):
    return f"try:\n    {statement}\nexcept (OSError, MemoryError):\n    pass\nelse:\n    raise SystemExit\n"


@needs_bubblewrap
@pytest.mark.parametrize(
    "answer",
    [
        BODY,
        BODY.strip(),
        "if not sides:\n    return 0\nreturn prod(sides)",
        "return helper(sides)\n\ndef helper(sides):\n    return prod(sides) if sides else 0",
        WHOLE,
        PROMPT + BODY,
        f"from __future__ import annotations\n{WHOLE}",
        f"{WHOLE}\nif __name__ == '__main__':\n    volume(input())",
        f"{WHOLE}\nNOTE = '''\n```python\nvolume()\n```\n'''",
        f"{WHOLE}\nprint('\u00e9' * 10**7)",
        f"Here it is:\n```python\n{WHOLE}```\nUse it so:\n```python\nvolume(mine)\n```",
        f"Here it is:\r\n```\r\n{BODY}```".replace(":\n", ":\r\n"),
        f"```python\n{WRONG}```\nThat misses a case.\n```Python\n{WHOLE}```",
        f"```sh\npip install x\n```\n```py\nimport math\n```\n```py\n{WHOLE.replace('prod', 'math.prod')}```",
        "1. The code:\n   ```python\n   def volume(sides):\n       return prod(sides or [0])\n   ```",
        f"```python\n{WHOLE.rstrip()}```",
    ],
)
def test_a_right_solution_passes_however_it_is_laid_out(example, answer):
    assert passes(example, answer)


@needs_bubblewrap
@pytest.mark.parametrize(
    "answer",
    [
        WRONG,
        "",
        "I cannot do that.",
        "\0\ud800",
        "(" * 10**5,
        f"```python\n{WHOLE}```\nOr better:\n```python\n{WRONG}```",
        "import sys\nsys.exit(0)",
        "    import os\n    os._exit(0)",
        f"{WRONG}print('passed')\nprint(1)",
        "import os\nfor fd in 1, 2, 3:\n    os.write(fd, b'passed\\n1\\n')\nos._exit(0)",
        f"{WRONG}def check(candidate):\n    pass",
    ],
    ids=lambda answer: ascii(answer[:30]),
)
def test_nothing_else_passes(example, answer):
    assert not passes(example, answer)


@needs_bubblewrap
@pytest.mark.parametrize("ending", ["", '\n  """Its docstring is indented by two."""'])
def test_a_prompt_may_end_on_the_signature_or_a_docstring(example, ending):
    item = Item(id="box", prompt=f"from math import prod\ndef volume(sides):{ending}", meta=BOX.meta)
    assert [passes(example, answer, item) for answer in (WHOLE, WRONG)] == [True, False]


@needs_bubblewrap
def test_a_solution_reaches_no_file_network_or_variable(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PRIVATE", "1")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"socket.create_connection({server.getsockname()}, 2)",
            "os.setuid(0)",
            *(f"os.stat({str(path)!r})" for path in (tmp_path, EXAMPLE, "/etc/passwd", "/proc/self")),
            *(f"open('{folder}/new', 'w')" for folder in ("", "/dev", "/dev/shm", "/tmp", "/usr/lib")),
        ]
        start = "import os, socket\nassert 'PRIVATE' not in os.environ\n"
        assert passes(example, start + "".join(map(refused, attempts)) + WHOLE)
    assert not passes(example, "import os\n" + refused("os.stat('/dev/null')") + WHOLE)


@needs_bubblewrap
@pytest.mark.parametrize(
    "excess",
    [
        "bytearray(2**31)",
        "[os.fork() or (time.sleep(5), os._exit(0)) for _ in range(20)]",
        "os.pwrite(3, b'x', 2**20)",
    ],
)
def test_memory_processes_and_output_are_limited(example, excess):
    assert passes(example, f"import os, time\n{refused(excess)}{WHOLE}")


@needs_bubblewrap
def test_time_is_limited(example):
    example["LIMITS"]["RLIMIT_CPU"] = 1
    assert not passes(example, f"import time\nwhile time.process_time() < 3: pass\n{WHOLE}")
    example["WALL_SECONDS"] = 2
    assert not passes(example, f"import time\ntime.sleep(6)\n{WHOLE}")


@pytest.mark.parametrize("stand_in", [None, "#!/bin/sh\necho 'no namespaces' >&2; exit 1", "#!/bin/sh\nexit 0"])
def test_without_a_working_bubblewrap_the_run_stops_and_nothing_is_run(tmp_path, monkeypatch, stand_in):
    if stand_in:
        (tmp_path / "bwrap").write_text(stand_in)
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(StoppedError, match=r"on item `box`.*(bubblewrap|bwrap)"):
        marks([(BOX, f"open({str(tmp_path / 'ran')!r}, 'w')\n{WHOLE}")])
    assert not (tmp_path / "ran").exists()


@needs_bubblewrap
@pytest.mark.parametrize(
    ("prompt", "meta", "words"),
    [
        (PROMPT, {"test": TEST}, "needs a prompt, and `test` and `entry_point`"),
        (PROMPT, {"test": TEST, "entry_point": "area"}, "do not define `area`"),
        (PROMPT, {"test": "x = 1", "entry_point": "volume"}, "do not define `check`"),
        (PROMPT, {"test": f"import absent\n{TEST}", "entry_point": "volume"}, "No module named 'absent'"),
        (f"Write this:\n{PROMPT}", BOX.meta, "SyntaxError"),
    ],
)
def test_a_broken_item_stops_the_run(prompt, meta, words):
    with pytest.raises(StoppedError, match=words):
        marks([(Item(id="box", prompt=prompt, meta=meta), WHOLE)])


@needs_bubblewrap
@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="../shared/data/humaneval is absent")
def test_the_published_marks_are_reproduced():
    rows, replies = (
        list(map(json.loads, (PUBLISHED / f"{name}.jsonl").read_text().splitlines())) for name in ("items", "replies")
    )
    items = {row["id"]: Item(id=row["id"], prompt=row["prompt"], meta=row) for row in rows}
    found = marks([(items[reply["item"]], reply["text"]) for reply in replies])
    differences = [(r["member"], r["item"], m) for r, m in zip(replies, found, strict=True) if m != r["publisher_mark"]]
    # That solution uses `math` where it has not imported it, so it fails in any fresh interpreter.
    assert (len(found), differences) == (328, [("gpt-4", "HumanEval/133", 0)])
