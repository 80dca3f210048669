"""Write queues as Terraform, laid out as `terraform fmt` would."""

import re
from collections.abc import Iterator, Sequence

from trafficlint.dialects.terraform.provider import attribute_name
from trafficlint.queues.definition import (
    Definition,
    Fields,
    Secret,
    full_name,
    secrets_of,
    unused_name,
)
from trafficlint.queues.what_if import decimal

_TYPE = "google_cloud_tasks_queue"
_HEAD = "# An import block adopts a queue that exists, with its tasks. Delete it for a new queue."
_LOCATION = """
variable "location" {
  description = "The queues' region. For those of queue.yaml, it is the App Engine app's."
  type        = string
}"""
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


class _Code(str):
    """An expression, which is written as it is."""


def _escaped_char(match: re.Match[str]) -> str:
    char = match[0]
    if char in _ESCAPES or char.isprintable():
        return _ESCAPES.get(char, char)
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


def _escaped_opening(opening: re.Match[str]) -> str:
    """`${` is escaped as `$${`, and so more of the same sign before it must be written as codes."""
    sign, more = opening.groups()
    return f"\\u{ord(sign):04x}" * len(more) + sign * 2 + "{"


def _escaped(text: str) -> str:
    text = re.sub(r'["\\]|[^ -~]', _escaped_char, text)
    return re.sub(r"([$%])(\1*)\{", _escaped_opening, text)


def _literal(value: object) -> str:
    if isinstance(value, _Code):
        return value
    if isinstance(value, Secret):
        return f"var.{value.variable.lower()}"
    return decimal(value) if isinstance(value, int | float) else f'"{_escaped(str(value))}"'


def _block(head: str, fields: Fields, indent: str = "") -> Iterator[str]:
    attributes, blocks = {}, []
    for key, value in fields.items():
        if isinstance(value, dict | list):
            items = value if isinstance(value, list) else [value]
            blocks += [(attribute_name(key), item) for item in items]
        else:
            attributes[attribute_name(key)] = _literal(value)
    yield f"{indent}{head} {{"
    width = max(map(len, attributes), default=0)
    yield from (f"{indent}  {name:<{width}} = {value}" for name, value in attributes.items())
    for index, (name, block) in enumerate(blocks):
        if attributes or index:
            yield ""
        yield from _block(name, block, f"{indent}  ")
    yield f"{indent}}}"


def _label(queue: Definition) -> str:
    label = re.sub(r"\W", "_", queue.name, flags=re.ASCII)
    return label if label[0].isalpha() else f"queue_{label}"


def _import_id(queue: Definition) -> _Code:
    name = _escaped(queue.name)
    location = _escaped(queue.location) if queue.location else "${var.location}"
    if queue.project is None:
        return _Code(f'"{location}/{name}"')
    return _Code(f'"{full_name(_escaped(queue.project), location, name)}"')


def write(queues: Sequence[Definition]) -> Iterator[str]:
    yield _HEAD
    if any(queue.location is None for queue in queues):
        yield _LOCATION
    for secret in secrets_of(queues):
        yield ""
        settings = {"type": _Code("string"), "sensitive": _Code("true")}
        yield from _block(f'variable "{secret.variable.lower()}"', settings)
    labels: dict[str, int] = {}
    for queue in queues:
        label = unused_name(_label(queue), labels)
        own = {
            "name": queue.name,
            "project": queue.project,
            "location": queue.location or _Code("var.location"),
            "desired_state": "PAUSED" if queue.is_paused else None,
        }
        fields = {key: value for key, value in {**own, **queue.fields}.items() if value}
        yield ""
        yield from _block("import", {"to": _Code(f"{_TYPE}.{label}"), "id": _import_id(queue)})
        yield ""
        yield from _block(f'resource "{_TYPE}" "{label}"', fields)
