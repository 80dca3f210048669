"""One project's files, read on demand."""

import os
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial

from trafficlint.config import Config
from trafficlint.dialects import sniff
from trafficlint.dialects.dialect import Dialect, syntax_among
from trafficlint.dialects.document import NOT_OURS, Document, Import, refused
from trafficlint.dialects.registry import DIALECTS
from trafficlint.kinds import HANDLER, KINDS, READ_KINDS
from trafficlint.model.project import Project
from trafficlint.model.resource import Resource
from trafficlint.sequences import grouped
from trafficlint.source import DATA, Source, Span
from trafficlint.wording import reason_of
from trafficlint.workspace.hint_index import HintIndex
from trafficlint.workspace.listing import is_repository
from trafficlint.workspace.reader import HEAD_BYTES, NotAFileError, Reader
from trafficlint.workspace.updates import Replacements, replaced, replacements

EXCLUDED = Document(skipped="is excluded by the configuration")


class Workspace:
    """`selected` are the files that were asked about, and `named` those given one by one."""

    def __init__(
        self,
        config: Config,
        list_all: Callable[[], list[str]],
        owns: Callable[[str], bool],
        buffers: Mapping[str, bytes],
        finish_search: Callable[[HintIndex], None] = lambda hints: None,
    ) -> None:
        self.config = config
        self.selected: list[str] = []
        self.named: set[str] = set()
        # Those that were asked about, and left out of `selected` since nothing of ours is in them.
        self.foreign: set[str] = set()
        # Whether it serves one command, so that no change to a file has to be noticed.
        self.is_short_lived = False
        self.reader = Reader(config, buffers, self._files_of, self._is_named)
        self.project = Project(self._search, self._import_of)
        self.replacements: Replacements = {}
        self._list_all = list_all
        self._owns = owns
        # Takes in what another process has learnt of the files.
        self._finish_search = finish_search
        self._hints = HintIndex(self.reader, lambda: self.files, lambda: self.named, self._includes)
        self._documents: dict[str, Document] = {}
        # The files whose kind a script's command may decide.
        self._told_by_scripts: set[str] = set()

    @cached_property
    def files(self) -> list[str]:
        """The listing, with any selected file that it leaves out, such as an ignored one."""
        # A dict keeps the listing's order, which sorts faster than a set's.
        return sorted(dict.fromkeys([*self._list_all(), *self.selected, *self.named]))

    def _files_of(self, dialect: Dialect | None) -> list[str]:
        """For None, those of every dialect."""
        has_name = partial(syntax_among, dialect.files) if dialect else sniff.syntax_by_name
        return [path for path in self.files if has_name(path) and self._includes(path)]

    def _is_named(self, path: str) -> bool:
        """As a path to check, or as a variable file."""
        return path in self.named or path in self.config.facts_for(path).var_files

    def _includes(self, path: str) -> bool:
        return self._owns(path) and not self.config.excludes(path)

    def select(self, path: str) -> None:
        """Ask about one file alone. What was read for earlier questions is kept."""
        self.selected = [path]
        if path not in self.named:
            self.named.add(path)
            self.files = sorted({*self.files, path})
            self.forget(path)

    def narrow(self, paths: list[str]) -> None:
        """Ask about only some of the files. The project still holds the others."""
        self.files = self.files  # Listed now, while an ignored one among them is still selected.
        self.selected = paths

    def set_aside(self, foreign: set[str]) -> None:
        self.foreign = foreign
        self._hints.learn(dict.fromkeys(foreign))
        self.narrow([path for path in self.selected if path not in foreign])

    def selected_data_files(self) -> list[str]:
        """Those that may be the API's own YAML or JSON."""
        hinted = filter(self._hints.peek_if_readable, self.selected)
        return [path for path in hinted if self._is_data(path)]

    def _is_data(self, path: str) -> bool:
        return self._hints.dialect_of(path).spells_out_names

    def forget(self, *paths: str) -> None:
        """Take note that files have changed, appeared or gone. Others are not read again."""
        self._drop({*paths, *(stale for path in paths for stale in self.reader.forget(path))})
        if not all(sniff.syntax_by_name(path) in DATA for path in paths):
            self._drop(self._told_by_scripts)
        self._hints.forget(paths)
        self.project = Project(self._search, self._import_of)

    def _drop(self, paths: set[str]) -> None:
        for path in paths:
            self._documents.pop(path, None)

    def trial(self, changed: Mapping[str, bytes]) -> "Workspace":
        """A copy in which some files hold other text. It shares what is known of the rest."""
        buffers = ChainMap({**changed}, {**self.reader.buffers})
        other = Workspace(self.config, self._list_all, self._owns, buffers)
        other.files, other.selected, other.named = self.files, self.selected, {*self.named}
        other._documents, other._told_by_scripts = {**self._documents}, {*self._told_by_scripts}
        other._hints.take_over(self._hints)
        # Its reader evaluates these afresh, and resources from two evaluations must not mix.
        other._drop(self.reader.dependent_files())
        other.forget(*changed)
        return other

    def stands_alone(self, path: str) -> bool:
        """Whether it is API data with resources. Any other file may depend on its neighbours."""
        if {each.path for each in self.document(path).resources} != {path}:
            return False
        return self._is_data(path) and path not in self._told_by_scripts

    def share(self, other: "Workspace") -> None:
        """Take over the unchanged files that another version of the project has read."""
        for path, document in other._documents.items():
            is_same = path not in self.reader.buffers and path not in other.reader.buffers
            if is_same and other.stands_alone(path):
                self._documents[path] = document
                self._hints.take_file(path, other._hints)

    def catch_up(self, fresh: "Workspace") -> None:
        """Take the settings and listing of this project opened anew, and notice changed files."""
        self.named &= self.reader.buffers.keys()
        files = {*fresh.files, *self.named}
        stale = files.symmetric_difference(self.files)
        # An app.yaml makes the queue.yaml beside it App Engine's.
        apps = {os.path.dirname(p) for p in stale if os.path.basename(p).startswith("app.y")}
        stale.update(path for path in self._documents if os.path.dirname(path) in apps)
        stale.update(self.reader.changed_on_disk())
        joined = [path for path in self.files if any(each.joins(path) for each in DIALECTS)]
        resettled = [
            path
            for path in {*self._documents, *joined}
            if self._settings(path) != fresh._settings(path)
        ]
        self.config = self.reader.config = fresh.config
        self.files, self._owns = sorted(files), fresh._owns
        self._hints.forget_holders()
        # The contexts hold on to the old settings.
        if resettled:
            self.reader.forget_contexts()
            self._drop(self.reader.dependent_files())
        self.forget(*stale, *resettled)

    def _settings(self, path: str) -> object:
        return self._includes(path) and self.config.facts_for(path)

    def document(self, path: str) -> Document:
        if path not in self._documents:
            self._documents[path] = self._load(path)
        return self._documents[path]

    def handlers(self) -> list[Resource]:
        """Those of the selected files, unless the project has nothing that could reach one."""
        return self._handlers_in(self.handler_files())

    def handler_files(self) -> list[str]:
        """The selected files that may define one, judged by their bytes."""
        paths = [*self._hints.may_hold(self.selected, HANDLER)]
        peers = (self.candidates(KINDS[peer]) for peer in READ_KINDS[HANDLER].peers)
        return paths if paths and any(peers) else []

    def _handlers_in(self, paths: list[str]) -> list[Resource]:
        return [*dict.fromkeys(each for path in paths for each in self.reader.load_handlers(path))]

    def _load(self, path: str) -> Document:
        if self.config.excludes(path):
            return EXCLUDED
        kind = self.config.options.kind
        forced = KINDS[kind] if kind and path in self.named else None
        try:
            document = self.reader.load(path, forced, self._is_hinted)
            if document is NOT_OURS:
                document = self.reader.load_readers(path)
            elif not forced:
                document = self._as_imported(path, document)
            return self._unread(path) if document is NOT_OURS else document
        except OSError as error:
            return _unopened(path, error, is_named=path in self.named)

    def _as_imported(self, path: str, document: Document) -> Document:
        """A file that fits two kinds is of the one that a script imports it as."""
        if len(document.resources) != 1 or not (other := _other_kind(document.resources[0])):
            return document
        if not self._is_data(path):
            return document
        self._told_by_scripts.add(path)
        if any(each.kind is other for each in self._imports(path, other)):
            return self.reader.load(path, other)
        return document

    def _is_hinted(self, path: str) -> bool:
        if self._hints.peek(path) is not None:
            return True
        is_read = path in self.named or sniff.syntax_by_name(path)
        head = self.reader.head(path) if is_read else b""
        return len(head) < HEAD_BYTES and sniff.may_nearly_hold(head)

    def _unread(self, path: str) -> Document:
        from trafficlint.dialects.unread.search import unread_in

        def neighbours() -> Iterator[bytes]:
            folder = os.path.dirname(path)
            for name in self.reader.names_in(folder):
                with suppress(OSError):
                    if name.endswith((".yaml", ".yml")):
                        yield self.reader.head(os.path.join(folder, name))

        # Asking what the project defines may come back to this file.
        self._documents[path] = NOT_OURS
        head = self.reader.head(path)
        return unread_in(path, head, lambda kind: bool(self.project.all(kind)), neighbours)

    def resources(self) -> list[Resource]:
        """Those of the selected files."""
        documents = [self.document(path) for path in self.selected]
        own = [each for document in documents for each in document.resources]
        if self.replacements:
            updates = (each.resource for document in documents for each in document.updates)
            own += (each for each in updates if each in self.replacements)
        return replaced(own, self.replacements)

    def updated(self) -> tuple[Replacements, Project]:
        """What the selected files' updates make of the project's definitions, and that project."""
        documents = map(self.document, self.selected)
        found = replacements((u for document in documents for u in document.updates), self.project)

        def search(kind: type[Resource], name: str | None) -> list[Resource]:
            return replaced(self._search(kind, name), found)

        return found, Project(search, self._import_of) if found else self.project

    def apply_updates(self) -> None:
        """From now on, give each resource as the selected files' updates leave it."""
        self.replacements, self.project = self.updated()

    def _import_of(self, resource: Resource) -> Span | None:
        """The command in one of the project's scripts that imports this resource's file."""
        return next((each.at for each in self._imports(resource.path, type(resource))), None)

    def _imports(self, imported: str, kind: type[Resource]) -> list[Import]:
        """Those of one file, in the scripts that mention a kind."""

        def by_path() -> dict[str, list[Import]]:
            scripts = [p for p in self.candidates(kind) if self._hints.dialect_of(p).has_commands]
            imports = (each for path in scripts for each in self.document(path).imports)
            return grouped((each.path, each) for each in imports)

        return self.project.remember((Import, kind), by_path).get(imported, [])

    def is_input(self, path: str) -> bool:
        """Whether this file exists and is one that a run depends on, under any of its names."""
        if not os.path.isfile(path):
            return False
        config, real = self.config, os.path.realpath(path)
        settings = [config.file, config.baseline_path, *config.facts_for(real).var_files]
        known = filter(None, (*self.named, *settings))
        if any(os.path.exists(each) and os.path.samefile(each, real) for each in known):
            return True
        # Only data can be an earlier report. Code may hold values that other files use.
        if os.path.splitext(real)[1] and sniff.syntax_by_name(real) not in (None, *DATA):
            return True
        if self.reader.was_included(real) or self.document(real) not in (NOT_OURS, EXCLUDED):
            return True
        return bool(self.reader.load_handlers(real))

    def candidates(self, kind: type[Resource]) -> list[str]:
        """The project's files whose bytes suggest that they define this kind."""
        if self.is_short_lived and not self._hints.has_searched:
            self._finish_search(self._hints)
            self._hints.peek_at_small_files(self.files)
        return self._hints.holders_of(kind.kind)

    def _search(self, kind: type[Resource], name: str | None) -> list[Resource]:
        paths = self.candidates(kind)
        if name is not None:
            word = name.encode()
            paths = [p for p in paths if p in self._documents or self._hints.may_name(p, word)]
        if kind.kind == HANDLER:
            return self._handlers_in(paths)
        return [*dict.fromkeys(r for path in paths for r in self.document(path).resources)]


def _other_kind(resource: Resource) -> type[Resource] | None:
    return KINDS[resource.other_kind] if resource.other_kind else None


def _unopened(path: str, error: OSError, *, is_named: bool) -> Document:
    """What a walk cannot open may be another tool's, so only a named file fails the gate."""
    reason = reason_of(error)
    if is_named:
        is_pipe = isinstance(error, NotAFileError)
        help = "to check a stream, pass - as the path" if is_pipe else "check its path and mode"
        return refused(Source(path, ""), reason, help)
    if is_repository(path):
        return Document(skipped="is another git repository; name it to check it")
    # git still lists a deleted file, and a link may lead nowhere.
    if isinstance(error, NotAFileError | FileNotFoundError):
        return NOT_OURS
    return Document(skipped=f"cannot be read: {reason}")


def idle_variables(workspaces: Sequence[Workspace]) -> list[str]:
    """The names given with `--var` that no file which was read has asked for."""
    configs = [workspace.config for workspace in workspaces]
    given = configs[0].options.flags.get("variables", ()) if configs else ()
    return [name for name in given if not any(name in each.used_variables for each in configs)]
