"""An option is read as it was meant, or refused."""

import pytest
import typer

import swarmbench
from swarmbench.cli import app


def single_valued(command, words=()):
    for option in command.params:
        if option.param_type_name == "option" and not (option.multiple or option.is_flag):
            yield (*words, option.opts[0], "1", f"{option.opts[-1]}", "2")
    for name, inner in getattr(command, "commands", {}).items():
        yield from single_valued(inner, (*words, name))


@pytest.mark.parametrize("line", list(single_valued(typer.main.get_command(app))), ids=" ".join)
def test_an_option_that_takes_one_value_is_refused_twice(space, line):
    space.cli(*line).fails(2, max(line[-4], line[-2], key=len), "given 2 times", "keep one")
    assert not list(space.folder.iterdir())


def test_a_repeated_protocol_is_refused_in_either_spelling(space):
    arguments = space.split("ab"), "--answers", space.answers({"m": "ab", "n": "aa"})
    space.cli("run", *arguments, "--protocol", "majority", "--protocol=unanimous").fails(2, "--protocol", "2 times")
    assert space.run(*arguments, "--json", "--only", "m", "--only", "n", "--name", "--only")["items"] == 2


def test_in_python_a_string_is_one_value_and_never_its_letters(space):
    split, answers = space.split("ab"), space.answers({"swarm": "ab", "mn": "aa", "m": "bb", "n": "ba"})
    result = swarmbench.run(split, answers=answers, only="mn", protocol="recorded", require="items == 2")
    assert [member.id for member in result.report.members] == ["mn"]
    result = swarmbench.run(split, reuse=str(result.path), answers=answers, protocol="plurality", baselines="mn")
    assert [member.id for member in result.report.members if member.baseline] == ["mn"]
    with pytest.raises(swarmbench.InputError, match="once for each member"):
        swarmbench.run(split, answers=answers, only="m,n")
    with pytest.raises(swarmbench.InputError, match="`protocol` takes str, not list"):
        swarmbench.run(split, answers=answers, protocol=["majority", "unanimous"])
