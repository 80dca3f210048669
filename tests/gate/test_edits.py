"""When a fix may touch a value or a field, and just what it then replaces."""

import re

import pytest

from trafficlint.edits import remove_field, rename_key, replace_text
from trafficlint.source import HCL, JSON, SHELL, YAML, Source
from trafficlint.tree import Node


def edited(make, marked, value, syntax, *arguments):
    """`marked` has the node's key in ⟨⟩ and its value in «». None if no fix is offered."""
    text = re.sub("[⟨⟩«»]", "", marked)
    at = {mark: len(re.sub("[⟨⟩«»]", "", marked.partition(mark)[0])) for mark in "⟨⟩«»"}
    key = text[at["⟨"] : at["⟩"]].strip("\"'")
    node = Node(value, Source("/a", text, syntax), at["«"], at["»"], key, at["⟨"], at["⟩"])
    if (fix := make(node, *arguments)) is None:
        return None
    (((_, start, end), new),) = fix.edits
    return text[:start] + new + text[end:]


@pytest.mark.parametrize(
    ("marked", "value", "syntax", "new", "result"),
    [
        ("⟨a⟩: «aba»", "aba", YAML, "c", "a: c"),
        ("⟨a⟩: «''»", "", YAML, "c", "a: 'c'"),
        ("⟨a⟩: «'b»", "'b", YAML, "c", "a: c"),
        ("⟨a⟩=«'»", "'", YAML, "c", "a=c"),
        ("⟨a⟩«b»", "b", YAML, "c", "ac"),
        ("⟨a⟩: «b»", "b", YAML, "b", None),
        ("⟨a⟩: «b»", "b", YAML, "*c d", None),
        ("«b» ⟨a⟩", "b", YAML, "c", None),
        ("⟨a⟩ = «80»", 80, HCL, "é", 'a = "é"'),
        ('⟨a⟩ = «"b"»', "b", HCL, "c", 'a = "c"'),
        ("⟨--a⟩=«b»", "b", SHELL, "/*", None),
        ("⟨--a⟩=«b\\c»", "b\\c", SHELL, "d", None),
        ('⟨a⟩ = «"$${b}"»', "$${b}", HCL, "c", 'a = "c"'),
        ("⟨a⟩ = «'b'»", "b", HCL, "c", "a = 'c'"),
        ("⟨--a⟩=«'b'»", "b", SHELL, "/*", "--a='/*'"),
    ],
)
def test_a_value_is_replaced_only_where_it_is_written_out(marked, value, syntax, new, result):
    assert edited(replace_text, marked, value, syntax, new) == result


@pytest.mark.parametrize(
    ("marked", "syntax", "result"),
    [("⟨a⟩: «1»", YAML, "b: 1"), ("⟨--a⟩=«1»", SHELL, None), ("⟨a⟩ = «1»", HCL, None)],
)
def test_only_a_key_that_is_spelt_as_the_api_spells_it_is_renamed(marked, syntax, result):
    assert edited(rename_key, marked, 1, syntax, "b") == result


@pytest.mark.parametrize(
    ("marked", "syntax", "result"),
    [
        ("⟨a⟩: «1»\nb: 2\n", YAML, "b: 2\n"),
        ("\n ⟨a⟩: «1»\n", YAML, "\n"),
        ("x:\n⟨a⟩: «1»\n", YAML, "x:\n"),
        ("x:\n y:\n  ⟨a⟩: «1»\nb: 2\n", YAML, "b: 2\n"),
        ("x:\n y:\n  ⟨a⟩: «1»\n b: 2\n", YAML, "x:\n b: 2\n"),
        ("b: 2, ⟨a⟩: «1»\n", YAML, None),
        ("x: «1»\n⟨a⟩: *x\n", YAML, None),
        ("⟨a⟩: *x\nx: «1»\n", YAML, None),
        ('{"b": 2,\n⟨"a"⟩: «1»,\n"c": 3}', JSON, '{"b": 2,\n"c": 3}'),
        ('{"b": 2,\n⟨"a"⟩: «1»\n}', JSON, '{"b": 2\n}'),
        ("⟨«a⟩ {\n}»\nb = 1\n", HCL, "b = 1\n"),
        ("⟨«a⟩» {\n}\n", HCL, None),
        ("⟨«a⟩»\n{\n}\n", HCL, None),
        ("⟨a⟩ = «{ b = 1»\n}\n", HCL, None),
        ("⟨a⟩ = «f(1»\n)\n", HCL, None),
        ("⟨a⟩ = 1\nb = «{}»\n", HCL, None),
        ("⟨a⟩=«1»\n", SHELL, None),
        ("⟨a⟩: «1»\n", SHELL, ""),
        ("⟨--a⟩: «1»\n", YAML, None),
        ("«1»\n⟨a⟩\n", YAML, None),
    ],
)
def test_a_field_is_removed_only_if_it_has_its_lines_to_itself(marked, syntax, result):
    assert edited(remove_field, marked, 1, syntax) == result
