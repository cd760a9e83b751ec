"""The pages in a real browser: Chromium, from PATH."""

import shutil

import pytest
from programs import external, program
from provider_server import Text
from test_leaderboard import PANELS, build, enter_panel
from test_pages import GOLD, VOTERS, written
from test_protocols import advocate, conformist, incident_split, relay, run, trails_in_a_pool

pytestmark = pytest.mark.slow

OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PHONE = {"width": 360, "height": 740}
MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "these tests need chromium or google-chrome on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    """Fails its test on any error, breach of the page's policy, dialog, or request beyond the page itself."""
    tab, trouble = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda problem: trouble.append(str(problem)))
    tab.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    yield tab
    tab.close()
    assert trouble == []


@pytest.fixture
def visit(space, page):
    def open_last_report():
        written(space, "html")
        page.goto((space.folder / "out.html").as_uri())

    return open_last_report


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def cards(page, title):
    return texts(page, f"#item > section:has(> h4:has-text('{title}')) .card")


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_filters_and_search_find_the_right_items(space, page, visit):
    space.vote("aaaaa", {"best": "aax-a", "n": "axa-a", "o": ["a", "x", "a", "-", "x(y"], "p": "axx-z", "q": "aya-z"})
    visit()
    for label, expected in {
        "fixed it": "2",
        "broke it": "14",
        "Dissent": "124",
        "No answer": "3",
        "All": "01234",
    }.items():
        page.locator("#filters").get_by_text(label).click()
        assert texts(page, "#items b") == [f"q{position}" for position in expected]
    page.fill("#search", "X(y")
    assert texts(page, "#items b") == ["q4"]
    assert texts(page, "#item > .cards .card") == [
        "Gold a",
        "The swarm scores 50.0% tied: a | z",
        "Best single right a",
    ]
    page.fill("#search", "nowhere")
    assert "No item matches" in page.inner_text("#item")


def test_the_keyboard_reaches_every_measured_item_and_no_other(space, page, visit):
    gold = [f"w{position}" for position in range(40)]
    space.vote(gold, {"m": gold, "n": gold}, protocol={"name": "weighted", "calibration": 0.25})
    visit()
    page.focus("#search")
    for key in ("Tab", "Tab", "End", "ArrowUp"):
        page.keyboard.press(key)
    position = page.inner_text("#item h3").strip().removeprefix("q")
    assert page.inner_text("#count") == "21\N{EN DASH}30 of 30"
    assert cards(page, "alone") == [f"m right w{position}", f"n right w{position}"]


def test_marks_stand_where_their_numbers_say(space, page, visit):
    report = space.vote(GOLD * 20, {name: answers * 20 for name, answers in VOTERS.items()})
    visit()
    row = page.locator("#uplift tbody tr").first
    low, high = (row.locator(".swarm line").evaluate(f"line => line.{end}.baseVal.value") for end in ("x1", "x2"))
    zero, uplift = row.locator(".reference").evaluate("line => line.x1.baseVal.value"), report["uplift"]
    assert (low - zero) / (high - low) == pytest.approx(uplift["low"] / (uplift["high"] - uplift["low"]), abs=0.01)


def test_a_debate_shows_round_by_round_with_its_checkpoints(space, script, page, visit):
    members = script(m=conformist(lambda _: "ANSWER: x"), **dict.fromkeys("nop", conformist(lambda _: "ANSWER: a")))
    run(space, space.split("a"), members=members, protocol="debate", faults=[{"kind": "partition", "counts": [1]}])
    visit()
    assert cards(page, "alone")[0] == "m wrong x ANSWER: x"
    assert cards(page, "round 2") == [f"{name} right a ANSWER: a Its prompt" for name in "mnop"]
    page.get_by_text("Under fault 1, partition 1").click()
    assert texts(page, "#item > details[open] .line") == ["CHECKPOINT_COMPLETE continue", "CHECKPOINT_INCOMPLETE halt"]


def test_handoffs_show_their_payloads(space, script, page, visit):
    relay(space, script, stateless=False)
    visit()
    assert cards(page, "Handoffs")[::2] == ["collector → analyst hop 1 host-7 at 03:14", "reporter hop 3"]


def test_routes_show_in_the_order_claimed(space, script, page, visit):
    trails_in_a_pool(space, script)
    visit()
    assert [card.split()[0] for card in cards(page, "Routes")] == ["high", "medium", "low"]


def test_hypotheses_stand_side_by_side_with_their_scores(space, script, page, visit):
    member = advocate(beacon="FOR: host-1 shows T1\nFOR: T2", ransomware="FOR: bob\nAGAINST: no files changed")
    run(space, incident_split(space, 10), members=script(m=member, n=member), protocol="hypotheses")
    visit()
    first, second, *_ = cards(page, "Competing")
    assert first.startswith("beacon 0.79")
    assert second.startswith("ransomware 0.32")
    assert second.endswith("For bob Against no files changed")
    assert len({card.bounding_box()["y"] for card in page.locator(".card:has(.bar):visible").all()[:2]}) == 1


def test_a_trace_that_the_page_does_not_know_still_shows(space, script, page):
    relay(space, script, stateless=False)
    space.write("out.html", written(space, "html").replace('"step":"handoffs"', '"step":"novel_step"'))
    page.goto((space.folder / "out.html").as_uri())
    assert "transfer to analyst payload host-7 at 03:14" in texts(page, "section:has(> h4:text('novel step'))")[0]


def test_markup_is_only_ever_text_and_fits_a_phone(space, script, page, visit):
    members = script(m=lambda _: f"{MARKUP}\nANSWER: a", n=lambda _: "w" * 500)
    members[0]["id"], members[1]["id"] = MARKUP, "n" * 100
    split = space.split(
        "aaxx", prompt=lambda position: f"{MARKUP}{position}", topic=lambda position: MARKUP * (position % 2)
    )
    run(space, split, name=MARKUP, members=members, protocol="debate")
    page.set_viewport_size(PHONE)
    visit()
    assert page.locator("img").count() == 0
    assert texts(page, "h1") == [f"{MARKUP} on quiz"]
    assert cards(page, "alone")[0] == f"{MARKUP} right a {MARKUP} ANSWER: a"
    assert not overflows(page)


def test_the_leaderboard_links_to_reports_in_light_and_dark(space, page):
    for name, answers in PANELS.items():
        enter_panel(space, name, answers)
    build(space)
    page.set_viewport_size(PHONE)
    page.goto((space.folder / "site/index.html").as_uri())
    assert (texts(page, "td.rank"), overflows(page)) == (["1", "2", "3"], False)
    page.locator("tbody th > a").first.click()
    assert "uplift of +33.3 points" in page.inner_text("#sentence")
    for scheme, paper in {"light": "rgb(253, 252, 250)", "dark": "rgb(20, 23, 27)"}.items():
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper


def test_a_programs_calls_show_in_order_in_both_arms_and_under_faults(space, server, page, visit):
    server.respond = lambda request: Text('{"up": 1}', tool="look") if request.model == "m" and request.system else "a"
    body, solo = (
        'attempt("m", prompt, "Look"); return ask("n", prompt)',
        program(space, 'return ask("x", prompt)', "one"),
    )
    space.run(*external(space, body, solo=solo, faults=[{"kind": "drop", "targets": ["m"]}]))
    page.set_viewport_size(PHONE)
    visit()
    assert cards(page, "calls") == ['1. m tool call look({"up": 1}) 2. n a']
    assert cards(page, "alone") == ["m right a 1. m a", "n right a 1. n a"]
    page.get_by_text("The program under faults").click()
    assert texts(page, "details[open] .card") == ["With m dropped right a 1. m dropped 2. n a"]
    assert not overflows(page)
    page.fill("#search", "look(")
    assert texts(page, "#items b") == ["q0"]
