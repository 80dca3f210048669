"""Name the queue, path matcher or route in which a finding lies. Baselines store these names."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from trafficlint.model.resource import Resource
from trafficlint.tree import Node

_NAMING_KEYS = ("name", "priority", "paths")


def _items_of(nodes: Iterable[Node]) -> list[Node]:
    return [item for node in nodes for field in node.fields.values() for item in field.items]


def _name_of(item: Node) -> str:
    """A path rule goes by its first path."""
    nodes = (item[key].items[0] if item[key].items else item[key] for key in _NAMING_KEYS)
    return next((str(n.value) for n in nodes if n.text or n.integer is not None), "")


class _Level:
    def __init__(self, items: list[Node], path: str) -> None:
        self.by_start: dict[int, tuple[int, str]] = {}
        for item in (item for item in items if item.source.path == path):
            held = item.end, _name_of(item)
            # The items that a loop makes of one block have no name in common.
            if self.by_start.setdefault(item.start, held) != held:
                self.by_start[item.start] = item.end, ""
        self.starts = sorted(self.by_start)

    def name_at(self, offset: int) -> str:
        index = bisect_right(self.starts, offset)
        end, name = self.by_start[self.starts[index - 1]] if index else (0, "")
        return name if offset < end else ""


class Holders:
    """The named items of one file's lists, and of the lists in those."""

    def __init__(self, resources: Sequence[Resource], path: str) -> None:
        outer = _items_of(resource.node for resource in resources)
        self._levels = _Level(outer, path), _Level(_items_of(outer), path)

    def around(self, offset: int) -> str:
        return " ".join(filter(None, (level.name_at(offset) for level in self._levels)))
