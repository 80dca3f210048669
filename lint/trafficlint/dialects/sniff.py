"""Decide from a name and raw bytes, without parsing, whether a file could be ours, and whose."""

import os
from functools import cache, partial

from trafficlint.dialects.dialect import Dialect, Patterns, matches, syntax_among
from trafficlint.dialects.registry import DIALECTS
from trafficlint.dialects.unread import FORM_HINT, OTHER_FILES
from trafficlint.kinds import READ_KINDS
from trafficlint.model.resource import Resource
from trafficlint.source import SHELL, Source, Syntax, data_syntax, has_shebang

_FILES = {name: syntax for dialect in DIALECTS for name, syntax in dialect.files.items()}
_ALL_FILES = OTHER_FILES | _FILES
# None for a name that no dialect reads. A file with no suffix may be a script.
syntax_by_name = partial(syntax_among, _FILES)
_KIND_NAMES = [*READ_KINDS]
_NOT_PLAIN_UTF8 = r"\x00|\A[\xef\xfe\xff]"


@cache
def _loose_hint() -> str:
    return "|".join(each.loose_hint() for each in DIALECTS if each.loose_hint)


def _hint_for(kind: type[Resource]) -> str:
    return "|".join(dict.fromkeys(filter(None, (dialect.hint(kind) for dialect in DIALECTS))))


@cache
def _hints() -> Patterns:
    return Patterns(*map(_hint_for, READ_KINDS.values()))


def all_hints() -> Patterns:
    """Two patterns: of all that a dialect may follow, and of the forms that are not read."""
    leads = (each.lead_hint for each in DIALECTS if each.lead_hint)
    followed = [*map(_hint_for, READ_KINDS.values()), _loose_hint(), *leads, _NOT_PLAIN_UTF8]
    return Patterns("|".join(followed), FORM_HINT)


def hinted_kinds(data: bytes) -> list[str]:
    """The UTF-8 text cannot define a resource of any other kind."""
    found = _hints().found_in(data)
    return [_KIND_NAMES[index] for index in found] if found else []


def may_nearly_hold(data: bytes) -> bool:
    """Whether a file with no kind's hint is still worth reading when it is the one checked."""
    return matches(_loose_hint(), data)


def may_define(path: str) -> bool:
    """Whether a file of this name may define a resource, even in a form that is not read."""
    return syntax_among(_ALL_FILES, path) is not None


def syntax_of(path: str, head: bytes) -> Syntax:
    """Where the name does not tell, the first line does."""
    syntax = syntax_by_name(path)
    if syntax is None or (syntax is SHELL and "." not in os.path.basename(path)):
        return SHELL if has_shebang(head) else data_syntax(head)
    return syntax


def source_of(path: str, text: str) -> Source:
    return Source(path, text, syntax_of(path, text[:200].encode(errors="replace")))


def dialect_of(path: str, syntax: Syntax, head: bytes) -> Dialect:
    return next(dialect for dialect in DIALECTS if dialect.claims(path, syntax, head))
