"""What counts as a placeholder in YAML and JSON, and what is still known around one."""

import pytest

from trafficlint.source import Source
from trafficlint.syntax.expansion import Piece, parse
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.placeholders import find_pieces
from trafficlint.tree import REST

MAP = "name: site\npathMatchers: []\ndefaultService: global/backendServices/web\n"


def read(text, **variables):
    source = Source("file", text)
    return parse(source, find_pieces(source, variables), as_json=False)


def sketch(node):
    """The tree with unknown values by name, and `...` for the key of unknown fields."""
    if node.is_mapping:
        return {... if key == REST else key: sketch(child) for key, child in node.value.items()}
    return [*map(sketch, node.items)] if node.is_list else str(node.value)


@pytest.mark.parametrize(
    ("text", "unknowns"),
    [
        ("/a?$filter=x&$top=1", []),
        ("/a/$metadata/$count", []),
        ("/a?$QUERY=x&$flag&${name}=1", ["$QUERY", "$flag", "${name}"]),
        ("/a-$count/$other=1", ["$count", "$other"]),
        ("(?P<id>a)(?<x>b)\\g<id> a_B_c", []),
        ("${{ env.A }} $(B) <%= c %> __D__", ["${{ env.A }}", "$(B)", "<%= c %>", "__D__"]),
        ("${SIG:-abc}", ["${SIG}"]),
        # A default is shown unless it may be a secret.
        ("${ENV:-dev} ${TOKEN:-abc} ${HOST:-A1/b+}", ["${ENV:-dev}", "${TOKEN}", "${HOST}"]),
    ],
)
def test_the_summary_names_each_placeholder(text, unknowns):
    assert read(f"a: x {text}").unknowns == unknowns


@pytest.mark.parametrize(
    ("text", "variables", "value"),
    [
        ("${A:-x} ${A=x} ${A:?} ${A-x}", {"A": "a"}, "a a a a"),
        ("a${A%.*}", {"A": "a.b"}, "a${A}"),
        ("<A> ${B}", {"<A>": "a", "${B}": "b"}, "a b"),
        ("/a?$top=1", {"top": "n"}, "/a?n=1"),
        ("QUEUE_ID MY_QUEUE_ID plain", {"QUEUE_ID": "q", "plain": "x"}, "q MY_QUEUE_ID plain"),
    ],
)
def test_a_variable_is_filled_in_where_its_value_stays_whole(text, variables, value):
    assert sketch(read(f"a: {text}", **variables).documents[0]) == {"a": value}


@pytest.mark.parametrize(
    ("text", "documents"),
    [
        ("a:\n  $L\nb: 1", [{"a": "$L", "b": "1", ...: "$L"}]),
        ("a: {}\nb: 1\n    $L\nc: {}", [{"a": {}, "b": "1", "c": {}, ...: "$L"}]),
        ("$L\na: {}", [{"a": {}, ...: "$L"}]),
        ("- {}\n- {}\n- {}\n$L\n- {}", [[{}, {}, {...: "$L"}, "$L", {}]]),
        ("$L\n- {}", [["$L", {}]]),
        ("{}\n---\n{}\n$L\n---\n{}", [{}, {...: "$L"}, {}]),
        ("$L\n---\n{}\n---\n{}", [{...: "$L"}, {}]),
        ("$L", []),
        ("a: 1\n$K: 2\né: 3", [{"a": "1", "é": "3", ...: "$K"}]),
    ],
)
def test_a_placeholder_for_lines_or_a_key_leaves_the_blocks_around_it_open(text, documents):
    assert [*map(sketch, read(text).documents)] == documents


@pytest.mark.parametrize("logic", ["{% if a %}", "{{ if .A }}", "%{ for a in b }", "<% if a %>"])
def test_a_template_with_logic_is_named_as_not_read(repo, logic):
    [finding] = repo.write({"m.yaml": f"{MAP}{logic}\ntests: 7\n"}).findings()
    assert finding["rule"] == "unread-definition"


def test_a_quoted_json_key_may_be_a_placeholder(repo):
    repo.write({"m.json": '{"name": "site", "pathMatchers": [], "$KEY": 1}'})
    assert repo.failures() == []


def test_a_json_value_may_have_a_line_to_itself(repo):
    repo.write({"m.json": '{"name": "site", "pathMatchers":\n  $MATCHERS\n, "tests": 7}'})
    assert [each["message"] for each in repo.findings(rule="invalid-value")] == [
        "`tests` must be a list, not 7"
    ]


def test_spans_are_those_of_the_text_as_written():
    text = "${KEY}: &a ${LONG}-x${EMPTY}\nb: $PAIR\nc: !t x$V\nd:\n  $LINES\n"
    parsed = read(text, KEY="a", LONG="much longer than it", EMPTY="", PAIR="{e: , f: g}")
    nodes = [node for node in parsed.documents[0].walk() if node.key]
    assert [(node.key_span.text, node.span.text) for node in nodes] == [
        ("${KEY}", "&a ${LONG}-x"),
        ("b", "$PAIR"),
        ("$PAIR", "$PAIR"),
        ("$PAIR", "$PAIR"),
        ("c", "!t x$V"),
        ("d", ""),
    ]
    assert [span.text for _, span in parsed.anchors + parsed.tags] == ["&a ${LONG}-x", "!t x$V"]
    assert parsed.documents[0]["other"].span.text == "$LINES"


def test_json_that_expands_to_nothing_ends_too_early():
    with pytest.raises(ParseError) as error:
        parse(Source("file", "$EMPTY"), [Piece("", 0, 6)], as_json=True)
    assert error.value.offset == 0


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("description: ${A}", "\n\ndescription: ${A}", True),
        ("description: ${TOKEN:-a}", "description: ${TOKEN:-b}", False),
        ("description: '{{ a | f(1) }}'", "description: '{{ a | f(2) }}'", False),
        ("$KEY: [a, {b: c}]", "\n$KEY:\n- a\n- b: c", True),
        ("$KEY: [a]", "$KEY: [b]", False),
        ("$KEY: [a, [b]]", "$KEY: [[a], b]", False),
        ("$KEY: {$A: 1}", "$KEY: {$B: 1}", False),
        ("description: $A\n$KEY: [$B]", "$KEY: [$B]\ndescription: $A", True),
        ("description: $A\n$KEY: {b: $B}", "$KEY: {b: $B}\ndescription: $A", True),
        ("$LINES\n$MORE", "$OTHER\n$MORE", False),
        ("$KEY: {a: 1}", "$KEY: {b: 1}", False),
        ("$KEY: a\n$OTHER: c", "$KEY: b\n$OTHER: c", False),
        ("$LINES\n$MORE", "\n$LINES\n\n$MORE", True),
        ("$LINES\n$MORE", "$LINES\n$OTHER", False),
        ("$LINES", "  $LINES", False),
    ],
)
def test_diff_is_sure_of_no_change_only_if_the_unknown_parts_are_alike(repo, old, new, is_same):
    old, new = (MAP + each.replace("description", "region") for each in (old, new))
    repo.write({"old.yaml": old.encode(), "new.yaml": new.encode()})
    assert (repo.run("diff", "old.yaml", "new.yaml").code == 0) == is_same
