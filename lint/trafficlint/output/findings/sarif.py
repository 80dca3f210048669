"""SARIF 2.1.0, for code scanning services."""

import os
import re
from functools import lru_cache
from urllib.parse import quote

from trafficlint import __version__, catalog
from trafficlint.engine.check.report import Report
from trafficlint.finding import Finding
from trafficlint.output.findings.annotation import finding_lines, identified
from trafficlint.source import Span
from trafficlint.wording import printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces mark an argument, and `[text](target)` a link."""
    if "](" in text:
        text = re.sub(r"[][\\]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}


@lru_cache(maxsize=64)
def _uri(name: str) -> str:
    if not os.path.isabs(name):
        return quote(os.fsencode(name))
    from pathlib import Path

    return Path(name).as_uri()


def _location(span: Span) -> dict[str, object]:
    names = ("startLine", "startColumn", "endLine", "endColumn")
    start, end = span.source.position(span.start), span.source.position(span.end)
    region = dict(zip(names, (*start, *end), strict=True))
    artifact = {"uri": _uri(span.source.name)}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _rule(name: str) -> dict[str, object]:
    page = catalog.page(name)
    return {
        "id": name,
        "shortDescription": _message(page.summary),
        "fullDescription": _message(page.summary),
        "helpUri": page.source,
        "help": {"text": page.text, "markdown": page.text},
        "defaultConfiguration": {"level": page.severity},
        "properties": {"tags": [page.group]},
    }


def _result(finding: Finding, identity: str, rule_index: int) -> dict[str, object]:
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": _message("\n".join(finding_lines(finding))),
        "locations": [_location(finding.span)],
        "relatedLocations": [
            {"id": number, **_location(span), "message": _message(printable(message))}
            for number, (span, message) in enumerate(finding.related, 1)
        ],
        "partialFingerprints": {"trafficlint/v1": identity},
    }


def as_json(report: Report) -> dict[str, object]:
    rules = {name: index for index, name in enumerate(sorted({f.rule for f in report.findings}))}
    gaps = [
        *(f"Not checked: {gap}." for gap in report.unchecked),
        *(f"Skipped: {path} {reason}." for path, reason in report.skipped),
    ]
    notices = [{"level": "note", "message": _message(printable(gap))} for gap in gaps]
    driver = {
        "name": "trafficlint",
        "version": __version__,
        "rules": [*map(_rule, rules)],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(f, identity, rules[f.rule]) for f, identity in identified(report.findings)
        ],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
