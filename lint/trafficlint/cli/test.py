"""trafficlint test"""

from typing import Literal

from trafficlint.cli.command import Words, option, switch
from trafficlint.cli.options import PATHS, SharedOptions


def command(
    options: SharedOptions,
    paths: Words = PATHS,
    format: Literal["text", "json"] = option("How to print.", default="text"),
    fail_undecided: bool = option(
        "Fail if a test depends on an unknown value.",
        names="--fail-undecided/--no-fail-undecided",
        default=True,
    ),
    fail_unreached: bool = switch("Fail if no test reaches some route."),
    allow_empty: bool = switch("Pass with no tests."),
) -> int:
    """Run URL maps' own tests and expectation files, and list the routes that none reaches."""
    from trafficlint.cli.answers import publish, stdout_page
    from trafficlint.engine.dry_run.suite import run_tests
    from trafficlint.engine.inputs import nothing_found, open_inputs
    from trafficlint.output.test_report import suite_json, suite_sections
    from trafficlint.testing.assertions import Status

    inputs = open_inputs(paths, options)
    suite = run_tests(inputs)
    is_empty = not (suite.results or allow_empty)
    if is_empty and not suite.coverage:
        raise nothing_found("tests", inputs.flaws)
    # Even with no tests, the routes that need one are worth listing.
    answer = suite_json(suite) if format == "json" else suite_sections(suite, stdout_page())
    publish(answer, inputs.flaws)
    if is_empty:
        raise nothing_found("tests", inputs.flaws)
    is_open = fail_undecided and suite.count(Status.UNDECIDED)
    has_failed = suite.count(Status.FAILED) or is_open or (fail_unreached and suite.unreached)
    return int(bool(has_failed))
