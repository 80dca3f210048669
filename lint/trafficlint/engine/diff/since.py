"""The two sides of `diff --base`: the work tree as it was at a revision, and as it is."""

import os
from collections.abc import Mapping, Sequence

from trafficlint.config import Options
from trafficlint.dialects import sniff
from trafficlint.engine.diff.revision import LACKING, Revision
from trafficlint.engine.diff.sides import Side, recognised, side_of
from trafficlint.limits import UsageError
from trafficlint.source import display_path
from trafficlint.workspace.listing import git_root
from trafficlint.workspace.opening import open_workspaces
from trafficlint.workspace.workspace import Workspace


def _opened_over(
    given: list[str], overlay: Mapping[str, bytes], options: Options
) -> list[Workspace]:
    """The work tree's projects, with some files laid over them, even ones that are not there."""
    missing = [path for path in overlay if not os.path.lexists(path)]
    missing = [path for path in missing if path in given or sniff.may_define(path)]
    folders = tuple(os.path.join(path, "") for path in given)
    asked = [path for path in missing if path in given or path.startswith(folders)]
    workspaces = open_workspaces([*filter(os.path.lexists, given), *asked], options, overlay)
    for workspace in workspaces:
        workspace.named &= {*given}
        workspace.files = sorted({*workspace.files, *missing})
    return workspaces


def _drop_lacking(old: Side, new: Side) -> None:
    """A partial clone may lack an earlier file. That matters unless today's is another tool's."""
    for place, flaw in [*old.flaws.items()]:
        if LACKING not in flaw.text:
            continue
        if any(item.place == place for item in new.items):
            raise UsageError(f"this clone lacks the earlier {place}")
        is_code = not (sniff.syntax_by_name(os.sep + place) or place in new.flaws)
        if place in new.foreign or is_code:
            del old.flaws[place]
            old.digests.pop(place, None)


def sides_since(
    ref: str, paths: Sequence[str], options: tuple[Options, Options]
) -> tuple[Side, Side]:
    """The old side is the work tree's project, with the revision's text laid over it in memory."""
    given = [os.path.abspath(path) for path in paths]
    roots = {git_root(path) for path in given}
    root = roots.pop()
    if root is None or roots:
        raise UsageError("--base needs paths in one git repository")
    revision = Revision(root, ref, shared=options[0].flags.get("var_files", ()))
    for path in given:
        folder = os.path.join(path, "")
        earlier = (file == path or file.startswith(folder) for file in revision.files)
        if not (os.path.lexists(path) or any(earlier)):
            raise UsageError(f"{display_path(path)} exists neither here nor at {ref}")
    new = side_of(_opened_over(given, revision.sparse, options[1]), root)
    twins = {each.config.root: each for each in new.workspaces if options[0] == options[1]}
    olds = _opened_over(given, revision, options[0])
    for workspace in olds:
        workspace.files = [path for path in workspace.files if path in revision.files]
        workspace.selected = [path for path in workspace.selected if path in revision.files]
        if twin := twins.get(workspace.config.root):
            workspace.share(twin)
        changed = (path for path in workspace.selected if path in revision.changed)
        revision.changed.fetch(path for path in changed if not workspace.config.excludes(path))
    old = side_of(olds, root, f"{ref}:")
    _drop_lacking(old, new)
    return recognised(old, new)
