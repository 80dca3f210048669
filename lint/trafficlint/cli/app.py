"""The typer application, which gives help, completion and usage errors."""

import inspect
from collections.abc import Callable
from typing import Any

import typer

from trafficlint import __version__
from trafficlint.cli.command import COMMANDS, CliParameter, Subcommand
from trafficlint.cli.streams import emit

_ABOUT_VERSION = "Show the version and the schemas' dates."


def _show_version(wanted: bool) -> None:
    if wanted:
        from trafficlint.shape.schema import load_schema

        compute, tasks = load_schema("url-map").date, load_schema("queue").date
        emit([f"trafficlint {__version__} (schemas: Compute {compute}, Tasks {tasks})"])
        raise typer.Exit


def _root(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help=_ABOUT_VERSION
    ),
) -> None:
    """Lint and dry-run Cloud Tasks queues, URL maps and backend services, offline."""


def _typer_parameter(parameter: CliParameter) -> inspect.Parameter:
    details: dict[str, Any] = {"help": parameter.help, "metavar": parameter.metavar}
    details["autocompletion"] = parameter.complete
    if parameter.is_argument:
        mark = typer.Argument(parameter.default, **details)
    else:
        mark = typer.Option(parameter.default, *parameter.flags, **details)
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(parameter.name, kind, default=mark, annotation=parameter.type)


def _callback(command: Subcommand) -> Callable[..., None]:
    def callback(**values: Any) -> None:
        raise typer.Exit(command.run(values))

    parameters = [*map(_typer_parameter, command.parameters)]
    vars(callback)["__signature__"] = inspect.Signature(parameters)
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return callback


def run_typer(arguments: list[str]) -> int:
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    # Only the command that runs is imported; help and completion need them all.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = Subcommand(name)
        help = command.function.__doc__
        # Left to itself, the list of commands cuts a summary that needs two lines.
        app.command(name, help=help, short_help=help)(_callback(command))
    try:
        app(arguments, prog_name="trafficlint")
    except SystemExit as end:
        return int(end.code or 0)
    return 0
