"""Read a file of Config Connector objects."""

import os
import re
from itertools import product

from trafficlint.dialects.api.data import parse_file, syntax_findings
from trafficlint.dialects.connector import KUSTOMIZATIONS
from trafficlint.dialects.connector.objects import Index, Object, kinds_with_schemas, objects_in
from trafficlint.dialects.connector.spec import REFUSED, Spec, speller
from trafficlint.dialects.dialect import Context
from trafficlint.dialects.document import (
    NOT_OURS,
    Document,
    build,
    combine,
    syntax_error,
    unknown_fields,
    unread,
)
from trafficlint.dialects.terraform import provider
from trafficlint.dialects.terraform.translate import Translation
from trafficlint.dialects.unread.search import unread_in
from trafficlint.finding import Finding, Related, Severity
from trafficlint.model.reference import Reference
from trafficlint.model.resource import Origin, Traits
from trafficlint.rule_ids import RuleId
from trafficlint.shape.conform import conform
from trafficlint.shape.reader import Reading
from trafficlint.shape.schema import load_schema
from trafficlint.source import Source, Span, display_path
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.placeholders import has_logic
from trafficlint.tree import Node, Unknown

# Compute objects go through a copy of the provider's fourth major version.
_PROVIDER = frozenset({4})
# The spec's schema has the last word on these.
_SHAPE_RULES = (RuleId.MISSING_FIELD, RuleId.READ_ONLY_ATTRIBUTE, RuleId.UNKNOWN_FIELD)


def load_objects(source: Source, context: Context) -> Document:
    variables = context.facts_for(source.path).variables
    try:
        parsed = None if has_logic(source.text) else parse_file(source, variables)
    except ParseError as error:
        if "{{" not in source.text:
            return syntax_error(source, error, source.syntax.name) if kind_in(source) else NOT_OURS
        parsed = None
    if parsed is None:
        return _not_read(source, "this template", "helm template")
    objects = [*objects_in(parsed.documents)]
    ours = [each for each in objects if each.schema]
    if not ours:
        return NOT_OURS
    if _is_a_patch(source.path, context):
        return _not_read(source, "this Kustomize patch", "kustomize build")
    index = context.keep(Index)
    index.note(source.path, objects)
    documents = [_document(each, index, context) for each in ours]
    findings = [(f, None) for f in syntax_findings(parsed) if f.rule == RuleId.DUPLICATE_KEY]
    unknowns = (node.unknown for each in ours for node in each.spec.walk())
    holes = {hole for unknown in unknowns if unknown for hole in unknown.holes}
    others = unread_in(source.path, _without_objects(source, objects), lambda kind: False, list)
    document = combine([*documents, Document(findings=findings), others])
    return document._replace(unknowns=[name for name in parsed.unknowns if name in holes])


def _without_objects(source: Source, objects: list[Object]) -> bytes:
    """So that the objects which were read are not taken for unread ones."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted({each.node.span[1:] for each in objects}):
        pieces += (source.text[done:start], re.sub(".", " ", source.text[start:end]))
        done = end
    return "".join([*pieces, source.text[done:]]).encode(errors="replace")


def kind_in(source: Source) -> Span | None:
    """For text that is not parsed: the first object's kind that is read."""
    kind_lines = r"""(?m)^(?:[ -]{0,2}kind|[ \t{]*"kind") *: *["']?(\w+)"""
    for line in re.finditer(kind_lines, source.text):
        if line[1].lower() in kinds_with_schemas():
            return Span(source, *line.span(1))
    return None


def _not_read(source: Source, title: str, command: str) -> Document:
    at = kind_in(source)
    help = f"check the result: {command} ... | trafficlint check -"
    return unread(at, title, help, source.text) if at else NOT_OURS


def _is_a_patch(path: str, context: Context) -> bool:
    """A patch holds only a part of its object."""
    home = os.path.dirname(path)
    for folder, file in product((home, os.path.dirname(home)), KUSTOMIZATIONS):
        if listing := context.source(os.path.join(folder, file)):
            sections = re.findall(r"(?m)^patches\w*:.*(?:\n(?!\w).*)*", listing.text)
            name = re.escape(display_path(path, folder))
            if re.search(rf"""(?:[\s\["',]|\./){name}\b""", "".join(sections)):
                return True
    return False


def _document(holder: Object, index: Index, context: Context) -> Document:
    schema = load_schema(holder.schema or "")
    head = holder.node["kind"]
    if holder.spec.absent:
        holder.spec = Node({}, *head.span, "spec", head.start, head.end)
    conformed = conform(holder.spec, schema, Reading.STRICT)
    spec = Spec(holder, index)
    fields = spec.fields(schema.root)
    written = Node(fields, *holder.node.span, "", head.key_start, head.key_end)
    origin = Origin(Traits(fills_defaults=spec.is_compute), context.facts_for(written.source.path))
    read = _through_provider if spec.is_compute else _direct
    document = read(holder, written, origin)
    (resource,) = document.resources
    resource.origin = resource.origin._replace(spell=speller(schema.name))
    own = [(_refusal(finding), resource) for finding in (*conformed.findings, *spec.findings)]
    strays = unknown_fields(conformed.strays, resource)
    return document._replace(
        findings=[*own, *document.findings], unmodelled=[*strays, *document.unmodelled]
    )


def _refusal(finding: Finding) -> Finding:
    """Only an error is certain: the cluster may have a newer definition than ours."""
    label = REFUSED if finding.severity is Severity.ERROR else finding.label
    help = finding.help.replace("the API of", "Config Connector of")
    return finding._replace(label=label, help=help)


def _direct(holder: Object, written: Node, origin: Origin) -> Document:
    known = provider.TYPES[holder.type_name]
    name, location = holder.name.partial_text, holder.location.partial_text
    if name:
        project = holder.project or origin.facts.project or Unknown.named("${project}")
        link = known.link(name, project, location or origin.facts.location)
        written.fields["name"] = holder.name.holding(link)
    identity = Reference(name, known.collection)
    return build(provider.CHECKED[holder.type_name], written, origin._replace(identity=identity))


def _through_provider(holder: Object, written: Node, origin: Origin) -> Document:
    fields = written.entries
    fields["name"] = holder.name
    fields["project"] = holder.name.holding(holder.project)
    if (place := provider.TYPES[holder.type_name].place) != "global":
        fields[place] = holder.location

    def explain(finding: Finding) -> Finding:
        notes = [Related(at, _reworded(text)) for at, text in translation.default_notes(finding)]
        return finding.reworded(_reworded)._replace(related=(*finding.related, *notes))

    translation = Translation(holder.type_name, origin._replace(explain=explain), _PROVIDER)
    document = translation.document(written)
    findings = [
        (finding, resource)
        for finding, resource in document.findings
        if not (finding.rule in _SHAPE_RULES and finding.label == provider.REFUSED)
    ]
    return document._replace(findings=findings)


def _reworded(text: str) -> str:
    return re.sub("Terraform(?:'s provider)?|the provider", "Config Connector", text)
