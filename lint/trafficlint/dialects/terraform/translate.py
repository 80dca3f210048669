"""From a resource in the provider's words to the request that the provider sends.

Source and plans both come here as a tree whose blocks are lists of mappings.
"""

import re
from collections.abc import Iterator, Sequence, Set

from trafficlint.dialects.document import Document, Unmodelled, build
from trafficlint.dialects.terraform import provider
from trafficlint.dialects.terraform.backend_service import drop_unsent, refusals_if_regional
from trafficlint.dialects.terraform.provider_schema import (
    OPEN_DEFAULTS,
    UNLISTED,
    AttributeSchema,
    attributes_in,
    block_of,
    defaults_in,
    required_in,
)
from trafficlint.dialects.terraform.unknowns import causes
from trafficlint.edits import remove_field
from trafficlint.finding import Finding, Related, found
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.health_check import HealthCheck
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.reference import Reference, parse_reference
from trafficlint.model.resource import Origin
from trafficlint.rule_ids import RuleId
from trafficlint.sequences import grouped
from trafficlint.shape.schema import Shape, load_schema
from trafficlint.source import Span
from trafficlint.tree import ABSENT, INVALID, Node, Text, Unknown, digest
from trafficlint.wording import closest, count, quote, snake_case

# Rules follow this to the address itself, and need not know its number.
_RESERVED_ADDRESS = r"\$\{(?:module\.\S+\.)?google_compute_(?:global_)?address\.[^.]+\.address\}"


class Translation:
    """`versions` are those that the provider may have. A plan holds the defaults already."""

    def __init__(self, type_name: str, origin: Origin, versions: frozenset[int] | None) -> None:
        self.type_name = type_name
        self.kind = provider.CHECKED[type_name]
        self.origin = origin
        self.versions = versions
        self.is_plan = origin.traits.holds_state
        self.findings: list[Finding] = []
        # The attributes that no field of the API is known for.
        self.unread: list[Unmodelled] = []
        # The values that nobody wrote. Those of one block share a place.
        self._defaults: dict[Span, dict[str, str]] = {}

    def document(
        self, written: Node, findings: Sequence[Finding] = (), parts: Sequence[Unmodelled] = ()
    ) -> Document:
        """`findings` and `parts` are those that came up while the tree was made."""
        shape, block = load_schema(self.kind.kind).root, block_of(self.type_name)
        node = written.holding(self._block(written, shape, block, own=provider.OWN))
        known = provider.TYPES[self.type_name]
        name, project, location = (
            text_in(written[key]) for key in ("name", "project", known.place)
        )
        state = written["desired_state"] if self.kind is Queue else ABSENT
        origin = self.origin._replace(
            identity=Reference(
                name,
                known.collection,
                project if isinstance(project, str) else None,
                known.scope,
                location if isinstance(location, str) else None,
            ),
            open_project=project if isinstance(project, Unknown) else None,
            open_location=location if isinstance(location, Unknown) else None,
            paused=state if state.unknown or state.text == "PAUSED" else None,
            spell=provider.spell,
        )
        if self.kind is Queue and name:
            project = project or origin.facts.project or Unknown.named("${project}")
            node["name"].value = known.link(name, project, location or origin.facts.location)
        elif self.kind is BackendService:
            if known.scope != "global" and not self.is_plan:
                self.findings += refusals_if_regional(node)
            drop_unsent(node, known.scope == "global")
        elif self.kind is HealthCheck:
            _add_type(node)
        document = build(self.kind, node, origin)
        (resource,) = document.resources
        about = [(finding, resource) for finding in (*self.findings, *findings)]
        return Document(
            document.resources,
            [*about, *document.findings],
            unknowns=[*_unknowns(node)],
            unmodelled=[part._replace(resource=resource) for part in (*self.unread, *parts)],
        )

    def _block(
        self, written: Node, shape: Shape, block: int | None, own: Set[str] = frozenset()
    ) -> dict[str, Node]:
        """`own` are the attributes that are no part of the request."""
        names, attributes = provider.fields_of(shape), attributes_in(block)
        fields: dict[str, Node] = {}
        for name, node in (self._defaults_of(written, block) | _set_in(written)).items():
            if name in own:
                continue
            attribute = attributes.get(name, UNLISTED)
            field, _, inner = (attribute.field or names.get(name, "")).partition(".")
            if attribute.is_read_only:
                if not (self.is_plan or (node.unknown and not node)):
                    self.findings.append(_read_only(node))
            elif inner:
                fields[field] = node.holding({inner: node})
            elif field in shape.fields:
                if (sent := self._field(node, shape.fields[field], name, attribute)) is not None:
                    fields[field] = sent
            elif node.value:
                key, content = f"`{node.key}`", digest(node.plain())
                self.unread.append(Unmodelled(key, node.key_span, content, "it is not read"))
                is_typo = attribute is UNLISTED and not self.is_plan
                # A typo is the provider's to report, and must not draw a second finding.
                if is_typo and (meant := closest(name, names, cutoff=0.85)):
                    fields.setdefault(names[meant], node.holding(INVALID))
        required = required_in(block, self.versions) if self.versions else []
        for name in (each for each in required if each not in written.fields):
            if names.get(name) not in fields:
                self.findings.append(_missing(written, name))
            if name in names and name not in own:
                fields.setdefault(names[name], written.holding(INVALID))
        return fields

    def _defaults_of(self, written: Node, block: int | None) -> dict[str, Node]:
        """An attribute that is set to "" has no default."""
        values = defaults_in(block, self.versions) if self.versions else {}
        defaults = {}
        for name, value in values.items():
            if written[name].absent:
                # One character past the block's head sets it apart from the block's own place.
                source, start, end = written.key_span
                node = defaults[name] = Node(value, source, start, min(end + 2, written.end), name)
                if not isinstance(value, Unknown):
                    self._defaults.setdefault(node.span, {})[name] = str(value)
        return defaults

    def default_notes(self, finding: Finding) -> Iterator[Related]:
        """What to tell a reader who is shown a default. The finding's words tell which one."""
        for span in filter(self._defaults.__contains__, finding.spans):
            defaults = self._defaults[span]
            text = " ".join([finding.message, finding.label, *(m for _, m in finding.related)])
            words = {*map(snake_case, re.findall(r"\w+", text))}
            named = [name for name in defaults if {name, defaults[name].lower()} & words]
            enums = [name for name in defaults if defaults[name].isupper()]
            for name in named or enums[:1]:
                yield Related(span, f"{name} is not set, so the provider sends {defaults[name]}")

    def _field(
        self, node: Node, shape: Shape, name: str, attribute: AttributeSchema
    ) -> Node | None:
        """The field as it is sent, or None if it is left out."""
        if name in provider.SENSITIVE and not node.unknown:
            return node.holding(Unknown.named(f"the sensitive {name}", origin=digest(node.plain())))
        if shape.type == "array" and node.unknown:
            # The list may turn out to be empty.
            return node.holding(node.unknown._replace(optional=True))
        if node.is_list:
            blocks = [item for item in node.items if item]
            if (attribute.is_single or shape.fields) and len(blocks) > 1:
                self.findings.append(_repeated(name, blocks))
                return blocks[0].holding(INVALID)
            if shape.item:
                return self._list(node, shape.item, attribute)
            if not node.items:
                return None
            if shape.fields:
                node = (blocks or node.items)[0]
        sent = self._item(node, shape, attribute)
        return None if self._is_unsent(sent.value, name) else sent

    def _list(self, node: Node, shape: Shape, attribute: AttributeSchema) -> Node | None:
        written = node.items
        if attribute.is_set:
            alike = grouped((_content(item, attribute), item) for item in written)
            written = [first for first, *_ in alike.values()]
        items = [self._item(item, shape, attribute) for item in written if not item.absent]
        if shape.fields:
            # As in the API's own files, an item of a list has no key, only a first line.
            items = [Node(item.value, item.source, item.start, item.end) for item in items]
        return node.holding(items) if items else None

    def _item(self, node: Node, shape: Shape, attribute: AttributeSchema) -> Node:
        if shape.fields and node.is_mapping:
            return node.holding(self._block(node, shape, attribute.block))
        if shape.type == "string" and isinstance(node.value, (int, float)):
            return node.holding(quote(node.value))
        return node

    def _is_unsent(self, value: object, name: str) -> bool:
        if value == {}:
            return self.kind in (UrlMap, BackendService)
        if value == 0 and name not in provider.MEANINGFUL_ZEROS:
            # A queue's rules say what becomes of a zero. A map's seconds go as text, so as "0".
            return not (self.kind is Queue or (self.kind is UrlMap and name == "seconds"))
        return value == ""


def text_in(node: Node) -> Text | None:
    return (node.partial_text or None) if node.number is None else quote(node.value)


def _set_in(written: Node) -> dict[str, Node]:
    return {name: node for name, node in written.fields.items() if node.value not in (None, "")}


def _content(node: Node, attribute: AttributeSchema) -> object:
    """Equal for two values that the provider takes as one."""
    if node.is_mapping:
        inner = attributes_in(attribute.block)
        return frozenset((k, _content(v, inner.get(k, UNLISTED))) for k, v in _set_in(node).items())
    if node.is_list:
        items = (_content(item, attribute) for item in node.items)
        return frozenset(items) if attribute.is_set else tuple(items)
    return node.value


def _add_type(check: Node) -> None:
    """The provider tells the type from the block that is written."""
    blocks = {key: node for key, node in check.fields.items() if key.endswith("HealthCheck")}
    for key, node in blocks.items():
        name = key.removesuffix("HealthCheck").upper().replace("GRPCTLS", "GRPC_WITH_TLS")
        value = name if node and len(blocks) == 1 else Unknown.named(f"${{{node.key}}}")
        check.fields["type"] = Node(value, *node.key_span, "type")


def _unknowns(node: Node) -> Iterator[str]:
    """What the values that went unchecked depend on, for the summary."""
    if node.key in provider.UNCHECKED or node.key in provider.SENSITIVE:
        return
    unknown = node.unknown
    if unknown is None:
        for child in node.fields.values() or node.items:
            if not isinstance(child.value, (str, int)):
                yield from _unknowns(child)
    elif unknown in OPEN_DEFAULTS.values():
        yield provider.PROVIDER_VERSION
    elif not (unknown.invalid or re.fullmatch(_RESERVED_ADDRESS, str(unknown))):
        # A link is followed by its last part, whatever its project and region.
        is_link = unknown.parts[0].startswith(("projects/", "regions/", "zones/", "locations/"))
        name = parse_reference(unknown).name if is_link else unknown
        if isinstance(name, Unknown):
            for hole in name.holes:
                yield from causes(hole) or ["an expression"]


def _missing(block: Node, name: str) -> Finding:
    holder = f"`{block.key}`" if block.key else "the resource"
    message = f"{holder} has no `{name}`"
    return found(
        block, message, label=provider.REFUSED, help=f"add `{name}`", rule=RuleId.MISSING_FIELD
    )


def _read_only(node: Node) -> Finding:
    help = "delete it"
    if node.key == "max_burst_size":
        help += "; Cloud Tasks works it out from `max_dispatches_per_second`"
    elif node.key == "state":
        help = 'to pause the queue, set `desired_state` to "PAUSED"'
    return found(
        node.key_span,
        f"`{node.key}` is read-only",
        label=provider.REFUSED,
        help=help,
        fix=remove_field(node, safe=node.key != "state"),
        rule=RuleId.READ_ONLY_ATTRIBUTE,
    )


def _repeated(name: str, blocks: list[Node]) -> Finding:
    return found(
        blocks[1],
        f"there are {count(len(blocks), f'`{name}` block')}, and only one is allowed",
        label=provider.REFUSED,
        related=[(blocks[0], "the first")] if blocks[0].span != blocks[1].span else [],
        help="merge them into one",
        rule=RuleId.REPEATED_BLOCK,
    )
