"""The engine's fixes and waivers, as code actions."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from lsprotocol import types

from trafficlint.engine.check.draft import Draft, Stretch
from trafficlint.engine.check.fix import fix, is_sound
from trafficlint.engine.check.report import findings_in
from trafficlint.finding import Edit, Finding, Fix
from trafficlint.limits import UsageError
from trafficlint.lsp.diagnostics import diagnostic, span_in
from trafficlint.lsp.places import Places
from trafficlint.source import Source, Span
from trafficlint.suppress.waive import waiver_fix
from trafficlint.wording import printable
from trafficlint.workspace.workspace import Workspace

FIX_ALL = "source.fixAll.trafficlint"
# Each fix is tried before it is offered, so a selection of a whole file must not try them all.
_MOST_FINDINGS = 8


def code_actions(
    workspace: Workspace, cursor: Span, only: Sequence[str] | None, places: Places
) -> list[types.CodeAction]:
    actions: list[types.CodeAction] = []
    # A broken baseline has been reported along with the diagnostics.
    with suppress(UsageError):
        if not only or types.CodeActionKind.QuickFix in only:
            actions += _quick_fixes(workspace, cursor, places)
        if any(kind in ("source", "source.fixAll", FIX_ALL) for kind in only or ()):
            actions += _fix_all(workspace, cursor, places)
    return actions


def _on_lines(workspace: Workspace, cursor: Span) -> list[Finding]:
    """Those on the cursor's lines, since some editors send only the cursor. Nearest first."""
    source = cursor.source
    first = source.line_span(cursor.line).start
    last = source.line_span(source.position(cursor.end)[0]).end
    spans = ((span_in(finding, source.path), finding) for finding in findings_in(workspace))
    near = [(span, finding) for span, finding in spans if span.start <= last and first <= span.end]
    near.sort(key=lambda pair: max(pair[0].start - cursor.start, cursor.start - pair[0].end, 0))
    return [finding for _, finding in near[:_MOST_FINDINGS]]


def _quick_fixes(workspace: Workspace, cursor: Span, places: Places) -> list[types.CodeAction]:
    findings = _on_lines(workspace, cursor)
    fixes = [(f, f.fix) for f in findings if f.fix and is_sound(workspace, f.fix)]
    waivers = [(f, waiver) for f in findings if (waiver := waiver_fix(f, workspace.config))]
    actions: list[types.CodeAction] = []
    for finding, remedy in fixes + waivers:
        title, edit = _title(remedy, cursor), _workspace_edit(remedy.edits, places)
        if not any((action.title, action.edit) == (title, edit) for action in actions):
            about = [diagnostic(finding, cursor.source.path, places)]
            kind = types.CodeActionKind.QuickFix
            is_preferred = remedy is finding.fix and remedy.safe
            actions.append(types.CodeAction(title, kind, about, is_preferred, edit=edit))
    return actions


def _title(remedy: Fix, cursor: Span) -> str:
    """A finding also shows in the other files that it points into, which its edits leave alone."""
    title, source = remedy.title, remedy.edits[0].span.source
    name = os.path.basename(source.path)
    if source.path != cursor.source.path and not title.endswith(name):
        title = f"{title.removesuffix(' here')} in {name}"
    return printable(title)


def _fix_all(workspace: Workspace, cursor: Span, places: Places) -> Iterator[types.CodeAction]:
    source = cursor.source
    drafts = fix(lambda changed: [workspace.trial(changed)], unsafe=False).drafts
    if source.path in drafts:
        changes = _workspace_edit(_edits_of(drafts[source.path], source), places)
        yield types.CodeAction("Apply trafficlint's safe fixes", FIX_ALL, edit=changes)


def _edits_of(draft: Draft, source: Source) -> Iterator[Edit]:
    """Only what lies between the kept runs is replaced, so that the editor's marks stay put."""
    runs = [Stretch(0, 0, 0), *draft.kept, Stretch(len(source.text), len(draft.text), 0)]
    for before, after in pairwise(runs):
        span = Span(source, before.was_at + before.size, after.was_at)
        if (text := draft.text[before.at + before.size : after.at]) != span.text:
            yield Edit(span, text)


def _workspace_edit(edits: Iterable[Edit], places: Places) -> types.WorkspaceEdit:
    changes = defaultdict(list)
    for span, text in edits:
        path = span.source.path
        # Only the configuration is read from disk while it is open, and it is only added to.
        if path in places.open and (unsaved := places.source(path)).text != span.source.text:
            span, text = Span(unsaved, len(unsaved.text), len(unsaved.text)), f"\n{text}"
        changes[places.uri(path)].append(types.TextEdit(places.range(span), text))
    return types.WorkspaceEdit(changes={**changes})
