"""Odd files and replies that once broke a reader, and hostile text that must stay inert."""

import csv
import json
from html.parser import HTMLParser
from pathlib import Path

import msgspec
import pytest
from markdown_it import MarkdownIt

from swarmbench.attest import envelope
from swarmbench.plan import yaml_tree
from swarmbench.plan.split import Split
from swarmbench.plan.split_file import to_yaml
from swarmbench.store.database import Store

MARKUP = "=1+1 <img src=x onerror=y></script>[a](b)[blink]`|*c*"
HOSTILE = f"{MARKUP}\x1b]0;title\x07\x9b2J\u202e\r\n# heading"


def test_a_list_of_mixed_kinds_can_be_signed(space, server):
    extra = {"stop": [{"a": 1}, 2, None]}
    server.respond = lambda _: "ANSWER: a"
    members = [{"id": name, "model": f"openai/{name}", "extra": extra} for name in "mn"]
    space.run(space.split("a"), "--swarm", space.swarm(members=members))
    assert space.read()["plan"]["members"][0]["extra"] == extra


def test_a_reply_that_escapes_half_a_character_can_be_signed(space, script):
    members = script(m=lambda _: r'{"answer": "a\ud800b"}', n=lambda _: "ANSWER: a")
    space.run(space.split("a", "exact"), "--swarm", space.swarm(members=members))
    assert space.read()["evidence"]["sheets"][0]["answer"] == ["a\ufffdb"]


def test_a_recorded_swarm_cannot_take_a_rivals_answers(space):
    space.vote("abab", {"team": "xxxx", "one": "abab"}, "--swarm", "team")
    for name in ("one", "nobody"):
        edited = space.sign_again(lambda document, name=name: document["plan"]["protocol"].update(member=name))
        space.cli("verify", edited).fails(1, "names another member")


def test_a_path_with_a_nul_is_bad_input(space):
    study = {"splits": [{"split": space.split("ab"), "answers": "\0"}], "swarms": [space.swarm(faults=[])]}
    space.cli("study", space.write("study.yaml", json.dumps(study)), "--dry-run").fails(2, "NUL")


@pytest.mark.parametrize("content", [b" \xc1", b"zzz"])
def test_a_damaged_reply_in_the_store_is_named(space, script, content):
    arguments = space.split("abab"), "--swarm", space.swarm(members=script(a=lambda _: "a", b=lambda _: "b"))
    assert space.cli("run", *arguments, "--pilot", 2).status == 0
    with Store() as store:
        store.query("UPDATE replies SET content = ?", content)
    space.cli("run", *arguments).fails(5, "is damaged")
    assert space.cli("replies", "clear").status == 0
    space.run(*arguments)


def test_a_tag_that_is_no_text_is_bad_input(space):
    space.cli("freeze", space.write("split.yaml", "name: a\nitems: !%ed%a0%80 b")).fails(2, "split.yaml:2", "tag")


def test_an_error_quotes_only_the_start_of_a_long_value(space):
    refused = space.cli("freeze", space.write("split.yaml", f"origin: {'x' * 5_000}"))
    refused.fails(2, f"`{'x' * 200}...`; use one of")


def test_the_first_of_many_merged_mappings_wins():
    sources = ", ".join(f"{{shared: {number}, own{number}: x}}" for number in range(1_000))
    tree = yaml_tree.parse(f"<<: [{sources}]")
    assert (tree["shared"], len(tree)) == ("0", 1_001)


@pytest.fixture
def hostile(space):
    """An artefact with hostile text wherever it is allowed, in a file with a hostile name."""
    items = [
        {"id": f"{HOSTILE}{n}", "prompt": f"{HOSTILE}{n}", "answer": HOSTILE, "topic": f"{HOSTILE}{n % 2}"}
        for n in range(70)
    ]
    split = space.write(
        "split.yaml", json.dumps({"name": MARKUP, "origin": "written", "scoring": "exact", "items": items})
    )
    space.write(split, to_yaml(msgspec.json.decode(Path(split).read_text(), type=Split)))
    rows = (
        {"item": item["id"], "member": f"{MARKUP}{member}", "text": HOSTILE + "!" * (number % 3 == member)}
        for member in range(3)
        for number, item in enumerate(items)
    )
    answers = space.write("answers.jsonl", "\n".join(map(json.dumps, rows)))
    space.run(split, "--answers", answers, "--swarm", space.swarm(name=MARKUP))
    said = {"created": HOSTILE, "tool": HOSTILE, "reused": [envelope.Reused(HOSTILE, HOSTILE)]}
    return space.sign(space.read_raw(), HOSTILE.replace("/", "") + ".json", **said)


def is_inert(text):
    return text.replace("\n", "").isprintable() and "\n# heading" not in text


@pytest.mark.parametrize(
    "command",
    [
        "verify FILE",
        "verify FILE --json",
        "verify FILE --require swarm.low>1",
        "compare FILE FILE",
        "advise FILE",
        "report FILE -o page.md",
        "run --reuse FILE",
        "run --reuse FILE --dry-run",
        "run split.yaml --answers answers.jsonl",
        "leaderboard . -o site",
        "lint FILE",
        "freeze FILE",
        "import FILE -o imported",
        "keys trust FILE",
    ],
)
def test_the_terminal_gets_no_control_character(space, hostile, command):
    ran = space.cli(*(hostile if word == "FILE" else word for word in command.split()))
    assert "Usage:" not in ran.err
    assert is_inert(ran.out + ran.err)


def tags_in(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.feed(html)
    return tags


def test_markdown_gains_no_markup(space, hostile):
    space.cli("report", hostile, "-o", "page.md")
    text = Path("page.md").read_text()
    assert is_inert(text)
    assert not {"img", "a", "em", "h1", "script"} & set(tags_in(MarkdownIt().enable("table").render(text)))


def test_pages_gain_no_element(space, hostile):
    space.cli("report", hostile, "-o", "page.html")
    assert space.cli("leaderboard", ".", "-o", "site").status == 0
    for page in (Path("page.html"), *Path("site").rglob("*.html")):
        assert not {"img", "onerror"} & set(tags_in(page.read_text()))


def test_a_spreadsheet_gains_no_formula(space, hostile):
    space.cli("report", hostile, "-o", "rows.csv")
    rows = list(csv.reader(Path("rows.csv").read_text().splitlines()))
    assert len(rows) == 1 + 70 * 4
    assert all(cell.isprintable() and not cell.startswith("=") for row in rows for cell in row)
