"""How a root module is deployed: with each variable file, or by each Terragrunt unit."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from trafficlint import limits
from trafficlint.dialects.terraform import UNIT
from trafficlint.dialects.terraform.file_names import (
    folders_upwards,
    is_source,
    is_var_file,
    loaded_among,
    stem_of,
)
from trafficlint.dialects.terraform.files import Files
from trafficlint.limits import keep_within
from trafficlint.model.resource import Environment
from trafficlint.sequences import grouped
from trafficlint.source import display_path

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.terragrunt.unit import TerragruntUnit

# Files to copy and fill in, and those for `-backend-config`.
_NOT_DEPLOYED = r"(?i)(?<![a-z])(?:example|sample|template|backend)s?(?![a-z])"
# Files that are passed along with an environment's own.
_SHARED = r"(?i)_?(?:common|shared|global|base|secret)s?"
# Names that leave it to the folder to say which environment it is.
_GENERIC = r"terraform|main|env|vars|variables|values|inputs|.*\.auto"
_PLAIN_SOURCE = r'\bterraform\s*\{\s*source\s*=\s*"[^"\n]*/([\w-]+)"'


class Deployment(NamedTuple):
    """One way to run a root module. One with no environments has just the plain one."""

    environment: Environment | None = None
    var_files: tuple[str, ...] = ()
    unit: "TerragruntUnit | None" = None

    @property
    def inputs(self) -> frozenset[str]:
        """The files that make the environment. Each has a hand in all that it deploys."""
        return self.unit.paths if self.unit else frozenset(self.var_files)


class Environments:
    """Which variable files and units go with which module, while no file changes."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.unit = cache(self._unit)
        self.units_over = cache(self._units_over)
        self._declared_in = cache(self._variables_in)

    def deployments(self, root: str) -> list[Deployment]:
        """Raises LimitError."""
        if units := self.units_over(root):
            names = _unit_names([unit.path for unit in units])
            by_path = {unit.path: Deployment(None, unit.var_files, unit) for unit in units}
        else:
            paths = [] if self._files.facts_of(root).var_files else [*self._var_files_of(root)]
            shared = [path for path in paths if re.fullmatch(_SHARED, stem_of(path))]
            own = sorted({*paths} - {*shared}) or paths
            names = _file_names(own, root)
            by_path = {path: Deployment(None, (*_above(path, shared), path)) for path in own}
            if own and self._runs_without(paths, root):
                names[""] = "no variable file" if "default" in names.values() else "default"
                by_path = {"": Deployment(), **by_path}
        size, sources = len(names), tuple(self._files.sources_in(root))
        keep_within(limits.TERRAFORM_ENVIRONMENTS, size, "its module has more than", "environments")
        return [
            one._replace(
                environment=Environment(names[path], path, root, size, sources, one.inputs)
            )
            for path, one in by_path.items()
        ] or [Deployment()]

    @cached_property
    def _modules_under(self) -> dict[str, list[str]]:
        listed = self._files.listed
        modules = (folder for folder, names in listed.items() if any(map(is_source, names)))
        return grouped((above, module) for module in modules for above in folders_upwards(module))

    @cached_property
    def _modules_by_named_file(self) -> dict[str, list[str]]:
        files = self._files
        return grouped((path, m) for m in files.listed for path in files.facts_of(m).var_files)

    def _home_of(self, var_file: str) -> str:
        """The nearest folder above that has a module in it or under it."""
        folder = os.path.dirname(var_file)
        return next(
            (above for above in folders_upwards(folder) if above in self._modules_under), folder
        )

    @cached_property
    def _by_home(self) -> dict[str, list[str]]:
        """The variable files that nothing loads by itself."""
        pairs = []
        for folder, names in sorted(self._files.listed.items()):
            var_files = sorted(filter(is_var_file, names))
            if UNIT in names:
                continue
            loaded = loaded_among(var_files) if any(map(is_source, names)) else []
            for path in (os.path.join(folder, name) for name in var_files if name not in loaded):
                home = self._home_of(path)
                if not re.search(_NOT_DEPLOYED, path[len(home) :]):
                    pairs.append((home, path))
        return grouped(pairs)

    def modules_for(self, var_file: str) -> list[str]:
        """Those near it, and those that it is named for: --var-file may name one anywhere."""
        return [*self._modules_near(var_file), *self._modules_by_named_file.get(var_file, ())]

    def _modules_near(self, var_file: str) -> list[str]:
        """Those that a variable file may be for: the one that it is in, else those beside it."""
        home = self._home_of(var_file)
        modules = self._modules_under.get(home, [])
        if home in modules:
            return [home]
        words = {stem_of(var_file), os.path.basename(os.path.dirname(var_file))}
        return [each for each in modules if os.path.basename(each) in words] or modules

    def _var_files_of(self, root: str) -> Iterator[str]:
        for home in folders_upwards(root):
            for path in self._by_home.get(home, ()):
                if root in self._modules_near(path) and self._sets_variables(path, root, home):
                    yield path

    def _sets_variables(self, path: str, root: str, home: str) -> bool:
        """A file from outside the module needs more to show than one variable in common."""
        body, blocks = self._files.body(path), self._files.configuration(root).blocks
        if body is None:
            return home == root and path in self._files.errors
        declared = sum(("variable", name) in blocks for name in body.attributes)
        if home == root or declared in (0, len(body.attributes)):
            return declared > 0
        # A file that several modules share has variables for each.
        near = map(self._declared_in, self._modules_near(path))
        is_anothers = any(body.attributes.keys() <= names for names in near)
        return declared >= len(body.attributes) / 2 and not is_anothers

    def _variables_in(self, module: str) -> set[str]:
        """Its variables as the text suggests them, since other modules are not worth parsing."""
        sources = filter(None, map(self._files.source, self._files.sources_in(module)))
        text = "\n".join(source.text for source in sources)
        return {*re.findall(r'\bvariable[ \t]+"?([\w-]+)', text)}

    def _names_in(self, paths: list[str]) -> set[str]:
        return {name for body in map(self._files.body, paths) if body for name in body.attributes}

    def _runs_without(self, paths: list[str], root: str) -> bool:
        """Whether each variable that these files set has a value without them."""
        blocks = self._files.configuration(root).blocks
        names = self._names_in(paths) - self._names_in(self._files.var_files_in(root))
        declarations = filter(None, (blocks.get(("variable", name)) for name in names))
        return all("default" in block.body.attributes for block in declarations)

    def _unit(self, path: str) -> "TerragruntUnit":
        from trafficlint.dialects.terraform.terragrunt.unit import read_unit

        return read_unit(path, self._files)

    @cached_property
    def _unit_paths(self) -> dict[str, list[str]]:
        """By the last word of their source, or "" if it takes evaluation to tell."""
        pairs = []
        for folder, names in self._files.listed.items():
            if UNIT in names and (source := self._files.source(os.path.join(folder, UNIT))):
                words = re.findall(_PLAIN_SOURCE, source.text)
                pairs.append((words[0] if len(words) == 1 else "", source.path))
        return grouped(pairs)

    @cached_property
    def _modules_by_input(self) -> dict[str, list[str]]:
        if not self._unit_paths:
            return {}
        modules = filter(self._files.is_ours, self._files.listed)
        return grouped((path, m) for m in modules for u in self.units_over(m) for path in u.paths)

    def modules_fed_by(self, path: str) -> list[str]:
        """The modules of the Terragrunt units that read this file."""
        if os.path.basename(path) == UNIT and (module := self.unit(path).module):
            return [module]
        return self._modules_by_input.get(path, [])

    def _units_over(self, module: str) -> list["TerragruntUnit"]:
        words = (os.path.basename(module), "")
        paths = sorted(path for word in words for path in self._unit_paths.get(word, ()))
        return [unit for unit in map(self.unit, paths) if unit.module == module]


def _above(path: str, shared: list[str]) -> list[str]:
    """The shared files in this file's folder or above it, the outermost first."""
    folders = {*folders_upwards(os.path.dirname(path))}
    near = (each for each in shared if os.path.dirname(each) in folders)
    return sorted(near, key=lambda each: each.count(os.sep))


def _file_names(paths: list[str], root: str) -> dict[str, str]:
    """`prod` for `prod.tfvars` or `prod/terraform.tfvars`, else the file's path."""
    names = {}
    for path in paths:
        folder, stem = os.path.dirname(path), stem_of(path)
        is_generic = folder != root and re.fullmatch(_GENERIC, stem)
        names[path] = os.path.basename(folder) if is_generic else stem
    times = Counter(names.values())
    return names | {path: display_path(path, root) for path in paths if times[names[path]] > 1}


def _unit_names(paths: list[str]) -> dict[str, str]:
    """Their folders, without the start that they share."""
    folders = {path: os.path.dirname(path) for path in paths}
    top = os.path.commonpath([*map(os.path.dirname, folders.values())])
    return {path: display_path(folder, top) for path, folder in folders.items()}
