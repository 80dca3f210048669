"""Settings: the command line's, over those of the project's configuration file."""

import json
import os
import re
from collections.abc import Callable, Mapping
from functools import cache, cached_property
from itertools import compress
from types import MappingProxyType
from typing import Any, NamedTuple

from trafficlint.finding import Severity
from trafficlint.model.facts import Facts, Variables
from trafficlint.rule_ids import RuleId
from trafficlint.source import Span

OWN_FILE, SHARED_FILE = "trafficlint.toml", "pyproject.toml"
BASELINE_FILE = "trafficlint-baseline.json"
# These say that a file was not checked at all, so `select` never hides them.
READING_RULES = frozenset({RuleId.SYNTAX_ERROR, RuleId.UNREADABLE_FILE})

# One source of settings, keyed by the fields of Facts and Policy that it sets.
Layer = Mapping[str, Any]
# Whether an absolute path is meant.
PathTest = Callable[[str], bool]


class Options(NamedTuple):
    """What the command line says."""

    flags: Layer = MappingProxyType({})
    # The kind that the named files are, whatever they hold.
    kind: str | None = None
    exclude: PathTest | None = None
    # None leaves it to each project, and an empty path means no baseline.
    baseline: str | None = None
    # Whether two versions are read, to be compared.
    is_comparison: bool = False


class Policy(NamedTuple):
    """Which findings are reported, and which fail the gate."""

    select: frozenset[str] | None = None
    ignore: frozenset[str] = frozenset()
    severity: Mapping[str, Severity] = MappingProxyType({})
    fail_on: str = "warning"

    def enables(self, rule: str) -> bool:
        selected = self.select is None or rule in self.select or rule in READING_RULES
        return selected and rule not in self.ignore

    def fails(self, severity: Severity) -> bool:
        return self.fail_on != "never" and severity.rank >= Severity(self.fail_on).rank


class ResourceWaiver(NamedTuple):
    """One rule of a `[[waivers]]` entry."""

    rule: str
    resource: str | None
    paths: PathTest | None
    span: Span


class Settings(NamedTuple):
    """What a configuration file says."""

    base: Layer = MappingProxyType({})
    overrides: tuple[tuple[PathTest, Layer], ...] = ()
    exclude: PathTest | None = None
    waivers: tuple[ResourceWaiver, ...] = ()
    baseline: str | None = None


def config_file_in(folder: str) -> str | None:
    """The file that makes `folder` the root of a project."""
    own = os.path.join(folder, OWN_FILE)
    if os.path.isfile(own):
        return own
    shared = os.path.join(folder, SHARED_FILE)
    if not (os.path.isfile(shared) and os.access(shared, os.R_OK)):
        return None
    with open(shared, "rb") as file:
        raw = file.read()
    text = raw.decode(json.detect_encoding(raw), "replace")
    table = r"(?m)^[^#\n=]*\btool\.trafficlint[.\] ]"
    return shared if "tool.trafficlint" in text and re.search(table, text) else None


def _merged(layers: list[Layer], used_variables: set[str]) -> tuple[Facts, Policy]:
    values = Facts()._asdict() | Policy()._asdict()
    for layer in layers:
        # A later `select` turns on again what an earlier `ignore` turned off.
        values["ignore"] -= layer.get("select", frozenset())
        for key, value in layer.items():
            if key in ("ignore", "severity", "variables"):
                value = values[key] | value
            elif key == "var_files":
                value = values[key] + value
            values[key] = value
    values["variables"] = Variables(values["variables"], used_variables)
    return (
        Facts._make(values[field] for field in Facts._fields),
        Policy._make(values[field] for field in Policy._fields),
    )


class Config:
    """The settings of one project. `root` is None for loose files outside any project."""

    def __init__(self, root: str | None, options: Options) -> None:
        self.root = root
        self.options = options
        self.file = config_file_in(root) if root else None
        self.settings = Settings()
        if self.file:
            from trafficlint.config.file import read_settings

            self.settings = read_settings(self.file)
        self._exclusions = [test for test in (self.settings.exclude, options.exclude) if test]
        self.used_variables: set[str] = set()
        # Files that the same overrides cover share one result.
        self._resolved, self._with = cache(self._resolve), cache(self._merge)

    def _resolve(self, path: str) -> tuple[Facts, Policy]:
        return self._with(tuple(covers(path) for covers, _ in self.settings.overrides))

    def _merge(self, hits: tuple[bool, ...]) -> tuple[Facts, Policy]:
        own = [layer for _, layer in compress(self.settings.overrides, hits)]
        return _merged([self.settings.base, *own, self.options.flags], self.used_variables)

    def facts_for(self, path: str) -> Facts:
        return self._resolved(path)[0]

    def policy_for(self, path: str) -> Policy:
        return self._resolved(path)[1]

    def excludes(self, path: str) -> bool:
        if path == self.baseline_path:
            return True
        return bool(self._exclusions) and any(test(path) for test in self._exclusions)

    @property
    def wants_baseline(self) -> bool:
        """Whether a baseline was named, and so has to exist."""
        return bool(self.options.baseline or self.settings.baseline)

    @cached_property
    def baseline_path(self) -> str:
        """Where the baseline is or would be. Empty if the command line turns it off."""
        if self.options.baseline is not None:
            return self.options.baseline
        return self.settings.baseline or os.path.join(self.root or os.getcwd(), BASELINE_FILE)
