"""The provider's attributes, from the table that scripts/generate_provider.py writes."""

import json
import os
from functools import cache
from typing import Any, NamedTuple

from trafficlint import bundled
from trafficlint.tree import Unknown

# Major versions. The last stands for all later ones.
VERSIONS = frozenset(range(3, 10))
# What a default that decides a resource's platform is, while the version is open. By the older one.
OPEN_DEFAULTS: dict[object, Unknown] = {
    "EXTERNAL": Unknown(("EXTERNAL", ""), ("[_MANAGED]",)),
    "CONNECTION": Unknown.named("CONNECTION or UTILIZATION"),
}


class AttributeSchema(NamedTuple):
    """Versions below `since` do not require it, and have the default `before`."""

    is_required: bool = False
    is_read_only: bool = False
    # Its items have no order, and repeats collapse.
    is_set: bool = False
    # A block that may be written only once.
    is_single: bool = False
    # For a block, where its attributes are in the table.
    block: int | None = None
    # The API's dotted path for it, where that does not follow from its name.
    field: str = ""
    default: object = None
    since: int = 0
    before: object = None

    def default_under(self, versions: frozenset[int]) -> object:
        if max(versions) < self.since:
            return self.before
        if min(versions) < self.since:
            # With nothing to hold it back, `terraform init` takes the newest.
            return OPEN_DEFAULTS.get(self.before, self.default)
        return self.default


UNLISTED = AttributeSchema()


@cache
def _table() -> Any:
    with open(os.path.join(bundled.SCHEMAS, "terraform-provider.json"), "rb") as file:
        return json.load(file)


def block_of(type_name: str) -> int | None:
    """Where a type of resource has its attributes in the table."""
    block: int | None = _table()["types"].get(type_name)
    return block


@cache
def attributes_in(block: int | None) -> dict[str, AttributeSchema]:
    listed = {} if block is None else _table()["blocks"][block]
    return {name: AttributeSchema(**facts) for name, facts in listed.items()}


@cache
def required_in(block: int | None, versions: frozenset[int]) -> list[str]:
    listed = attributes_in(block).items()
    return [name for name, each in listed if each.is_required and min(versions) >= each.since]


@cache
def defaults_in(block: int | None, versions: frozenset[int]) -> dict[str, object]:
    defaults = {name: each.default_under(versions) for name, each in attributes_in(block).items()}
    return {name: value for name, value in defaults.items() if value is not None}


@cache
def every_attribute() -> list[tuple[str, dict[str, Any]]]:
    """As the table has them, which is quicker than making a schema of each."""
    return [pair for block in _table()["blocks"] for pair in block.items()]
