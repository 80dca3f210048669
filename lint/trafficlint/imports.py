"""Import a library's binary without the Python modules that it asks for and a run seldom needs."""

import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from types import ModuleType
from typing import Any


class _Deferred(ModuleType):
    """Stands for a module, which is imported when something of it is called."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *arguments: getattr(import_module(self.__name__), name)(*arguments)


def import_without(library: str, modules: Iterable[str], **substitutes: object) -> ModuleType:
    """`substitutes` are for the names that the library calls while it is being imported."""
    deferred = {name: _Deferred(name) for name in modules if name not in sys.modules}
    for module in deferred.values():
        vars(module).update(substitutes)
    sys.modules.update(deferred)
    try:
        return import_module(library)
    finally:
        for name in deferred:
            del sys.modules[name]
