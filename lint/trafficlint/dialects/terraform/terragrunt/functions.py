"""The functions that Terragrunt has beside Terraform's."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from trafficlint.dialects.terraform import UNIT
from trafficlint.dialects.terraform.file_names import folders_upwards, repository_of
from trafficlint.dialects.terraform.functions.arguments import text
from trafficlint.dialects.terraform.unknowns import derived
from trafficlint.dialects.terraform.values import UndecidedError, Value
from trafficlint.source import display_path

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.terragrunt.config import ConfigFile

# These are not run, but an edit to a file that they are given may change what they return.
_READING_FILES = ("read_tfvars_file", "run_cmd", "sops_decrypt_file")


class Functions:
    """As one file sees them."""

    def __init__(self, config: "ConfigFile") -> None:
        self._config = config
        self._folder = config.folder
        self._run = config.run

    def by_name(self) -> dict[str, Callable[..., object]]:
        folder = self._folder
        return {
            **{name: partial(self._not_run, name) for name in _READING_FILES},
            "find_in_parent_folders": self._find_above,
            "read_terragrunt_config": self._read,
            "get_terragrunt_dir": lambda: folder,
            "get_original_terragrunt_dir": lambda: self._run.folder,
            "get_parent_terragrunt_dir": self._parent,
            "path_relative_to_include": lambda *name: display_path(folder, self._parent(*name)),
            "path_relative_from_include": lambda *name: display_path(self._parent(*name), folder),
            "get_repo_root": self._repository,
            "get_path_to_repo_root": lambda: display_path(self._repository(), folder),
            "get_path_from_repo_root": lambda: display_path(folder, self._repository()),
        }

    def _parent(self, name: Value | None = None) -> str:
        """The folder of the included file."""
        config = self._config
        if config.own_folder != self._folder or not config.body.of_type("include"):
            return config.own_folder
        for block, included in config.includes:
            if included and (name is None or block.labels == (text(name),)):
                return included.own_folder
        raise UndecidedError

    def _repository(self) -> str:
        if repository := repository_of(self._folder):
            return repository
        raise UndecidedError

    def _not_run(self, function: str, first: Value, *others: Value) -> Value:
        arguments = Value([*map(self._portable, (first, *others))], first.span)
        files = self._config.data.named_in([arguments])
        return derived(f"{function}({{}})", first.span, arguments, optional=False, origin=files)

    def _portable(self, value: Value) -> Value:
        """A path in the project as every checkout has it."""
        path = value.data
        if isinstance(path, str) and os.path.isabs(path) and self._run.is_inside(path):
            return Value(display_path(path, self._folder), value.span)
        return value

    def _find_above(self, name: Value | None = None, fallback: Value | None = None) -> object:
        _, *above = folders_upwards(self._folder)
        for folder in filter(self._run.is_inside, above):
            path = os.path.normpath(os.path.join(folder, text(name) if name else UNIT))
            if self._run.exists(path):
                return path
        if fallback is None:
            raise UndecidedError
        return fallback

    def _read(self, written: Value, fallback: Value | None = None) -> Value:
        path = self._config.resolved(text(written))
        if fallback and not self._run.exists(path):
            return fallback
        config = self._run.config(path, os.path.dirname(path))
        if config is None:
            return self._not_run("read_terragrunt_config", written)
        return config.exposed(written.span)
