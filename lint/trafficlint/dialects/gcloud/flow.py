"""Follow a script's control flow. Where a condition is not known, every arm is taken in turn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from itertools import groupby

from trafficlint.dialects.gcloud.conditions import certain, is_default, negation
from trafficlint.dialects.gcloud.expand import Expander
from trafficlint.dialects.gcloud.forks import Arm, Forks, Status, do_nothing
from trafficlint.dialects.gcloud.place import Choice, Probe
from trafficlint.dialects.gcloud.state import ARGUMENTS, Binding, File, State
from trafficlint.dialects.gcloud.values import (
    Value,
    ending_line,
    joined,
    known,
    opening,
    plain,
    split,
    text_of,
    texts_of,
)
from trafficlint.limits import NESTING_DEPTH, keep_within
from trafficlint.syntax.shell import tree
from trafficlint.syntax.shell.tree import Parameter, Redirection, Word
from trafficlint.tree import digest, filled


class Flow(Forks):
    """A subclass gives simple commands their meaning."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.texts = state.texts
        self.expand = Expander(state, self._output_of)
        # What the latest command tested, or None if it was no test.
        self.tested: object = None
        self.probe: Probe | None = None
        # The functions that only some runs define.
        self.optional_functions: set[str] = set()
        self._depth = 0

    def command(self, command: tree.Command) -> Status:
        raise NotImplementedError

    def block(self, block: Sequence[tree.Statement]) -> Status:
        status: Status = True
        for statement in block:
            if self.leaving:
                break
            status = self.statement(statement)
        return status

    def statement(self, statement: tree.Statement) -> Status:
        self.state.spend(3)
        self._depth += 1
        keep_within(NESTING_DEPTH, self._depth, "its functions nest deeper than", "levels")
        status = self._dispatch(statement)
        self._depth -= 1
        return status

    def _dispatch(self, statement: tree.Statement) -> Status:
        match statement:
            case tree.Command():
                return self.command(statement)
            case tree.Pipeline(stages):
                self._pipeline(stages)
            case tree.Chain():
                return self._chain(statement)
            case tree.Negation(inner):
                status = self.statement(inner)
                self.tested = self.tested and ("!", self.tested)
                self.probe = self.probe and Probe(self.probe.name, not self.probe.if_present)
                self.note("!")
                return negation(status)
            case tree.Group(body, redirects, is_subshell):
                with self.redirected(redirects):
                    return self._subshell(body) if is_subshell else self.block(body)
            case tree.If(clauses):
                return self._if(clauses)
            case tree.Case():
                return self._case(statement)
            case tree.For():
                self.until_left(("break",), partial(self._for, statement))
            case tree.While(condition, body, start, end):
                # One pass stands for all, so it must not depend on which arguments are left.
                if "shift" in self.texts.between(start, end):
                    self.state.forget_arguments("a loop")
                self._maybe_loop(body, condition)
            case tree.Function(name):
                self.state.functions[name] = statement
                if self.branches:
                    self.optional_functions.add(name)
        return None

    def _condition(self, block: Sequence[tree.Statement]) -> tuple[Status, str]:
        return self._traced(partial(self.block, block))

    def _traced(self, run: Arm) -> tuple[Status, str]:
        """Its status, and a digest of all that it ran."""
        start, self.probe = len(self.trace), None
        self.open_conditions += 1
        status = run()
        self.open_conditions -= 1
        origin = digest(self.trace[start:]) if status is None else str(status)
        del self.trace[start:]
        self.note(origin)
        return status, origin

    def _if(self, clauses: list[tuple[tree.Block, tree.Block]]) -> Status:
        arms: list[Arm] = []
        tests, asked = [], []
        choice = Choice("")
        for condition, body in clauses:
            status, origin = self._condition(condition)
            if status is not False:
                arms.append(partial(self.block, body))
            if status:
                break
            if status is None:
                tests.append(self.tested)
                asked.append(origin)
                choice = Choice(digest(asked)) if asked[1:] else Choice(origin, self.probe)
        else:
            arms.append(do_nothing)
        return self.fork(arms, choice, (*tests,) if all(tests) else None)

    def _chain(self, chain: tree.Chain) -> Status:
        status, origin = self._condition([chain.first])
        # Statements behind one operator, each run with the status that it needs. The next is last.
        links = groupby(chain.rest, lambda link: link[0] == "&&")
        runs = [(wanted, [statement for _, statement in run]) for wanted, run in links][::-1]
        while runs and not self.leaving:
            wanted, run = runs.pop()
            if status is None:
                # In `a && b || c`, c is the alternative to b.
                other = runs.pop()[1] if wanted and runs else []
                step: Arm = partial(self._either, run, other, wanted, Choice(origin, self.probe))
            elif status is wanted:
                step = partial(self._links, run, wanted, None)
            else:
                continue
            if not runs:
                return step()
            status, latest = self._traced(step)
            origin = digest(origin, latest)
        return status

    def _either(self, run: tree.Block, other: tree.Block, wanted: bool, choice: Choice) -> None:
        """`run` if the latest command had the `wanted` status, and else `other`."""
        # With something after it, the run's last statement counts among the conditions of `other`.
        run = [*run, tree.Group([], [])] if other else run
        success, failure = (run, other) if wanted else (other, run)
        further: list[str] = []
        arms = [
            partial(self._links, success, True, further),
            partial(self._links, failure, False, further),
        ]
        self.fork(arms, choice, self.tested and (self.tested,), further=further)
        self.tested = self.tested and next(self.numbers)
        self.probe = None

    def _links(self, run: tree.Block, wanted: bool, further: list[str] | None) -> Status:
        """Statements that each run only while the status is the `wanted` one.

        Within a fork, `further` takes the digests of their conditions. Otherwise they fork.
        """
        status: Status = wanted
        gates, origin = self.gates, ""
        self.gates = own_gates = (*gates, *(further or ()))
        for index, statement in enumerate(run):
            if self.leaving or status is (not wanted):
                break
            if status is None and further is None:
                operator, further = "&&" if wanted else "||", []
                rest = partial(self._links, run[index:], wanted, further)
                key = self.tested and (operator, self.tested)
                choice = Choice(digest(operator, origin), self.probe if wanted else None)
                return self.fork([rest, do_nothing], choice, key, further=further)
            if index == len(run) - 1:
                status = self.statement(statement)
                break
            seen = self.seen
            status, origin = self._condition([statement])
            # One of our own commands is compared for itself.
            if status is None and further is not None and seen == self.seen:
                further.append(origin)
                self.gates, own_gates = (*self.gates, origin), (*own_gates, origin)
        # These conditions bear on what follows only if the run may leave from here.
        if self.gates == own_gates and not self.leaving:
            self.gates = gates
        return status

    def _case(self, case: tree.Case) -> Status:
        value = self.expand.whole(case.subject)
        subject, asked = certain(value), [text_of(value)]
        arms: list[Arm] = []
        if is_default(value):
            self.forget_in([case.subject])
        for patterns, body in case.clauses:
            values = [*map(self.expand.whole, patterns)]
            answers = [_matches(subject, pattern) for pattern in values]
            if any(answers) or None in answers:
                arms.append(partial(self.block, body))
                asked.append(digest(texts_of(values)))
            if any(answers):
                break
        else:
            arms.append(do_nothing)
        return self.fork(arms, Choice(digest(asked), arms=(*asked,)), ("case", next(self.numbers)))

    def forget_in(self, words: Sequence[Word], *, only_defaults: bool = True) -> None:
        """A script that tests a default expects other values too, so it is no longer assumed."""
        parts = (part for word in words for part in word.parts)
        for name in (part.name for part in parts if isinstance(part, Parameter)):
            items = self.state.get(name)
            if name != ARGUMENTS and items and (not only_defaults or is_default(items[0])):
                self.state.blur(name)

    def _for(self, loop: tree.For) -> None:
        name, state = loop.variable, self.state
        state.purpose = name
        values = [None] if loop.values is None else self.expand.words(loop.values)
        outer, gates = self.branches, self.gates
        for value in values:
            if value and "*" not in filled(text_of(value), "*"):
                state.set(name, (value,))
                self.until_left(("continue",), partial(self.block, loop.body))
            else:
                arguments = texts_of(state.lookup(ARGUMENTS))
                origin = digest(state.word_origin(value) if value else arguments)
                item = state.unknown_value(name, origin)
                # What is around a wildcard stays, so that the files which it may name are known.
                around = split(value, r"\*") if value and name not in state.given else []
                state.set(name, (joined(around, text_of(item)) if len(around) == 2 else item,))
                self._maybe_loop(loop.body, origin=origin)
            self.branches, self.gates = outer, gates
            if self.leaving:
                break

    def _maybe_loop(
        self, body: tree.Block, condition: Sequence[tree.Statement] = (), origin: str = ""
    ) -> None:
        """One pass stands for any number."""
        state, outer, gates = self.state, self.branches, self.gates
        around, self._loop_choices = self._loop_choices, [origin]

        def one_pass() -> Status:
            self._loop_choices.append(self._condition(condition)[1])
            return self.until_left(("break", "continue"), partial(self.block, body))

        state.loops.append((len(state.layers), set()))
        self.fork([one_pass, do_nothing], Choice(origin), is_loop=True)
        state.loops.pop()
        self.branches, self.gates, self._loop_choices = outer, gates, around

    def _subshell(self, block: tree.Block) -> Status:
        return self.apart(partial(self.block, block))

    def _output_of(self, block: tree.Block) -> Binding:
        state, stdout = self.state, self.state.stdout
        pipe = state.stdout = File(next(self.numbers))
        state.set(pipe, (plain(""),))
        self._subshell(block)
        state.stdout = stdout
        return state.layers[-1].pop(pipe) or ()

    def _pipeline(self, stages: tree.Block) -> None:
        stdin = self.state.stdin
        for stage in stages[:-1]:
            self.state.stdin = self._output_of([stage])
        self._subshell(stages[-1:])
        self.probe = None
        self.state.stdin = stdin

    @contextmanager
    def redirected(self, redirects: list[Redirection]) -> Iterator[None]:
        state = self.state
        stdin, stdout = state.stdin, state.stdout
        for redirect in redirects:
            operator, target = redirect.operator, self.expand.whole(redirect.target)
            if operator.startswith("<<"):
                state.stdin = (ending_line(target) if operator == "<<<" else target,)
            elif operator == "<":
                state.stdin = state.read(target)
            elif operator.lstrip("1&") in (">", ">>", ">|", ">&"):
                if operator.endswith("&") or opening(target).startswith("/dev/"):
                    state.stdout = None
                else:
                    state.redirect_to(target, appends=operator.endswith(">>"))
        yield
        state.stdin, state.stdout = stdin, stdout


def _matches(subject: str | None, pattern: Value) -> bool | None:
    """Whether a `case` takes this pattern. None if only a run could tell."""
    text = known(pattern)
    if text == "*":
        return True
    if subject is None or text is None or "(" in text or "[:" in text:
        return None
    return fnmatchcase(subject, text.replace("[^", "[!"))
