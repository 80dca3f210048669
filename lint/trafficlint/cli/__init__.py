"""The command line."""

import gc
import io
import os
import sys
from typing import NoReturn


def run(arguments: list[str]) -> int:
    """Run one command and give its exit code."""
    # Imported here, so that `main` has turned collection off by then.
    from trafficlint.cli.command import COMMANDS, Subcommand
    from trafficlint.cli.streams import emit
    from trafficlint.limits import UsageError
    from trafficlint.wording import printable

    try:
        if arguments and arguments[0] in COMMANDS:
            command = Subcommand(arguments[0])
            if (values := command.parse(arguments[1:])) is not None:
                return command.run(values)
        from trafficlint.cli.app import run_typer

        return run_typer(arguments)
    except (UsageError, OSError) as error:
        emit([f"trafficlint: {printable(str(error))}"], sys.stderr)
        return 2


def main() -> NoReturn:
    # Trees live until the process ends, so collecting them is wasted time. `lsp` turns it back on.
    gc.disable()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        # Python gives None for a stream that the caller has closed.
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A patch or a report must be the same bytes on every system.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
    try:
        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = 130
    except Exception:
        # Python's own exit code, 1, would read as "there are findings".
        sys.excepthook(*sys.exc_info())
        code = 2
    os._exit(code)
