"""YAML and JSON that a script puts together."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from trafficlint.dialects import sniff
from trafficlint.dialects.api import JSON_BODY, YAML_BODY
from trafficlint.dialects.api.data import load_text
from trafficlint.dialects.document import NOT_OURS, Document, Unmodelled
from trafficlint.dialects.gcloud.paths import normalised
from trafficlint.dialects.gcloud.state import File
from trafficlint.dialects.gcloud.texts import Texts
from trafficlint.dialects.gcloud.values import Value, extent, text_of, with_placeholders
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Origin, Resource
from trafficlint.source import DATA, JSON, Span, data_syntax
from trafficlint.syntax.placeholders import has_logic
from trafficlint.tree import Text, digest, filled

# Text after which a hole is only a part of one value.
_WITHIN_A_VALUE = r"""(:[ \t]|"|-[ \t]|\w)[^\n]*\Z|\A[^\n]+\Z"""


def load_content(
    texts: Texts, content: Value, origin: Origin, kind: type[Resource] | None = None
) -> Document:
    text = text_of(content)
    if has_logic(str(text)):
        return _unreadable(texts.span_of(content[:1]), text)
    source, content = texts.in_one_file(content)
    document = load_text(source, with_placeholders(content, origin.facts.variables), origin, kind)
    # A hole may stand for commas, quotes or lines, so the text proves nothing by not parsing.
    before_holes = () if isinstance(text, str) else text.parts[:-1]
    has_loose_hole = not all(re.search(_WITHIN_A_VALUE, part[-200:]) for part in before_holes)
    if has_loose_hole and is_broken(document):
        return _unreadable(Span(source, *extent(content[:1])), text)
    return document


def _unreadable(at: Span, text: Text) -> Document:
    reason = "puts its configuration together in a way that only a run can show"
    holes = [] if isinstance(text, str) else [text.holes, text.origins]
    content = digest(normalised(filled(text, "\ue000")), holes)
    part = Unmodelled("configuration in a script", at, content, "only a run can show it")
    # Beside anything that is read, the script as a whole is not skipped.
    return Document(unknowns=[f"the text at {at.location}"], skipped=reason, unmodelled=[part])


def is_broken(document: Document) -> bool:
    return not document.resources and bool(document.findings)


def load_unread(
    texts: Texts, unread: Iterable[tuple[File, Value]], facts: Facts
) -> Iterator[Document]:
    """Text that no known command takes is judged by its content, like any file."""
    versions = Counter(file for file, _ in unread)
    for file, content in unread:
        path, text = str(file.path), str(text_of(content)).encode(errors="replace")
        has_suffix = re.search(r"\.\w+$", path)
        is_data = sniff.syntax_by_name(path.rpartition("/")[2]) in DATA
        if (has_suffix and not is_data) or not sniff.hinted_kinds(text):
            continue
        # A script that this one calls speaks for its own text.
        if texts.in_one_file(content)[0] is not texts.source_at(0):
            continue
        origin = Origin(JSON_BODY if data_syntax(text) is JSON else YAML_BODY, facts)
        document = load_content(texts, content, origin._replace(is_conditional=versions[file] > 1))
        yield document if document.resources or (is_data and is_broken(document)) else NOT_OURS
