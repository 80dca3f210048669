"""Expressions with their results, as Terraform's language reference has them."""

import json

import pytest

from tests.terraform.support import evaluated, queue
from trafficlint.tree import Unknown

# An expression, then its value as JSON.
KNOWN = r"""
[abs(2), floor(1.5), min(2, 1), max(1, 2), signum(0), signum(1)] => [2, 1, 1, 2, 0, 1]
[range(3, 1), range(2, 2, -1), range(1, 2, 1), range(-2)] => [[3, 2], [], [1], [0, -1]]
[parseint("z", 36), parseint("1", 2), parseint("+7", 8)] => [35, 1, 7]
[7 % 4, -7 % 4, 7 / 2, 2 - 3, -(1), 0.29 * 100, !false] => [3, -3, 3.5, -1, -1, 29, true]
[cidrsubnet("10.0.0.0/30", 2, 3), cidrsubnet("10.0.0.0/8", 0, 0)] => ["10.0.0.3/32", "10.0.0.0/8"]
cidrsubnets("10.0.0.0/8", 1, 2, 2) => ["10.0.0.0/9", "10.128.0.0/10", "10.192.0.0/10"]
timeadd("2020-01-01T00:00:00Z", "-61s") => "2019-12-31T23:58:59Z"
timeadd("2020-01-01T00:00:00+01:00", "100h100m") => "2020-01-05T05:40:00+01:00"
timeadd("2020-01-01T00:00:00Z", "1000ms1000000us1000000000ns") => "2020-01-01T00:00:03Z"
timecmp("2020-01-01T01:00:00+01:00", "2020-01-01T00:00:00Z") => 0
timecmp("2020-01-01T00:00:01Z", "2020-01-01T00:00:00Z") => 1
timecmp("2020-01-01T00:00:00Z", "2020-01-01T00:00:01Z") => -1
formatdate("M/D h:m:s H AA EEE YY", "2020-01-02T15:04:05Z") => "1/2 15:4:5 3 PM Thu 20"
formatdate("hh''mm", "2020-01-02T15:04:05Z") => "15'04"
format("%03d|%+d|%-3d|%X|%o|%e", 7, 7, 7, 255, 8, 1) => "007|+7|7  |FF|10|1.000000e+00"
format("%.2s|%4.1s|%03s|%%|%#v", "abc", "abc", "a", "a") => "ab|   a|00a|%|\"a\""
format("%v %v %v %v %v", 0, 0.0001, 999999, [1], true) => "0 0.0001 999999 [1] true"
format("%[2]s%[1]s%s", "a", "b") => "bab"
[format("a"), format("%s%v", "é", "é"), format("%s", "e\u0301")] => ["a", "éé", "e\u0301"]
formatlist("%s%s", ["a", "b"], "c") => ["ac", "bc"]
[jsonencode("<é>"), jsonencode(0.5), jsonencode("e")] => ["\"\\u003cé\\u003e\"", "0.5", "\"e\""]
[replace("aa", "a", "b"), replace("a/", "/", "-")] => ["bb", "a-"]
replace("ab", "/a/", "$0$0") => "aab"
[replace("ab", "/(x)?b/", "[$1]"), replace("aXa", "/a/", "")] => ["a[]", "X"]
[substr("abc", -2, 1), substr("abc", 0, 0), substr("abc", -1, -1)] => ["b", "", "c"]
[indent(0, "a\nb"), basename("/"), basename(""), basename("//")] => ["a\nb", "/", ".", "/"]
[strcontains("ab", "b"), strcontains("ab", "c"), endswith("ab", "a")] => [true, false, false]
[startswith("a", "ab"), trimsuffix("abb", "b"), length("é")] => [false, "ab", 1]
[chunklist([], 0), chunklist([1, 2], 1), flatten([[1, [2]], 3])] => [[], [[1], [2]], [1, 2, 3]]
[compact(["", null, "a", 1]), coalesce(null, "", "a")] => [["a", "1"], "a"]
[one([]), one([1])] => [null, 1]
[coalescelist([], [1]), distinct([1, "1", 2]), element([1, 2], 3)] => [[1], ["1", "2"], 2]
[merge({ a = 1 }, null, { a = 2 }), zipmap(["a"], [1])] => [{"a": 2}, {"a": 1}]
[length(toset([1, 1])), length({ a = 1 }), index([1, 2], 2)] => [1, 1, 1]
[for k, v in setproduct(["a"], ["b"]) : k] => [0]
[for k, v in setproduct(toset(["a"]), ["b"]) : k] => [["a", "b"]]
[alltrue([true, true]), anytrue([null]), tobool(null), tolist(null)] => [true, false, null, null]
[tomap({ a = 1, b = "c" }), tolist([1, null, "a"])] => [{"a": "1", "b": "c"}, ["1", null, "a"]]
[for v in toset([null, "b", "a"]) : v] => ["a", "b", null]
[for v in toset([true, false]) : v] => [false, true]
[for v in toset([{ a = "y" }, { a = "x" }]) : v.a] => ["x", "y"]
[for v in toset([["y"], ["x"]]) : v[0]] => ["x", "y"]
{ for k, v in { a = 1, b = 1 } : v => k... } => {"1": ["a", "b"]}
[for k, v in ["a", "b"] : k if v != "a"] => [1]
[[{ a = 1 }][*].a, { a = 1 }[*].a, null[*]] => [[1], [1], []]
[[1, 2]["1"], { "1" = 2 }[1], max([1, 2]...), try([][0], 3)] => [2, 2, 2, 3]
[false ? "a" : 1, true ? 1 : 2, true ? true : "a", "true" ? 1 : 2] => ["1", 1, "true", 1]
[1 == "1", [1] == [2], null == 1, true == true, "a" != "a"] => [false, false, false, true, false]
["${true}a", "${0.0000001}a", "%{for v in [1, 2]}${v}%{endfor}"] => ["truea", "0.0000001a", "12"]
["\uD7FF\uE000", "\U0010FFFF" == "\uFFFD"] => ["\uD7FF\uE000", false]
[tonumber("-2"), tonumber("1e2"), tobool("false")] => [-2, 100, false]
yamlencode([[1, 2], {}, "a"]) => "- - 1\n  - 2\n- {}\n- \"a\"\n"
yamldecode("[-1, 1.5, null, true, '1']") => [-1, 1.5, null, true, "1"]
jsondecode("{\"a\": 1, \"a\": 1e2}") => {"a": 100}
[urldecode("a+%41"), textencodebase64("a", "UTF-16LE")] => ["a A", "YQA="]
[textdecodebase64("YQA=", "UTF-16LE"), base64decode("YQ\n==")] => ["a", "a"]
uuidv5("6ba7b810-9dad-11d1-80b4-00c04fd430c8", "a") == uuidv5("dns", "a") => true
base64sha256("") => "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="
csvdecode("a\n\"1\n2\"\n\n3") => [{"a": "1\n2"}, {"a": "3"}]
[tolist([1, null]), [for v in toset([null, 2]) : v]] => [[1, null], [2, null]]
[[] == null, null == {}, true ? [1] : "a", can(1)] => [false, false, [1], true]
{ for v in ["a", "b"] : v => 1 } => {"a": 1, "b": 1}
[for v in [1] : { "v" = 1, v = 2, ("a") = 3, 4 = 5 }] => [{"4": 5, "a": 3, "v": 2}]
[length(yamlencode([format("%076d", 0), 1])), fileexists("none")] => [85, false]
[replace("ab", "/(x)?b/", "$1$9"), replace("https://a", "https://", "")] => ["a", "a"]
[replace("https://https://a", "https://", ""), format("%v", 0)] => ["a", "0"]
["\uD800", "\uDFFF", "\U00110000"] => ["\uFFFD", "\uFFFD", "\uFFFD"]
[local == null, null == local, length(tolist([local, 1, "a"]))] => [false, false, 3]
coalescelist(null, [1]) => [1]
["${}", [for k in ["a"] : { "${k}" = 1, "k" = 2 }]] => ["", [{"a": 1, "k": 2}]]
["${1 ~}${~ 2}", "${1 ~} a ${~ 2}", "a${}"] => ["12", "1a2", "a"]
[99999999999999999999999999999, 1 /* a */ + /* b */ 2] => [99999999999999999999999999999, 3]
"""
FAILING = r"""
parseint(1, 10)
parseint("0", 1)
parseint("1_0", 10)
parseint("2", 2)
parseint("\u0661", 2)
cidrhost("10.0.0.0", 0)
cidrsubnet("10.0.0.0/30", 3, 0)
cidrsubnet("10.0.0.0/8", 1, 2)
cidrsubnet("10.0.0.0/8", 1, -1)
cidrsubnets("10.0.0.0/8", 0)
cidrnetmask("::/8")
timeadd("2020-01-01", "1s")
format("%[0]s", "a")
format("%s", "a", "b")
format("a", "b")
format("%d", 1.5)
formatlist("%s%s", ["a"], ["b", "c"])
regex("(?P<a>a)(b)", "ab")
indent(-1, "a")
chunklist([1], -1)
matchkeys(["a"], [], [])
slice([1], 0, 2)
urldecode("%4")
csvdecode("a,a\n1,2")
csvdecode("a,b\n1")
csvdecode("a\n\"1\"2")
base64decode("Y Q==")
yamldecode("a: 1\n---\nb: 2")
yamldecode("!odd 1")
yamldecode("[")
[1][-1]
[1][1]
[1, 2][0.5]
toset([1])[0]
{ a = 1 }.b
{ for v in [1, 1] : v => v }
try([][0], [][1])
tonumber("1_0")
tonumber("\u0661")
tonumber(true)
tobool("yes")
tolist([[1], { a = 1 }])
tolist(["a", true, { a = 1 }])
parseint("0", 0)
range(2, 1, 1)
file([])
format("%s")
range(1, 2, -1)
file(1, 2)
"""
# Terraform has an answer to each, which Python could get wrong or which waits for the variable.
OPEN = r"""
parseint("a", 37)
cidrhost("010.0.0.0/8", 1)
timeadd("2020-01-01T00:00:00Z", ".5s")
formatdate("ZZZ", "2020-01-01T00:00:00Z")
format("%v", 1000000)
format("%v", 0.00001)
format("%#x", 1)
format("%#f", 1)
format("%.0s", "a")
format("%.1q", "a")
format("%2s", "e\u0301")
format("%2s", var.open)
formatlist("%s", var.open)
jsonencode(0.0000001)
length("\u0300")
length("\r\n")
length(toset([var.open, "a"]))
one(toset([var.open, "a"]))
upper("é")
substr("a", -1, 0)
startswith("a${var.open}", "ab")
flatten([var.open])
coalesce(var.open, "a")
contains([1], null)
setsubtract([1], [var.open])
textencodebase64("a", "Shift_JIS")
yamlencode("a")
yamlencode(["é"])
yamlencode(["\n"])
yamldecode("")
yamldecode("a: 1\na: 2")
yamldecode(var.open)
yamldecode("[${var.open}")
jsondecode("[${var.open}")
yamldecode("a: ${var.open}").a == null
1e30 + 0
[1] == [1]
max(var.open...)
{ (var.open) = 1 }
[for v in [1] : v if var.open]
{ for v in [1] : var.open => v }
var.open[*].a
[1][var.open]
startswith(format("a%5s", var.open), "a")
length(formatlist("%s%s", "a", var.open))
startswith(format("a%q", var.open), "a")
yamldecode("a: unknown_0_value\nb: ${var.open}").a
length(yamldecode("[unknown_0_value]"))
startswith(trimprefix("ab${var.open}", "c"), "a")
range(1, 2.5)
jsonencode([1, 0.0000001])
format("%q", var.open)
format("%.1s", "e\u0301")
formatlist("%s%s", ["a"], var.open)
yamlencode([format("%077d", 0), 1])
yamldecode("a: 1\n${var.open}: 2")
yamldecode("a: unknown_0_value\nb: ${var.open}").b
fileset(".", "../*")
fileset(".", "/*")
fileset(".", "{")
file(1)
sensitive()
startswith(lower(var.open), "")
replace("https://${var.open}", "https://", "") == ""
startswith(replace("https://a${var.open}", "https://", ""), "a")
startswith(replace("https://a${var.open}.run.app", "https://", "b"), "a")
1 + var.open
1000000000000000000000000000000000 + 0
"""
# Whether each may turn out to be null, or else is certainly set.
MAY_BE_NULL = """
var.open.a
var.open[*].a
try(var.open.a, 1)
lookup(var.open, "a")
(var.open ? null : 1)
(var.open ? 0 : 1)
(var.open ? var.open.a : 1)
sensitive(0)
sensitive(var.open.a)
yamldecode("a: ${var.open}").a
"""
NEVER_NULL = """
var.open
tolist(var.open)
(var.open + 1)
(var.open && true)
(var.open ? 2 : 1)
can(var.open.a)
length(var.open)
sensitive(1)
yamldecode("a: '${var.open}'").a
yamldecode("a: x${var.open}").a
"""
# Whether Terraform can work each one out depends on the variable.
MAY_FAIL = """
var.open.a
[for v in var.open : v]
(var.open ? 1 : 1)
"a${var.open.a}"
"${1}${local.maybe}"
tonumber(length(var.open))
"""
DECLARED = """
variable "open" {}
locals {
  maybe = var.open.a
}
"""


def lines(text):
    return text.strip().splitlines()


@pytest.mark.parametrize("line", lines(KNOWN))
def test_the_value(tmp_path, line):
    expression, _, value = line.rpartition(" => ")
    # As text, since Python takes true for 1.
    assert repr(evaluated(tmp_path, expression)) == repr(json.loads(value))


@pytest.mark.parametrize("expression", lines(FAILING))
def test_what_terraform_refuses(tmp_path, expression):
    assert evaluated(tmp_path, f"can({expression})") is False


@pytest.mark.parametrize("expression", lines(OPEN))
def test_what_stays_unknown_and_is_no_failure(tmp_path, expression):
    assert isinstance(evaluated(tmp_path, f"try({expression}, 0)", DECLARED), Unknown)


@pytest.mark.parametrize("expression", lines(MAY_BE_NULL))
def test_an_unknown_that_may_be_null(tmp_path, expression):
    assert isinstance(evaluated(tmp_path, f"{expression} == null", DECLARED), Unknown)


@pytest.mark.parametrize("expression", lines(NEVER_NULL))
def test_an_unknown_that_is_never_null(tmp_path, expression):
    assert evaluated(tmp_path, f"{expression} == null", DECLARED) is False


@pytest.mark.parametrize("expression", lines(MAY_FAIL))
def test_can_waits_for_an_unknown_that_may_fail(tmp_path, expression):
    assert isinstance(evaluated(tmp_path, f"can({expression})", DECLARED), Unknown)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('startswith("ab${var.open}", "ab")', True),
        ('endswith("${var.open}ab", "a")', False),
        ('startswith(format("a%s", var.open), "a")', True),
        ('startswith(lower("A${var.open}"), "a")', True),
        ('length(flatten(["a${var.open}"]))', 1),
        ("length(toset([var.open]))", 1),
        ("length([var.open, var.open])", 2),
        ("tolist([1, var.open])[0]", 1),
        ('length(formatlist("%s", ["a${var.open}"]))', 1),
        ("var.open ? 1 : 1", 1),
        ("var.open && false", False),
        ("[can(var.open), can(local.maybe), can(tolist([var.open]))]", [True] * 3),
        ('startswith(tostring("a${var.open}"), "a")', True),
        ('startswith(replace("https://a${var.open}.run.app", "https://", ""), "a")', True),
        ("alltrue([var.open, false])", False),
        ('yamldecode("a: \\"x${var.open}\\"").a == null', False),
        ('jsondecode("[${var.open}, 2]")[1]', 2),
    ],
)
def test_what_an_unknown_part_cannot_change(tmp_path, expression, value):
    assert evaluated(tmp_path, expression, DECLARED) == value


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*.txt", ["a,b.txt", "a.txt", "b.txt"]),
        ("**/a.txt", ["a.txt", "d/a.txt", "d/e/a.txt"]),
        ("*/?.txt", ["d/a.txt"]),
        ("{a,c}.txt", ["a.txt"]),
        ("{a,c},b.txt", ["a,b.txt"]),
        ("[b-c].txt", ["b.txt"]),
        ("{[,a}.txt", ["a.txt"]),
        ("{b,{a,c}}.txt", ["a.txt", "b.txt"]),
    ],
)
def test_the_files_that_a_pattern_takes(repo, pattern, names):
    repo.write(dict.fromkeys(["a.txt", "a,b.txt", "b.txt", "d/a.txt", "d/e/a.txt"], "x"))
    listed = f'join("+", fileset(path.module, "{pattern}"))'
    repo.write({"main.tf": f'resource "google_cloud_tasks_queue" "q" {{\nname = {listed}\n}}\n'})
    assert repo.json("dry-run")["queues"][0]["name"] == "+".join(names)


# An expression, then how a dry run names its value.
NAMES = """
-var.open => -var.open
var.open + 1 => (var.open + ...)
max(1, var.open) => max(var.open)
var.open.a["b"] => var.open.a[...]
var.open[*].a => var.open[*]
max([[1] == [1]]...) => max((... == ...))
[for v in var.open : v] => [for ... in var.open]
lower(lower(lower(lower(lower(lower(lower(lower(var.open)))))))) => an expression of var.open
abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(abs(uuid()))))))))))) => an expression of uuid()
max(data.t.a.n, data.t.b.with_a_long_name, data.t.c.and_another) => an expression of data.t.a.n
"""


@pytest.mark.parametrize("line", lines(NAMES))
def test_an_unknown_is_named_after_what_it_comes_from(repo, line):
    expression, _, name = line.rpartition(" => ")
    repo.write({"main.tf": DECLARED + queue(name=expression)})
    assert repo.json("dry-run")["queues"][0]["name"] == f"${{{name}}}"


@pytest.mark.parametrize(
    ("heredoc", "text"),
    [
        ("<<-A\n    a\n\n \n      b\n  A", "a\n\n \n  b\n"),
        ("<<-A\n  ${1}\n    b\n  A", "1\n  b\n"),
        ("<<A\n  a\nA", "  a\n"),
        ("<<A\nA", ""),
    ],
)
def test_a_heredoc_loses_the_indent_that_its_lines_share(tmp_path, heredoc, text):
    assert evaluated(tmp_path, heredoc) == text


@pytest.mark.parametrize(
    ("declared", "default", "value"),
    [
        ('"string"', "1", 1),
        ("list", "[1]", [1]),
        ("list()", "[1]", [1]),
        ("[]", "[1]", [1]),
        ("object(any)", "{ a = 1 }", {"a": 1}),
        ("tuple({ b = string })", "{ a = 1 }", {"a": 1}),
        ("object({ a = optional() })", "{ a = 1 }", {"a": 1}),
        ("object({ a = optional })", "{ a = 1 }", {"a": 1}),
    ],
)
def test_a_type_that_is_not_understood_leaves_the_value(tmp_path, declared, default, value):
    variable = f'variable "v" {{\n type = {declared}\n default = {default}\n}}'
    assert evaluated(tmp_path, "var.v", variable) == value
