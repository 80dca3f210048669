"""Find the definitions in a file that no dialect has read."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from trafficlint.dialects.dialect import matches, offsets_of, syntax_among
from trafficlint.dialects.document import NOT_OURS, Document, unread
from trafficlint.dialects.unread import FORM_HINT, OTHER_FILES
from trafficlint.model.resource import Resource
from trafficlint.source import JSON, YAML, Source, Span

if TYPE_CHECKING:
    from trafficlint.dialects.unread.forms import UnreadForm

# A SARIF, JSON or Code Quality report quotes the commands and pages that it is about.
_REPORT = r'\A\s*(?:\{\s*"(?:\$schema": *"[^"]*sarif|findings")|\[\s*\{\s*"description")'
_TESTS = r"[._-](test|spec)\.\w+$|^test_.*\.py$|\.d\.ts$"
# What comes before the words on a line that only talks about them.
_TALK = (
    r"\s*(?:#|//|/?\*|<!--|::|(?i:rem)\s)|.*\s(?:#|//)\s"
    r"|.*\b(?:echo|[pP]rint\w*|Write-\w+|(?:console|log\w*)\.\w+|\w*Error)\b"
    r"|.*\b(?:function|def) +$"
)
_MOST_DEFINITIONS = 1000


@lru_cache(maxsize=256)
def _forms_for(suffixes: str) -> tuple[list["UnreadForm"], str]:
    from trafficlint.dialects.unread.forms import FORMS

    forms = [form for form in FORMS if re.search(form.names, suffixes)]
    return forms, "|".join(form.pattern for form in forms)


def _definitions(source: Source, data: bytes, form: "UnreadForm") -> Iterator[Span]:
    if not matches(form.needs, data):
        return
    for start, end in offsets_of(form.pattern, source.text, _MOST_DEFINITIONS):
        line = source.line_span(source.position(start)[0])
        is_correct = re.fullmatch(form.correct, source.text[start:end])
        if is_correct or re.match(_TALK, source.text[line.start : start][:400]):
            continue
        if not (form.unless and re.search(form.unless, form.text_at(source, start))):
            text = source.text[start:end]
            indent = len(text) - len(text.lstrip(" \t-{,"))
            yield Span(source, start + indent, min(end, line.end))


def forms_in(path: str, data: bytes) -> list["UnreadForm"]:
    """Those that a file of this name may have. Empty if its text has none of them."""
    if not matches(FORM_HINT, data) or matches(_REPORT, data[:200]):
        return []
    name = os.path.basename(path).lower()
    forms, any_form = _forms_for("." + name.partition(".")[2])
    return forms if matches(any_form, data) and not re.search(_TESTS, name) else []


def unread_in(
    path: str,
    data: bytes,
    is_defined: Callable[[type[Resource]], bool],
    neighbours: Callable[[], Iterable[bytes]],
) -> Document:
    """`data` is the file as UTF-8, and `neighbours` gives those of its folder."""
    if not (forms := forms_in(path, data)):
        return NOT_OURS
    syntax = syntax_among(OTHER_FILES | {".json": JSON}, path) or YAML
    source = Source(path, data.decode(errors="replace"), syntax)
    found: list[tuple[Span, UnreadForm]] = []
    for form in forms:
        spans = [*_definitions(source, data, form)]
        if not spans or any(map(is_defined, form.unless_defined)):
            continue
        is_placed = not form.beside or any(matches(form.beside, text) for text in neighbours())
        if is_placed or any(map(is_defined, form.or_defined)):
            found += ((span, form) for span in spans)
    if not found:
        return NOT_OURS
    at, form = min(found, key=lambda pair: pair[0].start)
    extents = dict.fromkeys(each.text_at(source, span.start) for span, each in found)
    document = unread(at, form.title, form.help, "\n".join(extents))
    if form.sample and all(re.search(form.sample, extent) for extent in extents):
        return document._replace(findings=(), skipped="is a provider's sample, which is not read")
    return document
