"""Run the rules over a workspace's selected files, before any setting or waiver applies."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from trafficlint import catalog
from trafficlint.checks import rules_for
from trafficlint.dialects.document import Document
from trafficlint.engine.check.coverage import Gap
from trafficlint.engine.check.environments import (
    Found,
    environment_of,
    other_environments,
    shown_with,
)
from trafficlint.engine.check.reach import affected
from trafficlint.finding import Finding, Severity
from trafficlint.model.project import Project, per_project
from trafficlint.model.resource import Resource
from trafficlint.rule_ids import RuleId
from trafficlint.secrecy import discreet
from trafficlint.workspace.workspace import Workspace

_LONGEST_WORD = 80
# The files in which another process found nothing to say, each with what it leaves open.
Cleared = Mapping[str, list[Gap]]
# Goes through the items of a named stage, and may show how far it has got.
Track = Callable[[Sequence[Any], str], Iterable[Any]]


class Scan(NamedTuple):
    """Every finding that has a span in a selected file, each with its resource."""

    workspace: Workspace
    found: list[Found]
    cleared: Cleared = MappingProxyType({})


def untracked(items: Sequence[Any], stage: str) -> Iterable[Any]:
    return items


def scan(workspace: Workspace, track: Track = untracked) -> Scan:
    selected = set(workspace.selected)
    found: list[Found] = []
    in_environments: list[Found] = []
    raw = [*_raw_findings(workspace, track)]
    raw += [*_after_updates(workspace, (finding for finding, _ in raw))]
    for finding, resource in raw:
        if resource and resource.origin.explain:
            finding = resource.origin.explain(finding)
        if environment_of(resource):
            in_environments.append((discreet(finished(finding, resource)), resource))
        elif any(span.source.path in selected for span in finding.spans):
            found.append((discreet(finished(finding, resource)), resource))
    return Scan(workspace, [*found, *shown_with(in_environments, workspace)])


def _handlers(workspace: Workspace) -> list[Resource]:
    """Deploy scripts are many and dear to evaluate, so they wait for something to reach them."""
    if not workspace.handler_files():
        return []
    from trafficlint.checks.journey.subjects import has_journeys

    return workspace.handlers() if has_journeys(workspace.project) else []


def _raw_findings(workspace: Workspace, track: Track) -> Iterator[Found]:
    for path in track(workspace.selected, "Reading"):
        yield from workspace.document(path).findings
    resources = dict.fromkeys(workspace.resources())
    # Import the rules while git lists the project.
    for resource in resources:
        rules_for(resource.kind)
    for document in map(workspace.document, other_environments(workspace)):
        yield from document.findings
        resources |= dict.fromkeys(document.resources)
    project = workspace.project
    for path in workspace.selected:
        for imported in workspace.document(path).imports:
            resources |= dict.fromkeys(workspace.document(imported.path).resources)
    for resource in track(affected([*resources], _handlers(workspace), project), "Checking"):
        yield from ((finding, resource) for finding in findings_about(resource, project))
    for path in workspace.selected:
        yield from _errors_in_fragments(workspace.document(path), project)


def _errors_in_fragments(document: Document, project: Project) -> Iterator[Found]:
    """One mistake may last through several versions of a resource, and is reported for one."""

    def errors(resource: Resource, among: Project) -> dict[object, Finding]:
        findings = findings_about(resource, among)
        refused = (each for each in findings if finished(each).severity is Severity.ERROR)
        return {(each.rule, each.span, resource.name): each for each in refused}

    whole = document.resources if document.fragments else ()
    seen = {key for resource in whole for key in errors(resource, project)}
    for fragment in document.fragments:
        own = errors(fragment, Project.of([fragment]))
        yield from ((finding, fragment) for key, finding in own.items() if key not in seen)
        seen.update(own)


def _after_updates(
    workspace: Workspace, earlier: Iterable[Finding]
) -> Iterator[tuple[Finding, Resource]]:
    """What is wrong only once an update meets its definition, which may not be what is live."""
    found, project = workspace.updated()
    seen = {(finding.rule, finding.span) for finding in earlier} if found else set()
    for resource in dict.fromkeys(each for versions in found.values() for each in versions):
        if (command := resource.origin.updated_by) is None:
            continue
        for finding in findings_about(resource, project):
            is_caused = any(span.source is command.source for span in finding.spans)
            if is_caused and (finding.rule, finding.span) not in seen:
                severity = finding.severity.at_most(Severity.WARNING)
                yield finding._replace(severity=severity), resource


@per_project
def findings_about(resource: Resource, project: Project) -> list[Finding]:
    return [
        finding._replace(rule=rule.name)
        for rule in rules_for(resource.kind)
        for finding in rule.check(resource, project)
    ]


def _as_unfilled(finding: Finding, resource: Resource | None) -> Finding:
    """A value that is refused for being Google's placeholder needs filling, not mending."""
    from trafficlint.syntax.placeholders import guide_placeholders

    source, start, _ = finding.span
    is_syntax = finding.rule == RuleId.SYNTAX_ERROR
    text = source.text[start : start + _LONGEST_WORD] if is_syntax else finding.span.text
    for match in guide_placeholders(text):
        word = match[0]
        is_cause = match.start() == 0 if is_syntax else word in finding.message
        if is_cause:
            help = "write the value"
            if not (resource and resource.origin.traits.fills_defaults):
                help += f", or pass --var {word}=VALUE"
            message = f"{word} is a placeholder that was left unfilled"
            return finding._replace(message=message, help=help, fix=None)
    return finding


def finished(finding: Finding, resource: Resource | None = None) -> Finding:
    """With its page's severity, its resource, and field names as its own syntax has them."""
    severity = finding.severity.at_most(catalog.page(finding.rule).severity)
    if finding.rule.startswith("invalid-") or finding.rule == RuleId.SYNTAX_ERROR:
        finding = _as_unfilled(finding, resource)
    if resource is None:
        return finding._replace(severity=severity)
    finding = finding._replace(severity=severity, resource=resource.origin.address or resource.name)
    spell = resource.origin.spell
    if spell is str:
        return finding
    respelt = partial(re.sub, r"`([\w.]+)`", lambda name: f"`{spell(name[1])}`")
    return finding.reworded(respelt)
