"""No secret that a run knows of reaches an artefact, the store, the terminal or another member."""

import os
from pathlib import Path

import pytest
from provider_server import KEYS, Raw

from swarmbench.analysis.advice.specs import describes, spec_for
from swarmbench.members.callees import check_settings, describe
from swarmbench.members.redaction import Redactor
from swarmbench.plan.member import MemberSpec
from swarmbench.plan.split_file import load_split

SECRET, OTHER = "Qm4Zt8Lp2Vx6Rk9Wc3Yh7Nd1", "Hb5Js0Fg4Ua8Te2Io6Pl9Kq3"
NO_QUOTA = Raw(429, {"error": {"code": "insufficient_quota"}})


def described(space, **settings):
    check_settings(spec := MemberSpec(id="one", model="openai/m", **settings))
    return describe(spec, None, load_split(Path(space.split("a"))), needs_prose=False).member


def test_secrets_of_every_source_stay_out_of_everything(space, server, script, monkeypatch):
    secrets = {
        "variable": SECRET,
        "own key": "plain-words-of-a-key",
        "extra": "an-extra-of-plain-words",
        "unlabelled extra": f"sk-{OTHER}",
        "header": "header-of-plain-words",
        "left-out member's password": "left-out-pass-phrase",
        "database password": "db-Pa55w0rd-here",
        **KEYS,
    }
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)
    monkeypatch.setenv("LAB", secrets["own key"])
    monkeypatch.setenv("DATABASE_URL", f"postgres://me:{secrets['database password']}@127.0.0.1/db")
    said = f"{' '.join(secrets.values())}\nANSWER: "
    extra = {"auth": {"api_key": secrets["extra"]}, "user": f"me {secrets['unlabelled extra']}", "seed": 1}
    left_out = server.url.replace("//", f"""//me:{secrets["left-out member's password"]}@""")
    members = [
        {"id": "a", "model": "openai/a", "extra": extra, "system": f"Use {SECRET}."},
        {"id": "b", "model": "anthropic/b", "api_key_env": "LAB", "headers": {"X-Token": secrets["header"]}},
        {"id": "d", "model": "openai/d", "base_url": left_out},
        *script(c=lambda _: said + "c"),
    ]
    swarm = space.swarm(members=members, only=list("abc"), protocol="debate", faults=[])
    arguments = space.split("ab"), "--swarm", swarm

    dry = space.cli("run", *arguments, "--dry-run")
    assert '"api_key": "[hidden]"' in dry.out
    no_quota = Raw(429, {"error": {"code": "insufficient_quota", "message": said}})
    server.respond = lambda request: said + request.model if request.number < 4 else no_quota
    stopped = space.cli("run", *arguments)
    assert stopped.status == 5
    assert space.cli("replies", "export", "-o", "held.jsonl").status == 0
    held = (space.folder / "held.jsonl").read_text()
    stored = b"".join(path.read_bytes() for path in Path(os.environ["SWARMBENCH_HOME"], "replies").iterdir())
    server.respond = lambda request: said + request.model
    space.run(*arguments)

    prompts = str([*(each.prompt for each in server.requests), *script.prompts])
    assert all("[hidden]" in text for text in (prompts, held))
    everything = f"{dry}{stopped}{held}{stored}{prompts}{space.read()}".lower()
    assert [name for name, secret in secrets.items() if secret.lower() in everything] == []
    first = next(each for each in server.requests if each.model == "a")
    assert (first.body["auth"], first.system) == (extra["auth"], f"Use {SECRET}.")


def test_a_key_in_a_path_is_hidden_and_two_servers_stay_apart(space, monkeypatch):
    def shown(path):
        return described(space, base_url=f"http://127.0.0.1:8000/{path}/v1").base_url.split("/", 3)[3]

    assert shown(f"sk-{SECRET}") == shown(f"sk-{OTHER}") == "[hidden]/v1"
    assert shown("token/plain-words") == "token/[hidden]/v1"
    assert shown("deployments/gpt-4o-mini-2024-07-18") == "deployments/gpt-4o-mini-2024-07-18/v1"
    assert shown(SECRET) != shown(OTHER)
    assert shown(SECRET).startswith("[hidden:")
    monkeypatch.setenv("GATEWAY_TOKEN", SECRET)
    assert shown(f"bot{SECRET}") == "bot[hidden]/v1"


def test_a_dry_run_shows_no_key_of_a_path(space, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:8000/{SECRET}/v1")
    shown = space.cli("run", space.split("a"), "-m", "openai/m", "-m", "openai/n", "--dry-run", "--json").out
    assert "/v1/chat/completions" in shown
    assert SECRET not in shown


def test_changing_a_secret_keeps_the_paid_replies(space, server):
    def arguments(secret):
        members = [{"model": f"openai/{name}", "extra": {"api_key": secret}, "headers": {"A": secret}} for name in "mn"]
        return "split.yaml", "--swarm", space.swarm(members=members), "--concurrency", 1

    space.split("aaaaa")
    server.play(*"aaaaaa", NO_QUOTA)
    assert space.cli("run", *arguments(SECRET)).status == 5
    server.requests.clear()
    server.play("a")
    space.run(*arguments(OTHER))
    assert [each.body["api_key"] for each in server.requests] == [OTHER] * 4


@pytest.mark.parametrize(
    "value",
    [
        *("B", "1234", "true", "postgres", "sk-1234", "password123", "photosynthesis", "3.14159265358", "not-needed"),
        *("your-api-key-here", "<|endoftext|>", "sk-no-key-required", "token-abc123", "YOUR_API_KEY"),
    ],
)
def test_a_dummy_or_short_value_alters_no_answer(space, server, script, monkeypatch, value):
    for variable in ("OPENAI_API_KEY", "SOME_PASSWORD"):
        monkeypatch.setenv(variable, value)
    server.play(text := f"See task-1234 and {value}.\nANSWER: a")
    space.run(space.split(["a"]), "--swarm", space.swarm(members=["openai/m", *script(f=lambda _: text)]))
    assert [sheet["text"] for sheet in space.read()["evidence"]["sheets"]] == [[text], [text]]


def test_only_secret_looking_variables_count(monkeypatch, tmp_path):
    ordinary = {"TOKENIZER_NAME": "Qwen/Qwen3-0.6B", "KEYBOARD": "us-intl-altgr", "SSH_KEY": str(tmp_path)}
    for name, value in (ordinary | {"TLS_KEY": f"-----BEGIN KEY-----\n{SECRET}\n{OTHER}\n"}).items():
        monkeypatch.setenv(name, value)
    text = " ".join(ordinary.values())
    assert Redactor([]).evidence(f"{text} {OTHER}") == f"{text} [hidden]"


def test_a_secret_that_cannot_be_hidden_is_refused(space, server, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)
    models = "-m", "openai/m", "-m", "openai/n"
    in_split = space.cli("run", space.split([SECRET]), *models)
    in_split.fails(2, "split.yaml: holds the value of DEPLOY_TOKEN")
    in_plan = space.cli("run", space.split("a"), *models, "--swarm", space.swarm(prompt=SECRET + " {prompt}"))
    in_plan.fails(2, "the plan: holds the value of DEPLOY_TOKEN")
    assert SECRET not in f"{in_split}{in_plan}"
    assert not server.requests


def test_advice_never_sends_the_mark_in_a_secrets_place(space):
    member = described(space, extra={"api_key": SECRET})
    split = load_split(Path("split.yaml"))
    assert not describes(spec_for(member, split, keep_price=False), None, member, split)


@pytest.mark.parametrize("column", ["answer", "text"])
def test_recorded_answers_lose_their_secrets(space, monkeypatch, column):
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)
    answers = space.write("answers.csv", f"item,member,{column}\nq0,m,a\nq0,n,use {SECRET}\n")
    space.run(space.split("a"), "--answers", answers)
    assert "hidden" in str(space.read())
    assert SECRET.lower() not in str(space.read()).lower()


def test_a_reused_artefact_does_not_pass_a_secret_on(space, script, monkeypatch):
    space.run(space.split("a"), "--swarm", space.swarm(members=script(m=lambda _: "a", n=lambda _: SECRET)))
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)
    space.cli("run", "--reuse", space.last).fails(2, "`n` holds the value of DEPLOY_TOKEN")
