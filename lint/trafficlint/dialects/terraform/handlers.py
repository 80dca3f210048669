"""Read Cloud Run services and functions. Only the few values that bear on tasks are worked out."""

from collections.abc import Iterator, Sequence

from trafficlint.dialects.terraform.configuration import block_type
from trafficlint.dialects.terraform.evaluate import Evaluator, Names
from trafficlint.dialects.terraform.repetition import Dynamic
from trafficlint.dialects.terraform.root import Evaluation
from trafficlint.dialects.terraform.scope import Instance, Module
from trafficlint.dialects.terraform.values import Value
from trafficlint.kinds.handler import TERRAFORM_FORMS, Handler
from trafficlint.model.resource import Origin
from trafficlint.source import Span
from trafficlint.syntax.hcl import Body
from trafficlint.tree import ABSENT, Node, Unknown


class HandlerEvaluation(Evaluation):
    """`handlers` has each one with the file of its block, and of each call that leads to it."""

    handlers: Sequence[tuple[str, Handler]] = ()

    def _evaluate(self, top: Module) -> None:
        read = ((each, _read(each, self._origin(each))) for each in self._instances(top))
        self.handlers = [(path, handler) for each, handler in read for path in each.paths]

    def _instances(self, module: Module) -> Iterator[Instance]:
        for block in module.configuration.of_type("resource"):
            if block.labels[0] in TERRAFORM_FORMS:
                yield from module.instances(block)
        for block in module.configuration.of_type("module"):
            for call in module.instances(block):
                self._budget.spend(20)
                if call.called:
                    yield from self._instances(call.called)


def _read(instance: Instance, origin: Origin) -> Handler:
    block = instance.block
    form = TERRAFORM_FORMS[block.labels[0]]
    fields = {
        key: _find(instance.module.evaluator, block.body, instance.names, path.split())
        for key, path in form.paths.items()
    }
    present = {key: node for key, node in fields.items() if not node.absent}
    node = Node(present, *block.span, "", block.head.start, block.head.end)
    return Handler.of(form.product, node, origin)


def _find(evaluator: Evaluator, body: Body, names: Names, path: list[str]) -> Node:
    key, *rest = path
    if attribute := body.attributes.get(key):
        return _within(evaluator.value(attribute.value, names), rest, attribute.value.span, key)
    block = next((each for each in body.blocks if block_type(each) == key), None)
    if block is None or not rest:
        return ABSENT
    if block.type != "dynamic":
        return _find(evaluator, block.body, names, rest)
    dynamic = Dynamic(block, names, evaluator)
    if not dynamic.is_known:
        return Node(Unknown.named(f"the dynamic {key}"), *block.head)
    contents = dynamic.contents()
    return _find(evaluator, *contents[0], rest) if contents else ABSENT


def _within(value: Value, path: list[str], written: Span, key: str) -> Node:
    """A value is shown at its attribute, wherever it comes from."""
    for key in path:
        if not isinstance(value.data, dict):
            break
        if key not in value.data:
            return ABSENT
        value = value.data[key]
    data = value.data
    if not isinstance(data, str | int | float | Unknown | None):
        data = Unknown.named(f"the value of {key}")
    return Node(data, *(value.span if value.is_written_in(written) else written), key)
