"""What a dialect declares, and what it is given to read a file with."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, Protocol, TypeVar

import re2

from trafficlint import limits
from trafficlint.dialects.document import Document, Unmodelled
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Resource
from trafficlint.source import Source, Syntax
from trafficlint.tree import Node


class Cache(Protocol):
    def forget(self, path: str) -> None:
        """Take note that a file has changed, appeared or gone."""


C = TypeVar("C", bound=Cache)


class Context(NamedTuple):
    """One dialect's view of a project."""

    root: str | None
    # Those of the project that have one of the dialect's names, less the excluded ones.
    files: Callable[[], list[str]]
    # Reads another file. When that changes, the dialect's files are loaded again.
    source: Callable[[str], Source | None]
    facts_for: Callable[[str], Facts]
    # Stands for os.listdir, so that a folder can be seen as an earlier revision had it.
    names_in: Callable[[str], list[str]]
    # The files that any dialect may read, less the excluded ones.
    all_files: Callable[[], list[str]]
    # The start of one of its own files, as UTF-8. Empty if it cannot be read.
    head: Callable[[str], bytes]
    # Whether .gitignore leaves a file out.
    ignores: Callable[[str], bool]
    caches: dict[object, Any]
    # Whether another version of the project is read too, so that unknowns must be comparable.
    is_comparison: bool = True

    def keep(self, make: Callable[["Context"], C]) -> C:
        """What `make` gives, made once for the project."""
        if make not in self.caches:
            self.caches[make] = make(self)
        kept: C = self.caches[make]
        return kept


class Dialect(NamedTuple):
    """A way to write resources down. Every run imports this, so `load` imports the rest."""

    name: str
    # The syntax of each lower-case suffix (".tf.json") or whole name ("makefile") that it reads.
    files: Mapping[str, Syntax]
    # Whether it reads a file, by its path, its syntax and its first 256 KiB.
    claims: Callable[[str, Syntax, bytes], bool]
    # An RE2 pattern that each file which defines the kind matches. Empty if none can.
    hint: Callable[[type[Resource]], str]
    # The kind is the one that --kind forces.
    load: Callable[[Source, Context, type[Resource] | None], Document]
    # Matches files that a mistake may have kept from any kind's hint, so that they can be named.
    loose_hint: Callable[[], str] | None = None
    # Matches its files that may lead to a definition in one which is not listed with them.
    lead_hint: str = ""
    # Whether a file is loaded even though it matches no hint.
    insists_on: Callable[[str], bool] = lambda path: False
    # Whether the start of a file too large or damaged to read is ours. By default, any hint shows.
    looks_ours: Callable[[Source, Facts], bool] | None = None
    # For a file that describes a change: the resources as they are before it.
    load_before: Callable[[Source, Facts], Document] | None = None
    # For the editor: the parts of a YAML or JSON document that a schema describes, with its name.
    schemas_in: Callable[[Node], Iterable[tuple[str, Node]]] = lambda document: ()
    # For a file that defines nothing itself: the resources that take values from it.
    load_readers: Callable[[str, Context], Document] | None = None
    # A file's Cloud Run services and functions. They are read only when a task's way needs them.
    load_handlers: Callable[[Source, Context], Sequence[Resource]] | None = None
    # For `diff`: what decides its resources from outside them, such as a kustomization. It is given
    # the compared files that are ours, and all the compared files.
    surroundings: Callable[[list[str], list[str], Context], Iterable[Unmodelled]] | None = None
    # Whether its files are read together, so that a change to one may change any other.
    joins_files: bool = False
    # Which files with another dialect's names are read together with them.
    also_joins: Callable[[str], bool] = lambda path: False
    # Whether its files may update or import what other files define.
    has_commands: bool = False
    # Whether its files hold each name as it is, so that a search for one need not parse them.
    spells_out_names: bool = False
    # Whether its files may hold secrets anywhere, so that they are never quoted.
    is_private: bool = False
    size_limit: int = limits.SOURCE_BYTES

    def joins(self, path: str) -> bool:
        """Whether it reads this file together with others."""
        return bool(self.joins_files and syntax_among(self.files, path)) or self.also_joins(path)


def syntax_among(files: Mapping[str, Syntax], path: str) -> Syntax | None:
    """By the whole name, else the last two suffixes, else the last. "" stands for no suffix."""
    name = path.rpartition(os.sep)[2].lower()
    if name in files:
        return files[name]
    stem, dot, last = name.rpartition(".")
    if not dot:
        return files.get("")
    if "." in stem and (syntax := files.get(f".{stem.rpartition('.')[2]}.{last}")):
        return syntax
    return files.get(dot + last)


class Patterns:
    """RE2 patterns that are all searched for in one pass, in linear time."""

    def __init__(self, *patterns: str) -> None:
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.never_capture = True
        self._set = re2.Set.SearchSet(options)
        for pattern in patterns:
            self._set.Add(pattern)
        self._set.Compile()

    def found_in(self, data: bytes) -> Sequence[int]:
        """The positions, among the patterns, of those that match."""
        return self._set.Match(data) or ()


_compiled = cache(Patterns)


def matches(pattern: str, data: bytes) -> bool:
    return bool(_compiled(pattern).found_in(data))


def offsets_of(pattern: str, text: str, most: int) -> list[tuple[int, int]]:
    """Where the first matches start and end."""
    return [match.span() for match in islice(re2.finditer(pattern, text), most)]
