"""The results of `test`, for people and as JSON."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from trafficlint.analysis.examples import example_request, request_flags
from trafficlint.engine.dry_run.suite import Result, RouteCoverage, Suite
from trafficlint.output.json_values import Json, example_json, place_json
from trafficlint.output.layout import Page, environment_row, line_under, short_location
from trafficlint.output.routing.overview import NO_EXAMPLE
from trafficlint.routing.describe import route_text
from trafficlint.routing.table import Route
from trafficlint.testing.assertions import Status
from trafficlint.wording import count

_MARKS = {
    Status.PASSED: ("ok", "green"),
    Status.FAILED: ("FAIL", "red"),
    Status.UNDECIDED: ("?", "yellow"),
}
_MOST_UNREACHED = 10
_INDENT = " " * 8


def _result(result: Result, has_twin: bool, page: Page) -> Iterator[str]:
    mark, style = _MARKS[result.status]
    title, subject = result.title, result.subject
    if subject and subject.environment:
        title += f" (in {subject.environment})"
    elif subject and has_twin:
        title += f" (against {subject.node.source.name})"
    yield from page.row(f"  {mark:<6}", title, f":{result.node.place.line}", label_style=style)
    unmet = [each for each in result.trial.assertions if each.status is not Status.PASSED]
    for expected, actual in dict.fromkeys((each.expected, each.actual) for each in unmet):
        if expected:
            yield from page.row(f"{_INDENT}expected  ", expected)
            yield from page.row(f"{_INDENT}got       ", actual)
        else:
            yield from page.row(_INDENT, actual)
    for index, step in enumerate(result.explanation):
        label = f"{_INDENT}{'' if index else 'because':<10}"
        yield from page.row(label, step.summary, short_location(step.node.place))
    for assumption in result.assumptions:
        yield from page.row(f"{_INDENT}assuming  ", assumption, styles=("dim",))


def _results(results: list[Result], page: Page) -> Iterator[str]:
    runs = Counter(id(result.node) for result in results)
    for source, group in groupby(results, lambda result: result.node.source):
        yield page.paint(source.name, "bold")
        for result in group:
            yield from _result(result, runs[id(result.node)] > 1, page)


def _unreached(coverage: RouteCoverage, page: Page) -> Iterator[str]:
    routes, table = coverage.unreached, coverage.table
    yield from page.heading(f"No test reaches, in {table.title}", table.resource.node.place)
    yield from environment_row(table.resource, page)
    for route in routes[:_MOST_UNREACHED]:
        yield from page.row(
            "  ", route_text(route), line_under(table.resource.node, route.place), hanging="   "
        )
        request = example_request(route)
        # On one line, so that it can be pasted after `dry-run`.
        hint = f"try {request_flags(request)}" if request else NO_EXAMPLE
        yield page.paint(f"    {hint}", "dim")
    if len(routes) > _MOST_UNREACHED:
        yield f"  and {len(routes) - _MOST_UNREACHED:,} more (--format json lists all)"


def _summary(suite: Suite, page: Page) -> Iterator[str]:
    tallies = [f"{amount:,} {status}" for status in Status if (amount := suite.count(status))]
    text = f"{', '.join(tallies) or 'No tests were found'}."
    reached = sum(each.reached for each in suite.coverage)
    if suite.coverage:
        text += f" Tests reach {reached:,} of {count(reached + suite.unreached, 'route')}."
    is_green = suite.results and suite.count(Status.PASSED) == len(suite.results)
    colour = "red" if suite.count(Status.FAILED) else "green" if is_green else "yellow"
    return page.row("", text, styles=("bold", colour))


def suite_sections(suite: Suite, page: Page) -> Iterator[Iterator[str]]:
    yield _results(suite.results, page)
    yield from (_unreached(each, page) for each in suite.coverage if each.unreached)
    yield _summary(suite, page)


def _result_json(result: Result) -> Json:
    subject, outcome = result.subject, result.trial.outcome
    return {
        "name": result.title,
        "status": result.status,
        **place_json(result.node.place),
        "against": subject and place_json(subject.node.place),
        "environment": subject and subject.environment,
        "request": outcome and example_json(outcome.request),
        "claims": [
            {
                "status": assertion.status,
                "expected": assertion.expected or None,
                "actual": assertion.actual,
                **place_json(assertion.node.place),
            }
            for assertion in result.trial.assertions
        ],
        "assumptions": result.assumptions,
    }


def _unreached_json(route: Route) -> Json:
    return {
        "map": route.table.name,
        "route": route_text(route),
        **place_json(route.place.place),
        "request": example_json(example_request(route)),
    }


def suite_json(suite: Suite) -> Json:
    return {
        **{status: suite.count(status) for status in Status},
        "tests": [*map(_result_json, suite.results)],
        "unreached": [_unreached_json(route) for c in suite.coverage for route in c.unreached],
    }
