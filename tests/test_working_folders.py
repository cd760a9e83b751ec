"""Each run of a program has a folder to itself, and the checker sees what that run wrote."""

import json
import os
import signal
import sys
import textwrap
import time

import pytest
from workspace import member

from swarmbench.calls import File
from swarmbench.errors import InputError
from swarmbench.members.programs import snapshot
from swarmbench.scoring.written import Work, had_it_said

either_way = pytest.mark.parametrize("entry_point", [False, True], ids=["command", "entry point"])
_HEAD = """
import json, os, pathlib, shutil, sys, time
def write(name, text): pathlib.Path(name).write_text(text)
def read(name): return pathlib.Path(name).read_text()
"""
_CHECKER = """
import json, os, pathlib
def score(case):
    folder = case["folder"] and pathlib.Path(case["folder"])
    paths = folder.rglob("*") if folder else ()
    found = {str(path.relative_to(folder)): path.read_text("latin-1") for path in paths if path.is_file()}
    with open(os.environ["CHECKS"], "a") as log:
        print(json.dumps([case["item"]["id"], case["answer"], found if folder else None]), file=log)
    return found.get("out.txt", case["answer"]) == case["item"]["answer"]
"""
DOUBLE = 'write("out.txt", str(2 * int(read("n.txt"))))'


@pytest.fixture(autouse=True)
def checks(space, tmp_path, monkeypatch):
    """What the checker has been shown since this was last called."""
    log = tmp_path / "checks.log"
    monkeypatch.setenv("CHECKS", str(log))
    space.write("check.py", _CHECKER)

    def taken():
        lines = log.read_text().splitlines() if log.exists() else []
        log.write_text("")
        return sorted(map(json.loads, lines), key=str)

    return taken


def agent(space, name, body, entry_point=False, top="", **settings):
    body = textwrap.indent(textwrap.dedent(body), "    ")
    main = 'if __name__ == "__main__":\n    print(answer(sys.stdin.read()) or "")\n'
    space.write(f"{name}.py", f"{_HEAD}{top}\ndef answer(prompt):\n{body}\n{main}")
    command = f"{name}:answer" if entry_point else [sys.executable, "-S", f"{name}.py"]
    return {"id": name, "command": command, "gateway": False, **settings}


def doubling(space, count, *members, files=lambda n: {"n.txt": str(n)}, **settings):
    split = space.split([str(2 * n) for n in range(count)], "checked", files=files)
    members = members if members[1:] else [*members, agent(space, "idle", "pass", True)]
    return split, "--swarm", space.swarm(members=members, checker="check:score", **{"faults": [], **settings})


def score(report, name):
    return member(report, name)["score"]["value"]


def written(space, name):
    return next(each for each in space.read()["evidence"]["sheets"] if each["member"] == name)["written"]


@pytest.fixture(params=["inotify", "no inotify"])
def any_watch(request, monkeypatch):
    if request.param == "no inotify":
        monkeypatch.setitem(sys.modules, "inotify_simple", None)


@either_way
@pytest.mark.parametrize("concurrency", [1, 4])
def test_only_what_this_run_wrote_is_marked(space, any_watch, entry_point, concurrency):
    space.write("out.txt", "4")  # left over, and right for q2
    good = agent(space, "good", f'assert read("out.txt") == "4"; {DOUBLE}; time.sleep(0.01)', entry_point)
    odd = agent(space, "odd", f'if os.environ["SWARMBENCH_ITEM"] in ("q1", "q3"): {DOUBLE}', entry_point)
    report = space.run(*doubling(space, 5, good, odd), "--concurrency", concurrency)
    assert (score(report, "good"), score(report, "odd"), (space.folder / "out.txt").read_text()) == (1, 0.4, "4")


def test_a_left_over_is_neither_work_nor_an_input(space, checks):
    space.write("out.txt", "0")
    touches = agent(space, "touches", 'pathlib.Path("out.txt").touch(); os.chmod("out.txt", 0o700)')
    writes = agent(space, "writes", f'{DOUBLE}; read("out.txt"); read("hint.txt")')
    space.write("hint.txt", "")
    arguments = doubling(space, 1, touches, writes)
    report = space.run(*arguments)
    assert (score(report, "touches"), score(report, "writes")) == (0, 1)
    assert space.read()["evidence"]["files"]["writes"].keys() == {"hint.txt"}
    first = space.last
    for name, is_stale in (("out.txt", False), ("check.py", False), ("hint.txt", True)):
        space.write(name, (space.folder / name).read_text() + "\n")
        assert ("Not reusing the replies of `writes`" in space.cli("run", *arguments, "--reuse", first).err) == is_stale


@either_way
def test_own_files_read_as_before_and_no_write_reaches_them(space, any_watch, entry_point):
    own = {".env": "A=1", "lib/helper.py": "X = 1", "data/a": "a", "data/b": "b", "notes": "n", "../beside/c": "c"}
    own |= {"node_modules/m/index.js": "m", "env/pyvenv.cfg": "v", "../elsewhere/d": "d"}
    for name, text in own.items():
        space.write(name, text)
    (space.folder / "linked").symlink_to(space.folder.parent / "elsewhere")
    body = f"""
        from lib import helper
        assert all(read(name) == text for name, text in {own | {"linked/d": "d"}}.items())
        assert not os.path.exists("new") and not os.path.exists("../new") and os.environ["PWD"] == os.getcwd()
        {DOUBLE}
        for name in "notes", "linked/d", ".env", "../new", pathlib.Path(__file__).parent / "new":
            print("more", file=open(name, "a"))
        shutil.rmtree("data")
        os.symlink({str(space.folder / "data")!r}, "data")
        os.chmod("lib", 0o500)
        os.chdir("/")
    """
    wrecker = agent(space, "wrecker", body, entry_point)
    if not entry_point:
        wrecker["command"][-1] = str(space.folder / "wrecker.py")
    assert score(space.run(*doubling(space, 3, wrecker), "--concurrency", 1), "wrecker") == 1
    assert {name: (space.folder / name).read_text() for name in own} == own
    assert not (space.folder / "new").exists()
    assert written(space, "wrecker")[2].keys() == {"out.txt", "notes", "linked/d", "new"}


def test_nothing_that_holds_gold_is_put_there(space, monkeypatch):
    monkeypatch.setenv("SWARMBENCH_HOME", str(space.folder / "config"))
    body = 'return " ".join(sorted(name for _, _, names in os.walk(".", followlinks=True) for name in names))'
    arguments = doubling(space, 1, agent(space, "looks", body), {"id": "recorded"})
    answers = space.answers({"recorded": "0"})
    space.run(*arguments, "--answers", answers)
    for page in ("page.html", "table.csv"):
        assert space.cli("report", space.last, "-o", page).status == 0
    assert space.cli("keys", "new", "-o", "other.pem").status == 0
    space.write("sub/sorted.json", json.dumps(space.read_raw(), sort_keys=True))
    space.split("a", name="sub/old.yaml.bak")
    space.write(".git/HEAD", "")
    (space.folder / "alias").symlink_to("check.py")
    space.run(*arguments, "--answers", answers)
    seen = set(space.read()["evidence"]["sheets"][0]["text"][0].split())
    assert seen - {"other.pub"} == {"looks.py", "n.txt", "swarm.yaml"}


def test_the_checker_sees_the_items_files_as_the_run_left_them(space, checks, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "aB3dE5fG7hJ9kL1m")
    space.write(".env", "OWN_API_KEY=zY8xW6vU4tS2rQ0p")
    body = """
        os.remove("gone"); os.makedirs("a/empty"); os.mkdir("__pycache__"); write("__pycache__/x", "")
        open("a/blob", "wb").write(b"\\xff" + os.environ["MY_TOKEN"].encode())
        write("log", read(".env")); write("run.sh", ""); os.chmod("run.sh", 0o755)
        os.symlink(os.environ["CHECKS"], "outside")
        return "done"
    """
    space.run(*doubling(space, 1, agent(space, "busy", body), files=lambda _: {"gone": "g", "d/kept": "k"}))
    found = {"d/kept": "k", "a/blob": "\xff[hidden]", "log": "OWN_API_KEY=[hidden]", "run.sh": ""}
    assert checks() == [["q0", "", {"d/kept": "k", "gone": "g"}], ["q0", "done", found]]
    kept = written(space, "busy")[0]
    assert (kept["gone"], kept["a/empty"], kept["run.sh"]) == (None, {}, {"text": "", "executable": True})


def test_answers_differ_by_their_files_and_a_model_cannot_forge_any(space, checks, script):
    forged = Work("done", {"out.txt": File("0")}).answer
    members = [
        agent(space, name, f'write("out.txt", "{text}"); return "done"') for name, text in ("a0", "b0", "c1")
    ] + script(model=lambda _: forged)
    report = space.run(*doubling(space, 1, *members, files=None))
    assert (report["swarm"]["value"], [score(report, name) for name in ("a", "c", "model")]) == (1, [1, 0, 0])
    folders = [folder for _, _, folder in checks()]
    assert (len(folders), folders.count(None), folders.count({"out.txt": "0"})) == (3, 1, 1)


def test_files_go_with_their_answer_through_a_judge_faults_and_reuse(space, checks, script):
    def judge(prompt):
        return "BEST: 2" if "Reply 1:\n[wrote out.txt]\nwrong" in prompt else "BEST: 1"

    members = agent(space, "good", DOUBLE, True), agent(space, "bad", 'write("out.txt", "wrong")', True)
    protocol = {"name": "judge", "mode": "pick"}
    faults = [{"kind": kind, "targets": ["good"]} for kind in ("drop", "garble")]
    arguments = doubling(space, 4, *members, *script(judge=judge), protocol=protocol, faults=faults)
    report = space.run(*arguments)
    assert [[level["score"]["value"] for level in each["levels"]] for each in report["faults"]] == [[1, 0], [1, 0]]
    first, seen = space.last, checks()
    space.write("check.py", _CHECKER + "\n")
    assert space.run(*arguments, "--reuse", first)["swarm"]["value"] == 1
    assert checks() == seen


def test_a_resumed_run_keeps_the_files_and_one_under_another_scoring_does_not_pass_for_it(space, tmp_path):
    body = f'open({str(tmp_path / "runs")!r}, "a").write("."); {DOUBLE}; return "done"'
    members = agent(space, "good", body), agent(space, "other", 'return "x"')
    fields = {"files": lambda n: {"n.txt": str(n)}}
    space.run(space.split("02", "contains", **fields), "--swarm", space.swarm(members=members, faults=[]))
    assert "written" not in space.read()["evidence"]["sheets"][0]
    arguments = *doubling(space, 2, *members), "--reuse", space.last, "--concurrency", 1
    space.write("check.py", "def score(case): return None")
    space.cli("run", *arguments).fails(5, "the checker")
    space.write("check.py", _CHECKER)
    assert (score(space.run(*arguments), "good"), (tmp_path / "runs").read_text()) == (1, "....")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda sheet: sheet["written"][0]["out.txt"].update(text="1"), "reads as"),
        (
            lambda sheet: sheet.update(written=[{}], answer=[Work("", {}).answer.replace("{}", '{"a":{}}')]),
            "reads as",
        ),
        (
            lambda sheet: sheet.update(written=[{"a": {}}], answer=[Work("", {"a": File()}).answer]),
            "other questions",
        ),
        (lambda sheet: sheet["written"][0].update({"../x": {}}), "no run could keep"),
    ],
)
def test_verify_binds_the_files_to_their_check(space, edit, words):
    space.run(*doubling(space, 1, agent(space, "good", DOUBLE)))
    space.cli("verify", space.sign_again(lambda document: edit(document["evidence"]["sheets"][0]))).fails(1, words)


def test_an_entry_point_keeps_what_its_import_made_and_no_module_of_an_item(space):
    top = 'os.makedirs("work", exist_ok=True); log = open("work/log", "a"); assert not os.path.exists("task.py")'
    body = """
        import task
        print("item", file=log, flush=True)
        assert read("work/log") == "item\\n"
        write("solution.py", f"X = {2 * task.N}")
        import solution
        write("out.txt", str(solution.X))
    """
    checker = "import sys\ndef score(case):\n    sys.path.insert(0, case['folder'])\n    import task\n"
    arguments = doubling(space, 4, agent(space, "keeps", body, True, top), files=lambda n: {"task.py": f"N = {n}"})
    assert score(space.run(*arguments, "--concurrency", 1), "keeps") == 1
    space.write("check.py", checker + "    return str(2 * task.N) == case['item']['answer']")
    assert score(space.run(*arguments, "--concurrency", 1), "keeps") == 1


@pytest.mark.parametrize(
    "names", [["/etc/x"], ["../x"], ["a/../b"], [""], ["a", "a/b"], ["json.py"], ["sitecustomize.py"], [".env"]]
)
def test_a_bad_name_cannot_be_frozen(space, names):
    with pytest.raises(InputError, match=r"split\.yaml:1.*item `q0`"):
        space.split("a", files=lambda _: dict.fromkeys(names, ""))


@pytest.mark.parametrize("name", ["notes", "notes/a", "good.py", "good/__init__.py", "lib.py", "numpy.py", ".cache/a"])
def test_a_name_that_shadows_the_programs_own_is_refused_before_any_call(space, name):
    for own in ("notes", "lib/__init__.py", ".cache/b"):
        space.write(own, "")
    arguments = doubling(space, 1, agent(space, "good", "1 / 0"), files=lambda _: {name: ""})
    space.cli("run", *arguments).fails(2, "item `q0`", f"`{name}` would shadow")


def test_the_limits_name_their_cause(space, monkeypatch):
    arguments = doubling(space, 1, agent(space, "big", 'write("big", "x" * 2**24)'))
    space.cli("run", *arguments).fails(5, "wrote more than 8 MiB", "on_failure")
    monkeypatch.setattr(snapshot, "MOST_BYTES", 10_000)
    space.write("weights", "x" * 20_000)
    space.cli("run", *arguments).fails(2, "weights", "`.cache`")


def test_no_copy_outlives_a_killed_run(space, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    arguments = doubling(space, 1, agent(space, "slow", f'write({str(tmp_path / "began")!r}, ""); time.sleep(600)'))
    process = space.start("run", *arguments, env=os.environ | {"TMPDIR": str(temporary)})
    deadline = time.monotonic() + 60
    while not (tmp_path / "began").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(temporary.iterdir())
    process.send_signal(signal.SIGKILL)
    process.communicate()
    while list(temporary.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(temporary.iterdir())


def test_the_answer_that_another_reply_would_have_made():
    answer = Work("It is 4, not 42", {"out": File("4\n"), "blob": File(base64=b"4"), "gone": None}).answer
    other = Work("It is \\5, not 42", {"out": File("\\5\n"), "blob": File(base64=b"4"), "gone": None}).answer
    assert had_it_said(answer, " 4\n", "\\5 ") == other
    assert [had_it_said(answer, said, "5") for said in ("2", "out", " ")] == [None] * 3
    assert had_it_said("{}\n4", "4", "") == "{}"
