"""From an object's spec to a tree in the provider's or the API's words."""

from collections.abc import Callable
from functools import cache

from trafficlint.dialects.connector.objects import TYPE_NAMES, Index, Object
from trafficlint.dialects.terraform import provider
from trafficlint.finding import Finding, found
from trafficlint.rule_ids import RuleId
from trafficlint.shape.schema import Shape, load_schema
from trafficlint.tree import INVALID, REST, Node, Unknown, digest
from trafficlint.wording import series, snake_case

REFUSED = "the cluster refuses this"
# Mappings that hold exactly one of several ways to give a single value.
_CHOICES = "defaultService service group healthChecks target ipAddress oauth2ClientSecret".split()
# The kind that a reference names, where its key does not say.
_TARGETS = {
    "errorServiceRef": "computebackendbucket",
    "meshes": "networkservicesmesh",
    "gateways": "networkservicesgateway",
}
_IDENTITY = ("resourceID", "location", "region", "projectRef")


class Spec:
    """A Compute object goes through the provider, and the others straight to their APIs."""

    def __init__(self, holder: Object, index: Index) -> None:
        self.holder = holder
        self.index = index
        self.is_compute = holder.kind.startswith("compute")
        self.findings: list[Finding] = []

    def fields(self, shape: Shape) -> dict[str, Node]:
        fields = self._mapping(self.holder.spec, shape)
        for key in _IDENTITY:
            fields.pop(self._name_of(key), None)
        return fields

    def _name_of(self, key: str) -> str:
        if key == REST:
            return key
        if self.is_compute:
            return snake_case(key.removesuffix("Ref"))
        return "serviceName" if key == "serviceRef" else key.removesuffix("Ref")

    def _mapping(self, node: Node, shape: Shape) -> dict[str, Node]:
        written = {REST: node[REST]} if node.unknown else node.entries
        return {
            self._name_of(key): self._value(child, shape.fields.get(key), key)
            for key, child in written.items()
        }

    def _value(self, node: Node, shape: Shape | None, key: str) -> Node:
        if shape and node.is_list:
            return node.holding([self._value(item, shape.item, key) for item in node.items])
        if not (shape and shape.fields and node.is_mapping):
            return node
        if "external" in shape.fields:
            return self._one_of(node, ["name", "external"], lambda way: self._link(node, way, key))
        if key in _CHOICES:
            return self._one_of(node, [*shape.fields], lambda way: self._choice(node, way, shape))
        return node.holding(self._mapping(node, shape))

    def _one_of(self, node: Node, ways: list[str], read: Callable[[str], Node]) -> Node:
        """The value stands where it is written, under the outer key."""
        given = [way for way in node.fields if way in ways]
        if len(given) == 1:
            value = read(given[0])
            return Node(value.value, *value.span, node.key, node.key_start, node.key_end)
        is_open = not node[REST].absent or any(node[way].unknown and not node[way] for way in given)
        if given and not is_open:
            names = series([f"`{way}`" for way in given])
            at, message = node[given[1]].key_span, f"{names} are set together"
            self.findings.append(found(at, message, help="keep one", rule=RuleId.INVALID_VALUE))
        elif not is_open:
            message = f"this reference has no {series([f'`{way}`' for way in ways], 'or')}"
            self.findings.append(found(node, message, help="add one", rule=RuleId.MISSING_FIELD))
        return node.holding(INVALID.depending_on(node.plain()))

    def _choice(self, node: Node, way: str, shape: Shape) -> Node:
        value = self._value(node[way], shape.fields[way], way)
        return value.holding(_elsewhere(value, way)) if value.is_mapping else value

    def _link(self, reference: Node, way: str, key: str) -> Node:
        value, holder = reference[way], self.holder
        name = value.partial_text
        if way == "external" or name is None or not value:
            return value
        kind = _TARGETS.get(key, f"compute{key.removesuffix('Ref').lower()}")
        if key == "serviceRef" and not self.is_compute:
            kind = "computebackendservice"
        if kind in TYPE_NAMES:
            namespace = reference["namespace"].text or holder.namespace
            return value.holding(self.index.link_to(kind, name, namespace, value.source.path))
        # A Cloud Run service or a function is given by its bare name.
        is_bare = key in ("serviceRef", "functionRef")
        return value if is_bare else value.holding(_elsewhere(reference, key))


def _elsewhere(node: Node, key: str) -> Unknown:
    return Unknown.named(f"the object that {key} names", origin=digest(node.plain()))


@cache
def speller(schema: str) -> Callable[[str], str]:
    """From the API's name for a field, or a dotted path, to the object's."""
    keys = (key for _, shape in load_schema(schema).root.descendants() for key in shape.fields)
    # A plain key wins over a reference of the same name.
    names = {snake_case(key.removesuffix("Ref")): key for key in sorted(keys, reverse=True)}
    if not schema.rpartition("/")[2].startswith("compute"):
        return lambda path: path.replace("serviceName", "serviceRef")

    def spell(path: str) -> str:
        words = provider.spell(path).split(".")
        return ".".join(map(names.__getitem__, words)) if names.keys() >= {*words} else path

    return spell
