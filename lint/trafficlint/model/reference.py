"""Resource names and the references between resources, in all the forms that Google takes."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from trafficlint.tree import Node, Text, split

_SCOPES = ("global", "regions", "zones", "locations")


class Reference(NamedTuple):
    """Each part is None where the text does not show it.

    `scope` is `global`, `regions`, `zones` or `locations`; `collection` is the segment before
    the name, such as `backendServices`.
    """

    name: Text | None = None
    collection: str | None = None
    project: str | None = None
    scope: str | None = None
    location: str | None = None

    def agrees_with(self, other: "Reference") -> bool:
        """Whether the two have one name, and differ in nothing that both show."""
        return self.name == other.name and all(
            ours is None or theirs is None or ours == theirs
            for ours, theirs in zip(self[1:], other[1:], strict=True)
        )

    def completed_by(self, other: "Reference") -> "Reference":
        if other == _EMPTY:
            return self
        if self == _EMPTY:
            return other
        return Reference._make(
            theirs if ours is None else ours for ours, theirs in zip(self, other, strict=True)
        )


_EMPTY = Reference()


def has_project_number(node: Node) -> bool:
    """Whether it is a service routing link by number, which may stand for any project's id."""
    return (reference_in(node).project or "").isdecimal() and "/locations/" in str(node.value)


def segment_after(link: Node, *words: str) -> Text | None:
    """The part of a link that follows one of the words, even if it is unknown."""
    segments = split(link.partial_text or "", "/")
    return next((after for word, after in pairwise(segments) if word in words), None)


def reference_in(node: Node) -> Reference:
    text = node.partial_text
    return parse_reference(text) if text and node else _EMPTY


@lru_cache(maxsize=8192)
def parse_reference(text: Text) -> Reference:
    *path, name = split(text, "/")
    known = [segment if isinstance(segment, str) else None for segment in [*path, name]]
    project = scope = location = None
    start = 0
    if "projects" in path:
        start = path.index("projects") + 2
        project = known[start - 1]
    for index in range(start, len(path)):
        if known[index] in _SCOPES:
            scope = known[index]
            location = None if scope == "global" else known[index + 1]
            break
    collection = known[-2] if path else None
    # The service routing APIs write Compute's links in their own way.
    if scope == "locations" and collection == "backendServices":
        if location == "global":
            scope, location = "global", None
        else:
            scope = "regions" if location else None
    return Reference(name, collection, project, scope, location)
