"""JUnit XML: a test case for each finding, and one for each file that has none."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from trafficlint.engine.check.report import Report
from trafficlint.output.findings.annotation import finding_lines
from trafficlint.output.findings.text import location
from trafficlint.output.terminal import Paint
from trafficlint.wording import printable


def _case(suite: Element, path: str, name: str) -> Element:
    path = printable(path)
    return SubElement(suite, "testcase", name=printable(name), classname=path, file=path)


def render(report: Report, paint: Paint) -> Iterator[str]:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite")
    failing = {id(finding) for finding in report.failing}
    for finding in report.findings:
        case = _case(suite, finding.span.source.name, f"{finding.rule} at {location(finding.span)}")
        case.set("line", str(finding.span.line))
        if id(finding) in failing:
            message = printable(finding.message)
            body = SubElement(case, "failure", message=message, type=finding.severity.value)
        else:
            body = SubElement(case, "system-out")
        body.text = "\n".join(finding_lines(finding))
    for path in sorted({*report.checked} - {f.span.source.name for f in report.findings}):
        _case(suite, path, path)
    for path, reason in report.skipped:
        SubElement(_case(suite, path, path), "skipped", message=printable(reason))
    root.attrib.update(name="trafficlint", tests=str(len(suite)))
    root.attrib.update(failures=str(len(failing)), errors="0")
    suite.attrib.update(root.attrib, skipped=str(len(report.skipped)))
    indent(root)
    # In ASCII, the document is right whatever the encoding of the stream.
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield tostring(root, "us-ascii").decode()
