"""Recognise gcloud, curl and sleep among a script's commands, and record what they do."""

import math
import os
import re

from trafficlint.dialects.dialect import matches
from trafficlint.dialects.document import Document, Unmodelled, broken
from trafficlint.dialects.gcloud import (
    CREATE_OR_UPDATE,
    GAP,
    KIND_OF,
    TASK_VERBS,
    any_hint,
    surface,
    tasks_commands,
)
from trafficlint.dialects.gcloud.arguments import GcloudWords, find_gcloud, is_printing
from trafficlint.dialects.gcloud.command_line import UNKNOWN_TRACK, CommandLine
from trafficlint.dialects.gcloud.conditions import is_default
from trafficlint.dialects.gcloud.invocation import Invocation, property_key
from trafficlint.dialects.gcloud.place import Place
from trafficlint.dialects.gcloud.state import State
from trafficlint.dialects.gcloud.steps import SWITCHED, Step, Wait
from trafficlint.dialects.gcloud.values import Value, extent, joined, known, opening, split, text_of
from trafficlint.finding import Severity, found
from trafficlint.model.facts import Facts
from trafficlint.rule_ids import RuleId
from trafficlint.source import Source, Span
from trafficlint.syntax.durations import UNIT_SECONDS
from trafficlint.tree import Unknown, filled

_PRODUCTS = ("app", "compute", "config", "network-services", "tasks")
_NEW_TASKS = ("tasks create-app-engine-task", "tasks create-http-task")
_ON_LIVE_TASKS = [f"tasks {verb}" for verb in TASK_VERBS]
# A bucket is not modelled, but a map that names it needs the command to succeed.
_NEW_BUCKET = "compute backend-buckets create"
_OUTSIDE_GROUPS = ("app deploy", "config set", _NEW_BUCKET, *_NEW_TASKS, *_ON_LIVE_TASKS)
_READ_ONLY = r"describe|list.*|get-.*|validate|test-iam-permissions"
# Text that holds a command which changes one of our resources.
OUR_COMMANDS = (
    "(?:{})".format("|".join(GAP.join(group.split()) for group in KIND_OF))
    + rf"{GAP}(?!{_READ_ONLY}|export)[a-z]"
    + r"|create-(?:http|app-engine)-task|cloudtasks\.googleapis\.com/v"
)
_UNKNOWN_VERB = "..."
_QUEUE_FLAG = "--(max|min|http|routing)-"
_QUEUE_VERBS = ("create", "update", CREATE_OR_UPDATE, *SWITCHED)
_PROPERTIES = ("core/project", "compute/region", "compute/zone")
_STEPS_PER_COMMAND = 50
_WAITING = re.compile(r"(?i)sleep|wait|countdown|^read$")


class Commands:
    """The observer of a run, which gathers its calls."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.calls: list[Invocation] = []
        # Where the latest gcloud command ends, if a flag on the next line may be meant for it.
        self._last_end = 0
        # What `recognise` found last, for `observe` to go on with.
        self._gcloud: GcloudWords | None = None

    def recognise(self, words: list[Value]) -> str | None:
        if _WAITING.search(known(words[0]) or ""):
            return "sleep"
        if opening(words[0]).startswith("--"):
            return "flag"
        if _tasks_api_url(words):
            return "curl call"
        self._gcloud = find_gcloud(words, _PRODUCTS)
        return _command_in(self._gcloud) if self._gcloud else None

    def _call(self, name: str, at: Span, state: State, place: Place) -> Invocation:
        """Record a call that has no flags."""
        self.calls.append(Invocation(name, CommandLine(state, self.facts, at), place))
        return self.calls[-1]

    def is_in(self, text: str) -> bool:
        return matches(any_hint(), text.encode(errors="replace"))

    def observe_swallowed(self, program: str, state: State, place: Place) -> None:
        backslash, is_refused = place.stack[-1], program == "gcloud"
        finding = found(
            backslash,
            f"this backslash joins the gcloud command below to this `{program}` command",
            label="gcloud refuses the joined command" if is_refused else "gcloud is never run",
            help="delete the backslash",
            at_most=Severity.ERROR if is_refused else Severity.WARNING,
            rule=RuleId.INVALID_FLAG,
        )
        call = self._call("a stray backslash", backslash, state, place)
        call.line.findings.append(finding)
        call.leave_unmodelled("it joins two commands")

    def observe_other(self, words: list[Value], state: State, place: Place) -> None:
        """Another program, such as ssh, may be given one of our commands to run."""
        given = (filled(text_of(word), "X") for word in (*words[1:], *state.stdin))
        has_ours = any("gcloud" in text and re.search(OUR_COMMANDS, text) for text in given)
        if has_ours and not is_printing(words[0]):
            at = state.texts.span_of(words[0])
            call = self._call("a command in a string", at, state, place)
            call.leave_unmodelled("it is not followed", state.command_origin())
            call.documents.append(Document(unknowns=[f"the command at {at.location}"]))

    def observe_handover(self, source: Source, given: str, state: State, place: Place) -> None:
        """`given` is a digest of the values that a command gives to that file."""
        name = f"the call of {os.path.basename(source.path)}"
        call = self._call(name, place.stack[-1], state, place)
        call.leave_unmodelled("the values that it gives are not followed", given)

    def observe(self, name: str, words: list[Value], state: State, place: Place) -> Step | None:
        """The command's step, if it has one."""
        state.spend(_STEPS_PER_COMMAND)
        if name == "sleep":
            call = self._call(name, state.texts.span_of(words[0]), state, place)
            call.events.append(Wait(_seconds_slept(words), place.branches))
        elif name == "flag":
            call = self._call(name, state.texts.span_of(words[0]), state, place)
            self._stranded(call, words[0])
        elif name == "curl call" and (url := _tasks_api_url(words)):
            from trafficlint.dialects.gcloud import curl

            call = self._call(name, state.texts.span_of(url), state, place)
            curl.read_command(call, words, url)
        else:
            call = Invocation(f"gcloud {name}", self._line(name, words, state), place)
            self.calls.append(call)
            if not call.line.get("--help", "-h"):
                _read_gcloud(call, name)
                _note_defaults(call, words)
                # A broken continuation has its finding, which explains the next line too.
                is_broken = any(each.span.text.startswith("\\") for each in call.line.findings)
                self._last_end = 0 if is_broken else extent(words[-1])[1]
        return next((event for event in call.events if isinstance(event, Step)), None)

    def _line(self, command: str, words: list[Value], state: State) -> CommandLine:
        gcloud = self._gcloud
        assert gcloud is not None
        words = _with_markers_unknown(words, state)
        flags = surface.flags_of(command, UNKNOWN_TRACK) or {}
        line = gcloud._replace(words=words).parsed(command, flags, state, self.facts)
        if command.endswith(_UNKNOWN_VERB):
            line.extra.append(words[gcloud.start + len(gcloud.names)])
        # A wrapper that is defined elsewhere may choose the release track.
        if not str(text_of(words[gcloud.program])).endswith("gcloud") and not line.track:
            line.track = UNKNOWN_TRACK
        return line

    def _stranded(self, call: Invocation, word: Value) -> None:
        if not self._last_end:
            return
        start = extent(word)[0]
        text = call.state.texts.between(self._last_end - 1, min(start, self._last_end + 400))
        is_next = re.fullmatch(r"""\S["']?[ \t\\]*+(\s*(#[^\n]*+)?\n)++[ \t]*""", text)
        if is_next and self._last_end + len(text) - 1 == start:
            finding = found(
                call.line.at,
                "this flag is not part of the command above it",
                label="the command runs without it, and then this line fails",
                help="end the line above with a backslash, and leave no comment or gap between",
                rule=RuleId.INVALID_FLAG,
            )
            call.documents.append(broken(finding))


def _tasks_api_url(words: list[Value]) -> Value | None:
    """The URL, if this is curl and it names a queue or a CMEK configuration."""
    if not any(opening(word).rpartition("/")[2] == "curl" for word in words[:4]):
        return None
    for word in words:
        shown = filled(text_of(word), "X")
        start = opening(word).removeprefix("--url=")
        is_api = "cloudtasks.googleapis.com/" in start or (not start and "/locations/" in shown)
        is_ours = re.search(r"/(queues(/[^/?]+)?|cmekConfig)(\?|$)", shown)
        if is_api and is_ours and not re.search(r"\s", shown):
            return word
    return None


def _command_in(gcloud: GcloudWords) -> str | None:
    """Its name, if it may change one of our resources."""
    names, following = gcloud.names, gcloud.words[gcloud.start + len(gcloud.names) :]
    group = " ".join(names[:2])
    if group not in KIND_OF:
        return gcloud.command_among(_OUTSIDE_GROUPS)
    if len(names) == 2:
        if not following or known(following[0]) or opening(following[0]).startswith("-"):
            return None
        has_queue_flag = any(re.match(_QUEUE_FLAG, opening(word)) for word in following)
        is_setting = names[1] == "queues" and has_queue_flag
        return f"{group} {CREATE_OR_UPDATE if is_setting else _UNKNOWN_VERB}"
    if re.fullmatch(_READ_ONLY, names[2]):
        return None
    has_type = names[1] == "health-checks" and names[2] in ("create", "update")
    return " ".join(names[: 4 if has_type else 3])


def _with_markers_unknown(words: list[Value], state: State) -> list[Value]:
    """xargs and its like put each line of their input in place of a marker such as `{}`."""
    if known(words[0]) not in ("xargs", "parallel", "find"):
        return words
    chosen = re.search(r" -I ?(\S+)", " ".join(map(opening, words)))
    marker = re.escape(chosen[1]) if chosen else r"\{\d*\}"
    line = Unknown.named("a line of input", origin=state.command_origin())
    return [joined(split(word, marker), line) for word in words]


def _read_gcloud(call: Invocation, command: str) -> None:
    line = call.line
    if command == "config set":
        _configure(call)
    elif command == "app deploy":
        tasks_commands.deploy(call)
    elif "iam-policy" in command:
        surface.check(line, command)
        policy_files = [call.state.word_origin(word) for word in line.operands[1:]]
        call.report_findings()
        call.leave_dormant("IAM is not modelled", policy_files)
    else:
        is_listed = command not in _ON_LIVE_TASKS and not command.endswith(_UNKNOWN_VERB)
        if not (is_listed and surface.check(line, command) and _read_change(call, command)):
            call.leave_unmodelled("what it does is not worked out")


def _read_change(call: Invocation, command: str) -> bool:
    """Whether what it does is followed. Most scripts need only one of these modules."""
    product, *_, verb = command.split()
    if command in _NEW_TASKS:
        from trafficlint.dialects.gcloud import task_creation

        task_creation.read_command(call, is_http=verb == "create-http-task")
    elif command == _NEW_BUCKET:
        from trafficlint.dialects.gcloud import compute_refusals

        compute_refusals.check(call.line, command.removeprefix("compute "))
        call.report_findings()
        call.leave_dormant("a bucket is not modelled")
    elif command == "tasks cmek-config update":
        tasks_commands.cmek(call)
    elif not call.line.operands:
        return False
    elif product != "tasks":
        from trafficlint.dialects.gcloud import compute

        return compute.read_command(call, command.split())
    elif (verb := verb.removesuffix("-app-engine-queue")) in _QUEUE_VERBS:
        tasks_commands.queue(call, verb)
    else:
        return False
    return True


def _note_defaults(call: Invocation, words: list[Value]) -> None:
    """A fallback is taken for the value, though code that is not followed may give another."""
    if call.events and call.state.outside and any(map(is_default, words)):
        key, reason = f"the fallbacks in {call.title}", "code that is not followed may replace them"
        call.note(Unmodelled(key, call.line.at, call.state.outside, reason))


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
