"""What a place in a file is part of."""

from trafficlint.source import Span
from trafficlint.suppress.layout import CommentLayout
from trafficlint.tree import Node

# A field with its name, or a list item with None.
Segment = tuple[str | None, Node]


def covers(node: Node, cursor: Span) -> bool:
    """Whether the cursor is on the value or on its key."""
    at = cursor.start
    return node.source.path == cursor.source.path and (
        (node.start <= at <= node.end and node.start < node.end)
        or (node.key_start <= at <= node.key_end and node.key_start < node.key_end)
    )


def command_at(cursor: Span) -> Span:
    """All the lines of a script's command."""
    source = cursor.source
    first, last = CommentLayout(source).command_around(cursor.line)
    return Span(source, source.line_span(first).start, source.line_span(last).end)


def has_part_in(node: Node, stretch: Span) -> bool:
    parts = (part for part in node.walk() if part.source.path == stretch.source.path)
    return any(stretch.start <= part.start < part.end <= stretch.end for part in parts)


def trail(node: Node, cursor: Span) -> list[Segment]:
    """The steps from `node` down to the innermost one under the cursor."""
    steps: list[Segment] = [*node.fields.items()]
    if node.is_list:
        steps += ((None, item) for item in node.items)
    on_a_step = []
    for step in steps:
        if (step[1].is_mapping or step[1].is_list) and (rest := trail(step[1], cursor)):
            return [step, *rest]
        if covers(step[1], cursor):
            on_a_step.append(step)
    return sorted(on_a_step, key=lambda step: step[1].end - step[1].start)[:1]
