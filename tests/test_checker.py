import asyncio
import json
import os
import sys
import textwrap

import pytest
from programs import check, check_all

from swarmbench.errors import StoppedError
from swarmbench.members.checker import Checker, find_checker
from swarmbench.plan.document import MisfitError
from swarmbench.plan.split import Item

ITEM = Item(id="q1", prompt="Add \u03c0.", answer="4", topic="sums", meta={"test": [1]})
FUNCTION, COMMAND = "check:score", [sys.executable, "check.py"]
AS_A_COMMAND = '\nif __name__ == "__main__":\n    print(score(json.load(sys.stdin)))\n'
either_way = pytest.mark.parametrize("command", [FUNCTION, COMMAND], ids=["function", "command"])


def write(folder, body, start="def"):
    body = textwrap.indent(textwrap.dedent(body), "    ")
    source = f"import json, os, subprocess, sys, time\n{start} score(case):\n{body}\n{AS_A_COMMAND}"
    (folder / "check.py").write_text(source)


def using(folder, work, command=FUNCTION, width=1, seconds=60):
    async def run():
        checker = Checker(find_checker(command, folder), width, seconds)
        try:
            return await work(checker)
        finally:
            await checker.close()

    return asyncio.run(run())


def marks(folder, answers, command=FUNCTION, **limits):
    return using(folder, lambda c: check_all(c, [(ITEM, answer) for answer in answers]), command, **limits)


def is_running(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


@either_way
def test_a_checker_gets_the_item_the_answer_and_the_folder_and_nothing_else(tmp_path, command):
    write(tmp_path, "json.dump([case, sys.argv[1:]], open('got.log', 'w'))\nreturn 0.25")
    assert using(tmp_path, lambda checker: check(checker, ITEM, "four\n\u2028"), command) == 0.25
    item = {"id": "q1", "prompt": "Add \u03c0.", "answer": "4", "meta": {"test": [1]}}
    case = {"item": item, "answer": "four\n\u2028", "folder": None}
    assert json.loads((tmp_path / "got.log").read_text()) == [case, []]


@pytest.mark.parametrize("start", ["def", "async def"])
def test_a_function_may_return_any_kind_of_number(tmp_path, start):
    write(tmp_path, "import decimal, fractions, numpy\nreturn eval(case['answer'])", start)
    given = ["True", "False", "1", "1e-7", "numpy.True_", "numpy.float32(.5)", "fractions.Fraction(1, 4)", "-0.0"]
    assert marks(tmp_path, [*given, "decimal.Decimal('.5')"]) == [1, 0, 1, 1e-7, 1, 0.5, 0.25, 0, 0.5]


@pytest.mark.parametrize("result", ["None", "'1'", "[1]", "1.01", "-1", "float('nan')", "float('inf')", "10**400"])
def test_anything_else_from_a_function_stops_the_run(tmp_path, result):
    write(tmp_path, f"return {result}")
    with pytest.raises(StoppedError, match="on item `q1`, the checker `check:score`"):
        marks(tmp_path, ["a"])


@pytest.mark.parametrize("printed", ["", "True", "1\ndone", "0_1", "nan", "2", "1 of 2", "0,5"])
def test_a_command_must_end_on_a_number(tmp_path, printed):
    (tmp_path / "check.sh").write_text(f"echo why >&2; echo '{printed}'")
    with pytest.raises(StoppedError, match=r'not a number from 0 to 1 \("why"\)'):
        marks(tmp_path, ["a"], "sh check.sh")


@either_way
def test_what_a_checker_prints_breaks_nothing(tmp_path, command):
    write(tmp_path, "for fd in 1, 2:\n    os.write(fd, b'\\xff0\\n' * 2**20)\nreturn 1")
    assert marks(tmp_path, ["a", "b"], command) == [1, 1]


def test_a_command_need_not_read_a_long_answer(tmp_path):
    assert marks(tmp_path, ["a" * 2**20], ["printf", r" .5\r\n\n"]) == [0.5]


@either_way
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("raise KeyError('lost')", "KeyError: 'lost'"),
        ("print(1, flush=True); sys.exit('no database')", "status 1.*no database"),
        ("os.kill(os.getpid(), 9)", "status 137"),
        ("sys.exit(0)", "status 0|gave nothing"),
        ("return (", "SyntaxError"),
    ],
)
def test_a_crash_stops_the_run_with_its_last_words(tmp_path, command, body, words):
    write(tmp_path, body)
    with pytest.raises(StoppedError, match=f"on item `q1`.*({words})"):
        marks(tmp_path, ["a"], command)


def test_a_hang_stops_the_run_and_leaves_no_process(tmp_path):
    (tmp_path / "check.sh").write_text("sleep 600 & echo $! > pid.log; echo waiting >&2; wait")
    with pytest.raises(StoppedError, match=r'took more than 2 seconds \("waiting"\)'):
        marks(tmp_path, ["a"], "sh check.sh", seconds=2)
    assert not is_running((tmp_path / "pid.log").read_text())


def test_a_cancelled_check_leaves_no_process_and_no_mark_for_the_next(tmp_path):
    write(tmp_path, "if case['answer']:\n    os.mkdir(f'pid-{os.getpid()}'); time.sleep(600)\nreturn 0.5")

    async def work(checker):
        hung = asyncio.create_task(check(checker, ITEM, "hang"))
        while not (found := list(tmp_path.glob("pid-*"))):
            await asyncio.sleep(0.02)
        hung.cancel()
        await asyncio.wait([hung])
        assert not is_running(found[0].name[4:])
        return await check(checker, ITEM, "")

    assert using(tmp_path, work) == 0.5


def test_checks_run_side_by_side_in_processes_that_are_kept_until_the_close(tmp_path):
    body = """
        os.makedirs(f'pids/{os.getpid()}', exist_ok=True)
        while len(os.listdir('pids')) < 3:
            time.sleep(0.01)
        return float(case['answer'])"""
    write(tmp_path, body)
    assert marks(tmp_path, [str(n / 20) for n in range(20)], width=3) == [n / 20 for n in range(20)]
    assert [is_running(pid.name) for pid in (tmp_path / "pids").iterdir()] == [False] * 3


@either_way
def test_a_checker_is_given_no_key(tmp_path, command, monkeypatch):
    for name in ("SWARMBENCH_SIGNING_KEY", "COPY"):
        monkeypatch.setenv(name, "secret-for-signing")
    monkeypatch.setenv("OPENAI_API_KEY", "secret-for-calls")
    monkeypatch.setenv("DATABASE", "mine")
    write(tmp_path, "return int('secret-for' not in str(os.environ) and os.environ['DATABASE'] == 'mine')")
    assert marks(tmp_path, ["a"], command) == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, every file of the folder counts")
def test_the_files_that_it_reads_are_known(tmp_path):
    write(tmp_path, "return float(open('mark.txt').read())")
    for name in ("mark.txt", "unread.txt"):
        (tmp_path / name).write_text("1")

    async def work(checker):
        await check(checker, ITEM, "a")
        return list(checker.user_files.seen())

    assert using(tmp_path, work) == ["mark.txt"]


def test_a_missing_checker_is_blamed_on_its_own_setting(tmp_path):
    with pytest.raises(MisfitError, match="`checker` cannot be run: there is no module `check`") as caught:
        find_checker(FUNCTION, tmp_path)
    assert caught.value.location == ["checker"]
