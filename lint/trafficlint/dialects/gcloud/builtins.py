"""The commands that set a shell's variables, arguments and folder, or work out a path."""

import re
from collections.abc import Callable

from trafficlint.dialects.gcloud.paths import is_anchored, parent_of
from trafficlint.dialects.gcloud.state import ARGUMENTS, FOLDER, State, unknown_lines
from trafficlint.dialects.gcloud.values import (
    Value,
    ending_line,
    is_spread,
    known,
    opening,
    plain,
    standing_for,
    text_of,
    texts_of,
    trimmed,
)
from trafficlint.tree import Text, digest

Tool = Callable[[State, Value, list[Value]], None]
_LAST_FOLDER = "the folder before"


def options_in(arguments: list[Value], valued: str = "") -> tuple[dict[str, Value], list[Value]]:
    """Single-letter options, of which those in `valued` take a value, and the other words."""
    options: dict[str, Value] = {}
    operands = []
    words = iter(arguments)
    for word in words:
        if letters := re.match(r"-([A-Za-z]+)", opening(word)):
            options |= dict.fromkeys(letters[1], word)
            if letters[1][-1] in valued and letters[0] == known(word):
                options[letters[1][-1]] = next(words, word)
        else:
            operands.append(word)
    return options, operands


def _read(state: State, command: Value, arguments: list[Value]) -> None:
    options, operands = options_in(arguments, "adinNptu")
    if "a" in options:
        operands.append(options["a"])
    names = [*map(opening, operands)]
    # A prompt's wording decides nothing.
    how = [text_of(value) for letter, value in options.items() if letter != "p"]
    separators = texts_of(state.get("IFS"))
    for name in names:
        state.forget(name, digest(how, names, separators, state.contents_origin(state.stdin)))
    # `read -d '' NAME <<EOF` takes the whole text.
    if len(state.stdin) == len(names) == 1 and "d" in options and known(options["d"]) == "":
        state.set(names[0], (trimmed(state.stdin[0], "\r\n"),))


def _forget_named(state: State, command: Value, arguments: list[Value]) -> None:
    used = re.findall(r"[A-Za-z_]\w*", " ".join(map(opening, arguments)))
    origin = digest(state.command_origin(), [texts_of(state.lookup(name)) for name in used])
    for word in arguments:
        if name := re.match(r"[A-Za-z_]\w*", opening(word)):
            state.forget(name[0], origin)


def _getopts(state: State, command: Value, arguments: list[Value]) -> None:
    origin = digest(state.command_origin(), texts_of(state.lookup(ARGUMENTS)))
    for name in (*map(opening, arguments[1:2]), "OPTARG"):
        state.forget(name, origin)


def _cd(state: State, command: Value, arguments: list[Value]) -> None:
    path = arguments[-1] if arguments else standing_for(command, "~")
    folder = state.get(_LAST_FOLDER) if known(path) == "-" else (plain(state.absolute(path)),)
    state.set(_LAST_FOLDER, state.get(FOLDER))
    state.set(FOLDER, folder)


def _popd(state: State, command: Value, arguments: list[Value]) -> None:
    state.set(FOLDER, state.get(_LAST_FOLDER))


def print_path(state: State, command: Value, path: Text | None) -> None:
    if path is None:
        state.emit(unknown_lines(command, state.command_origin()))
    else:
        state.emit(ending_line(standing_for(command, path)))


def _pwd(state: State, command: Value, arguments: list[Value]) -> None:
    print_path(state, command, state.folder)


def _dirname(state: State, command: Value, arguments: list[Value]) -> None:
    print_path(state, command, parent_of(text_of(arguments[-1])) if arguments else None)


def _realpath(state: State, command: Value, arguments: list[Value]) -> None:
    path = state.absolute(arguments[-1]) if arguments else ""
    print_path(state, command, path if is_anchored(path) else None)


def _shift(state: State, command: Value, arguments: list[Value]) -> None:
    items = state.get(ARGUMENTS)
    amount = text_of(arguments[0]) if arguments else "1"
    count = int(str(amount)) if re.fullmatch("[0-9]{1,4}", str(amount)) else None
    if items is None or count is None or any(map(is_spread, items[:count])):
        state.forget_arguments(amount)
    elif count <= len(items):
        state.set(ARGUMENTS, items[count:])


def _set(state: State, command: Value, arguments: list[Value]) -> None:
    first = opening(arguments[0]) if arguments else "-"
    if first == "--":
        state.set(ARGUMENTS, (*arguments[1:],))
    elif not first.startswith(("-", "+")):
        state.set(ARGUMENTS, (*arguments,))
    elif "a" in first or "allexport" in map(known, arguments):
        state.exports_all = first.startswith("-")


def _unset(state: State, command: Value, arguments: list[Value]) -> None:
    for name in arguments:
        state.set(opening(name).partition("[")[0], None)


BUILTINS: dict[str | None, Tool] = {
    "cd": _cd,
    "dirname": _dirname,
    "getopts": _getopts,
    "let": _forget_named,
    "mapfile": _forget_named,
    "popd": _popd,
    "pushd": _cd,
    "pwd": _pwd,
    "read": _read,
    "readarray": _forget_named,
    "readlink": _realpath,
    "realpath": _realpath,
    "set": _set,
    "shift": _shift,
    "unset": _unset,
}
