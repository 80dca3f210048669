"""Recognise gcloud, curl and sleep among a script's commands, and record what they do."""

import math
import os
import re

from trafficlint.dialects.dialect import matches
from trafficlint.dialects.document import Document, Unmodelled
from trafficlint.dialects.gcloud import (
    GAP,
    TASK_VERBS,
    any_hint,
    compute,
    compute_refusals,
    curl,
    surface,
    task_creation,
    tasks_commands,
)
from trafficlint.dialects.gcloud.command_line import (
    UNKNOWN_TRACK,
    CommandLine,
    find_gcloud,
    is_printing,
    with_markers_unknown,
)
from trafficlint.dialects.gcloud.conditions import is_default
from trafficlint.dialects.gcloud.invocation import Invocation, property_key
from trafficlint.dialects.gcloud.origins import of_contents, of_word
from trafficlint.dialects.gcloud.place import Place
from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.steps import SWITCHED, Step, Wait
from trafficlint.dialects.gcloud.values import Value, extent, joined, known, opening, split, text_of
from trafficlint.finding import Severity, found
from trafficlint.model.facts import Facts
from trafficlint.rule_ids import RuleId
from trafficlint.source import Source, Span
from trafficlint.syntax.durations import UNIT_SECONDS
from trafficlint.syntax.placeholders import guide_word
from trafficlint.tree import digest, filled

_GROUPS = {(*group.split(),) for group in compute.KIND_OF}
_TASKS = (["tasks", "create-app-engine-task"], ["tasks", "create-http-task"])
_ON_LIVE_TASKS = [["tasks", verb] for verb in TASK_VERBS]
# A bucket is not modelled, but a map that names it needs the command to succeed.
_BUCKET = ["compute", "backend-buckets", "create"]
_READ_ONLY = r"describe|list.*|get-.*|validate|test-iam-permissions"
# Text that holds a command which changes one of our resources.
OUR_COMMANDS = re.compile(
    "(?:{})".format("|".join(GAP.join(group) for group in sorted(_GROUPS)))
    + rf"{GAP}(?!{_READ_ONLY}|export)[a-z]"
    + r"|create-(?:http|app-engine)-task|cloudtasks\.googleapis\.com/v"
)
# A variable holds the verb, and the flags show that it is `create` or `update`.
_EITHER = "create-or-update"
_UNKNOWN_VERB = "..."
_IN_A_STRING = "a command in a string"
_SETTING = "--(max|min|http|routing)-"
_PROPERTIES = ("core/project", "compute/region", "compute/zone")
_STEPS_PER_COMMAND = 50


class Commands:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.calls: list[Invocation] = []
        self._last_end = 0

    def recognise(self, words: list[Value]) -> str | None:
        head = known(words[0]) or ""
        if re.search(r"(?i)sleep|wait|countdown|^read$", head):
            return "sleep"
        if opening(words[0]).startswith("--"):
            return "flag"
        if curl.find_url(words):
            return "curl call"
        if place := find_gcloud(words):
            names = [str(known(word)) for word in words[place.start : place.end][:4]]
            return _command_named(names, words[place.end :])
        return None

    def is_in(self, text: str) -> bool:
        return matches(any_hint(), text.encode(errors="replace"))

    def observe_swallowed(self, backslash: Span, program: str, state: State, place: Place) -> None:
        is_refused = program == "gcloud"
        finding = found(
            backslash,
            f"this backslash joins the gcloud command below to this `{program}` command",
            label="gcloud refuses the joined command" if is_refused else "gcloud is never run",
            help="delete the backslash",
            at_most=Severity.ERROR if is_refused else Severity.WARNING,
            rule=RuleId.INVALID_FLAG,
        )
        line = CommandLine(state, self.facts, [], backslash)
        self.calls.append(call := Invocation("a stray backslash", line, state, place))
        line.findings.append(finding)
        call.leave_unmodelled("it joins two commands")

    def observe_other(self, words: list[Value], state: State, place: Place) -> None:
        """Another program, such as ssh, may be given one of our commands to run."""
        given = (filled(text_of(word), "X") for word in (*words[1:], *state.stdin))
        if not is_printing(words[0]) and any(
            "gcloud" in text and OUR_COMMANDS.search(text) for text in given
        ):
            line = CommandLine(state, self.facts, [], state.texts.span_of(words[0]))
            self.calls.append(call := Invocation(_IN_A_STRING, line, state, place))
            call.leave_unmodelled("it is not followed", state.origin())
            call.documents.append(Document(unknowns=[f"the command at {line.at.location}"]))

    def observe_handover(self, source: Source, given: str, state: State, place: Place) -> None:
        """`given` is a digest of the values that a command gives to that file."""
        line = CommandLine(state, self.facts, [], place.stack[-1])
        name = f"the call of {os.path.basename(source.path)}"
        self.calls.append(call := Invocation(name, line, state, place))
        call.leave_unmodelled("the values that it gives are not followed", given)

    def observe(self, name: str, words: list[Value], state: State, place: Place) -> Step | None:
        """The command's step, if it has one."""
        state.spend(_STEPS_PER_COMMAND)
        head = state.texts.span_of(words[0])
        call = Invocation(name, CommandLine(state, self.facts, [], head), state, place)
        if name == "sleep":
            call.events.append(Wait(_seconds_slept(words), place.branches, head))
        elif name == "flag":
            self._stranded(call, words[0])
        elif url := curl.find_url(words):
            self._curl(call, words, url)
        else:
            call.name, call.line = f"gcloud {name}", self._gcloud_line(call, words, name.split())
            if not call.line.get("--help", "-h"):
                _gcloud(call, name.split())
                _note_defaults(call, words)
                _, self._last_end = extent(words[-1])
                # A broken continuation has its finding, which explains the next line too.
                if any("\\" in each.span.text[:1] for each in call.line.findings):
                    self._last_end = 0
        self.calls.append(call)
        return next((event for event in call.events if isinstance(event, Step)), None)

    def _gcloud_line(self, call: Invocation, words: list[Value], command: list[str]) -> CommandLine:
        place = find_gcloud(words)
        assert place is not None
        end = place.start + len(command)
        (start, _), (_, stop) = extent(words[place.start]), extent(words[end - 1])
        at: Span = call.state.texts.span(start, stop) if 0 < stop - start < 80 else call.line.at
        words = with_markers_unknown(words, call.state.origin)
        words = _with_guide_values(words, self.facts)
        others = [*words[place.program + 1 : place.start], *words[end:]]
        line = CommandLine(call.state, self.facts, others, at)
        names = surface.flags_of(" ".join(command), UNKNOWN_TRACK)
        line.parse(place.start - place.program - 1, names or {})
        if command[-1] == _UNKNOWN_VERB:
            line.extra.append(words[end - 1])
        # A wrapper that is defined elsewhere may choose the release track.
        if not str(text_of(words[place.program])).endswith("gcloud") and not line.track:
            line.track = UNKNOWN_TRACK
        return line

    def _stranded(self, call: Invocation, word: Value) -> None:
        if not self._last_end:
            return
        start = extent(word)[0]
        text = call.state.texts.between(self._last_end - 1, min(start, self._last_end + 400))
        if re.fullmatch(r"""\S["']?[ \t\\]*+(\s*(#[^\n]*+)?\n)++[ \t]*""", text) and (
            self._last_end + len(text) - 1 == start
        ):
            finding = found(
                call.line.at,
                "this flag is not part of the command above it",
                label="the command runs without it, and then this line fails",
                help="end the line above with a backslash, and leave no comment or gap between",
                rule=RuleId.INVALID_FLAG,
            )
            call.documents.append(Document(findings=[(finding, None)]))

    def _curl(self, call: Invocation, words: list[Value], url: Value) -> None:
        state = call.state
        request = curl.read_call(words, url, state)
        call.name = f"curl {request.verb}" if request.verb.isalpha() else "curl"
        line = call.line = CommandLine(state, self.facts, [request.name], state.texts.span_of(url))
        line.operands = [request.name]
        body = of_contents(state, request.body or ()), request.mask and text_of(request.mask)
        line.said = body
        if change := curl.read_change(request, line):
            line.findings += change.findings
            call.record(change.document, change.action, change.mask)
        elif request.verb not in ("GET", "HEAD", "getIamPolicy", "testIamPermissions"):
            call.leave_unmodelled("what it does is not worked out")


def _command_named(names: list[str], following: list[Value]) -> str | None:
    """`names` are the plain words from the group on."""
    if names[:2] in (["app", "deploy"], ["config", "set"], *_TASKS, *_ON_LIVE_TASKS):
        return " ".join(names[:2])
    if names[:3] == _BUCKET:
        return " ".join(_BUCKET)
    if (*names[:2],) not in _GROUPS:
        return None
    if not names[2:]:
        if not following or known(following[0]) or opening(following[0]).startswith("-"):
            return None
        is_setting = names[1] == "queues" and any(re.match(_SETTING, opening(w)) for w in following)
        return " ".join([*names, _EITHER if is_setting else _UNKNOWN_VERB])
    if re.fullmatch(_READ_ONLY, names[2]):
        return None
    has_type = names[1] == "health-checks" and names[2] in ("create", "update")
    return " ".join(names[: 4 if has_type else 3])


def _with_guide_values(words: list[Value], facts: Facts) -> list[Value]:
    """With what `--var` gives for a bare placeholder such as QUEUE_ID."""
    for name in facts.variables:
        if pattern := guide_word(name):
            cut = [split(word, pattern) for word in words]
            if any(len(parts) > 1 for parts in cut):
                words = [joined(parts, facts.variables[name]) for parts in cut]
    return words


def _gcloud(call: Invocation, command: list[str]) -> None:
    if command[0] == "config":
        _configure(call)
    elif command[0] == "app":
        tasks_commands.deploy(call)
    elif "iam-policy" in command[-1]:
        surface.check(call.line, " ".join(command))
        _report(call)
        policy_files = [of_word(call.state, word) for word in call.line.operands[1:]]
        _leave_dormant(call, "IAM is not modelled", policy_files)
    elif (
        command in _ON_LIVE_TASKS
        or command[-1] == _UNKNOWN_VERB
        or not (surface.check(call.line, " ".join(command)) and _read_command(call, command))
    ):
        call.leave_unmodelled("what it does is not worked out")


def _read_command(call: Invocation, command: list[str]) -> bool:
    """Whether what it does is followed."""
    line = call.line
    match command:
        case _ if command in _TASKS:
            task_creation.read_command(call, is_http=command == _TASKS[1])
            _leave_dormant(call, "tasks are not compared")
        case _ if command == _BUCKET:
            compute_refusals.check(line, " ".join(command[1:]))
            _report(call)
            _leave_dormant(call, "a bucket is not modelled")
        case [_, "cmek-config", "update"]:
            tasks_commands.cmek(call)
        case _ if not line.operands:
            return False
        case [_, "queues", "create-app-engine-queue" | "update-app-engine-queue" as verb]:
            tasks_commands.queue(call, verb.partition("-")[0])
        case ["tasks", _, verb] if verb in ("create", "update", _EITHER, *SWITCHED):
            tasks_commands.queue(call, verb)
        case [product, *_]:
            return product != "tasks" and compute.read_command(call, command)
    return True


def _leave_dormant(call: Invocation, reason: str, *more: object) -> None:
    """The command changes none of our resources, so only an edit to it is worth naming."""
    said = digest(call.line.digest(), call.project, more)
    part = Unmodelled(call.title, call.line.at, said, reason, is_dormant=True)
    call.documents.append(Document(unmodelled=[part]))


def _report(call: Invocation) -> None:
    if findings := call.line.findings:
        call.documents.append(Document(findings=[(finding, None) for finding in findings]))


def _note_defaults(call: Invocation, words: list[Value]) -> None:
    """A fallback is taken for the value, though code that is not followed may give another."""
    if call.events and call.state.outside and any(map(is_default, words)):
        key, reason = f"the fallbacks in {call.title}", "code that is not followed may replace them"
        part = Unmodelled(key, call.line.at, call.state.outside, reason)
        call.documents.append(Document(unmodelled=[part]))


def _configure(call: Invocation) -> None:
    if len(call.line.operands) == 2:
        name, value = call.line.operands
        for each in _PROPERTIES:
            if known(name) in (each, each.removeprefix("core/")):
                call.state.set(property_key(each), (value,))


def _seconds_slept(words: list[Value]) -> float:
    times = [re.fullmatch(r"([0-9]+\.?[0-9]*)([smhd]?)", known(word) or "") for word in words[1:]]
    if known(words[0]) != "sleep" or not all(times):
        return math.inf
    return sum(float(time[1]) * UNIT_SECONDS[time[2] or "s"] for time in times if time)
