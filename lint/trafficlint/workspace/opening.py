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
# git's index for about 2,000 files. With fewer, a second process costs more than it saves.
LARGE_INDEX_BYTES = 200_000


def open_workspaces(
    paths: Sequence[str],
    options: Options,
    buffers: Mapping[str, bytes] = NO_BUFFERS,
    *,
    list_ahead: bool = False,
    short_lived: bool = False,
) -> list[Workspace]:
    """A project is the folder of the nearest config file, else the git root, else the paths.

    With `list_ahead`, each project is listed while the named files are parsed.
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
        new_workspace = partial(
            Workspace,
            Config(root, options),
            owns=lambda path: root_of(os.path.dirname(path)) == root,
            buffers=buffers,
        )
        if root and list_ahead and not folders:
            return _listed_ahead(root, new_workspace)
        return new_workspace(partial(listing, root) if root else loose_files)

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


def _listed_ahead(root: str, new_workspace: Callable[..., Workspace]) -> Workspace:
    index = os.path.join(root, ".git", "index")
    if os.path.isfile(index) and os.path.getsize(index) >= LARGE_INDEX_BYTES:
        from trafficlint.forking import can_fork
        from trafficlint.workspace.search_ahead import SearchAhead

        if can_fork():
            ahead = SearchAhead(root)
            return new_workspace(ahead.files, finish_search=ahead.finish)
    return new_workspace(start_listing(root))
