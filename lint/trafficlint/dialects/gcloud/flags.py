"""Turn flags into the API's fields, by a table for each command."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, TypeAlias

from trafficlint.dialects.gcloud.command_line import CommandLine, Option, as_enum
from trafficlint.dialects.gcloud.steps import Path
from trafficlint.dialects.gcloud.values import Value, known, opening, split, text_of, trimmed
from trafficlint.syntax.durations import UNIT_SECONDS
from trafficlint.tree import INVALID, REST, Node, Unknown, filled
from trafficlint.wording import quote, series

Reader: TypeAlias = Callable[[CommandLine, Option, Value], Node]
_UNDOING = re.compile("^--(no|clear)-")
OTHER_FLAGS = Unknown.named("flags that are not read", optional=True)


def camel_case(dashed: str) -> str:
    first, *rest = dashed.split("-")
    return first + "".join(map(str.title, rest))


def plain(line: CommandLine, option: Option, value: Value) -> Node:
    return line.node(value, option)


def choice(line: CommandLine, option: Option, value: Value) -> Node:
    node = line.node(value, option)
    return node.holding(as_enum(node.text)) if node.text else node


def opaque(line: CommandLine, option: Option, value: Value) -> Node:
    """The field is set, to something that is not worked out."""
    return line.node(value, option).holding(line.unknown(option))


def seconds(line: CommandLine, option: Option, value: Value) -> Node:
    """gcloud takes more forms, which are left unknown."""
    node, text = line.node(value, option), filled(text_of(value), "X")
    if re.fullmatch(r"[0-9]{1,12}|([0-9]{1,12}[smhd]){1,4}", text):
        times = re.findall(r"([0-9]+)([smhd]?)", text)
        return node.holding(sum(int(amount) * UNIT_SECONDS[unit or "s"] for amount, unit in times))
    return node.holding(node.unknown or line.unknown(option))


def items(value: Value) -> list[Value]:
    """A list is split at commas, or at X if it starts with ^X^."""
    if custom := re.match(r"\^([^^]+)\^", opening(value)):
        return split(split(value, r"\^", 2)[-1], re.escape(custom[1]))
    return split(trimmed(value, ","), ",")


def listed(read: Reader = plain) -> Reader:
    def read_list(line: CommandLine, option: Option, value: Value) -> Node:
        return line.block([read(line, option, item) for item in items(value)], option)

    return read_list


class Flag(NamedTuple):
    """`path` is the dotted field. A switch has no reader."""

    path: str
    read: Reader | None = plain
    # Its reader is called once, and gathers all its uses.
    is_repeatable: bool = False


Table: TypeAlias = Mapping[str, Flag]


def put(root: Node, path: str, node: Node) -> None:
    """Set the field at a dotted path, making the blocks that lead to it."""
    *blocks, last = path.split(".")
    for key in blocks:
        if not root[key].is_mapping:
            root.entries[key] = Node({}, *node.key_span)
        root = root[key]
    root.entries[last] = node


def leave_open(root: Node, unknown: Unknown) -> None:
    """Any field that is not written may be set all the same."""
    root.entries[REST] = root.holding(unknown)


def leave_unread_open(line: CommandLine, root: Node) -> None:
    """A flag that is not read may set any field."""
    if line.is_open or line.is_refused or any(line.unread_flags()):
        leave_open(root, OTHER_FLAGS)


def read_flags(line: CommandLine, table: Table, root: Node) -> list[Path]:
    """Fill in the mapping `root`, and give the paths that the flags set or clear."""
    mask: dict[Path, None] = {}
    for option in line.options:
        name = _UNDOING.sub("--", option.name)
        flag = table.get(name)
        if flag is None or option.name in line.unknown_flags:
            continue
        mask[(*flag.path.split("."),)] = None
        line.mark_read(option.name)
        if flag.read is None:
            put(root, flag.path, line.block(name == option.name, option))
        elif name == option.name:
            # gcloud parses each use, though it keeps only the last.
            uses = [option] if flag.is_repeatable else line.uses[name]
            for use in uses:
                put(root, flag.path, _read_value(line, use, flag.read))
    return [*mask]


def _read_value(line: CommandLine, option: Option, read: Reader) -> Node:
    if option.value is not None:
        return read(line, option, option.value)
    source, _, end = option.key
    # An empty variable may have stood there.
    if not re.match(r"[\s\\]*\$", source.text[end : end + 80]):
        line.refuse(option.key, f"`{option.name}` has no value", "write one after =")
    return line.block(INVALID, option)


def refuse_header(line: CommandLine, option: Option, header: Value) -> None:
    # The text may hold a token, so it is not repeated.
    message = f"`{option.name}` takes NAME:VALUE"
    line.refuse(line.span(header), message, "put a colon between the two")


def pairs(
    line: CommandLine, option: Option, value: Value, separator: str, keys: Collection[str] = ()
) -> list[tuple[Value, Value]] | None:
    """A flag's KEY:VALUE items. None if one is not known, or was reported."""
    found = []
    choices = f"the keys are {series([*keys]) or 'paths'}"
    for item in items(value):
        key, *rest = split(item, separator, 1)
        name = known(key)
        if name is None and (keys or not rest):
            return None
        if not rest:
            message = f"`{option.name}` takes KEY{separator}VALUE items, not {quote(text_of(item))}"
            mended = re.sub("[:=]", separator, str(name), count=1)
            help = f"write {mended}" if mended != name else choices
            line.refuse(line.span(item), message, help)
            return None
        if keys and name not in keys:
            message = f"`{option.name}` has no key {quote(name)}"
            line.refuse(line.span(key), message, choices)
            return None
        found.append((key, rest[0]))
    return found


def speller(*tables: Table) -> Callable[[str], str]:
    """A function from a field's name, or the end of its path, to its flag."""
    names: dict[str, str] = {}
    for name, flag in (entry for table in tables for entry in table.items()):
        path = flag.path.split(".")
        for start in range(len(path)):
            names.setdefault(".".join(path[start:]), name)
    return lambda field: names.get(field, field)
