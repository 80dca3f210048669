"""Check the selected files: the rules' findings, less those that the project has accepted."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from trafficlint.config import READING_RULES
from trafficlint.dialects.document import NOT_OURS, Document
from trafficlint.engine.check.coverage import Gap, gaps_in, sentences_about
from trafficlint.engine.check.environments import environment_of, likeness, saying_which
from trafficlint.engine.check.findings import Scan, finished, scan
from trafficlint.finding import Finding
from trafficlint.model.resource import Environment, Resource
from trafficlint.source import Source, display_path
from trafficlint.suppress.holders import Holders
from trafficlint.suppress.waivers import Waivers
from trafficlint.workspace.workspace import EXCLUDED, Workspace, idle_variables

# With fewer files, a second process costs more than it saves.
FILES_TO_SHARE = 60


class Skipped(NamedTuple):
    path: str
    reason: str


class Report(NamedTuple):
    findings: list[Finding]
    # Those of the findings that fail the gate.
    failing: list[Finding]
    checked: list[str]
    skipped: list[Skipped]
    # Sentences about what the checked files left open.
    unchecked: list[str]
    waived: int
    baselined: int
    # Baseline entries for the checked files whose finding has gone.
    outdated: int
    resources: list[Resource]


class Review:
    """One workspace's findings after its settings and waivers. `whole` if all is selected."""

    def __init__(self, scanned: Scan, whole: bool = False) -> None:
        self.workspace = workspace = scanned.workspace
        # The files that were asked about.
        self.paths = {*workspace.selected, *workspace.foreign}
        self.waived = self.baselined = self.outdated = 0
        self.cleared = scanned.cleared
        self._waivers = waivers = Waivers(workspace.config)
        # Each mistake so far, with the environments that have it.
        self._seen: dict[object, list[Environment]] = {}
        self._holders: dict[str, Holders] = {}
        self.findings = [*self._admitted(scanned.found)]
        documents = [(path, workspace.document(path)) for path in workspace.selected]
        sound = [(path, d) for path, d in documents if not (d.skipped or _is_broken(d))]
        for source in filter(None, (self._source(path, document) for path, document in sound)):
            self._add(waivers.mistakes_in(source))
            self._add(waivers.unused_in(source))
        if whole and not any(_is_broken(document) for _, document in documents):
            self._add(waivers.unused_in_settings())

    def _source(self, path: str, document: Document) -> Source | None:
        own = (r.node.source for r in document.resources if r.path == path)
        return next(own, None) or self.workspace.reader.source(path)

    def _add(self, findings: Iterable[Finding]) -> None:
        self.findings += self._admitted((finished(finding), None) for finding in findings)

    def _admitted(self, pairs: Iterable[tuple[Finding, Resource | None]]) -> Iterator[Finding]:
        policy_for = self.workspace.config.policy_for
        admitted = []
        for finding, resource in pairs:
            path, rule = finding.span.source.path, finding.rule
            policy = policy_for(path)
            if not policy.enables(rule):
                continue
            is_waived = self._waivers.waive(finding, resource.name if resource else "")
            # An alias, a loop or a module called twice repeats one mistake at one place.
            key = (likeness(finding, resource), is_waived)
            is_repeat, environments = key in self._seen, self._seen.setdefault(key, [])
            environments += filter(None, [environment_of(resource)])
            if is_repeat:
                continue
            if is_waived:
                self.waived += 1
            else:
                severity = policy.severity.get(rule, finding.severity)
                admitted.append((finding._replace(severity=severity), environments))
        return starmap(saying_which, admitted)

    def judges(self, path: str, rule: str) -> bool:
        """Whether a finding of this rule in this file would have been seen."""
        if path not in self.paths:
            return False
        document = self.workspace.document(path)
        if document.skipped and document is not NOT_OURS:
            return False
        enabled = self.workspace.config.policy_for(path).enables(rule)
        return enabled and (rule in READING_RULES or not _is_broken(document))

    def within(self, finding: Finding) -> str:
        path = finding.span.source.path
        if path not in self._holders:
            self._holders[path] = Holders(self.workspace.document(path).resources, path)
        return self._holders[path].around(finding.span.start)

    def less_baseline(self) -> "Review":
        config = self.workspace.config
        path = config.baseline_path
        if not (path and (config.wants_baseline or os.path.exists(path))):
            return self
        from trafficlint.suppress.baseline import match_baseline

        known, unused = match_baseline(self.findings, self.paths, config, self.within)
        self.findings = [finding for finding in self.findings if id(finding) not in known]
        self.baselined = len(known)
        self.outdated = sum(self.judges(entry.path, entry.rule) for entry in unused)
        return self


def _is_broken(document: Document) -> bool:
    return not document.resources and any(f.rule in READING_RULES for f, _ in document.findings)


def findings_in(workspace: Workspace) -> list[Finding]:
    """The findings to show for the selected files."""
    return Review(scan(workspace)).less_baseline().findings


def review_of(scanned: Scan, paths: Sequence[str]) -> Review:
    """`paths` are those that the workspace was opened for."""
    config = scanned.workspace.config
    given = tuple(os.path.join(os.path.abspath(path), "") for path in paths)
    has_root = os.path.join(config.root or "", "").startswith(given)
    return Review(scanned, whole=has_root and not config.options.exclude)


def _reached_handler_files(workspace: Workspace) -> set[str]:
    """A handler's limits are checked against the tasks that reach it."""
    if not workspace.handler_files():
        return set()
    from trafficlint.checks.journey.subjects import reached_handlers

    return {handler.path for handler in reached_handlers(workspace.project)}


def _outcomes(review: Review) -> Iterator[tuple[str, str | None]]:
    """Each file that is worth a mention, with why it was skipped. None if it was checked."""
    workspace = review.workspace
    reached = _reached_handler_files(workspace)
    reported = {finding.span.source.path for finding in review.findings}
    yield from ((path, None) for path in review.cleared)
    for path in workspace.selected:
        document = workspace.document(path)
        if path not in reported and _is_broken(document):
            yield path, "cannot be read, which is accepted"
        elif document is NOT_OURS and path in reached:
            yield path, None
        elif path in workspace.named or document not in (NOT_OURS, EXCLUDED):
            yield path, document.skipped


def _gaps(review: Review) -> Iterator[Gap]:
    workspace, project = review.workspace, review.workspace.project
    by_path = {path: gaps_in(workspace.document(path), project) for path in workspace.selected}
    return (gap for _, gaps in sorted({**by_path, **review.cleared}.items()) for gap in gaps)


def report_of(reviews: Sequence[Review]) -> Report:
    findings: list[Finding] = []
    failing: list[Finding] = []
    for review in reviews:
        findings += review.less_baseline().findings
        policy_for = review.workspace.config.policy_for
        failing += (f for f in review.findings if policy_for(f.span.source.path).fails(f.severity))
    outcomes = [(display_path(path), why) for each in reviews for path, why in _outcomes(each)]
    gaps = [gap for review in reviews for gap in _gaps(review)]
    findings.sort(key=lambda f: (f.span.source.name, f.span.start, f.rule, f.message))
    idle = idle_variables([review.workspace for review in reviews])
    return Report(
        findings,
        failing,
        sorted(name for name, reason in outcomes if reason is None),
        sorted(Skipped(name, reason) for name, reason in outcomes if reason),
        [*sentences_about(gaps), *(f"--var {name}, which fills nothing" for name in idle)],
        waived=sum(review.waived for review in reviews),
        baselined=sum(review.baselined for review in reviews),
        outdated=sum(review.outdated for review in reviews),
        resources=[resource for review in reviews for resource in review.workspace.resources()],
    )
