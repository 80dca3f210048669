"""Read queue.xml into queue.yaml's tree, and report what Java's tools refuse on the way."""

import re
from functools import partial

from trafficlint.dialects.document import NOT_OURS, Document, broken, build, refused, syntax_error
from trafficlint.dialects.queue_xml import ROOT, is_deployed
from trafficlint.dialects.queue_xml.elements import DoctypeError, Element, parse_xml
from trafficlint.finding import Finding, found
from trafficlint.kinds.queue_yaml import DEPLOY_REFUSES, QueueFile
from trafficlint.model.facts import Facts
from trafficlint.model.resource import Origin, Traits
from trafficlint.rule_ids import RuleId
from trafficlint.sequences import repeats
from trafficlint.source import Source, Span
from trafficlint.syntax.parsed import ParseError
from trafficlint.syntax.placeholders import find_pieces
from trafficlint.tree import INVALID, Node, Text, join
from trafficlint.wording import quote

_BLOCKS = (ROOT, "queue", "retry-parameters")
# An underscore is as wrong here as a hyphen is in queue.yaml.
_SWAP = str.maketrans("-_", "_-")
_refusal = partial(found, label=DEPLOY_REFUSES)


def load_queue_xml(source: Source, facts: Facts) -> Document:
    # Jenkins and others have a queue.xml too.
    has_our_tags = re.search(rf"<{ROOT[:-3]}|<rate>\s*[\d.]+/[smhd]<", source.text)
    if not (has_our_tags or is_deployed(source.path)):
        return NOT_OURS
    try:
        root = parse_xml(source)
    except ParseError as error:
        return syntax_error(source, error, "XML")
    except DoctypeError:
        help = "delete the DOCTYPE, and write out any entity"
        return refused(source, "it has a DTD", help, source.text.find("<!DOCTYPE"))
    if root.name != ROOT:
        message, help = f"the root element is {quote(root.name)}", f"put the queues in <{ROOT}>"
        return broken(_refusal(root.tag, message, help=help, rule=RuleId.SYNTAX_ERROR))
    maker = _TreeMaker(facts)
    tree = maker.node(root)
    maker.check_file(tree)
    explain = partial(Finding.reworded, change=_in_xml)
    origin = Origin(Traits(), facts, spell=lambda name: name.replace("_", "-"), explain=explain)
    document = build(QueueFile, tree, origin)
    own = [(finding, document.resources[0]) for finding in maker.findings]
    return document._replace(findings=[*own, *document.findings], unknowns=[*maker.unknowns])


def _in_xml(text: str) -> str:
    return re.sub(r"`(\w+): ([^`]+)`", r"`<\1>\2</\1>`", text).replace("queue.yaml", "queue.xml")


class _TreeMaker:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.findings: list[Finding] = []
        self.unknowns: dict[str, None] = {}

    def refuse(self, node: Node, message: str, help: str, rule: RuleId) -> None:
        self.findings.append(_refusal(node, message, help=help, rule=rule))
        node.value = INVALID.depending_on(node.plain())

    def node(self, element: Element) -> Node:
        source, start, end = element.inside
        key = (element.name, element.tag.start, element.tag.end)
        if element.name == "acl":
            users = [self.node(child) for child in element.children]
            entries = [user.holding({user.key.translate(_SWAP): user}) for user in users]
            return Node(entries, source, element.tag.start, end, *key)
        if element.children or element.name in _BLOCKS:
            return Node(self.fields(element), source, element.tag.start, end, *key)
        written = element.inside.text
        start += len(written) - len(written.lstrip())
        span = Span(source, start, start + len(written.strip()))
        return Node(self.value(element.name, "".join(element.texts).strip()), *span, *key)

    def fields(self, element: Element) -> dict[str, Node]:
        fields: dict[str, Node] = {}
        queues: list[Node] = []
        for child in element.children:
            node, name = self.node(child), child.name.translate(_SWAP)
            if (element.name, name) == (ROOT, "queue"):
                fields.setdefault(name, node.holding(queues))
                queues.append(node)
            elif fields.setdefault(name, node) is not node:
                message = f"{quote(child.name)} is set twice"
                self.refuse(node, message, "keep one", RuleId.DUPLICATE_KEY)
        return fields

    def value(self, name: str, text: str) -> Text:
        """As the queue.yaml has it. Maven may fill in a `${property}`."""
        if pieces := find_pieces(Source("", text), self.facts.variables):
            filled = join(piece.text for piece in pieces)
            if not isinstance(filled, str):
                self.unknowns |= dict.fromkeys(filled.holes)
                return filled
            text = filled
        if name == "rate" and text == "0":
            return "0/s"
        age = re.fullmatch(r"([0-9]{1,20}\.?[0-9]*(?:[eE][-+]?[0-9]{1,2})?)([smhd])", text)
        if name == "task-age-limit" and age and not re.fullmatch(r"[0-9]+(\.[0-9]+)?", age[1]):
            return f"{float(age[1]):f}{age[2]}"
        return text

    def check_file(self, root: Node) -> None:
        """What queue.yaml takes, and queue.xml does not."""
        queues, limit = root["queue"].items, root["total_storage_limit"]
        if queues and limit.start > queues[0].start:
            message = "`total_storage_limit` comes after a queue"
            self.refuse(limit, message, "move it to the top", RuleId.INVALID_VALUE)
        for name, _ in repeats((queue["name"] for queue in queues), lambda name: name.text):
            message = f"queue {quote(name.text)} is listed twice"
            self.refuse(name, message, "keep one, or rename one", RuleId.INVALID_VALUE)
        for slots in (queue["max_concurrent_requests"] for queue in queues):
            if re.fullmatch(r"-0*[1-9][0-9]*", slots.text or ""):
                message = "`max_concurrent_requests` is negative"
                self.refuse(slots, message, "use 1 or more", RuleId.OUT_OF_RANGE)
