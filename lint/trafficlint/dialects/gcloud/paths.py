"""Find the project's file that a script names. A path that leads out of it is never opened."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from trafficlint.dialects.api.unparsed import looks_ours
from trafficlint.source import Source, is_inside
from trafficlint.tree import Text, Unknown, digest, filled, join

# Folders that a script can find out, and that differ from one checkout to the next.
HERE = Unknown.named("$SCRIPT_DIR", origin="the script's folder")
TOP = Unknown.named("$PROJECT_DIR", origin="the project's folder")
START = Unknown.named("$PWD", origin="the folder that it is run from")

_DATA = (".yaml", ".yml", ".json")
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*+#.*+")


class ProjectFiles(NamedTuple):
    """`source` gives None for a file that is missing, excluded or ignored."""

    root: str
    listed: Callable[[], Iterable[str]]
    source: Callable[[str], Source | None]
    names_in: Callable[[str], list[str]] = os.listdir


class Contents(NamedTuple):
    """What stands for a file that is read but not followed."""

    digest: str
    # The variables that it may take from the script.
    names: frozenset[str]


def without_comments(text: str) -> str:
    return _COMMENT_LINE.sub("", text)


def normalised(text: str) -> list[str]:
    """The lines that say something."""
    return [line.rstrip() for line in without_comments(text).splitlines() if line.strip()]


def anchor_of(path: Text) -> Unknown | None:
    if isinstance(path, str) or path.parts[0]:
        return None
    first = Unknown.named(path.holes[0], origin=path.hole_origins[0])
    return first if first in (HERE, TOP, START) else None


def is_anchored(path: Text) -> bool:
    """Whether it is known text after one of the three folders."""
    return isinstance(path, Unknown) and len(path.holes) == 1 and anchor_of(path) is not None


def from_folder(folder: Text, path: Text) -> Text:
    is_relative = filled(path, "/")[:1] not in ("/", "~")
    return join([folder, "/", path]) if is_relative else path


def parent_of(path: Text) -> Text | None:
    """None where a hole may hold a slash."""
    if isinstance(path, str):
        return os.path.dirname(path.rstrip("/")) or "."
    if not is_anchored(path):
        return None
    folder, _, name = path.parts[1].rstrip("/").rpartition("/")
    tail = f"{path.parts[1]}/.." if name in ("", ".", "..") else folder
    return path._replace(parts=("", tail))


class Paths:
    """The project's files, as a script in `folder` sees them."""

    def __init__(self, project: ProjectFiles, folder: str) -> None:
        self.project = project
        self.folder = folder
        self._opened: dict[str, Source | None] = {}
        self._matches: dict[Text, list[Source]] = {}

    def _open(self, path: str) -> Source | None:
        path = os.path.normpath(path)
        if path not in self._opened:
            may_open = is_inside(path, self.project.root)
            self._opened[path] = self.project.source(path) if may_open else None
        return self._opened[path]

    def _folders(self, anchor: Unknown | None) -> list[str]:
        """A script is run from its own folder, or from one above it."""
        root = self.project.root
        # A workflow shows where its repository starts, even in a copy within another project.
        top = self.folder.removesuffix(os.path.join(os.sep, ".github", "workflows"))
        if anchor == TOP:
            return [root if top == self.folder else top]
        folders = [self.folder]
        while anchor == START and len(folders[-1]) > len(root):
            folders.append(os.path.dirname(folders[-1]))
        return folders

    def find(self, path: Text) -> Source | None:
        """The one file that a path from one of the three folders names."""
        if not is_anchored(path):
            return None
        places = (folder + filled(path) for folder in self._folders(anchor_of(path)))
        return next(filter(None, map(self._open, places)), None)

    def name_of(self, source: Source) -> Text:
        return join([HERE, "/", os.path.relpath(source.path, self.folder).replace(os.sep, "/")])

    def matching(self, path: Text) -> list[Source]:
        """The files that a path may name, with any holes and wildcards."""
        if path not in self._matches:
            if is_anchored(path) and "*" not in filled(path):
                found = [self.find(path)]
            else:
                found = [*map(self._open, sorted({*self._candidates(path)}))]
            self._matches[path] = [source for source in found if source]
        return self._matches[path]

    def _candidates(self, path: Text) -> Iterator[str]:
        if isinstance(path, str) or path.parts[0]:
            return
        anchor, tail = anchor_of(path), "*".join(path.parts[1:])
        if not re.search(r"\w", tail):
            return
        if anchor:
            patterns = [os.path.normpath(folder + tail) for folder in self._folders(anchor)]
        else:
            patterns = ["*" + re.sub(r"^(/\.\.?)+", "", tail).replace("/", os.sep)]
        for pattern in patterns:
            beside = self._beside(pattern.partition("*")[0] if anchor else self.folder + "/")
            only_stars = re.sub(r"[?\[]", r"[\g<0>]", pattern)
            yield from fnmatch.filter([*self.project.listed(), *beside], only_stars)

    def _beside(self, prefix: str) -> list[str]:
        """The listing has only names that could be ours, and settings go by any name."""
        folder = os.path.dirname(prefix)
        if not is_inside(folder, self.project.root):
            return []
        try:
            return [os.path.join(folder, name) for name in self.project.names_in(folder)]
        except OSError:
            return []


def contents_of(source: Source) -> Contents:
    return _contents(os.path.basename(source.path), source.text)


@lru_cache(maxsize=256)
def _contents(name: str, text: str) -> Contents:
    """Many scripts name the same few files."""
    is_data = name.endswith(_DATA)
    lines = normalised(text)
    names = re.findall(r"\$\{?(\w+)" if is_data else r"\w+", "\n".join(lines))
    # One of ours is compared by its behaviour.
    stamp = digest(name, [] if is_data and looks_ours(text) else lines)
    return Contents(stamp, frozenset(names))
