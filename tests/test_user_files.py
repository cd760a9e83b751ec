"""Which of the user's files make a function's or a program's replies stale, with real modules and processes."""

import hashlib
import importlib
import json
import os
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

from swarmbench.errors import StoppedError
from swarmbench.members.functions import load_function
from swarmbench.members.user_files import folder_matches, watch_folder

needs_inotify = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


class Folder:
    def __init__(self, path):
        self.path, self.opened = path, []

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(textwrap.dedent(text))

    def load(self, name="member:answer", folders=None):
        function = load_function(name, folders or [self.path])
        self.opened.append(function.files)
        return function

    def watch(self, *named):
        self.opened.append(watch_folder(self.path, [self.path / name for name in named]))
        return self.opened[-1]

    def run(self, watch, command, times=1):
        for _ in range(times):
            subprocess.run(command, shell=isinstance(command, str), cwd=self.path, check=True, capture_output=True)
            seen = watch.seen()
        return seen

    def end_run(self):
        while self.opened:
            self.opened.pop().close()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (path := tmp_path / "work").mkdir()
    monkeypatch.chdir(path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    yield (made := Folder(path))
    made.end_run()
    for name in [name for name, module in list(sys.modules.items()) if str(tmp_path) in repr(module)]:
        del sys.modules[name]


def call(function, times=1):
    for _ in range(times):
        function.target("?")
        seen = function.files.seen()
    return seen


def database(path, value):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("create table if not exists facts (value)")
        connection.execute("insert into facts values (?)", [value])


def test_a_function_of_one_file_depends_on_nothing_else(folder):
    folder.write({"member.py": "import json, numpy, swarmbench\ndef answer(p): return 'A'", "README.md": ""})
    function = folder.load()
    first = function.files.seen()
    assert first == {}
    assert call(function) is first


def test_every_kind_of_import_counts_before_any_call(folder):
    member = """
        import sys
        sys.path.insert(0, "lib")
        import plain, loose.deep.part, far
        from pkg import child
        def answer(p):
            import lazy
    """
    used = {"plain.py": "", "loose/deep/part.py": "", "lib/far.py": "", "lazy.py": "import lazier", "lazier.py": ""}
    used |= {"pkg/__init__.py": "", "pkg/child.py": "from .sub.leaf import X", "pkg/sub/__init__.py": ""}
    used |= {"pkg/sub/leaf.py": "from .. import sibling\nX = 1", "pkg/sibling.py": ""}
    folder.write({"member.py": member, "other.py": "", "pkg/unused.py": "", **used})
    files = folder.load().files
    assert files.seen() == {name: hashlib.sha256(text.encode()).hexdigest() for name, text in used.items()}
    folder.write({"other.py": "1", "pkg/unused.py": "1"})
    assert files.match(files.seen())
    folder.write({"lazier.py": "1"})
    assert not files.match(files.seen())


def test_members_share_what_a_helper_caches_and_not_each_other(folder):
    helper = "import functools\n@functools.cache\ndef hint(): return open('hint.txt').read()"
    member = "import helper\nOWN = open(__name__ + '.txt').read()\ndef answer(p): return helper.hint()"
    folder.write(
        {"helper.py": helper, "one.py": member, "two.py": member, "hint.txt": "", "one.txt": "", "two.txt": ""}
    )
    one, two = folder.load("one:answer"), folder.load("two:answer")
    assert call(one).keys() == {"helper.py", "hint.txt", "one.txt"}
    assert call(two).keys() == {"helper.py", "hint.txt", "two.txt"}


def test_an_import_by_name_counts_though_another_member_made_it_first(folder):
    member = "import importlib\nNAME = 'plug' + 'in'\ndef answer(p): return importlib.import_module(NAME).X"
    folder.write({"one.py": "import plugin\ndef answer(p): pass", "member.py": member, "plugin.py": "X = 1"})
    folder.load("one:answer")
    assert "plugin.py" in call(folder.load())


def test_what_a_function_writes_is_its_output(folder):
    member = """
        import os, pathlib, sqlite3
        def answer(p):
            count = pathlib.Path("count")
            count.write_text(str(int(count.read_text()) + 1))
            pathlib.Path("draft").write_text(pathlib.Path("state").read_text() + ".")
            os.replace("draft", "state")
            sqlite3.connect("file:facts.db?mode=ro", uri=True).execute("select * from facts")
            with sqlite3.connect("memo.db") as memo:
                memo.execute("insert into facts values (1)")
    """
    folder.write({"member.py": member, "count": "0", "state": ""})
    database("facts.db", 1)
    database("memo.db", 1)
    function = folder.load()
    first = call(function)
    assert first.keys() == {"facts.db"}
    assert call(function, 3) is first


def test_an_edit_stops_a_function_only_once_it_reads_the_new_version(folder):
    folder.write({"member.py": "def answer(p): return open('hint.txt').read()", "hint.txt": "A"})
    function = folder.load()
    first = call(function)
    folder.write({"hint.txt": "A"})
    assert call(function) is first
    folder.write({"hint.txt": "B"})
    assert function.files.seen() is first
    for _ in range(2):
        with pytest.raises(StoppedError, match=r"hint\.txt changed"):
            call(function)


@pytest.mark.parametrize("edit", [{"member.py": "B"}, {"pkg/helper.py": "B"}, {"pkg/data.txt": "B"}])
def test_a_later_run_never_uses_old_modules_bytecode_or_data(folder, edit):
    texts = {
        "member.py": "from pkg import helper\ndef answer(p): return '{}' + helper.X",
        "pkg/helper.py": "X = '{}' + open('pkg/data.txt').read()",
        "pkg/data.txt": "{}",
        "pkg/__init__.py": "",
    }
    folder.write({name: text.format("A") for name, text in texts.items()})
    assert folder.load().target("?") == "AAA"
    folder.end_run()
    folder.write({name: texts[name].format(letter) for name, letter in edit.items()})
    function = folder.load()
    assert function.target("?") == "".join(edit.get(name, "A") for name in list(texts)[:3])
    assert function.files.match(function.files.seen())


def test_an_unchanged_module_keeps_its_state_and_a_namesake_replaces_it(folder):
    for place in "ab":
        folder.write(
            {f"{place}/member.py": "from helper import answer", f"{place}/helper.py": f"answer = {place!r}.join"}
        )
    first = folder.load(folders=[folder.path / "a"]).target
    assert folder.load(folders=[folder.path / "a"]).target is first
    assert folder.load(folders=[folder.path / "b"]).target("12") == "1b2"


def test_a_name_stands_for_its_file_in_both_folders(folder):
    folder.write({"swarms/member.py": "def answer(p): open('hint').read()", "hint": "A", "swarms/hint": "A"})
    function = folder.load(folders=[folder.path / "swarms", folder.path])
    seen = call(function)
    assert function.files.match(seen)
    folder.write({"hint": "B"})
    assert not function.files.match(seen)


def test_installed_code_and_our_home_do_not_count(folder, monkeypatch):
    monkeypatch.setenv("SWARMBENCH_HOME", str(folder.path / "home"))
    sys.path.append(str(folder.path / "env/lib"))
    member = "import library\ndef answer(p): open('home/key').read()"
    folder.write({"member.py": member, "env/pyvenv.cfg": "", "env/lib/library.py": "", "home/key": ""})
    assert call(folder.load()) == {}
    assert folder.run(folder.watch(), "cat env/lib/library.py home/key") == {}


def script(folder, text):
    """Runs a user's script in a new process, where nothing listens before the first function is loaded."""
    head = "import json, pathlib\nfrom swarmbench.members.functions import load_function\nhere = [pathlib.Path.cwd()]\n"
    folder.write({"script.py": head + textwrap.dedent(text)})
    environment = {**os.environ, "PYTHONPATH": str(Path(importlib.import_module("swarmbench").__file__).parents[1])}
    return json.loads(subprocess.check_output([sys.executable, "script.py"], env=environment))


def test_a_module_that_a_script_imported_first_keeps_its_settings_unless_edited(folder):
    member = "import helper\nHINT = open('hint.txt').read()\ndef answer(p): return HINT + helper.X"
    folder.write({"member.py": member, "helper.py": "X = 'A'", "hint.txt": "A"})
    for name in ("member.py", "helper.py"):
        os.utime(name, (1, 1))
    steps = """
        import member
        member.HINT = "set"
        {}
        function = load_function("member:answer", here)
        print(json.dumps([function.target("?"), sorted(function.files.seen())]))
    """
    assert script(folder, steps.format("")) == ["setA", ["helper.py", "hint.txt"]]
    edit = "pathlib.Path('helper.py').write_text('X = \"B\"')"
    assert script(folder, steps.format(edit)) == ["AB", ["helper.py", "hint.txt"]]


def test_a_script_cannot_be_imported_anew_so_after_an_edit_its_replies_are_never_reused(folder):
    folder.write({"helper.py": "X = 'A'"})
    os.utime("helper.py", (1, 1))
    steps = """
        import helper
        def answer(p): return helper.X
        matches = []
        for _ in range(2):
            files = load_function("__main__:answer", here).files
            matches.append(files.match(files.seen()))
            files.close()
            pathlib.Path("helper.py").write_text("X = 'B'")
        print(json.dumps(matches))
    """
    assert script(folder, steps) == [True, False]


@needs_inotify
def test_what_a_functions_subprocess_reads_counts_in_every_run(folder):
    member = """
        import functools, subprocess
        @functools.cache
        def answer(p): return subprocess.check_output(["sh", "tool.sh"])
    """
    folder.write({"member.py": member, "tool.sh": "cat hint.txt", "hint.txt": "A", "README.md": ""})
    for _ in range(2):
        assert call(folder.load(), 2).keys() == {"tool.sh", "hint.txt"}
        folder.end_run()


@needs_inotify
def test_a_program_depends_on_what_it_opens_even_through_bytecode_and_links(folder, tmp_path):
    folder.write({"main.py": "import pkg.settings\nopen('link').read()\nopen('linked/b').read()", "README.md": ""})
    folder.write({"pkg/settings.py": "X = 1", "../outside/a": "A", "../outside/b": "B"})
    os.utime("pkg/settings.py", (1, 1))
    for name, target in {"link": tmp_path / "outside/a", "linked": tmp_path / "outside", "loop": "."}.items():
        Path(name).symlink_to(target)
    for _ in ("from source", "from bytecode"):
        watch = folder.watch("main.py")
        seen = folder.run(watch, [sys.executable, "main.py"])
        assert seen.keys() == {"pkg/settings.py", "link", "linked/a", "linked/b"}
        assert folder.run(watch, [sys.executable, "main.py"]) is seen
    folder.write({"README.md": "new"})
    assert folder_matches(folder.path, seen)
    folder.write({"../outside/a": "B"})
    assert not folder_matches(folder.path, seen)


@needs_inotify
def test_our_own_hashing_makes_nothing_count(folder):
    folder.write({"README.md": ""})
    watch, recorded = folder.watch(), {"README.md": hashlib.sha256().hexdigest()}
    assert watch.match(recorded)
    assert folder_matches(folder.path, recorded)
    assert watch.seen() == {}
    assert folder.run(watch, "cat README.md") == recorded


@needs_inotify
@pytest.mark.parametrize(
    "command",
    [
        "echo call >> calls.txt",
        "n=$(cat count); echo $((n + 1)) > count",
        "n=$(cat count); echo $((n + 1)) > draft; mv draft count",
        "echo echo $$ > made.sh; sh made.sh",
    ],
)
def test_a_programs_outputs_drop_out(folder, command):
    folder.write({"count": "0", "hint": ""})
    for _ in ("the first run", "a run that finds its files"):
        assert folder.run(folder.watch(), f"cat hint; {command}", 12).keys() == {"hint"}


@needs_inotify
def test_a_cache_or_database_may_be_written_late(folder):
    folder.write({"cache/words.json": "{}"})
    database("facts.db", 1)
    watch = folder.watch()
    read = "import sqlite3; open('cache/words.json').read(); sqlite3.connect('facts.db').execute('select * from facts')"
    assert folder.run(watch, [sys.executable, "-c", read], 10).keys() == {"cache/words.json", "facts.db"}
    folder.write({"cache/words.json": "[]"})
    database("facts.db", 2)
    assert watch.seen() == {}


@needs_inotify
@pytest.mark.parametrize(
    ("name", "before", "after"), [("lib.sh", 1, 1), ("named", 1, 1), ("hint", 9, 1), ("hint", 1, 9)]
)
def test_an_edit_during_a_run_stops_a_program(folder, name, before, after):
    folder.write({"lib.sh": "", "named": "", "hint": "", "README.md": ""})
    watch, command = folder.watch("named"), ". ./lib.sh; cat named hint"
    seen = folder.run(watch, command, before)
    folder.write({"README.md": "new", name: ""})
    assert folder.run(watch, command) is seen
    folder.write({"draft": "true"})
    Path("draft").replace(name)
    with pytest.raises(StoppedError, match=f"{name} changed"):
        folder.run(watch, command, after)


@needs_inotify
def test_an_edit_before_the_first_reply_leaves_it_stale(folder):
    folder.write({"hint": "A"})
    watch = folder.watch()
    subprocess.run(["cat", "hint"], check=True, capture_output=True)
    folder.write({"hint": "B"})
    assert not watch.match(watch.seen())


@pytest.mark.parametrize("cause", ["missing", pytest.param("overflow", marks=needs_inotify)])
def test_without_inotify_every_file_counts(folder, monkeypatch, cause):
    folder.write({"a": "", "b": "", "lib.sh": "", "calls.txt": "", ".git/HEAD": ""})
    if cause == "missing":
        monkeypatch.setitem(sys.modules, "inotify_simple", None)
    watch = folder.watch()
    if cause == "overflow":
        for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
            os.close(os.open("a", os.O_RDONLY))
    assert folder.run(watch, "echo call >> calls.txt; sleep 0.05", 4).keys() == {"a", "b", "lib.sh"}
    with pytest.raises(StoppedError, match=r"lib\.sh changed"):
        folder.run(watch, "echo true > lib.sh; sleep 0.05", 4)


def test_only_regular_files_inside_the_folder_can_match(folder, tmp_path):
    folder.write({"inside": "", "../outside": "", "sub/file": ""})
    os.mkfifo("pipe")
    empty = hashlib.sha256().hexdigest()
    assert folder_matches(folder.path, {"inside": empty, "sub/file": empty})
    for name in ("../outside", str(tmp_path / "outside"), "pipe", "sub", "", "gone", "a\0b", "x" * 5000):
        assert not folder_matches(folder.path, {name: empty})
    assert not folder_matches(folder.path, {"gone": "0" * 64})
