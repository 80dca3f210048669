"""Share the check of many files with a second core.

A forked process checks half of the YAML and JSON files, and answers only with those about which
there is nothing to say. The others are checked again here, so each finding, waiver and count comes
from one ordinary scan. If the other process fails, it has cleared nothing.
"""

import os
import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from trafficlint.engine.check.coverage import gaps_in
from trafficlint.engine.check.findings import Cleared, Scan, Track, scan
from trafficlint.engine.check.report import FILES_TO_SHARE, Review
from trafficlint.workspace.workspace import Workspace


def _can_fork() -> bool:
    """Only on Linux, and with one thread, is a fork safe without an exec."""
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(cores) > 1 and threading.active_count() == 1


def shared_scan(workspace: Workspace, track: Track) -> Scan:
    """The files that are cleared are no longer selected."""
    # A --var is idle only if no file uses it, which neither half can tell.
    is_possible = _can_fork() and not workspace.config.options.flags.get("variables")
    data_files = workspace.selected_data_files() if is_possible else []
    if len(data_files) < FILES_TO_SHARE:
        return scan(workspace, track)
    everything, theirs = workspace.selected, data_files[len(data_files) // 2 :]
    with _forked(lambda: _clear(workspace, theirs)) as answer:
        workspace.narrow(sorted({*everything}.difference(theirs)))
        scanned = scan(workspace, track)
        cleared = answer()
    if len(cleared) < len(theirs):
        workspace.narrow([path for path in everything if path not in cleared])
        scanned = scan(workspace, track)
    return scanned._replace(cleared=cleared)


def _clear(workspace: Workspace, paths: list[str]) -> Cleared:
    workspace.narrow(paths)
    scanned = scan(workspace)
    review = Review(scanned).less_baseline()
    if review.outdated:
        return {}
    # Waived and baselined findings are counted, so their files are not clear.
    findings = [*review.findings, *(finding for finding, _ in scanned.found)]
    policy_for = workspace.config.policy_for
    enabled = (each for each in findings if policy_for(each.span.source.path).enables(each.rule))
    marked = {span.source.path for finding in enabled for span in finding.spans}
    return {
        path: gaps_in(workspace.document(path), workspace.project)
        for path in paths
        if path not in marked and workspace.stands_alone(path)
    }


@contextmanager
def _forked(work: Callable[[], Cleared]) -> Iterator[Callable[[], Cleared]]:
    """Gives the function that waits for the answer."""
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = None
    if child == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(writing)

    def answer() -> Cleared:
        try:
            cleared: Cleared = pickle.load(answers)
        except (EOFError, pickle.UnpicklingError):
            return {}
        return cleared

    try:
        with open(reading, "rb") as answers:
            yield answer
    finally:
        # With SIGCHLD ignored, the system has reaped it.
        with suppress(ChildProcessError):
            if child:
                os.waitpid(child, 0)
