"""A Terragrunt unit: which module it deploys, and what it gives to that module."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from trafficlint import limits
from trafficlint.dialects.document import Document, Unmodelled
from trafficlint.dialects.terraform import origins
from trafficlint.dialects.terraform.file_names import is_var_file
from trafficlint.dialects.terraform.files import Files
from trafficlint.dialects.terraform.installed import is_local
from trafficlint.dialects.terraform.terragrunt.config import ConfigFile, UnitRun
from trafficlint.dialects.terraform.unknowns import derived
from trafficlint.dialects.terraform.values import UndecidedError, Value
from trafficlint.syntax.hcl import Block
from trafficlint.tree import digest


class TerragruntUnit(NamedTuple):
    path: str
    # The module's folder. None if it is not on disk.
    module: str | None = None
    inputs: Mapping[str, Value] = MappingProxyType({})
    # What stands for any other input, where not all of them are known.
    rest: Value | None = None
    var_files: tuple[str, ...] = ()
    # The files that were read for it.
    paths: frozenset[str] = frozenset()
    # Its `generate` blocks, whose code is not read.
    generated: Sequence[Unmodelled] = ()
    # A note for each data file that could not be decoded.
    unread: Mapping[str, Document] = MappingProxyType({})
    refusal: str | None = None


def read_unit(path: str, files: Files) -> TerragruntUnit:
    try:
        return _read(path, UnitRun(path, files))
    except limits.LimitError as error:
        return TerragruntUnit(path, refusal=str(error))
    except RecursionError:
        return TerragruntUnit(
            path, refusal="its expressions or the files that it reads nest too deeply"
        )


def _read(path: str, run: UnitRun) -> TerragruntUnit:
    config = run.config(path, run.folder)
    if not (config and (module := _module(config))):
        return TerragruntUnit(path)
    inputs, rest = config.inputs
    var_files = run.files.var_files_in(run.folder)
    for file in (*_generated_var_files(config), *_passed_var_files(config)):
        if isinstance(file, str):
            var_files.append(file)
        else:
            # A variable file that is not read may beat every input.
            known = Value([file, Value(inputs, file.span)], file.span)
            inputs, rest = {}, derived("a variable file", file.span, origin=known.fingerprint)
    generated = [*_generated(config)]
    paths = frozenset({*run.paths, *var_files}.union(*(each.paths for each in run.data)))
    unread = {file: note for each in run.data for file, note in each.unread.items()}
    return TerragruntUnit(path, module, inputs, rest, tuple(var_files), paths, generated, unread)


def _module(unit: ConfigFile) -> str | None:
    source = unit.source()
    written = source.data if source else os.curdir
    if not isinstance(written, str) or not (is_local(f"{written}/") or os.path.isabs(written)):
        return None
    folder = unit.resolved(written)
    return folder if unit.run.is_inside(folder) and unit.run.files.sources_in(folder) else None


def _last_of_each_name(
    blocks: Iterable[tuple[ConfigFile, Block]],
) -> Iterable[tuple[ConfigFile, Block]]:
    """A block replaces an included one of the same name."""
    return {block.labels: (config, block) for config, block in blocks}.values()


def _generated(unit: ConfigFile) -> Iterator[Unmodelled]:
    reason = "the code that it writes is not read"
    for config, block in _last_of_each_name(unit.blocks("generate")):
        content = origins.of_body(block.body, {}, config.evaluator)
        key = ".".join(("generate", *block.labels))
        yield Unmodelled(key, block.head, content, reason, is_dormant=True)
    # The same may be written as one attribute.
    for config in unit.configs():
        if value := config.setting(config.body, "generate"):
            at = config.body.attributes["generate"].key
            yield Unmodelled("generate", at, digest(value.fingerprint), reason, is_dormant=True)


def _generated_var_files(unit: ConfigFile) -> Iterator[Value]:
    for config, block in _last_of_each_name(unit.blocks("generate")):
        path, contents = (config.setting(block.body, name) for name in ("path", "contents"))
        if path and contents and is_var_file(str(path.data)):
            yield contents


def _passed_var_files(unit: ConfigFile) -> Iterator[str | Value]:
    """The paths that `extra_arguments` passes, and each argument that cannot be followed."""
    blocks = (
        (config, block)
        for config, outer in unit.blocks("terraform")
        for block in outer.body.of_type("extra_arguments")
    )
    for config, block in _last_of_each_name(blocks):
        for name in ("arguments", "required_var_files", "optional_var_files"):
            if value := config.setting(block.body, name):
                items = value.data if isinstance(value.data, list) else [value]
                yield from filter(None, (_var_file(unit, item, name) for item in items))


def _var_file(unit: ConfigFile, item: Value, setting: str) -> str | Value | None:
    written = item.data
    if not isinstance(written, str):
        return item
    if setting == "arguments" and not written.startswith("-var-file="):
        return item if written.startswith("-var") else None
    path = unit.resolved(written.removeprefix("-var-file="))
    try:
        return path if unit.run.exists(path) or setting != "optional_var_files" else None
    except UndecidedError:
        return item
