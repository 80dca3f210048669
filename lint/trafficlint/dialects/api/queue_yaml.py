"""Read queue.yaml as App Engine's own parser does, which takes less than all of YAML."""

from collections.abc import Iterator

from trafficlint.dialects.api.data import duplicates
from trafficlint.dialects.document import Document, broken, build
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.queue_yaml import DEPLOY_REFUSES, QueueFile
from trafficlint.model.resource import Origin
from trafficlint.rule_ids import RuleId
from trafficlint.source import Source, Span
from trafficlint.syntax.parsed import Parsed
from trafficlint.wording import quote


def load_queue_yaml(source: Source, parsed: Parsed, origin: Origin) -> Document:
    if not parsed.documents:
        help = "list the queues under `queue`, or delete the file"
        at = Span(source, 0, 0)
        return broken(found(at, "queue.yaml is empty", help=help, rule=RuleId.QUEUE_YAML_SYNTAX))
    root = parsed.documents[0]
    # Google's parser reads a lone scalar as a file with no queues.
    if not (root.is_mapping or root.is_list or root.unknown):
        root.value = {}
    if "! " in source.text:
        # Other YAML readers pass over this tag, which names no type.
        bare = (node for node in root.walk() if source.text.startswith("! ", node.start))
        parsed.tags += (("!", node.span) for node in bare if not node.fields and not node.items)
    document = build(QueueFile, root, origin)
    barred = [(finding, document.resources[0]) for finding in _barred_features(parsed)]
    return document._replace(findings=[*barred, *document.findings])


def _barred_features(parsed: Parsed) -> Iterator[Finding]:
    def barred(at: Span, message: str, help: str) -> Finding:
        return found(at, message, label=DEPLOY_REFUSES, help=help, rule=RuleId.QUEUE_YAML_SYNTAX)

    for extra in parsed.documents[1:2]:
        message = "queue.yaml holds a second YAML document"
        yield barred(extra.place, message, "delete the --- line and keep one `queue` list")
    for feature, span in parsed.anchors[:1]:
        message = f"queue.yaml cannot hold {feature}"
        yield barred(span, message, "write each value out, with no anchor, alias or merge key")
    for tag, span in parsed.tags:
        yield barred(span, f"queue.yaml cannot hold the tag {quote(tag)}", "write the value itself")
    yield from duplicates(parsed, DEPLOY_REFUSES, "first set here", Severity.ERROR)
