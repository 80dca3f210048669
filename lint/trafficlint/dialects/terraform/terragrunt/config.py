"""One Terragrunt file: its locals, its inputs, and the files that it includes."""

import os
from collections.abc import Iterator
from functools import cached_property

from trafficlint.dialects.terraform import UNIT
from trafficlint.dialects.terraform.configuration import attributes_of
from trafficlint.dialects.terraform.data_files import DataFiles
from trafficlint.dialects.terraform.evaluate import Evaluator
from trafficlint.dialects.terraform.files import Files
from trafficlint.dialects.terraform.terragrunt.functions import Functions
from trafficlint.dialects.terraform.unknowns import derived, unknown
from trafficlint.dialects.terraform.values import (
    EvaluationError,
    Namespace,
    UndecidedError,
    Value,
    new_budget,
)
from trafficlint.source import Span
from trafficlint.syntax.hcl import Block, Body
from trafficlint.tree import digest


class UnitRun:
    """What the files that are read for one unit share."""

    def __init__(self, path: str, files: Files) -> None:
        self.folder = os.path.dirname(path)
        self.files = files
        self.budget = new_budget()
        self.paths: set[str] = set()
        self.data: list[DataFiles] = []
        self._by_place: dict[tuple[str, str], ConfigFile] = {}

    def is_inside(self, path: str) -> bool:
        return self.files.is_inside(path, self.folder)

    def exists(self, path: str) -> bool:
        if not self.is_inside(path):
            raise UndecidedError
        return os.path.basename(path) in self.files.entries(os.path.dirname(path))

    def config(self, path: str, folder: str) -> "ConfigFile | None":
        """`folder` is that of the including file, else the file's own."""
        if not self.is_inside(path):
            return None
        self.paths.add(path)
        if path.endswith(".json"):
            # Only Terraform's own blocks are known in that syntax.
            return None
        if (path, folder) not in self._by_place and (body := self.files.body(path)):
            self._by_place[path, folder] = ConfigFile(path, folder, body, self)
        return self._by_place.get((path, folder))


class ConfigFile:
    """One file, as the unit or file in `folder` sees it."""

    def __init__(self, path: str, folder: str, body: Body, run: UnitRun) -> None:
        self.path = path
        self.folder = folder
        self.body = body
        self.run = run
        self.own_folder = os.path.dirname(path)
        self._locals: dict[str, Value] = {}
        self._locals_under_way = 0
        self._declared = attributes_of(body.of_type("locals"))
        self.data = DataFiles(folder, run.files)
        run.data.append(self.data)
        spans = [*(each.span for each in body.blocks), *(each.value.span for each in body.written)]
        self._origin = digest([span.text.split() for span in spans])
        scope = Namespace("", self._named, self._origin)
        self.evaluator = Evaluator(scope, run.budget, {}, self.data)
        self.evaluator.functions = Functions(self).by_name()

    def setting(self, body: Body, name: str) -> Value | None:
        return self.evaluator.attribute(body, name, {})

    def resolved(self, written: str) -> str:
        return os.path.normpath(os.path.join(self.folder, written))

    def _named(self, name: str, span: Span) -> Value:
        if name == "local":
            # Locals may name each other, so they are a whole only once they are worked out.
            if self._declared and not self._locals_under_way:
                return self._all_locals
            return Value(Namespace(name, self._local, self._origin), span)
        if name == "include":
            exposed = {
                "".join(block.labels): config.exposed(span) if config else self._unread(block)
                for block, config in self.includes
            }
            return exposed.get("") or Value(exposed, span)
        # Such as `dependency`, whose outputs are in another unit's state.
        blocks = [block.span.text.split() for block in self.body.of_type(name)]
        return unknown(name, span, origin=digest(blocks))

    def _local(self, name: str, span: Span) -> Value:
        if name not in self._declared:
            raise EvaluationError
        if name not in self._locals:
            # This is what a value that depends on itself finds.
            self._locals[name] = unknown(f"local.{name}", span)
            self._locals_under_way += 1
            self._locals[name] = self.evaluator.value(self._declared[name].value, {})
            self._locals_under_way -= 1
        return self._locals[name]

    @cached_property
    def _all_locals(self) -> Value:
        values = {name: self._local(name, each.key) for name, each in self._declared.items()}
        return Value(values, self.body.blocks[0].head)

    def exposed(self, span: Span) -> Value:
        """What `read_terragrunt_config` and an exposed `include` give."""

        def member(name: str, at: Span) -> Value:
            if name == "locals":
                return Value({key: self._local(key, at) for key in self._declared}, at)
            if name == "inputs":
                inputs, rest = self.inputs
                known = Value(inputs, at)
                return derived("{}", at, rest, origin=known.fingerprint) if rest else known
            if name == "terraform" and (source := self.source()):
                return Value({"source": source}, at)
            return self._named(name, at)

        return Value(Namespace(os.path.basename(self.path), member, self._origin), span)

    @cached_property
    def includes(self) -> list[tuple[Block, "ConfigFile | None"]]:
        """None for a file that cannot be read."""
        # This is what a file that includes itself finds.
        self.includes = []
        return [(block, self._included_by(block)) for block in self.body.of_type("include")]

    def _included_by(self, include: Block) -> "ConfigFile | None":
        path = self.setting(include.body, "path")
        if path is None or not isinstance(path.data, str):
            return None
        return self.run.config(self.resolved(path.data), self.folder)

    def _merged(self) -> list[tuple[Block, "ConfigFile | None"]]:
        is_included = self.own_folder != self.folder or os.path.basename(self.path) != UNIT
        if is_included and self.folder == self.run.folder:
            # An included file cannot include another.
            return []
        return [
            (block, config)
            for block, config in self.includes
            if config is not self and block.body.literal("merge_strategy") != "no_merge"
        ]

    def _unread(self, include: Block) -> Value:
        path = self.setting(include.body, "path")
        origin = digest(include.span.text.split(), self.data.named_in([path] if path else []))
        return unknown("include.path", include.head, origin=origin)

    @cached_property
    def inputs(self) -> tuple[dict[str, Value], Value | None]:
        """Those that are known, and what stands for the others if there may be more."""
        own = self.setting(self.body, "inputs")
        if own and not isinstance(own.data, dict):
            return {}, own
        inputs: dict[str, Value] = own.data if own else {}
        for block, config in reversed(self._merged()):
            theirs, rest = config.inputs if config else ({}, self._unread(block))
            is_deep = block.body.literal("merge_strategy") == "deep"
            if rest and is_deep:
                inputs = {name: _over_unknown(rest, value) for name, value in inputs.items()}
            inputs = _deeply(theirs, inputs) if is_deep else theirs | inputs
            if rest:
                return inputs, rest
        return inputs, None

    def configs(self) -> list["ConfigFile"]:
        """The included files that are merged into it, and then itself."""
        return [*(config for _, config in self._merged() if config), self]

    def blocks(self, name: str) -> Iterator[tuple["ConfigFile", Block]]:
        for config in self.configs():
            yield from ((config, block) for block in config.body.of_type(name))

    def source(self) -> Value | None:
        blocks = self.blocks("terraform")
        sources = [config.setting(block.body, "source") for config, block in blocks]
        return next(filter(None, reversed(sources)), None)


def _deeply(under: dict[str, Value], over: dict[str, Value]) -> dict[str, Value]:
    """Maps are merged and lists joined. Anything else is replaced."""
    merged = under | over
    for key in under.keys() & over.keys():
        old, new = under[key], over[key]
        if isinstance(old.data, dict) and isinstance(new.data, dict):
            merged[key] = Value(_deeply(old.data, new.data), new.span)
        elif isinstance(old.data, list) and isinstance(new.data, list):
            merged[key] = Value([*old.data, *new.data], new.span)
        elif old.is_open:
            merged[key] = _over_unknown(old, new)
    return merged


def _over_unknown(old: Value, new: Value) -> Value:
    """A deep merge replaces a scalar, but may add to a list or a map."""
    if isinstance(new.data, list | dict):
        return derived("{}", new.span, old, origin=new.fingerprint)
    return new
