"""The quick parser and typer read one declaration, and must read a command line alike."""

from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import trafficlint
from trafficlint.cli.command import COMMANDS, Subcommand

WORDS = [
    "a.yaml",
    "-",
    "--",
    "",
    "7",
    "a=b",
    "json",
    "note",
    "proxyless-grpc",
    "--fix",
    "--nope",
    "-x",
]


def pieces(parameter):
    if parameter.is_argument:
        return st.lists(st.sampled_from(WORDS), max_size=2)
    flags = st.sampled_from([flag for flag, _ in parameter.spellings()])
    if parameter.value_type is bool:
        return flags.map(lambda flag: [flag])
    choices = [choice for choice in get_args(parameter.value_type) if isinstance(choice, str)]
    pairs = st.tuples(flags, st.sampled_from(choices + WORDS))
    return pairs.map(list) | pairs.map(lambda pair: ["=".join(pair)])


@pytest.mark.parametrize("name", COMMANDS)
@settings(max_examples=30)
@given(data=st.data())
def test_what_the_quick_parser_accepts_typer_reads_the_same(name, data):
    command = Subcommand(name)
    groups = data.draw(st.lists(st.one_of(map(pieces, command.parameters)), max_size=5))
    words = [word for group in groups for word in group]
    if (quick := command.parse(words)) is None:
        return
    by_typer = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Subcommand, "parse", lambda *_: None)
        patch.setattr(Subcommand, "run", lambda _, values: by_typer.append(values) or 0)
        trafficlint(name, *words)
    assert by_typer == [quick]


@pytest.mark.parametrize("words", [["--format"], ["--format", "xml"], ["--fix=yes"], ["--fi"]])
def test_a_usage_error_names_the_flag(words):
    result = trafficlint("check", *words)
    assert result.code == 2
    assert words[0].partition("=")[0] in result.err


def test_the_quick_parser_takes_an_ordinary_line_by_itself():
    words = ["a.yaml", "-", "--fail-on=note", "--no-cmek", "--var", "a=b", "--allow-empty"]
    values = {key: value for key, value in Subcommand("check").parse(words).items() if value}
    assert Subcommand("check").parse(words)["cmek"] is False
    assert values == {
        "paths": ["a.yaml", "-"],
        "format": "text",
        "fail_on": "note",
        "var": ["a=b"],
        "allow_empty": True,
    }
