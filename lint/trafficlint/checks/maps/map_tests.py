"""A URL map's own `tests`, and expectation files. Only these need the simulator imported."""

from collections.abc import Iterator

from trafficlint.checks.rule import rule
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.expectations import Expectations
from trafficlint.kinds.url_map import UrlMap
from trafficlint.model.project import Project
from trafficlint.platforms.placement import placement_of_map
from trafficlint.tree import Node


def _tests(url_map: UrlMap) -> list[Node]:
    return [test for test in url_map.node["tests"].items if test.is_mapping]


def _strongest(url_map: UrlMap, project: Project) -> Severity:
    profiles = placement_of_map(url_map, project).profile.each
    return Severity.ERROR if any(each.runs_map_tests for each in profiles) else Severity.WARNING


@rule(UrlMap)
def invalid_map_test(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    if not (tests := _tests(url_map)):
        return
    from trafficlint.testing.map_tests import mistake_in

    for node, message, help, is_refused in filter(None, map(mistake_in, tests)):
        severity = _strongest(url_map, project) if is_refused else Severity.WARNING
        label = "Google refuses the map" if severity is Severity.ERROR else ""
        yield found(node, message, label=label, help=help, at_most=severity)


@rule(UrlMap)
def failing_map_test(url_map: UrlMap, project: Project) -> Iterator[Finding]:
    if not (tests := _tests(url_map)):
        return
    from trafficlint.routing.lowering.url_map import map_table
    from trafficlint.routing.trace import explanation
    from trafficlint.testing.map_tests import run_test

    strongest = _strongest(url_map, project)
    for test in tests:
        assertions, outcome, assumptions, _ = run_test(test, map_table(url_map, project))
        assertion = next((assertion for assertion in assertions if assertion.holds is False), None)
        if assertion is None or outcome is None:
            continue
        request, assumed = outcome.request, assertion.assumption or next(iter(assumptions), "")
        severity = Severity.WARNING if assumed else strongest
        label = "Google refuses a map whose test fails" if severity is Severity.ERROR else ""
        yield found(
            assertion.node,
            f"the test of {request.host}{request.target} expects {assertion.expected}, "
            f"but gets {assertion.actual}",
            label=f"assuming that {assumed}" if assumed else label,
            related=[(step.node, step.summary) for step in explanation(outcome)],
            help="change the route or the test; trafficlint dry-run --url shows each rule tried",
            at_most=severity,
        )


@rule(Expectations)
def invalid_expectation(file: Expectations, project: Project) -> Iterator[Finding]:
    from trafficlint.testing.expectations import mistakes_in

    for node, message, help, _ in mistakes_in(file):
        yield found(node, message, label="trafficlint test cannot run this", help=help)
