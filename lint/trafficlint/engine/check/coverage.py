"""Say what could not be checked, so that a clean report claims no more than it should."""

from collections.abc import Hashable, Iterable, Iterator

from trafficlint.dialects.document import Document
from trafficlint.kinds.backend_service import BackendService
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import Resource
from trafficlint.sequences import grouped
from trafficlint.wording import quote, series, var_hint

# Why a backend service is not checked, said of one and of several.
_MISSING = "is not in this project", "are not in this project"
_AMBIGUOUS = "is defined more than once", "are defined more than once"
_BRANCHING = "varies with its script's branches", "vary with a script's branches"
_NO_PLATFORM, _UNKNOWN_VALUE = "no platform", "unknown value"
# One of those causes, and the name of what it leaves unchecked.
Gap = tuple[Hashable, str]


def gaps_in(document: Document, project: Project) -> list[Gap]:
    gaps = [gap for resource in document.resources for gap in _gaps_of(resource, project)]
    return gaps if document.skipped else gaps + [(_UNKNOWN_VALUE, n) for n in document.unknowns]


def _gaps_of(resource: Resource, project: Project) -> Iterator[Gap]:
    if resource.is_route_table:
        from trafficlint.platforms.placement import lacks_platform

        if lacks_platform(resource, project):
            yield _NO_PLATFORM, resource.title
    for node in resource.services:
        name, collection, *_ = reference_in(node)
        if not isinstance(name, str) or collection != "backendServices":
            continue
        if project.resolve(node, BackendService, resource) is None:
            yield _why_unresolved(project.named(BackendService, name)), quote(name)


def _why_unresolved(twins: list[BackendService]) -> tuple[str, str]:
    if len(twins) < 2:
        return _MISSING
    is_one = all(each.origin.branches and each.path == twins[0].path for each in twins)
    return _BRANCHING if is_one else _AMBIGUOUS


def sentences_about(gaps: Iterable[Gap]) -> Iterator[str]:
    by_cause = grouped(dict.fromkeys(gaps))
    for one, many in (_MISSING, _AMBIGUOUS, _BRANCHING):
        if names := by_cause.get((one, many)):
            noun, verb = ("service", one) if len(names) == 1 else ("services", many)
            yield f"backend {noun} {series(names, most=4)} {verb}"
    if maps := by_cause.get(_NO_PLATFORM):
        yield f"what only some platforms refuse, for {series(maps, most=3)} (see --platform)"
    if holes := by_cause.get(_UNKNOWN_VALUE):
        yield f"values that depend on {series(holes, most=4)}{var_hint(holes)}"
