"""When diagnostics are sent: the edited file's at once, and the others' when typing pauses."""

import asyncio
import gc
import logging
import time

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from trafficlint.engine.check.findings import scan
from trafficlint.engine.check.report import Review
from trafficlint.finding import Finding
from trafficlint.limits import UsageError
from trafficlint.lsp.diagnostics import diagnostic
from trafficlint.lsp.places import Places
from trafficlint.lsp.session import Session
from trafficlint.wording import printable
from trafficlint.workspace.workspace import Workspace

_PAUSE = 0.15
# A file that takes longer than this to check would fall behind the keys. So it waits long enough
# for a change that is already queued to arrive, and only the last of those is checked.
_SLOW, _QUEUE_WAIT = 0.05, 0.01
# Not every editor reports changes that other programs make.
_TRUST_DISK_FOR = 10.0
# Long enough for the thread that reads messages to hand one over.
_HANDOVER = 0.001


class Publisher:
    def __init__(self, server: LanguageServer, session: Session, places: Places) -> None:
        self._server = server
        self._session = session
        self._places = places
        self._task: asyncio.Task[None] | None = None
        self._edited: set[str] = set()
        self._slow: set[str] = set()
        # Those checked since anything last changed.
        self._current: set[str] = set()
        self._sent: dict[str, list[types.Diagnostic] | None] = {}
        self._told: dict[str, str] = {}
        self._next_scan = 0.0

    def edited(self, path: str) -> None:
        self._edited.add(path)
        self._restart()

    def closed(self, path: str) -> None:
        self._edited.discard(path)
        if self._sent.pop(path, []) != []:
            cleared = types.PublishDiagnosticsParams(self._places.uri(path), [])
            self._server.text_document_publish_diagnostics(cleared)
        self._restart()

    def disk_may_differ(self, saved: str | None = None) -> None:
        self._next_scan = 0.0
        # An editor expects an answer to a save, even the same one.
        if saved in self._sent:
            self._sent[saved] = None
        self._restart()

    def _restart(self) -> None:
        if self._task:
            self._task.cancel()
        self._current.clear()
        self._task = asyncio.create_task(self._refresh())

    async def _refresh(self) -> None:
        for path in self._edited - self._slow:
            self._publish(path)
        for path in [*self._edited]:
            await asyncio.sleep(_QUEUE_WAIT)
            self._publish(path)
        await asyncio.sleep(_PAUSE)
        if time.monotonic() >= self._next_scan:
            self._session.rescan()
            self._current.clear()
            self._next_scan = time.monotonic() + _TRUST_DISK_FOR
        reasons = sorted({*self._session.refusals.values()})
        self._tell("settings", "; ".join(f"trafficlint: {reason}" for reason in reasons))
        for path in sorted(self._places.open.keys() - self._current):
            await asyncio.sleep(_HANDOVER)
            self._publish(path)

    def _publish(self, path: str) -> None:
        # Collecting would only scan the tree that is being built, so it waits for the answer.
        gc.disable()
        try:
            self._check_and_send(path)
        finally:
            gc.enable()
        if path in self._slow:
            gc.collect()

    def _check_and_send(self, path: str) -> None:
        is_edited = path in self._edited
        self._edited.discard(path)
        self._current.add(path)
        started = time.process_time()
        workspace = self._session.workspace_of(path)
        if workspace is None:
            return
        try:
            findings = self._findings(workspace)
        except Exception as error:
            # One file's fault must not stop the others, nor leave marks on text that has moved.
            logging.getLogger(__name__).exception("checking %s", path)
            self._tell(path, f"trafficlint failed on {path}, which is a bug: {error!r}")
            findings = []
        # The first check of a file also reads its project, so its time says little.
        is_slow = path in self._sent and time.process_time() - started > _SLOW
        if is_edited and is_slow:
            self._slow.add(path)
        elif is_edited:
            self._slow.discard(path)
        diagnostics = [diagnostic(finding, path, self._places) for finding in findings]
        diagnostics.sort(key=lambda each: (each.range.start.line, each.range.start.character))
        if is_edited or diagnostics != self._sent.get(path):
            self._sent[path] = diagnostics
            document = self._places.open[path]
            self._server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
            )

    def _findings(self, workspace: Workspace) -> list[Finding]:
        """While the baseline is unusable, as in a merge conflict, it hides nothing."""
        review = Review(scan(workspace))
        try:
            review.less_baseline()
        except UsageError as error:
            self._tell("baseline", f"trafficlint: {error}")
        return review.findings

    def _tell(self, subject: str, message: str) -> None:
        """Say it once, not on every keystroke."""
        if message and self._told.get(subject) != message:
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Error, printable(message))
            )
        self._told[subject] = message
