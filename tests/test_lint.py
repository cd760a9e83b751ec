import pytest

from swarmbench.analysis.claims import find_claims
from swarmbench.measure.wording import CAVEATS, VERDICTS

GOLD = list("abc") * 40


@pytest.mark.parametrize(
    "text",
    [
        "We saw emergence.",
        "An **Emergent** skill, at 81% [78%, 84%].",
        "This is swarm\nintelligence.",
        "> swarm\n> *intelligence*",
        "Collective-intelligence at last",
        "A state-of-the-art panel",
        "It outperforms every member.",
        "A clear collective benefit.",
        "emer\N{SOFT HYPHEN}g\N{CYRILLIC SMALL LETTER IE}nce",
        "    indented emergence",
        "[emergence](https://example.org)",
        "A stray ` mark hides no emergence.",
        "The swarm scored 91%.",
        "It is 91.5 percent accurate.",
        "Accuracy: 0.91",
        "It has an accuracy of 91.",
        "It scored 0.91 on the split.",
        "Accuracy rose from 80% to 91%.",
        "It answered 91% of the questions correctly.",
        "It got 273 of 300 right.",
        "It gets 91% on MMLU.",
        "An uplift of +4.2 points.",
        "It beats its best member by 4 points.",
        "It is never wrong.",
        "It scored 91% (95% interval).",
        "It scored 91% [3, 4].",
        "It scored 91%.\n\nThe interval is [88%, 94%].",
        "- a scored 81% [78%, 84%]\n- b scored 80%",
        "| model | accuracy |\n|---|---|\n| ours | 91% |",
        "| model | score |\n|---|---|\n| ours | 0.91 |",
    ],
)
def test_a_claim_is_found(text):
    assert len(find_claims(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "We never say `emergence` or ``swarm ` intelligence``.",
        "Nor `swarm\nintelligence`, nor `99% accurate`.",
        "```\nemergence\n\nscored 99%\n```",
        "- a list\n  ~~~text\n  emergence\n  ~~~",
        "An emergency; carry out performance tests.",
        "See [the paper](https://example.org/emergence).",
        '<img src="a.png" width="80%"> The scores.',
        "Every score has a 95% interval.",
        "The score holds when 20% of calls fail.",
        "With 20% of calls dropped, it is still right.",
        "It needs Python 3.11, and no answer scores 0.",
        "Does a swarm beat its best member? It says when one beats the other.",
        "It scored 81.0% [78.2%, 83.6%].",
        "It scored 81% (95% CI 78\N{EN DASH}84).",
        "It scored 81%. The 95% interval runs from 78% to 84%.",
        "It scored 81% `[0.78, 0.84]`.",
        "Accuracy was 0.81 ± 0.03.",
        "An uplift of \N{MINUS SIGN}4.3 points \\[\N{MINUS SIGN}5.1, \N{MINUS SIGN}3.6\\].",
        *VERDICTS.values(),
        *CAVEATS.values(),
    ],
)
def test_plain_statements_pass(text):
    assert find_claims(text) == []


@pytest.mark.parametrize(
    "answers",
    [
        {name: ["x" if i % 4 == n else gold for i, gold in enumerate(GOLD)] for n, name in enumerate("mno")},
        {"m": GOLD, "n": GOLD},
        {"m": GOLD, "n": "x" * 120, "o": "x" * 120},
    ],
    ids=["benefit", "no_benefit", "worse"],
)
def test_all_that_the_product_prints_passes(space, answers):
    arguments = ["run", space.split(GOLD), "--answers", space.answers(answers), "--name", "intelligence desk"]
    printed = [space.cli(*arguments, "--dry-run"), space.cli(*arguments, "-o", "a.json")]
    printed += [space.cli("verify", "a.json"), space.cli("compare", "a.json", "a.json")]
    assert [(each.status, find_claims(each.out)) for each in printed] == [(0, [])] * 4


def test_it_names_the_file_the_line_the_cause_and_the_mend(space):
    space.write(
        "post.md", "# Title\r\n\r\n```\r\nx\r\n```\r\nSee `a\r\nb` for\r\nemergence.\r\n\r\nOurs\r\nscored 91%.\r\n"
    )
    linted = space.cli("lint", space.write("fine.md", "Nothing to see."), "post.md")
    assert linted.status == 1
    assert linted.out.splitlines() == [
        "post.md:8: `emergence` claims what no run measures; "
        "give the uplift and its interval, or put the term in code marks",
        "post.md:11: `91%` states a result with no interval; add one to the paragraph, as in 81.0% [78.2%, 83.6%]",
    ]
    assert space.cli("lint", "fine.md").status == 0
    space.cli("lint", "absent.md").fails(2, "absent.md", "cannot be read")
