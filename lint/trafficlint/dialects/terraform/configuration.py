"""What the files of one module declare, before anything is evaluated."""

import os
from collections.abc import Iterable
from functools import cached_property, partial

from trafficlint.dialects.terraform.file_names import stem_of
from trafficlint.dialects.terraform.installed import is_local
from trafficlint.syntax.hcl import Attribute, Block, Body
from trafficlint.tree import digest

# How many labels each type of block has, if it has a name.
LABELS = {"resource": 2, "data": 2, "module": 1, "output": 1, "variable": 1, "provider": 1}


class Configuration:
    """Blocks are keyed by type and labels. `files` are the paths and bodies that parse."""

    def __init__(self, folder: str, files: Iterable[tuple[str, Body]]) -> None:
        self.folder = folder
        self.blocks: dict[tuple[object, ...], Block] = {}
        for path, body in sorted(files, key=lambda file: _is_override(file[0])):
            is_override = _is_override(path)
            for block in (b for b in body.blocks if len(b.labels) == LABELS.get(b.type, 0)):
                key = _key(block)
                first = self.blocks.setdefault(key, block)
                if is_override:
                    read = partial(_overridden, first.body, block.body)
                    self.blocks[key] = Block(first.type, first.labels, first.head, first.span, read)

    def of_type(self, name: str) -> list[Block]:
        return [block for block in self.blocks.values() if block.type == name]

    @cached_property
    def locals(self) -> dict[str, Attribute]:
        return attributes_of(self.of_type("locals"))

    @cached_property
    def calls(self) -> dict[str, str]:
        """The folder of each local module that this one calls, by the name of the call."""
        return {
            block.labels[0]: os.path.normpath(os.path.join(self.folder, source))
            for block in self.of_type("module")
            if is_local(source := source_of(block))
        }

    @cached_property
    def origin(self) -> str:
        """A digest of all its text, for a value whose sources cannot be told."""
        return digest([block.span.text for block in self.blocks.values()])

    @cached_property
    def moves(self) -> list[tuple[str, str]]:
        """The addresses in each `moved` block, from and to."""
        bodies = (block.body.attributes for block in self.of_type("moved"))
        return [
            (ends["from"].value.span.text, ends["to"].value.span.text)
            for ends in bodies
            if "from" in ends and "to" in ends
        ]

    @cached_property
    def requirements(self) -> dict[str, Attribute]:
        """The entries of `required_providers`."""
        settings = (block.body for block in self.of_type("terraform"))
        return attributes_of(
            each for body in settings for each in body.of_type("required_providers")
        )


def _key(block: Block) -> tuple[object, ...]:
    """A provider's ends in its alias, and a block with no name is apart from all others."""
    if block.type == "provider":
        return block.type, *block.labels, block.body.literal("alias") or ""
    return (block.type, *block.labels) if block.labels else (block.head,)


def attributes_of(blocks: Iterable[Block]) -> dict[str, Attribute]:
    return {name: each for block in blocks for name, each in block.body.attributes.items()}


def source_of(call: Block) -> str:
    return str(call.body.literal("source") or "")


def version_of(block: Block) -> str:
    return str(block.body.literal("version") or "")


def _is_override(path: str) -> bool:
    return f"_{stem_of(path)}".endswith("_override")


def block_type(block: Block) -> str:
    """The type of the nested blocks that this one is, or makes."""
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type


def iterator_of(dynamic: Block) -> str:
    """The name by which a dynamic block's content knows each item."""
    chosen = dynamic.body.attributes.get("iterator")
    return chosen.value.span.text if chosen else block_type(dynamic)


def _overridden(base: Body, override: Body) -> Body:
    """An override file replaces attributes one by one, and nested blocks type by type."""
    replaced = {*map(block_type, override.blocks)}
    kept = [block for block in base.blocks if block_type(block) not in replaced]
    return Body([*(base.attributes | override.attributes).values()], kept + override.blocks)
