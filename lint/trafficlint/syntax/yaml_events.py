"""The events of ruamel's two parsers, as plain tuples.

Making ruamel's event objects takes three Python calls each, which is a third of the time to read a
file. The C parser finds their classes by name in its module, so while it runs, functions with the
same parameters stand in for them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

from trafficlint.imports import deferred
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.yaml_scalars import new_yaml_1_1

SCALAR, MAPPING, LIST, ALIAS, END = "scalar", "mapping", "list", "alias", "end"
DOCUMENT = "document"
# The C parser imports these for their classes, and they import all the rest of ruamel.
_PYTHON_MODULES = (
    "composer constructor emitter error events nodes parser reader representer scanner serializer"
    " tokens"
)
# Its kind, start, end, text, style, anchor and tag. A style is true for quotes or brackets.
Event = tuple[str, int, int, str, object, str | None, str | None]
# Gives None after the last. The events around a document hold only their kind.
NextEvent = Callable[[], Any]


def _scalar(anchor: Any, tag: Any, _: Any, text: str, start: Any, end: Any, style: Any) -> Event:
    return SCALAR, start.index, end.index, text, style, anchor, tag


def _mapping(anchor: Any, tag: Any, _: Any, start: Any, end: Any, is_flow: bool) -> Event:
    return MAPPING, start.index, end.index, "", is_flow, anchor, tag


def _list(anchor: Any, tag: Any, _: Any, start: Any, end: Any, is_flow: bool) -> Event:
    return LIST, start.index, end.index, "", is_flow, anchor, tag


def _end(_: Any, end: Any) -> Event:
    return END, 0, end.index, "", None, None, None


def _alias(anchor: str, start: Any, end: Any) -> Event:
    return ALIAS, start.index, end.index, "", None, anchor, None


_STAND_INS: dict[str, Callable[..., Any]] = {
    "ScalarEvent": _scalar,
    "MappingStartEvent": _mapping,
    "SequenceStartEvent": _list,
    "MappingEndEvent": _end,
    "SequenceEndEvent": _end,
    "AliasEvent": _alias,
    "DocumentStartEvent": lambda *_: (DOCUMENT,),
    **dict.fromkeys(("DocumentEndEvent", "StreamStartEvent", "StreamEndEvent"), lambda *_: (None,)),
}


@cache
def c_parser() -> ModuleType | None:
    """None where it is not installed. The rest of ruamel would be a seventh of a short run."""
    try:
        with deferred(*(f"ruamel.yaml.{name}" for name in _PYTHON_MODULES.split())):
            return import_module("_ruamel_yaml")
    except ImportError:
        return None


def error_class() -> type[Exception]:
    """What either parser raises. An `except` calls this only once something has gone wrong."""
    from ruamel.yaml.error import YAMLError

    return YAMLError


@contextmanager
def c_events(text: str) -> Iterator[NextEvent]:
    names = vars(c_parser())
    classes = {name: names[name] for name in _STAND_INS}
    names.update(_STAND_INS)
    try:
        yield names["CParser"](text).get_event
    finally:
        names.update(classes)


def python_events(text: str) -> NextEvent:
    """From the parser that gcloud runs, which is many times slower."""
    return partial(next, _python_events(text), None)


def _python_events(text: str) -> Iterator[Any]:
    offset = 0
    try:
        for event in new_yaml_1_1().parse(text):
            offset = event.end_mark.index
            yield _converted(event)
    except (ValueError, OverflowError, AssertionError):
        # It does not check the number in `"\UFFFFFFFF"` or `%YAML 1.3`.
        raise ParseError("an escape or a YAML version is out of range", offset) from None


def _converted(event: Any) -> Any:
    make, marks = _STAND_INS[type(event).__name__], (event.start_mark, event.end_mark)
    if make is _scalar:
        # An escaped surrogate pair arrives in halves.
        text = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return make(event.anchor, event.tag, event.implicit, text, *marks, event.style)
    if make in (_mapping, _list):
        return make(event.anchor, event.tag, event.implicit, *marks, event.flow_style)
    return make(event.anchor, *marks) if make is _alias else make(*marks)
