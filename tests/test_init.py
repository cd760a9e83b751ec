"""`swarmbench init`: files that run, and a program's models and roles as its own requests show them."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from programs import program
from provider_server import KEYS, ProviderServer, Raw

from swarmbench.plan.split_file import load_split
from swarmbench.plan.swarm_file import load_swarm

PYTHON = f"{shlex.quote(sys.executable)} -S"
TEAM = """
    draft = ask("small", prompt, "You are the writer. Be brief.")
    attempt("large", draft, "You are a code reviewer.")
    return attempt("large", draft + "?", "You are a code reviewer.") or draft
"""


def init(space, body, folder="eval"):
    return space.cli("init", folder, "--program", shlex.join(program(space, body)))


def swarm(folder="eval"):
    return load_swarm(Path(folder, "swarm.yaml"))[0]


def next_commands(outcome):
    assert outcome.status == 0, outcome.err
    return [shlex.split(line)[1:] for line in outcome.out.partition("Next:\n")[2].splitlines()]


def uncomment(path, *starts):
    text = Path(path).read_text()
    for start in starts:
        assert f"# {start}" in text
        text = text.replace(f"# {start}", start)
    Path(path).write_text(text)


@pytest.fixture(autouse=True)
def no_stand_ins_from_another_test():
    sys.modules.pop("stand_ins", None)


@pytest.mark.parametrize("folder", [".", "my eval/first", "-x"])
def test_the_next_command_runs_with_no_key(space, folder):
    ((_, *arguments),) = next_commands(space.cli("init", "--", folder))
    report = space.run(*arguments)
    assert {each["id"] for each in report["members"]} == {"careful", "hasty", "sleepy"}
    split = load_split(Path(folder, "split.yaml"))
    assert split.origin == "model-written"
    assert all(str(eval(item.prompt[len("What is ") : -1])) == item.answer for item in split.items)


def test_the_commented_lines_are_right(space):
    ((_, *arguments),) = next_commands(space.cli("init", "."))
    uncomment("swarm.yaml", "- {id: gpt", "- {id: claude", "- {id: qwen", "baselines:", "faults:", "control:")
    foreseen = space.cli("run", *arguments, "--dry-run")
    assert foreseen.status == 0, foreseen.err
    assert "qwen#3" in foreseen.out


def test_a_split_that_is_there_is_kept_and_used(space):
    text = "name: mine\norigin: written\nscoring: choice\nitems:\n- {id: a, prompt: P, choices: [x, y], answer: x}\n"
    space.write("split.yaml", text)
    freeze, (_, *arguments) = next_commands(space.cli("init", "."))
    assert Path("split.yaml").read_text() == text
    assert space.cli(*freeze).status == 0
    assert space.run(*arguments)["swarm"]["value"] == 1


def test_nothing_is_replaced_and_nothing_is_run(space, server):
    space.write("eval/swarm.yaml", "mine")
    init(space, TEAM).fails(2, "eval/swarm.yaml", "exists")
    space.write("other/stand_ins.py", "mine")
    space.cli("init", "other").fails(2, "stand_ins.py", "exists")
    init(space, TEAM, "eval/swarm.yaml/inside").fails(2, "is not a folder")
    space.write("broken/split.yaml", "items: [")
    init(space, TEAM, "broken").fails(2, "broken/split.yaml")
    assert not server.requests
    assert [path.read_text() for name in ("eval", "other") for path in Path(name).iterdir()] == ["mine", "mine"]


def test_it_lists_models_and_roles_and_the_run_takes_its_replies(space, server):
    server.respond = lambda _: "ANSWER: 1"
    space.split("11", "number", name="eval/split.yaml")
    started = init(space, TEAM)
    assert "real" in started.err.splitlines()[0]
    assert f"OPENAI_API_KEY goes to {server.url.removeprefix('http://')}" in started.err
    rows = [line.split() for line in started.out.splitlines()]
    assert ["openai/small", "writer", "1"] in rows
    assert ["openai/large", "code", "reviewer", "2"] in rows
    assert [each.model for each in swarm().members] == ["openai/small", "openai/large"]
    assert swarm().protocol.roles == {"writer": "You are the writer", "code reviewer": "You are a code reviewer"}
    assert [each.headers["Authorization"] for each in server.requests] == [f"Bearer {KEYS['openai']}"] * 3
    assert server.url not in Path("eval/swarm.yaml").read_text()

    Path("eval/swarm.yaml").write_text(Path("eval/swarm.yaml").read_text() + "faults: []\n")
    space.run("eval/split.yaml", "--swarm", "eval/swarm.yaml")
    assert len(server.requests) == 2 * (3 + 2)  # on each item, the team's calls and each model's own
    assert space.held == 0


def test_the_commented_lines_for_a_program_are_right(space, server):
    space.write("eval/split.yaml", "{name: s, origin: written, scoring: checked, items: [{id: a, prompt: P}]}")
    freeze, run = next_commands(init(space, TEAM))
    assert "--checker" in run
    program(space, 'return ask("small", prompt)', "single")
    space.write("eval/check.py", "print(1)")
    uncomment("eval/swarm.yaml", "- {id: single", "on_failure:", "faults:", "control:", "checker:")
    Path("eval/swarm.yaml").write_text(Path("eval/swarm.yaml").read_text().replace("[python,", f"[{sys.executable},"))
    assert space.cli(*freeze).status == 0
    foreseen = space.cli("run", "eval/split.yaml", "--swarm", "eval/swarm.yaml", "--dry-run")
    assert foreseen.status == 0, foreseen.err


@pytest.mark.parametrize(
    ("folder", "home", "command", "setting"),
    [
        ("eval", ".", f"{PYTHON} team.py", ".."),
        ("evals/first", ".", "team:answer", "../.."),
        ("../beside", ".", f"{PYTHON} team.py", "../work"),
        (".", ".", f"{PYTHON} team.py", None),
        ("agent", "agent", f"{PYTHON} team.py", None),
        ("agent", "agent", f"{PYTHON} -m team", None),
    ],
)
def test_a_program_finds_its_files_and_an_edit_makes_its_replies_stale(space, server, folder, home, command, setting):
    server.respond = lambda request: f"ANSWER: {request.system}"
    body = 'import words; return ask("m", prompt, words.FIRST + open("data/second.txt").read())'
    program(space, body, f"{home}/team")
    space.write(f"{home}/words.py", "FIRST = 'a'")
    space.write(f"{home}/data/second.txt", "b")
    space.split(["ab"], name=f"{folder}/split.yaml")
    (pilot,) = next_commands(space.cli("init", folder, "--program", command))
    assert swarm(folder).folder == setting

    def answer():
        tried = space.cli(*pilot, "--json")
        assert tried.status == 0, tried.err
        return json.loads(tried.out)["items"][0]["swarm"]["answer"]

    assert answer() == "ab"
    space.write(f"{home}/words.py", "FIRST = 'cc'")
    assert answer() == "ccb"
    space.write(f"{home}/data/second.txt", "d")
    assert answer() == "ccd"


def test_an_edit_to_what_a_program_elsewhere_imports_makes_its_replies_stale(space, server):
    server.respond = lambda request: f"ANSWER: {request.system}"
    program(space, 'import words; return ask("m", prompt, words.FIRST)', "../agent/team")
    space.write("../agent/words.py", "FIRST = 'a'")
    space.split("a")
    (pilot,) = next_commands(space.cli("init", ".", "--program", f"{PYTHON} ../agent/team.py"))
    for word in ("a", "bb"):
        space.write("../agent/words.py", f"FIRST = {word!r}")
        assert json.loads(space.cli(*pilot, "--json").out)["items"][0]["swarm"]["answer"] == word


def test_a_path_through_the_folder_is_from_the_current_one(space, server):
    program(space, 'return ask("m", open("notes.txt").read() + open("given.txt").read())', "agent/team")
    space.write("notes.txt", "own, ")
    space.split("a", name="agent/split.yaml", files=lambda _: {"given.txt": "given"})
    assert space.cli("init", "agent", "--program", f"{PYTHON} agent/team.py").status == 0
    assert server.requests[0].prompt == "own, given"


def test_the_gold_beside_the_swarm_file_stays_hidden(space, server):
    space.split("a", "checked", name="eval/split.yaml")
    assert init(space, 'return ask("m", str(sorted(os.listdir("eval"))), "mine")').status == 0
    space.write("eval/check.py", "print(1)")
    space.run("eval/split.yaml", "--swarm", "eval/swarm.yaml", "--checker", f"{PYTHON} eval/check.py")
    assert [each.prompt for each in server.requests if each.system == "mine"] == ["[]", "['swarm.yaml']"]


def test_a_folder_must_be_there_and_be_used(space):
    split = space.split("a")
    protocol = {"name": "external", "command": "team:answer"}
    space.swarm(members=["openai/m"], protocol=protocol, folder="absent")
    space.cli("run", split, "--swarm", "swarm.yaml").fails(2, "swarm.yaml:1", "no such folder")
    space.swarm(members=["openai/m"], protocol=protocol, folder="..")
    space.cli("run", split, "--swarm", "swarm.yaml").fails(2, "no module `team` in the `folder` ..")
    space.swarm(members=["openai/m", "openai/n"], folder="..")
    space.cli("run", split, "--swarm", "swarm.yaml").fails(2, "has no effect")


def test_each_request_goes_to_the_provider_that_the_program_meant(space, server, monkeypatch):
    body = """
    def send(base, path, key, **body):
        headers = {"Authorization": "Bearer " + os.environ[key]}
        urllib.request.urlopen(urllib.request.Request(os.environ[base] + path, json.dumps(body).encode(), headers))

    chat = {"messages": [{"role": "user", "content": "own"}]}
    send("OPENAI_BASE_URL", "/chat/completions", "OPENAI_API_KEY", model="maker/m", **chat)
    send("OPENROUTER_BASE_URL", "/chat/completions", "OPENROUTER_API_KEY", model="maker/m", **chat)
    send("ANTHROPIC_BASE_URL", "/v1/messages", "ANTHROPIC_API_KEY", model="c", **chat)
    send("GOOGLE_GEMINI_BASE_URL", "/v1beta/models/g:generateContent", "GEMINI_API_KEY",
         contents=[{"parts": [{"text": "own"}]}])
    post("/embeddings", model="e", input="x")
    return "a"
    """
    space.split("aa", name="eval/split.yaml")
    with ProviderServer() as router:
        monkeypatch.setenv("OPENROUTER_BASE_URL", f"{router.url}/v1")
        monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-Xq81Lm20Zr77Tb45")
        assert init(space, body).status == 0
        models = [each.model for each in swarm().members]
        assert models == ["openai/maker/m", "openrouter/maker/m", "anthropic/c", "gemini/g"]
        assert not swarm().protocol.roles
        Path("eval/swarm.yaml").write_text(Path("eval/swarm.yaml").read_text() + "faults: []\n")
        space.run("eval/split.yaml", "--swarm", "eval/swarm.yaml")
    sent = [each.headers["Authorization"] for each in router.requests if each.prompt == "own"]
    assert sent == ["Bearer sk-or-Xq81Lm20Zr77Tb45"] * 2
    assert sum(each.prompt == "own" for each in server.requests) == 3 * 2


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('return "42"', ["no call through the gateway", "`gateway: false`"]),
        ("return None", ["made no call and printed nothing"]),
        ('open("absent.csv")', ["FileNotFoundError", "No call of its was seen", "put them in eval/split.yaml"]),
        ('ask("m", prompt); 1 / 0', ["ZeroDivisionError", "mend it"]),
        ("return ask(None, prompt)", ["names no model"]),
        ('return ask("m\\x1b[2J", prompt)', ["cannot be a member", "m\\x1b[2J"]),
    ],
)
def test_a_program_that_fails_leaves_nothing(space, server, body, words):
    init(space, body).fails(2, *words)
    assert not Path("eval").exists()


def test_a_key_that_is_missing_is_named(space, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.respond = lambda _: Raw(401)
    started = init(space, 'return attempt("m", prompt) or "swallowed"')
    assert f"No key goes to {server.url.removeprefix('http://')}" in started.err
    started.fails(5, "none was sent")
    assert not Path("eval").exists()


def test_a_mended_program_does_not_pay_again(space, server):
    init(space, 'ask("m", prompt); 1 / 0').fails(2)
    assert init(space, 'return ask("m", prompt)').status == 0
    assert len(server.requests) == 1


def test_what_cannot_be_run_is_refused(space):
    space.cli("init", "eval", "--program", f"{sys.executable} absent.py").fails(2, "no `absent.py` here or in `eval`")
    space.cli("init", "eval", "--program", "").fails(2, "--program", "empty")
    space.cli("init", "eval", "--program", "sh 'open").fails(2, "--program", "quotation")


def test_text_stays_text(space, server):
    server.respond = lambda _: "\x1b[2J[bold]done"
    model, systems = "a: b #{{ c }} 'é", ["{x}: 'y' #z \\ more", "null", "You are a superhuman coder."]
    command = [
        *program(space, f"return [ask({model!r}, prompt, s) for s in {systems!r}][0]"),
        "a\n- b: [\u2028😀",
        "no",
    ]
    space.split("a", name="eval/split.yaml")
    started = space.cli("init", "eval", "--program", shlex.join(command))
    assert "\\x1b[2J[bold]done" in started.out
    assert "\x1b" not in started.out + started.err
    assert [each.model for each in swarm().members] == [f"openai/{model}"]
    assert swarm().protocol.command == command
    assert list(swarm().protocol.roles.values()) == ["{x}: 'y' #z \\", "null", "You are a superhuman coder"]
    foreseen = space.cli("run", "eval/split.yaml", "--swarm", "eval/swarm.yaml", "--dry-run")
    assert foreseen.status == 0, foreseen.err


def test_no_secret_is_written(space, server):
    key = KEYS["openai"]
    for secret in (key, "sk-Other0Key1That2Is3Long4"):
        refused = space.cli("init", "eval", "--program", shlex.join([*program(space, TEAM), f"--key={secret}"]))
        refused.fails(2, "would be written")
        assert secret not in refused.err
    refused = init(space, f"return ask({key!r}, prompt)")
    refused.fails(2, "secret")
    assert not server.requests

    server.respond = lambda request: request.system
    started = init(space, f'ask("m", prompt, "You are the writer."); return ask("m", prompt, "Use {key} now")')
    assert started.status == 0, started.err
    assert key[:12] not in refused.err + started.out + started.err + Path("eval/swarm.yaml").read_text()
