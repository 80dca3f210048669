"""The edit that waives a finding."""

import os
import re

from trafficlint.config import SHARED_FILE, Config
from trafficlint.config.file import parse_table
from trafficlint.config.stored import read_stored
from trafficlint.finding import Edit, Finding, Fix
from trafficlint.limits import UsageError
from trafficlint.rule_ids import RuleId
from trafficlint.source import JSON, Source, Span, display_path
from trafficlint.suppress.layout import CommentLayout


def waiver_fix(finding: Finding, config: Config) -> Fix | None:
    """A comment above the finding. For JSON, an entry in the configuration file, if any."""
    source = finding.span.source
    if finding.rule in (RuleId.INVALID_WAIVER, RuleId.UNUSED_WAIVER) or not source.text:
        return None
    layout = CommentLayout(source)
    first, _ = layout.command_around(finding.span.line)
    comments = layout.syntax_on(first).comments
    if not comments:
        return _entry(finding, config.file) if config.file else None
    line, (opening, closing) = source.line_span(first), comments[0]
    indent = line.text[: len(line.text) - len(line.text.lstrip(" \t"))]
    comment = f"{indent}{opening} trafficlint: ignore[{finding.rule}] {closing}".rstrip()
    edit = Edit(Span(source, line.start, line.start), comment + _line_end(source))
    return Fix(f"Waive {finding.rule} here", (edit,), safe=True)


def _line_end(source: Source) -> str:
    first = re.search(r"\r\n?|\n", source.text)
    return first[0] if first else "\n"


def _entry(finding: Finding, config_file: str) -> Fix | None:
    folder, name = os.path.split(config_file)
    path = display_path(finding.span.source.path, folder)
    values = {
        "rules": [finding.rule],
        "paths": ["/" + re.sub(r"[*?[\\]", r"\\\g<0>", path)],
        "resource": finding.resource,
    }
    lines = ["[[tool.trafficlint.waivers]]" if name == SHARED_FILE else "[[waivers]]"]
    lines += (f"{key} = {JSON.literal(value)}" for key, value in values.items() if value)
    try:
        source = read_stored(config_file)
        end, line_end = len(source.text), _line_end(source)
        gap = line_end * (1 if source.text.endswith("\n") else 2) if source.text else ""
        text = gap + line_end.join([*lines, ""])
        # A table cannot be added to waivers that are written as an inline array.
        parse_table(Source(config_file, source.text + text))
    except UsageError:
        return None
    return Fix(f"Waive {finding.rule} in {name}", (Edit(Span(source, end, end), text),), safe=True)
