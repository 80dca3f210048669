"""Evaluate one root module, with the modules under it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from trafficlint import limits
from trafficlint.dialects.document import Document, Unmodelled
from trafficlint.dialects.terraform import provider, remote
from trafficlint.dialects.terraform.configuration import Configuration, version_of
from trafficlint.dialects.terraform.data_files import DataFiles
from trafficlint.dialects.terraform.environments import Deployment
from trafficlint.dialects.terraform.files import Files
from trafficlint.dialects.terraform.inputs import Inputs
from trafficlint.dialects.terraform.installed import MANIFEST, looks_like_ours
from trafficlint.dialects.terraform.provider_schema import VERSIONS
from trafficlint.dialects.terraform.resources import read_resource
from trafficlint.dialects.terraform.scope import Instance, Module, Root
from trafficlint.dialects.terraform.switches import Switches, switches_of
from trafficlint.dialects.terraform.values import new_budget
from trafficlint.dialects.terraform.versions import allowed_by
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Origin
from trafficlint.syntax.hcl import Block
from trafficlint.tree import digest
from trafficlint.wording import series

_PROVIDERS = ("google", "google-beta")


class Evaluation:
    """`documents` holds, for each file, the resources whose findings may point into it.

    Without `uses_variables`, every variable is unknown and no module is called.
    """

    def __init__(
        self, folder: str, files: Files, deployment: Deployment, uses_variables: bool = True
    ) -> None:
        self.folder = folder
        self.environment = environment = deployment.environment
        self.unit = deployment.unit
        # What tells its resources from those of other roots and environments.
        self._root = os.pathsep.join((folder, environment.path)) if environment else folder
        self._own_files = deployment.inputs
        self.documents: dict[str, list[Document]] = defaultdict(list)
        # Why the evaluation was given up.
        self.refusal: str | None = None
        # The folders whose files were read, or would have been if they existed.
        self.folders = {folder}
        self.var_files: Sequence[str] = []
        self.data_files = DataFiles(folder, files)
        # The root module's variables that our resources depend on.
        self.variables: set[str] = set()
        self.modules: list[Module] = []
        self._files = files
        self._budget = new_budget()
        self._switches = Switches(self._open_root) if uses_variables else None
        self._versions = VERSIONS
        self.folders.update(map(os.path.dirname, files.facts_of(folder).var_files))
        try:
            self._inputs = Inputs(folder, files, deployment)
            self.var_files = self._inputs.paths
            self._evaluate(self._open_root(lambda name: not uses_variables))
        except limits.LimitError as error:
            self.refusal = str(error)
        except RecursionError:
            self.refusal = "its blocks, expressions or references nest too deeply"
        if self.refusal:
            self.documents.clear()

    def depends_on(self, path: str) -> bool:
        folder = os.path.dirname(path)
        is_read = path in self.data_files.paths or folder in self.data_files.folders
        return is_read or folder in self.folders or path == os.path.join(self.folder, MANIFEST)

    def _open_root(self, is_open: Callable[[str], bool]) -> Module:
        def takes_as_unknown(name: str) -> bool:
            self.variables.add(name)
            return is_open(name)

        root = Root(
            self.folder,
            "" if self._files.context.is_comparison else self._root,
            self._configuration,
            self._files.manifest(self.folder),
            self.data_files,
            self._budget,
            self._inputs.value_for,
            takes_as_unknown,
            blanks={},
            public=set(),
        )
        return Module(self._files.configuration(self.folder), root, None)

    def _configuration(self, folder: str) -> Configuration | None:
        self.folders.add(folder)
        files = self._files
        return files.configuration(folder) if files.may_call(folder, self.folder) else None

    def _evaluate(self, top: Module) -> None:
        self.modules = modules = [*self._under(top)]
        # One version of the provider serves all the modules.
        versions = VERSIONS.intersection(*map(allowed_by, self._constraints(modules)))
        self._versions = versions or VERSIONS
        for module in modules:
            for block in self._blocks(module):
                instances = [*module.instances(block)]
                for instance in instances:
                    self._record(instance)
                if self._switches and not instances:
                    self._record_turned_off(module, block, self._switches)
        unread = {**(self.unit.unread if self.unit else {}), **self.data_files.unread}
        for path, note in unread.items():
            self.documents[path].append(note)

    def _blocks(self, module: Module) -> Iterator[Block]:
        """Our resources, and the calls that may lead to more."""
        configuration = module.configuration
        yield from (b for b in configuration.of_type("resource") if b.labels[0] in provider.CHECKED)
        if not self._switches:
            return
        for block in configuration.of_type("module"):
            folder = configuration.calls.get(block.labels[0])
            if folder:
                self.folders |= self._files.reach(folder)
            if folder is None or self._files.may_lead_to_ours(folder):
                yield block

    def _under(self, module: Module) -> Iterator[Module]:
        yield module
        for block in self._blocks(module):
            if block.type == "module":
                for call in module.instances(block):
                    self._budget.spend(20)
                    if called := self._entered(call):
                        yield from self._under(called)

    def _entered(self, call: Instance) -> Module | None:
        """An installed module is not parsed unless it may hold ours."""
        if call.installed and not self._files.may_lead_to_ours(call.installed.folder):
            return None
        return call.called

    def _about_call(self, call: Instance) -> Document | None:
        if path := self._unreadable_in(call):
            return remote.partly_read(call, path)
        if call.installed:
            return remote.open_version(call) if self._entered(call) else None
        return None if call.called else remote.not_read(call)

    def _unreadable_in(self, call: Instance) -> str | None:
        """A file of an installed module that may hold ours, and cannot be read."""
        files, module = self._files, self._entered(call)
        if module and module.is_foreign:
            paths = files.sources_in(module.configuration.folder)
            return next((path for path in paths if files.body(path) is None), None)
        if call.installed and looks_like_ours(call.installed.source):
            paths = files.sources_in(call.installed.folder)
            return next((path for path in paths if files.source(path) is None), None)
        return None

    def _record(self, instance: Instance, turned_off_by: Sequence[str] = ()) -> None:
        """File what an instance gives under each file that has a hand in it."""
        self._budget.spend(20)
        if instance.block.type == "module":
            document, paths = self._about_call(instance), set[str]()
        else:
            origin = self._origin(instance, turned_off_by)
            document, paths = read_resource(instance, origin, self._versions, self._switches)
        if document is None:
            return
        if turned_off_by:
            document = _turned_off(instance, document, turned_off_by)
        if self.environment and self.environment.path:
            # `diff` lines these up by key.
            suffix = f" in {self.environment.name}"
            parts = [
                part if part.resource else part._replace(key=part.key + suffix)
                for part in document.unmodelled
            ]
            document = document._replace(unmodelled=parts)
        for path in paths | self._own_files | instance.paths:
            self.documents[path].append(document)

    def _record_turned_off(self, module: Module, block: Block, switches: Switches) -> None:
        """A block with no instances has some under other values of the variables, or has none."""
        everything_open = switches.reopened(module)
        amount = everything_open.amount(block) if everything_open else None
        variables = switches_of(amount)
        reopened = switches.reopened(module, variables) if variables else None
        if reopened:
            for instance in self._instances_under(reopened, block):
                self._record(instance, [f"var.{variable}" for variable in variables])

    def _instances_under(self, module: Module, block: Block) -> Iterator[Instance]:
        """A block's instances, and for a call, all that it leads to."""
        for instance in module.instances(block):
            yield instance
            if block.type == "module" and (called := self._entered(instance)):
                for inner in self._blocks(called):
                    yield from self._instances_under(called, inner)

    def _constraints(self, modules: list[Module]) -> Iterator[str]:
        if lock := self._files.body(os.path.join(self.folder, ".terraform.lock.hcl")):
            for block in lock.of_type("provider"):
                if "".join(block.labels).rpartition("/")[2] in _PROVIDERS:
                    yield version_of(block)
        for module in {module.configuration: module for module in modules}.values():
            for name in _PROVIDERS:
                if required := module.configuration.requirements.get(name):
                    data = module.evaluator.value(required.value, {}).plain()
                    yield str(data.get("version") if isinstance(data, dict) else data)

    def _origin(self, instance: Instance, turned_off_by: Sequence[str] = ()) -> Origin:
        facts_for = self._files.context.facts_for
        facts = facts_for(instance.block.head.source.path)
        if instance.module.callers:
            # Settings for the root module's files win over those for a module that it calls.
            outer = facts_for(instance.module.callers[0].block.head.source.path)
            facts = Facts._make(theirs or ours for theirs, ours in zip(outer, facts, strict=True))
        return Origin(
            provider.SOURCE,
            facts,
            address=instance.address,
            root=self._root,
            environment=self.environment,
            turned_off_by=turned_off_by,
        )


def _turned_off(instance: Instance, document: Document, variables: Sequence[str]) -> Document:
    trees = [
        (each.node.plain(), each.identity, each.origin.open_project) for each in document.resources
    ]
    content = digest(trees, [part.digest for part in document.unmodelled])
    reason = f"{series(variables)} {'turn' if variables[1:] else 'turns'} it off"
    part = Unmodelled(instance.address, instance.block.head, content, reason, is_dormant=True)
    return Document(unmodelled=[part], turned_off=document.resources)
