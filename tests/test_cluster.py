"""`--scheduler`, against a real Dask cluster of worker processes on loopback."""

import ipaddress
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from msgspec.structs import replace
from workspace import ROOT, Outcome, member, untimed

import swarmbench
from swarmbench.plan.split_file import load_split, to_yaml

slow = pytest.mark.slow
ITEMS = 60
AGENTS = """
    import multiprocessing, os, pathlib, re, signal, time

    HERE = pathlib.Path(__file__).parent

    def on_worker():
        return multiprocessing.parent_process() is not None

    def heard(name, prompt):
        item = int(re.search(r"Question (\\d+)", prompt)[1])
        with open(HERE / "calls.log", "a") as log:
            print(name, item, os.getpid(), file=log)
        return item

    def thirds(prompt):
        return ("no", 0.25) if heard("thirds", prompt) % 3 == 0 else ("yes", 0.75)

    async def fifths(prompt):
        return ("no", 0.5) if heard("fifths", prompt) % 5 == 0 else ("yes", 0.5)

    def troubled(prompt):
        item = heard("troubled", prompt)
        if item >= 40 and (HERE / "dawdle").exists():
            time.sleep(0.5)
        if item == 40 and (HERE / "raise").exists():
            raise ValueError("no luck")
        if item == 40 and on_worker() and any(HERE.glob("die*")):
            (HERE / "die-once").unlink(missing_ok=True)
            time.sleep(0.3)  # Dask spends 30 seconds trying to fetch a result from a dead worker
            os.kill(os.getpid(), signal.SIGKILL)
        return "no" if item % 2 else "yes", 0.6
"""


@contextmanager
def local_cluster(workers, threads=2):
    import dask
    from distributed import Client, LocalCluster

    settings = {"n_workers": workers, "threads_per_worker": threads, "silence_logs": 100}
    with (
        # Otherwise a worker is closed for good if it is restarting 15 seconds after an earlier death.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(host="127.0.0.1", processes=True, dashboard_address="127.0.0.1:0", **settings) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def dask_command(*arguments):
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with subprocess.Popen([sys.executable, "-m", "dask", *arguments, *loopback], stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def shared_cluster():
    with local_cluster(2) as client:
        yield client


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.wait_for_workers(2)
    return shared_cluster


@pytest.fixture
def panel(space):
    """The arguments of a run of three functions."""
    space.write("agents.py", AGENTS)
    members = [{"id": name, "model": f"python/agents:{name}"} for name in ("thirds", "fifths", "troubled")]
    return space.split(["yes"] * ITEMS), "--swarm", space.swarm(members=members)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("swarmbench.members.cluster.connection.PATIENCE_SECONDS", 1.0)


def on(client):
    return "--scheduler", client.scheduler.address


def calls():
    """(member, item, process) for each call since this was last asked."""
    log = Path("calls.log")
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return [(name, int(item), int(process)) for name, item, process in map(str.split, lines)]


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def has_reached_item_40():
    return Path("calls.log").exists() and "troubled 40 " in Path("calls.log").read_text()


def outcome(space, *arguments):
    space.run(*arguments)
    document = space.read()
    for sheet in document["evidence"]["sheets"]:
        assert len(sheet.pop("seconds")) == len(sheet["answer"])
    return {block: untimed(document[block]) for block in ("plan", "report", "evidence")}


def assert_right_scores(report):
    scores = [member(report, name)["score"]["value"] for name in ("thirds", "fifths", "troubled")]
    assert scores == pytest.approx([2 / 3, 4 / 5, 1 / 2])
    assert report["swarm"]["value"] == pytest.approx(22 / 30)


def assert_resumes(space, *arguments):
    held = space.held
    assert_right_scores(space.run(*arguments))
    assert len(calls()) == 3 * ITEMS - held < 3 * ITEMS - 3


@pytest.mark.parametrize("address", ["", "127.0.0.1", ":8786", "inproc://a/1/1", "tcp://127.0.0.1:99999"])
def test_a_bad_address_is_refused(space, panel, address):
    space.cli("run", *panel, "--scheduler", address).fails(2, "tcp://HOST:PORT")


def test_a_missing_extra_is_named(space, panel, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    space.cli("run", *panel, "--scheduler", "127.0.0.1:9").fails(2, "`cluster` extra")


def test_dask_is_not_imported_without_a_scheduler(panel):
    code = "import swarmbench, sys; swarmbench.run('split.yaml', swarm='swarm.yaml'); assert 'dask' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@slow
def test_a_function_with_no_file_is_refused(space, script):
    swarm = space.swarm(members=script(a=str, b=str))
    space.cli("run", space.split(["a"]), "--swarm", swarm, "--scheduler", "127.0.0.1:9").fails(2, "file of its own")


@slow
@pytest.mark.parametrize("protocol", ["evidence", "debate"])
def test_a_run_equals_the_one_machine_run(space, panel, cluster, protocol):
    alone, calls_alone = outcome(space, *panel, "--protocol", protocol), calls()
    assert outcome(space, *panel, "--protocol", protocol, *on(cluster)) == alone
    made = calls()
    assert Counter(call[:2] for call in made) == Counter(call[:2] for call in calls_alone)
    assert {process for *_, process in made} == set(cluster.run(os.getpid).values())
    assert sorted(call[:2] for call in made[:3]) == [("fifths", 0), ("thirds", 0), ("troubled", 0)]


@slow
def test_everything_listens_and_connects_on_loopback(space, panel, cluster):
    import psutil

    space.run(*panel, *on(cluster))
    processes = map(psutil.Process, [os.getpid(), *cluster.run(os.getpid).values()])
    ends = [end for process in processes for link in process.net_connections() for end in (link.laddr, link.raddr)]
    assert all(ipaddress.ip_address(end.ip).is_loopback for end in ends if end)


@slow
def test_a_killed_worker_changes_nothing(space, panel, cluster):
    alone = outcome(space, *panel)
    space.write("die-once", "")
    assert outcome(space, *panel, *on(cluster)) == alone
    assert not Path("die-once").exists()
    assert_right_scores(alone["report"])


@slow
def test_workers_that_keep_dying_stop_the_run(space, panel, cluster):
    space.write("die", "")
    space.cli("run", *panel, *on(cluster)).fails(5, "kept dying", "`troubled`")
    calls()
    assert_resumes(space, *panel)


@slow
@pytest.mark.parametrize("resumes_on_cluster", [True, False])
def test_a_member_that_raises_stops_the_run_and_no_reply_is_lost(space, panel, cluster, resumes_on_cluster):
    space.write("raise", "")
    space.cli("run", *panel, *on(cluster)).fails(5, "on a worker, `troubled` raised ValueError: no luck")
    Path("raise").unlink()
    assert_right_scores(space.run(*panel, *on(cluster) * resumes_on_cluster))
    made = Counter(call[:2] for call in calls())
    assert [call for call, times in made.items() if times > 1] == [("troubled", 40)]


@slow
def test_runs_and_copies_share_no_results(space, cluster):
    source = "import functools, uuid\nfresh = lambda prompt: uuid.uuid4().hex\ncached = functools.cache(fresh)"
    space.write("dice.py", source)
    members = [{"id": name, "model": f"python/dice:{name.strip('2')}"} for name in ("fresh", "fresh2", "cached")]
    arguments = space.split(["a"] * 20), "--swarm", space.swarm(members=members), *on(cluster)
    sheets = [sheet for _ in range(2) for sheet in outcome(space, *arguments)["evidence"]["sheets"]]
    assert len({text for sheet in sheets for text in sheet["text"]}) == 2 * 3 * 20


@slow
def test_workers_run_edited_code_and_not_their_old_copy(space, cluster):
    split, models = space.split(["yes"] * 20), ["python/edited:a", "python/edited:b"]
    for answer, score in ("no", 0), ("yes", 1):
        space.write("edited.py", f"a = b = lambda prompt: {answer!r}")
        assert swarmbench.run(split, models=models, scheduler=on(cluster)[1]).report.swarm.value == score


@slow
@pytest.mark.parametrize(("change", "words"), [("write_text('a = b = repr')", "differs"), ("unlink()", "install its")])
def test_a_worker_with_other_code_stops_the_run(space, cluster, change, words):
    # The caller loads both members, and only then does the file that workers will see change.
    name = f"drifting_{words[:4]}"
    space.write(f"{name}.py", "a = str")
    space.write("editor.py", f"import pathlib\nb = str\n[path.{change} for path in pathlib.Path().glob('{name}.py')]")
    models = "-m", f"python/{name}:a", "-m", "python/editor:b"
    space.cli("run", space.split(["a"] * 3), *models, *on(cluster)).fails(5, "on a worker", f"python/{name}:a", words)


READER = """
    import pathlib, helper

    HERE = pathlib.Path(__file__).parent

    def a(prompt):
        if "Question 15?" in prompt and (HERE / "raise").exists():
            raise ValueError("no luck")
        return helper.PREFIX + (HERE / "word.txt").read_text()

    b = a
"""
READERS = "-m", "python/reader:a", "-m", "python/reader:b"


@pytest.fixture
def readers(space):
    """The arguments of a run of functions that import one of the user's files, and read another when called."""
    space.write("reader.py", READER)
    space.write("helper.py", "PREFIX = ''")
    space.write("word.txt", "no")
    return space.split(["yes", "maybe"] * 10), *READERS


@slow
@pytest.mark.parametrize("edits", [{"word.txt": "yes"}, {"helper.py": "PREFIX = 'yes'", "word.txt": ""}, {}])
def test_editing_a_file_that_workers_read_makes_their_replies_stale(space, readers, cluster, edits):
    space.write("raise", "")
    space.cli("run", *readers, *on(cluster)).fails(5, "no luck")
    held = space.held
    Path("raise").unlink()
    for name, text in edits.items():
        space.write(name, text)
    resumed = space.cli("run", *readers, *on(cluster), "-o", "resumed.json")
    assert (f"Found {held} replies" in resumed.err) == (not edits)
    document = space.read("resumed.json")
    assert document["report"]["swarm"]["value"] == (0.5 if edits else 0)
    assert [sorted(files) for files in document["evidence"]["files"].values()] == [["helper.py", "word.txt"]] * 2


@slow
@pytest.mark.parametrize(("name", "text"), [("word.txt", "yes"), ("helper.py", "PREFIX = 'x'"), (None, None)])
@pytest.mark.parametrize("is_installed", [False, True])
def test_a_worker_s_own_copies_must_equal_the_caller_s(space, readers, tmp_path, monkeypatch, name, text, is_installed):
    """As on another machine, the worker finds nothing at the caller's paths."""
    from swarmbench.members.cluster import backend
    from swarmbench.members.cluster.worker import Request

    copy = tmp_path / "far" / ("site-packages" if is_installed else "project")
    shutil.copytree(space.folder, copy)
    if name:
        (copy / name).write_text(text)
    if is_installed:  # what installed code reads is not watched, so only files that the caller saw can be compared
        for folder in copy, space.folder:
            (folder / "reader.py").write_text(textwrap.dedent(READER) + "a('')")
    monkeypatch.setattr(backend, "Request", lambda *terms: replace(Request(*terms), folders=[]))
    with local_cluster(1) as far:
        far.run(os.chdir, tmp_path / "far" if is_installed else copy)
        far.run(lambda: sys.path.insert(0, str(copy)))
        if name:
            space.cli("run", *readers, *on(far)).fails(5, name, "not the same on a worker")
            assert space.held == 0
        else:
            assert outcome(space, *readers, *on(far)) == outcome(space, *readers)


@slow
def test_workers_stop_watching_files_when_the_run_ends(space, readers, cluster):
    space.run(*readers, *on(cluster))
    watched = cluster.run(lambda: len(sys.modules["swarmbench.members.function_files"]._record().functions))
    assert set(watched.values()) == {0}


PACED = """
    import asyncio, os, pathlib, time

    HERE = pathlib.Path(__file__).parent
    running = set()

    def note(prompt):
        running.add(token := object())
        with open(HERE / "calls.log", "a") as log:
            print("paced", len(running), os.getpid(), file=log)
        return token

    def is_held_up(prompt):
        return "Question 30?" in prompt and (HERE / "hold").exists()

    def plain(prompt):
        token = note(prompt)
        time.sleep(0.02)
        while is_held_up(prompt):
            time.sleep(0.02)
        running.remove(token)
        return "yes"

    async def coroutine(prompt):
        token = note(prompt)
        await asyncio.sleep(0.02)
        while is_held_up(prompt):
            await asyncio.sleep(0.02)
        running.remove(token)
        return "yes"
"""


@slow
@pytest.mark.parametrize(
    ("function", "option", "most"), [("plain", None, 1), ("plain", 3, 3), ("coroutine", None, 16), ("coroutine", 3, 3)]
)
def test_concurrency_applies_to_each_worker(space, cluster, function, option, most):
    space.write("paced.py", PACED)
    swarm = space.swarm(members=[{"id": name, "model": f"python/paced:{function}"} for name in "ab"])
    options = ["--concurrency", option] if option else []
    space.run(space.split(["yes"] * 100), "--swarm", swarm, *options, *on(cluster))
    made = calls()
    assert len(made) == 200
    for worker in cluster.run(os.getpid).values():
        assert max(running for _, running, process in made if process == worker) == most


@slow
@pytest.mark.parametrize(("function", "workers", "threads"), [("plain", 2, 1), ("plain", 2, 4), ("coroutine", 1, 1)])
def test_a_slow_call_holds_up_no_other(space, function, workers, threads):
    space.write("paced.py", PACED + "\n    other = str")
    space.write("hold", "")
    arguments = space.split(["yes"] * ITEMS), "-m", f"python/paced:{function}", "-m", "python/paced:other"
    with local_cluster(workers, threads) as cluster, space.start("run", *arguments, *on(cluster)) as run:
        try:
            wait_until(lambda: Path("calls.log").exists() and space.held == 2 * ITEMS - 1)
        finally:
            Path("hold").unlink()
        message = run.communicate()[1]
        assert not [topic for topic in cluster.get_events() if topic.startswith("swarmbench")]
    assert run.returncode == 0, message
    assert len(calls()) == ITEMS


@slow
def test_a_run_recovers_from_a_moment_with_no_workers(space, panel):
    space.write("die-once", "")
    with local_cluster(1) as lonely:
        first = lonely.run(os.getpid)
        assert_right_scores(space.run(*panel, *on(lonely)))
        assert lonely.run(os.getpid) != first


@slow
def test_a_model_that_workers_lack_stops_the_run_before_any_call(space, server, cluster, monkeypatch):
    monkeypatch.setattr("swarmbench.members.local.pin", lambda spec: "sha256:only-the-caller-has-these")
    space.write("weights/config.json", "{}")
    models = "-m", "openai/gpt-5", "-m", "hf/weights"
    space.cli("run", space.split(["a"] * 4), *models, *on(cluster)).fails(5, "on a worker", "revision")
    assert not server.requests


@slow
def test_a_worker_with_another_version_stops_the_run(space, panel, cluster, monkeypatch):
    monkeypatch.setattr("swarmbench.members.cluster.connection.__version__", "0.0.1")
    space.cli("run", *panel, *on(cluster)).fails(5, "on a worker, swarmbench is version", "not 0.0.1")
    assert calls() == []


@slow
def test_a_worker_without_swarmbench_stops_the_run(space, panel, cluster, monkeypatch):
    monkeypatch.setattr("swarmbench.members.cluster.connection._WORKER", "not_installed")
    space.cli("run", *panel, *on(cluster)).fails(5, "cannot import swarmbench", "every worker")


@slow
def test_hosted_members_and_their_keys_stay_with_the_caller(space, server, cluster, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-for-the-caller")
    space.write("nosy.py", "import os\ndef answer(prompt): return os.environ.get('OPENAI_API_KEY', 'unset')[-6:]")
    space.run(space.split(["caller"] * 4), "-m", "openai/gpt-5", "-m", "python/nosy:answer", *on(cluster))
    assert len(server.requests) == 4
    assert "caller" not in space.read()["evidence"]["sheets"][1]["text"]


@slow
def test_an_unreachable_scheduler_stops_the_run(space, panel, impatient):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        space.cli("run", *panel, "--scheduler", address).fails(5, address, "cannot be reached")


@slow
def test_a_cluster_with_no_workers_stops_the_run(space, panel, impatient):
    with local_cluster(0) as empty:
        space.cli("run", *panel, *on(empty)).fails(5, "no workers")


@slow
def test_a_scheduler_that_dies_midway_stops_the_run_in_one_line(space, panel):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    space.write("dawdle", "")
    with (
        dask_command("scheduler", "--port", str(port)) as scheduler,
        dask_command("worker", address, "--no-nanny"),
        space.start("run", *panel, "--scheduler", address) as run,
    ):
        wait_until(has_reached_item_40)
        scheduler.kill()
        message = run.communicate()[1]
    Outcome(run.returncode, "", message).fails(5, address, "cannot be reached")
    Path("dawdle").unlink()
    assert_right_scores(space.run(*panel))


@slow
def test_an_interrupt_cancels_the_batches_and_the_run_resumes(space, panel, cluster):
    space.write("dawdle", "")
    with space.start(
        "run", *panel, *on(cluster), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        wait_until(lambda: has_reached_item_40() and space.held > 3)
        run.send_signal(signal.SIGINT)
        message = run.communicate()[1]
    assert (run.returncode, message.splitlines()[-1][:20]) == (5, "stopped: interrupted")
    wait_until(lambda: not any(cluster.run(lambda dask_worker: len(dask_worker.state.tasks)).values()))
    assert len(calls()) < 3 * ITEMS
    Path("dawdle").unlink()
    assert_resumes(space, *panel, *on(cluster))


@slow
def test_a_real_model_gives_the_one_machine_replies_and_loads_once_a_worker(space, cluster, request):
    import torch

    # Dask gives each worker one thread for arithmetic, and a confidence's last digit depends on that number.
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(1)

    def count_loads():
        from swarmbench.members.local import model

        def load(spec, really=model.load):
            model.loaded.append(spec.model_name)
            return really(spec)

        model.load, model.loaded = load, []

    everyday = load_split(ROOT / "splits" / "everyday.yaml")
    split = space.write("sample.yaml", to_yaml(replace(everyday, items=everyday.items[::8])))
    shared = {"model": "hf/google/flan-t5-small"}
    members = [{"id": "letter", **shared}, {"id": "sampled", "temperature": 1, "max_tokens": 3, **shared}]
    arguments = split, "--swarm", space.swarm(members=members, protocol="evidence")
    cluster.run(count_loads)
    assert outcome(space, *arguments, *on(cluster)) == outcome(space, *arguments)
    loaded = cluster.run(lambda: sys.modules["swarmbench.members.local.model"].loaded)
    assert list(loaded.values()) == [["google/flan-t5-small"]] * 2
