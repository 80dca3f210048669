"""Respell a tree's keys and convert its values, as its consumer does."""

import math
from enum import Enum
from typing import NamedTuple

from trafficlint.shape.schema import Shape
from trafficlint.tree import INVALID, REST, Node, Unknown

_CANONICAL = {"string": str, "integer": int, "number": float, "boolean": bool}
_HUGE = 10**30


class Reading(Enum):
    """How the consumer treats a value of another type than the field's."""

    GCLOUD = "gcloud"  # Refuses it, and null too.
    REST = "rest"  # Takes quoted numbers and enum numbers; null is absent.
    COMPUTE = "compute"  # As REST, and takes snake_case keys, numbers for text and "" for an enum.
    QUEUE_YAML = "queue.yaml"  # Passes it through Python's str, int or float.
    STRICT = "strict"  # Our own files: refuses it; null is absent.


class Stray(NamedTuple):
    """A key that its mapping does not have, with the mappings around it, outermost first."""

    node: Node
    within: tuple[tuple[Node, Shape], ...]


class TreeReader:
    """Rewrites the tree in place, and gives what is known of it as plain data."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.within: list[tuple[Node, Shape]] = []
        self.strays: list[Stray] = []
        self.nulls: list[Node] = []
        self.twins: list[tuple[Node, Node]] = []
        self.converted: list[tuple[Node, object]] = []

    def read(self, node: Node, shape: Shape) -> object:
        value = node.value
        if type(value) is dict:
            return self.mapping(node, value, shape) if shape.type == "object" else {}
        if type(value) is list:
            return self.sequence(value, shape.item) if shape.type == "array" and shape.item else []
        wanted = _CANONICAL.get(shape.type)
        if wanted and type(value) is not wanted and not (wanted is float and type(value) is int):
            converted = self.convert(node, shape, wanted)
            if converted is not None:
                self.converted.append((node, value))
                value = node.value = converted
            elif type(value) is str:
                return []  # The schema lets editors accept quoted numbers; this consumer does not.
        if type(value) is str or type(value) is bool:
            return value
        if type(value) is int and -_HUGE < value < _HUGE:
            return value
        if type(value) is float and math.isfinite(value):
            return value
        # Dates and infinities fit no JSON type, so a value of the wrong type fails in their place.
        return {} if shape.type == "array" else []

    def sequence(self, items: list[Node], shape: Shape) -> list[object]:
        data: list[object] = []
        for item in items:
            value = item.value
            if type(value) is dict and shape.type == "object":
                data.append(self.mapping(item, value, shape))
            elif value is None:
                self.refuse_null(item)
            elif type(value) is not Unknown:
                data.append(self.read(item, shape))
        return data

    def mapping(self, node: Node, fields: dict[str, Node], shape: Shape) -> dict[str, object]:
        data: dict[str, object] = {}
        shapes = shape.fields
        self.within.append((node, shape))
        for key, child in fields.copy().items():
            field = shapes.get(key) or shape.item
            if field is None:
                if (key := self.respell(key, fields, shape)) not in shapes:
                    continue
                field = shapes[key]
            value = child.value
            # These four are nearly all of a large file, so they skip the call of `read`.
            if type(value) is str and value and field.type == "string":
                data[key] = value
            elif type(value) is dict and field.type == "object":
                data[key] = self.mapping(child, value, field)
            elif type(value) is list and field.type == "array" and field.item:
                data[key] = self.sequence(value, field.item)
            elif type(value) is int and field.type == "integer" and -_HUGE < value < _HUGE:
                data[key] = value
            elif value == "" and self.reading is Reading.COMPUTE and field.choices:
                del fields[key]
            elif value is None and self.reading is Reading.GCLOUD:
                self.refuse_null(child)
            elif value is None:
                del fields[key]
            elif type(value) is not Unknown:
                data[key] = self.read(child, field)
        self.within.pop()
        return data

    def respell(self, key: str, fields: dict[str, Node], shape: Shape) -> str:
        """Move a field to its canonical key, or take it out of the tree."""
        if key == REST or "additionalProperties" not in shape.keywords:
            return key
        child = fields.pop(key)
        name = shape.aliases.get(key)
        if name is None and self.reading is Reading.COMPUTE:
            name = shape.snake_case_names.get(key)
        if name is None:
            # gcloud's import schemas reserve these two names for annotations.
            if not (self.reading is Reading.GCLOUD and key in ("COMMENT", "UNKNOWN")):
                self.strays.append(Stray(child, tuple(self.within)))
        elif fields.setdefault(name, child) is child:
            return name
        else:
            self.twins.append((fields[name], child))
        return key

    def refuse_null(self, node: Node) -> None:
        self.nulls.append(node)
        node.value = INVALID

    def convert(self, node: Node, shape: Shape, wanted: type) -> object:
        """The value in the field's own type, or None if the consumer would not convert it."""
        value = node.value
        try:
            if self.reading is Reading.QUEUE_YAML:
                return wanted(value)
            if wanted is int and type(value) is float:
                return int(value) if value.is_integer() else None
            if self.reading is Reading.COMPUTE and wanted is str and type(value) is int:
                return None if shape.choices else str(value)
            if self.reading in (Reading.REST, Reading.COMPUTE):
                return _as_rest(node, shape, wanted)
            # `describe` quotes 64-bit numbers; a rule of its own says that `import` refuses them.
            if type(value) is str and shape.keywords.get("format") == "int64":
                return int(value)
        except (ValueError, TypeError, OverflowError, LookupError):
            pass
        return None


def _as_rest(node: Node, shape: Shape, wanted: type) -> object:
    value = node.value
    if type(value) is int and value in shape.keywords.get("enum", ()):
        return shape.choices[value]
    if wanted is str:
        is_time = not isinstance(value, int | float)
        return node.span.text if is_time else None
    if type(value) is not str or "_" in value or value != value.strip() or not value.isascii():
        return None
    return {"true": True, "false": False}[value] if wanted is bool else wanted(value)
