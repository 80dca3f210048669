"""The runs that start in one file, and the resources that their commands leave."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from trafficlint import limits
from trafficlint.dialects.document import Document, combine, syntax_error, unread
from trafficlint.dialects.gcloud.commands import OUR_COMMANDS, Commands
from trafficlint.dialects.gcloud.documents import load_unread
from trafficlint.dialects.gcloud.follow import Follower, Parser
from trafficlint.dialects.gcloud.forks import Arm, do_nothing
from trafficlint.dialects.gcloud.invocation import Invocation
from trafficlint.dialects.gcloud.mentions import Mentions
from trafficlint.dialects.gcloud.paths import TOP, Paths, ProjectFiles, from_folder
from trafficlint.dialects.gcloud.place import Choice
from trafficlint.dialects.gcloud.replay import replay
from trafficlint.dialects.gcloud.sequence import check_order, mark_safe_reroutes
from trafficlint.dialects.gcloud.state import FOLDER, File, State, unknown_lines
from trafficlint.dialects.gcloud.steps import Step
from trafficlint.dialects.gcloud.texts import Texts
from trafficlint.dialects.gcloud.unmodelled import unmodelled_pauses
from trafficlint.dialects.gcloud.values import Value, has_text, plain, text_of
from trafficlint.finding import Finding, Related
from trafficlint.limits import Budget
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Resource
from trafficlint.source import Source, Span
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.shell.statements import NotUnderstoodError
from trafficlint.tree import Text, Unknown, filled

# The calls that lead to a command, and then the command.
Way = tuple[Span, ...]
# For each use of a value from another file, where the value is written.
_Places = Mapping[Span, Span]
# A line with one of these words is not quoted on account of another line's finding.
_SECRET = re.compile(r"(?i)auth|body|credential|header|iap|key|pass|secret|token")


class RunCondition(NamedTuple):
    """One of two ways, which a run takes wherever it meets the same `digest`."""

    digest: str
    holds: bool = True


class Reader(NamedTuple):
    """What the readings of all a project's files share."""

    project: ProjectFiles
    mentions: Mentions
    parsed: Parser
    observer: type[Commands]


class ShellFile:
    """A script, pipeline, Makefile or runbook, with what reading it has given so far."""

    def __init__(self, source: Source, facts: Facts, reader: Reader) -> None:
        self.source = source
        self.facts = facts
        self.reader = reader
        # The values that --var gives.
        self.given = facts.variables
        self.texts = Texts(source)
        self.paths = Paths(reader.project, os.path.dirname(source.path))
        self.budget = Budget(limits.SCRIPT_STEPS, "its loops, calls, jobs and variables take")
        self.runs: list[ShellRun] = []
        # What there is to say of the file itself, such as that it does not parse.
        self.documents: list[Document] = []
        # The other files that it takes values from, and all that it enters.
        self.sourced: set[str] = set()
        self.entered: set[str] = set()
        # How its runs come to each command in another file.
        self.ways: set[Way] = set()

    def matters(self, text: Value) -> bool:
        """Whether shell text holds one of our commands, or names a file that leads to one."""
        return self.reader.mentions.is_in(str(text_of(text)))

    def start(self, job: str = "") -> "ShellRun":
        self.runs.append(ShellRun(self, job))
        return self.runs[-1]


class ShellRun:
    """A script, one job of a pipeline, or one goal of a Makefile."""

    def __init__(self, file: ShellFile, job: str) -> None:
        self.file = file
        self.job = job
        self.state = State(file.given, file.texts, file.paths, file.budget)
        self.commands = file.reader.observer(file.facts)
        self.walker = Follower(self.state, self.commands, file.reader.mentions, file.reader.parsed)

    def run(
        self,
        script: Value,
        variables: Mapping[str, Value],
        folder: Text | None = None,
        conditions: Sequence[RunCondition] = (),
    ) -> None:
        """In a process of its own. `folder` is where it starts, from the project's top."""
        state, walker = self.state, self.walker

        def started() -> None:
            for name, value in variables.items():
                state.set(name, (value,))
            state.exported.update(variables)
            state.set(FOLDER, None if folder is None else (plain(from_folder(TOP, folder)),))
            self._read(script, is_prose=False)

        if conditions:
            (origin, holds), *others = conditions
            arms: list[Arm] = [partial(self.run, script, variables, folder, others), do_nothing]
            walker.fork(arms if holds else arms[::-1], Choice(origin), origin)
        elif has_text(script):
            walker.as_process(started)

    def type_in(self, script: Value) -> None:
        """In the one shell of a terminal."""
        self._read(script, is_prose=True)
        self.walker.leaving = None

    def _read(self, script: Value, *, is_prose: bool) -> None:
        error = self.walker.run_string(script)
        text = filled(text_of(script), "X")
        if error is None or not re.search(OUR_COMMANDS, text):
            return
        source, offset, _ = at = self.state.texts.span(error.offset, error.offset + 1)
        if is_prose or isinstance(error, NotUnderstoodError):
            help = "it could not be read as Bash; `bash -n` says whether it is broken"
            self.file.documents.append(unread(at, "this shell text", help, text))
        else:
            moved = ParseError(str(error), offset, error.help)
            self.file.documents.append(syntax_error(source, moved, "shell", "step"))

    def depend_on(self, origin: str) -> None:
        """Whether the rest of the job runs depends on something with this digest."""
        self.walker.gates = (*self.walker.gates, origin)

    def written_to(self, variable: str) -> Value:
        """Take what has been added to the file that an environment variable names."""
        state, file = self.state, File(Unknown.named(f"${variable}"))
        contents = state.get(file) or (plain(""),)
        state.mark_read(contents)
        state.set(file, (plain(""),))
        first, *alternatives = contents
        return unknown_lines(first, state.contents_origin(contents)) if alternatives else first

    def ways_into_others(self) -> Iterator[Way]:
        """How it comes to each command, from where it enters another file."""
        for call in self.commands.calls:
            stack = call.place.stack
            paths = [self.file.source.path, *(span.source.path for span in stack)]
            for index, (outer, inner) in enumerate(pairwise(paths)):
                if outer != inner:
                    yield stack[index:]

    def document(self, covered: set[Way]) -> Document:
        """A command that is covered is read as another script calls it, and not here."""
        calls = [call for call in self.commands.calls if call.place.stack not in covered]
        places = self._definitions(self.state.definitions)
        for call in calls:
            self._place(call, places)
        documents = [document for call in calls for document in call.documents]
        events = [event for call in calls for event in call.events]
        if steps := [event for event in events if isinstance(event, Step)]:
            deploys = [(at, call.place.branches) for call in calls for at in call.deploys]
            parts = [part for document in documents for part in document.unmodelled]
            documents = [d._replace(unmodelled=()) if d.unmodelled else d for d in documents]
            replayed, faults = replay(steps, deploys, parts), [*check_order(events)]
            mark_safe_reroutes(replayed.resources, steps, [queue for _, queue in faults])
            pauses = [*unmodelled_pauses(events)]
            documents += [replayed, Document(findings=faults, unmodelled=pauses)]
        texts = load_unread(self.state.texts, self.state.unread.values(), self.file.facts)
        return combine([*documents, *texts])

    def _definitions(self, sources: Mapping[tuple[int, int], tuple[int, int]]) -> _Places:
        span = self.state.texts.span
        return {span(*use): span(*place) for use, place in sources.items()}

    def _place(self, call: Invocation, places: _Places) -> None:
        """Keep this run's resources apart from other runs', and trace values to their files."""
        path = self.file.source.path
        is_elsewhere = call.place.stack[-1].source.path != path
        root = f"{path}#{self.job}" if is_elsewhere or self.job else ""
        own = self._definitions(call.definitions)
        resources: list[Resource] = [each for d in call.documents for each in d.resources]
        resources += (event.resource for event in call.events if isinstance(event, Step))
        for resource in resources:
            explain = resource.origin.explain
            if places:
                explain = partial(_at_definition, own, places, explain)
            resource.origin = resource.origin._replace(root=root, explain=explain)


def _at_definition(
    own: _Places, others: _Places, explain: Callable[[Finding], Finding] | None, finding: Finding
) -> Finding:
    """Point at the line that gives the value, as for the argument of a module."""
    finding = explain(finding) if explain else finding
    source, start, end = use = finding.span
    spans = (use, Span(source, start + 1, end - 1))
    place = next((each[span] for each in (own, others) for span in spans if span in each), None)
    if place is None or any(_SECRET.search(s.source.line_span(s.line).text) for s in (use, place)):
        return finding
    return finding._replace(span=place, related=(Related(use, "used here"), *finding.related))
