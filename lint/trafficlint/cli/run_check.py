"""What `check` does: report, record a baseline, or apply fixes."""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TextIO

from trafficlint import limits
from trafficlint.cli.progress import track
from trafficlint.cli.streams import emit, emit_bytes
from trafficlint.config import Options
from trafficlint.engine.check.findings import scan
from trafficlint.engine.check.report import FILES_TO_SHARE, Report, Review, report_of, review_of
from trafficlint.limits import UsageError
from trafficlint.output.findings.formats import Format, render
from trafficlint.output.findings.text import summary
from trafficlint.output.terminal import Paint
from trafficlint.source import display_path
from trafficlint.wording import count, printable
from trafficlint.workspace.opening import open_workspaces
from trafficlint.workspace.workspace import Workspace


class CheckJob(NamedTuple):
    """What the command line asks `check` to read, and how to report."""

    paths: Sequence[str]
    options: Options
    format: Format
    # Further reports, by path.
    files: Mapping[str, Format]
    # The text of standard input, under the path that it stands for.
    buffers: Mapping[str, bytes]
    allow_empty: bool

    def open(self, changed: Mapping[str, bytes]) -> list[Workspace]:
        return open_workspaces(self.paths, self.options, {**self.buffers, **changed})


def read_stdin(name: str) -> dict[str, bytes]:
    return {os.path.abspath(name): sys.stdin.buffer.read(limits.PLAN_BYTES + 1)}


def _say(sentence: str) -> None:
    emit([printable(sentence)], sys.stderr)


def _review(job: CheckJob, *, may_share: bool = False) -> list[Review]:
    """A review that is shared with a second core does not hold the files that it cleared."""
    reviews = []
    # A check of many files forks, and only one process can read a listing made ahead.
    is_small = len(job.paths) < FILES_TO_SHARE
    for workspace in open_workspaces(
        job.paths, job.options, job.buffers, list_ahead=is_small, short_lived=True
    ):
        if may_share and len(workspace.selected) >= FILES_TO_SHARE:
            from trafficlint.engine.check.sharing import shared_scan

            reviews.append(review_of(shared_scan(workspace, track), job.paths))
        else:
            reviews.append(review_of(scan(workspace, track), job.paths))
    return reviews


def _refuse_to_overwrite(job: CheckJob, reviews: Sequence[Review]) -> None:
    for path in job.files:
        if any(review.workspace.is_input(path) for review in reviews):
            raise UsageError(f"--report would overwrite {path}, which is an input")


def _exit_code(job: CheckJob, report: Report) -> int:
    """A named file that holds nothing of ours may be the result of a step that failed."""
    if report.failing:
        return 1
    if report.checked or job.allow_empty or all(map(os.path.isdir, job.paths)):
        return 0
    _say("trafficlint: none of the named files could be checked; --allow-empty accepts that")
    return 2


def _publish(job: CheckJob, report: Report, stream: TextIO) -> int:
    """Write the report to the stream and the files, and give the exit code."""
    emit(render(report, job.format, Paint.for_stream(stream), indented=stream.isatty()), stream)
    if job.format not in (Format.TEXT, Format.JSON):
        # GitHub's runner obeys this sequence anywhere in a line of the log.
        lines = summary(report, Paint.for_stream(sys.stderr))
        emit((line.replace("##[", "## [") for line in lines), sys.stderr)
    for path, format in job.files.items():
        from trafficlint.engine.check.saving import save_report

        save_report(path, render(report, format, Paint(enabled=False), indented=False))
    return _exit_code(job, report)


def report(job: CheckJob) -> int:
    # JSON lists every resource, and a report must not overwrite any file that was read.
    reviews = _review(job, may_share=job.format is not Format.JSON and not job.files)
    _refuse_to_overwrite(job, reviews)
    return _publish(job, report_of(reviews), sys.stdout)


def write_baseline(job: CheckJob) -> int:
    from trafficlint.engine.check.record import write_baselines

    sizes = write_baselines(_review(job))
    for path, size in sizes.items():
        _say(f"{display_path(path)} now holds {count(size, 'finding')}.")
    if not sizes:
        _say("There are no findings to record.")
    return 0


def apply_fixes(job: CheckJob, *, unsafe: bool, preview: bool) -> int:
    from trafficlint.engine.check.fix import fix, without_refused_fixes
    from trafficlint.engine.check.saving import save_drafts

    fixed = fix(job.open, unsafe=unsafe, track=track)
    reviews = [review_of(scanned, job.paths) for scanned in fixed.scans]
    _refuse_to_overwrite(job, reviews)
    remaining, held = without_refused_fixes(report_of(reviews), unsafe=unsafe)
    tally = f"{count(fixed.applied, 'fix', 'fixes')} to {count(len(fixed.drafts), 'file')}"
    if preview:
        from trafficlint.output.findings import patch

        for path in sorted(fixed.drafts):
            emit(patch.render(path, fixed.drafts[path], Paint.for_stream()))
    elif job.buffers:
        for path, content in job.buffers.items():
            emit_bytes(fixed.drafts[path].content if path in fixed.drafts else content)
    else:
        save_drafts(fixed.drafts)
    if fixed.applied:
        _say(f"Would apply {tally}." if preview else f"Applied {tally}.")
    if held:
        _say(f"Left out {count(held, 'fix', 'fixes')} that would add an error or edit other files.")
    if preview:
        emit(summary(remaining, Paint.for_stream(sys.stderr)), sys.stderr)
        return 1 if fixed.drafts else _exit_code(job, remaining)
    return _publish(job, remaining, sys.stderr if job.buffers else sys.stdout)
