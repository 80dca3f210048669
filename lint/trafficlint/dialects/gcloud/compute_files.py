"""`export` and `import` of a Compute resource."""

import re

from trafficlint.dialects.api import YAML_BODY
from trafficlint.dialects.api.data import documents_in
from trafficlint.dialects.document import Document, Import
from trafficlint.dialects.gcloud.command_line import CommandLine
from trafficlint.dialects.gcloud.documents import load_content
from trafficlint.dialects.gcloud.invocation import Invocation
from trafficlint.dialects.gcloud.place import Choice, Fork
from trafficlint.dialects.gcloud.state import EXPORTED, file_named
from trafficlint.dialects.gcloud.steps import Operation
from trafficlint.dialects.gcloud.values import Value, ending_line, has_text, standing_for
from trafficlint.model.resource import ComputeResource, Resource
from trafficlint.rule_ids import RuleId
from trafficlint.source import Source, Span
from trafficlint.tree import REST, digest
from trafficlint.wording import quote


def export(call: Invocation) -> None:
    line = call.line
    call.report_findings()
    content = ending_line(standing_for(line.operands[0], EXPORTED))
    if path := line.value("--destination"):
        call.state.set(file_named(path), (content,))
    else:
        call.state.emit(content)


def import_(call: Invocation, named: Resource) -> None:
    """`named` holds what the command line says of the resource."""
    line, state, outer = call.line, call.state, call.place
    path = line.value("--source")
    line.mark_read("--source")
    contents = state.read(path) if path else state.stdin
    state.mark_read(contents)
    if len(contents) < 2:
        _import_one(call, named, contents[0] if contents else ())
        return
    fork = Fork((outer.stack, "source"), len(contents))
    outer.choices[fork] = Choice(digest(state.choice_of(contents)))
    for index, content in enumerate(contents):
        call.place = outer._replace(branches={**outer.branches, fork: frozenset({index})})
        _import_one(call, named, content)
    call.place = outer


def _import_one(call: Invocation, named: Resource, content: Value) -> None:
    """`content` is empty if it is not known."""
    line, document = call.line, Document()
    if has_text(content):
        origin = named.origin._replace(traits=YAML_BODY, imported_by=line.at)
        document = load_content(line.texts, content, origin, type(named))
    if not document.resources:
        step = call.step(Operation.HAND_OVER, named)
        given = digest(step.digest, call.state.contents_origin((content,) if content else ()))
        source = call.state.whole_files.get(content[0].text) if content else None
        if source and not has_text(content):
            call.documents.append(Document(imports=[Import(source.path, line.at, type(named))]))
            _compare_names(line, named, _name_in(source), line.span(line.operands[0]), source.name)
        call.record(document, Operation.HAND_OVER)
        call.events.append(step._replace(digest=given, overwrites=source is not None))
    elif content[0].text == EXPORTED:
        mask = [(field,) for field in document.resources[0].node.fields]
        call.record(document, Operation.UPDATE, mask)
    else:
        written = document.resources[0].node["name"]
        _compare_names(line, named, written.text, written.span, "this")
        call.record(document, Operation.REPLACE, overwrites=document.resources[0].node[REST].absent)


def _name_in(source: Source) -> str | None:
    """The name in one of the project's files, unless it is a placeholder."""
    documents = documents_in(source, {})
    name = documents[0]["name"].text if documents else None
    return name if re.fullmatch(r"[a-z][a-z\d-]*", name or "") else None


def _compare_names(
    line: CommandLine, named: Resource, other: str | None, at: Span, holder: str
) -> None:
    name = named.identity.name
    if isinstance(named, ComputeResource) and isinstance(name, str) and other not in (None, name):
        line.warn(
            at,
            f"{holder} names {quote(other)}, and the command names {quote(name)}",
            f"if {quote(name)} does not exist, gcloud creates {quote(other)}",
            "use one name in both",
            RuleId.IGNORED_FLAG,
        )
