"""Values as messages give them."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trafficlint.tree import Unknown
from trafficlint.wording import code_fence, duration, quote, var_hint


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0, "0 s"), (0.5, "500 ms"), (1, "1 s"), (86400, "1 day"), (366 * 86400, "1 year 1 day")],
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


@given(parts=st.lists(st.text("ab", max_size=2), min_size=2, max_size=4))
def test_a_partly_known_text_could_be_what_its_pattern_matches(parts):
    unknown = Unknown((*parts,), ("$X",) * (len(parts) - 1))
    for text in ("", "a", "b", "ab", "ba", "aa", "aab", "aba", "abab", "abba", "baab"):
        assert unknown.could_be(text) == bool(re.fullmatch(".*".join(parts), text))
