"""The few programs whose effect on files and on what is printed is plain to see."""

import re
from itertools import pairwise

from trafficlint.dialects.gcloud.builtins import BUILTINS, Tool, options_in, print_path
from trafficlint.dialects.gcloud.handler_urls import output_origin
from trafficlint.dialects.gcloud.paths import TOP
from trafficlint.dialects.gcloud.state import (
    EXPORTED,
    LINES,
    Binding,
    State,
    file_named,
    unknown_lines,
)
from trafficlint.dialects.gcloud.values import (
    Value,
    ending_line,
    is_spread,
    joined,
    known,
    opening,
    split,
    standing_for,
    steps_for,
    text_of,
)
from trafficlint.syntax.expansion import Piece
from trafficlint.tree import Text, Unknown, digest

# These print nothing, and change nothing that is followed.
SILENT = {*"chmod mkdir rm set shopt sleep touch trap umask unset wait".split()}
# These leave the files that they are given as they are.
READERS = SILENT | {*"cmp diff gcloud git grep gsutil head ls tail trafficlint wc yamllint".split()}
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"'}


def _unescaped(value: Value) -> Value:
    def plain(text: str) -> str:
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), text)

    # With each line end a piece of its own, findings keep their columns.
    pieces = (piece for line in split(value, r"(?<=\\n)|(?<!\\)(?=\\n)") for piece in line)
    return (*(p._replace(text=plain(p.text)) if isinstance(p.text, str) else p for p in pieces),)


def _print(state: State, command: Value, contents: Binding) -> None:
    state.mark_read(contents)
    state.spend(sum(map(steps_for, contents)))
    if len(contents) == 1:
        state.emit(contents[0])
    elif state.stdout is not None:
        state.emit(unknown_lines(command, output_origin(state)))


def _echo(state: State, command: Value, arguments: list[Value]) -> None:
    options = ""
    while arguments and re.fullmatch("-[neE]+", known(arguments[0]) or ""):
        options += opening(arguments.pop(0))
    text = joined(arguments, " ") or standing_for(command, "")
    text = _unescaped(text) if "e" in options else text
    state.emit(text if "n" in options else ending_line(text))


def _printf(state: State, command: Value, arguments: list[Value]) -> None:
    if arguments[1:] and known(arguments[0]) == "-v":
        return state.forget(opening(arguments[1]), state.command_origin())
    if arguments and known(arguments[0]) == "--":
        del arguments[0]
    if state.stdout is None or not arguments:
        return None
    template, *values = arguments
    if re.search("%[^sd]", str(text_of(template))) or any(map(is_spread, values)):
        return _print(state, command, ())
    first, *runs = split(_unescaped(template), "%[sd]")
    pieces: list[Piece] = []
    # The template is used again until the values run out.
    while not pieces or (values and runs):
        state.spend(len(template) + len(runs))
        pieces += first
        for run in runs:
            pieces += (*(values.pop(0) if values else ()), *run)
    return state.emit((*pieces,))


def _cat(state: State, command: Value, arguments: list[Value]) -> None:
    if state.stdout is not None:
        for contents in [state.read(path) for path in arguments] or [state.stdin]:
            _print(state, command, contents)
    elif not arguments and not state.hidden:
        # In a function, it is help text.
        state.offer(state.stdin)


def _tee(state: State, command: Value, arguments: list[Value]) -> None:
    options, paths = options_in(arguments)
    stdout = state.stdout
    for path in paths:
        state.redirect_to(path, appends="a" in options)
        _print(state, command, state.stdin)
    state.stdout = stdout
    if stdout is not None:
        _print(state, command, state.stdin)


def _copy(state: State, command: Value, arguments: list[Value]) -> None:
    _, paths = options_in(arguments)
    if len(paths) == 2:
        state.mark_read(state.written(paths[1]))
        state.set(file_named(paths[1]), state.read(paths[0]))


def _sed(state: State, command: Value, arguments: list[Value]) -> None:
    """Only `s/word/text/`, which is how scripts fill in their own placeholders."""
    arguments = [word for word in arguments if text_of(word)]
    options, operands = options_in(arguments, "e")
    pairs = pairwise(arguments)
    scripts = [script for option, script in pairs if known(option) == "-e"] or operands[:1]
    paths = operands if "e" in options else operands[1:]
    for path in paths or [standing_for(command, "-")]:
        contents = state.read(path)
        state.mark_read(contents)
        for script in scripts:
            edits = (_substituted(state, content, script) for content in contents)
            contents = () if "n" in options else (*filter(None, edits),)
        if "i" in options:
            state.write(
                file_named(path), contents or (unknown_lines(path, state.command_origin()),)
            )
        else:
            _print(state, command, contents)


def _substituted(state: State, content: Value, script: Value) -> Value | None:
    head = opening(script)
    fields = split(script, re.escape(head[1])) if re.match(r"s\W", head) else []
    if content[0].text == EXPORTED or len(fields) != 4 or known(fields[3]) not in ("", "g"):
        return None
    word, replacement = known(fields[1]) or "", text_of(fields[2])
    if not re.fullmatch(r"[\w<>%@ :{}$-]*[\w<>%@}]", word) or re.search(r"[\\&]", str(replacement)):
        return None
    edited = (_depending_on(piece, text_of(script)) for piece in content)
    first, *runs = split((*edited,), re.escape(word))
    # Without `g`, only the first on each line is replaced.
    if not known(fields[3]) and not all("\n" in str(text_of(run)) for run in runs[:-1]):
        return None
    state.spend(len(content) + len(runs) * (len(fields[2]) + len(str(replacement)) // 64))
    pieces = [*first]
    for run in runs:
        place = {"start": pieces[-1].end, "end": max(pieces[-1].end, run[0].start)}
        pieces += (*(Piece(piece.text, **place) for piece in fields[2]), *run)
    return (*pieces,)


def _depending_on(piece: Piece, edit: Text) -> Piece:
    if isinstance(piece.text, Unknown) and piece.text.holes == (LINES,):
        return piece._replace(text=piece.text.depending_on(edit))
    return piece


def _git(state: State, command: Value, arguments: list[Value]) -> None:
    if [*map(known, arguments[-2:])] == ["rev-parse", "--show-toplevel"]:
        print_path(state, command, TOP)
    else:
        run_other(state, command, arguments)


def _forget_files(state: State, command: Value, arguments: list[Value]) -> None:
    """A program may change the files that it is told of."""
    told = " ".join(str(text_of(value)) for value in (*arguments, *state.stdin))
    state.spend(len(state.unread) * (1 + len(told) // 1024) // 16)
    for file in dict.fromkeys(file for file, _ in state.unread.values()):
        as_word = rf"(?<![\w.-]){re.escape(str(file.path))}(?![\w.-])"
        if not isinstance(file.path, int) and re.search(as_word, told):
            earlier = state.get(file) or ()
            state.mark_read(earlier)
            origin = digest(state.command_origin(), state.contents_origin(earlier))
            state.set(file, (unknown_lines(command, origin),))
    for word in arguments:
        if opening(word).endswith((".yaml", ".yml")) and state.project_file(word):
            state.set(file_named(word), (unknown_lines(command, state.command_origin()),))


def run_other(state: State, command: Value, arguments: list[Value]) -> None:
    """Any other program prints something unknown."""
    name = known(command)
    if "import" in map(known, arguments):
        # Some other kind of resource, however much it looks like one of ours.
        state.mark_read(state.stdin)
        for word in arguments:
            state.mark_read(state.written(split(word, "^--[a-z-]+=", 1)[-1]))
    elif name in READERS:
        state.offer(state.stdin)
    else:
        _forget_files(state, command, arguments)
        state.mark_read(state.stdin)
    if name not in SILENT:
        _print(state, command, ())


TOOLS: dict[str | None, Tool] = {
    **BUILTINS,
    "cat": _cat,
    "cp": _copy,
    "echo": _echo,
    # What it would fill in is read as a placeholder.
    "envsubst": lambda state, command, _: _cat(state, command, []),
    "git": _git,
    "gsed": _sed,
    "mv": _copy,
    "printf": _printf,
    "sed": _sed,
    "tee": _tee,
}
