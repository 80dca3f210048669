"""Choose among namesakes, such as staging's and production's: the nearest one is meant."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Generic, TypeVar

from trafficlint.model.reference import Reference
from trafficlint.model.resource import Resource
from trafficlint.sequences import all_least

T = TypeVar("T")
R = TypeVar("R", bound=Resource)
# A Terraform root, or "" for any, with a file or a folder.
Scope = tuple[str, str]


class Neighbourhood(Generic[T]):
    """Items by where their resources are, so that a search passes over the distant ones."""

    def __init__(self, items: Iterable[tuple[Resource, T]]) -> None:
        # By scope and then by project, each with how many folders down it is.
        self._index: dict[Scope, dict[str | None, list[tuple[int, Resource, T]]]] = {}
        for resource, item in items:
            for scope, depth in (*_scopes(resource.path, resource.origin.root), *_set_in(resource)):
                by_project = self._index.setdefault(scope, {})
                by_project.setdefault(resource.identity.project, []).append((depth, resource, item))

    @staticmethod
    def of(resources: Iterable[R]) -> "Neighbourhood[R]":
        return Neighbourhood((each, each) for each in resources)

    def nearest(self, wanted: Reference | None, to: Resource) -> list[T]:
        """Those that fit in the same file, else in the nearest folder. Any fits None."""
        for scope, _ in _scopes(to.path, to.origin.root):
            by_project = self._index.get(scope, {})
            projects = (wanted.project, None) if wanted and wanted.project else by_project
            fitting = [
                (depth, item)
                for project in projects
                for depth, resource, item in by_project.get(project, ())
                if wanted is None or wanted.agrees_with(resource.identity)
                if to.can_coexist_with(resource)
            ]
            if fitting:
                return [item for _, item in all_least(fitting, lambda pair: pair[0])]
        return []


def distance(origin: str, other: str) -> tuple[int, int]:
    """Folders up, then folders down, from one file to another. It orders a few without an index."""
    if origin == other:
        return -1, 0
    here, there = _folders(origin), _folders(other)
    shared = sum(1 for _ in takewhile(bool, map(str.__eq__, here, there)))
    return len(here) - shared, len(there) - shared


@lru_cache(maxsize=4096)
def _folders(path: str) -> list[str]:
    return os.path.dirname(path).split(os.sep)


@lru_cache(maxsize=4096)
def _scopes(path: str, root: str) -> list[tuple[Scope, int]]:
    """The file, then each folder above it: within its Terraform root, and then in any.

    The root comes first because one module, called from two roots, gives twins in one file.
    """
    folders = _folders(path)
    above = [os.sep.join([*folders[:size], ""]) for size in range(len(folders), -1, -1)]
    roots = (root, "") if root else ("",)
    return [((each, place), depth) for each in roots for depth, place in enumerate([path, *above])]


def _set_in(resource: Resource) -> Iterator[tuple[Scope, int]]:
    """The folders that hold its environment's file but not its module. It comes first in those."""
    environment = resource.origin.environment
    if environment and environment.path:
        module = os.path.join(environment.module, "")
        for (_, folder), _ in _scopes(environment.path, "")[1:]:
            if not module.startswith(folder):
                yield ("", folder), 0
