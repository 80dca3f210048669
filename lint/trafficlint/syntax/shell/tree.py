"""A shell script's statements and words, with their places."""

from typing import Any, NamedTuple, TypeAlias


class Literal(NamedTuple):
    text: str
    start: int
    end: int
    quoted: bool = True


class Parameter(NamedTuple):
    """`${name[subscript]<operator>operand}`."""

    name: str
    start: int
    end: int
    quoted: bool
    subscript: str | None = None
    operator: str = ""
    operand: "tuple[Part, ...]" = ()


class Substitution(NamedTuple):
    """The output of commands, or with `is_file`, the file `<(...)` that holds it."""

    body: "Block"
    start: int
    end: int
    quoted: bool
    is_file: bool


class Opaque(NamedTuple):
    """An expansion that is not followed, such as arithmetic."""

    start: int
    end: int
    quoted: bool


Part: TypeAlias = Literal | Parameter | Substitution | Opaque


class Word(NamedTuple):
    """`items` are those of `name=(...)`."""

    parts: tuple[Part, ...]
    start: int
    end: int
    items: "tuple[Word, ...] | None" = None


class Redirection(NamedTuple):
    """The `target` of a heredoc is its body."""

    operator: str
    target: Word


class Command(NamedTuple):
    words: list[Word]
    redirects: list[Redirection]


class Pipeline(NamedTuple):
    stages: "Block"


class Chain(NamedTuple):
    """Statements joined by `&&` and `||`."""

    first: "Statement"
    rest: "list[tuple[str, Statement]]"


class Negation(NamedTuple):
    statement: "Statement"


class Group(NamedTuple):
    """Braces, a subshell, or the redirections of any compound statement."""

    body: "Block"
    redirects: list[Redirection]
    is_subshell: bool = False


class If(NamedTuple):
    """An `else` is a clause with no condition."""

    clauses: "list[tuple[Block, Block]]"


class Case(NamedTuple):
    subject: Word
    clauses: "list[tuple[list[Word], Block]]"


class For(NamedTuple):
    """Without `in`, or in a `select`, `values` is None."""

    variable: str
    values: list[Word] | None
    body: "Block"


class While(NamedTuple):
    condition: "Block"
    body: "Block"
    start: int
    end: int


class Function(NamedTuple):
    name: str
    body: "Statement"
    start: int
    end: int


Statement: TypeAlias = (
    Command | Pipeline | Chain | Negation | Group | If | Case | For | While | Function
)
Block: TypeAlias = list[Statement]


def moved(node: Any, distance: int) -> Any:
    """A copy of any part of a tree, with every offset higher by `distance`."""
    if not isinstance(node, tuple | list):
        return node
    children = [moved(child, distance) for child in node]
    if type(node) in (tuple, list):
        return type(node)(children)
    copy: Any = type(node)(*children)
    if hasattr(copy, "start"):
        return copy._replace(start=copy.start + distance, end=copy.end + distance)
    return copy
