"""A link to a resource that is yet to be made is unknown in a plan. Its configuration names it."""

import re
from typing import Any, NamedTuple

from trafficlint import limits

KEY = r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]'
_STEP = rf"([\w-]+)({KEY})?"
_INSTANCE_KEYS = ("each.key", "count.index")
_KEY_SOURCES = ("var.", "local.", "each.")


def member(holder: object, key: str | int) -> Any:
    """A part of JSON data that may have any shape."""
    if isinstance(holder, list) and isinstance(key, int):
        return holder[key] if key < len(holder) else None
    return holder.get(key) if isinstance(holder, dict) else None


class PlanScope(NamedTuple):
    """An instance of a module, and the key of the instance whose expressions are being read."""

    configuration: object
    prefix: str = ""
    key: str = ""
    # The module's call, and where that stands.
    call: object = None
    caller: "PlanScope | None" = None

    def inside(self, name: str, key: str) -> "PlanScope":
        call = member(member(self.configuration, "module_calls"), name)
        prefix = f"{self.prefix}module.{name}{key}."
        return PlanScope(member(call, "module"), prefix, "", call, self._replace(key=key))


class PlanConfiguration:
    def __init__(self, configuration: object) -> None:
        self._root = PlanScope(member(configuration, "root_module"))
        self._resources: dict[int, dict[str, object]] = {}

    def find(self, address: str) -> tuple[PlanScope, object]:
        """Where an instance stands, and its expressions. None for those if they are not shown."""
        scope, steps = self._root, re.findall(_STEP, address)
        while len(steps) > 2:  # Each `module.NAME` comes before `TYPE.NAME`.
            scope, steps = scope.inside(*steps[1]), steps[2:]
        if id(scope.configuration) not in self._resources:
            listed = member(scope.configuration, "resources")
            resources = listed if isinstance(listed, list) else []
            self._resources[id(scope.configuration)] = {
                str(member(resource, "address")): member(resource, "expressions") or {}
                for resource in resources
            }
        expressions = self._resources[id(scope.configuration)].get(".".join(n for n, _ in steps))
        return scope._replace(key=steps[-1][1] if steps else ""), expressions


def targets(expression: object, scope: PlanScope, depth: int = 0) -> list[tuple[str, str]]:
    """Each resource that an expression reads, by address, with the attribute if it is shown.

    An entry that is not a resource's address stands for something that cannot be followed.
    """
    listed = member(expression, "references")
    written = [str(each) for each in listed] if isinstance(listed, list) else []
    # Terraform also lists every shorter form of a reference.
    shorter = {each[: end.start()] for each in written for end in re.finditer(r"[.\[]", each)}
    key = scope.key if any(each in _INSTANCE_KEYS for each in written) else ""
    # In `service[var.name].id`, Terraform lists the block and, apart from it, what picks its key.
    blocks = [each for each in written if re.fullmatch(r"google_\w+\.[\w-]+", each)]
    if len(blocks) == 1 and blocks[0] not in shorter:
        written = [each for each in written if not each.startswith(_KEY_SOURCES)]
    found = []
    for reference in dict.fromkeys(written):
        if reference not in shorter and reference not in _INSTANCE_KEYS:
            found += _follow(reference, key, scope, depth) or [(reference, "")]
            if len(found) > limits.NESTING_DEPTH:
                return []
    return found


def _follow(reference: str, key: str, scope: PlanScope, depth: int) -> list[tuple[str, str]]:
    steps = re.findall(_STEP, reference)
    names = [name for name, _ in steps]
    if len(steps) < 2 or depth > 2 * limits.TERRAFORM_MODULE_DEPTH:
        return []
    if names[0] == "var":
        if scope.caller is None or len(steps) > 2 or steps[1][1]:
            return []
        return targets(member(member(scope.call, "expressions"), names[1]), scope.caller, depth + 1)
    if names[0] == "module":
        if len(steps) != 3 or steps[2][1]:
            return []
        inside = scope.inside(*steps[1])
        output = member(member(inside.configuration, "outputs"), names[2])
        return targets(member(output, "expression"), inside, depth + 1)
    length = 3 if names[0] == "data" else 2
    address = ".".join(map("".join, steps[:length]))
    attribute = ".".join(names[length:])
    return [(scope.prefix + address + ("" if attribute else key), attribute)]
