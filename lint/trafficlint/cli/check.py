"""trafficlint check"""

import os
from collections.abc import Mapping
from typing import Literal

from trafficlint import catalog
from trafficlint.cli import run_check
from trafficlint.cli.command import Words, option, switch
from trafficlint.cli.options import PATHS, SharedOptions
from trafficlint.config.layers import layer_of
from trafficlint.limits import UsageError
from trafficlint.output.findings.formats import Format
from trafficlint.wording import quote, series


def _names(words: list[str] | None) -> list[str] | None:
    return ",".join(words or ()).replace(",", " ").split() or None


def _report_files(words: list[str] | None) -> dict[str, Format]:
    files = {}
    for word in words or ():
        name, _, path = word.partition("=")
        if name not in [*Format] or not path:
            formats = series([*Format], "or")
            raise UsageError(f"--report takes FORMAT=FILE, with {formats}; not {quote(word)}")
        files[path] = Format(name)
    return files


def _refuse_together(flag: str, others: Mapping[str, object]) -> None:
    for other, is_given in others.items():
        if is_given:
            raise UsageError(f"{flag} cannot be used with {other}")


def command(
    options: SharedOptions,
    paths: Words = PATHS,
    format: Format = option("How to report.", default=Format.TEXT),
    report: Words = option("Also write a report to a file.", metavar="FORMAT=FILE"),
    select: Words = option(
        "Report only these rules or groups.", metavar="RULES", complete=catalog.names
    ),
    ignore: Words = option("Do not report these.", metavar="RULES", complete=catalog.names),
    fail_on: Literal["error", "warning", "note", "never"] | None = option(
        "The lowest severity that gives exit code 1. Default: warning."
    ),
    fix: bool = switch("Apply fixes that keep the meaning."),
    unsafe_fixes: bool = switch("Also those that change behaviour or guess."),
    diff: bool = switch("Show the fixes; write nothing."),
    write_baseline: bool = switch("Record the findings; only new ones will fail."),
    baseline: str | None = option("Use this baseline, not the project's.", metavar="FILE"),
    no_baseline: bool = switch("Report recorded findings too."),
    stdin_filename: str | None = option("The file that the path - stands for.", metavar="FILE"),
    allow_empty: bool = switch("Pass if none of the named files can be checked."),
) -> int:
    """Find what Google would refuse, or would not do as written."""
    paths = paths or ["-" if stdin_filename else "."]
    is_piped, reports = "-" in paths, {"--format": format is not Format.TEXT, "--report": report}
    if is_piped or stdin_filename:
        _refuse_together("standard input", {"other paths": paths != ["-"]})
    if write_baseline:
        edits = {"--fix": fix, "--diff": diff, "--no-baseline": no_baseline}
        _refuse_together("--write-baseline", {**edits, **reports, "standard input": is_piped})
    if diff:
        _refuse_together("--diff", reports)
    if unsafe_fixes and not (fix or diff):
        raise UsageError("--unsafe-fixes goes with --fix or --diff")
    policy = {"select": _names(select), "ignore": _names(ignore), "fail-on": fail_on}
    options = options._replace(
        flags={**options.flags, **layer_of(policy, os.curdir)},
        baseline="" if no_baseline else baseline and os.path.abspath(baseline),
    )
    files = _report_files(report)
    buffers = run_check.read_stdin(stdin_filename or "<stdin>") if is_piped else {}
    job = run_check.CheckJob([*buffers] or paths, options, format, files, buffers, allow_empty)
    if fix or diff:
        return run_check.apply_fixes(job, unsafe=unsafe_fixes, preview=diff)
    return run_check.write_baseline(job) if write_baseline else run_check.report(job)
