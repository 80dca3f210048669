"""Which keys of a `.tf.json` file are blocks, and how its strings are read."""

from typing import NamedTuple

from trafficlint.dialects.terraform.configuration import LABELS
from trafficlint.dialects.terraform.provider_schema import UNLISTED, attributes_in, block_of
from trafficlint.syntax import hcl_json
from trafficlint.syntax.hcl_nodes import Expression
from trafficlint.tree import Node

_FILE, _VARIABLES, _NESTED = "a file", "a variable file", "a nested block"
_IN_RESOURCE = {"dynamic": 1, "lifecycle": 0, "timeouts": 0, "provisioner": 1, "connection": 0}
# For each type of body, the language's own blocks in it, with how many labels they have.
_BLOCKS = {
    _FILE: LABELS | {"locals": 0, "moved": 0, "terraform": 0},
    "terraform": {"required_providers": 0},
    "resource": _IN_RESOURCE,
    "data": _IN_RESOURCE,
    "dynamic": {"content": 0},
    _NESTED: {"dynamic": 1},
}
# The attributes whose strings are expressions with no `${ }` around them.
_CODE = {
    "variable": ("type",),
    "resource": ("provider",),
    "data": ("provider",),
    "module": ("providers",),
    "dynamic": ("iterator",),
    "moved": ("from", "to"),
}


class BodyLayout(NamedTuple):
    """`block` is where the provider's table has its attributes, in a resource and under it."""

    type: str
    block: int | None = None

    def labels_of(self, key: str) -> int | None:
        is_providers = attributes_in(self.block).get(key, UNLISTED).block is not None
        return 0 if is_providers else _BLOCKS.get(self.type, {}).get(key)

    def inside(self, key: str, labels: tuple[str, ...]) -> "BodyLayout":
        if self.type == "dynamic":
            return BodyLayout(_NESTED, self.block)
        if key == "resource":
            return BodyLayout(key, block_of(labels[0]))
        attribute = attributes_in(self.block).get(labels[0] if key == "dynamic" else key, UNLISTED)
        return BodyLayout(key if key in _BLOCKS.get(self.type, {}) else _NESTED, attribute.block)

    def expression(self, node: Node) -> Expression:
        if node.key in _CODE.get(self.type, ()):
            return hcl_json.code(node)
        is_literal = self.type in ("variable", _VARIABLES)
        return hcl_json.literal(node) if is_literal else hcl_json.template(node)


SOURCE = BodyLayout(_FILE)
VARIABLES = BodyLayout(_VARIABLES)
