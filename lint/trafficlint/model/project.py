"""The resources that can see each other, and how a reference finds its target among them."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar

from trafficlint.model.nearest import Neighbourhood
from trafficlint.model.reference import Reference, has_project_number, reference_in
from trafficlint.model.resource import Resource
from trafficlint.sequences import grouped
from trafficlint.source import Span
from trafficlint.tree import Node, Text

R = TypeVar("R", bound=Resource)
K = TypeVar("K")
V = TypeVar("V")
# Gives at least those resources of a kind whose files mention a name; all of them for None.
Search = Callable[[type[Resource], str | None], Iterable[Resource]]

# What an index holds for one resource: items, each under a text that its file has.
Keyed = Iterable[tuple[Text | None, Any]]

# Searching by name spares parsing unrelated files, until so many are asked for that it is dearer.
_SEARCHES_BEFORE_LOADING_ALL = 24
# A search gives all that is already read, so going through this many counts as another.
_RESOURCES_PER_SEARCH = 100


def per_project(function: Callable[[K, "Project"], V]) -> Callable[[K, "Project"], V]:
    """Work out `function(subject, project)` once for each subject."""

    @wraps(function)
    def remembered(subject: K, project: "Project") -> V:
        key = function, subject
        if key not in project.memo:
            project.memo[key] = function(subject, project)
        value: V = project.memo[key]
        return value

    return remembered


def once_per_project(function: Callable[["Project"], V]) -> Callable[["Project"], V]:
    """Work out `function(project)` once."""
    return lambda project: project.remember(function, lambda: function(project))


class Project:
    """Files are read only when a question needs them."""

    def __init__(
        self, search: Search, import_of: Callable[[Resource], Span | None] = lambda resource: None
    ) -> None:
        # Finds the command in a script that imports a resource's file.
        self.import_of = import_of
        self._search = search
        self._searches: Counter[type[Resource]] = Counter()
        self._all: dict[type[Resource], list[Any]] = {}
        self.memo: dict[object, Any] = {}

    @staticmethod
    def of(resources: Iterable[Resource]) -> "Project":
        everything = list(resources)
        return Project(lambda kind, name: everything)

    def remember(self, key: object, work_out: Callable[[], V]) -> V:
        if key not in self.memo:
            self.memo[key] = work_out()
        value: V = self.memo[key]
        return value

    def all(self, kind: type[R]) -> list[R]:
        if kind not in self._all:
            self._all[kind] = [r for r in self._search(kind, None) if isinstance(r, kind)]
        return self._all[kind]

    def mentioning(self, kind: type[R], name: Text) -> list[R] | None:
        """At least those whose files hold the text. None when it is better to index them all."""
        self._searches[kind] += 1
        too_many = self._searches[kind] > _SEARCHES_BEFORE_LOADING_ALL
        if too_many or kind in self._all or not isinstance(name, str):
            return None
        found = [r for r in self._search(kind, name) if isinstance(r, kind)]
        self._searches[kind] += len(found) // _RESOURCES_PER_SEARCH
        return found

    def _look_up(self, kind: type[R], text: Text, keyed: Callable[[R], Keyed]) -> list[Any]:
        if (few := self.mentioning(kind, text)) is not None:
            return [item for each in few for key, item in keyed(each) if key == text]
        pairs = (pair for each in self.all(kind) for pair in keyed(each))
        return self.remember((keyed, kind), lambda: grouped(pairs)).get(text, [])

    def named(self, kind: type[R], name: Text) -> list[R]:
        return self.remember(("named", kind, name), lambda: self._look_up(kind, name, _names))

    def claiming(self, kind: type[R], value: Text) -> list[R]:
        return self._look_up(kind, value, _claims)

    def resolve(self, node: Node, kind: type[R], holder: Resource) -> R | None:
        """The one resource that `holder` names in `node`. A tie is unknown, so it gives None."""
        reference = reference_in(node)
        if reference.name is None or reference.collection not in (None, *kind.collections):
            return None
        if not self.named(kind, reference.name):
            return None
        if reference.project and has_project_number(node):
            reference = reference._replace(project=None)
        reference = reference.completed_by(Reference(project=holder.identity.project))
        return self.find(reference, kind, holder)

    def find(self, reference: Reference, kind: type[R], holder: Resource) -> R | None:
        """The resource that fits the reference and is nearest to `holder`. None for a tie."""
        named = self.named(kind, reference.name) if reference.name is not None else []
        namesakes = self.remember((kind, reference.name), lambda: Neighbourhood.of(named))
        nearest = namesakes.nearest(reference, holder)
        return nearest[0] if len(nearest) == 1 else None

    def referrers(self, target: Resource, kind: type[R]) -> list[tuple[R, Node]]:
        """The resources of a kind that name `target`, each with the field that does."""
        name = target.identity.name
        if name is None or self._all.get(kind) == []:
            return []

        def by_target() -> dict[Resource | None, list[tuple[R, Node]]]:
            return grouped(
                (self.resolve(node, wanted, holder), (holder, node))
                for holder, node, wanted in self._look_up(kind, name, _mentions)
                if isinstance(target, wanted)
            )

        # One pass serves every namesake, such as the map "web" in each of many folders.
        return self.remember(("referrers", kind, type(target), name), by_target).get(target, [])


def _names(resource: Resource) -> Keyed:
    return [(resource.identity.name, resource)]


def _claims(resource: Resource) -> Keyed:
    return [(value, resource) for value in dict.fromkeys(resource.claims)]


def _mentions(resource: Resource) -> Keyed:
    """Each item is the resource, its field, and the kind that the field may name."""
    return ((reference_in(at).name, (resource, at, kind)) for at, kind in resource.references())
