"""Follow a script into the files that it sources, the scripts that it calls, and its strings."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from trafficlint.dialects.gcloud.commands import Commands
from trafficlint.dialects.gcloud.forks import Arm, Status
from trafficlint.dialects.gcloud.handovers import handovers
from trafficlint.dialects.gcloud.mentions import Mentions
from trafficlint.dialects.gcloud.place import Choice
from trafficlint.dialects.gcloud.state import ARGUMENTS, SHIFTS, State
from trafficlint.dialects.gcloud.values import (
    FlatText,
    Value,
    has_text,
    joined,
    known,
    opening,
    plain,
    text_of,
)
from trafficlint.dialects.gcloud.walk import Walker
from trafficlint.limits import SCRIPT_ALTERNATIVES, SCRIPT_CALL_DEPTH, SCRIPT_FILES, keep_within
from trafficlint.source import Source
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.shell import tree
from trafficlint.syntax.shell.statements import read_script
from trafficlint.tree import digest

_SHELLS = ("bash", "dash", "sh", "zsh")
_STEPS_PER_PARSE = 40
# A script's statements, or None if it cannot be read.
Parser = Callable[[Source], tree.Block | None]


class Follower(Walker):
    def __init__(
        self, state: State, observer: Commands, mentions: Mentions, parsed: Parser
    ) -> None:
        super().__init__(state, observer)
        self._mentions = mentions
        self._parse = parsed
        # Each file that was entered, with its statements.
        self.entered: dict[str, tree.Block] = {}
        self.sourced: set[str] = set()
        self._open = [self.texts.source_at(0).path]
        self._open_strings = 0

    def start_as(self, source: Source, arguments: Sequence[Value] | None = None) -> None:
        """Set what a script knows of its own start."""
        name = plain(self.state.paths.name_of(source))
        self.state.set("0", (name,))
        self.state.set("BASH_SOURCE", (name,))
        self.state.set(ARGUMENTS, None if arguments is None else (*arguments,))

    def follow(self, words: list[Value]) -> bool:
        head, *arguments = words
        name = known(head)
        if name in ("source", ".") and arguments:
            self._source(arguments[0], arguments[1:])
        elif name == "eval":
            self._eval(arguments)
        elif not self._run_script(head, arguments):
            # It is not followed, though it may give values to a file that has our commands.
            for source, given in handovers(self.state, words, self._mentions.leads):
                self.observer.observe_handover(source, given, self.state, self.place())
            return False
        return True

    def _run_script(self, head: Value, arguments: list[Value]) -> bool:
        _, slash, program = str(text_of(head)).rpartition("/")
        if program in _SHELLS:
            return self._shell(arguments)
        return bool(slash) and self._call_script(head, arguments)

    def _enter(self, source: Source) -> bool:
        """Whether its statements can be run. They are then in `entered`."""
        if source.path in self._open:
            return False
        if source.path not in self.entered and (block := self._parse(source)) is not None:
            self.state.spend(len(source.text) // 64)
            self.entered[source.path] = tree.moved(block, self.texts.add(source))
            keep_within(SCRIPT_FILES, len(self.entered), "it sources or calls more than", "files")
        return source.path in self.entered

    def _inside(self, source: Source) -> Status:
        keep_within(SCRIPT_CALL_DEPTH, len(self._open), "its scripts nest deeper than", "levels")
        self._open.append(source.path)
        status = self.within(source.path, partial(self.block, self.entered[source.path]))
        self._open.pop()
        return status

    def _source(self, path: Value, arguments: list[Value]) -> None:
        state, origin = self.state, self.state.command_origin()
        state.spend(_STEPS_PER_PARSE)
        written = state.written(path)
        if len(written) == 1 and all(isinstance(piece.text, str) for piece in written[0]):
            if self.run_string(written[0]) is None:
                return
        elif (source := state.project_file(path)) and self._enter(source):
            self._include(source, arguments)
            return

        # A path with a hole may name any file that fits it, or one that is not in the project.
        sources = [] if written else state.files_matching(path)
        if len(sources) > SCRIPT_ALTERNATIVES or not all(map(self._enter, sources)):
            sources = []
        if sources:
            origin = digest(text_of(path))
        arms = [partial(self._include, source, arguments) for source in sources]
        names = [*map(state.paths.name_of, sources)]
        choice = Choice(digest(origin, names), arms=(origin, *names))
        elsewhere = partial(state.forget_variables, origin)
        self.fork([*arms, elsewhere], choice, ("source", text_of(path)))

    def _include(self, source: Source, arguments: list[Value]) -> None:
        state = self.state
        self.sourced.add(source.path)
        outer_name, outer_arguments = state.get("BASH_SOURCE"), state.get(ARGUMENTS)
        state.set("BASH_SOURCE", (plain(state.paths.name_of(source)),))
        if arguments:
            state.set(ARGUMENTS, (*arguments,))
        self._inside(source)
        state.set("BASH_SOURCE", outer_name)
        if arguments:
            state.set(ARGUMENTS, outer_arguments)

    def _eval(self, arguments: list[Value]) -> None:
        state, text = self.state, joined(arguments, " ")
        if not text:
            return
        origin = state.command_origin()
        # What a program prints for eval, or a name that is not known, may set any variable.
        is_open = re.fullmatch(r"\s*(export +)?\w*", opening(text))
        if error := self.run_string(text):
            self.observer.observe_other([text[:1], text], state, self.place())
        if error or (is_open and known(text) is None):
            state.forget_variables(origin)

    def _shell(self, arguments: list[Value]) -> bool:
        """`bash FILE`, `bash -c STRING`, or a script on standard input."""
        options = ""
        while arguments and re.match(r"[-+]", option := opening(arguments[0])):
            options += "" if option.startswith("--") else option
            arguments = arguments[2 if re.fullmatch(r"[-+]\w*o", option) else 1 :]
        if arguments and not re.search("[csn]", options):
            return self._call_script(arguments[0], arguments[1:])
        if "c" in options:
            contents, arguments = arguments[:1], arguments[2:]
        else:
            contents = [*self.state.stdin]
        if "n" in options or len(contents) != 1 or not has_text(contents[0]):
            return False

        def run() -> Status:
            self.state.set(ARGUMENTS, (*arguments,))
            return self.run_string(contents[0]) is None

        return bool(self.as_process(run))

    def _call_script(self, path: Value, arguments: list[Value]) -> bool:
        source = self.state.project_file(path)
        caller = self.texts.source_at(self.site.start)
        if not (source and self._mentions.calls(caller.path, source.path) and self._enter(source)):
            return False

        def run() -> Status:
            self.start_as(source, arguments)
            return self._inside(source)

        self.as_process(run)
        return True

    def as_process(self, run: Arm) -> Status:
        """Another shell sees only the variables that are exported, and has its own functions."""
        state = self.state
        outer = state.functions, state.exported, state.exports_all, state.hidden
        running, traps = self.running, self.traps

        def started() -> Status:
            for name in state.variables():
                if name not in state.exported:
                    state.set(name, None)
            state.set(SHIFTS, None)
            status = run()
            self.run_traps()
            return status

        state.functions = {n: f for n, f in state.functions.items() if n in state.exported}
        state.exported, state.exports_all, state.hidden = {*state.exported}, False, []
        self.running, self.traps = [], []
        status = self.apart(started)
        state.functions, state.exported, state.exports_all, state.hidden = outer
        self.running, self.traps = running, traps
        return status

    def run_string(self, value: Value) -> ParseError | None:
        """Give the error, with its offset among all texts, if it could not be read."""
        string = FlatText(value)
        base = self.texts.add(self.texts.source_at(string.pieces[0].start), string)
        self.state.spend(_STEPS_PER_PARSE + len(string.text) // 16)
        try:
            block = read_script(string.text)
        except ParseError as error:
            error.offset += base
            return error
        self._open_strings += 1
        what = "its `eval` and `sh -c` strings nest past"
        keep_within(SCRIPT_CALL_DEPTH, self._open_strings, what, "levels")
        self.within("", partial(self.block, tree.moved(block, base)))
        self._open_strings -= 1
        return None
