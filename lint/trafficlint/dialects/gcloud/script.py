"""Read a project's scripts. One that another sources or calls is evaluated as it is used there."""

import os
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from trafficlint import limits
from trafficlint.dialects.dialect import Context
from trafficlint.dialects.document import (
    NOT_OURS,
    Document,
    broken,
    character_at,
    combine,
    refused,
    syntax_error,
    unread,
)
from trafficlint.dialects.gcloud import Form, form_of
from trafficlint.dialects.gcloud.app_deploy import left_out
from trafficlint.dialects.gcloud.commands import OUR_COMMANDS, Commands
from trafficlint.dialects.gcloud.mentions import Mentions, names_of
from trafficlint.dialects.gcloud.paths import ProjectFiles
from trafficlint.dialects.gcloud.run import Reader, ShellFile
from trafficlint.limits import LimitError
from trafficlint.model.resource import Resource
from trafficlint.sequences import grouped
from trafficlint.source import JSON, MARKDOWN, SHELL, Source
from trafficlint.syntax.expansion import parse
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.placeholders import has_logic
from trafficlint.syntax.shell import tree
from trafficlint.syntax.shell.statements import NotUnderstoodError, read_script
from trafficlint.tree import ABSENT


class Scripts:
    # Picks the commands of interest out of a run.
    observer: type[Commands] = Commands
    # Finds the files that lead to them.
    finder: type[Mentions] = Mentions

    def __init__(self, context: Context) -> None:
        self.context = context
        self.mentions = context.keep(self.finder)
        self.forget("")

    def forget(self, path: str) -> None:
        self._sources: dict[str, Source | None] = {}
        self._trees: dict[str, tree.Block | None] = {}
        self._readings: dict[str, ShellFile] = {}
        self._documents: dict[str, Document] = {}
        self._callers_by_name: dict[str, dict[str, list[str]]] = {}
        # A resource that several runs make alike is one. These are kept by their place.
        self._alike: dict[object, list[Resource]] = {}
        self.__dict__.pop("_reader", None)

    @cached_property
    def _reader(self) -> Reader:
        context, listed = self.context, self.mentions.listed
        folders = {os.path.dirname(path) for path in listed}
        root = context.root or os.path.commonpath(folders or [os.getcwd()])
        project = ProjectFiles(root, lambda: listed, self._source, context.names_in)
        return Reader(project, self.mentions, self._parsed, self.observer)

    def _source(self, path: str) -> Source | None:
        if path not in self._sources:
            source = self.context.source(path)
            # What git ignores is one machine's own, and often its secrets.
            is_private = source and path not in self.mentions.listed and self.context.ignores(path)
            self._sources[path] = None if is_private else source
        return self._sources[path]

    def _parsed(self, source: Source) -> tree.Block | None:
        if source.path not in self._trees:
            self._trees[source.path] = None
            # Its own reading reports why it does not parse.
            with suppress(ParseError, LimitError):
                self._trees[source.path] = read_script(source.text)
        return self._trees[source.path]

    def load(self, source: Source) -> Document:
        """The resources that this file defines, calls for or gives a value to."""
        path = source.path
        if form_of(source) is Form.MARKDOWN:
            source.syntax = MARKDOWN
        known = self._sources.get(path)
        if known and known.text != source.text:
            self.forget(path)
        if self._sources.get(path) is None:
            self._sources[path] = source
        documents = [
            _share_of(self._document(caller), path, is_whole=path in self._reading(caller).sourced)
            for caller in self._callers(path)
        ]
        if self.mentions.matters(source) and (source.syntax is SHELL or form_of(source)):
            documents.insert(0, self._document(path))
        return combine(documents)

    def _callers(self, path: str) -> list[str]:
        callers = {each for name in names_of(path) for each in self._entering(name).get(path, ())}
        return sorted(callers - {path})

    def _entering(self, name: str) -> dict[str, list[str]]:
        """The callers of each file of that name. Many folders may each have a `lib.sh`."""
        if name not in self._callers_by_name:
            readings = ((caller, self._reading(caller)) for caller in self.mentions.above(name))
            pairs = ((path, caller) for caller, reading in readings for path in reading.entered)
            self._callers_by_name[name] = grouped(pairs)
        return self._callers_by_name[name]

    def _reading(self, path: str) -> ShellFile:
        """With the runs that start in this file."""
        if path not in self._readings:
            source = self._source(path) or Source(path, "")
            file = ShellFile(source, self.context.facts_for(path), self._reader)
            if failure := self._failure_to_run(file):
                file = ShellFile(source, file.facts, self._reader)
                file.documents.append(failure)
            for run in file.runs:
                file.sourced |= run.walker.sourced
                file.entered.update(run.walker.entered)
                file.ways.update(run.ways_into_others())
            file.entered |= file.sourced
            self._readings[path] = file
        return self._readings[path]

    def _failure_to_run(self, file: ShellFile) -> Document | None:
        """Make its runs. If that fails, give what there is to say of the file."""
        source = file.source
        try:
            if form := form_of(source):
                _run_jobs(file, form)
                source.embedded[:] = sorted({*source.embedded})
            else:
                block = self._trees.get(source.path) or read_script(source.text)
                self._trees[source.path] = block
                walker = file.start().walker
                walker.start_as(source)
                walker.script(block)
            return None
        except ParseError as error:
            return _unparsed(source, error)
        except LimitError as error:
            reason = str(error)
        except RecursionError:
            reason = "its commands, functions and files nest too deeply"
        is_ours = re.search(OUR_COMMANDS, source.text) or self.mentions.calls_ours(source.path)
        return refused(source, reason) if is_ours else NOT_OURS

    def _document(self, path: str) -> Document:
        """Of the runs that start in this file, less what its own callers make of it."""
        if path not in self._documents:
            self._documents[path] = NOT_OURS
            reading = self._reading(path)
            source = reading.source
            # Of two files that enter each other, the first speaks for both.
            callers = [c for c in self._callers(path) if c < path or c not in reading.entered]
            covered = {way for caller in callers for way in self._reading(caller).ways}
            documents = [self._merged(run.document(covered)) for run in reading.runs]
            for run in reading.runs:
                own = [call for call in run.commands.calls if call.line.at.source is source]
                documents += map(broken, left_out(own, source, self.context))
            self._documents[path] = combine([*documents, *reading.documents])
        return self._documents[path]

    def _merged(self, document: Document) -> Document:
        """With each resource that an earlier run makes alike replaced by that one."""
        same: dict[Resource | None, Resource] = {}
        for each in (*document.resources, *(update.resource for update in document.updates)):
            key = (each.path, each.node.start, each.identity, each.origin.paused is None)
            alike = self._alike.setdefault(key, [])
            others = (other for other in alike if other.origin.root != each.origin.root)
            if twin := next((o for o in others if o.node.plain() == each.node.plain()), None):
                same[each] = twin
            elif len(alike) < limits.SCRIPT_ALTERNATIVES:
                alike.append(each)

        def with_twin(part: Any) -> Any:
            return part._replace(resource=same.get(part.resource, part.resource))

        if not same:
            return document
        return document._replace(
            resources=[same.get(each, each) for each in document.resources],
            updates=[*map(with_twin, document.updates)],
            unmodelled=[*map(with_twin, document.unmodelled)],
        )


def _share_of(document: Document, path: str, *, is_whole: bool) -> Document:
    """What a caller's run has to do with another file. One that is sourced may bear on all."""
    if document.skipped:
        return NOT_OURS
    if is_whole:
        return document
    share = Document(
        [r for r in document.resources if any(node.source.path == path for node in r.node.walk())],
        [pair for pair in document.findings if pair[0].span.source.path == path],
        document.unknowns,
        fragments=[each for each in document.fragments if each.path == path],
        unmodelled=[part for part in document.unmodelled if part.span.source.path == path],
        updates=[each for each in document.updates if each.at.source.path == path],
        imports=[each for each in document.imports if each.at.source.path == path],
    )
    return share if any(share._replace(unknowns=())) else NOT_OURS


def _run_jobs(file: ShellFile, form: Form) -> None:
    from trafficlint.dialects.gcloud.hosts import cloud_build, github, gitlab, make, markdown

    if form is Form.MAKE:
        return make.run_goals(file)
    if form is Form.MARKDOWN:
        return markdown.run_blocks(file)
    documents = parse(file.source, as_json=file.source.syntax is JSON).documents or [ABSENT]
    if form is Form.GITLAB:
        return gitlab.run_jobs(file, documents)
    run = github.run_jobs if form is Form.GITHUB else cloud_build.run_steps
    return run(file, documents[0])


def _unparsed(source: Source, error: ParseError) -> Document:
    is_pipeline, at = form_of(source) is not None, character_at(source, error.offset)
    if not re.search(OUR_COMMANDS, source.text) or (is_pipeline and has_logic(source.text)):
        return NOT_OURS
    if is_pipeline:
        # Its validity is for its own tools to judge. A template is named as a form not read.
        help = f"it is not valid {source.syntax.name}: {error}"
        return unread(at, "this pipeline", help, source.text)
    # Another shell's syntax, or a template's, is no mistake.
    is_foreign = has_logic(source.text) or re.match(r"#!.*[kz]sh", source.text)
    if is_foreign or isinstance(error, NotUnderstoodError):
        return Document(skipped=f"could not be read as Bash, from line {at.line} on")
    return syntax_error(source, error, "shell", "script")
