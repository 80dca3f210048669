"""The sets of values that the analysis gives to conditions, against RE2 and Python's integers."""

from itertools import product

import pytest
import re2

from trafficlint import limits
from trafficlint.analysis.sets.axes import Axis
from trafficlint.analysis.sets.conditions import language_of
from trafficlint.analysis.sets.constraints import Test as ValueTest
from trafficlint.analysis.sets.languages import Language
from trafficlint.analysis.sets.regexes import regex_language
from trafficlint.analysis.sets.subjects import Hosts, Subject, domain_of
from trafficlint.model.condition import HEADER, Condition, Operator
from trafficlint.platforms.profile import MESH
from trafficlint.routing.path_index import regex_bounds
from trafficlint.tree import ABSENT

SUBJECT = Subject(HEADER, "h")


def words_of(alphabet, longest):
    return ["".join(word) for size in range(longest + 1) for word in product(alphabet, repeat=size)]


def members(language, words):
    literals = [*map(Language, words)]
    axis = Axis([language, *literals], domain_of(SUBJECT, Hosts(), MESH))
    inside = axis.passing(ValueTest(SUBJECT, language))
    return [each.head for each in literals if axis.passing(ValueTest(SUBJECT, each)) & inside]


@pytest.mark.parametrize(
    "pattern",
    r"""
    ^ab$ \Aab\z ^a$|^b$ (^a|^b)a a(a$|b$) (^a)?b a(b$)? ^^a ^(a|b)*$ (?i)a(?-i)b (?i)a(?s)b
    (?i:a)b (?i)a(?-i:b)b a(?i)b (a{2}){2} (a+)? (?:a?){2} (ab)+ a{0}b a{2,} a{1,3} a{0,2}b a+?b
    (?P<name>a|b)b [[:upper:]]b \x41b []a]b [^\x00-\x60] [^\x00-\x7f]?a a|b| () a{,2}
    """.split(),
)
def test_a_regex_takes_what_re2_takes(pattern):
    words = [*words_of("abAB", 3), "aaaa", "abab", "aaaaa", "a{,2}", "]b", "éa"]
    wanted = [word for word in words if re2.fullmatch(pattern, word)]
    assert members(regex_language(pattern), words) == wanted


@pytest.mark.parametrize(
    "pattern",
    r"""
    a^b a$b a(^b) (a$)b (^a)* (a$)* (^a){2} (a$){2} a(b|(^c)) ((a$)|b)c \bx \pL \Qa\E \101 \xff é (
    (((a{9}){9}){9})(((b{9}){9}){9})(((c{9}){9}){9})(((d{9}){9}){9})(((e{9}){9}){9})(((f{9}){9}){9})
    """.split(),
)
def test_a_regex_beyond_the_analysis_gets_no_set(pattern):
    assert regex_language(pattern) is None


def test_a_regex_is_followed_up_to_the_limit_on_its_size():
    assert regex_language("a" * limits.REGEX_STATES)
    assert regex_language("a" * (limits.REGEX_STATES + 1)) is None
    assert regex_language("(?s)" * limits.REGEX_STATES) is None


@pytest.mark.parametrize(
    ("start", "end"),
    [
        *((0, 1), (0, 10), (1, 10), (3, 3), (5, 2), (7, 8), (9, 11), (10, 100), (12, 18), (13, 47)),
        *((20, 39), (19, 21), (95, 234), (100, 200), (-1, 0), (-1, 1), (-25, -3), (-120, 15)),
    ],
)
def test_a_range_takes_the_numerals_of_its_integers(start, end):
    numbers = [*range(-26, 50), *range(90, 112), 199, 200, 229, 233, 234, 999, 1000, -120, -121]
    words = [*map(str, numbers), "+7", "007", "+0", "-0", "-00", "-03", "-04", "++7", "", "-", "7x"]
    numerals = [word for word in words if re2.fullmatch(r"[-+]?\d+", word)]
    language = language_of(Condition(HEADER, Operator.RANGE, ABSENT, bounds=range(start, end)))
    assert members(language, words) == [word for word in numerals if start <= int(word) < end]


@pytest.mark.parametrize(
    "pattern",
    r"""
    /ab ^/ab /ab* /ab? /ab+ /ab{0} /a|b /a(a|b)|b /a(?:a|b) /(a|b/)b /a\.b /a\.? /a\/b /a[(]a|b[)]
    /a(?i)*b /ab\Q\E* /a\(a|b\) (?i)/ab .*b
    """.split(),
)
def test_whatever_a_regex_matches_lies_within_its_bounds(pattern):
    least, most = regex_bounds(pattern)
    matched = [word for word in [*words_of("/ab.", 4), "b)", "/AB"] if re2.fullmatch(pattern, word)]
    assert matched
    assert [word for word in matched if not least <= word.encode() <= most] == []
