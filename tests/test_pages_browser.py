"""The pages in a real browser: Chromium, from PATH."""

import shlex
import shutil
from itertools import pairwise

import pytest
from programs import external, program
from provider_server import Text
from test_leaderboard import PANELS, build, enter_panel
from test_own_protocol import own, right
from test_pages import GOLD, VOTERS, sampled, written
from test_protocols import advocate, conformist, incident_split, relay, run, trails_in_a_pool
from test_scoring import CHECKER, fair_grade, open_split
from test_working_folders import agent
from workspace import ROOT, position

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
    def open_last_report(address="", artefact=None):
        written(space, "html", artefact)
        page.goto("about:blank")
        page.goto((space.folder / "out.html").as_uri() + address)

    return open_last_report


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def cards(page, title):
    return texts(page, f"#item > section:has(> h4:has-text('{title}')) .card")


def listed(page):
    return texts(page, "#items b")


def view(page):
    """The filter, the search, the list and the item."""
    checked, item = page.locator("#filters :checked").input_value(), texts(page, "#item h3 a")
    return checked, page.input_value("#search"), listed(page), item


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
        assert texts(page, "#items b") == [f"q{number}" for number in expected]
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
    number = page.inner_text("#item h3").strip().removeprefix("q")
    assert page.inner_text("#count") == "21\N{EN DASH}30 of 30"
    assert cards(page, "alone") == [f"m right w{number}", f"n right w{number}"]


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
    assert cards(page, "round 2: m changed answer") == [
        "m right a changed from x ANSWER: a Its prompt",
        *(f"{name} right a ANSWER: a Its prompt" for name in "nop"),
    ]
    assert cards(page, "Why") == ["a 4 ballots, won m, n, o, p"]
    page.get_by_text("Under fault 1, partition 1").click()
    assert texts(page, "#item > details[open] .line") == ["CHECKPOINT_COMPLETE continue", "CHECKPOINT_INCOMPLETE halt"]


def test_handoffs_show_their_payloads(space, script, page, visit):
    relay(space, script, stateless=False)
    visit()
    first, _, last = cards(page, "Handoffs")
    assert first == "collector → analyst hop 1 host-7 at 03:14"
    assert last.startswith("reporter hop 3 Gave the final answer: Report: host-7")


def test_routes_show_in_the_order_claimed(space, script, page, visit):
    trails_in_a_pool(space, script)
    visit()
    assert [card.split()[0] for card in cards(page, "Routes")] == ["high", "medium", "low"]
    assert cards(page, "threshold of 0.80 was reached") == ["best 0.82 won"]
    assert texts(page, "section:has(> h4:has-text('Routes')) .mark:visible") == [
        "reached the threshold",
        *["too late to count"] * 2,
    ]


def test_hypotheses_stand_side_by_side_with_their_scores(space, script, page, visit):
    member = advocate(beacon="FOR: host-1 shows T1\nFOR: T2", ransomware="FOR: bob\nAGAINST: no files changed")
    run(space, incident_split(space, 10), members=script(m=member, n=member), protocol="hypotheses")
    visit()
    first, second, *_ = cards(page, "Competing")
    assert first.startswith("beacon 0.79 won")
    assert "0.45 x coverage + 0.35 x consistency + 0.2 x prior" in page.inner_text("#why")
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
    split = space.split("aaxx", prompt=lambda number: f"{MARKUP}{number}", topic=lambda number: MARKUP * (number % 2))
    run(space, split, name=MARKUP, members=members, protocol="debate")
    page.set_viewport_size(PHONE)
    visit()
    assert page.locator("img").count() == 0
    assert texts(page, "h1") == [f"{MARKUP} on quiz"]
    assert cards(page, "alone")[0] == f"{MARKUP} right a {MARKUP} ANSWER: a"
    page.locator("#topics tbody a").last.click()
    assert (texts(page, "#scope b"), listed(page), page.locator("img").count()) == ([MARKUP], ["q1", "q3"], 0)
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
    assert cards(page, "calls") == ['1. m as role-a0de tool call look({"up": 1}) 2. n a']
    assert cards(page, "alone") == ["m right a 1. m a", "n right a 1. n a"]
    page.get_by_text("The program under faults").click()
    assert texts(page, "details[open] .card") == ["With m dropped right a 1. m as role-a0de dropped 2. n a"]
    assert not overflows(page)
    page.fill("#search", "look(")
    assert texts(page, "#items b") == ["q0"]


def test_a_stranger_can_check_an_entry_with_what_the_site_gives(space, page, monkeypatch):
    enter_panel(space, "helps", PANELS["helps"])
    build(space, "--install", "swarmbench-cli @ git+https://example.org/s")
    monkeypatch.setenv("SWARMBENCH_HOME", str(space.folder / "stranger"))
    monkeypatch.chdir(space.folder / "site")
    page.goto((space.folder / "site/index.html").as_uri())
    for _ in ("the index", "the report"):
        install, command = map(shlex.split, texts(page, "footer .command"))
        artefact, key = (link.get_attribute("href") for link in page.locator("footer a[download]").all())
        assert install == ["pip", "install", "swarmbench-cli @ git+https://example.org/s"]
        assert (space.folder / "site" / artefact).read_bytes() == (space.folder / "runs/helps.json").read_bytes()
        tries = command[1:], ["verify", artefact, "--trust", key], ["verify", artefact]
        assert [space.cli(*each).status for each in tries] == [0, 0, 3]
        if page.url.endswith("index.html"):
            page.locator("tbody th > a").click()
            page.wait_for_selector("#provenance")


def test_reload_and_back_keep_the_filter_the_search_and_the_item(space, page, visit):
    space.vote("aaaa", {"best": "aaaa", "n": "axxx", "o": "axxx"})
    visit()
    everything = ("all", "", ["q0", "q1", "q2", "q3"], ["q0"])
    page.locator("#filters").get_by_text("broke it").click()
    page.fill("#search", "question")
    page.locator("#items b").last.click()
    chosen = ("broke", "question", ["q1", "q2", "q3"], ["q3"])
    page.reload()
    assert view(page) == chosen
    page.goto("about:blank")
    page.go_back()
    assert view(page) == chosen
    page.get_by_text("Check this report").click()
    page.reload()
    assert view(page) == chosen
    for _ in range(3):
        page.go_back()
    assert view(page) == ("broke", "", ["q1", "q2", "q3"], ["q1"])
    page.go_back()
    assert view(page) == everything
    visit("#item=nowhere&filter=constructor")
    assert "not in this list: nowhere" in page.inner_text("#item")


def test_an_items_address_tells_its_repeats_apart(space, script, page, visit):
    members = script(m=lambda _: "a", n=lambda _: "a")
    space.run(space.split("a" * 20), "--swarm", space.swarm(members=members), "--repeats", 3)
    visit()
    page.fill("#search", "q17")
    page.locator("#items b").nth(1).click()
    visit(page.get_attribute("#item h3 a", "href"))
    assert page.url.endswith("#item=q17&repeat=2")
    assert texts(page, "#item h3") == ["q17 repeat 2 of 3"]
    assert (texts(page, "#filters small")[0], page.inner_text("#count")[-13:]) == ("20", "of 60 repeats")
    assert texts(page, "#items [aria-selected=true] b") == ["q17 (repeat 2)"]
    assert 0 < page.locator("#item h3").bounding_box()["y"] < page.viewport_size["height"]


def test_search_takes_words_in_any_order_and_phrases_in_quotes(space, page, visit):
    questions = ["The red\nfox", "A fox that is red", "Red wine"]
    split = space.split("aaa", prompt=questions.__getitem__)
    space.run(split, "--answers", space.answers({"m": ["a", "a", "grape"], "n": "aaa"}))
    visit()
    for query, expected in {"FOX red": "01", '"red fox"': "0", "“red fox” the": "0", "grape red": "2"}.items():
        page.fill("#search", query)
        assert listed(page) == [f"q{number}" for number in expected]


@pytest.mark.parametrize(
    ("protocol", "words", "tally"),
    [
        ("plurality", "most ballots", ["a 2 ballots, won m, n", "x 1 ballot o"]),
        ("majority", "needs 3 of the 4", ["a 2 ballots m, n", "x 1 ballot o"]),
        ("weighted", "most weight", ["a weight 2, won m (1), n (1)", "x weight 1 o (1)"]),
        ("evidence", "2 answers tied", ["a confidence 0.9, tied m (0.5), n (0.4)", "x confidence 0.9, tied o (0.9)"]),
        ("best-of", "highest confidence", ["x confidence 0.9, won o (0.9)", "a confidence 0.5 m (0.5), n (0.4)"]),
        ("first-agreed", "until two agree", ["a 2 ballots, won m, n"]),
    ],
)
def test_a_vote_shows_its_tally(space, page, visit, protocol, words, tally):
    answers = {
        "m": [("a", 0.5), ("a", 1)],
        "n": [("a", 0.4), ("a", 1)],
        "o": [("x", 0.9), ("a", 1)],
        "p": ["-", ("a", 1)],
    }
    space.vote("aa", answers, protocol=protocol)
    visit()
    assert cards(page, "Why") == tally
    assert words in page.inner_text("#why p")
    assert texts(page, "#why > small") == ["No ballot: o, p" if protocol == "first-agreed" else "No ballot: p"]


def test_another_spelling_of_the_same_maths_is_no_change_of_mind(space, script, page, visit):
    def member(first, then):
        return lambda prompt: f"ANSWER: {then if 'debating' in prompt else first}"

    members = script(m=member("0.5", "1/2"), n=member("3", "0.5"))
    run(space, space.split(["1/2"], "math"), members=members, protocol="debate", faults=[])
    visit()
    assert texts(page, "#item h4:has-text('round 2')") == ["round 2: n changed answer"]
    assert texts(page, "#why .mark") == ["2 ballots, won"]


def test_a_gate_says_to_whom_it_passed_an_item(space, script, page, visit):
    split = space.split("aa", meta=lambda number: {"entities": ["x", "y"][: number + 1]})
    gate = {"member": "n", "at_least": {"entities": 2}}
    run(space, split, members=script(m=lambda _: "a", n=lambda _: "a"), gate=gate)
    visit()
    assert ("passed this item to n alone" in page.inner_text("#why"), cards(page, "Why")) == (True, [])
    visit("#item=q1")
    assert ("to the swarm" in page.inner_text("#why"), cards(page, "Why")) == (True, ["a 2 ballots, won m, n"])


def test_a_handoff_says_why_it_ended_with_no_answer(space, script, page, visit):
    members = script(
        m=lambda prompt: "transfer_to_n: yours" if position(prompt) else "transfer_to_nobody",
        n=lambda _: "transfer_to_m: no, yours",
    )
    run(space, space.split("aa"), members=members, protocol={"name": "handoff", "max_hops": 1})
    for item, words in {"q0": "m hop 1 Botched its call", "q1": "n → m hop 2 no, yours Nobody took it up"}.items():
        visit(f"#item={item}")
        assert cards(page, "Handoffs")[-1].startswith(words)


def test_tied_hypotheses_are_all_marked(space, script, page, visit):
    member = advocate(beacon="FOR: bob", ransomware="FOR: bob")
    protocol = {"name": "hypotheses", "calibration": 0}
    run(space, incident_split(space, 2), members=script(m=member, n=member), protocol=protocol)
    visit()
    assert ["tied" in card for card in cards(page, "Competing")] == [True, True, False, False]


@pytest.mark.parametrize("referee", ["checker", "grader"])
def test_a_referees_marks_and_reasons_show_on_every_repeat(space, script, server, page, visit, referee):
    server.respond = fair_grade
    space.write("check.py", CHECKER)
    members = script(m=lambda _: "It is word0.", n=lambda _: "No idea.", judge=lambda _: "Surely word0.")
    scoring, model = {"checker": ("checked", "check:score"), "grader": ("graded", "openai/strict")}[referee]
    swarm = space.swarm(members=members, protocol="judge")
    space.run(open_split(space, scoring, 2), "--swarm", swarm, f"--{referee}", model, "--repeats", 2)
    visit("#item=q0&repeat=2")
    found = texts(page, f'section:has(> h4:text("The {referee}")) .card')
    expected = ["the swarm, judge marked 1.00 Surely word0.", "m marked 1.00 It is word0.", "n marked 0.00 No idea."]
    assert [card[: len(opening)] for card, opening in zip(found, expected, strict=True)] == expected
    assert found[-1].endswith("Reasons. GRADE: 0") == (referee == "grader")
    assert "an answer that nobody proposed" in page.inner_text("#why")


@pytest.mark.parametrize("size", [PHONE, {"width": 1200, "height": 800}], ids=["phone", "desktop"])
def test_topics_labels_and_pairs_sort_and_lead_to_their_items(space, page, visit, size):
    gold = "ab" * 12
    wrong_on = {"m": {0, 1, 20}, "n": {5, 9}, "o": {0, 1, 2, 20}}
    answers = {name: ["x" if at in wrong else gold[at] for at in range(24)] for name, wrong in wrong_on.items()}
    split = space.split(gold, topic=lambda at: "t&2 #" if at < 4 else "t10" if at < 16 else "t9")
    space.run(split, "--answers", space.answers(answers))
    page.set_viewport_size(size)
    visit()
    for heading, order in [
        ("Swarm", ["t10", "t9", "t&2 #"][::-1]),  # it came in the other order already
        ("Topic", ["t&2 #", "t9", "t10"][::-1]),
        ("Best single", ["t9", "t&2 #", "t10"]),
    ]:
        page.locator("#topics").get_by_role("button", name=heading).click()
        assert texts(page, "#topics tbody a") == order
    page.locator("#topics").get_by_text("t&2 #").click()
    assert listed(page) == ["q0", "q1", "q2", "q3"]
    page.locator("#filters").get_by_text("broke it").click()
    assert listed(page) == ["q0", "q1"]
    page.locator("#recall tbody a").last.click()
    assert listed(page)[:3] == ["q1", "q3", "q5"]

    page.get_by_text("Every pair").click()
    assert texts(page, "#correlation details a")[0] in ("m and o", "o and m")
    page.get_by_role("button", name="Correlation").click()
    page.locator("#correlation details a").last.click()
    assert listed(page) == ["q0", "q1", "q20"]
    page.get_by_text("Show all items").click()
    assert page.inner_text("#count").endswith("of 24")


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map((each) => each.getBoundingClientRect().toJSON())")


@pytest.mark.parametrize("members", [8, 30])
def test_on_a_phone_the_matrix_keeps_its_names_and_ticks_stand_apart(space, server, page, visit, members):
    def respond(request):
        size = int(request.model.split("-")[4].removesuffix("B"))
        return Text("x" if (position(request.prompt) + 1) * size % 31 < 15 else "a", input_tokens=9, output_tokens=1)

    server.respond, price = respond, {"input": 5 / members, "output": 5 / members}
    names = [f"openai/meta-llama/Meta-Llama-3.1-{size}B-Instruct-Turbo" for size in range(1, members + 1)]
    faults = [{"kind": "drop", "counts": list(range(members + 1))}]
    run(space, space.split("a" * 12), members=[{"model": name, "price": price} for name in names], faults=faults)
    page.set_viewport_size(PHONE)
    visit()
    page.locator("#correlation .scroll").first.evaluate("frame => frame.scrollTo(10_000, 0)")
    labels = texts(page, ".matrix th bdi")
    assert len(set(labels)) == len(labels) > 0.8 * members
    assert all(box["left"] >= 0 and box["height"] >= 10 for box in boxes(page, ".matrix th bdi"))
    assert "$0.000" in page.locator("#cost .frame:first-child text[dy='18']").last.text_content()
    for ticks in ("#cost .frame:first-child text[dy='18']", "#faults text[dy='18']", "#scores .ticks text"):
        assert len(found := boxes(page, ticks)) > 1
        assert all(one["right"] + 2 < other["left"] for one, other in pairwise(found))
    assert all(box["right"] <= PHONE["width"] for box in boxes(page, "#cost > .scroll td"))
    assert not overflows(page)


def test_print_has_the_wide_layout_and_whole_rows(page, visit):
    visit(artefact=ROOT / "artefacts/all-six.json")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print", color_scheme="dark")
    styles = page.locator(".forest tr").evaluate_all(
        "rows => rows.map(getComputedStyle).map((style) => `${style.display} ${style.breakInside}`)"
    )
    assert set(styles) == {"table-row avoid"}
    assert min(box["width"] for box in boxes(page, ".strip")) > 100
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert not overflows(page)


def long_debate(space, script, items, reply_bytes):
    """The swarm breaks the last three items, and fixes the three before them."""

    def member(wrong_alone):
        def reply(prompt):
            left = items - position(prompt)
            is_wrong = left <= 3 if "debating" in prompt else left in wrong_alone
            return f"\N{OWL} {'<so> ' * (reply_bytes // 10)}\nANSWER: {'x' if is_wrong else 'a'}"

        return reply

    members = script(m=member({4, 5, 6}), n=member({4, 5, 6, 7}))
    run(space, space.split("a" * items), members=members, protocol="debate", faults=[])


def test_a_page_out_of_room_keeps_every_answer_and_the_replies_that_matter(space, script, page):
    long_debate(space, script, items=40, reply_bytes=250_000)
    space.cli("report", space.last, "-o", "out.html", "--item", "q99").fails(2, "q99")
    assert "only 24 of 40 items" in space.cli("report", space.last, "-o", "out.html", "--item", "q30").err
    path = space.folder / "out.html"
    assert 24_000_000 < path.stat().st_size < 25_000_000
    page.goto(f"{path.as_uri()}#item=q29")
    assert "only 24 of 40 items" in page.inner_text("#left-out")
    assert "no room" in page.inner_text("#item .notice")
    assert (cards(page, "alone"), cards(page, "Why")) == (["m right a", "n right a"], ["a 2 ballots, won m, n"])
    page.locator("#filters").get_by_text("With replies").click()
    page.get_by_text("Next").click()
    assert listed(page)[-3:] == ["q30", "q34", "q35"]
    page.get_by_text("Next").click()
    assert listed(page) == ["q36", "q37", "q38", "q39"]


def test_prompts_go_before_any_reply_does(space, script, page, visit):
    long_debate(space, script, items=16, reply_bytes=250_000)
    visit()
    assert "It has every reply" in page.inner_text("#left-out")
    assert (page.locator("#item .said").count(), page.get_by_text("Its prompt").count()) == (4, 0)


def test_long_questions_and_answers_are_whole_where_there_is_room(space, page, visit):
    split = space.split(["a"] * 30, prompt=lambda number: f"{number} {'why ' * 250_000}end")
    space.run(split, "--answers", space.answers(dict.fromkeys("mn", ["so " * 200 + "end"] * 30)))
    for item, ending in {"q0": "end", "q29": "…"}.items():
        visit(f"#item={item}")
        assert page.text_content("#item .question").endswith(ending)
        assert page.locator("#item .answer").last.text_content().endswith(ending)
    assert (space.folder / "out.html").stat().st_size < 25_000_000


def test_a_models_samples_are_shown_under_its_name(space, page, visit):
    sampled(space, {"m": ["aa", "xa", "xa", "xa"], "n": ["yy", "yz"]})
    visit()
    assert "Best single, mean of 4 samples scores 25.0%" in texts(page, "#item > .cards .card")
    assert texts(page, "#item h4:has-text('alone')") == [
        "m alone: 1 of 4 samples right",
        "n alone: 0 of 2 samples right",
    ]


def test_a_programs_files_are_shown_as_text(space, page, visit):
    space.write("check.py", "def score(case):\n    return 'done' in case['answer']")
    members = [
        agent(space, "brief", 'write("out.txt", "one\\ntwo"); return "done"'),
        agent(space, "wordy", 'write("out.txt", "z" * 3000 + " end")'),
    ]
    space.run(space.split("a", "checked"), "--swarm", space.swarm(members=members, checker="check:score", faults=[]))
    visit()
    brief, wordy = texts(page, "section:has(> h4:text('Each member alone')) .answer")
    assert (brief, wordy) == ("[wrote out.txt] one two done", f"[wrote out.txt] {'z' * 3000} end")
    assert '"text"' not in page.inner_text("main")
    assert page.inner_text("#program").startswith("The members that are programs were not replayed")


@pytest.mark.parametrize(("kind", "struck"), [("garble", "garbled"), ("stall", "stalled")])
def test_a_programs_roles_show_with_the_fault_that_struck_them(space, server, page, visit, kind, struck):
    body = 'draft = ask("m", prompt, "Solve"); return attempt("m", prompt, "Review", timeout=1) or draft'
    server.respond, faults = lambda _: "a", [{"kind": kind, "targets": ["reviewer"]}]
    roles, members = {"solver": "Solve", "reviewer": "Review"}, [{"id": "m", "model": "openai/m"}]
    space.run(*external(space, body, "aa", members=members, roles=roles, faults=faults))
    page.set_viewport_size(PHONE)
    visit()
    page.get_by_text("The program under faults").click()
    assert texts(page, "details[open] .call") == ["1. m as solver a", f"2. m as reviewer {struck}"]
    assert texts(page, "#roles .forest tbody th") == ["reviewer", "solver"]
    assert "roles faulted" in page.locator("#faults svg[role=img]").text_content()
    assert not overflows(page)


def test_a_users_protocol_is_named_with_its_digest(space, script, page, visit):
    space.run(*own(space, script(a=right, b=right), faults=[]))
    visit()
    assert "The code of python/mine:play decided" in page.inner_text("#why")
    assert space.read()["plan"]["protocol"]["digest"] in page.inner_text("#provenance")
