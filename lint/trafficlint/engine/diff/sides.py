"""The two sides of a diff: from two paths, or from a Terraform plan."""

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from trafficlint.config import READING_RULES, Options
from trafficlint.config.layers import layer_of
from trafficlint.dialects import sniff
from trafficlint.dialects.document import NOT_OURS, Document, Unmodelled, text_digest
from trafficlint.engine.diff.assignments import (
    assignments,
    placeholder_names,
    surroundings,
    variables_in,
)
from trafficlint.engine.inputs import Flaw, flaw_in, nothing_found
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.limits import PLAN_BYTES, LimitError, UsageError
from trafficlint.model.project import Project
from trafficlint.model.resource import Resource
from trafficlint.source import HCL, JSON, SHELL, Source, decode, display_path
from trafficlint.syntax.parsed import ParseError
from trafficlint.tree import digest
from trafficlint.wording import reason_of
from trafficlint.workspace.opening import open_workspaces
from trafficlint.workspace.workspace import EXCLUDED, Workspace

_MODULE_FILES = (".tf", ".tofu", ".tf.json", ".tofu.json")
USAGE = "diff takes OLD and NEW, --base GIT_REF, or one plan from terraform show -json"


class Item(NamedTuple):
    """`place` is its file's path from the side's top, so that the sides can be lined up."""

    resource: Resource
    project: Project
    place: str
    # Its environment's place, or name if that is outside the side. Empty if it needs no file.
    environment: str = ""

    @property
    def folder(self) -> str:
        return os.path.dirname(self.place)


class Part(NamedTuple):
    """An unmodelled part, in its folder from the side's top."""

    folder: str
    unmodelled: Unmodelled


class Side(NamedTuple):
    """`prefix` goes before a path to tell it from the other side's. Files are by place."""

    items: list[Item]
    flaws: dict[str, Flaw]
    # Of each file that is ours and was not wholly read, a digest of its text.
    digests: dict[str, str]
    parts: list[Part]
    # The files that hold nothing of ours.
    foreign: dict[str, tuple[Workspace, str]]
    prefix: str = ""
    workspaces: Sequence[Workspace] = ()
    top: str = ""

    def place_of(self, path: str) -> str:
        return path.removeprefix(self.top).lstrip(os.sep)

    @property
    def places(self) -> set[str]:
        return {self.place_of(path) for each in self.workspaces for path in each.selected}

    def environment_of(self, resource: Resource) -> str:
        environment = resource.origin.environment
        if not (environment and environment.path):
            return ""
        is_inside = environment.path.startswith(os.path.join(self.top, ""))
        return self.place_of(environment.path) if is_inside else environment.name


def _is_partly_unread(document: Document) -> bool:
    """Whether some of a flawed file is in no resource and no part, so that its text must speak."""
    if document in (NOT_OURS, EXCLUDED):
        return False
    if any(finding.rule in READING_RULES for finding, _ in document.findings):
        return True
    return not document.unmodelled and bool(document.skipped or not document.resources)


def _text_digest(workspace: Workspace, path: str) -> str:
    try:
        raw = workspace.reader.raw(path, PLAN_BYTES)
        return text_digest(decode(raw))
    except UnicodeDecodeError:
        return digest(raw)
    except OSError as error:
        return reason_of(error)


def side_of(workspaces: Sequence[Workspace], top: str, prefix: str = "") -> Side:
    side = Side([], {}, {}, [], {}, prefix, workspaces, top)
    seen: set[Resource | Unmodelled] = set()
    for workspace in workspaces:
        for path in workspace.selected:
            place, document = side.place_of(path), workspace.document(path)
            if flaw := flaw_in(workspace, path):
                side.flaws[place] = flaw._replace(text=prefix + flaw.text)
                if _is_partly_unread(document):
                    side.digests[place] = _text_digest(workspace, path)
            # git lists a tracked file even after it is deleted.
            if document is NOT_OURS and (path in workspace.reader.buffers or os.path.isfile(path)):
                side.foreign[place] = workspace, path
            # Terraform gives a resource to each file that has a hand in it.
            side.items.extend(
                Item(each, workspace.project, place, side.environment_of(each))
                for each in document.resources
                if each not in seen
            )
            folder = os.path.dirname(place)
            side.parts.extend(
                Part(folder, each) for each in document.unmodelled if each not in seen
            )
            seen.update(document.resources, document.unmodelled)
    return side


def _hides_resources(source: Source) -> bool:
    """Code may simply have stopped defining ours, unless it does not parse. Data is all ours."""
    from trafficlint.syntax.hcl import parse_hcl
    from trafficlint.syntax.shell.statements import read_script

    try:
        if source.syntax is HCL:
            parse_hcl(source)
        elif source.syntax is SHELL:
            read_script(source.text)
        else:
            return True
    except (ParseError, LimitError):
        return True
    return False


def _with_unrecognised(side: Side, other: Side) -> Side:
    """A file that is ours on the other side may be too broken to tell, rather than empty."""
    known = {item.place: item.resource for item in other.items}
    for place in sorted(known.keys() & side.foreign.keys()):
        (workspace, path), resource = side.foreign[place], known[place]
        # A queue.yaml that lists no queue is valid, and its deploy pauses them all.
        if isinstance(resource, QueueFile):
            document = workspace.reader.load(path, QueueFile)
            if document.resources and not document.findings:
                side.items.extend(Item(r, workspace.project, place) for r in document.resources)
                side.flaws.pop(place, None)
                continue
        source = workspace.reader.source(path)
        if source is None or _hides_resources(source):
            text = f"{side.prefix}{display_path(path)} is not recognised as a {resource.noun}"
            side.flaws[place] = Flaw(text, is_skipped=True, is_broken=True)
            side.digests[place] = _text_digest(workspace, path)
    return side


def recognised(old: Side, new: Side) -> tuple[Side, Side]:
    """Two sides, each with what only the other shows to matter."""
    shared = placeholder_names(old.workspaces) & placeholder_names(new.workspaces)
    for side in (old, new):
        for workspace in side.workspaces:
            outside = surroundings(workspace)
            # A value such as `-var rate=$RATE` comes from further lines.
            names = set().union(*(variables_in(part.span.text) for part in outside)) - shared
            outside += (
                p._replace(is_dormant=True) for p in assignments(names, workspace, side.top)
            )
            for line in (*outside, *assignments(shared, workspace, side.top)):
                side.parts.append(Part(os.path.dirname(side.place_of(line.span.source.path)), line))
    return _with_unrecognised(old, new), _with_unrecognised(new, old)


def _open(path: str, options: Options) -> list[Workspace]:
    buffers = {}
    # A shell's <(command) is a pipe, which can be read only once.
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        with open(path, "rb") as pipe:
            buffers[os.path.abspath(path)] = pipe.read(PLAN_BYTES + 1)
    return open_workspaces([path], options, buffers)


def _terraform_root(var_file: str) -> str:
    """The module that a variable file is for: in its folder, the current one, or the next above."""
    folder = os.path.dirname(var_file)
    for candidate in (folder, os.getcwd(), *map(str, PurePath(folder).parents)):
        if any(name.endswith(_MODULE_FILES) for name in os.listdir(candidate)):
            return candidate
    raise UsageError(
        f"found no Terraform module for {display_path(var_file)}; run diff in its folder"
    )


def is_var_file(path: str) -> bool:
    return path.endswith((".tfvars", ".tfvars.json")) and os.path.isfile(path)


def _side_at(path: str, options: Options) -> Side:
    absolute = os.path.abspath(path)
    if not is_var_file(path):
        return side_of(_open(path, options), absolute)
    root = _terraform_root(absolute)
    files = [os.path.join(root, name) for name in os.listdir(root) if name.endswith(_MODULE_FILES)]
    workspaces = open_workspaces(files, with_variables(options, {}, [absolute]))
    for workspace in workspaces:
        workspace.named.clear()
        # A variable file that does not parse would leave every variable unknown on its side.
        if (flaw := flaw_in(workspace, absolute)) and flaw.is_broken:
            raise UsageError(flaw.text)
    return side_of(workspaces, root)


def with_variables(options: Options, own: dict[str, str], files: list[str] | None) -> Options:
    """One side's variables and variable files, after those that both sides have."""
    flags, layer = options.flags, layer_of({"vars": own, "var-files": files}, os.getcwd())
    variables = {**flags.get("variables", {}), **layer.get("variables", {})}
    var_files = (*flags.get("var_files", ()), *layer.get("var_files", ()))
    return options._replace(flags={**flags, "variables": variables, "var_files": var_files})


def sides_at_paths(old: str, new: str, options: tuple[Options, Options]) -> tuple[Side, Side]:
    sides = recognised(_side_at(old, options[0]), _side_at(new, options[1]))
    # A side with nothing in it is likely the wrong path.
    for side, name in zip(sides, ("OLD", "NEW"), strict=True):
        has_unread = any(not side.flaws[place].is_broken for place in side.digests)
        if not (side.items or side.parts or has_unread):
            raise nothing_found(f"queue or routing configuration for {name}", side.flaws.values())
    return sides


def sides_of_plan(path: str, options: Options) -> tuple[Side, Side]:
    """What `terraform show -json` prints holds each resource before and after."""
    if os.path.isdir(path):
        raise UsageError(USAGE)
    (workspace,), absolute = _open(path, options), os.path.abspath(path)
    after = side_of([workspace], absolute)
    for flaw in after.flaws.values():
        if flaw.is_broken or flaw.is_skipped:
            raise UsageError(flaw.text)
    text = decode(workspace.reader.raw(absolute, PLAN_BYTES))
    load_before = sniff.dialect_of(absolute, JSON, text[:4096].encode()).load_before
    if load_before is None:
        raise UsageError(USAGE)
    source, facts = Source(absolute, text, private=True), workspace.config.facts_for(absolute)
    before = load_before(source, facts)
    project = Project.of(before.resources)
    items = [Item(resource, project, "") for resource in before.resources]
    return Side(items, {}, {}, [Part("", part) for part in before.unmodelled], {}), after
