"""Refuse to run when a typo in a file would drop a test, which would look like a pass."""

import re

from trafficlint.dialects.document import NOT_OURS
from trafficlint.engine.inputs import flaw_in, located
from trafficlint.finding import Finding
from trafficlint.kinds.expectations import Expectations, reads_as_expectations
from trafficlint.kinds.url_map import UrlMap
from trafficlint.limits import UsageError
from trafficlint.model.resource import Resource
from trafficlint.rule_ids import RuleId
from trafficlint.source import display_path
from trafficlint.testing.expectations import mistakes_in
from trafficlint.workspace.workspace import Workspace


def require_sound_expectations(workspace: Workspace) -> None:
    """Every expectation file of the project, since any may be about the selected files."""
    for path in workspace.candidates(Expectations):
        document = workspace.document(path)
        files = [each for each in document.resources if isinstance(each, Expectations)]
        source = None if document.resources else workspace.reader.source(path)
        if not (files or (source and reads_as_expectations(source.text))):
            continue
        if flaw := flaw_in(workspace, path):
            raise UsageError(flaw.text)
        if document is NOT_OURS:
            raise UsageError(
                f"a test would not run: {display_path(path)} is not read as an expectation file; "
                "it may have only the keys `trafficlint: 1` and `expect`"
            )
        for finding, _ in document.findings:
            if finding.rule == RuleId.DUPLICATE_KEY:
                raise _dropped(finding)
        for file in files:
            for node, message, help, _ in mistakes_in(file):
                raise UsageError(f"{node.place.location}: {message}; {help}")
    _require_readable_maps(workspace)


def _require_readable_maps(workspace: Workspace) -> None:
    """A selected map that is skipped, such as a template, must not take tests with it."""
    for path in sorted({*workspace.candidates(UrlMap)}.intersection(workspace.selected)):
        flaw = flaw_in(workspace, path)
        if not (flaw and flaw.is_skipped):
            continue
        source = workspace.reader.source(path)
        if source and re.search(r"""(?m)^ {0,2}["']?tests?["']?:\s*[-[]""", source.text):
            raise UsageError(f"a test would not run: {flaw.text}; render or exclude the file")


def require_sound_map_tests(resource: Resource, workspace: Workspace) -> None:
    tests = resource.node["tests"]
    for finding, _ in workspace.document(resource.path).findings:
        is_inside = any(
            span.source is tests.source and tests.key_start <= span.start < tests.end
            for span in finding.spans
        )
        is_misspelt = finding.rule == RuleId.UNKNOWN_FIELD and "`tests`" in finding.help
        is_dropped = is_inside and finding.rule in (RuleId.DUPLICATE_KEY, RuleId.UNKNOWN_FIELD)
        if is_misspelt or is_dropped:
            raise _dropped(finding)


def _dropped(finding: Finding) -> UsageError:
    hint = "; is the dash of a new entry missing?" if finding.rule == RuleId.DUPLICATE_KEY else ""
    return UsageError(f"a test would not run as written: {located(finding)}{hint}")
