"""Values as messages give them."""

import os
import re
import sys
from unittest.mock import Mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from trafficlint.output.layout import Page, page_width, short_location
from trafficlint.output.terminal import Paint
from trafficlint.source import Source, Span
from trafficlint.tree import Unknown
from trafficlint.wording import code_fence, duration, quote, series, var_hint


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (0, "0 s"),
        (0.5, "500 ms"),
        (1, "1 s"),
        (86400, "1 day"),
        (730 * 86400, "2 years"),
        (366 * 86400, "1 year 1 day"),
    ],
)
def test_a_time_has_its_two_largest_units(seconds, text):
    assert duration(seconds) == text


def test_a_long_value_is_cut_to_120_characters():
    assert quote("a" * 120) == f'"{"a" * 120}"'
    assert quote("a" * 121) == f'"{"a" * 117}..."'


def test_a_fence_is_longer_than_any_run_of_backticks():
    assert code_fence("a ` b ``` c") == "````"


@pytest.mark.parametrize(
    ("holes", "can_be_given"),
    [(["$A"], True), (["$(date)"], False), (["$(date)", "${var.a}"], True), (["data.a.b"], False)],
)
def test_var_is_offered_if_it_can_fill_some_unknown(holes, can_be_given):
    assert bool(var_hint(holes)) == can_be_given


@example(parts=["", "ab", "b", ""])
@example(parts=["", "a", "a", ""])
@given(parts=st.lists(st.text("ab", max_size=2), min_size=2, max_size=4))
def test_a_partly_known_text_could_be_what_its_pattern_matches(parts):
    unknown = Unknown((*parts,), ("$X",) * (len(parts) - 1))
    for text in (
        "",
        "a",
        "b",
        "ab",
        "ba",
        "aa",
        "aab",
        "aba",
        "abab",
        "abba",
        "baab",
        "aaa",
        "bbab",
    ):
        assert unknown.could_be(text) == bool(re.fullmatch(".*".join(parts), text))


def test_a_list_is_cut_after_eight():
    assert series([*"abcdefgh"]) == "a, b, c, d, e, f, g and h"
    assert series([*"abcdefghi"]) == "a, b, c, d, e, f, g and 2 more"


@pytest.mark.parametrize(
    ("text", "place", "rows"),
    [
        ("a" * 20 + " bb", "x:1", ["a" * 20 + " bb    x:1"]),
        ("a" * 20 + " bbbb", "x:1", ["a" * 20 + " bbbb  x:1"]),
        ("a" * 20 + " bbbbb", "x:1", ["a" * 20 + "       x:1", "bbbbb"]),
        ("aaaa bbbbb", "x" * 19, ["aaaa" + " " * 7 + "x" * 19, "bbbbb"]),
        ("aaaa bbbbb", "x" * 20, ["aaaa bbbbb", " " * 10 + "x" * 20]),
        ("a" * 20 + " " + "b" * 9, "", ["a" * 20 + " " + "b" * 9]),
        (" " * 40, "", [""]),
    ],
)
def test_a_row_makes_room_for_its_place_unless_that_is_long(text, place, rows):
    assert [*Page(Paint(enabled=False), 30).row("", text, place)] == rows


@pytest.mark.parametrize(("columns", "width"), [(40, 60), (90, 90), (200, 110)])
def test_a_page_is_as_wide_as_the_terminal_within_reason(monkeypatch, columns, width):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr(sys, "stdout", Mock(isatty=lambda: True))
    assert page_width() == width


@pytest.mark.parametrize(("size", "is_whole"), [(22, True), (23, False)])
def test_a_long_path_beside_a_row_loses_its_folders(size, is_whole):
    path = "/a.yaml".rjust(size, "x")
    place = short_location(Span(Source(os.path.abspath(path), "a"), 0, 1))
    assert place == (f"{path}:1" if is_whole else "a.yaml:1")
