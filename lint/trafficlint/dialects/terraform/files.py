"""Terraform files, and which folders call which. A file is parsed only if it bears on ours."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from trafficlint.dialects.dialect import Context
from trafficlint.dialects.terraform import REMOTE_SOURCE, installed, reads_files
from trafficlint.dialects.terraform.file_names import (
    folders_upwards,
    is_source,
    is_var_file,
    loaded_among,
    repository_of,
    sources_among,
)
from trafficlint.dialects.terraform.installed import Installed
from trafficlint.dialects.terraform.provider import CHECKED
from trafficlint.limits import LimitError
from trafficlint.model.facts import Facts
from trafficlint.sequences import grouped, reachable
from trafficlint.source import Source, is_inside
from trafficlint.syntax.parsed import ParseError

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.configuration import Configuration
    from trafficlint.syntax.hcl import Body


# A resource's type, and a module's source. A pattern that starts with a word is found fastest.
_IN_HCL = (r'resource[ \t]*"?(google_\w+)', r'source(?<!\wsource)[ \t]*=[ \t]*"([^"\n]*)"')
_IN_JSON = (r'"(google_\w+)"\s*:', r'"source"\s*:\s*"([^"\n]*)"')


class TextHints(NamedTuple):
    """What a file's text suggests, comments and all."""

    holds_ours: bool = False
    calls: frozenset[str] = frozenset()
    calls_remote: bool = False
    reads_files: bool = False


def _scanned(source: Source) -> TextHints:
    patterns = _IN_JSON if source.path.endswith(".json") else _IN_HCL
    types, addresses = (re.findall(pattern, source.text) for pattern in patterns)
    folder, local = os.path.dirname(source.path), filter(installed.is_local, addresses)
    remote = [each for each in addresses if re.match(REMOTE_SOURCE, each)]
    return TextHints(
        holds_ours=bool(CHECKED.keys() & types) or any(map(installed.looks_like_ours, remote)),
        calls=frozenset(os.path.normpath(os.path.join(folder, each)) for each in local),
        calls_remote=bool(remote),
        reads_files=reads_files(source),
    )


class Files:
    """What has been read of a project's Terraform, which is kept until a file changes."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.errors: dict[str, tuple[Source, ParseError | LimitError]] = {}
        self._is_inside = cache(is_inside)
        # By path.
        self._sources: dict[str, Source | None] = {}
        self._hints: dict[str, TextHints] = {}
        self._bodies: dict[str, Body | None] = {}
        # By folder.
        self._names: dict[str, list[str]] = {}
        self._folder_hints: dict[str, TextHints] = {}
        self._configurations: dict[str, Configuration] = {}
        self._manifests: dict[str, dict[str, Installed]] = {}

    def forget(self, path: str) -> None:
        folder, name = os.path.split(path)
        self._is_inside.cache_clear()
        before = self._hints.pop(path, None)
        for by_path in (self._bodies, self.errors, self._sources):
            by_path.pop(path, None)
        for by_folder in (self._names, self._folder_hints, self._configurations):
            by_folder.pop(folder, None)
        if path.endswith(installed.MANIFEST):
            self._manifests.clear()
        vars(self).pop("_words_of_readers", None)
        if name not in self.listed.get(folder, ()) or self.source(path) is None:
            del self.listed
        elif before == self._hints_of(path):
            return
        vars(self).pop("_possible_callers", None)

    @cached_property
    def listed(self) -> dict[str, list[str]]:
        """The names of the project's Terraform files, by folder."""
        return grouped(map(os.path.split, self.context.files()))

    def facts_of(self, module: str) -> Facts:
        return self.context.facts_for(next(iter(self.sources_in(module)), module))

    def entries(self, folder: str) -> list[str]:
        """The names in a folder. Terraform also reads what git ignores."""
        if folder not in self._names:
            names = {*self.listed.get(folder, ())}
            with suppress(OSError, ValueError):
                names.update(self.context.names_in(folder))
            self._names[folder] = sorted(names)
        return self._names[folder]

    def _visible_in(self, folder: str) -> list[str]:
        """The names that Terraform looks at in a module."""
        return [name for name in self.entries(folder) if not name.startswith(".")]

    def is_inside(self, path: str, root: str) -> bool:
        """Whether a path stays in the project, through any links. `root` is the root module."""
        here = os.getcwd()
        top = self.context.root or (here if root.startswith(os.path.join(here, "")) else root)
        return self._is_inside(path, top)

    def may_call(self, folder: str, root: str) -> bool:
        """Whether a root may use the module in a folder. A checkout can be anyone's.

        The modules of a monorepo lie outside the project that calls them, so the bound is the
        repository. Without one there is no telling, and what lies outside is never quoted.
        """
        if repository := repository_of(self.context.root or root):
            return self._is_inside(folder, repository) or self._is_inside(folder, root)
        for path in self.sources_in(folder):
            if not self.is_inside(path, root) and (source := self.source(path)):
                source.private = True
        return True

    def source(self, path: str) -> Source | None:
        if path not in self._sources:
            self._sources[path] = source = self.context.source(path)
            # One line of JSON may hold secrets beside the value that a finding is about.
            if source and source.text.count("\n") < 2 and source.text.lstrip()[:1] in ("{", "["):
                source.private = True
        return self._sources[path]

    def manifest(self, root: str) -> dict[str, Installed]:
        """The modules that `terraform init` has put on disk for a root module."""
        if root not in self._manifests:
            source = self.source(os.path.join(root, installed.MANIFEST))
            listed = installed.read_manifest(source, root) if source else {}
            self._manifests[root] = {
                key: module
                for key, module in listed.items()
                if self.is_inside(module.folder, root) and self.sources_in(module.folder)
            }
        return self._manifests[root]

    def sources_in(self, folder: str) -> list[str]:
        return [os.path.join(folder, name) for name in sources_among(self._visible_in(folder))]

    def var_files_in(self, folder: str) -> list[str]:
        """Those that Terraform loads by itself."""
        return [os.path.join(folder, name) for name in loaded_among(self._visible_in(folder))]

    def _hints_of(self, path: str) -> TextHints:
        if path not in self._hints:
            source = self.context.source(path) if is_source(path) else None
            self._hints[path] = _scanned(source) if source else TextHints()
        return self._hints[path]

    def _hints_in(self, folder: str) -> TextHints:
        if folder not in self._folder_hints:
            files = [*map(self._hints_of, self.sources_in(folder))]
            self._folder_hints[folder] = TextHints(
                holds_ours=any(each.holds_ours for each in files),
                calls=frozenset(call for each in files for call in each.calls),
                calls_remote=any(each.calls_remote for each in files),
                reads_files=any(each.reads_files for each in files),
            )
        return self._folder_hints[folder]

    def reach(self, folder: str) -> set[str]:
        """A folder, and all that it may call."""
        return reachable([folder], lambda caller: self._hints_in(caller).calls)

    def leads_to_ours(self, folder: str) -> bool:
        return any(self._hints_in(each).holds_ours for each in self.reach(folder))

    def may_lead_to_ours(self, folder: str) -> bool:
        """Also if it may do so through an installed module, which depends on the root."""
        reached = map(self._hints_in, self.reach(folder))
        return any(each.holds_ours or each.calls_remote for each in reached)

    def may_read(self, path: str) -> list[str]:
        """The roots of ours that read files, and whose code names this one or a folder above it."""
        # From each folder above it, the nearest first, the words on the way down to it.
        stem = os.path.splitext(path)[0]
        tops = [os.path.join(folder, "") for folder in folders_upwards(os.path.dirname(path))]
        steps = {top: re.findall(r"[\w-]+", stem[len(top) :]) for top in tops}
        roots = []
        for root, words in self._words_of_readers.items():
            inside = root + os.sep
            shared = next(filter(inside.startswith, tops), tops[-1])
            if shared == inside or not words.isdisjoint(steps[shared]):
                roots.append(root)
        return roots

    @cached_property
    def _words_of_readers(self) -> dict[str, set[str]]:
        folders = [folder for folder in self.listed if self._hints_in(folder).reads_files]
        roots = {root for folder in folders for root in self.roots_of(folder)}
        return {root: self._words(root) for root in roots if self.is_ours(root)}

    def _words(self, root: str) -> set[str]:
        """Those in the strings of a root's files and of the modules that it may call."""
        paths = (os.path.join(f, name) for f in self.reach(root) for name in self.listed.get(f, ()))
        texts = (source.text for path in paths if (source := self.source(path)))
        strings = " ".join(each for text in texts for each in re.findall(r'"[^"\n]*"', text))
        return {*re.findall(r"[\w-]+", strings)}

    def is_ours(self, root: str) -> bool:
        folders = [root, *(module.folder for module in self.manifest(root).values())]
        return any(map(self.leads_to_ours, folders))

    @cached_property
    def _possible_callers(self) -> dict[str, list[str]]:
        return grouped((to, each) for each in self.listed for to in self._hints_in(each).calls)

    def _callers(self, folder: str) -> list[str]:
        possible = self._possible_callers.get(folder, ())
        return [other for other in possible if folder in self.configuration(other).calls.values()]

    def roots_of(
        self, folder: str, is_deployed: Callable[[str], object] = lambda folder: False
    ) -> list[str]:
        """The modules above it that nothing calls, or that are also deployed. Else itself."""
        above = sorted(reachable([folder], self._callers))
        return [each for each in above if not self._callers(each) or is_deployed(each)] or [folder]

    def body(self, path: str) -> "Body | None":
        """None if the file cannot be read, or is among the `errors`."""
        if path not in self._bodies:
            self._bodies[path] = None
            if source := self.source(path):
                try:
                    self._bodies[path] = _parsed(source)
                except (ParseError, LimitError) as error:
                    self.errors[path] = source, error
        return self._bodies[path]

    def configuration(self, folder: str) -> "Configuration":
        from trafficlint.dialects.terraform.configuration import Configuration

        if folder not in self._configurations:
            bodies = [(path, body) for path in self.sources_in(folder) if (body := self.body(path))]
            self._configurations[folder] = Configuration(folder, bodies)
        return self._configurations[folder]


def _parsed(source: Source) -> "Body":
    from trafficlint.syntax.hcl import parse_hcl

    if not source.path.endswith(".json"):
        return parse_hcl(source)
    from trafficlint.dialects.terraform.json_syntax import parse_json_syntax

    source.private |= is_var_file(source.path)
    return parse_json_syntax(source)
