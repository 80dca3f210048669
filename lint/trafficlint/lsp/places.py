"""Between the protocol's URIs and positions, and the engine's paths and offsets."""

import os

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec, TextDocument

from trafficlint.dialects import sniff
from trafficlint.source import Source, Span

_BOM = "\ufeff"


def path_of(uri: str) -> str:
    """Empty for what is not a file, such as an untitled buffer or an old revision."""
    path = to_fs_path(uri)
    return os.path.abspath(path) if path else ""


class Places:
    """Lines come from Source, because pygls also ends them at form feeds and U+2028."""

    def __init__(self) -> None:
        self.codec = PositionCodec()
        self.open: dict[str, TextDocument] = {}

    def uri(self, path: str) -> str:
        """An open file keeps the editor's own spelling."""
        return self.open[path].uri if path in self.open else str(from_fs_path(path))

    def source(self, path: str) -> Source:
        """An open file's text."""
        return sniff.source_of(path, self.open[path].source.removeprefix(_BOM))

    def cursor(self, path: str, at: types.Range | types.Position) -> Span:
        """A place in an open file."""
        source = self.source(path)
        start, end = (at.start, at.end) if isinstance(at, types.Range) else (at, at)
        return Span(source, self._offset(source, start), self._offset(source, end))

    def range(self, span: Span) -> types.Range:
        source = span.source
        return types.Range(self._position(source, span.start), self._position(source, span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.source.path), self.range(span))

    def _margin(self, source: Source, line: int) -> int:
        """A byte order mark that the editor counts as text, and the engine does not."""
        document = None if line else self.open.get(source.path)
        has_mark = document and document.source.startswith(_BOM)
        return self.codec.client_num_units(_BOM) if has_mark else 0

    def _position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        before = source.text[offset - column + 1 : offset]
        units = len(before) if before.isascii() else self.codec.client_num_units(before)
        return types.Position(line - 1, units + self._margin(source, line - 1))

    def _offset(self, source: Source, at: types.Position) -> int:
        if at.line >= len(source.line_starts):
            return len(source.text)
        line = source.line_span(at.line + 1)
        units = max(at.character - self._margin(source, at.line), 0)
        units = min(units, self.codec.client_num_units(line.text))
        within = self.codec.position_from_client_units([line.text], types.Position(0, units))
        return line.start + within.character
