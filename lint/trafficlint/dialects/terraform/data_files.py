"""The files that one root module's expressions read. None outside the project is ever opened."""

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from trafficlint import limits
from trafficlint.dialects.document import Document, unread
from trafficlint.dialects.terraform.files import Files
from trafficlint.dialects.terraform.values import EvaluationError, UndecidedError, Value
from trafficlint.limits import keep_within
from trafficlint.source import Source, Span
from trafficlint.syntax.hcl_nodes import Expression
from trafficlint.tree import Text, Unknown, digest, join

# Terraform is run in the root module's folder, so a path from there is as good as a relative one.
_HERE = "${path.cwd}"
_NOT_LISTED = (".git", ".terraform")
_WORD = r"[\w./@+-]+"


class DataFiles:
    """`paths` are the files that were asked for, and `folders` those that were listed."""

    def __init__(self, root: str, files: Files) -> None:
        self._root = root
        self._files = files
        self.paths: set[str] = set()
        self.folders: set[str] = set()
        # What each text has given, since a loop may parse it every time round.
        self.templates: dict[Span, Expression | None] = {}
        self.decoded: dict[object, Value | EvaluationError] = {}
        # For each file whose text could not be decoded, a note that says so.
        self.unread: dict[str, Document] = {}
        self._listed = 0
        self._origins: dict[Text, str] = {}

    def _resolved(self, written: Text) -> str:
        written = _relative(written)
        if isinstance(written, Unknown):
            raise UndecidedError
        path = os.path.normpath(os.path.join(self._root, written))
        if not self._files.is_inside(path, self._root):
            raise UndecidedError
        return path

    def _source(self, path: str) -> Source | None:
        self.paths.add(path)
        keep_within(limits.TERRAFORM_DATA_FILES, len(self.paths), "it reads more than", "files")
        return self._files.source(path)

    def find(self, written: Text) -> Source | None:
        """None also for a path that is not known, or not in the project."""
        try:
            return self._source(self._resolved(written))
        except UndecidedError:
            return None

    def note_unread(self, at: Span, reason: str) -> None:
        source = at.source
        if source.path in self.paths:
            # The line may hold anything.
            source.private = True
            self.unread.setdefault(source.path, unread(at, "this data file", reason, source.text))

    def exists(self, written: Text) -> bool:
        path = self._resolved(written)
        if self._source(path):
            return True
        if os.path.basename(path) in self._files.entries(os.path.dirname(path)):
            raise UndecidedError
        return False

    def names_under(
        self, written: Text, depth: int | None, matches: Callable[[str], object]
    ) -> list[str]:
        """The paths from a folder to the files in it, at most `depth` folders down."""
        top = self._resolved(written)
        names, pending = [], [""]
        for prefix in pending:
            folder = os.path.normpath(os.path.join(top, prefix))
            self.folders.add(folder)
            entries = self._files.entries(folder)
            self._listed += len(entries)
            if self._listed > limits.TERRAFORM_LISTED_FILES:
                raise UndecidedError
            goes_deeper = depth is None or prefix.count("/") < depth
            for name in entries:
                path = os.path.join(folder, name)
                if not os.path.isdir(path):
                    if matches(prefix + name):
                        names.append(prefix + name)
                elif goes_deeper and name not in _NOT_LISTED and not os.path.islink(path):
                    pending.append(f"{prefix}{name}/")
        return sorted(names)

    def origin(self, written: Text, *, is_folder: bool) -> str:
        """A digest of each file that a path may be, whatever fills its holes."""
        written = _relative(join([written, "/", Unknown.named("")]) if is_folder else written)
        # A loop asks about the same paths each time round, whatever it calls the holes.
        key = written if isinstance(written, str) else Unknown(written.parts, ())
        if key not in self._origins:
            self._origins[key] = self._origin(written)
        return self._origins[key]

    def named_in(self, values: Iterable[Value]) -> list[str]:
        """Digests of the files that a program's arguments may name, also inside a command line."""
        texts = [part.data for value in values for part in value.walk()]
        paths = [text for text in texts if isinstance(text, str | Unknown)]
        lines = (text for text in texts if isinstance(text, str))
        paths += (word for line in lines for word in re.findall(_WORD, line) if word != line)
        return [self.origin(path, is_folder=False) for path in paths]

    def _origin(self, written: Text) -> str:
        try:
            if isinstance(written, str):
                return _text_digest(self._source(self._resolved(written)))
            if not any(written.parts):
                return ""
            folder, slash, _ = written.parts[0].rpartition("/")
            names = self.names_under(folder, None, lambda n: written.could_be(folder + slash + n))
            paths = [self._resolved(folder + slash + name) for name in names]
        except UndecidedError:
            return ""
        sources = map(self._files.source, paths[: limits.TERRAFORM_DATA_FILES])
        return digest(names, [*map(_text_digest, sources)])


@lru_cache(maxsize=1024)
def _text_digest(source: Source | None) -> str:
    return digest(source and source.text.splitlines())


def _relative(path: Text) -> Text:
    if isinstance(path, str) or path.parts[0] or path.holes[0] != _HERE:
        return path
    return join([".", *[*path.pieces()][2:]])
