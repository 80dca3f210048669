"""Read the plan that `terraform show -json` prints."""

import re
from collections.abc import Container, Iterator
from functools import cached_property, partial

from trafficlint.dialects.document import NOT_OURS, Document, broken, character_at, combine
from trafficlint.dialects.terraform import provider
from trafficlint.dialects.terraform.plan_file import PlanFile, Planned
from trafficlint.dialects.terraform.plan_references import (
    KEY,
    PlanConfiguration,
    PlanScope,
    member,
    targets,
)
from trafficlint.dialects.terraform.translate import Translation, text_in
from trafficlint.finding import Finding, found
from trafficlint.kinds.handler import TERRAFORM_FORMS, Handler
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Origin
from trafficlint.rule_ids import RuleId
from trafficlint.sequences import grouped
from trafficlint.source import Source, Span
from trafficlint.syntax.parsed import too_deep
from trafficlint.tree import Node, Text, Unknown, digest


def load_plan(source: Source, facts: Facts, before: bool = False) -> Document:
    """The resources as they will be, or as they are `before` the plan is applied."""
    if not any(f'"{name}"' in source.text for name in provider.CHECKED):
        return NOT_OURS
    try:
        resources = _PlanReader(source, before, provider.TYPES).read(provider.CHECKED, facts)
        return combine([Translation(r.type, at, None).document(r.values) for r, at in resources])
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        help = "make it again with `terraform show -json PLANFILE`"
        at = character_at(source, getattr(error, "pos", 0))
        return broken(found(at, "this plan is not valid JSON", help=help, rule=RuleId.SYNTAX_ERROR))


def handlers_in(source: Source, facts: Facts) -> list[Handler]:
    try:
        resources = _PlanReader(source, False, TERRAFORM_FORMS).read(TERRAFORM_FORMS, facts)
        return [Handler.read(TERRAFORM_FORMS[r.type], r.values, origin) for r, origin in resources]
    except (ValueError, RecursionError):
        return []


def _name_address(address: str, finding: Finding) -> Finding:
    return finding._replace(message=f"{address}: {finding.message}")


class _PlanReader:
    """Hides the sensitive values of resources of some `types`, and marks their unknown ones."""

    def __init__(self, source: Source, before: bool, types: Container[str]) -> None:
        self.source = source
        self.file = file = PlanFile(source, before, types)
        self.configuration = PlanConfiguration(file.configuration)
        self.resources = {each.address: each for each in file.resources}
        for each in file.resources:
            self._hide(each.values, each.sensitive, each.address)

    @cached_property
    def _lone_instances(self) -> dict[str, Planned]:
        """A reference to a block with one instance can mean only that instance."""
        instances = grouped((re.sub(f"{KEY}$", "", r.address), r) for r in self.file.resources)
        return {block: only for block, (only, *others) in instances.items() if not others}

    def read(self, types: Container[str], facts: Facts) -> Iterator[tuple[Planned, Origin]]:
        for address, resource in self.resources.items():
            if resource.type in types and not resource.is_data_source:
                scope, expressions = self.configuration.find(address)
                self._fill(resource.values, resource.unknown, expressions, scope, address)
                origin = Origin(
                    provider.PLAN,
                    facts,
                    address=address,
                    former_addresses=resource.former_addresses,
                    is_replaced=resource.is_replaced,
                    root=self.source.path,
                    explain=partial(_name_address, address),
                )
                yield resource, origin

    def _hide(self, node: Node, marks: list[object], path: str) -> None:
        """Put an Unknown in place of each sensitive value."""
        for step, child in node.fields.items() or enumerate(node.items):
            if child.value in (None, "", []):
                continue
            inner = [mark is True or member(mark, step) for mark in marks if mark]
            if step in provider.SENSITIVE or True in inner:
                hole, origin = f"${{the sensitive {path}.{step}}}", digest(child.plain())
                child.value = Unknown.named(hole, optional=not child.value, origin=origin)
            elif child.is_mapping or child.is_list:
                self._hide(child, inner, f"{path}.{step}")

    def _later(self, path: str, *, optional: bool = False) -> Unknown:
        return Unknown.named(f"${{{path}}}", optional=optional, origin=self.file.origin)

    def _fill(
        self, block: Node, marks: object, expressions: object, scope: PlanScope, path: str
    ) -> None:
        """Put in what is known only after apply. `expressions` is None inside a dynamic block."""
        fields = block.fields
        for name in {**fields, **(marks if isinstance(marks, dict) else {})}:
            mark, expression, at = member(marks, name), member(expressions, name), f"{path}.{name}"
            node = block[name]
            if node.absent:
                node = fields[name] = Node(None, *block.key_span, name)
            if mark is True and expression is None:
                # Nobody wrote it, unless a dynamic block did: the configuration leaves those out.
                is_unset = (
                    name in provider.COMPUTED_BLOCKS
                    or name in provider.OWN
                    or (expressions is not None and not provider.is_block(name))
                )
                node.value = None if is_unset else self._later(at, optional=True)
            elif mark is True:
                links = self._links(expression, scope)
                is_list = name == "health_checks"
                if links and (is_list or len(links) == 1):
                    node.value = [Node(link, *node.span) for link in links] if is_list else links[0]
                else:
                    node.value = self._later(_handler_url(expression, scope) or at)
            elif node.is_list:
                self._fill_list(node, mark, expression, scope, at)
            elif node.value == 0 and name not in provider.MEANINGFUL_ZEROS:
                # A state holds zero or false for what was never set.
                node.value = node.value if member(expression, "constant_value") == 0 else None

    def _fill_list(
        self, node: Node, marks: object, expression: object, scope: PlanScope, path: str
    ) -> None:
        items = node.items
        blocks = _paired(node, expression)
        for index, item in enumerate(items):
            mark, at = member(marks, index), f"{path}.{index}"
            if mark is True:
                links = self._links(expression, scope) if len(items) == 1 else []
                item.value = links[0] if len(links) == 1 else self._later(at)
            elif item.is_mapping:
                # A block is shown at its name, or if there are several, at its brace.
                brace = Span(item.source, item.start, item.start + 1)
                _, item.key_start, item.key_end = brace if len(items) > 1 else node.key_span
                item.key = node.key
                self._fill(item, mark, blocks[index], scope, at)

    def _links(self, expression: object, scope: PlanScope) -> list[Text]:
        """Empty unless every reference in the expression is a link to a resource in the plan."""
        links = []
        for address, attribute in targets(expression, scope):
            target = self.resources.get(address) or self._lone_instances.get(address)
            linked = _linked_type(target, attribute) if target else None
            if not (target and linked):
                return []
            name = text_in(target.values["name"]) or Unknown.named(f"${{{target.address}.name}}")
            project, location = (text_in(target.values[key]) for key in ("project", linked.place))
            links.append(linked.link(name, project, location))
        return links


def _handler_url(expression: object, scope: PlanScope) -> str:
    """The reference, if all that the expression reads is the address of one handler."""
    read = targets(expression, scope)
    if len(read) != 1:
        return ""
    address, attribute = read[0]
    is_handler = any(f"{name}." in address for name in TERRAFORM_FORMS)
    return f"{address}.{attribute}" if is_handler and attribute else ""


def _linked_type(target: Planned, attribute: str) -> provider.ResourceType | None:
    if attribute:
        return provider.linked_type(target.type, attribute)
    # A splat hides its attribute, which for a group's manager is `instance_group`.
    return _linked_type(target, "instance_group") or _linked_type(target, "id")


def _paired(node: Node, configuration: object) -> list[object]:
    """Each block's expressions, or None where they cannot be told."""
    blocks = node.items
    if not isinstance(configuration, list) or len(configuration) != len(blocks):
        return [None] * len(blocks)
    if node.key != "backend":
        return configuration
    # Backends are a set, which a plan lists in an order of its own.
    left, paired = [*configuration], list[object]()
    for block in blocks:
        # Of the blocks whose constants fit, the one with the most of them is the surest.
        fitting = [each for each in left if all(_fits(block, *pair) for pair in _constants(each))]
        paired.append(max(fitting, key=lambda each: len(_constants(each)), default=None))
        if fitting:
            left.remove(paired[-1])
    return paired


def _constants(expressions: object) -> list[tuple[str, object]]:
    pairs = expressions.items() if isinstance(expressions, dict) else ()
    constants = ((name, member(expression, "constant_value")) for name, expression in pairs)
    return [(name, value) for name, value in constants if isinstance(value, str | int | float)]


def _fits(block: Node, name: str, constant: object) -> bool:
    return constant == block[name].value or str(constant) == str(block[name].value)
