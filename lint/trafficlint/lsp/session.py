"""The projects of the files that an editor has open, kept warm between keystrokes."""

import os
from collections.abc import Iterable

from trafficlint.config import Options
from trafficlint.dialects.sniff import dialect_of, syntax_by_name
from trafficlint.limits import UsageError
from trafficlint.source import YAML
from trafficlint.syntax.yaml_reparse import Reparser
from trafficlint.syntax.yaml_tree import REPARSERS
from trafficlint.workspace.opening import open_workspaces
from trafficlint.workspace.workspace import Workspace


def _is_read(path: str) -> bool:
    """To open a runbook is to name it."""
    return bool(syntax_by_name(path)) or dialect_of(path, YAML, b"\n").has_commands


class Session:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._buffers: dict[str, bytes] = {}
        # By the project's root, or by the folder of files that are in no project.
        self._workspaces: dict[str, Workspace] = {}
        self._workspace_by_file: dict[str, Workspace] = {}
        # Why a file's project could not be opened, such as a mistake in its configuration.
        self.refusals: dict[str, str] = {}

    def update(self, path: str, text: str) -> None:
        is_new = path not in self._buffers
        self._buffers[path] = text.encode(errors="replace")
        self._forget(path)
        if is_new:
            REPARSERS[path] = Reparser().parse
            self._open_projects([path])

    def close(self, path: str) -> None:
        for table in (self._buffers, self._workspace_by_file, self.refusals, REPARSERS):
            table.pop(path, None)
        self._forget(path)

    def workspace_of(self, path: str) -> Workspace | None:
        """With that file selected. None for a file that `check` would not look at."""
        if workspace := self._workspace_by_file.get(path):
            workspace.select(path)
        return workspace

    def rescan(self) -> None:
        """Catch up with the disk. While a configuration is broken, the last good one holds."""
        self._open_projects(self._buffers)
        # A project with no open file is not kept up with the disk.
        in_use = {*self._workspace_by_file.values()}
        self._workspaces = {key: each for key, each in self._workspaces.items() if each in in_use}

    def _open_projects(self, paths: Iterable[str]) -> None:
        current: set[str] = set()
        for path in filter(_is_read, paths):
            try:
                (fresh,) = open_workspaces([path], self._options, self._buffers)
            except UsageError as error:
                self.refusals[path] = str(error)
                continue
            self.refusals.pop(path, None)
            key = fresh.config.root or os.path.dirname(path)
            workspace = self._workspace_by_file[path] = self._workspaces.setdefault(key, fresh)
            if key not in current and workspace is not fresh:
                workspace.catch_up(fresh)
            current.add(key)
            # Its neighbours must see it even if it is ignored, or not yet on disk.
            workspace.select(path)

    def _forget(self, path: str) -> None:
        for workspace in self._workspaces.values():
            if path in workspace.reader.stamps:
                workspace.forget(path)
