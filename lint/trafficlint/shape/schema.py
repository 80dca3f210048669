"""The schemas in schemas/, as something to walk."""

import json
import os
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from trafficlint import bundled
from trafficlint.wording import snake_case

SUFFIX = ".schema.json"


class Shape:
    """What one place in a document may hold. The first type that a schema lists is canonical."""

    def __init__(self, keywords: dict[str, Any], schema: "Schema") -> None:
        self.keywords = keywords
        types = keywords.get("type", "")
        self.type: str = types if isinstance(types, str) else types[0]
        self.fields: dict[str, Shape] = {}
        # Other accepted spellings of the fields.
        self.aliases: dict[str, str] = {}
        for name, field in keywords.get("properties", {}).items():
            if "/properties/" in field.get("$ref", ""):
                self.aliases[name] = field["$ref"].rpartition("/")[2]
            else:
                self.fields[name] = schema.shape(field)
        # The items of a list, or the values of a mapping with free keys.
        item = keywords.get("items", keywords.get("additionalProperties"))
        self.item = schema.shape(item) if isinstance(item, dict) else None

    @property
    def choices(self) -> list[str]:
        return [value for value in self.keywords.get("enum", ()) if isinstance(value, str)]

    @property
    def real_choices(self) -> list[str]:
        """Without those that only stand for no value."""
        return [
            each for each in self.choices if not re.search("INVALID|_UNSPECIFIED|NOT_SET", each)
        ]

    @cached_property
    def spellings(self) -> set[str]:
        return self.fields.keys() | self.aliases.keys()

    @cached_property
    def snake_case_names(self) -> dict[str, str]:
        return {snake_case(name): name for name in self.fields}

    def is_output_only(self, name: str) -> bool:
        return bool(self.keywords["properties"].get(name, {}).get("readOnly"))

    def descendants(self) -> Iterator[tuple[tuple[str, ...], "Shape"]]:
        """Every mapping at or under this one, with its path of keys, nearest first."""
        pending: list[tuple[tuple[str, ...], Shape]] = [((), self)]
        for path, shape in pending:
            yield path, shape
            for name, field in shape.fields.items():
                if (inner := field.item or field).fields:
                    pending.append(((*path, name), inner))


class Schema:
    def __init__(self, name: str, document: dict[str, Any]) -> None:
        self.name = name
        self.document = document
        self._definitions: dict[str, Shape] = {}
        self.root = Shape(document, self)

    def shape(self, keywords: dict[str, Any]) -> Shape:
        if "$ref" not in keywords:
            return Shape(keywords, self)
        name = keywords["$ref"].rpartition("/")[2]
        if name not in self._definitions:
            self._definitions[name] = Shape(self.document["definitions"][name], self)
        return self._definitions[name]

    @cached_property
    def date(self) -> str | None:
        """When Google published what this schema was generated from. None for our own."""
        revision = max(self.document.get("x-revisions", {}).values(), default=None)
        return revision and f"{revision[:4]}-{revision[4:6]}-{revision[6:8]}"


@cache
def load_schema(name: str) -> Schema:
    with open(os.path.join(bundled.SCHEMAS, name + SUFFIX), "rb") as file:
        return Schema(name, json.load(file))
