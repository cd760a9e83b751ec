import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from swarmbench import maths
from swarmbench.errors import StoppedError
from swarmbench.maths import MathWorkers

PUBLISHED = Path(__file__).parents[2] / "shared/data/qwen_math"
TOWER = "9^{9^{9^9}}"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc, or a limit that only Linux enforces")

# Between them, these reach simplify, solve, sets, matrices and both guards on running text.
SAME = [
    (r"\frac{1}{2}", "0.5"),
    ("1000", "1,000"),
    (r"2\sqrt{2}", r"\sqrt8"),
    (r"10\%", "0.1"),
    ("90", r"90^\circ"),
    ("5", r"5 \text{ cm}"),
    ("(x+1)^2", "x^2+2x+1"),
    (r"\sin^2 x + \cos^2 x + x", "x+1"),
    ("y=2x+1", "2y-4x=2"),
    (r"\{1,2\}", "2, 1"),
    ("1<x<2", "(1,2)"),
    (r"\begin{pmatrix} 1/2 \\ 2 \end{pmatrix}", "\\begin{pmatrix}\n0.5 \\\\\n2\n\\end{pmatrix}"),
    ("e", r"\sum_{n=0}^{\infty} \frac{1}{n!}"),
    ("e^x", r"\sum_{n=0}^{\infty} \frac{x^n}{n!}"),
    (r"\frac13", r"\int_0^1 x^2 dx"),
    (r"\text{Evelyn}", "Evelyn"),
]
DIFFERENT = [("1", "2"), ("(1,2)", "(2,1)"), ("(1,2)", "1<x<2"), ("1", ""), ("1", "\ud800\0"), ("1", "{" * 50)]


@pytest.fixture(scope="module")
def workers():
    with MathWorkers() as shared:
        yield shared


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True).stdout


def children(pid):
    return {int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()}


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return "Z"


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_answers_are_compared_in_order(workers):
    assert workers.compare([]) == []
    assert workers.compare(SAME + DIFFERENT + SAME) == [True] * len(SAME) + [False] * len(DIFFERENT) + [True] * len(
        SAME
    )


def test_a_piece_of_an_unreadable_answer_earns_nothing(workers):
    assert workers.compare([("0.5", r"\oops) \frac{1}{2}"), ("7", r"\oops) 7 ")]) == [False, False]


def test_threads_share_the_workers(workers):
    batches = [[(str(n), str(n - n % step)) for n in range(150)] for step in (2, 3, 5)]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(workers.compare, batches)) == [[a == b for a, b in batch] for batch in batches]


def test_the_library_is_not_imported_outside_the_workers():
    code = "import sys, swarmbench.maths as m; print(m.library_version(), {'math_verify', 'sympy'} & {*sys.modules})"
    assert re.fullmatch(r"\d+\.\d+\S* set\(\)\n", python(code))


def test_no_answer_is_run_as_python(workers, tmp_path):
    target = tmp_path / "touched"
    call = "open({},chr(119))".format("+".join(f"chr({ord(letter)})" for letter in str(target)))
    in_a_sum = rf"\sum_{{n=0}}^{{\infty}} \text{{int}}_{{({call})}}^n/n!"  # math-verify 0.9 alone runs this one
    payloads = [in_a_sum, call, f"open({str(target)!r}, 'w')", rf"\text{{{call}}}+1", rf"\gcd(x_{{{call}}}, 2)"]
    pairs = [pair for payload in payloads for pair in ((r"\pi", payload), (payload, r"\pi"))]
    assert True not in workers.compare(pairs)
    assert not target.exists()


def test_sympy_cannot_evaluate_a_call_in_a_worker(tmp_path):
    code = "import sys, sympy, swarmbench.maths_worker as w; w._never_run_text(); sympy.sympify(sys.argv[1])"
    with pytest.raises(subprocess.CalledProcessError) as caught:
        python(code, f"open({str(tmp_path / 'touched')!r}, 'w')")
    assert "SympifyError" in caught.value.stderr
    assert not (tmp_path / "touched").exists()


def test_a_limit_on_time_gives_none_and_spares_the_other_pairs():
    pairs = [("1", "1"), ("1", TOWER), ("1", "(10^{9})!"), ("2", "2")]
    with MathWorkers(seconds=0.5) as workers:
        assert workers.compare(pairs) == [True, None, None, True]


def test_a_text_that_is_too_hard_to_parse_is_tried_once(monkeypatch):
    hard = r"\gcd(9^{9^{9^9}}, 2)"
    with MathWorkers(seconds=0.5) as workers:
        assert workers.compare([("1", hard)]) == [None]
        monkeypatch.setattr(maths, "_WORKER", ["false"])
        assert workers.compare([("2", hard), (hard, "3")]) == [None, None]


@on_linux
@pytest.mark.parametrize("greedy", ["2^{2^{40}}", r"\gcd(2^{2^{40}}, 2)"], ids=["comparing", "parsing"])
def test_a_limit_on_memory_gives_none(greedy):
    with MathWorkers(seconds=600, memory=128 << 20) as workers:
        assert workers.compare([("1", greedy), ("2", "2")]) == [None, True]


def test_a_worker_that_cannot_start_gives_no_mark(monkeypatch):
    monkeypatch.setattr(maths, "_WORKER", [sys.executable, "-c", "import absent"])
    with MathWorkers() as workers, pytest.raises(StoppedError, match="No module named 'absent'"):
        workers.compare([("1", "1")])


@on_linux
def test_workers_start_late_get_no_secret_and_end_at_the_close(monkeypatch):
    monkeypatch.setenv("ANY_NAME", "a-secret")
    before = children(os.getpid())
    with MathWorkers() as workers:
        assert children(os.getpid()) == before
        assert workers.compare([("1", "1")]) == workers.compare([("2", "2")]) == [True]
        (worker,) = children(os.getpid()) - before
        assert b"a-secret" not in Path(f"/proc/{worker}/environ").read_bytes()
    assert children(os.getpid()) == before


@on_linux
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("opening", ["with MathWorkers(seconds=600) as w:", "for w in [MathWorkers(seconds=600)]:"])
def test_a_script_with_no_guard_works_and_leaves_no_worker(tmp_path, ending, opening):
    lines = [
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)",
        "from swarmbench.maths import MathWorkers",
        opening,
        "    print(w.compare([('1', '1')]), flush=True)",
        f"    w.compare([('1', {TOWER!r})])",
    ]
    (tmp_path / "script.py").write_text("\n".join(lines))
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE, text=True) as script:
        try:
            assert script.stdout.readline() == "[True]\n"
            (worker,) = children(script.pid)
            wait_until(lambda: state(worker) == "R")
            script.send_signal(ending)
            assert script.wait(30) == -ending
            wait_until(lambda: state(worker) == "Z")
        finally:
            script.kill()


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="../shared/data/qwen_math is absent")
def test_the_published_marks_are_reproduced(workers):
    items, replies = (
        list(map(json.loads, (PUBLISHED / f"{name}.jsonl").read_text().splitlines())) for name in ("items", "replies")
    )
    gold = {item["id"]: item["gold"] for item in items}
    found = workers.compare([(gold[reply["item"]], last_box(reply["text"])) for reply in replies])
    assert sum(mark == reply["publisher_mark"] for mark, reply in zip(found, replies, strict=True)) >= 792


def last_box(text):
    _, box, rest = text.rpartition(r"\boxed{")
    depth = 1
    for end, letter in enumerate(rest if box else ""):
        if not (depth := depth + (letter == "{") - (letter == "}")):
            return rest[:end]
    return ""
