"""Group the given paths into projects, with a workspace for each."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from types import MappingProxyType

from trafficlint.config import Config, Options, config_file_in
from trafficlint.dialects import sniff
from trafficlint.limits import UsageError
from trafficlint.source import display_path
from trafficlint.workspace.listing import files_beside, is_repository, list_files, start_listing
from trafficlint.workspace.workspace import Workspace

NO_BUFFERS: Mapping[str, bytes] = MappingProxyType({})
# With fewer, compiling every hint at once costs more than it saves.
_FILES_TO_SIFT = 100


def open_workspaces(
    paths: Sequence[str],
    options: Options,
    buffers: Mapping[str, bytes] = NO_BUFFERS,
    *,
    list_ahead: bool = False,
    short_lived: bool = False,
) -> list[Workspace]:
    """A project is the folder of the nearest config file, else the git root, else the paths.

    With `list_ahead`, git lists each project while the named files are parsed.
    With `short_lived`, they serve one command, and a large folder's foreign files are set aside.
    """

    @cache
    def root_of(folder: str) -> str | None:
        if config_file_in(folder) or is_repository(folder):
            return folder
        parent = os.path.dirname(folder)
        return None if parent == folder else root_of(parent)

    given = [*dict.fromkeys(os.path.abspath(path) for path in paths)]
    folders = {path for path in given if path not in buffers and os.path.isdir(path)}

    @cache
    def listing(folder: str) -> list[str]:
        # A project is searched for what can be read; a folder that is checked, for the rest too.
        return list_files(folder, sniff.may_define if folder in folders else sniff.syntax_by_name)

    def loose_files() -> list[str]:
        beside = {os.path.dirname(path): path for path in given if path not in folders}
        return [file for path in beside.values() for file in files_beside(path)]

    @cache
    def workspace_at(root: str | None) -> Workspace:
        list_all: Callable[[], list[str]] = loose_files
        if root:
            list_all = start_listing(root) if list_ahead and not folders else partial(listing, root)
        return Workspace(
            Config(root, options),
            list_all,
            lambda path: root_of(os.path.dirname(path)) == root,
            buffers,
        )

    selections: dict[Workspace, dict[str, None]] = {}
    for path in given:
        if path not in buffers and not os.path.lexists(path):
            raise UsageError(f"{display_path(path)} does not exist")
        if path in folders:
            selections.setdefault(workspace_at(root_of(path)), {})
        files = listing(path) if path in folders else [path]
        for _, group in groupby(files, key=lambda file: file.rpartition(os.sep)[0]):
            siblings = dict.fromkeys(group)
            workspace = workspace_at(root_of(os.path.dirname(next(iter(siblings)))))
            selections.setdefault(workspace, {}).update(siblings)
            if path in siblings:
                workspace.named.add(path)
    for workspace, selected in selections.items():
        workspace.selected = sorted(selected)
        workspace.is_short_lived = short_lived
        if short_lived and len(selected) - len(workspace.named) >= _FILES_TO_SIFT:
            from trafficlint.workspace.foreign import set_aside_foreign_files

            set_aside_foreign_files(workspace)
    return [*selections]
