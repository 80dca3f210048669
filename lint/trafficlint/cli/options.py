"""The options that every command which reads files has."""

import os
from collections.abc import Sequence
from typing import Annotated

from trafficlint.cli.command import Words, argument, option
from trafficlint.config import Options
from trafficlint.config.globs import path_test
from trafficlint.config.layers import layer_of
from trafficlint.kinds import KINDS
from trafficlint.limits import UsageError
from trafficlint.model.facts import Platform
from trafficlint.wording import quote, series

PATHS = argument("Files or folders. Default: the current folder.", metavar="PATH...")


def pairs(flag: str, words: Sequence[str] | None) -> dict[str, str]:
    """Repeated NAME=VALUE options."""
    for word in words or ():
        if "=" not in word[1:]:
            raise UsageError(f"{flag} takes NAME=VALUE, not {quote(word)}")
    return {name: value for name, _, value in (word.partition("=") for word in words or ())}


def _options(
    platform: Platform | None = option("What serves the URL maps and backend services."),
    cmek: bool | None = option("CMEK is on for Cloud Tasks.", names="--cmek/--no-cmek"),
    project: str | None = option("The project, where files name none.", metavar="ID"),
    location: str | None = option("The queues' region, likewise.", metavar="REGION"),
    var: Words = option("Fill a placeholder or variable.", metavar="NAME=VALUE"),
    var_file: Words = option("Read Terraform variables.", metavar="FILE"),
    client: Words = option("A gRPC client in use, such as java@1.47.", metavar="LANG@VERSION"),
    kind: str | None = option(f"Read named files as: {', '.join(KINDS)}.", metavar="KIND"),
    exclude: Words = option("Do not read these files; as in .gitignore.", metavar="PATTERN"),
) -> Options:
    if kind is not None and kind not in KINDS:
        raise UsageError(f"--kind takes {series([*KINDS], 'or', most=20)}, not {quote(kind)}")
    flags = {
        "platform": platform,
        "cmek": cmek,
        "project": project,
        "location": location,
        "vars": pairs("--var", var),
        "var-files": var_file,
        "clients": client or None,
    }
    here = os.getcwd()
    return Options(layer_of(flags, here), kind, path_test(here, exclude) if exclude else None)


# The parameter of a command that stands for all of those flags.
SharedOptions = Annotated[Options, _options]
