"""Users' regexes and path templates, both run by RE2 as Google runs them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import re2

_VARIABLE = r"\{([^{}=]*)(?:=([^{}]*))?\}"
_TEMPLATE_TOKEN = _VARIABLE + r"|\*\*?|[^{}*]+|[{}]"
_TEMPLATE_OPERATOR = r"\{[^{}]*\}|\*\*?|[{}]"
GLOBS = {"*": "[^/]+", "**": ".*"}
_QUIET = re2.Options()
_QUIET.log_errors = False


@lru_cache(maxsize=32768)
def _compile(pattern: str) -> Any:
    try:
        return re2.compile(pattern, _QUIET)
    except re2.error as error:
        return error.args[0].decode(errors="replace")


def regex_errors(patterns: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each pattern that RE2 cannot parse, with its reason. Parsing is far faster than compiling."""
    parsed = re2.Set.FullMatchSet(_QUIET)
    for pattern in patterns:
        try:
            parsed.Add(pattern)
        except re2.error:
            yield pattern, _compile(pattern)


def regex(pattern: str) -> Any | None:
    """The compiled pattern, or None if RE2 refuses it."""
    compiled = _compile(pattern)
    return None if isinstance(compiled, str) else compiled


class NoGroup(NamedTuple):
    """An escape in a substitution that stands for no group of the pattern."""

    escape: str
    is_reference: bool


def substitution_parts(substitution: str, compiled: Any) -> list[str | int | NoGroup]:
    r"""Literal text, and the number of the group for each `\1` or `\g<name>`."""
    parts: list[str | int | NoGroup] = []
    for token in re.finditer(r"\\(?:([0-9])|g<(\w{1,64})>|.?)|[^\\]+", substitution, re.ASCII):
        group = token[1] or token[2]
        if token[0] == "\\\\" or token[0][0] != "\\":
            parts.append(token[0].removeprefix("\\"))
        elif group in compiled.groupindex:
            parts.append(compiled.groupindex[group])
        elif group and group.isdigit() and int(group) <= compiled.groups:
            parts.append(int(group))
        else:
            parts.append(NoGroup(token[0], is_reference=bool(group)))
    return parts


class TemplatePart(NamedTuple):
    """`pieces` are `*`, `**` and literal text. `variable` is None outside braces."""

    variable: str | None
    pieces: tuple[str, ...]


@lru_cache(maxsize=4096)
def template_parts(template: str) -> tuple[TemplatePart, ...]:
    """Cut up a path template without judging it. A stray brace is a literal piece."""
    parts = []
    for token in re.finditer(_TEMPLATE_TOKEN, template):
        variable, glob = token.groups()
        glob = "*" if glob is None else glob
        body = token[0] if variable is None else glob
        parts.append(TemplatePart(variable, tuple(re.findall(r"\*\*?|[^*]+", body))))
    return tuple(parts)


def template_variables(template: str) -> list[str]:
    return [name for name, _ in re.findall(_VARIABLE, template)]


def template_operators(template: str) -> tuple[str, ...]:
    """The variables, wildcards and stray braces, as written."""
    return tuple(re.findall(_TEMPLATE_OPERATOR, template))


@lru_cache(maxsize=4096)
def template_regex(template: str) -> str:
    """A regex with one group for each variable."""
    text = ""
    for variable, pieces in template_parts(template):
        body = "".join(GLOBS.get(piece) or re2.escape(piece) for piece in pieces)
        text += body if variable is None else f"({body})"
    return text


def template_captures(template: str, path: str) -> dict[str, str] | None:
    """Each variable's value, or None if the path does not fit."""
    compiled = regex(template_regex(template))
    match = compiled and compiled.fullmatch(path)
    if match is None:
        return None
    return dict(zip(template_variables(template), match.groups(), strict=True))
