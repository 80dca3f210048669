"""Terraform and OpenTofu source, Terragrunt units, and plans."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from trafficlint import limits
from trafficlint.dialects.dialect import Context, Dialect, matches, syntax_among
from trafficlint.dialects.document import NOT_OURS, Document, Unmodelled, syntax_error
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Resource
from trafficlint.source import HCL, JSON, Source, Syntax
from trafficlint.syntax.parsed import ParseError

if TYPE_CHECKING:
    from trafficlint.dialects.terraform.modules import Modules

# Its strings are templates, and its keys are the provider's.
_HCL_JSON = JSON._replace(special=HCL.special, needs_quotes=True, has_api_keys=False)
_FILES = {
    **dict.fromkeys((".tf", ".tofu", ".tfvars", ".hcl"), HCL),
    **dict.fromkeys((".tf.json", ".tofu.json", ".tfvars.json"), _HCL_JSON),
}
_DATA_SUFFIXES = (".yaml", ".yml", ".json", ".csv", ".txt", ".tpl", ".tmpl", ".tftpl")
UNIT = "terragrunt.hcl"
# How a registry or git module's address starts. A provider's has only one slash.
REMOTE_SOURCE = r'[^."/][^"/:\n]*(?::|/[^"/\n]*/)'
# Terraform writes the version first; a tool that sorts keys puts one of the others there.
_PLAN = (
    r'\{\s*"(?:format_version"|terraform_version"|applyable"|planned_values"|resource_changes"'
    r'|(?:checks|configuration)"[\s:\[{]+"(?:address|provider_config|root_module)")'
)


def _is_plan(path: str, syntax: Syntax, head: bytes) -> bool:
    """Whether this is what `terraform show -json` prints, even after a wrapper's line of log."""
    if syntax is JSON and not head[:256].lstrip(b" \t\r\n[").startswith((b"{", b'"')):
        return matches(_PLAN, head)
    return head[:64].lstrip().startswith(b"{") and matches(rf"\A\s*{_PLAN}", head[:4096])


def _hint(kind: type[Resource]) -> str:
    """A registry or git module may define any kind, and its own files are not listed."""
    calls = rf'source[ \t]*=[ \t]*"{REMOTE_SOURCE}|"module"\s*:[\s\[]*\{{'
    types = "|".join(each.name for each in kind.terraform_types)
    return types and f"{types}|{calls}"


def _is_terraform(path: str) -> bool:
    return syntax_among(_FILES, path) is not None


def _modules(context: Context) -> "Modules":
    from trafficlint.dialects.terraform.modules import Modules

    return Modules(context)


def reads_files(source: Source) -> bool:
    """Whether its text suggests so."""
    return "file(" in source.text or "fileset(" in source.text


class _FileReaders:
    """Spares a project whose Terraform reads no files the import of what evaluates it."""

    def __init__(self, context: Context) -> None:
        sources = filter(None, map(context.source, context.files()))
        self.may_exist = any(reads_files(each) or each.path.endswith(UNIT) for each in sources)

    def forget(self, path: str) -> None:
        self.may_exist = True


def _load_readers(path: str, context: Context) -> Document:
    name = os.path.basename(path).lower()
    is_data = not _is_terraform(path) and any(suffix in name for suffix in _DATA_SUFFIXES)
    if not (is_data and context.keep(_FileReaders).may_exist):
        return NOT_OURS
    return context.keep(_modules).readers_of(path)


def _load_plan(source: Source, facts: Facts, before: bool = False) -> Document:
    from trafficlint.dialects.terraform.plan import load_plan

    if not source.text.lstrip().startswith("{"):
        help = "delete the lines before the JSON, which a wrapper around terraform may have printed"
        return syntax_error(source, ParseError("other text comes before the plan", 0, help), "JSON")
    return load_plan(source, facts, before)


def _handlers_in_plan(source: Source, context: Context) -> Sequence[Resource]:
    from trafficlint.dialects.terraform.plan import handlers_in

    return handlers_in(source, context.facts_for(source.path))


def _surroundings(ours: list[str], paths: list[str], context: Context) -> Iterable[Unmodelled]:
    if not any(map(_is_terraform, ours)):
        return ()
    from trafficlint.dialects.terraform.surroundings import surroundings

    evaluations = context.keep(_modules).evaluations_of(filter(_is_terraform, ours))
    return surroundings(evaluations, paths, context)


DIALECT = Dialect(
    "Terraform",
    files=_FILES,
    claims=lambda path, syntax, head: _is_terraform(path),
    hint=_hint,
    # A local module, or a Terragrunt unit's, whose folder may be a submodule.
    lead_hint=r"""source"?\s*[=:]\s*(?:"[.$/]|\w+[.(])""",
    load=lambda source, context, kind: context.keep(_modules).load(source.path),
    # Any file may hold a variable or a module call that one of ours depends on.
    insists_on=_is_terraform,
    load_readers=_load_readers,
    load_handlers=lambda source, context: context.keep(_modules).handlers_in(source.path),
    surroundings=_surroundings,
    joins_files=True,
)
PLANS = Dialect(
    "plan",
    files={},
    claims=_is_plan,
    # Wider than a plan needs, but a hint that two dialects share is compiled once.
    hint=_hint,
    load=lambda source, context, kind: _load_plan(source, context.facts_for(source.path)),
    load_before=lambda source, facts: _load_plan(source, facts, before=True),
    load_handlers=_handlers_in_plan,
    is_private=True,
    size_limit=limits.PLAN_BYTES,
)
