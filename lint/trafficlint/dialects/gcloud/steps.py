"""What one command does to one resource."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple, TypeAlias

from trafficlint.dialects.gcloud.place import Branches, Place
from trafficlint.finding import Finding
from trafficlint.model.resource import Resource
from trafficlint.source import Span
from trafficlint.tree import REST, Node, Unknown

Path: TypeAlias = tuple[str, ...]
# The backends of a service that the script creates and leaves empty.
ADDED_ELSEWHERE = Unknown.named("backends added elsewhere", optional=True)


class Operation(Enum):
    CREATE = "create"
    # Sets every field, whether or not the resource exists.
    REPLACE = "replace"
    # The same, from a file that the script does not write; that file is the definition.
    HAND_OVER = "hand over"
    UPDATE = "update"
    # Changes a list, in a way that depends on what it holds.
    EDIT = "edit"
    PAUSE = "pause"
    RESUME = "resume"
    DELETE = "delete"


# The verbs that set no field.
SWITCHED = {"pause": Operation.PAUSE, "resume": Operation.RESUME, "delete": Operation.DELETE}


class Edited(NamedTuple):
    """A resource's tree after an edit."""

    node: Node
    # Why gcloud refuses it, if the tree is all that the resource holds.
    refusal: Finding | None = None
    notes: Sequence[Finding] = ()
    # Google refuses this state, whatever a later command makes of it.
    is_invalid: bool = False
    # It adds what is there already.
    is_repeated: bool = False


ListEdit: TypeAlias = Callable[[Node], Edited]


class Step(NamedTuple):
    """`resource` holds only what the command sets. A path in `mask` that it lacks is cleared."""

    operation: Operation
    resource: Resource
    place: Place
    at: Span
    # The command with the resource's name, and a digest of all that it is given.
    title: str
    digest: str
    mask: Sequence[Path] = ()
    edit: ListEdit | None = None
    # An import of a text that does not come from the live resource.
    overwrites: bool = False

    @property
    def branches(self) -> Branches:
        return self.place.branches

    def applied_to(self, node: Node) -> Edited:
        """A resource's tree after an update or an edit."""
        if self.edit is None:
            for path in self.mask:
                node = _with(node, path, self.resource.node)
            return Edited(node)
        edited = self.edit(node)
        # A script that guards an addition, or lets it fail, expects that it may be there already.
        may_fail = self.place.is_tested or any(fork.is_guard for fork in self.branches)
        return edited._replace(node=node) if edited.is_repeated and may_fail else edited


def _with(node: Node, path: Path, patch: Node) -> Node:
    """A copy of `node` with the value that `patch` has at the path."""
    if not path:
        return patch
    key = path[0]
    fields = {REST: node[key]} if node.unknown else {**node.entries}
    child = _with(node[key], path[1:], patch[key])
    if child.absent or (child.value == {} and path[1:]):
        fields.pop(key, None)
    else:
        fields[key] = child
    return (patch if node.absent else node).holding(fields)


class Wait(NamedTuple):
    """`seconds` is infinite where the script does not show how long it takes."""

    seconds: float
    branches: Branches


def can_coincide(one: Branches, other: Branches) -> bool:
    """Whether some run passes both places."""
    return all(fork not in other or arms & other[fork] for fork, arms in one.items())


def implies(one: Branches, other: Branches) -> bool:
    """Whether every run that passes one place also passes the other."""
    return all(fork in one and one[fork] <= arms for fork, arms in other.items())
