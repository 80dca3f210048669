"""Apply fixes in memory, checking again after each round, so that none adds an error."""

import os
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from trafficlint import limits
from trafficlint.engine.check.draft import Draft
from trafficlint.engine.check.findings import Scan, Track, scan, untracked
from trafficlint.engine.check.report import Report, Review
from trafficlint.engine.check.saving import changed_meanwhile
from trafficlint.finding import Finding, Fix, Severity
from trafficlint.sequences import grouped
from trafficlint.source import Span
from trafficlint.workspace.workspace import Workspace

# Opens the same files again, with some of them replaced.
Reopen = Callable[[Mapping[str, bytes]], list[Workspace]]

# Fixes that touch each other take a round each, and one fix may uncover another.
_MOST_ROUNDS = 20
# How often the blame for a new error falls on the nearest fix alone, before the whole file's.
_PRECISE_TRIALS = 4


class Fixed(NamedTuple):
    """The files that change, by path, and the findings that are left after that."""

    drafts: dict[str, Draft]
    scans: list[Scan]
    applied: int


def _mistake(finding: Finding) -> tuple[str, str, str]:
    return finding.rule, finding.span.source.path, finding.message


class _State:
    """Errors count here even if they are waived or ignored: Google would still refuse them."""

    def __init__(self, workspaces: list[Workspace], drafts: dict[str, Draft], track: Track) -> None:
        self.scans = [scan(workspace, track) for workspace in workspaces]
        self.drafts = drafts
        self.track = track
        self.errors = [
            finding
            for scanned in self.scans
            for finding, _ in scanned.found
            if finding.severity is Severity.ERROR
        ]
        self.resources = {
            path: len(workspace.document(path).resources)
            for workspace in workspaces
            for path in workspace.selected
        }

    def fixes(self, unsafe: bool) -> list[Fix]:
        """Those that stay within the selected files, and clear of each other."""
        offered = (f.fix for each in self.scans for f in Review(each).less_baseline().findings)
        editable = _editable([scanned.workspace for scanned in self.scans])
        taken: set[tuple[str, int]] = set()
        fixes = []
        for fix in offered:
            if fix is None or not (fix.safe or unsafe):
                continue
            spans = [edit.span for edit in fix.edits]
            if any(s.source.path not in editable or s.source.private for s in spans):
                continue
            wanted = _characters(spans)
            if len({*wanted} - taken) == len(wanted):
                taken.update(wanted)
                fixes.append(fix)
        return fixes

    def after(self, fixes: Sequence[Fix], reopen: Reopen) -> "_State":
        by_path = grouped((edit.span.source.path, edit) for fix in fixes for edit in fix.edits)
        drafts = dict(self.drafts)
        for path, edits in by_path.items():
            draft = drafts.get(path) or self._draft(path)
            if draft.text != edits[0].span.source.text:
                raise changed_meanwhile(path)
            drafts[path] = draft.edited(edits)
        contents = {path: draft.content for path, draft in drafts.items()}
        return _State(reopen(contents), drafts, self.track)

    def _draft(self, path: str) -> Draft:
        try:
            return Draft.of(self.scans[0].workspace.reader.raw(path, limits.SOURCE_BYTES))
        except (OSError, UnicodeError):
            raise changed_meanwhile(path) from None

    def harm_since(self, before: "_State") -> Iterator[list[tuple[str, int]]]:
        """For each new error or lost resource, the places that it points to."""
        added = Counter(map(_mistake, self.errors)) - Counter(map(_mistake, before.errors))
        for finding in self.errors:
            if _mistake(finding) in added:
                yield [(span.source.path, span.start) for span in finding.spans]
        erring = {path for _, path, _ in added}
        for path, count in before.resources.items():
            if self.resources.get(path, 0) < count and path not in erring:
                yield [(path, 0)]


def _characters(spans: list[Span]) -> list[tuple[str, int]]:
    """Those that the spans cover. An insertion takes the one after it."""
    return [
        (source.path, at)
        for source, start, end in spans
        for at in range(start, max(end, start + 1))
    ]


def _editable(workspaces: list[Workspace]) -> set[str]:
    """The selected files, less those links out of them that the user did not name."""
    paths = [
        (p, each) for each in workspaces for p in each.selected if not each.document(p).skipped
    ]
    links = {path for path, each in paths if path not in each.named and os.path.islink(path)}
    plain = {path for path, _ in paths} - links
    targets = {*map(os.path.realpath, plain)} if links else ()
    return plain | {link for link in links if os.path.realpath(link) in targets}


def _landings(fixes: Sequence[Fix]) -> dict[str, list[tuple[int, int]]]:
    """For each file, where each edit stands once all are applied, with the index of its fix."""
    edits = ((edit, index) for index, fix in enumerate(fixes) for edit in fix.edits)
    landings: dict[str, list[tuple[int, int]]] = defaultdict(list)
    growth: Counter[str] = Counter()
    for ((source, start, end), text), index in sorted(edits, key=lambda e: e[0].span.start):
        landings[source.path].append((start + growth[source.path], index))
        growth[source.path] += len(text) - (end - start)
    return landings


def _blameless(fixes: list[Fix], harms: list[list[tuple[str, int]]], precise: bool) -> list[Fix]:
    landings = _landings(fixes)
    blamed: set[int] = set()
    files: set[str] = set()
    for places in harms:
        edited = [(path, offset) for path, offset in places if path in landings]
        if not edited:
            # The error is in a file that no fix touched. The unsafe ones are the likelier cause.
            safe = [fix for fix in fixes if fix.safe]
            return safe if len(safe) < len(fixes) else []
        files.update(path for path, _ in edited)
        blamed.add(min(_nearest(landings[path], offset) for path, offset in edited)[1])
    if not precise:
        blamed = {index for path in files for _, index in landings[path]}
    return [fix for index, fix in enumerate(fixes) if index not in blamed]


def _nearest(landings: list[tuple[int, int]], offset: int) -> tuple[int, int]:
    """The distance and index of a fix. An error mostly lies at or after the edit that caused it."""
    at, index = landings[max(bisect_right(landings, offset, key=lambda pair: pair[0]) - 1, 0)]
    return abs(offset - at), index


def fix(reopen: Reopen, *, unsafe: bool, track: Track = untracked) -> Fixed:
    """Each round depends on the text alone, so a second run finds nothing more to change."""
    start = state = _State(reopen({}), {}, track)
    applied = 0
    for _ in range(_MOST_ROUNDS):
        fixes, trials = state.fixes(unsafe), 0
        while fixes:
            trial = state.after(fixes, reopen)
            if not (harms := [*trial.harm_since(state)]):
                break
            trials += 1
            fixes = _blameless(fixes, harms, trials <= _PRECISE_TRIALS)
        if not fixes:
            return Fixed(state.drafts, state.scans, applied)
        state, applied = trial, applied + len(fixes)
    # The fixes undo each other, so none can be trusted.
    return Fixed({}, start.scans, 0)


def is_sound(workspace: Workspace, fix: Fix) -> bool:
    """Whether applying this one fix adds no error. The workspace is left as it is."""
    paths = sorted({*workspace.selected, *(edit.span.source.path for edit in fix.edits)})

    def reopen(changed: Mapping[str, bytes]) -> list[Workspace]:
        trial = workspace.trial(changed)
        trial.selected = paths
        return [trial]

    is_covered = len(paths) == len(workspace.selected)
    before = _State([workspace] if is_covered else reopen({}), {}, untracked)
    return not any(before.after([fix], reopen).harm_since(before))


def without_refused_fixes(report: Report, *, unsafe: bool) -> tuple[Report, int]:
    """A fix that is still on offer was tried and refused, so it is only counted."""
    refused = {id(f) for f in report.findings if f.fix and (f.fix.safe or unsafe)}
    findings, failing = (
        [finding._replace(fix=None) if id(finding) in refused else finding for finding in group]
        for group in (report.findings, report.failing)
    )
    return report._replace(findings=findings, failing=failing), len(refused)
