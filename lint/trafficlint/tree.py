"""The one tree that every syntax is read into: values with spans.

A field is in one of three states, and only the first two can prove a finding:

    bool(node)    it is certainly set, though its value may be unknown
    node.absent   it is certainly not set
    neither       it may or may not be set, or it was already reported as invalid

Lookups never fail, so `rule["routeAction"]["retryPolicy"]["numRetries"].integer` is safe. The
typed accessors give None unless the value is known and of that type.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias

from trafficlint.source import Source, Span

# The key under which a mapping holds the Unknown that may supply its other fields.
REST = "\0rest"
_respell: ContextVar[Callable[[str], str]] = ContextVar("respell", default=str)


def digest(*origin: object) -> str:
    """A fingerprint of strings, numbers, Unknowns and containers of them, by their `repr`.

    It is only compared, never shown: a short secret could be guessed from it.
    """
    # hashlib gives the same function, but loads OpenSSL first.
    from _blake2 import blake2b

    return blake2b(_respell.get()(ascii(origin)).encode(), digest_size=16).hexdigest()


@contextmanager
def digests_respelt(respell: Callable[[str], str]) -> Iterator[None]:
    """Meanwhile, origins that are spelt alike after `respell` get one digest."""
    token = _respell.set(respell)
    try:
        yield
    finally:
        _respell.reset(token)


class Unknown(NamedTuple):
    """A value that is filled in later, with the text that is known around each hole.

    `projects/$P/x` has the parts `projects/` and `/x`, and the hole `$P`. A hole's name is for
    the reader. Its origin is a `digest` of all that its value may come from, or "" if the name
    says it all. So equal Unknowns stand for the same value, even in two versions of a project.
    """

    parts: tuple[str, ...]
    holes: tuple[str, ...]
    optional: bool = False
    invalid: bool = False
    # One for each hole, or empty if no hole has an origin.
    origins: tuple[str, ...] = ()

    @staticmethod
    def named(hole: str, *, optional: bool = False, origin: str = "") -> "Unknown":
        return Unknown(("", ""), (hole,), optional, origins=(origin,) if origin else ())

    @property
    def hole_origins(self) -> tuple[str, ...]:
        """The origin of each hole."""
        return self.origins or ("",) * len(self.holes)

    def depending_on(self, *origin: object) -> "Unknown":
        """The same text, with more that each hole may come from."""
        return self._replace(origins=tuple(digest(own, origin) for own in self.hole_origins))

    def pieces(self) -> Iterator["Text"]:
        for part, hole, origin in zip(self.parts, self.holes, self.hole_origins, strict=False):
            yield part
            yield Unknown.named(hole, origin=origin)
        yield self.parts[-1]

    def could_be(self, text: str) -> bool:
        """Whether some filling of the holes gives `text`."""
        first, *middle, last = self.parts
        if not (text.startswith(first) and text[len(first) :].endswith(last)):
            return False
        at, end = len(first), len(text) - len(last)
        for part in middle:
            at = text.find(part, at, end)
            if at < 0:
                return False
            at += len(part)
        return True

    def __str__(self) -> str:
        return "".join(map(str.__add__, self.parts, (*self.holes, "")))


Text: TypeAlias = str | Unknown
INVALID = Unknown(("", ""), ("an invalid value",), optional=True, invalid=True)


def join(pieces: Iterable[Text]) -> Text:
    """Concatenate known and unknown text."""
    run: list[str] = []
    parts: list[str] = []
    holes: list[str] = []
    origins: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            run.append(piece)
        else:
            parts += ("".join(run) + piece.parts[0], *piece.parts[1:-1])
            run = [piece.parts[-1]]
            holes += piece.holes
            origins += piece.hole_origins
    last = "".join(run)
    if not holes:
        return last
    return Unknown((*parts, last), tuple(holes), origins=tuple(origins) if any(origins) else ())


def filled(text: Text, filler: str = "") -> str:
    """The known text, with `filler` in each hole."""
    return text if isinstance(text, str) else filler.join(text.parts)


def split(text: Text, separator: str) -> list[Text]:
    """Split at the separators in the known parts."""
    if isinstance(text, str):
        return [*text.split(separator)]
    groups: list[list[Text]] = [[]]
    for piece in text.pieces():
        first, *others = split(piece, separator) if isinstance(piece, str) else [piece]
        groups[-1].append(first)
        groups += ([other] for other in others)
    return [join(group) if group[1:] else group[0] for group in groups]


class Node:
    """A mapping (dict of Nodes), a list of Nodes, a scalar or an Unknown.

    A mapping is keyed by the API's names; `key` is the name as the user wrote it.
    """

    __slots__ = ("end", "key", "key_end", "key_start", "source", "start", "value")

    def __init__(
        self,
        value: object,
        source: Source,
        start: int,
        end: int,
        key: str = "",
        key_start: int = 0,
        key_end: int = 0,
    ) -> None:
        self.value = value
        self.source = source
        self.start = start
        self.end = end
        self.key = key
        self.key_start = key_start
        self.key_end = key_end

    def holding(self, value: object) -> "Node":
        """A node in the same place with another value."""
        return Node(
            value, self.source, self.start, self.end, self.key, self.key_start, self.key_end
        )

    def __getitem__(self, key: str) -> "Node":
        value = self.value
        if type(value) is dict:
            child: Node = value[key] if key in value else value.get(REST, ABSENT)
            return child
        return self._maybe(value) if type(value) is Unknown else ABSENT

    # Without this, `for x in node` would call __getitem__ for ever.
    __iter__ = None

    def _maybe(self, unknown: Unknown) -> "Node":
        origins = ("".join(unknown.origins),) if unknown.origins else ()
        return self.holding(Unknown(("", ""), (str(unknown),), True, unknown.invalid, origins))

    def __bool__(self) -> bool:
        value = self.value
        return not value.optional if type(value) is Unknown else value is not None

    @property
    def absent(self) -> bool:
        return self.value is None

    @property
    def unknown(self) -> Unknown | None:
        return self.value if type(self.value) is Unknown else None

    @property
    def is_gap(self) -> bool:
        """Whether, as a list's item, it stands for any number of unknown ones."""
        return type(self.value) is Unknown and self.value.optional

    @property
    def text(self) -> str | None:
        return self.value if type(self.value) is str else None

    @property
    def partial_text(self) -> Text | None:
        """The text, even if it has holes."""
        return self.value if isinstance(self.value, str | Unknown) else None

    def is_other_than(self, text: str) -> bool:
        """Whether it is set, and certainly not to `text`."""
        unknown = self.unknown
        return bool(self) and (not unknown.could_be(text) if unknown else self.value != text)

    @property
    def integer(self) -> int | None:
        return self.value if type(self.value) is int else None

    @property
    def number(self) -> float | None:
        value = self.value
        return value if type(value) is int or type(value) is float else None

    @property
    def flag(self) -> bool | None:
        return self.value if type(self.value) is bool else None

    @property
    def items(self) -> list["Node"]:
        """A list's items. An item that is not `bool()` stands for any number of unknown ones."""
        value = self.value
        if type(value) is list:
            return value
        return [self._maybe(value)] if type(value) is Unknown else []

    @property
    def fields(self) -> dict[str, "Node"]:
        """A mapping's written fields, by the API's names."""
        value = self.value
        if type(value) is not dict:
            return {}
        return {k: v for k, v in value.items() if k != REST} if REST in value else value

    @property
    def entries(self) -> dict[str, "Node"]:
        """A mapping's own dict, with any REST. A change to it changes the mapping."""
        return self.value if type(self.value) is dict else {}

    @property
    def is_mapping(self) -> bool:
        return type(self.value) is dict

    @property
    def is_list(self) -> bool:
        return type(self.value) is list

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.end)

    @property
    def key_span(self) -> Span:
        """The key, or for a list item or a root, the value's first line."""
        if self.key_end > self.key_start:
            return Span(self.source, self.key_start, self.key_end)
        line = self.source.line_span(self.span.line)
        return Span(self.source, self.start, max(self.start, min(self.end, line.end)))

    @property
    def place(self) -> Span:
        """Where to point a reader: at a scalar itself, or at the head of a block."""
        is_block = self.is_mapping or self.is_list
        return self.key_span if is_block or self.start == self.end else self.span

    def walk(self) -> Iterator["Node"]:
        """This node and everything under it, in file order."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            if type(node.value) is dict:
                stack += reversed(node.value.values())
            elif type(node.value) is list:
                stack += reversed(node.value)

    def plain(self) -> object:
        """The value as dicts, lists, scalars and Unknowns, to compare or print."""
        if type(self.value) is dict:
            return {key: child.plain() for key, child in self.value.items()}
        if type(self.value) is list:
            return [item.plain() for item in self.value]
        return self.value

    def __repr__(self) -> str:
        return f"Node({self.plain()!r})"


ABSENT = Node(None, Source("", ""), 0, 0)
