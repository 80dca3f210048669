"""Run URL maps' own tests and expectation files, and find the routes that none of them reaches."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from trafficlint.analysis.examples import example_request
from trafficlint.engine.dry_run.dropped_tests import (
    require_sound_expectations,
    require_sound_map_tests,
)
from trafficlint.engine.dry_run.map_choice import as_sent, maps_named, name_hint
from trafficlint.engine.inputs import SelectedFiles, queues_in_effect
from trafficlint.kinds.expectations import Expectations
from trafficlint.kinds.queue import Queue
from trafficlint.kinds.queue_yaml import QueueFile
from trafficlint.limits import UsageError
from trafficlint.model.nearest import Neighbourhood
from trafficlint.model.project import Project
from trafficlint.model.resource import Resource
from trafficlint.queues.settings import QueueSettings
from trafficlint.routing.assumptions import assumptions_about_routing
from trafficlint.routing.choice import HostIndex, choice_key
from trafficlint.routing.lowering import all_tables, tables_of
from trafficlint.routing.outcome import outcome_of
from trafficlint.routing.request import Request
from trafficlint.routing.table import Route, Table
from trafficlint.routing.trace import Decision, explanation
from trafficlint.sequences import grouped
from trafficlint.testing import expectations, journeys, map_tests
from trafficlint.testing.assertions import Assertion, Status, status_of, undecided
from trafficlint.testing.map_tests import Trial
from trafficlint.testing.promises import ABOUT_LOADS, promises_about
from trafficlint.tree import Node, Unknown
from trafficlint.wording import quote
from trafficlint.workspace.workspace import Workspace

T = TypeVar("T", Table, QueueSettings)
# An entry's trial against each map or queue that it is about, with that one's resource.
Trials = list[tuple[Resource | None, Trial]]


class Result(NamedTuple):
    """`subject` is the map or the queue's file that it ran against, if one was found."""

    title: str
    node: Node
    subject: Resource | None
    trial: Trial

    @property
    def status(self) -> Status:
        return status_of(self.trial.assertions)

    @property
    def assumptions(self) -> list[str]:
        own = (assertion.assumption for assertion in self.trial.assertions if assertion.assumption)
        return [*dict.fromkeys((*own, *self.trial.assumptions))]

    @property
    def explanation(self) -> list[Decision]:
        """Why it did not pass."""
        outcome = self.trial.outcome
        return explanation(outcome) if outcome and self.status is not Status.PASSED else []


class RouteCoverage(NamedTuple):
    """A default that no request can reach is not counted."""

    table: Table
    reached: int
    unreached: list[Route]


class Suite(NamedTuple):
    results: list[Result]
    coverage: list[RouteCoverage]

    def count(self, status: Status) -> int:
        return sum(result.status is status for result in self.results)

    @property
    def unreached(self) -> int:
        return sum(len(each.unreached) for each in self.coverage)


def run_tests(inputs: SelectedFiles) -> Suite:
    """The tests that are in a selected file, and those elsewhere that are about one."""
    if broken := [flaw.text for flaw in inputs.flaws if flaw.is_broken]:
        raise UsageError(broken[0])
    suites = [_run_in(workspace) for workspace in inputs.workspaces]
    results = [result for suite in suites for result in suite.results]
    coverage = [each for suite in suites for each in suite.coverage]
    return Suite(results, coverage)


def _run_in(workspace: Workspace) -> Suite:
    project, selected = workspace.project, workspace.resources()
    chosen, paths = set(selected), set(workspace.selected)
    files = project.all(Expectations)
    require_sound_expectations(workspace)
    subjects = _Subjects(project)
    everything = [r for file in files for r in subjects.run_file(file)]
    expected = [
        result
        for result in everything
        if result.node.source.path in paths
        or not chosen.isdisjoint([result.subject, *(r.resource for r in result.trial.routes)])
    ]
    involved = (*selected, *(result.subject for result in expected if result.subject))
    tables = tables_of(dict.fromkeys(involved), project)
    for table in tables:
        require_sound_map_tests(table.resource, workspace)
    own = [result for table in tables for result in _own_tests(table)]
    outcomes = (result.trial.outcome for result in (*own, *everything))
    taken = (outcome.selection.route for outcome in outcomes if outcome)
    reached = {route.written for route in taken if route}
    reached |= {r.trial.routes[0].written for r in everything if len(r.trial.routes) == 1}
    return Suite(
        [*(result for result in own if result.subject in chosen), *expected],
        [_coverage(table, reached) for table in tables],
    )


def _own_tests(table: Table) -> Iterator[Result]:
    for test in table.tests:
        request = "".join(str(test[key].value or "") for key in ("host", "path"))
        title = test["description"].text or (request if test.is_mapping else str(test.value))
        yield Result(title, test, table.resource, map_tests.run_test(test, table))


def _coverage(table: Table, reached: set[Hashable]) -> RouteCoverage:
    others = [route for route in table.routes if route.written not in reached]
    missed = [r for r in others if r.node and (not r.is_default or example_request(r))]
    missed.sort(key=lambda route: route.is_default)
    return RouteCoverage(table, len(table.routes) - len(others), missed)


def _in_environment(name: str | None, items: Sequence[T]) -> Sequence[T]:
    """Those of the environment that an entry names, which must have one. All for None."""
    if name is None:
        return items
    if chosen := [item for item in items if item.resource.environment == name]:
        return chosen
    names = [*dict.fromkeys(filter(None, (item.resource.environment for item in items)))]
    raise UsageError(f"none in environment {quote(name)}; {name_hint(name, names)}")


def _undecided(node: Node, unknown: Unknown) -> Trials:
    return [(None, Trial([undecided(node, unknown)]))]


def _not_found(node: Node, expected: str, actual: str) -> Trials:
    return [(None, Trial([Assertion(node, False, expected, actual)]))]


class _Subjects:
    """Finds the map or the queue that an entry is about, and runs the entry against it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # Many files ask the same, one for each folder that has its own copy of the resources.
        self._indexes: dict[Hashable, HostIndex] = {}
        self._tables: dict[Hashable, Neighbourhood[Table]] = {}
        self._namesakes: dict[Hashable, Neighbourhood[QueueSettings]] = {}

    @cached_property
    def _all_tables(self) -> list[Table]:
        return all_tables(self.project)

    def _tables_for(self, entry: Node, request: Request) -> Neighbourhood[Table]:
        """Those that fit the request best."""
        choice = name, environment = entry["map"].text, entry["environment"].text
        if choice not in self._indexes:
            named = maps_named(self._all_tables, name)
            self._indexes[choice] = HostIndex(_in_environment(environment, named))
        key = (choice, choice_key(request))
        if key not in self._tables:
            best = self._indexes[choice].best(request)
            self._tables[key] = Neighbourhood((table.resource, table) for table in best)
        return self._tables[key]

    def _queues_for(self, entry: Node) -> Neighbourhood[QueueSettings]:
        key = name, environment = entry["queue"].text, entry["environment"].text
        if key not in self._namesakes:
            queues = _in_environment(environment, self._queues_by_name[name])
            self._namesakes[key] = Neighbourhood((queue.resource, queue) for queue in queues)
        return self._namesakes[key]

    def run_file(self, file: Expectations) -> Iterator[Result]:
        for entry in file.node["expect"].items:
            queue, environment = entry["queue"], entry["environment"]
            if unknown := entry.unknown:
                yield Result(str(unknown), entry, None, Trial([undecided(entry, unknown)]))
            if not entry.is_mapping:
                continue
            if environment.unknown:
                trials = _undecided(environment, environment.unknown)
            else:
                trials = self._request(entry, file) if queue.absent else self._queue(entry, file)
            title = entry["url"].value if queue.absent else f"queue {queue.value}"
            for subject, trial in trials:
                yield Result(str(entry["name"].value or title), entry, subject, trial)

    def _request(self, entry: Node, file: Expectations) -> Trials:
        request = expectations.request_of(entry)
        if isinstance(request, Unknown):
            return _undecided(entry, request)
        try:
            tables = self._tables_for(entry, request).nearest(None, file)
        except UsageError as error:
            return _not_found(entry["map"] or entry["environment"], "a URL map", str(error))
        trials: Trials = []
        for table in tables:
            outcome = outcome_of(table, as_sent(request, table))
            assertions = [*expectations.assertions_about(entry, outcome)]
            assumed = assumptions_about_routing(outcome.request, outcome.selection)
            trials.append((table.resource, Trial(assertions, outcome, (*assumed,))))
        return trials or _not_found(entry["url"], "a URL map", "none in the project")

    def _queue(self, entry: Node, file: Expectations) -> Trials:
        node, expected = entry["queue"], f"a queue {entry['queue'].text}"
        if node.unknown:
            return _undecided(node, node.unknown)
        if node.text not in self._queues_by_name:
            ids = [name for name in self._queues_by_name if name and "/" not in name]
            return _not_found(node, expected, f"none; {name_hint(str(node.text), ids)}")
        try:
            queues = self._queues_for(entry).nearest(None, file)
        except UsageError as error:
            return _not_found(entry["environment"], expected, str(error))
        return [(queue.resource, self._about_queue(entry, queue)) for queue in queues]

    def _about_queue(self, entry: Node, queue: QueueSettings) -> Trial:
        has_destination = not all(entry[key].absent for key in journeys.DESTINATIONS)
        if not has_destination and all(entry[key].absent for key in ABOUT_LOADS):
            return Trial([*promises_about(entry, queue, None)])
        try:
            name = entry["map"].text
            tables = maps_named(self._all_tables, name) if name else None
        except UsageError as error:
            no_map = Assertion(entry["map"], False, "a URL map", str(error))
            return Trial([*promises_about(entry, queue, None), no_map])
        journey = journeys.journey_for(entry, queue, self.project, tables)
        assertions = [*promises_about(entry, queue, journey)]
        if has_destination:
            assertions += journeys.assertions_about(entry, journey)
        if journey is None or not has_destination:
            return Trial(assertions)
        routes = [way.route for way in journey.ways if way.route]
        return Trial(assertions, assumptions=(*journey.assumptions,), routes=routes)

    @cached_property
    def _queues_by_name(self) -> dict[str | None, list[QueueSettings]]:
        resources = (*self.project.all(Queue), *self.project.all(QueueFile))
        queues = (queue for resource in resources for queue in queues_in_effect(resource))
        return grouped((name, q) for q in queues for name in {q.name, q.node["name"].text} - {None})
