"""A large file is parsed again only in part, and gives what a fresh read of it gives."""

import random
from textwrap import indent

import pytest

from trafficlint import limits
from trafficlint.config import Options
from trafficlint.engine.check.report import findings_in
from trafficlint.lsp.session import Session
from trafficlint.source import Source
from trafficlint.syntax import yaml_reparse
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.yaml_tree import REPARSERS, parse_yaml
from trafficlint.workspace.opening import open_workspaces

RULES = [
    "  - priority: {n}\n    matchRules:\n    - prefixMatch: /{n}\n    - {{fullPathMatch: /a}}\n",
    "  - {{priority: '{n}', service: web, colour: red}}\n",
    "  - priority: {n}.0  # why\n\n    service: $SERVICE\n    description: |+\n      - é😀\n\n",
    "  -   priority: {n}\n      description: two\n        lines\n      urlRedirect:\n",
]
TYPED = [
    *"\n \"'[]{}:#|>-?,\t\r",
    *("\n\n", "  ", "- ", "\n  - ", "\n- name: new\n", "\n---\n", "&a ", "*a", "!t ", "<<: "),
    *("${X}", "\n$LINES\n", "[a:1]", "\nname: twice\n", "\n    priority: 7"),
]


def url_map(rng):
    matchers = [
        f"- name: m{index}\n  routeRules:\n"
        + "".join(rng.choice(RULES).format(n=n) for n in range(rng.randint(1, 6)))
        for index in range(4)
    ]
    text = "name: site\ndefaultService: web\npathMatchers:\n" + "".join(matchers)
    return text.replace("\n", rng.choice(["\n", "\n", "\r\n"]))


def edited(text, rng):
    """With something typed, deleted or pasted at one place, or some lines indented."""
    start = rng.randrange(len(text))
    if rng.random() < 0.6:
        start = text.rfind(rng.choice(["\n", ": ", "- "]), 0, start) + rng.choice([1, 2])
    end = start + rng.choice([1, 5, 60, 300])
    part = text[start:end]
    choices = [rng.choice(TYPED) + part] * 3 + ["", part * 2, part.replace("\n", "\n  ")]
    return text[:start] + rng.choice(choices) + text[end:]


def shown(workspace):
    return [
        (f.rule, f.severity, f.message, f.help, [(s.start, s.end, s.text) for s in f.spans])
        for f in findings_in(workspace)
    ]


def read(path, text):
    """All that a parse gives."""
    source = Source(path, text)
    try:
        parsed = parse_yaml(source, text)
    except (ParseError, limits.LimitError) as error:
        return str(error), vars(error)
    roots = [*parsed.documents, *(node for pair in parsed.duplicates for node in pair)]
    nodes = [node for root in roots for node in root.walk()]
    assert all(node.source is source for node in nodes)
    return (
        [root.plain() for root in roots],
        [(n.start, n.end, n.key, n.key_start, n.key_end) for n in nodes],
        [(name, span.start, span.end) for name, span in parsed.anchors + parsed.tags],
    )


@pytest.fixture
def session(repo, monkeypatch):
    """In which a few lines count as a large file."""
    monkeypatch.setattr(yaml_reparse, "LONGEST_BLOCK", 250)
    session = Session(Options())
    yield session
    session.close(str(repo.path / "map.yaml"))
    assert str(repo.path / "map.yaml") not in REPARSERS


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_give_the_findings_of_a_fresh_read(repo, session, seed):
    rng = random.Random(seed)
    path = str(repo.path / "map.yaml")
    text = original = url_map(rng)
    for _ in range(25):
        session.update(path, text)
        found = shown(session.workspace_of(path))
        assert read(path, text) == read("elsewhere", text)
        with pytest.MonkeyPatch.context() as patch:
            patch.delitem(REPARSERS, path)
            [fresh] = open_workspaces([path], Options(), {path: text.encode()})
            assert found == shown(fresh)
        text = edited(text if rng.random() < 0.5 else original, rng)


ITEMS = "".join(f"- {{name: item-{n}, more: [1, 2]}}\n" for n in range(20))


@pytest.mark.parametrize(
    "after",
    [
        f"a: &all\n{ITEMS}b: *all\n",
        f"a: 1\na:\n{ITEMS}",
        f"a: '\n{ITEMS}'",
        f"a: [x:1]\nb:\n{ITEMS}",
        f"{'- ' * 5}x\n{ITEMS}",
        f"a:\n{ITEMS}{ITEMS}",
        f"a:\n{ITEMS}".replace("- {name: item-5", '- "{name: item-5').replace(
            "9, more: [1, 2]}", '9"', 1
        ),
        f"a:\n{ITEMS[: len(ITEMS) // 2]}",
    ],
    ids="aliased dropped quoted python-parser shallower doubled partly-quoted halved".split(),
)
def test_unchanged_lines_may_come_to_mean_something_else(repo, session, after):
    path = str(repo.path / "map.yaml")
    session.update(path, "")
    for text in (f"a:\n{ITEMS}", after, f"a:\n{ITEMS}"):
        assert read(path, text) == read("elsewhere", text)


@pytest.mark.parametrize("item", ["- {a: 1, a: 2}\n", "- {a: !tag 1}\n", "- {a: &a 1}\n"])
def test_what_is_unusual_in_an_unchanged_block_is_still_noted(repo, session, item):
    path = str(repo.path / "map.yaml")
    session.update(path, "")
    for text in (f"a:\n{item}{ITEMS}", f"\na:\n{item}{ITEMS}"):
        assert read(path, text) == read("elsewhere", text)


@pytest.mark.parametrize(
    "items",
    ["- {a: 1}\n-   {b: 2}\n", "-\n  a: 1\n", "- - a: 1\n  - b: 2\n", "- a\n- [b]\n", "- {}\n"],
)
def test_lists_in_other_layouts(repo, session, items):
    path = str(repo.path / "map.yaml")
    session.update(path, "")
    for text in (f"a:\n{items * 60}", f"b: 1\na:\n{items * 60}", items * 60):
        assert read(path, text) == read("elsewhere", text)


def test_one_of_many_equal_blocks_is_deleted(repo, session):
    path = str(repo.path / "map.yaml")
    session.update(path, "")
    for amount in (40, 39, 41, 20, 40):
        text = "a:\n" + "- {a: 1}\n- {b: 22}\n" * amount
        assert read(path, text) == read("elsewhere", text)


INDENTED = indent(ITEMS, "  ") + "  - last\n"


@pytest.mark.parametrize(
    ("limit", "most", "after", "words"),
    [
        ("NESTING_DEPTH", 4, f"a:\n b:\n{INDENTED}", "nests deeper"),
        ("NESTING_DEPTH", 4, f"a:\n-\n{INDENTED}", "nests deeper"),
        (
            "NESTING_DEPTH",
            4,
            f"a:\n{INDENTED}".replace("  - {name: item-9", "b:\n c:\n  - {name: 9, x: 0}#"),
            "nests deeper",
        ),
        ("VALUES_PER_FILE", 150, f"b: [{'1,' * 50}]\na:\n{INDENTED}", "values or lines"),
    ],
    ids=["under a key", "in a list", "half of them", "values"],
)
def test_the_limits_count_what_is_not_parsed_again(
    repo, session, monkeypatch, limit, most, after, words
):
    monkeypatch.setattr(limits, limit, most)
    path = str(repo.path / "map.yaml")
    session.update(path, "")
    assert read(path, f"a:\n{INDENTED}") == read("elsewhere", f"a:\n{INDENTED}")
    assert words in read(path, after)[0]


def test_only_the_changed_block_and_the_last_of_each_list_are_parsed_again(
    repo, session, monkeypatch
):
    path, texts, parse = str(repo.path / "map.yaml"), [], yaml_reparse.parse_with_c
    text = f"a:\n- b:\n{indent(ITEMS, '  ')}- end\nc:\n{ITEMS}"
    session.update(path, "")
    read(path, text)
    monkeypatch.setattr(yaml_reparse, "parse_with_c", lambda s, t: texts.append(t) or parse(s, t))
    read(path, text.replace("item-7", "item-seven", 1))
    assert [text.count("item-") for text in texts] == [3]
