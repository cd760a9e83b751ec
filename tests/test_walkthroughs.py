"""The manual's walk-throughs run as typed and print what they show, and its links lead somewhere.

In a walk-through, an `sh` block is commands, and a `text` block is output of the last of them, with `...` for lines
left out. Any other block is a file, which its first line names.
"""

import hashlib
import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from provider_server import Text
from workspace import ROOT

from swarmbench.plan.split_file import read_split

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    return FENCED.findall(page.read_text())


def scripted_model(folder):
    """Right about seven times in ten, by a hash of the request."""
    items = []

    def respond(request):
        if not items:
            splits = (path for path in folder.rglob("*.yaml") if "\ndigest: " in path.read_text())
            items.extend(item for path in splits for item in read_split(path).items)
        if not items:  # `init` calls before it has written its split
            return "ANSWER: 0"
        item = next(item for item in items if item.prompt in request.prompt)
        luck = hashlib.sha256(f"{request.model} {request.system} {request.prompt}".encode()).digest()
        wrong = [letter for letter in "ABCDE" if letter != item.answer] if item.choices else ["1", "2", "3"]
        answer = item.answer if luck[0] < 0.7 * 256 else wrong[luck[1] % len(wrong)]
        return Text(f"ANSWER: {answer}", input_tokens=len(request.prompt) // 4, output_tokens=300)

    return respond


def steady(line):
    """A line with its percentages and signed figures, but no other decimals: prices and machines' speeds differ."""
    return " ".join(re.sub(r"(?<![\d.+-])\d+\.\d+(?![\d%])", "N", line).split())


def assert_shows(shown, printed):
    printed_lines = "".join(f"\n{steady(line)}" for line in printed.splitlines()) + "\n"
    at = 0
    for passage in re.split(r"^ *\.\.\.\n", shown, flags=re.MULTILINE):
        lines = "".join(f"\n{steady(line)}" for line in passage.splitlines()) + "\n"
        at = printed_lines.find(lines, at)
        assert at >= 0, f"The page shows:\n{passage}\nThe command printed:\n{printed}"


@pytest.fixture
def typed(space, server, monkeypatch):
    """Runs a command line, which must succeed, and gives what it printed."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "110")
    server.respond = scripted_model(space.folder)

    def run(line):
        program, *arguments = shlex.split(line)
        assert program == "swarmbench"
        ran = space.cli(*arguments)
        assert ran.status == 0, f"{line}\n{ran.err}"
        return ran.out

    return run


@pytest.mark.parametrize("name", ["panel", "program", "study"])
def test_a_walkthrough_runs_as_typed_and_prints_what_it_shows(name, typed, space, server):
    found = blocks(ROOT / f"docs/walkthroughs/{name}.md")
    for language, text in found:
        if language == "sh":
            printed = [typed(line) for line in text.splitlines()][-1]
        elif language == "text":
            assert_shows(text, printed)
        else:
            space.write(text.splitlines()[0].removeprefix("# "), text)
    assert server.requests
    assert "text" in dict(found)


def test_the_readme_shows_what_run_prints(typed):
    assert_shows(dict(blocks(ROOT / "README.md"))["text"], typed("swarmbench run"))


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_and_anchor_resolves():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert set(others) <= {target for target, _ in links(readme)}
