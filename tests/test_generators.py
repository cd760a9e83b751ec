"""Gold is checked by solvers that see only a prompt's text, and must understand every sentence of it."""

import ipaddress
import re
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from workspace import ROOT

from swarmbench.generators import catalogue
from swarmbench.plan.split_file import load_split
from swarmbench.protocols.budget import Gate

KINDS = "word-problems", "incidents"
PARTS = {
    "half": 2,
    "quarter": 4,
    "third": 3,
    "fourth": 4,
    "fifth": 5,
    "sixth": 6,
    "seventh": 7,
    "eighth": 8,
    "ninth": 9,
}


@cache
def generated(kind, seed=None):
    return catalogue.generate(kind, seed)


def commonest(values):
    return Counter(values).most_common(1)[0][1]


# The command


@pytest.mark.parametrize("kind", KINDS)
def test_the_defaults_reproduce_the_bundled_file(space, kind):
    assert space.cli("generate", kind, "-o", "new.yaml").status == 0
    assert (space.folder / "new.yaml").read_bytes() == (ROOT / "splits" / f"{kind}.yaml").read_bytes()


@pytest.mark.parametrize("kind", KINDS)
def test_another_seed_gives_a_fresh_frozen_split_that_names_it(space, kind):
    made = space.cli("generate", kind, "-o", "new.yaml", "--seed", 0, "--items", 70)
    split = load_split(space.folder / "new.yaml")
    assert (split.name, split.origin, len(split.items)) == (f"{kind}-seed-0", "generated", 70)
    assert split.name in made.out
    assert not {item.prompt for item in split.items} & {item.prompt for item in generated(kind).items}


def test_a_part_of_a_bundled_split_does_not_take_its_name():
    assert catalogue.generate("incidents", size=10).name == "incidents-seed-1"


def test_an_existing_file_is_never_replaced(space):
    space.write("mine.yaml", "precious")
    space.cli("generate", "incidents", "-o", "mine.yaml", "--items", 5).fails(2, "mine.yaml", "exists already")
    assert (space.folder / "mine.yaml").read_text() == "precious"


def test_a_folder_is_not_a_place_to_write(space):
    space.cli("generate", "incidents", "-o", ".", "--items", 5).fails(2, "exists already")


@pytest.mark.parametrize(("option", "value"), [("--items", 0), ("--items", 20_001), ("--seed", -1), ("--seed", 2**53)])
def test_numbers_out_of_range_are_refused(space, option, value):
    space.cli("generate", "incidents", "-o", "new.yaml", option, value).fails(2, option, "out of range")
    assert not (space.folder / "new.yaml").exists()


def test_a_repeated_item_is_drawn_again(monkeypatch):
    first, second = generated("incidents").items[:2]
    drawn = iter([first, first, second])
    monkeypatch.setitem(catalogue._GENERATORS, "stutter", (lambda random, position: next(drawn), "choice", 2))
    assert catalogue.generate("stutter").items == [first, second]


# Word problems


def numbers_in(text):
    return [int(digits) for digits in re.findall(r"\d+", text)]


def parse(sentence, **forms):
    """The name of the one form that the sentence has, and what fills it; `@` is a word and `#` a number."""
    patterns = {name: form.replace("@", r"([A-Za-z]+)").replace("#", r"(\d+)") for name, form in forms.items()}
    ((name, found),) = [(name, found) for name, form in patterns.items() if (found := re.fullmatch(form, sentence))]
    return [name, *(int(part) if part and part.isdigit() else part for part in found.groups())]


def solve_trades(opening, _, *rest):
    held = {name: int(count) for name, count in re.findall(r"(\w+) has (\d+)", opening)}
    for sentence in rest[:-1]:
        match parse(
            sentence,
            gift="@ gives @ # @",
            buy="@ buys # bags with # @ in each",
            share="@ gives @ (?:a )?@ of (?:his|her) @(, rounded down)?",
            double=r"@ gives @ as many @ as \2 already has",
            wager=r"If @ has an even number of @, \1 gives @ #; otherwise \3 gives \1 #",
        ):
            case ["buy", buyer, bags, each, _]:
                held[buyer] += bags * each
                continue
            case ["gift", giver, taker, amount, _]:
                pass
            case ["share", giver, taker, part, _, rounded]:
                assert rounded or held[giver] % PARTS[part] == 0
                amount = held[giver] // PARTS[part]
            case ["double", giver, taker, _]:
                amount = held[taker]
            case ["wager", giver, _, taker, amount, otherwise]:
                if held[giver] % 2:
                    giver, taker, amount = taker, giver, otherwise
        assert 0 < amount <= held[giver]
        held[giver] -= amount
        held[taker] += amount
    return held[parse(rest[-1], ask="How many @ does @ have at the end")[2]]


def equation(clue):
    """Coefficients by name, and under 1 the constant, of a sum that is zero."""
    match parse(
        clue.replace("twice", "2 times"),
        given="@ scored # points",
        gap="@ scored # (more|fewer) points than @",
        times="@ scored # times as many points as @",
        total="@ and @ scored a total of # points",
        both="@'s score was # more than # times @'s",
        sum="@ scored as many points as @ and @ put together",
    ):
        case ["given", a, score]:
            return {a: 1, 1: -score}
        case ["gap", a, gap, way, b]:
            return {a: 1, b: -1, 1: -gap if way == "more" else gap}
        case ["times", a, factor, b]:
            return {a: 1, b: -factor}
        case ["total", a, b, total]:
            return {a: 1, b: 1, 1: -total}
        case ["both", a, gap, factor, b]:
            return {a: 1, b: -factor, 1: -gap}
        case ["sum", a, b, c]:
            return {a: 1, b: -1, c: -1}


def solve_scores(_, *rest):
    """Gauss-Jordan elimination, which must fix every score, at a positive whole number."""
    rows = [{key: Fraction(value) for key, value in equation(clue).items()} for clue in rest[:-1]]
    for pivot in rows:
        name = next(key for key in pivot if key != 1 and pivot[key])
        for row in rows:
            if row is not pivot and row.get(name):
                ratio = row[name] / pivot[name]
                row.update({key: row.get(key, 0) - ratio * value for key, value in pivot.items()})
    scores = {}
    for row in rows:
        (name,) = (key for key in row if key != 1 and row[key])
        scores[name] = -row[1] / row[name]
    assert all(score > 1 and score.denominator == 1 for score in scores.values())
    return scores[parse(rest[-1], ask="How many points did @ score")[1]]


def solve_orders(opening, *rest):
    """Goes through the goods one at a time."""
    needed = {goods: int(count) for count, goods in re.findall(r"(\d+) (\w+)", opening)}
    bill = 0
    for sentence in rest[:-1]:
        form, goods, *terms = parse(
            sentence,
            plain=r"@ cost \$# each",
            free=r"@ cost \$# each, but every @ @ is free",
            tiered=r"@ cost \$# each for the first # and \$# each after that",
            crated=r"@ are sold only in crates of #, at \$# a crate",
        )
        nth = np.arange(1, needed.pop(goods.lower(), 0) + 1, dtype=np.int64)
        match form, *terms:
            case "plain", price:
                bill += price * len(nth)
            case "free", price, every, _:
                bill += price * np.count_nonzero(nth % PARTS[every])
            case "tiered", price, first, later:
                bill += np.where(nth <= first, price, later).sum()
            case "crated", size, price:
                bill += price * np.count_nonzero(nth % size == 1)
    assert not needed
    return bill


def solve_buttons(opening, *rest):
    (shown,), effects, modulus = numbers_in(opening), {}, None
    for sentence in rest[:-2]:
        match parse(sentence, button="Its @ button (.*)", wrap="After every press, .* remainder when divided by #"):
            case ["button", color, effect]:
                effects[color] = parse(
                    effect,
                    add="adds # to the number",
                    multiply="multiplies the number by #",
                    branch="halves the number if it is even, and multiplies it by # if it is odd",
                    digits="increases the number by the sum of its digits",
                    square="squares the number",
                )
            case ["wrap", modulus]:
                pass
    for color in re.split(", | and ", parse(rest[-2], presses="@ presses (.*), in that order")[2]):
        match effects[color]:
            case ["add", term]:
                shown += term
            case ["branch", _] if shown % 2 == 0:
                shown >>= 1
            case ["multiply" | "branch", factor]:
                shown *= factor
            case ["digits"]:
                shown += sum(shown // 10**place % 10 for place in range(20))
            case ["square"]:
                shown **= 2
        shown = shown % modulus if modulus else shown
    return shown


def solve_raffles(opening, rules, *_):
    first, last = numbers_in(opening)
    tickets = np.arange(first, last + 1)
    leading = tickets // 10 ** np.arange(5)[:, None]
    digits, written = leading % 10, leading > 0
    wins = np.ones(len(tickets), bool)
    for rule in re.split(", | and ", rules.removeprefix("A ticket wins if its number ")):
        match parse(
            rule,
            multiple="is (not )?a multiple of #",
            lacks="does not contain the digit #",
            sum="has digits that add up to a multiple of #",
            twins="has no two equal digits next to each other",
        ):
            case ["multiple", negated, divisor]:
                wins &= (tickets % divisor == 0) != bool(negated)
            case ["lacks", digit]:
                wins &= ~((digits == digit) & written).any(axis=0)
            case ["sum", divisor]:
                wins &= digits.sum(axis=0) % divisor == 0
            case ["twins"]:
                wins &= ~((digits[1:] == digits[:-1]) & written[1:]).any(axis=0)
    return wins.sum()


def solve_cards(opening, _, *rest):
    """Follows each card's position, not the row."""
    place = {card: position for position, card in enumerate(numbers_in(opening), 1)}
    for sentence in rest[:-1]:
        match parse(
            sentence.split(" ", 2)[2],
            swap="swaps the cards in positions # and #",
            cut="moves the # leftmost cards to the right end, keeping their order",
            reverse="reverses the order of the cards in positions # to #",
            fetch="moves the card showing # to the left end",
        ):
            case ["swap", a, b]:
                place = {card: {a: b, b: a}.get(at, at) for card, at in place.items()}
            case ["cut", count]:
                place = {card: (at - count - 1) % len(place) + 1 for card, at in place.items()}
            case ["reverse", a, b]:
                place = {card: a + b - at if a <= at <= b else at for card, at in place.items()}
            case ["fetch", moved]:
                place = {card: at + (at < place[moved]) for card, at in place.items()} | {moved: 1}
        assert sorted(place.values()) == list(range(1, len(place) + 1))
    return sum(card for card, at in place.items() if at in numbers_in(rest[-1]))


def solve_routes(_, *rest):
    """Counts back from the goal; a loop in the roads would never return."""
    roads = [parse(sentence, road="There (?:is|are) # roads? from @ to @")[1:] for sentence in rest[:-2]]
    assert commonest((source, target) for _, source, target in roads) == 1
    _, origin, goal = parse(rest[-1], ask="How many different routes lead from @ to @")

    @cache
    def onward(town):
        return (town == goal) + sum(count * onward(target) for count, source, target in roads if source == town)

    return onward(origin)


SOLVERS = {
    "trades": solve_trades,
    "scores": solve_scores,
    "orders": solve_orders,
    "buttons": solve_buttons,
    "raffles": solve_raffles,
    "cards": solve_cards,
    "routes": solve_routes,
}


def family(item):
    return item.id.partition("-")[0]


def solve(item):
    return SOLVERS[family(item)](*re.split(r"[.?] ?", item.prompt)[:-1])


@pytest.mark.parametrize("seed", [None, 2])
def test_every_word_problem_solves_from_its_text_to_its_gold(seed):
    split = generated("word-problems", seed)
    assert [str(solve(item)) for item in split.items] == split.gold()


def test_every_family_comes_in_every_grade():
    items = generated("word-problems").items
    grades = "easy", "fairly easy", "medium", "hard", "very hard"
    assert Counter(item.topic for item in items) == dict.fromkeys(grades, 200)
    pairs = Counter((family(item), item.topic) for item in items)
    assert len(pairs) == len(SOLVERS) * len(grades)
    assert set(pairs.values()) == {28, 29}


def test_no_constant_scores_on_word_problems():
    items = generated("word-problems").items
    assert commonest(item.answer for item in items) <= 15
    assert commonest((item.topic, item.answer) for item in items) <= 10


# Incidents

BENIGN = "benign maintenance"
SIGNS = {
    "ransomware staging": "encrypt|extortion|erased|snapshot",
    "insider exfiltration": "^Employee",
    "lateral movement": "more servers|one server after another",
    "C2 beacon": r"every \w+ (seconds|minutes)",
}
SUBJECT = re.compile(
    r"adm-\d+|\d+(?:\.\d+){3}|\w+\.example|(?<=VLAN )\d+|(?<=port )\d+|\w+(?= USB drive)|(?:disk|tape)(?= backups)"
    r"|Alder|Birch|Cedar|Hazel|Juniper|Larch|Maple|Poplar|Rowan|Spruce|Willow"
)


def triage(prompt):
    """Join each alert to the one record about its subject, and name what those that are not approved work show."""
    records = re.findall(r"(?m)^- (.*)", prompt)
    threats = set()
    for alert in re.findall(r"(?m)^\d\d:\d\d \[.*\] (.*)", prompt):
        (subject,) = set(SUBJECT.findall(alert)) - {"a"}  # as in "a USB drive"
        (record,) = (record for record in records if subject in SUBJECT.findall(record))
        if not re.search("today|tonight|has a ticket", record):
            threats |= {threat for threat, sign in SIGNS.items() if re.search(sign, f"{alert} {record}")} or {"unknown"}
    (explanation,) = threats or {BENIGN}
    return explanation


def truth(item):
    return item.choices["ABCDE".index(item.answer)]


def signature(item):
    return tuple(item.meta["techniques"])


def words(item):
    return set(re.findall(r"\w+", item.prompt.lower()))


def lookup_score(key, learnt_on, scored_on):
    """The score of answering with the explanation that was commonest for the item's key."""
    seen = defaultdict(Counter)
    for item in learnt_on:
        seen[key(item)][truth(item)] += 1
    guesses = {known: counts.most_common(1)[0][0] for known, counts in seen.items()}
    return sum(guesses.get(key(item)) == truth(item) for item in scored_on) / len(scored_on)


@pytest.mark.parametrize("seed", [None, 2])
def test_every_incident_reads_from_its_text_to_its_gold(seed):
    items = generated("incidents", seed).items
    assert [triage(item.prompt) for item in items] == [truth(item) for item in items]


def test_explanations_positions_and_topics_are_balanced():
    items = generated("incidents").items
    assert all(sorted(item.choices) == sorted([BENIGN, *SIGNS]) for item in items)
    assert set(Counter((truth(item), item.answer) for item in items).values()) == {20}
    assert set(Counter(truth(item) for item in items if item.topic == "simple").values()) == {35}


def test_meta_lists_what_the_prompt_names():
    for item in generated("incidents").items:
        named = re.findall(r"(?:srv|adm)-\d+|\d+(?:\.\d+){3}|[a-z]+\.[a-z]+", item.prompt)
        assert item.meta["entities"] == sorted(set(named))
        assert item.meta["techniques"] == sorted(re.findall(r"T\d{4}(?:\.\d{3})?", item.prompt))
        assert item.meta["hypotheses"] == sorted(set(item.meta["hypotheses"]) & set(item.choices), key=str.casefold)
        assert truth(item) in item.meta["hypotheses"]
        assert item.topic == ("complex" if Gate("anyone").admits(item.meta) else "simple")


def test_addresses_are_reserved_for_documentation():
    reserved = [ipaddress.ip_network(f"{prefix}.0/24") for prefix in ("192.0.2", "198.51.100", "203.0.113")]
    text = " ".join(item.prompt for item in generated("incidents").items)
    for address in set(re.findall(r"\d+(?:\.\d+){3}", text)):
        assert any(ipaddress.ip_address(address) in network for network in reserved)
    assert set(re.findall(r"[a-z]{2,}\.([a-z]+)", text)) == {"example"}


def test_techniques_give_a_prior_but_not_the_answer():
    items = generated("incidents").items
    assert lookup_score(signature, items, items) < 0.6
    assert lookup_score(signature, items[:100], items[100:]) > 0.4
    assert len({(signature(item), *item.meta["hypotheses"]) for item in items}) == len(set(map(signature, items)))


def test_length_does_not_give_the_answer():
    items = generated("incidents").items
    assert lookup_score(lambda item: len(item.prompt) // 50, items, items) < 0.4


def test_no_word_gives_the_answer():
    seen = defaultdict(Counter)
    for item in generated("incidents").items:
        for word in words(item):
            seen[word][truth(item)] += 1
    assert max(max(counts.values()) / counts.total() for counts in seen.values() if counts.total() >= 10) < 0.7
