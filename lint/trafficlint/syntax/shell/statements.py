"""A script's statements, from tree-sitter's nodes."""

import re
from collections.abc import Iterable, Iterator

from trafficlint import limits
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.shell import tree
from trafficlint.syntax.shell.grammar import Heredoc, Syntax, parse
from trafficlint.syntax.shell.tree import Block, Command, Redirection, Statement, Word
from trafficlint.syntax.shell.words import WordReader
from trafficlint.syntax.size import check_size

_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignments")
# What is wrong inside one of these only makes its own value unknown.
_CONTAINED = ("test_command", "expansion", "arithmetic_expansion", "command_substitution")


class NotUnderstoodError(ParseError):
    """The grammar also fails on some valid Bash, so this proves no mistake."""


def read_script(text: str) -> Block:
    return _StatementReader(text).statements


def command_extents(text: str) -> list[tuple[int, int]]:
    """Where each simple command starts and ends, its heredocs included."""
    return sorted(_StatementReader(text).extents)


def _first_error(node: Syntax) -> Syntax | None:
    stack = [node]
    while stack:
        node = stack.pop()
        if node.is_error or node.is_missing:
            return node
        if node.type not in _CONTAINED:
            stack += (child for child in reversed(node.children) if child.has_error)
    return None


def _operands(node: Syntax) -> Iterator[Syntax]:
    """The words and operators of a test, in order."""
    stack = node.children[::-1]
    while stack:
        node = stack.pop()
        if node.type.endswith("_expression"):
            stack += reversed(node.children)
        else:
            yield node


class _StatementReader(WordReader):
    def __init__(self, text: str) -> None:
        check_size(text, limits.SCRIPT_BYTES, limits.SCRIPT_TOKENS, "a script")
        super().__init__(text)
        root, self.heredocs = parse(text)
        self.extents: list[tuple[int, int]] = []
        for heredoc in self.heredocs.values():
            self.check_ended(heredoc)
        if error := _first_error(root):
            raise self.refusal(error)
        self.statements = self.block(root.children)

    def refusal(self, error: Syntax) -> ParseError:
        if error.type in ("fi", "done") and error.parent:
            return ParseError(f"this has no closing `{error.type}`", error.parent.start_byte)
        # An error often takes in the sound statements before it.
        culprit = next((child for child in error.children if not child.is_named), error)
        return NotUnderstoodError("", self.extent(culprit)[0])

    def check_ended(self, heredoc: Heredoc) -> None:
        padded = re.compile(rf"(?m)^[ \t]*+({re.escape(heredoc.delimiter)})[ \t]*+\r?$")
        if heredoc.end == len(self.text) and (line := padded.search(self.text, heredoc.start)):
            message = "this does not end the heredoc, which takes in the rest of the script"
            raise ParseError(message, line.start(1), "remove the space around the delimiter")

    def block(self, nodes: Iterable[Syntax]) -> Block:
        return [self.statement(node) for node in nodes if node.is_named and node.type != "comment"]

    def written(self, node: Syntax, field: str) -> str:
        return self.text[slice(*self.extent(node.children_by_field_name(field)[0]))]

    def statement(self, node: Syntax, redirects: tuple[Syntax, ...] = ()) -> Statement:
        """The grammar hangs the `redirects` of a list's last command on the whole list."""
        self.descend()
        children = [child for child in node.children if child.type != "comment"]
        statement: Statement
        if node.type == "redirected_statement" and children[0].type != "file_redirect":
            statement = self.statement(children[0], (*children[1:], *redirects))
        elif node.type in (*_SIMPLE, "redirected_statement"):
            statement = self.command([*children, *redirects])
        elif node.type == "list":
            statement = self.chain(node, redirects)
        elif node.type == "pipeline":
            last = self.statement(children[-1], redirects)
            statement = tree.Pipeline([*self.block(children[:-1]), last])
        elif node.type == "negated_command":
            statement = tree.Negation(self.statement(children[-1], redirects))
        else:
            statement = self.compound(node, children)
            if redirects:
                statement = tree.Group([statement], self.command(redirects).redirects)
        self.depth -= 1
        return statement

    def command(self, nodes: Iterable[Syntax]) -> Command:
        """A word after a redirection is one more of its targets to the grammar."""
        flat: list[Syntax] = []
        for node in nodes:
            flat += node.children if node.type == "file_redirect" else [node]
        runs: list[tuple[Syntax | None, list[Syntax]]] = [(None, [])]
        for node in flat:
            if node.type.startswith(("<", ">", "&>")):
                runs.append((node, []))
            elif node.type != "file_descriptor":
                runs[-1][1].append(node)
        command = Command([], [])
        for operator, run in runs:
            words = self.words(run)
            if operator and words and not operator.type.endswith("-"):
                command.redirects.append(self.redirect(operator, words.pop(0)))
            command.words.extend(words)
        if places := [*command.words, *(redirect.target for redirect in command.redirects)]:
            self.extents.append((self.extent(flat[0])[0], max(word.end for word in places)))
        return command

    def redirect(self, operator: Syntax, target: Word) -> Redirection:
        start, end = self.extent(operator)
        if start in self.heredocs:
            return Redirection("<<", self.body(self.heredocs[start]))
        if self.text.startswith("<<<", start):
            return Redirection("<<<", target)
        descriptor = operator.prev_sibling
        start = self.extent(descriptor)[0] if descriptor else start
        return Redirection(self.text[start:end].removeprefix("0"), target)

    def chain(self, node: Syntax, redirects: tuple[Syntax, ...]) -> tree.Chain:
        rest: list[tuple[str, Statement]] = []
        while node.type == "list":
            node, operator, right = (child for child in node.children if child.type != "comment")
            rest.append((operator.type, self.statement(right, () if rest else redirects)))
        return tree.Chain(self.statement(node), rest[::-1])

    def compound(self, node: Syntax, children: list[Syntax]) -> Statement:
        field = node.children_by_field_name
        start, end = self.extent(node)
        match node.type:
            case "test_command":
                return Command(self.words(_operands(node)), [])
            case "variable_assignment" | "file_redirect":
                return self.command([node])
            case "function_definition":
                body = self.statement(field("body")[0])
                return tree.Function(self.written(node, "name"), body, start, end)
            case "if_statement":
                others = [n for n in children if n.type in ("elif_clause", "else_clause")]
                return tree.If([self.clause(clause) for clause in (node, *others)])
            case "case_statement":
                items = [child for child in children if child.type == "case_item"]
                return tree.Case(self.words(field("value"))[0], [*map(self.case_item, items)])
            case "for_statement":
                is_listed = children[0].type == "for" and children[2].type == "in"
                values = self.words(field("value")) if is_listed else None
                return tree.For(self.written(node, "variable"), values, self.block(field("body")))
            case "while_statement":
                condition = self.block(field("condition"))
                if children[0].type == "until":
                    condition = [tree.Negation(tree.Group(condition, []))]
                return tree.While(condition, self.block(field("body")), start, end)
            case "c_style_for_statement":
                counter = self.arithmetic(start, self.extent(field("body")[0])[0])
                return tree.While([counter], self.block(field("body")), start, end)
            case "compound_statement" | "subshell" | "do_group" if children[0].type != "((":
                return tree.Group(self.block(children), [], node.type == "subshell")
        return self.arithmetic(start, end)

    def arithmetic(self, start: int, end: int) -> Command:
        """As a command of one opaque word."""
        return Command([Word((tree.Opaque(start, end, True),), start, end)], [])

    def clause(self, node: Syntax) -> tuple[Block, Block]:
        children = [n for n in node.children if n.type not in ("elif_clause", "else_clause")]
        then = next((i for i, child in enumerate(children) if child.type == "then"), 0)
        return self.block(children[:then]), self.block(children[then:])

    def case_item(self, node: Syntax) -> tuple[list[Word], Block]:
        patterns = node.children_by_field_name("value")
        return self.words(patterns), self.block(n for n in node.children if n not in patterns)
