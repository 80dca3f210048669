"""Import a library without the modules that it asks for and a run seldom needs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)

        def call(*arguments: object, **keywords: object) -> Any:
            self.withdraw()
            return getattr(import_module(self.__name__), name)(*arguments, **keywords)

        return call

    def withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]


@contextmanager
def deferred(*modules: str, **substitutes: object) -> Iterator[None]:
    """What imports these meanwhile gets stand-ins, which import them when a name is called.

    So each name is a function, which serves only code that calls it. `substitutes` are for the
    names that are called at once.
    """
    stand_ins = {name: _StandIn(name) for name in modules if name not in sys.modules}
    for stand_in in stand_ins.values():
        vars(stand_in).update(substitutes)
    sys.modules.update(stand_ins)
    try:
        yield
    finally:
        for stand_in in stand_ins.values():
            stand_in.withdraw()
