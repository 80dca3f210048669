"""A command and its flags, declared once as the parameters of a function.

Importing typer takes a third of a short run. So a well-formed command line is parsed here, and
typer gets the rest: help, completion and every usage error.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import Any, Literal, NamedTuple, get_args, get_origin

COMMANDS = ("check", "dry-run", "test", "diff", "convert", "rules", "lsp")


# The type of a flag that may be repeated.
Words = list[str] | None


class CliParameter(NamedTuple):
    """A flag, or the words that are not flags. `name` and `type` come from its function."""

    help: str
    metavar: str | None = None
    # Its spellings, split at spaces, if they do not follow from its name.
    names: str = ""
    default: object = None
    complete: Callable[[], object] | None = None
    is_argument: bool = False
    name: str = ""
    type: Any = None

    @property
    def flags(self) -> list[str]:
        return self.names.split() or [f"--{self.name.replace('_', '-')}"]

    @property
    def value_type(self) -> Any:
        """The type without its `| None`."""
        members = get_args(self.type)
        return members[0] if type(None) in members else self.type

    def spellings(self) -> Iterator[tuple[str, bool]]:
        """Each way to write the flag, and whether it turns a switch on."""
        for names in self.flags:
            on, _, off = names.partition("/")
            yield on, True
            if off:
                yield off, False

    def convert(self, word: str, earlier: Any) -> object:
        """The value once `word` is given. A ValueError if it does not fit."""
        wanted = self.value_type
        if get_origin(wanted) is list:
            # In place, since a hook may name thousands of files.
            items = earlier or []
            items.append(word)
            return items
        if get_origin(wanted) is not Literal:
            return wanted(word)
        if word not in get_args(wanted):
            raise ValueError(word)
        return word


def option(help: str, **details: Any) -> Any:
    """The default of a command's parameter, which declares its flag."""
    return CliParameter(help, **details)


switch = partial(option, default=False)
argument = partial(option, is_argument=True)


class Subcommand:
    """The function `command` of the module named after it. It returns the exit code.

    Its parameter `options: Annotated[Options, shared]` stands for the flags of the function
    `shared`, and gets what that returns.
    """

    def __init__(self, name: str) -> None:
        module = import_module(f"{__package__}.{name.replace('-', '_')}")
        self.function: Callable[..., int] = module.command
        hints = self.function.__annotations__
        self._shared = get_args(hints["options"])[1] if "options" in hints else None
        self.parameters = _parameters(self.function)
        if self._shared:
            self.parameters += _parameters(self._shared)

    def run(self, values: dict[str, Any]) -> int:
        if self._shared:
            shared = {each.name: values.pop(each.name) for each in _parameters(self._shared)}
            values["options"] = self._shared(**shared)
        return self.function(**values)

    def parse(self, words: Sequence[str]) -> dict[str, Any] | None:
        """Every parameter's value, or None if typer has to look at these words."""
        values = {parameter.name: parameter.default for parameter in self.parameters}
        try:
            for parameter, given in self._given(iter(words)):
                if not isinstance(given, bool):
                    given = parameter.convert(given, values[parameter.name])
                values[parameter.name] = given
        except ValueError:
            return None
        return values

    def _given(self, words: Iterator[str]) -> Iterator[tuple[CliParameter, Any]]:
        flags = {
            spelling: (parameter, is_on)
            for parameter in self.parameters
            if not parameter.is_argument
            for spelling, is_on in parameter.spellings()
        }
        others: list[str] = []
        for word in words:
            if word == "--":
                others += words
                break
            flag, equals, value = word.partition("=") if word.startswith("--") else (word, "", "")
            if flag not in flags:
                # pre-commit puts no `--` before a file whose name starts with a dash.
                if word.startswith("-") and word != "-" and not _is_file(word):
                    raise ValueError(word)
                others.append(word)
                continue
            parameter, is_on = flags[flag]
            given: str | bool | None
            if parameter.value_type is bool:
                given = None if equals else is_on
            else:
                given = value if equals else next(words, None)
            if given is None:
                raise ValueError(word)
            yield parameter, given
        yield from self._arguments(others)

    def _arguments(self, words: list[str]) -> Iterator[tuple[CliParameter, str]]:
        for parameter in self.parameters:
            if parameter.is_argument:
                most = len(words) if get_origin(parameter.value_type) is list else 1
                yield from ((parameter, word) for word in words[:most])
                words = words[most:]
        if words:
            raise ValueError(words[0])


def _is_file(word: str) -> bool:
    return "." in word and os.path.isfile(word)


def _parameters(function: Callable[..., object]) -> list[CliParameter]:
    hints = [
        (name, hint)
        for name, hint in function.__annotations__.items()
        if name not in ("options", "return")
    ]
    declared = zip(hints, function.__defaults__ or (), strict=True)
    return [parameter._replace(name=name, type=hint) for (name, hint), parameter in declared]
