"""The tree holds what other parsers read, and its spans point at the text that was read."""

import io
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from trafficlint.source import Source
from trafficlint.syntax import yaml_events
from trafficlint.syntax.expansion import parse
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.yaml_scalars import construct, resolve

words = st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp", "Cn"]), max_size=8)
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | words
keys = words.filter(lambda key: key != "<<")
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=12
)


def tree(text, as_json):
    [document] = parse(Source("file", text), as_json=as_json).documents
    return document


def yaml_1_1():
    yaml = YAML(typ="safe", pure=True)
    yaml.version = (1, 1)
    return yaml


@given(values, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_json_agrees_with_the_standard_library(value, indent, ensure_ascii):
    root = tree(json.dumps(value, indent=indent, ensure_ascii=ensure_ascii), as_json=True)
    assert root.plain() == value
    for node in root.walk():
        assert json.loads(node.span.text) == node.plain()
        assert not node.key or json.loads(node.key_span.text) == node.key


@given(values, st.booleans())
def test_yaml_agrees_with_ruamel(value, flow):
    yaml, stream = yaml_1_1(), io.StringIO()
    yaml.default_flow_style, yaml.width = flow, 10_000
    yaml.dump({"top": value}, stream)
    root = tree(stream.getvalue(), as_json=False)
    assert root.plain() == {"top": value}
    for node in root.walk():
        if flow or not (node.is_mapping or node.is_list):
            assert node is root or yaml_1_1().load(f"- {node.span.text}") == [node.plain()]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "written",
    "y n yes No ON off ~ null 010 0x1F 0b11 1_000 1:30 -1:30.5 1e3 12e34 1.5 0.50 1. 01.5 .5 +7 "
    ".inf 2024-01-31 2024-01-31T10:00:00Z 5s 1.2.3 0o17 09 5/s 1h".split(),
)
def test_unquoted_values_are_typed_as_yaml_1_1_types_them(written):
    text = f"key: {written}"
    assert tree(text, as_json=False).plain() == yaml_1_1().load(text)


@pytest.mark.parametrize(
    "text",
    ["hosts: [a.test:8080, b]", "a: {url: https://a.test/b}", "a: &web.one [1]\nb: *web.one"],
)
def test_what_gcloud_reads_is_read_though_libyaml_refuses_it(text):
    assert tree(text, as_json=False).plain() == yaml_1_1().load(text)


def test_escaped_surrogates_in_yaml():
    assert tree(r'["\ud83d\ude00", "\ud83d"]', as_json=False).plain() == ["😀", "\ufffd"]


def test_merge_keys_and_aliases_expand():
    text = "base: &base {a: 1, b: 2}\nuse: {<<: *base, b: 3}\nsame: *base"
    assert tree(text, as_json=False).plain() == yaml_1_1().load(text)


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("m.yaml", "name: m\npathMatchers:\n\t- name: a\n", 3, "tab"),
        ("m.yaml", "name: m\npathMatchers: []\nhostRules:\n- hosts: [*.a.com]\n", 4, "alias"),
        ("m.yaml", "name: 'm\npathMatchers: []\n", 1, "never closed"),
        ("m.yaml", "name:\xa0m\npathMatchers: []\n", 1, "no-break space"),
        ("m.yaml", "```yaml\nname: m\npathMatchers: []\n```\n", 1, "cannot start with `"),
        ("m.yaml", 'pathMatchers: []\nname: "\\U00110000"\n', 2, "out of range"),
        ("m.yaml", 'pathMatchers: []\nname: "\\UFFFFFFFF"\n', 2, "out of range"),
        ("m.yaml", "pathMatchers: [a:1]\n...\n%YAML 1.3\n---\n", 2, "out of range"),
        ("m.yaml", b"pathMatchers: [a:1]\nname: |\n \n   \n  m\n", 5, "more indented"),
        ("m.yaml", "pathMatchers: [a:1]\ntests:\n  a: 1\n b: 2\n", 4, "does not line up"),
        ("m.json", '{\n"name": "m",\n"pathMatchers": [],\n}', 3, "no comma"),
        ("queue.yaml", "queue: [{name: q, rate: 1/s}", 1, "expected ',' or ']'"),
        ("m.json", '{\n// why\n"pathMatchers": []}', 2, "no comments"),
        ("m.json", '{\n"name": "m",\n"pathMatchers": [', 3, "ends too early"),
    ],
)
def test_a_broken_file_of_ours_is_explained(repo, name, text, line, words):
    [finding] = repo.write({name: text}).findings()
    assert (finding["rule"], finding["line"]) == ("syntax-error", line)
    assert words in finding["message"]


TAB = "a tab is used as indentation; indent with spaces"
NO_BREAK = "a no-break space stands for a space; type the space again"
NO_KEY = "a key cannot start here; check the indentation; a value that holds ': ' needs quotes"
COMMA = "JSON allows no comma after the last item; delete the comma"
COMMENT = "JSON has no comments; delete the comment, or use YAML"
EARLY = "it ends too early; close the open brackets"
NO_HELP = "nothing else in the file is checked until it parses"
# The mark is where the finding points.
BROKEN = {
    "yaml": {
        "a:\n‸\t- b\n": TAB,
        "a: |\n  b\n‸\tc\n": TAB,
        "a: 'b'\t‸@\n": "a value cannot start with @; put it in quotes",
        "a:‸\xa0b\nc: 1\n": NO_BREAK,
        "‸\xa0a: b: c\n": NO_BREAK,
        "‸\xa0a\nb: c\n": NO_BREAK,
        "a: 1\n‸\xa0b: 2\n c: 3\n": NO_BREAK,
        "a: '\xa0'\nb: 1\nc: ‸@d\n": "a value cannot start with @; put it in quotes",
        "‸```yaml\na: 1\n": "a value cannot start with `; delete the Markdown fence",
        "a: ‸`b`\n": "a value cannot start with `; put it in quotes",
        "a: 1\n‸b\n\nc: 2\n": "a key has no colon; write it as key: value",
        "a: ‸*b\n": "the alias *b has no anchor before it; define the anchor above, or quote",
        "a: ‸'b\nc: 1\n": "a quote is never closed; close the quote",
        'a: "b‸\\q"\n': f"found unknown escape character; {NO_HELP}",
        "a:\n  b: 1\n ‸c: 2\n": "this does not line up with the block it is in; check the indent",
        "a: {b: 1‸]\n": "did not find expected ',' or '}'",
        "é: ‸\x1b\n": "it holds the control character '\\x1b'; delete the character",
        "a: b‸: c\n": NO_KEY,
        "a: ${LONG_NAME}\nb: ${X} c‸: d\n": NO_KEY,
    },
    "json": {
        '{"a": 1‸,}': COMMA,
        '{"a": [1‸, ], "b": 2}': COMMA,
        '{"a": 1, ‸// b\n}': COMMENT,
        '{"a": 1} ‸# b': COMMENT,
        "‸/* a */ {}": COMMENT,
        '{"a": 1‸  \n': EARLY,
        '{"a": 1,‸': EARLY,
        '{"a": ‸"b': "a quote is never closed; close the quote",
        '{"a": "b‸\nc"}': f"invalid control character; {NO_HELP}",
        '{"NaN": "NaN", "a": ‸NaN}': "NaN is not a JSON value; write a number",
        '{"a": ‸]}': "expecting value",
        '{"a": [1,‸,2]}': "expecting value",
        '{"a": ${X}, "b": ‸nil}': "expecting value",
    },
}


@pytest.mark.parametrize(
    ("syntax", "text"), [(key, each) for key in BROKEN for each in BROKEN[key]]
)
def test_a_syntax_error_names_its_cause_and_place(repo, syntax, text):
    repo.write({f"m.{syntax}": text.replace("‸", "").encode()})
    [finding] = repo.findings("--kind", "url-map", f"m.{syntax}")
    said = f"{finding['message']}; {finding['help']}"
    assert said.startswith(f"this is not valid {syntax.upper()}: {BROKEN[syntax][text]}")
    lines = text.partition("‸")[0].split("\n")
    assert (finding["line"], finding["column"]) == (len(lines), len(lines[-1]) + 1)


@pytest.mark.parametrize(
    "text",
    [
        "a: [!!str 1, !!int '2', !!float 3, !!bool 'yes', !!null '']",
        "a: !!map {b: !!seq [1]}",
        "a: &a {b: 1}\nc: &c {b: 2, d: 3}\ne: {<<: [*a, *c], f: 4}",
        "&key a: 1\nb: *key",
        "a: [٣, 1٣1, -5, +5, 007, 00.5]",
    ],
)
def test_tags_and_anchors_are_read_as_ruamel_reads_them(text):
    assert tree(text, as_json=False).plain() == yaml_1_1().load(text)


def test_a_tag_that_names_no_type_is_passed_over(repo):
    repo.write({"m.yaml": "name: ! site\npathMatchers: []\ndefaultService: !Ref web"})
    assert [each["message"] for each in repo.findings(rule="syntax-error")] == [
        'gcloud cannot read the YAML tag "!Ref"'
    ]


def test_json_with_a_lone_surrogate_or_an_endless_number():
    digits = "9" * 5000
    assert tree(f'["\\ud83d", {digits}, -7]', as_json=True).plain() == ["?", digits, -7]


@pytest.mark.parametrize(
    ("key", "name"),
    [("null", "null"), ("&k null", "null"), ("*none ", "~"), ("*hex ", "0x10"), ("[no]", "[no]")],
)
def test_a_key_is_named_as_it_is_written(repo, key, name):
    text = f"COMMENT: [&none ~, &hex 0x10]\nname: m\npathMatchers: []\ndefaultService: a\n{key}: 1"
    [finding] = repo.write({"m.yaml": text}).findings(rule="unknown-field")
    assert finding["message"] == f'unknown field "{name}"'


@pytest.mark.parametrize("hole", ["$R", "${R}", "{{ R }}", "<R>", "_R_"])
def test_a_placeholder_proves_nothing_until_it_is_given(repo, hole):
    repo.write({"queue.yaml": f"queue:\n- name: mail\n  rate: {hole}/s\n"})
    assert repo.failures() == []
    assert hole in repo.run("check").out
    [finding] = repo.findings("--var", "R=900", rule="invalid-queue-limit")
    assert (finding["line"], finding["column"], finding["end_column"]) == (3, 9, 11 + len(hole))


def test_both_parsers_give_the_same_events():
    text = "a: &x [1, 'two', {k: !!str 3}]\nb: *x\nc:\n- !tag {}\n---\nd: e\n"

    def all_of(next_event):
        return [(*e[:4], any(e[4:5]), *e[5:]) for e in iter(next_event, None)]

    with yaml_events.c_events(text) as next_event:
        assert all_of(next_event) == all_of(yaml_events.python_events(text))


def test_ruamel_is_left_as_it_was_found_after_a_syntax_error():
    with pytest.raises(ParseError):
        tree("a: [", as_json=False)
    assert type(next(YAML(typ="safe").parse("a: 1"))).__name__ == "StreamStartEvent"


@example("-0x1A")
@example("-.INF")
@example("-0.")
@example("2001-12-14t21:59:43.10Z")
@given(st.text("0159abefxoEZnN_.:+- ", min_size=1, max_size=6).map(str.strip).filter(bool))
def test_the_shortcuts_for_scalars_agree_with_ruamel(text):
    assert repr(resolve(text)) == repr(construct(text))
