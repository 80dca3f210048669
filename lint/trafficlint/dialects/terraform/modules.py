"""Read Terraform source. A folder is a module, and nothing in it is ever run."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from trafficlint.dialects.dialect import Context
from trafficlint.dialects.document import (
    NOT_OURS,
    Document,
    Unmodelled,
    combine,
    refused,
    syntax_error,
    unread,
)
from trafficlint.dialects.terraform import UNIT
from trafficlint.dialects.terraform.environments import Deployment, Environments
from trafficlint.dialects.terraform.file_names import is_source, is_var_file
from trafficlint.dialects.terraform.files import Files
from trafficlint.dialects.terraform.provider import CHECKED
from trafficlint.finding import Related
from trafficlint.limits import LimitError
from trafficlint.rule_ids import RuleId
from trafficlint.sequences import grouped
from trafficlint.source import Source, Span, display_path
from trafficlint.syntax.parsed import ParseError
from trafficlint.tree import digest

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.root import Evaluation
    from trafficlint.kinds.handler import Handler
    from trafficlint.syntax.hcl import Body

_NOT_CREATED = "creates none of its queue or routing resources"
_UNIT_SOURCE = (
    r"(?m)^[ \t]*(?:terraform *\{ *)?source\s*=\s*"
    r'(?P<address>"[^"\n]*/(?P<folder>[\w-]+)/?(?:\?[^"\n]*)?")'
)
# Each refusal takes seconds, and after a few the cause is likely the module itself.
_REFUSALS_BEFORE_GIVING_UP = 3
_REPLACED = Document(skipped="is replaced by the OpenTofu file of the same name")


class Modules:
    """All of a project's Terraform. A module that others call is evaluated as they call it."""

    def __init__(self, context: Context) -> None:
        self._files = Files(context)
        self._environments = Environments(self._files)
        # For each root, one for each of its environments.
        self._evaluations: dict[str, list[Evaluation]] = {}
        # Those of roots that have no environments, which outlast a change elsewhere.
        self._plain: dict[str, Evaluation] = {}
        self._without_variables: dict[str, Evaluation] = {}
        # By root, and then by file.
        self._handlers: dict[str, dict[str, list[Handler]]] = {}
        self._refusals: dict[str, str] = {}

    def forget(self, path: str) -> None:
        """Take note that a file has changed, appeared or gone."""
        self._files.forget(path)
        self._environments = Environments(self._files)
        self._without_variables.clear()
        self._handlers.clear()
        self._refusals.clear()
        # Any file may make or unmake an environment, so each root is asked for them again.
        self._evaluations.clear()
        self._plain = {root: e for root, e in self._plain.items() if not e.depends_on(path)}

    def load(self, path: str) -> Document:
        """The resources that this file defines, calls for or gives a value to."""
        files = self._files
        roots = self._roots(path)
        if not roots:
            return self._unit_without_module(path) if os.path.basename(path) == UNIT else NOT_OURS
        body = files.body(path)
        if body is None:
            return _unparsed(*files.errors[path]) if path in files.errors else NOT_OURS
        ours = [block for block in body.of_type("resource") if CHECKED.keys() & block.labels[:1]]
        if is_source(path) and path not in files.sources_in(os.path.dirname(path)):
            return _REPLACED if ours and not os.path.basename(path).startswith(".") else NOT_OURS
        evaluations = [each for root in roots for each in self._evaluated(root)]
        documents = _documents(evaluations, path)
        reason = next(filter(None, map(self._refusals.get, roots)), None)
        calls = body.of_type("terraform" if path.endswith(UNIT) else "module")
        if reason and (blocks := ours or calls):
            source, start, _ = blocks[0].head
            help = "check its plan instead, and list it under `exclude` in the configuration"
            return combine([refused(source, reason, help, start), *documents])
        if is_var_file(path) and not any(path in each.var_files for each in evaluations):
            return _not_loaded(body, evaluations)
        if turned_off := {block.span for block in ours} - _blocks_of(documents):
            switches = [v for d in documents for r in d.turned_off for v in r.origin.turned_off_by]
            # It is the switch that keeps them from a full check, and not their other variables.
            documents += (
                each._replace(unknowns=switches or each.unknowns)
                for each in self._whatever_the_variables(path, turned_off)
            )
        document = combine(documents) if documents else Document()
        if ours and not (document.resources or document.fragments or document.skipped):
            return document._replace(skipped=_NOT_CREATED)
        return _with_one_note(document, path) if documents else NOT_OURS

    def evaluations_of(self, paths: Iterable[str]) -> list["Evaluation"]:
        """Of each root that these files have a hand in."""
        roots = {root for path in paths for root in self._roots(path)}
        return [e for root in sorted(roots) for e in self._evaluated(root) if not e.refusal]

    def handlers_in(self, path: str) -> list["Handler"]:
        """Those that this file defines or calls for, also in a module with nothing of ours."""
        from trafficlint.dialects.terraform.handlers import HandlerEvaluation

        files = self._files
        roots = files.roots_of(os.path.dirname(path), is_deployed=self._environments.units_over)
        for root in roots:
            if root not in self._handlers:
                deployments = self._environments.deployments(root)
                evaluations = (HandlerEvaluation(root, files, each) for each in deployments)
                self._handlers[root] = grouped(p for each in evaluations for p in each.handlers)
        return [handler for root in roots for handler in self._handlers[root].get(path, ())]

    def _unit_without_module(self, path: str) -> Document:
        """A unit whose module cannot be told is ours if it names the folder of one that is."""
        files, source, unit = self._files, self._files.source(path), self._environments.unit(path)
        if source is None or unit.module:
            return NOT_OURS
        if unit.refusal or path in files.errors:
            if not self._module_named({*re.findall(r"[\w-]+", source.text)}):
                return NOT_OURS
            return refused(source, unit.refusal) if unit.refusal else _unparsed(*files.errors[path])
        written = re.search(_UNIT_SOURCE, source.text)
        if not (written and (namesake := self._module_named({written["folder"]}))):
            return NOT_OURS
        local = display_path(namesake, os.path.dirname(path))
        help = f'if it is this project\'s, write "{local}"; or check `terragrunt show -json`'
        at = Span(source, *written.span("address"))
        return unread(at, "the module that this Terragrunt file deploys", help, source.text)

    def _module_named(self, names: set[str]) -> str | None:
        """A folder with one of these names that leads to our resources."""
        named = (folder for folder in self._files.listed if os.path.basename(folder) in names)
        return next(filter(self._files.leads_to_ours, named), None)

    def readers_of(self, path: str) -> Document:
        """The resources that take a value from a data file or a template."""
        roots = {*self._files.may_read(path), *self._environments.modules_fed_by(path)}
        evaluations = (each for root in sorted(roots) for each in self._evaluated(root))
        return combine(_documents(evaluations, path))

    def _whatever_the_variables(self, path: str, blocks: set[Span]) -> Iterator[Document]:
        """Other variables may turn these resources on, so what is wrong for any is reported."""
        from trafficlint.dialects.terraform.root import Evaluation

        folder = os.path.dirname(path)
        if folder not in self._without_variables:
            self._without_variables[folder] = Evaluation(
                folder, self._files, Deployment(), uses_variables=False
            )
        for document in self._without_variables[folder].documents.get(path, ()):
            if _blocks_of([document]) <= blocks:
                yield document._replace(resources=(), fragments=document.resources, unmodelled=())

    def _roots(self, path: str) -> list[str]:
        files, environments = self._files, self._environments
        deployed, folders = set[str](), [os.path.dirname(path)]
        if not is_source(path):
            deployed.update(environments.modules_fed_by(path))
            folders = environments.modules_for(path) if is_var_file(path) else []
        for folder in filter(files.may_lead_to_ours, folders):
            deployed.update(files.roots_of(folder, is_deployed=environments.units_over))
        return sorted(filter(files.is_ours, deployed))

    def _evaluated(self, root: str) -> list["Evaluation"]:
        """The root in each of its environments."""
        if root not in self._evaluations:
            self._evaluations[root] = []
            try:
                self._evaluate(root)
            except LimitError as error:
                self._refusals[root] = str(error)
        return self._evaluations[root]

    def _evaluate(self, root: str) -> None:
        from trafficlint.dialects.terraform.root import Evaluation

        refusals = 0
        for deployment in self._environments.deployments(root):
            environment = deployment.environment
            kept = None if environment else self._plain.get(root)
            evaluation = kept or Evaluation(root, self._files, deployment)
            self._evaluations[root].append(evaluation)
            if not environment:
                self._plain[root] = evaluation
            if evaluation.refusal:
                where = f"in environment {environment.name}, " if environment else ""
                self._refusals.setdefault(root, where + evaluation.refusal)
                refusals += 1
            if refusals == _REFUSALS_BEFORE_GIVING_UP:
                break


def _documents(evaluations: Iterable["Evaluation"], path: str) -> list[Document]:
    return [document for each in evaluations for document in each.documents.get(path, ())]


def _with_one_note(document: Document, path: str) -> Document:
    """A file's first module that is not installed speaks for the others."""
    notes = {
        finding.span: finding
        for finding, _ in document.findings
        if finding.rule == RuleId.UNREAD_DEFINITION and finding.span.source.path == path
    }
    if not notes:
        return document
    first, *others = (notes[span] for span in sorted(notes, key=lambda span: span.start))
    first = first._replace(related=tuple(Related(each.span, each.message) for each in others))
    rest = [pair for pair in document.findings if pair[0].rule != RuleId.UNREAD_DEFINITION]
    return document._replace(findings=[(first, None), *rest])


def _not_loaded(body: "Body", evaluations: list["Evaluation"]) -> Document:
    if not body.written:
        return NOT_OURS
    reason = "is not loaded unless --var-file names it"
    variables = {name for each in evaluations for name in each.variables}
    used = [body.attributes[name] for name in sorted(variables.intersection(body.attributes))]
    values = [(each.key.text, _without_places(each.value)) for each in used]
    key = (used or body.written)[0].key
    part = Unmodelled(
        os.path.basename(key.source.path), key, digest(values), f"it {reason}", is_dormant=True
    )
    return Document(skipped=reason, unmodelled=[part])


def _without_places(part: object) -> object:
    if isinstance(part, Span):
        return None
    return [*map(_without_places, part)] if isinstance(part, tuple | list) else part


def _blocks_of(documents: list[Document]) -> set[Span]:
    return {resource.node.span for document in documents for resource in document.resources}


def _unparsed(source: Source, error: ParseError | LimitError) -> Document:
    # The line could hold a sensitive variable's value.
    source.private = source.private or not is_source(source.path) or "sensitive" in source.text
    if isinstance(error, LimitError):
        return refused(source, str(error))
    return syntax_error(source, error, source.syntax.name)
