"""trafficlint rules"""

import shutil
import sys
from typing import Literal

from trafficlint import catalog
from trafficlint.cli.command import argument, option
from trafficlint.cli.streams import emit, emit_json
from trafficlint.config.layers import rules_named
from trafficlint.output import rule_pages
from trafficlint.output.terminal import Paint


def command(
    name: str | None = argument(
        "A rule, or a group of rules.", metavar="NAME", complete=catalog.names
    ),
    format: Literal["text", "json"] = option("How to print.", default="text"),
) -> int:
    """List the rules, or explain one."""
    wanted = rules_named([name]) if name else catalog.names()
    pages = [catalog.page(each) for each in catalog.names() if each in wanted]
    if format == "json":
        emit_json({"rules": [page._asdict() for page in pages]})
    elif pages[0].name == name:
        emit(rule_pages.render_page(pages[0], Paint.for_stream()))
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        emit(rule_pages.render_list(pages, Paint.for_stream(), width))
    return 0
