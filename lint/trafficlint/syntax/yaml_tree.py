"""YAML to a tree, straight from the events of ruamel's C parser."""

from collections.abc import Callable
from sys import intern

from trafficlint import limits
from trafficlint.source import Source, Span
from trafficlint.syntax import yaml_events
from trafficlint.syntax.parsed import Parsed, ParseError, too_deep, too_many_values
from trafficlint.syntax.yaml_events import (
    ALIAS,
    DOCUMENT,
    END,
    LIST,
    MAPPING,
    SCALAR,
    Event,
    NextEvent,
)
from trafficlint.syntax.yaml_scalars import STANDARD_TAG, construct, resolve
from trafficlint.tree import Node

# For each file that is open in an editor, a `parse_with_c` that remembers its last text.
REPARSERS: dict[str, Callable[[Source, str], Parsed]] = {}


def parse_yaml(source: Source, text: str) -> Parsed:
    """Offsets in the result are those of `text`."""
    # Counting is far cheaper than parsing up to the limit. A value takes two characters at least.
    most = limits.VALUES_PER_FILE
    if len(text) > 2 * most and max(text.count("\n"), text.count(",")) > most:
        raise too_many_values()
    try:
        return _read(source, text)
    except yaml_events.error_class() as error:
        from trafficlint.syntax.yaml_errors import explain

        raise explain(error, text) from None


def _read(source: Source, text: str) -> Parsed:
    try:
        if yaml_events.c_parser():
            return REPARSERS.get(source.path, parse_with_c)(source, text)
    except yaml_events.error_class() as error:
        from trafficlint.syntax.yaml_errors import is_too_strict

        if not is_too_strict(error):
            raise
    return _Builder(source, text, yaml_events.python_events(text)).read()


def parse_with_c(source: Source, text: str) -> Parsed:
    with yaml_events.c_events(text) as next_event:
        return _Builder(source, text, next_event).read()


class _Builder:
    def __init__(self, source: Source, text: str, next_event: NextEvent) -> None:
        self.source = source
        self.text = text
        self.next_event = next_event
        self.parsed = Parsed()
        # Each with its text, if it is a scalar.
        self.anchored: dict[str, tuple[Node, str]] = {}
        self.values = 0
        self.aliased_values = 0

    def read(self) -> Parsed:
        while (event := self.next_event()) is not None:
            if event[0] is DOCUMENT:
                self.values += 1
                event = self.next_event()
                self.parsed.documents.append(_READERS[event[0]](self, event, 0))
        return self.parsed

    def scalar(self, event: Event, depth: int) -> Node:
        _, start, end, text, style, anchor, tag = event
        node = Node(text if style else resolve(text), self.source, start, end)
        return node if anchor is None and tag is None else self.annotated(node, event)

    def sequence(self, opening: Event, depth: int) -> Node:
        if depth >= limits.NESTING_DEPTH:
            raise too_deep()
        items, next_event = [], self.next_event
        while (event := next_event())[0] is not END:
            items.append(_READERS[event[0]](self, event, depth + 1))
        _, start, _, _, is_flow, anchor, tag = opening
        node = Node(items, self.source, start, event[2] if is_flow else items[-1].end)
        self.values += len(items)
        if self.values > limits.VALUES_PER_FILE:
            raise too_many_values()
        return node if anchor is None and tag is None else self.annotated(node, opening)

    def mapping(self, opening: Event, depth: int) -> Node:
        if depth >= limits.NESTING_DEPTH:
            raise too_deep()
        fields: dict[str, Node] = {}
        merged: list[Node] = []
        next_event, source = self.next_event, self.source
        while True:
            kind, start, end, text, _, anchor, _ = key = next_event()
            if kind is SCALAR and anchor is None:
                # A large file has the same few keys thousands of times.
                name = intern(text)
            elif kind is END:
                break
            else:
                end = _READERS[kind](self, key, depth + 1).end
                # A key is named as it is written, whatever its type.
                text = self.anchored[anchor][1] if anchor else ""
                name = text or self.text[start:end]
            kind, first, last, text, style, anchor, tag = event = next_event()
            # Half of all nodes are such scalars, so they skip the call of `scalar`.
            if kind is SCALAR and anchor is None and tag is None:
                child = Node(
                    text if style else resolve(text), source, first, last, name, start, end
                )
            else:
                child = _READERS[kind](self, event, depth + 1)
                child.key, child.key_start, child.key_end = name, start, end
            if name == "<<":
                self.parsed.anchors.append(("a merge key", child.key_span))
                merged += child.items or [child]
            elif name in fields:
                # gcloud's parser keeps the first value.
                self.parsed.duplicates.append((fields[name], child))
            else:
                fields[name] = child
        self.values += len(fields)
        if self.values > limits.VALUES_PER_FILE:
            raise too_many_values()
        for other in merged:
            fields |= {name: field for name, field in other.fields.items() if name not in fields}
        _, start, _, _, is_flow, anchor, tag = opening
        node = Node(fields, source, start, end if is_flow else child.end)
        return node if anchor is None and tag is None else self.annotated(node, opening)

    def annotated(self, node: Node, event: Event) -> Node:
        kind, start, end, text, _, anchor, tag = event
        head = Span(self.source, start, end)
        if anchor is not None:
            self.anchored[anchor] = node, text
            self.parsed.anchors.append(("an anchor", head))
        if tag is None or tag == "!":
            return node
        if not tag.startswith(STANDARD_TAG):
            self.parsed.tags.append((tag, head))
        elif kind is SCALAR:
            node.value = construct(text, tag)
        return node

    def alias(self, event: Event, depth: int) -> Node:
        _, start, end, _, _, anchor, _ = event
        name, node = str(anchor), Node(None, self.source, start, end)
        if name not in self.anchored:
            help = "define the anchor above, or quote the value if it is text"
            raise ParseError(f"the alias *{name} has no anchor before it", node.start, help)
        self.parsed.anchors.append(("an alias", node.span))
        node.value = self.copy(self.anchored[name][0], depth).value
        return node

    def copy(self, node: Node, depth: int) -> Node:
        """Each use gets its own nodes, because readers convert values in place."""
        self.aliased_values += 1
        most = limits.ALIASED_VALUES
        limits.keep_within(most, self.aliased_values, "its aliases expand past", "values")
        if depth > limits.NESTING_DEPTH:
            raise too_deep()
        if node.is_mapping:
            return node.holding({k: self.copy(v, depth + 1) for k, v in node.fields.items()})
        if node.is_list:
            return node.holding([self.copy(item, depth + 1) for item in node.items])
        return node.holding(node.value)


# By the kind of a value's first event.
_READERS: dict[str, Callable[[_Builder, Event, int], Node]] = {
    SCALAR: _Builder.scalar,
    LIST: _Builder.sequence,
    MAPPING: _Builder.mapping,
    ALIAS: _Builder.alias,
}
