"""The keys and values that the schemas allow under the cursor."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from trafficlint.dialects.sniff import syntax_by_name
from trafficlint.lsp.cursor import Segment, trail
from trafficlint.lsp.repair import Slot, slot_at
from trafficlint.model.resource import Resource
from trafficlint.shape.schema import Shape, load_schema
from trafficlint.source import DATA, JSON, Span
from trafficlint.workspace.workspace import Workspace


class Suggestion(NamedTuple):
    label: str
    is_key: bool
    # What takes the place of `span`.
    text: str
    span: Span
    type: str = ""
    description: str = ""


class _Word(NamedTuple):
    """`span` starts after any opening quote, and ends after any closing one."""

    span: Span
    quote: str

    @property
    def token(self) -> Span:
        return self.span._replace(start=self.span.start - len(self.quote))

    def written(self, text: str, *, needs_quotes: bool) -> str:
        return f'"{text}"' if needs_quotes and not self.quote else text + self.quote


def _word_at(cursor: Span) -> _Word:
    text, start, end = cursor.source.text, cursor.start, cursor.start
    while re.match(r"\w", text[start - 1 : start]):
        start -= 1
    while re.fullmatch(r"\w", text[end : end + 1]):
        end += 1
    before = text[start - 1 : start]
    quote = before if before in "'\"" else ""
    if text.startswith(quote, end):
        end += len(quote)
    return _Word(Span(cursor.source, start, end), quote)


def suggestions(workspace: Workspace, cursor: Span) -> list[Suggestion]:
    path, word = cursor.source.path, _word_at(cursor)
    syntax = syntax_by_name(path)
    if workspace.config.excludes(path):
        return []
    # A tool's own files have values that its schema, if it has one, does not list.
    found: list[Suggestion] = []
    for resource in workspace.resources():
        traits = resource.origin.traits
        if syntax not in DATA or traits.fills_defaults or traits.is_flags:
            found += _values_in(resource, cursor, word)
    if found or syntax not in DATA:
        return [*dict.fromkeys(found)]
    as_json = syntax is JSON
    slot = slot_at(word.token, as_json=as_json)
    if slot is None:
        return []
    shape = _shape_at(slot.schema, slot.steps)
    # A word that starts a line of YAML reads as a key, but may as well be a value.
    if slot.is_key and shape.type == "object":
        return [*_keys(slot, shape, word, as_json)]
    return _values(shape, word, as_json)


def _values_in(resource: Resource, cursor: Span, word: _Word) -> list[Suggestion]:
    """Terraform and scripts have their own tools for names, but those do not know the values."""
    steps = trail(resource.node, cursor)
    shape = _shape_at(resource.kind, steps)
    if not shape.choices:
        return []
    value = steps[-1][1]
    is_the_word = word.token.start <= value.start <= word.span.start and value.end <= word.span.end
    return _values(shape, word, as_json=False) if is_the_word else []


def _shape_at(schema_name: str, steps: list[Segment]) -> Shape:
    """Under a key that the schema lacks, one that allows nothing."""
    schema = load_schema(schema_name)
    shape = schema.root
    for name, _ in steps:
        field = shape.fields.get(shape.aliases.get(name, name)) if name else None
        shape = field or shape.item or schema.shape({})
    return shape


def _keys(slot: Slot, shape: Shape, word: _Word, as_json: bool) -> Iterator[Suggestion]:
    mapping = slot.steps[-1][1] if slot.steps else slot.root
    taken = {shape.aliases.get(key, key) for key in mapping.fields}
    # The Tasks API also takes snake_case; keep to the one that the file uses.
    written = (*slot.root.fields, *mapping.fields)
    aliases = load_schema(slot.schema).root.aliases | shape.aliases
    is_snake = any(key in aliases for key in written)
    spellings = {name: alias for alias, name in shape.aliases.items() if is_snake}
    has_colon = word.span.source.text[word.span.end :].lstrip(" \t").startswith(":")
    for name, field in shape.fields.items():
        if name in taken or shape.is_output_only(name):
            continue
        label = spellings.get(name, name)
        opens_block = field.type in ("object", "array") and not as_json
        text = word.written(label, needs_quotes=as_json)
        if not has_colon:
            text += ":" if opens_block else ": "
        description = field.keywords.get("description", "")
        yield Suggestion(label, True, text, word.span, field.type, description)


def _values(shape: Shape, word: _Word, as_json: bool) -> list[Suggestion]:
    if shape.type == "boolean":
        flags = () if word.quote else ("true", "false")
        return [Suggestion(flag, False, flag, word.span) for flag in flags]
    return [
        Suggestion(choice, False, word.written(choice, needs_quotes=as_json), word.span)
        for choice in shape.real_choices
    ]
