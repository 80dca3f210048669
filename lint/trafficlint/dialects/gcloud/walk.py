"""Walk a script without running it, and hand each command of interest to an observer."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from trafficlint.dialects.gcloud import conditions, tools
from trafficlint.dialects.gcloud.assignments import DECLARERS, assign, assigned_by, declare
from trafficlint.dialects.gcloud.commands import Commands
from trafficlint.dialects.gcloud.flow import Flow
from trafficlint.dialects.gcloud.forks import WAYS_OUT, Arm, Status, do_nothing
from trafficlint.dialects.gcloud.handler_urls import output_origin
from trafficlint.dialects.gcloud.place import Choice, Place, Probe
from trafficlint.dialects.gcloud.state import ARGUMENTS, Binding, State, unknown_lines
from trafficlint.dialects.gcloud.steps import Operation
from trafficlint.dialects.gcloud.values import Value, known, opening, text_of, texts_of, words_in
from trafficlint.source import Span
from trafficlint.syntax.shell import tree
from trafficlint.syntax.shell.tree import Word
from trafficlint.tree import digest

_PREFIXES = ("builtin", "command", "exec", "nohup", "sudo", "time")
_STATUSES: dict[str | None, bool] = {"true": True, ":": True, "false": False}
_SUCCEEDING = ("echo", "printf", "cd")
# These do not run a command that is among their arguments.
_NOT_WRAPPERS = {
    *"bq cd chmod cp curl echo export gcloud gsutil mkdir mv printf rm sleep source touch".split()
}
_ARITHMETIC = re.compile(r"(for\s*)?\(\(")
_STEPS_PER_PROGRAM = 12
_GCLOUD_ON_NEXT_LINE = re.compile(r"\\(?<=[ \t].)(?<!\s--..)\r?\n[ \t]*(?=gcloud\s)")


class Walker(Flow):
    """A subclass follows the commands that run more shell."""

    def __init__(self, state: State, observer: Commands) -> None:
        super().__init__(state)
        self.observer = observer
        self.called: set[str] = set()
        self.running: list[str] = []
        self.traps: list[tuple[list[Value], Place]] = []
        # The command that a wrapper was given, and where; None for where once it has run.
        self.wrapped: tuple[str, Place | None] | None = None
        self.last_test: Sequence[Word] = ()
        # The first word of the current command, and the calls that led to it.
        self.site = Word((), 0, 0)
        self._calls: list[Span] = []

    def follow(self, words: list[Value]) -> bool:
        """Whether the command runs shell, and has been dealt with."""
        return False

    def place(self) -> Place:
        stack = (*self._calls, self.texts.span(self.site.start, self.site.end))
        return Place(self.branches, self.gates, stack, self.choices, self.open_conditions > 0)

    def script(self, block: tree.Block) -> None:
        self.block(block)
        # Whoever sources the script, or names a function as its argument, may call the rest.
        # Callers tend to come last, and they give the earlier functions their arguments.
        self.branches, self.gates = {}, ()
        own = self.texts.source_at(0)
        functions = reversed(self.state.functions.items())
        names = [name for name, each in functions if self.texts.source_at(each.start) is own]
        arms = [partial(self._call_if_unused, name) for name in names]
        self.fork([*arms, do_nothing], Choice("", arms=("", *names)), "functions")
        self.run_traps()

    def run_traps(self) -> None:
        while self.traps:
            self.observe(*self.traps.pop(0))

    def _call_if_unused(self, name: str) -> None:
        if name not in self.called:
            self._call(name, None)
            self.leaving = "exit"

    def command(self, command: tree.Command) -> Status:
        words, state = command.words, self.state
        assignments = [*takewhile(assigned_by, words)]
        words = words[len(assignments) :]
        if not words:
            with self.redirected(command.redirects):
                values = [assign(self.expand, word) for word in assignments]
            self.tested = self.probe = None
            return all(values) or None
        first, *others = words
        head = state.purpose = self.texts.between(first.start, first.end)
        self.probe = None
        if head in _NOT_WRAPPERS and (index := self._swallowed_command(head, words)):
            # One mistake gives one finding, so each command is then read as it was meant.
            self.command(tree.Command([*assignments, *words[:index]], []))
            return self.command(tree.Command(words[index:], command.redirects))
        if head in DECLARERS:
            declare(self.expand, head, others)
            return True
        if head in ("[", "[[", "test"):
            return self._test(head, others)
        if _ARITHMETIC.match(head):
            self.note(self.expand.arithmetic(first.start, first.end))
            self.tested = next(self.numbers)
            return None
        arguments = self.expand.words(words)
        self.site, state.environment = first, []
        if not (assignments or command.redirects):
            return self._run(arguments)
        # Assignments in front of a command last only as long as it does.
        before = {name: state.get(name) for word in assignments if (name := assigned_by(word))}
        passing = before.keys() - state.exported
        with self.redirected(command.redirects):
            for word in assignments:
                assign(self.expand, word)
            state.exported |= passing
            state.environment = [(name, texts_of(state.get(name))) for name in before]
            self.site = first
            status = self._run(arguments)
        state.exported -= passing
        for name, binding in before.items():
            state.set(name, binding)
        return status

    def _swallowed_command(self, program: str, words: list[Word]) -> int | None:
        """The index of a `gcloud` that a stray backslash joins to the command above it."""
        start = words[0].start
        text = self.texts.between(start, words[-1].end)
        joint = _GCLOUD_ON_NEXT_LINE.search(text)
        if joint is None or not self.observer.is_in(text):
            return None
        starts = [word.start - start for word in words]
        # An indented line is meant as a continuation, such as a command to print.
        is_indented = self._column(start + joint.end()) > self._column(start)
        if joint.end() not in starts or (is_indented and program != "gcloud"):
            return None
        backslash = start + joint.start()
        self.site = Word((), backslash, backslash + 1)
        self.observer.observe_swallowed(program, self.state, self.place())
        return starts.index(joint.end())

    def _column(self, offset: int) -> int:
        source, start, _ = self.texts.span(offset, offset)
        return source.position(start)[1]

    def _test(self, head: str, words: list[Word]) -> Status:
        words = words if head == "test" else words[:-1]
        values = [*map(self.expand.whole, words)] if head == "[[" else self.expand.words(words)
        self.tested, self.last_test = ("test", *map(text_of, values)), words
        status = conditions.decide(values)
        is_file_test = len(values) == 2 and known(values[0]) in ("-e", "-f", "-r")
        if is_file_test and self.state.project_file(values[1]):
            return True
        self.note(digest(texts_of(values)))
        if any(known(value) in conditions.COMPARISONS for value in values):
            self.forget_in(words)
        return status

    def _run(self, words: list[Value]) -> Status:
        if not words:
            return True
        state, name = self.state, known(words[0])
        state.command = (words, state.stdin)
        if name in state.functions:
            return None if name in self.running else self._call_with(name, words)
        while name in _PREFIXES and words[1:]:
            words = words[1:]
            name = known(words[0])
        head, *arguments = words
        # `if $FLAG` runs a variable that holds true or false.
        is_switch = not arguments and conditions.certain(head) is None
        self.tested = ("run", text_of(head)) if is_switch else None
        if name in WAYS_OUT:
            return self._leave(name, arguments)
        if name in _STATUSES:
            self.note(digest(name))
            return None if is_switch else _STATUSES[name]
        if self.follow(words):
            self.tested = self.probe = None
            return None
        if name == "trap" and arguments:
            self.traps.append((words_in(arguments[0]), self.place()))
        is_observed = self.observe(words)
        if self.open_conditions and not is_observed and name not in _SUCCEEDING:
            self.note(state.command_origin())
            self.probe = _probe_in(arguments)
        if name in tools.TOOLS:
            tools.TOOLS[name](state, head, arguments)
            return True if name in _SUCCEEDING else None
        if not is_observed:
            state.spend(_STEPS_PER_PROGRAM)
            self.observer.observe_other(words, state, self.place())
            tools.run_other(state, head, arguments)
        elif name not in tools.SILENT and state.stdout is not None:
            state.emit(unknown_lines(head, output_origin(state)))
        return None

    def _leave(self, how: str, arguments: list[Value]) -> Status:
        code = conditions.certain(arguments[0]) if arguments else None
        self.is_failing = how == "exit" and bool(arguments) and code != "0"
        self.note(digest(how, texts_of(arguments)))
        if how == "exit" and not self.open_forks:
            # A template stops until it is filled in. What follows is what it will then do.
            self.forget_in(self.last_test, only_defaults=False)
            self.gates = (*self.gates, "an exit")
        elif how != "return" or self.running or self.open_forks:
            self.leaving = how
        return None if code is None else code == "0"

    def observe(self, words: list[Value], place: Place | None = None) -> bool:
        name = self.observer.recognise(words) if words else None
        if name is None:
            return False
        place = place or self.place()
        if self.wrapped and self.wrapped[0] == name:
            place, self.wrapped = self.wrapped[1], (name, None)
        if place is not None:
            self.seen += 1
            step = self.observer.observe(name, words, self.state, place)
            # The command is compared for itself, so what depends on its success need not be.
            self.note(step.title if step else name)
            if step and step.resource.identity.name:
                is_creation = step.operation is Operation.CREATE
                self.probe = Probe(step.resource.identity.name, if_present=not is_creation)
        return True

    def _call_with(self, name: str, words: list[Value]) -> Status:
        """A wrapper's retries and dry-run switch do not make its command happen twice or never."""
        wrapped = None if self.wrapped else self.observer.recognise(words)
        if wrapped is None or " " not in wrapped:
            return self._call(name, (*words[1:],))
        self.wrapped = (wrapped, self.place())
        self._call(name, (*words[1:],))
        if name in self.optional_functions:
            # This may be the stand-in for a dry run, which only prints the command.
            self.observe(words)
        self.wrapped = self.tested = None
        return None

    def _call(self, name: str, arguments: Binding | None) -> Status:
        """No `arguments` are known for a function that the script leaves to others to call."""
        state = self.state
        self.called.add(name)
        state.hidden.append({})
        state.hide(ARGUMENTS)
        state.set(ARGUMENTS, arguments)
        body = partial(self.statement, state.functions[name].body)
        status = self.within(name, body, is_called=arguments is not None)
        for variable, binding in state.hidden.pop().items():
            state.set(variable, binding)
        return status

    def within(self, name: str, run: Arm, *, is_called: bool = True) -> Status:
        """Run what a `return` ends: a function, or a sourced file."""
        outer, gates, calls, site = self.branches, self.gates, self._calls, self.site
        self._calls = [*self.place().stack] if is_called else calls
        self.running.append(name)
        exits = self.possible_exits
        status = self.until_left(("return",), run)
        self.running.pop()
        self.branches, self._calls, self.site = outer, calls, site
        if exits == self.possible_exits:
            self.gates = gates
        self.leaving = "exit" if self.leaving == "exit" else None
        return status


def _probe_in(arguments: list[Value]) -> Probe | None:
    texts = [known(word) for word in arguments]
    if "describe" not in texts:
        return None
    following = arguments[texts.index("describe") + 1 :]
    names = (text_of(word) for word in following if not opening(word).startswith("-"))
    return next(map(Probe, names), None)
