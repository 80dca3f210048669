"""Parse each version of a large YAML text, without parsing again the blocks that have not changed.

A block is a list item that is a mapping and has another item after it. While its lines stay the
same, it reads the same wherever it is still such an item. So a stub of its length takes its place,
the parser confirms that the stub is an item, and a copy of the block's tree is put there.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from ruamel.yaml.error import YAMLError

from trafficlint import limits
from trafficlint.source import Source
from trafficlint.syntax.parsed import Parsed, ParseError
from trafficlint.syntax.yaml_tree import parse_with_c
from trafficlint.tree import ABSENT, Node

# In characters. A longer item is searched for blocks, and a shorter text is parsed whole.
LONGEST_BLOCK = 32_000
_STUB = "a: 0"


class _Block(NamedTuple):
    """Its lines start and end with `lead`, which is the `\\n  - ` before an item."""

    node: Node
    depth: int
    lead: str
    lines: str
    values: int = 0

    @property
    def length(self) -> int:
        """Up to the next item's lead."""
        return len(self.lines) - len(self.lead)


class Reparser:
    def __init__(self) -> None:
        # Those of the last text that had nothing unusual, each by its offset there.
        self._blocks: dict[int, _Block] = {}
        self._length = 0

    def parse(self, source: Source, text: str) -> Parsed:
        """As `parse_with_c`."""
        # Only the whole text gives the right explanation of an error.
        with suppress(YAMLError, ParseError, limits.LimitError):
            if len(text) > LONGEST_BLOCK:
                return self._parse(source, text, self._unchanged_in(text))
        return parse_with_c(source, text)

    def _unchanged_in(self, text: str) -> dict[int, _Block]:
        """By offset. Those before an edit have stayed put, and those after it have moved alike."""
        kept, done = {}, 0
        for was_at, block in self._blocks.items():
            for at in (was_at, was_at + len(text) - self._length):
                if at >= done and text.startswith(block.lines, at):
                    kept[at] = block
                    done = at + block.length
                    break
        return kept

    def _parse(self, source: Source, text: str, kept: dict[int, _Block]) -> Parsed:
        parsed = parse_with_c(source, _with_stubs(text, kept))
        found = dict(pair for root in parsed.documents for pair in _blocks_in(root, text, depth=0))
        if kept and not _stubs_hold(parsed, found, kept):
            return self._parse(source, text, {})
        for at, block in kept.items():
            stub = found[at].node
            copy = _moved(block.node, source, stub.start - block.node.start)
            stub.value, stub.end = copy.value, copy.end
        # These are noted outside the tree, so a copy of a block would lack them.
        if not (parsed.anchors or parsed.tags or parsed.duplicates):
            self._blocks = {at: kept.get(at) or _set_aside(block) for at, block in found.items()}
            self._length = len(text)
        return parsed


def _with_stubs(text: str, kept: dict[int, _Block]) -> str:
    parts: list[str] = []
    done = 0
    for at, block in kept.items():
        parts += text[done:at], (block.lead + _STUB).ljust(block.length)
        done = at + block.length
    return "".join([*parts, text[done:]])


def _stubs_hold(parsed: Parsed, found: dict[int, _Block], kept: dict[int, _Block]) -> bool:
    """Whether the whole text would give this tree, with each block in its stub's place."""
    values = sum(map(_size, parsed.documents)) + sum(block.values for block in kept.values())
    if parsed.anchors or values > limits.VALUES_PER_FILE:
        return False
    return all(at in found and found[at].depth == block.depth for at, block in kept.items())


def _blocks_in(node: Node, text: str, depth: int) -> Iterator[tuple[int, _Block]]:
    """The outermost blocks that are short enough, each with its offset, in file order."""
    for field in node.fields.values():
        yield from _blocks_in(field, text, depth + 1)
    for item, following in zip_longest(node.items, node.items[1:]):
        if (
            following is not None
            and item.is_mapping
            and following.start - item.start <= LONGEST_BLOCK
        ):
            at = text.rfind("\n", 0, item.start)
            lead = text[at : item.start]
            if lead.replace(" ", "") == "\n-" and text.endswith(lead, 0, following.start):
                yield at, _Block(item, depth, lead, text[at : following.start])
                continue
        yield from _blocks_in(item, text, depth + 1)


def _size(node: Node) -> int:
    return sum(1 for _ in node.walk())


def _set_aside(block: _Block) -> _Block:
    """Readers convert values in place, so it needs its own tree. That keeps no old text alive."""
    return block._replace(node=_moved(block.node, ABSENT.source, 0), values=_size(block.node))


def _moved(node: Node, source: Source, by: int) -> Node:
    """A deep copy, so many characters further on."""
    value = node.value
    # Comprehensions would take half as long again.
    if type(value) is dict:
        value = value.copy()
        for key, child in value.items():
            value[key] = _moved(child, source, by)
    elif type(value) is list:
        value = value.copy()
        for index, item in enumerate(value):
            value[index] = _moved(item, source, by)
    key_by = by if node.key_end else 0
    key_start, key_end = node.key_start + key_by, node.key_end + key_by
    return Node(value, source, node.start + by, node.end + by, node.key, key_start, key_end)
