"""trafficlint check"""

import os
from collections.abc import Mapping
from typing import Annotated, Literal

from trafficlint import catalog
from trafficlint.cli import run_check
from trafficlint.cli.command import Option
from trafficlint.cli.options import Paths, SharedOptions
from trafficlint.config.layers import layer_of
from trafficlint.limits import UsageError
from trafficlint.output.findings.formats import Format
from trafficlint.wording import quote, series


def _rules_option(help: str) -> object:
    return Option(metavar="RULES", help=help, autocompletion=catalog.names)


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
    paths: Paths = None,
    format: Annotated[Format, Option(help="How to report.")] = Format.TEXT,
    report: Annotated[
        list[str] | None, Option(metavar="FORMAT=FILE", help="Also write a report to a file.")
    ] = None,
    select: Annotated[list[str] | None, _rules_option("Report only these rules or groups.")] = None,
    ignore: Annotated[list[str] | None, _rules_option("Do not report these.")] = None,
    fail_on: Annotated[
        Literal["error", "warning", "note", "never"] | None,
        Option(help="The lowest severity that gives exit code 1. Default: warning."),
    ] = None,
    fix: Annotated[bool, Option("--fix", help="Apply fixes that keep the meaning.")] = False,
    unsafe_fixes: Annotated[
        bool, Option("--unsafe-fixes", help="Also those that change behaviour or guess.")
    ] = False,
    diff: Annotated[bool, Option("--diff", help="Show the fixes; write nothing.")] = False,
    write_baseline: Annotated[
        bool, Option("--write-baseline", help="Record the findings; only new ones will fail.")
    ] = False,
    baseline: Annotated[
        str | None, Option(metavar="FILE", help="Use this baseline, not the project's.")
    ] = None,
    no_baseline: Annotated[
        bool, Option("--no-baseline", help="Report recorded findings too.")
    ] = False,
    stdin_filename: Annotated[
        str | None, Option(metavar="FILE", help="The file that the path - stands for.")
    ] = None,
    allow_empty: Annotated[
        bool, Option("--allow-empty", help="Pass if none of the named files can be checked.")
    ] = False,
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
