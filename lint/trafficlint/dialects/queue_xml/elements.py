"""Parse XML into elements with spans. With no DTD allowed, there are no entities to expand."""

from xml.parsers import expat

from trafficlint import limits
from trafficlint.source import Source, Span
from trafficlint.syntax.parsed import ParseError, too_deep, too_many_values


class Element:
    """`tag` is its whole opening tag, and `inside` what lies between its tags."""

    def __init__(self, name: str, tag: Span) -> None:
        self.name = name
        self.tag = tag
        self.inside = Span(tag.source, tag.end, tag.end)
        self.children: list[Element] = []
        self.texts: list[str] = []


class _ElementBuilder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.data = source.text.encode(errors="replace")
        # The text is decoded already, whatever its declaration says.
        self.parser = expat.ParserCreate("utf-8")
        self.open = [Element("", Span(source, 0, 0))]
        self.count = self.bytes_done = self.characters_done = 0

    def offset(self, byte: int) -> int:
        """Events come in order, so only the bytes since the last are counted."""
        self.characters_done += len(self.data[self.bytes_done : byte].decode(errors="ignore"))
        self.bytes_done = max(byte, self.bytes_done)
        return self.characters_done

    def start(self, name: str, attributes: object) -> None:
        self.count += 1
        if len(self.open) > limits.NESTING_DEPTH:
            raise too_deep()
        if self.count > limits.VALUES_PER_FILE:
            raise too_many_values()
        start = self.offset(self.parser.CurrentByteIndex)
        element = Element(name, Span(self.source, start, self.source.text.index(">", start) + 1))
        self.open[-1].children.append(element)
        self.open.append(element)

    def end(self, name: str) -> None:
        element = self.open.pop()
        end = max(self.offset(self.parser.CurrentByteIndex), element.tag.end)
        element.inside = element.inside._replace(end=end)

    def text(self, text: str) -> None:
        self.open[-1].texts.append(text)


class DoctypeError(Exception):
    pass


def _refuse_doctype(*_: object) -> None:
    raise DoctypeError


def parse_xml(source: Source) -> Element:
    builder = _ElementBuilder(source)
    parser = builder.parser
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.text
    parser.StartDoctypeDeclHandler = _refuse_doctype
    try:
        parser.Parse(builder.data, True)
    except expat.ExpatError as error:
        offset = builder.offset(max(parser.ErrorByteIndex, 0))
        raise ParseError(expat.ErrorString(error.code), offset) from None
    return builder.open[0].children[0]
