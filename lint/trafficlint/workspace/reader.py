"""Turn a path into a Document, reading as little as will do."""

import errno
import json
import os
import stat
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from trafficlint import limits
from trafficlint.config import Config
from trafficlint.dialects import sniff
from trafficlint.dialects.dialect import Context, Dialect
from trafficlint.dialects.document import NOT_OURS, Document, Unmodelled, refused
from trafficlint.dialects.registry import DIALECTS
from trafficlint.model.resource import Resource
from trafficlint.source import DATA, Source, decode, is_inside
from trafficlint.workspace.listing import git_root, is_ignored

# A YAML or JSON file of ours shows what it is this early, so a huge stranger costs little.
HEAD_BYTES = 256 * 1024
# Small enough to be cheap to allocate, and large enough for most files.
_FIRST_BYTES = 16 * 1024
# Opening a named pipe would otherwise wait for a writer.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_NO_LINKS = getattr(os, "O_NOFOLLOW", 0)


class NotAFileError(OSError):
    """A folder, pipe or device."""


class Peek(NamedTuple):
    """A file as UTF-8, with the kinds whose hints it has."""

    text: bytes
    kinds: list[str]


class Version(Mapping[str, bytes]):
    """Buffers that stand for another version of the files, in which folders may hold others."""

    @abstractmethod
    def names_in(self, folder: str) -> list[str]:
        """As os.listdir."""


def _as_utf8(raw: bytes) -> bytes:
    encoding = json.detect_encoding(raw)
    return raw if encoding == "utf-8" else raw.decode(encoding, "replace").encode()


def peek_at(raw: bytes) -> Peek | None:
    """None if a file with this content cannot define a resource."""
    text = _as_utf8(raw)
    kinds = sniff.hinted_kinds(text)
    return Peek(text, kinds) if kinds else None


def small_file(path: str) -> bytes | None:
    """The content, read quickly. None for what needs a closer look, such as a link."""
    try:
        descriptor = os.open(path, _OPEN_FLAGS | _NO_LINKS)
        try:
            # This fails for a pipe, whose content is not ours to take.
            os.lseek(descriptor, 0, os.SEEK_SET)
            data = os.read(descriptor, _FIRST_BYTES)
            if len(data) == _FIRST_BYTES:
                data += os.read(descriptor, HEAD_BYTES)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    return data if len(data) < HEAD_BYTES else None


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_mtime_ns, status.st_size, status.st_ino


def _stamp_of(path: str) -> tuple[int, ...]:
    try:
        return _stamp(os.stat(path))
    except OSError:
        return ()


class Reader:
    """`buffers` hold text that is not on disk: standard input, or an editor's unsaved files."""

    def __init__(
        self,
        config: Config,
        buffers: Mapping[str, bytes],
        files: Callable[[Dialect | None], list[str]],
        is_named: Callable[[str], bool],
    ) -> None:
        self.config = config
        self._is_named = is_named
        self.buffers = buffers
        self.files = files
        self._contexts: dict[str, Context] = {}
        # Each file that was asked for, with what the disk said of it. Empty if it was not opened.
        self.stamps: dict[str, tuple[int, ...]] = {}
        # Several questions in a row are asked of one file's start.
        self._last_head = "", b""
        # By dialect, the files that it loaded, and those that it read values from.
        self._loaded: defaultdict[str, set[str]] = defaultdict(set)
        self._included: defaultdict[str, set[str]] = defaultdict(set)

    def forget(self, path: str) -> set[str]:
        """Take note of a change, and give the other files that may now hold other resources."""
        self.stamps.pop(path, None)
        self._last_head = "", b""
        stale: set[str] = set()
        for name, context in self._contexts.items():
            dialect = next(each for each in DIALECTS if each.name == name)
            if dialect.joins(path) or path in self._included[name]:
                stale |= self._loaded[name]
                for cache in context.caches.values():
                    cache.forget(path)
        return stale

    def dependent_files(self) -> set[str]:
        """The loaded files whose dialect has read other files."""
        return {
            path for name, paths in self._included.items() if paths for path in self._loaded[name]
        }

    def forget_contexts(self) -> None:
        self._contexts.clear()

    def changed_on_disk(self) -> list[str]:
        stale = (path for path, stamp in self.stamps.items() if stamp != _stamp_of(path))
        return [path for path in stale if path not in self.buffers]

    def raw(self, path: str, most: int) -> bytes:
        earlier = self.stamps.setdefault(path, ())
        if path in self.buffers:
            return self.buffers[path][:most]
        descriptor = self._open(path)
        try:
            status = os.fstat(descriptor)
            self.stamps[path] = earlier or _stamp(status)
            if not stat.S_ISREG(status.st_mode):
                raise NotAFileError(0, "not a regular file")
            return os.read(descriptor, min(most, status.st_size))
        finally:
            os.close(descriptor)

    def _open(self, path: str) -> int:
        """A checkout may be anyone's, so a link out of it is followed only if it was named."""
        try:
            return os.open(path, _OPEN_FLAGS | _NO_LINKS)
        except OSError:
            if not os.path.islink(path):
                raise
        if not self._is_named(path) and os.path.exists(path) and self._leaves_repository(path):
            if not os.path.isfile(path):
                raise NotAFileError(0, "not a regular file")
            raise OSError(errno.EACCES, "it is a link out of the repository; name it to read it")
        return os.open(path, _OPEN_FLAGS)

    def _leaves_repository(self, link: str) -> bool:
        top = git_root(self.config.root or os.path.dirname(link))
        return top is not None and not is_inside(link, top)

    def _raw_head(self, path: str) -> bytes:
        if self._last_head[0] != path:
            self._last_head = path, self.raw(path, HEAD_BYTES)
        return self._last_head[1]

    def head(self, path: str) -> bytes:
        """The start of the file, as UTF-8."""
        return _as_utf8(self._raw_head(path))

    def peek(self, path: str) -> Peek | None:
        """None if the file cannot define a resource."""
        head = self._raw_head(path)
        if len(head) < HEAD_BYTES:
            return peek_at(head)
        text = _as_utf8(head)
        syntax = sniff.syntax_of(path, text)
        dialect = sniff.dialect_of(path, syntax, text)
        if looks_ours := dialect.looks_ours:
            # The first lines usually settle it, and far sooner.
            starts = (Source(path, _lossy(part), syntax) for part in (head[:4096], head))
            verdicts = (looks_ours(start, self.config.facts_for(path)) for start in starts)
            if not (sniff.hinted_kinds(text) and any(verdicts)):
                return None
        whole = self.raw(path, dialect.size_limit + 1)
        # Its content alone got it claimed, and ours may lie in the part that is not read.
        if len(whole) > dialect.size_limit and not dialect.files:
            return Peek(text, sniff.hinted_kinds(text))
        return peek_at(whole)

    def source(self, path: str) -> Source | None:
        """A file that another one needs, or None if it cannot be read as text."""
        try:
            raw = self.raw(path, limits.SOURCE_BYTES + 1)
            return sniff.source_of(path, decode(raw)) if len(raw) <= limits.SOURCE_BYTES else None
        except (OSError, UnicodeDecodeError):
            return None

    def names_in(self, folder: str) -> list[str]:
        if isinstance(self.buffers, Version):
            return self.buffers.names_in(folder)
        return os.listdir(folder)

    def was_included(self, path: str) -> bool:
        """Whether another file has read values from this one."""
        return any(path in paths for paths in self._included.values())

    def _include(self, dialect: Dialect, path: str) -> Source | None:
        self._included[dialect.name].add(path)
        return None if self.config.excludes(path) else self.source(path)

    def _head_if_readable(self, path: str) -> bytes:
        try:
            return self.head(path)
        except OSError:
            return b""

    def _context(self, dialect: Dialect) -> Context:
        if dialect.name not in self._contexts:
            self._contexts[dialect.name] = Context(
                self.config.root,
                files=partial(self.files, dialect),
                source=partial(self._include, dialect),
                facts_for=self.config.facts_for,
                names_in=self.names_in,
                all_files=partial(self.files, None),
                head=self._head_if_readable,
                ignores=is_ignored,
                caches={},
                is_comparison=self.config.options.is_comparison,
            )
        return self._contexts[dialect.name]

    def load_readers(self, path: str, dialects: Sequence[Dialect] = DIALECTS) -> Document:
        """The resources that take values from a file which defines none."""
        for dialect in dialects:
            if dialect.load_readers:
                self._loaded[dialect.name].add(path)
                document = dialect.load_readers(path, self._context(dialect))
                if document is not NOT_OURS:
                    return document
        return NOT_OURS

    def surroundings(self, ours: list[str], paths: list[str]) -> Iterator[Unmodelled]:
        for dialect in DIALECTS:
            if dialect.surroundings:
                yield from dialect.surroundings(ours, paths, self._context(dialect))

    def load_handlers(self, path: str) -> Sequence[Resource]:
        """None from a file that cannot be read: it is not ours to report."""
        try:
            head = self.head(path)
            syntax = sniff.syntax_of(path, head)
            dialect = sniff.dialect_of(path, syntax, head)
            raw = self.raw(path, dialect.size_limit + 1)
            if dialect.load_handlers is None or len(raw) > dialect.size_limit:
                return ()
            source = Source(path, decode(raw), syntax, private=dialect.is_private)
            return dialect.load_handlers(source, self._context(dialect))
        except (OSError, UnicodeDecodeError, limits.LimitError):
            return ()

    def load(
        self,
        path: str,
        kind: type[Resource] | None,
        is_hinted: Callable[[str], bool] = lambda path: True,
    ) -> Document:
        if not (kind or any(dialect.insists_on(path) for dialect in DIALECTS) or is_hinted(path)):
            return NOT_OURS
        head = self.head(path)
        syntax = sniff.syntax_of(path, head)
        # A forced kind is believed whatever the content.
        dialect = sniff.dialect_of(path, syntax, b"" if kind else head)
        self._loaded[dialect.name].add(path)
        most = dialect.size_limit
        raw = self._raw_head(path)
        if len(raw) == HEAD_BYTES:
            raw = self.raw(path, most + 1)
        source = Source(path, "", syntax, private=dialect.is_private)
        try:
            if len(raw) > most:
                raise limits.LimitError(f"it is larger than the limit of {most // limits.MIB} MiB")
            source.text = decode(raw)
            document = dialect.load(source, self._context(dialect), kind)
            # Prose and source code may quote our keys without being broken configuration.
            is_meant = kind or sniff.syntax_by_name(path) or path in self.buffers
            is_prose = not is_meant and source.syntax in DATA and not source.private
            return NOT_OURS if is_prose and not document.resources else document
        except UnicodeDecodeError as error:
            source.text = _lossy(raw)
            reason = f"byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}"
            refusal = refused(source, reason, "save it as UTF-8", source.text.find("\ufffd"))
        except limits.LimitError as error:
            refusal = refused(source, str(error))
        if dialect.looks_ours:
            start = Source(path, head.decode(errors="replace"), syntax)
            could_be_ours = dialect.looks_ours(start, self.config.facts_for(path))
        else:
            could_be_ours = is_hinted(path)
        return refusal if kind or could_be_ours else NOT_OURS


def _lossy(raw: bytes) -> str:
    return _as_utf8(raw).decode(errors="replace")
