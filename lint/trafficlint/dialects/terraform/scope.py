"""One instance of a module, and of each resource in it. Everything is worked out on demand."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from trafficlint import limits
from trafficlint.dialects.terraform import attributes
from trafficlint.dialects.terraform.configuration import Configuration, source_of, version_of
from trafficlint.dialects.terraform.data_files import DataFiles
from trafficlint.dialects.terraform.evaluate import Evaluator, Names
from trafficlint.dialects.terraform.installed import Installed
from trafficlint.dialects.terraform.repetition import repeated_by, repetitions, unknown_repetition
from trafficlint.dialects.terraform.unknowns import derived, hidden, unknown
from trafficlint.dialects.terraform.values import Blanks, EvaluationError, Members, Namespace, Value
from trafficlint.dialects.terraform.variables import converted
from trafficlint.limits import Budget, keep_within
from trafficlint.source import Span, display_path
from trafficlint.syntax.hcl import Block, Body
from trafficlint.syntax.hcl_nodes import Expression
from trafficlint.tree import digest


class Root(NamedTuple):
    """What all the modules under one root module share."""

    folder: str
    # What tells it from other roots and environments. See `Evaluator`.
    identity: str
    # None for a folder that must not be read.
    configuration_at: Callable[[str], Configuration | None]
    installed: Mapping[str, Installed]
    files: DataFiles
    budget: Budget
    # A variable's value from outside, given its name and declaration. None if there is none.
    input_for: Callable[[str, Block], Expression | None]
    # Whether a variable is taken as unknown, whatever its value.
    is_open: Callable[[str], bool]
    blanks: Blanks
    # The names and links of resources, which are no secret.
    public: set[object]


class _Several(Members):
    """The instances of a block whose `count` or `for_each` is unknown. One stands for all."""

    is_collection = True

    def __init__(self, sample: "Instance") -> None:
        self.sample = sample
        self.address = sample.address

    def member(self, key: str | int, span: Span) -> Value:
        if key == 0:
            return Value(self.sample, span)
        # Terraform refuses a sensitive value as an instance's key.
        step = f".{key}" if str(key).isidentifier() else "[...]"
        return derived(f"{{}}{step}", span, Value(self, span), origin=key)

    @property
    def origin(self) -> str:  # type: ignore[override]
        return self.sample.origin


class Module:
    def __init__(self, configuration: Configuration, root: Root, call: "Instance | None") -> None:
        self.configuration = configuration
        self.root = root
        self.call = call
        self.address: str = call.address if call else ""
        self.callers: list[Instance] = call.lineage if call else []
        depth = len(self.callers)
        keep_within(limits.TERRAFORM_MODULE_DEPTH, depth, "its modules nest deeper than", "levels")
        identity = root.identity and f"{root.identity} {self.address}"
        scope = self._namespace(())
        self.evaluator = Evaluator(scope, root.budget, root.blanks, root.files, identity)
        self._values: dict[tuple[str, ...], Value] = {}
        # Whether it is someone else's code, which `terraform init` has installed.
        self.is_foreign: bool = bool(call and (call.installed or call.module.is_foreign))

    def address_of(self, *path: str) -> str:
        return ".".join((self.address, *path) if self.address else path)

    def _namespace(self, path: tuple[str, ...]) -> Namespace:
        address = self.address_of(*path)
        return Namespace(address, partial(self._member, path), origin=address)

    def _member(self, start: tuple[str, ...], name: str, span: Span) -> Value:
        """The value of `var.x`, `local.x`, `module.x`, `TYPE.x` or `data.TYPE.x`, or its start."""
        path = (*start, name)
        if len(path) < (3 if path[0] == "data" else 2):
            return Value(self._namespace(path), span)
        if path not in self._values:
            address = self.address_of(*path)
            # This is what a value that depends on itself finds.
            self._values[path] = unknown(address, span, origin=self.configuration.origin)
            self._values[path] = self._work_out(path, address, span) or unknown(address, span)
        return self._values[path]

    def _work_out(self, path: tuple[str, ...], address: str, span: Span) -> Value | None:
        blocks, (first, name, *_) = self.configuration.blocks, path
        if first == "path":
            return self._path(name, span)
        if first == "local":
            attribute = self.configuration.locals.get(name)
            return self._local(attribute.value, address) if attribute else None
        if first == "var":
            block = blocks.get(("variable", name))
            return self._variable(name, block, address) if block else None
        block = blocks.get(path if first in ("module", "data") else ("resource", *path))
        return self._expand(block, address) if block else None

    def _path(self, name: str, span: Span) -> Value:
        if name not in ("module", "root"):
            return unknown(f"path.{name}", span)
        folder = self.configuration.folder if name == "module" else self.root.folder
        return Value(display_path(folder, self.root.folder), span)

    def _local(self, expression: Expression, address: str) -> Value:
        value = self.evaluator.value(expression, {})
        if self.call is None and expression.span.text in ('""', "[]", "null"):
            self.root.blanks[value.span] = address
        return value

    def _variable(self, name: str, block: Block, address: str) -> Value:
        settings, value = block.body.attributes, None
        is_sensitive = block.body.literal("sensitive") in (True, "true")
        # Under this name, nothing offers --var for it.
        shown = f"sensitive({address})" if is_sensitive else address
        if self.call:
            value = self.call.argument(name)
        elif self.root.is_open(name):
            return unknown(address, block.head)
        elif given := self.root.input_for(name, block):
            value = self.evaluator.value(given, {})
        is_refused = value and value.data is None and block.body.literal("nullable") is False
        if (value is None or is_refused) and "default" in settings:
            value = self.evaluator.value(settings["default"].value, {})
            if self.call is None and value.data in (None, "", []):
                self.root.blanks[value.span] = address
        if value is None:
            return unknown(shown, block.head, optional=False)
        declared = settings.get("type")
        try:
            value = converted(value, declared.value, self.evaluator) if declared else value
        except EvaluationError:
            return hidden(value, shown, block.head)
        return self.concealed(value, shown, block.head) if is_sensitive else value

    def concealed(self, value: Value, name: str, span: Span) -> Value:
        """A sensitive value, all unknown but for the resources and links in it."""
        self.root.budget.spend(value.size)
        if value.data is None or self._is_public(value):
            return value
        if not any(map(self._is_public, value.walk())):
            return hidden(value, name, span)
        return value.mapped(lambda item: self.concealed(item, name, span), span)

    def _is_public(self, value: Value) -> bool:
        if isinstance(value.data, list | dict):
            return False
        return isinstance(value.data, Members) or value.data in self.root.public

    def amount(self, block: Block) -> Value | None:
        """The value of a block's `count` or `for_each`."""
        word = repeated_by(block)
        return self.evaluator.attribute(block.body, word, {}) if word else None

    def _expand(self, block: Block, address: str) -> Value:
        span, amount = block.head, self.amount(block)
        make = partial(Instance, self, block)
        if amount is None:
            return Value(make(address, {}), span)
        keyed = repetitions(block, amount, self.root.budget)
        if keyed is None:
            names = unknown_repetition(block, amount)
            return Value(_Several(make(address, names, condition=amount)), span)
        instances = {
            key: Value(make(f"{address}[{json.dumps(key, ensure_ascii=False)}]", names, key), span)
            for key, names in keyed.items()
        }
        return Value([*instances.values()] if repeated_by(block) == "count" else instances, span)

    def instances(self, block: Block) -> Iterator["Instance"]:
        """Those of a resource, or of a module's call."""
        start = block.labels[0] if block.type == "resource" else block.type
        for value in self._member((start,), block.labels[-1], block.head).walk():
            if isinstance(value.data, Instance):
                yield value.data
            elif isinstance(value.data, _Several):
                yield value.data.sample

    def provider_block(self, name: str, alias: str) -> "tuple[Module, Body] | None":
        """The provider's block, here or in a caller, with the module that it is in."""
        if block := self.configuration.blocks.get(("provider", name, alias)):
            return self, block.body
        if self.call is None:
            return None
        passed = self.call.block.body.attributes.get("providers")
        pairs = passed.value.parts if passed and passed.value.kind == "mapping" else ()
        for inner, outer in pairs:
            if inner.span.text == (f"{name}.{alias}" if alias else name):
                name, _, alias = outer.span.text.partition(".")
                break
        return self.call.module.provider_block(name, alias)


class Instance(Members):
    """One resource, data source or module call. `condition` is its unknown count or for_each."""

    def __init__(
        self,
        module: Module,
        block: Block,
        address: str,
        names: Names,
        key: str | int | None = None,
        condition: Value | None = None,
    ) -> None:
        self.module = module
        self.block = block
        self.address = address
        self.names = names
        self.key = key
        self.condition = condition
        self.is_conditional: bool = bool(condition or (module.call and module.call.is_conditional))
        self._members: dict[str, Value] = {}

    @property
    def lineage(self) -> list["Instance"]:
        """The calls that lead to it, the outermost first, and then itself."""
        return [*self.module.callers, self]

    @property
    def paths(self) -> set[str]:
        """The files that hold its block and the calls that lead to it."""
        return {each.block.head.source.path for each in self.lineage}

    def former_addresses(self) -> list[str]:
        """Those that it had before, by the `moved` blocks around it."""
        modules = (each.module for each in self.lineage)
        moves = [[*map(m.address_of, ends)] for m in modules for ends in m.configuration.moves]
        addresses = [self.address]
        for address in addresses:
            self.module.root.budget.spend(len(moves) // 8)
            for old, new in moves:
                former = old + address.removeprefix(new)
                applies = f"{address}.".startswith((f"{new}.", f"{new}["))
                if applies and former not in addresses and len(addresses) < limits.NESTING_DEPTH:
                    addresses.append(former)
        return addresses[1:]

    def argument(self, name: str) -> Value | None:
        return self.module.evaluator.attribute(self.block.body, name, self.names)

    def setting(self, name: str) -> Value | None:
        """An argument such as `project`, which the provider's block supplies if it is not set."""
        value = self.argument(name)
        if (value and value.data not in (None, "")) or name not in ("project", "region", "zone"):
            return value
        if self.provider is None:
            return None
        module, body = self.provider
        return module.evaluator.attribute(body, name, {})

    @cached_property
    def provider(self) -> tuple[Module, Body] | None:
        chosen = self.block.body.attributes.get("provider")
        implied = "google" if self.block.type == "module" else self.block.labels[0].split("_")[0]
        name, _, alias = (chosen.value.span.text if chosen else implied).partition(".")
        return self.module.provider_block(name, alias)

    @property
    def copy_on_disk(self) -> Installed | None:
        """What `terraform init` installed for this call, perhaps before the call was changed."""
        key = ".".join(call.block.labels[0] for call in self.lineage)
        return self.module.root.installed.get(key)

    @cached_property
    def installed(self) -> Installed | None:
        copy = self.copy_on_disk
        return copy if copy and copy.serves(source_of(self.block), version_of(self.block)) else None

    @cached_property
    def called(self) -> Module | None:
        root, folder = self.module.root, self.module.configuration.calls.get(self.block.labels[0])
        folder = folder or (self.installed.folder if self.installed else None)
        configuration = root.configuration_at(folder) if folder else None
        return Module(configuration, root, self) if configuration else None

    @cached_property
    def origin(self) -> str:  # type: ignore[override]
        # This is what a block that depends on itself finds.
        self.origin = self.module.configuration.origin
        return digest(self.address, attributes.origin_of(self))

    def member(self, key: str | int, span: Span) -> Value:
        name = str(key)
        if name not in self._members:
            origin = self.module.configuration.origin
            self._members[name] = unknown(f"{self.address}.{name}", span, origin=origin)
            read = attributes.output if self.block.type == "module" else attributes.attribute
            self._members[name] = read(self, name, span)
        value = self._members[name]
        self.module.root.budget.spend(value.size)
        return _placed(value, span)

    def may_lack(self, member: Value) -> bool:
        return member.is_wholly_unknown


def _placed(value: Value, span: Span) -> Value:
    """Another resource's value belongs, for the one that uses it, at the reference."""
    return value.mapped(lambda item: _placed(item, span), span)
