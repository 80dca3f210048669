"""Expand one instance of a resource into a tree in the provider's words, and translate that."""

import re
from collections.abc import Iterator, Set

from trafficlint.dialects.document import Document, Unmodelled
from trafficlint.dialects.terraform import origins, provider
from trafficlint.dialects.terraform.configuration import block_type
from trafficlint.dialects.terraform.evaluate import Names
from trafficlint.dialects.terraform.provenance import Provenance
from trafficlint.dialects.terraform.repetition import Dynamic, repeated_by
from trafficlint.dialects.terraform.scope import Instance
from trafficlint.dialects.terraform.switches import Switches, switches_of
from trafficlint.dialects.terraform.translate import Translation
from trafficlint.dialects.terraform.unknowns import causes, derived, name_of, unknown
from trafficlint.dialects.terraform.values import Links, Members, Value
from trafficlint.finding import Finding, found
from trafficlint.model.resource import Origin
from trafficlint.rule_ids import RuleId
from trafficlint.source import Span
from trafficlint.syntax.hcl import Block, Body
from trafficlint.tree import Node, Unknown, digest


def read_resource(
    instance: Instance, origin: Origin, versions: frozenset[int], switches: Switches | None
) -> tuple[Document, set[str]]:
    """The resource, and the files that its findings may point into."""

    def explain(finding: Finding) -> Finding:
        name = document.resources[0].head.place
        return provenance.explain(finding, translation.default_notes(finding), name)

    provenance = Provenance(instance)
    origin = origin._replace(
        former_addresses=instance.former_addresses(),
        made_by=provenance.made_by,
        is_conditional=instance.is_conditional,
        explain=explain,
    )
    tree = _ResourceTree(instance, provenance, switches)
    translation = Translation(instance.block.labels[0], origin, versions)
    written = tree.build()
    parts = [*_conditions(instance), *tree.unmodelled]
    document = translation.document(written, tree.repeats, parts)
    keys = (attribute.key for attribute in instance.block.body.written)
    return document, {span.source.path for span in (*keys, *provenance.uses)}


def _conditions(instance: Instance) -> Iterator[Unmodelled]:
    """What decides whether the resource exists, and which of its settings are applied."""
    for each in instance.lineage:
        if each.condition:
            key = f"the {repeated_by(each.block)} of {each.address}"
            reason = f"it depends on {_cause_of(each.condition)}"
            yield Unmodelled(key, each.block.head, digest(each.condition.fingerprint), reason)
    for lifecycle in instance.block.body.of_type("lifecycle"):
        for name in ("ignore_changes", "replace_triggered_by"):
            if attribute := lifecycle.body.attributes.get(name):
                code = re.sub(r"(#|//).*", "", attribute.value.span.text)
                words = sorted(re.findall(r"[\w.-]+", code))
                reason = "its effect depends on the state"
                yield Unmodelled(f"`{name}`", attribute.key, digest(words), reason, is_dormant=True)


class _ResourceTree:
    def __init__(self, instance: Instance, provenance: Provenance, switches: Switches | None):
        self.instance = instance
        self.evaluator = instance.module.evaluator
        self.provenance = provenance
        self.switches = switches
        self.unmodelled: list[Unmodelled] = []
        self.repeats: list[Finding] = []

    def build(self) -> Node:
        block = self.instance.block
        fields = self._body(block.body, self.instance.names, provider.OWN)
        for name in ("project", provider.TYPES[block.labels[0]].place, "desired_state"):
            value, attribute = self.instance.setting(name), block.body.attributes.get(name)
            if value and attribute:
                fields[name] = self._node(value, attribute.key, attribute.value.span)
            elif value:
                fields[name] = Node(value.data, *block.head)
        return Node(fields, *block.span, "", block.head.start, block.head.end)

    def _body(self, body: Body, names: Names, skipped: Set[str] = frozenset()) -> dict[str, Node]:
        fields: dict[str, Node] = {}
        for attribute in body.written:
            name = attribute.key.text
            if attribute is not body.attributes[name]:
                self.repeats.append(_set_twice(attribute.key, body.attributes[name].key))
            elif name not in skipped:
                value = self.evaluator.value(attribute.value, names)
                self.evaluator.budget.spend(value.size)
                fields[name] = self._node(value, attribute.key, attribute.value.span)
        lists: dict[str, list[Node]] = {}
        for block in body.blocks:
            name = block_type(block)
            if name not in skipped:
                if name not in lists:
                    fields[name] = _at(block, lists.setdefault(name, []))
                lists[name] += self._blocks(block, names)
        return fields

    def _blocks(self, block: Block, names: Names) -> Iterator[Node]:
        self.evaluator.budget.spend(2)
        if block.type != "dynamic":
            yield _at(block, self._body(block.body, names))
            return
        dynamic = Dynamic(block, names, self.evaluator)
        collection = dynamic.collection
        if dynamic.is_known:
            if not collection.data:
                self._note_turned_off(block, names)
            yield from (_at(block, self._body(*content)) for content in dynamic.contents())
            return
        origin = origins.of_block(block, names, self.evaluator)
        if isinstance(collection.data, Links):
            # There is at least one, so what is wrong with each of them is certain.
            link = collection.data.member(0, block.body.attributes["for_each"].value.span)
            key = unknown("key", link.span, origin=origin)
            yield _at(block, self._body(*dynamic.content(key, link)))
        yield _at(block, unknown(_cause_of(collection), block.head, origin=origin).data)

    def _note_turned_off(self, block: Block, names: Names) -> None:
        """In a root module, other variables may turn a dynamic block on."""
        module = self.instance.module
        other = self.switches.reopened(module) if self.switches and not module.call else None
        if other and (variables := switches_of(Dynamic(block, names, other.evaluator).collection)):
            content = [origins.of_block(block, names, each.evaluator) for each in (module, other)]
            key, reason = f"the dynamic `{block_type(block)}`", f"var.{variables[0]} turns it off"
            part = Unmodelled(key, block.head, digest(content), reason, is_dormant=True)
            self.unmodelled.append(part)

    def _blank_behind(self, empty: Value, name: str, is_item: bool) -> str | None:
        """The variable that was left empty where something is needed."""
        blanks = self.evaluator.blanks
        if name in ("hosts", "paths") and empty.span.text not in ("[]", '""'):
            return blanks.get(empty.span) or next(iter(blanks.values()), None)
        return blanks.get(empty.span) if is_item or name in provider.NEEDED else None

    def _node(self, value: Value, key: Span, written: Span, is_item: bool = False) -> Node:
        """A value that is written elsewhere is shown there, since that is the line to change."""
        value = self.provenance.shown(value)
        data, span, is_here, name = value.data, value.span, value.is_written_in(written), key.text
        if isinstance(data, Members):
            data = derived("{}", span, value).data
        elif data in (None, "", []) and (variable := self._blank_behind(value, name, is_item)):
            data = unknown(variable, span, optional=not is_item).data
        elif isinstance(data, Unknown) and is_item and name in ("hosts", "paths"):
            # It is one entry, and not a stand-in for any number of them.
            data = data._replace(optional=False)
        if isinstance(data, list):
            data = [self._node(item, key, written, is_item=True) for item in data]
        elif isinstance(data, dict):
            data = {field: self._node(item, key, written) for field, item in data.items()}
        if not is_here and (data is None or isinstance(data, Unknown) or not span.source.path):
            span = written
        elif not is_here:
            self.provenance.uses.setdefault(span, []).append(key)
            # A key that overlaps its value tells `edits` that others may use this value too.
            return Node(data, *span, "" if is_item else name, span.start, span.end)
        if is_item:
            return Node(data, *span)
        # JSON's quotes go with the key.
        quotes = key.source.text.startswith('"', key.end)
        return Node(data, *span, name, key.start - quotes, key.end + quotes)


def _cause_of(value: Value) -> str:
    return ", ".join(causes(name_of(value))) or "an expression that fails"


def _at(block: Block, value: object) -> Node:
    return Node(value, *block.span, block_type(block), block.head.start, block.head.end)


def _set_twice(key: Span, again: Span) -> Finding:
    return found(
        key,
        f"`{key.text}` is set twice",
        label=provider.REFUSED,
        related=[(again, "set again here")],
        help="keep one of them",
        rule=RuleId.DUPLICATE_KEY,
    )
