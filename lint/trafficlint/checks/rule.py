"""The shape of a rule: a pure function named after its page, and the kinds that it reads."""

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, NamedTuple

from trafficlint.finding import Finding
from trafficlint.model.project import Project
from trafficlint.model.resource import Resource

Check = Callable[[Any, Project], Iterable[Finding]]


class Rule(NamedTuple):
    name: str
    kinds: tuple[type[Resource], ...]
    check: Check
    # The routes in which a rule for URL maps finds the same mistake.
    also_for: type[Resource] | None


def rule(*kinds: type[Resource], also_for: type[Resource] | None = None) -> Callable[[Check], Rule]:
    """Make `def too_many_lb_policies(service, project)` the rule too-many-lb-policies."""
    return lambda check: Rule(check.__name__.replace("_", "-"), kinds, check, also_for)


def rules_in(*modules: ModuleType) -> list[Rule]:
    members = (member for module in modules for member in vars(module).values())
    return [*dict.fromkeys(member for member in members if isinstance(member, Rule))]
