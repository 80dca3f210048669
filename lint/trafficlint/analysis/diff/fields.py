"""Compare two trees of settings field by field, with defaults in place of what is left out."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from trafficlint.analysis.diff.changes import Change, doubt_between, is_untraced
from trafficlint.analysis.diff.live import WRITE_ONLY, is_filled_in, is_live
from trafficlint.logic import same_text
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import Resource
from trafficlint.routing.effect import Service, seconds_in, unknowns_in
from trafficlint.secrecy import HIDDEN, is_secret_header, redacted
from trafficlint.sequences import grouped
from trafficlint.tree import REST, Node, Text, Unknown
from trafficlint.wording import duration, number

# Field names, and for a list's entry its label in brackets.
FieldPath = tuple[str, ...]
NOT_SET = "not set"
REFERENCES = frozenset(
    "backendService certificateMap clientTlsPolicy edgeSecurityPolicy group healthChecks network "
    "securityPolicy serviceBindings serviceLbPolicy sslCertificates sslPolicy subnetwork target "
    "urlMap".split()
)
_ADDRESS = ("IPAddress",)
_SECRETS = frozenset({"oauth2ClientSecret", "oauth2ClientSecretSha256", "accessKey"})
_HEADER_LISTS = frozenset({"customRequestHeaders", "customResponseHeaders"})
# The first certificate is the one that a client without SNI gets.
_ORDERED = frozenset({"sslCertificates", *_HEADER_LISTS})
_TIMES = frozenset({"baseEjectionTime", "interval", "maxStreamDuration", "ttl"})


class Field(NamedTuple):
    value: object
    is_secret: bool = False


def _label(item: Node, position: int) -> str:
    """Entries that name something are paired by that name, and others by their order."""
    group = reference_in(item["group"])
    if item["group"]:
        return "/".join(str(part) for part in (group.location, group.name) if part)
    header = item["header"]["key"]
    return str(header.value).lower() if header else str(position)


def _leaf(node: Node, name: str) -> object:
    if name == "portRange" and node.text:
        first, _, last = node.text.partition("-")
        return first if first == last else node.text
    return Service(node) if name in REFERENCES else node.value


def flatten(node: Node, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Field]]:
    name, value = path[-1] if path else "", node.value
    if isinstance(value, Unknown) and value.optional:
        yield path, Field(value)
    elif name in _TIMES:
        yield path, Field(seconds_in(node))
    elif isinstance(value, dict):
        for key, child in value.items():
            yield from flatten(child, path if key == REST else (*path, key))
    elif any(item.is_mapping for item in node.items):
        seen: set[str] = set()
        for position, item in enumerate(node.items, 1):
            label = _label(item, position)
            if label in seen:
                label += f" {position}"
            seen.add(label)
            yield from flatten(item, (*path, f"[{label}]"))
    elif node.is_list and name in _HEADER_LISTS and all(item.text for item in node.items):
        lines = (str(item.value).partition(":") for item in node.items)
        by_header = grouped((header.strip().lower(), text.strip()) for header, _, text in lines)
        for header, texts in by_header.items():
            yield (*path, f"[{header}]"), Field((*texts,), is_secret=is_secret_header(header))
    elif node.is_list and value:
        values = [_leaf(item, name) for item in node.items]
        if name not in _ORDERED:
            values.sort(key=repr)
        yield path, Field((*values,), is_secret=name in _HEADER_LISTS)
    elif value not in (None, "", []):
        is_header = path[-2:] == ("header", "value")
        is_secret = is_header and (node.source.private or is_secret_header(path[-3]))
        yield path, Field(_leaf(node, name), is_secret=is_secret or name in _SECRETS)


def values_under(node: Node, keys: Container[str], key: str = "") -> Iterator[Node]:
    """Each field at any depth that has one of these names, or its items if it is a list."""
    value = node.value
    if type(value) is list:
        for item in value:
            yield from values_under(item, keys, key)
    elif type(value) is dict:
        for name, child in value.items():
            if name in keys or type(child.value) in (dict, list):
                yield from values_under(child, keys, name)
    elif key in keys:
        yield node


def dotted(path: FieldPath) -> str:
    """Without the labels of lists' entries, as the tables of defaults have it."""
    return ".".join(part for part in path if not part.startswith("["))


def _text(value: object, path: FieldPath, *, in_full: bool) -> str:
    if isinstance(value, Service):
        name, collection, project, scope, location = value.reference
        place = (project, location or scope, collection) if in_full else ()
        return "/".join(map(str, filter(None, (*place, name))))
    if type(value) is tuple:
        return ", ".join(_text(item, path, in_full=in_full) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and (path[-1] in _TIMES or path[-1].endswith("Sec")):
        return duration(value)
    if value is None:
        return NOT_SET
    return number(value) if type(value) is float else redacted(str(value))


class FieldValues:
    """One side's fields. `rest` stands for those that it leaves out, if no default does."""

    def __init__(
        self, fields: Mapping[FieldPath, Field], defaults: Mapping[str, object], rest: object = None
    ) -> None:
        self.fields = fields
        self.defaults = defaults
        self.rest = rest
        self.blocks = {path[:length] for path in fields for length in range(len(path))}

    def holding(self, fields: Mapping[FieldPath, Field]) -> "FieldValues":
        return FieldValues(fields, self.defaults, self.rest)

    def __getitem__(self, path: FieldPath) -> Field:
        for length in range(len(path), -1, -1):
            field = self.fields.get(path[:length])
            if field and (length == len(path) or isinstance(field.value, Unknown)):
                return field
        return Field(self.rest or self.defaults.get(dotted(path)))

    def shown(self, path: FieldPath, *, hides: bool = False, in_full: bool = False) -> str:
        field = self[path]
        if field.value is not None and hides:
            return HIDDEN
        is_default = path not in self.fields and not isinstance(field.value, Unknown | None)
        return _text(field.value, path, in_full=in_full) + (" (default)" if is_default else "")


def _without_what_google_adds(
    live: FieldValues, defined: FieldValues
) -> tuple[FieldValues, FieldValues]:
    """A live resource and its definition, without the fields in which they differ by nature."""
    kept = {
        path: field
        for path, field in live.fields.items()
        if path in defined.fields
        or not is_filled_in(dotted(path), field.value, has_default=dotted(path) in live.defaults)
    }
    shown = {p: field for p, field in defined.fields.items() if dotted(p) not in WRITE_ONLY}
    address = shown.get(_ADDRESS)
    # A reserved address is given by its name, and shown as its number.
    if address and not re.fullmatch(r"[\d.]+|.*:.*:.*", str(address.value)):
        del shown[_ADDRESS]
        kept.pop(_ADDRESS, None)
    return live.holding(kept), defined.holding(shown)


def _entry(path: FieldPath) -> FieldPath:
    """The entry of a list that a field is in, if the entry is a block with a name."""
    ends = (at for at, part in enumerate(path[:-1], 1) if part[0] == "[" and not part[1].isdigit())
    return path[: next(ends, 0)]


def _unpaired_groups(side: FieldValues, other: FieldValues) -> dict[FieldPath, Text | None]:
    """The name of each backend group that the other side does not list."""
    return {
        path[:-1]: field.value.reference.name
        for path, field in side.fields.items()
        if path[-1:] == ("group",)
        and isinstance(field.value, Service)
        and path[:-1] not in other.blocks
    }


def _may_be_among(name: Text | None, rivals: Iterable[Text | None]) -> list[Unknown]:
    """The unknown name through which a group may be one of the other side's."""
    answers = [same_text(name, rival) for rival in rivals if name and rival]
    return [answer for answer in answers if isinstance(answer, Unknown)][:1]


def field_name(path: FieldPath, spell: Callable[[str], str]) -> str:
    name = ""
    for part in path:
        word = part if part[0] == "[" else f".{spell(part)}"
        # A flag stands for the whole path that leads to it, unless that picks an item of a list.
        name = word if word.startswith(".--") and "[" not in name else name + word
    return name[1:] or "settings"


def field_changes(
    before_and_after: tuple[FieldValues, FieldValues], resources: tuple[Resource, Resource]
) -> Iterator[Change]:
    """Each field is named as the new side's syntax spells it."""
    old, new = before_and_after
    was_live, is_now_live = map(is_live, resources)
    if was_live and not is_now_live:
        old, new = _without_what_google_adds(old, new)
    elif is_now_live and not was_live:
        new, old = _without_what_google_adds(new, old)
    spell = resources[1].origin.spell
    entries = set()
    gone, added = _unpaired_groups(old, new), _unpaired_groups(new, old)
    for path in dict.fromkeys((*old.fields, *new.fields)):
        before, after = old[path], new[path]
        unknowns = [*unknowns_in(before.value)], [*unknowns_in(after.value)]
        if before.value == after.value and not any(map(is_untraced, unknowns[0])):
            continue
        entry = _entry(path)
        if entry and (entry in old.blocks) != (entry in new.blocks):
            if entry not in entries:
                entries.add(entry)
                is_gone = entry in old.blocks
                lacking, own, rivals = (new, gone, added) if is_gone else (old, added, gone)
                # The side that seems to lack the entry may have it under an unknown.
                hiding = [*unknowns_in(lacking[path].value)]
                hiding = hiding or _may_be_among(own.get(entry), rivals.values())
                was, now = ("listed", "not listed") if is_gone else ("not listed", "listed")
                yield Change((field_name(entry, spell),), was, now, doubt_between([], hiding))
            continue
        hides = before.is_secret or after.is_secret
        was, now = (side.shown(path, hides=hides) for side in (old, new))
        if was == now:
            was, now = (side.shown(path, hides=hides, in_full=True) for side in (old, new))
        yield Change((field_name(path, spell),), was, now, doubt_between(*unknowns))
