"""Read YAML or JSON: a whole file, or text that a script puts together."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from trafficlint.dialects.api import JSON_BODY, YAML_BODY, recognise
from trafficlint.dialects.api.unparsed import looks_ours
from trafficlint.dialects.document import (
    NOT_OURS,
    Document,
    broken,
    build,
    character_at,
    combine,
    syntax_error,
    unread,
)
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.expectations import Expectations
from trafficlint.kinds.handler import SERVICE_YAML, Handler, is_service_yaml
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.limits import LimitError
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Origin, Resource, Traits
from trafficlint.rule_ids import RuleId
from trafficlint.source import JSON, YAML, Source, Span
from trafficlint.syntax import placeholders
from trafficlint.syntax.expansion import Piece, parse
from trafficlint.syntax.parsed import Parsed, ParseError
from trafficlint.tree import Node, Unknown
from trafficlint.wording import quote

_Resources = list[tuple[type[Resource], Node]]


def _template(source: Source) -> Document:
    first_key = re.search(r"(?m)^[^#\n]*?(\w+)[\"']?:", source.text)
    at = Span(source, *first_key.span(1)) if first_key else character_at(source, 0)
    note = unread(at, "this template", "check what it renders", source.text)
    return note._replace(skipped="is a template whose structure depends on its input")


def load_file(source: Source, origin: Origin, kind: type[Resource] | None = None) -> Document:
    """`origin.traits` is YAML_BODY or JSON_BODY. A `kind` is believed whatever the content."""
    if not kind and _is_all_kubernetes(source.text):
        return NOT_OURS
    if placeholders.has_logic(source.text):
        is_ours = kind or looks_ours(source.text)
        return _template(source) if is_ours else NOT_OURS
    return load_text(source, placeholders.find_pieces(source, origin.facts.variables), origin, kind)


def _is_all_kubernetes(text: str) -> bool:
    """Manifests often share a word with ours, and this is far cheaper than parsing them."""
    if "apiVersion:" not in text:
        return False
    documents = (each for each in re.split(r"(?m)^---", text) if re.search(r"(?m)^ *[^#\s]", each))
    return all(re.search(r"(?m)^apiVersion:", each) for each in documents)


def parse_file(source: Source, variables: Mapping[str, str]) -> Parsed:
    pieces = placeholders.find_pieces(source, variables)
    return parse(source, pieces, as_json=source.syntax is JSON)


def documents_in(source: Source, variables: Mapping[str, str]) -> list[Node]:
    """For a look into another file. Empty if it does not parse, which is not ours to report."""
    try:
        return parse_file(source, variables).documents
    except (ParseError, LimitError):
        return []


def handlers_in(source: Source, origin: Origin) -> list[Handler]:
    if placeholders.has_logic(source.text):
        return []
    documents = documents_in(source, origin.facts.variables)
    nodes = (node for each in documents for node in (each, *each.items, *each["items"].items))
    return [Handler.read(SERVICE_YAML, node, origin) for node in nodes if is_service_yaml(node)]


def starts_as_ours(start: Source, facts: Facts) -> bool:
    """Judge a huge file by its first part. YAML that is cut at a line's end still parses."""
    if looks_ours(start.text):
        return True
    lines = Source(start.path, start.text.rpartition("\n")[0])
    try:
        return start.syntax is YAML and load_file(lines, Origin(YAML_BODY, facts)) is not NOT_OURS
    except LimitError:
        return False


def load_text(
    source: Source,
    pieces: Sequence[Piece] | None,
    origin: Origin,
    kind: type[Resource] | None = None,
) -> Document:
    """Read the text that `pieces` of the source make up, or all of it for None."""
    name, as_json = os.path.basename(source.path), origin.traits is JSON_BODY
    try:
        parsed = parse(source, pieces, as_json=as_json)
    except ParseError as error:
        text = "".join(str(piece.text) for piece in pieces) if pieces else source.text
        if not (kind or looks_ours(text, name)):
            return NOT_OURS
        if character_at(source, error.offset).line in _lines_led_by_a_hole(source, pieces):
            return _template(source)
        return syntax_error(source, error, "JSON" if as_json else "YAML")
    documents = parsed.documents
    if kind and not documents and _lines_led_by_a_hole(source, pieces):
        return _template(source)
    if kind is QueueFile or (not kind and any(recognise.is_queue_yaml(d, name) for d in documents)):
        from trafficlint.dialects.api.queue_yaml import load_queue_yaml

        loaded = load_queue_yaml(source, parsed, origin._replace(traits=Traits()))
        return loaded._replace(unknowns=parsed.unknowns)
    resources = [pair for document in documents for pair in _resources_in(document, kind)]
    if not kind and any(each is Expectations for each, _ in resources):
        # A further document that is nothing else holds tests, which must not be dropped.
        strays = [document for document in documents if not _resources_in(document, None)]
        resources += [pair for stray in strays for pair in _resources_in(stray, Expectations)]
    if kind and not resources:
        at, message = Span(source, 0, 0), f"there is no {kind.noun} here"
        return broken(found(at, message, help="write one", rule=RuleId.MISSING_FIELD))
    if not resources:
        return _unrecognised(source, pieces, origin, documents)
    findings = [(finding, None) for finding in syntax_findings(parsed)]
    is_all_recognised = documents == [node for _, node in resources]
    unplaced = [] if is_all_recognised else _strays(documents, resources)
    built = [build(resource_kind, node, origin) for resource_kind, node in resources] + unplaced
    return combine([*built, Document(findings=findings, unknowns=parsed.unknowns)])


def _unrecognised(
    source: Source, pieces: Sequence[Piece] | None, origin: Origin, documents: list[Node]
) -> Document:
    """It may as well be another tool's input, so a near miss is named and draws no error."""
    from trafficlint.dialects.api.near_misses import near_miss

    firsts = [node for document in documents[:3] for node in (document, *document.items[:3])]
    miss = next(filter(None, map(near_miss, firsts)), None)
    if miss is None:
        return NOT_OURS
    if miss.kind is QueueFile and os.path.basename(source.path).startswith("queue.y"):
        return load_text(source, pieces, origin, QueueFile)
    said = f"looks like a {miss.kind.noun}, but {miss.cause}"
    return Document(skipped=f"{said}; --kind {miss.kind.kind} checks it as one")


def _strays(documents: list[Node], resources: _Resources) -> list[Document]:
    """Beside a resource, a near miss is one too, and joins `resources`. The rest get one note."""
    from trafficlint.dialects.api.near_misses import near_miss, strays_among

    unknown = []
    for stray in strays_among(documents, [node for _, node in resources]):
        if (miss := near_miss(stray)) and miss.kind is not QueueFile:
            resources.append((miss.kind, stray))
        elif not any(recognise.find_resources(stray)):
            unknown.append(stray)
    if not unknown:
        return []
    help = "if it is queue or routing configuration, check its keys or give it a `kind`"
    text = repr([node.plain() for node in unknown])
    return [unread(unknown[0].key_span, "this entry, which has no telling key,", help, text)]


def _resources_in(document: Node, kind: type[Resource] | None) -> _Resources:
    recognised = list(recognise.find_resources(document))
    if kind is None or (recognised and all(found_kind is kind for found_kind, _ in recognised)):
        return recognised
    nodes = document.items if document.is_list else [document]
    return [(kind, node) for node in nodes if not node.absent]


def _lines_led_by_a_hole(source: Source, pieces: Sequence[Piece] | None) -> set[int]:
    """Such a placeholder may supply whole lines, or JSON fields."""
    holes = (Span(source, p.start, p.end) for p in pieces or () if isinstance(p.text, Unknown))
    first_on_line = {hole.line: hole.start for hole in reversed([*holes])}
    return {
        line
        for line, start in first_on_line.items()
        if not source.text[source.line_span(line).start : start].strip()
    }


def duplicates(parsed: Parsed, label: str, note: str, at_most: Severity) -> Iterator[Finding]:
    """`label` goes on the value that is dropped, and `note` on the one that is kept."""
    for kept, dropped in parsed.duplicates:
        yield found(
            dropped.key_span,
            f"{quote(dropped.key)} is set twice",
            label=label,
            related=[(kept.key_span, note)],
            help="keep one, or merge the two",
            at_most=at_most,
            rule=RuleId.DUPLICATE_KEY,
        )


def syntax_findings(parsed: Parsed) -> Iterator[Finding]:
    yield from duplicates(parsed, "this value is dropped", "this one is used", Severity.WARNING)
    for tag, span in parsed.tags:
        message = f"gcloud cannot read the YAML tag {quote(tag)}"
        yield found(span, message, help="write the value itself", rule=RuleId.SYNTAX_ERROR)
