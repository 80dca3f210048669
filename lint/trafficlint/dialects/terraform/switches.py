"""Tell what a root module's variables turn off, by evaluating it again with them unknown."""

from collections.abc import Callable
from functools import cache

from trafficlint.dialects.terraform.scope import Module
from trafficlint.dialects.terraform.unknowns import name_of, variables_in
from trafficlint.dialects.terraform.values import Value


class Switches:
    """`open_root` makes the root module anew, given which of its variables are unknown."""

    def __init__(self, open_root: Callable[[Callable[[str], bool]], Module]) -> None:
        def root_with_unknown(names: frozenset[str] | None) -> Module:
            return open_root(lambda name: names is None or name in names)

        self._root = cache(root_with_unknown)

    def reopened(self, module: Module, variables: list[str] | None = None) -> Module | None:
        """The same call of a module when these variables are unknown. By default, all are."""
        same = self._root(None if variables is None else frozenset(variables))
        for call in module.callers:
            calls = (each for each in same.instances(call.block) if each.key in (call.key, None))
            called = next((each.called for each in calls), None)
            if called is None:
                return None
            same = called
        return same


def switches_of(amount: Value | None) -> list[str]:
    """The variables that a reopened block's `count` or `for_each` depends on."""
    return variables_in(name_of(amount)) if amount else []
