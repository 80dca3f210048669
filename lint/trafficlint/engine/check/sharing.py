"""Share the check of many files with a second core.

A forked process checks half of the YAML and JSON files, and answers only with those about which
there is nothing to say. The others are checked again here, so each finding, waiver and count comes
from one ordinary scan. If the other process fails, it has cleared nothing.
"""

from trafficlint.engine.check.coverage import gaps_in
from trafficlint.engine.check.findings import Cleared, Scan, Track, scan
from trafficlint.engine.check.report import FILES_TO_SHARE, Review
from trafficlint.forking import can_fork, forked
from trafficlint.workspace.workspace import Workspace


def shared_scan(workspace: Workspace, track: Track) -> Scan:
    """The files that are cleared are no longer selected."""
    # A --var is idle only if no file uses it, which neither half can tell.
    is_possible = can_fork() and not workspace.config.options.flags.get("variables")
    data_files = workspace.selected_data_files() if is_possible else []
    if len(data_files) < FILES_TO_SHARE:
        return scan(workspace, track)
    everything, theirs = workspace.selected, data_files[len(data_files) // 2 :]
    answers = forked(lambda: [_clear(workspace, theirs)])
    workspace.narrow(sorted({*everything}.difference(theirs)))
    scanned = scan(workspace, track)
    cleared = {path: gaps for answer in answers for path, gaps in answer.items()}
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
