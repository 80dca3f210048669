"""The rules. Each group lists its own, and is imported when one of its kinds turns up."""

from functools import cache
from importlib import import_module

from trafficlint.checks.rule import Rule
from trafficlint.kinds import KINDS


@cache
def rules_for(kind: str) -> list[Rule]:
    declared = KINDS[kind]
    groups = (import_module(f"{__name__}.{group}") for group in declared.rule_groups)
    rules = (rule for group in groups for rule in group.RULES)
    return sorted((r for r in rules if issubclass(declared, r.kinds)), key=lambda r: r.name)
