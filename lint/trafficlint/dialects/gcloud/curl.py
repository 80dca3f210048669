"""A curl call to the Cloud Tasks API."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from trafficlint.dialects.api import JSON_BODY, YAML_BODY
from trafficlint.dialects.document import Document, Unmodelled
from trafficlint.dialects.gcloud.command_line import CommandLine
from trafficlint.dialects.gcloud.documents import is_broken, load_content
from trafficlint.dialects.gcloud.flags import leave_open, put
from trafficlint.dialects.gcloud.invocation import Invocation
from trafficlint.dialects.gcloud.state import Binding, State
from trafficlint.dialects.gcloud.steps import SWITCHED, Operation, Path
from trafficlint.dialects.gcloud.values import (
    Value,
    joined,
    known,
    opening,
    plain,
    split,
    text_of,
    with_placeholders,
)
from trafficlint.finding import Finding, found
from trafficlint.kinds.cmek_config import CmekConfig
from trafficlint.kinds.queue import Queue
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import Origin, Resource
from trafficlint.rule_ids import RuleId
from trafficlint.shape.schema import load_schema
from trafficlint.source import Span
from trafficlint.tree import REST, Node, Unknown, digest, join
from trafficlint.wording import closest, quote

_BODY_OPTIONS = ("-d", "--data", "--data-ascii", "--data-binary", "--data-raw", "--json")


class _Request(NamedTuple):
    """`verb` is an HTTP method, or the API's own, such as `pause`."""

    verb: str
    # The resource's name: the URL from `projects/` on.
    name: Value
    # Empty without one.
    mask: Value
    # What the body may be. None without one, and empty if it is not known.
    body: Binding | None


def read_command(call: Invocation, words: list[Value], url: Value) -> None:
    request, line = _request(words, url, call.state), call.line
    call.name = f"curl {request.verb}" if request.verb.isalpha() else "curl"
    line.operands = [request.name]
    line.body = call.state.contents_origin(request.body or ()), text_of(request.mask)
    written = with_placeholders(request.name, line.facts.variables)
    name = line.node(written)
    is_creation = reference_in(name).name == "queues"
    kind = CmekConfig if reference_in(name).name == "cmekConfig" else Queue
    if is_creation:
        name = name.holding(join([line.text_in(written), "/", Unknown.named("QUEUE")]))
    if operation := SWITCHED.get(request.verb.lower()):
        resource = kind(line.block({"name": name}), Origin(JSON_BODY, line.facts))
        call.record(Document([resource]), operation)
    elif request.verb == ("POST" if is_creation else "PATCH"):
        _read_change(call, request, name, kind)
    elif request.verb not in ("GET", "HEAD", "getIamPolicy", "testIamPermissions"):
        call.leave_unmodelled("what it does is not worked out")


def _request(words: list[Value], url: Value, state: State) -> _Request:
    method, bodies = None, []
    for word, following in pairwise([*words, plain("")]):
        text = opening(word)
        if option := re.match(r"--request(=|$)|-[A-Za-z]*X", text):
            method = str(text_of(word))[option.end() :] or str(text_of(following))
        elif known(word) in _BODY_OPTIONS or re.fullmatch("-[fisSvL]+d", text):
            bodies.append(following)
        elif re.match("-d[@{]", text) or text.partition("=")[0] in _BODY_OPTIONS:
            bodies.append(split(word, "^-d|=", 1)[-1])
    body = _body(bodies, state) if bodies else None
    path, *query = split(url, r"\?", 1)
    *_, name = split(path, r"(?<=/)(?=projects/)", 1)
    if custom := re.search(r":(\w+)$", str(name[-1].text)):
        method, name = custom[1], (*name[:-1], *split(name[-1:], r":\w+$")[0])
    parameters = [split(each, "=", 1) for part in query for each in split(part, "&")]
    masks = (p[-1] for p in parameters if known(p[0]) in ("updateMask", "update_mask", None))
    method = method or ("GET" if body is None else "POST")
    return _Request(method, name, joined(masks, ","), body)


def _body(parts: list[Value], state: State) -> Binding:
    """What curl makes of several parts is not worked out."""
    if len(parts) > 1:
        return ()
    is_file = opening(parts[0]).startswith("@")
    body = state.read(split(parts[0], "@", 1)[1]) if is_file else (parts[0],)
    state.mark_read(body)
    return body


def _read_change(call: Invocation, request: _Request, name: Node, kind: type[Resource]) -> None:
    line, is_creation = call.line, request.verb == "POST"
    node, origin = line.block({}), Origin(JSON_BODY, line.facts)
    document = _load_body(request.body, line, kind, origin)
    if document.resources and document.resources[0].node.is_mapping:
        node, origin = document.resources[0].node, document.resources[0].origin
    elif request.body is not None:
        leave_open(node, Unknown.named("the body", optional=True, origin=digest(line.body)))
    if not (is_creation and node["name"]):
        put(node, "name", name)
    document = document._replace(resources=[kind(node, origin)], skipped=None)
    mask = text_of(request.mask)
    if not mask or (isinstance(mask, Unknown) and node[REST].unknown):
        call.record(document, Operation.CREATE if is_creation else Operation.REPLACE)
        return
    at = line.span(request.mask)
    if isinstance(mask, Unknown):
        key = f"the update mask of {call.title}"
        call.note(Unmodelled(key, at, digest(mask), "only a run can show it"))
    paths, findings = _read_mask(request.mask, kind, at)
    line.findings += _outside_mask(node, paths) if paths else findings
    call.record(document, Operation.UPDATE, paths or [path for path, _ in _written_paths(node)])


def _load_body(
    body: Binding | None, line: CommandLine, kind: type[Resource], origin: Origin
) -> Document:
    if not body or body[1:] or not opening(body[0]).strip():
        return Document()
    document = load_content(line.texts, body[0], origin, kind)
    if is_broken(document) and opening(body[0]).lstrip().startswith("{"):
        # Google's servers also take single quotes, bare keys and trailing commas.
        lenient = load_content(line.texts, body[0], origin._replace(traits=YAML_BODY), kind)
        return lenient if lenient.resources else document
    return document


def _read_mask(mask: Value, kind: type[Resource], at: Span) -> tuple[list[Path], list[Finding]]:
    """The fields in an update mask, by their canonical names. Empty if it is not known."""
    paths: list[Path] = []
    for written in filter(None, unquote(known(mask) or "").split(",")):
        shape, path = load_schema(kind.kind).root, []
        for part in written.strip().split("."):
            key = shape.aliases.get(part, part)
            if key not in shape.fields:
                meant = closest(part, shape.fields)
                help = f"did you mean `{meant}`?" if meant else "write each field's whole path"
                message = f"the update mask names {quote(written)}, which a {kind.noun} lacks"
                label = "the field that was meant is not updated"
                return [], [found(at, message, label=label, help=help, rule=RuleId.UPDATE_MASK)]
            shape = shape.fields[key]
            path.append(key)
        paths.append((*path,))
    return paths, []


def _written_paths(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    if path and not node.fields:
        yield path, node
    for key, child in node.fields.items():
        if path or key != "name":
            yield from _written_paths(child, (*path, key))


def _outside_mask(body: Node, mask: list[Path]) -> Iterator[Finding]:
    for path, node in _written_paths(body):
        if node and not any(path[: len(part)] == part[: len(path)] for part in mask):
            yield found(
                node.key_span,
                f"`{'.'.join(path)}` is in the body but not in the update mask",
                label="the call succeeds and leaves it unchanged",
                help=f"add {'.'.join(path)} to updateMask, or delete it here",
                rule=RuleId.UPDATE_MASK,
            )
