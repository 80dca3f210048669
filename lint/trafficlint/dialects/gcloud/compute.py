"""`gcloud compute` and `gcloud network-services` commands as steps."""

from collections.abc import Iterator
from functools import partial

from trafficlint.dialects.document import Document
from trafficlint.dialects.gcloud import (
    FROM_FLAGS,
    KIND_OF,
    compute_files,
    compute_refusals,
    flags,
    list_edits,
)
from trafficlint.dialects.gcloud import compute_flags as tables
from trafficlint.dialects.gcloud.command_line import CommandLine, Option, as_enum
from trafficlint.dialects.gcloud.flags import Table, put
from trafficlint.dialects.gcloud.invocation import Invocation
from trafficlint.dialects.gcloud.steps import ADDED_ELSEWHERE, Operation, Path
from trafficlint.dialects.gcloud.values import Value
from trafficlint.finding import Finding
from trafficlint.model.reference import Reference, reference_in
from trafficlint.model.resource import Origin
from trafficlint.tree import INVALID, REST, Node, Text, Unknown, join, split
from trafficlint.wording import quote

_TABLES: dict[str, Table] = {
    "addresses": tables.ADDRESS,
    "backend-services": tables.SERVICE,
    "forwarding-rules": tables.FORWARDING_RULE,
    "network-endpoint-groups": tables.ENDPOINT_GROUP,
    "target-grpc-proxies": tables.PROXY,
    "target-http-proxies": tables.PROXY,
    "target-https-proxies": tables.PROXY,
    "url-maps": tables.DEFAULT_TARGET,
}
_SETTING_VERBS = ("create", "update", "set-default-service", "set-target")
_MAP_EDITS = ("add-host-rule", "add-path-matcher", "remove-host-rule", "remove-path-matcher")
_BACKEND_EDITS = ("add-backend", "remove-backend", "update-backend")
# With no flag, the others take a property, or else gcloud asks.
_SCOPE_PROPERTIES = {
    "addresses": "region",
    "backend-services": "region",
    "forwarding-rules": "region",
    "network-endpoint-groups": "zone",
}
_PORT_NAMED_PROTOCOLS = ("HTTPS", "HTTP2", "SSL", "TCP")


def _table(line: CommandLine, command: list[str]) -> Table | None:
    """None for a command whose flags set no fields."""
    _, group, verb, *protocol = command
    if verb not in _SETTING_VERBS or (group, verb) == ("network-endpoint-groups", "update"):
        return None
    if protocol:
        return tables.health_check(protocol[0])
    if cookie := tables.COOKIES.get(line.choice("--session-affinity")):
        return tables.SERVICE | cookie
    return _TABLES.get(group)


def read_command(call: Invocation, command: list[str]) -> bool:
    """Whether what it does is followed."""
    line, (product, group, verb, *_) = call.line, command
    kind = KIND_OF[f"{product} {group}"]
    root, origin = _named(call, command, line.operands[0])
    compute_refusals.check(line, " ".join(command[1:]))
    if product == "network-services" and not (line.scope or line.is_open or line.findings):
        line.refuse(line.at, "this command needs `--location`", "add it, or give the full name")
    table, edit, operation = _table(line, command), None, Operation.EDIT
    mask: list[Path] = []
    if verb == "export":
        compute_files.export(call)
    elif verb in ("import", "edit"):
        compute_files.import_(call, kind(root, origin))
    elif verb == "delete":
        for name in line.operands:
            call.events.append(call.step(Operation.DELETE, kind(*_named(call, command, name))))
        call.record(Document(), Operation.DELETE)
    elif verb in _MAP_EDITS:
        table, edit = tables.DEFAULT_TARGET, list_edits.read_map_edit(line, verb, root)
    elif verb in _BACKEND_EDITS:
        table, edit = tables.BACKEND, list_edits.read_backend_edit(line, verb, root)
    elif table is not None:
        operation, mask = _read_fields(line, command, table, root)
    else:
        return False
    if table is not None:
        # Of several flags for one field, the one that the command has comes first.
        given = {name: flag for name, flag in table.items() if name in line}
        others = tables.SERVICE | tables.BACKEND if "backend" in group else {}
        origin = origin._replace(spell=flags.speller(given, table, others))
        if root["portName"].text and "--port-name" not in line:
            origin = origin._replace(explain=partial(_about_port_name, root["portName"]))
        call.record(call.build(kind, root, origin), operation, mask, edit=edit)
    return True


def _named(call: Invocation, command: list[str], operand: Value) -> tuple[Node, Origin]:
    """A tree with only the name, and where the resource is."""
    line, project = call.line, call.project
    name = line.node(operand)
    written = reference_in(name)
    if written.scope:
        line.scope = "".join(f"{part}/" for part in (written.scope, written.location) if part)
    else:
        line.scope = _scope(call, command)
    scope, location, *_ = [*split(line.scope, "/"), ""]
    given = Reference(
        collection=flags.camel_case(command[1]),
        project=project if type(project) is str else None,
        scope=str(scope) or None,
        location=location if location and isinstance(location, str) else None,
    )
    identity = written.completed_by(given)
    origin = Origin(
        FROM_FLAGS,
        line.facts,
        identity,
        open_project=project if isinstance(project, Unknown) else None,
        open_location=location if isinstance(location, Unknown) else None,
    )
    return line.block({"name": name.holding(identity.name)}), origin


def _scope(call: Invocation, command: list[str]) -> Text:
    """As a path, such as `regions/us-east1/`. Empty if it is not known."""
    line = call.line
    for scope in ("region", "zone", "location"):
        if option := line.get(f"--{scope}"):
            return join([f"{scope}s/", line.partial_text(option.name) or line.unknown(option), "/"])
    if "--global" in line or command[1] == "target-grpc-proxies":
        return tables.GLOBAL
    if line.is_open or command[0] != "compute":
        return ""
    if command[1] not in _SCOPE_PROPERTIES:
        return tables.GLOBAL
    scope = _SCOPE_PROPERTIES[command[1]]
    place = call.setting(f"compute/{scope}")
    return join([f"{scope}s/", line.text_in(place), "/"]) if place else ""


def _read_fields(
    line: CommandLine, command: list[str], table: Table, root: Node
) -> tuple[Operation, list[Path]]:
    """Fill in `root`, and say how it is applied."""
    _, group, verb, *protocol = command
    mask = flags.read_flags(line, table, root)
    for name in tables.CLEARING.keys() & line.uses.keys():
        mask.append((*tables.CLEARING[name].split("."),))
        line.mark_read(name)
    if protocol:
        mask += _health_check_port(line, protocol[0], root, is_new=verb == "create")
    if verb == "set-target":
        mask += [("target",), ("backendService",)]
    if verb == "create" and group == "backend-services":
        backend = line.block({})
        flags.read_flags(line, tables.GROUP, backend)
        backends = [backend if backend.fields else line.block(ADDED_ELSEWHERE)]
        put(root, "backends", line.block(backends))
    if option := line.get("--app-engine-app"):
        line.mark_read(option.name)
        put(root, "appEngine", root["appEngine"] or line.block({}, option))
    flags.leave_unread_open(line, root)
    if line.is_refused and not line.is_misspelt:
        # What is refused for not going together would be reported again as fields.
        root.value = {"name": root["name"], REST: root.holding(INVALID)}
    if verb != "create":
        if line.is_open:
            return Operation.REPLACE, []
        return Operation.UPDATE, [*mask, *([(REST,)] if root[REST].unknown else ())]
    if not (line.is_open or line.is_refused):
        for field, value, option in _defaults(line, group, root):
            if field not in root.fields:
                put(root, field, line.block(value, option))
    return Operation.CREATE, []


def _health_check_port(line: CommandLine, protocol: str, root: Node, *, is_new: bool) -> list[Path]:
    block = tables.health_check_block(protocol)
    serving, named = line.get("--use-serving-port"), line.get("--port-name")
    line.mark_read("--use-serving-port")
    if is_new:
        put(root, "type", line.block(as_enum(protocol)))
        put(root, block, root[block] or line.block({}))
    if serving or (named and "--port" not in line):
        way = "USE_SERVING_PORT" if serving else "USE_NAMED_PORT"
        put(root, f"{block}.portSpecification", line.block(way, serving or named))
    elif "--port" in line:
        root[block].fields.pop("portName", None)
    elif is_new and not (line.is_open or protocol.startswith("grpc")):
        put(root, f"{block}.port", line.block(80))
    else:
        return []
    return [(block, key) for key in ("port", "portName", "portSpecification")]


def _defaults(
    line: CommandLine, group: str, root: Node
) -> Iterator[tuple[str, object, Option | None]]:
    """Each field that gcloud fills in, with the flag that decides its value."""
    is_global = line.scope == tables.GLOBAL
    if group == "backend-services":
        yield "loadBalancingScheme", "EXTERNAL", None
        if line.scope:
            yield "protocol", "HTTP" if is_global else "TCP", None
        if is_global and (protocol := line.get("--protocol")):
            if root["protocol"].unknown:
                yield "portName", line.unknown(protocol), protocol
            elif root["protocol"].text in _PORT_NAMED_PROTOCOLS:
                yield "portName", str(root["protocol"].text).lower(), protocol
        if is_global and "--cache-mode" in line:
            yield "enableCDN", True, line.get("--cache-mode")
    elif group == "forwarding-rules":
        if not line.get("--target-service-attachment", "--target-google-apis-bundle"):
            yield "loadBalancingScheme", "EXTERNAL", None
    elif group == "addresses" and (option := line.get("--subnet", "--network")):
        # An external IPv6 address is taken from a subnet too.
        if "--endpoint-type" not in line:
            yield "addressType", "INTERNAL", option
    elif group == "network-endpoint-groups":
        yield "networkEndpointType", "GCE_VM_IP_PORT", None


def _about_port_name(port_name: Node, finding: Finding) -> Finding:
    if finding.span != port_name.span:
        return finding
    message = finding.message.replace("`--protocol`", f"the port name {quote(port_name.text)}")
    label = "gcloud derives it from this flag, and Google refuses it"
    return finding._replace(message=message, label=label, help="leave `--protocol` out", fix=None)
