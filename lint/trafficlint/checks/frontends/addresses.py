"""Whether a forwarding rule suits its address, and can share it with other rules."""

from collections import defaultdict
from collections.abc import Iterator

from trafficlint.checks.fields import is_set, is_unset, refused
from trafficlint.checks.rule import rule
from trafficlint.edits import remove_field
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.address import Address, ip_version
from trafficlint.kinds.forwarding_rule import HIGHEST_PORT, ForwardingRule
from trafficlint.model.project import Project, once_per_project, per_project
from trafficlint.model.reference import reference_in
from trafficlint.wording import quote

_SHARED = "SHARED_LOADBALANCER_VIP"
# Comparing with no more than this keeps a huge project linear.
_MOST_RIVALS = 100
_ADDRESS_TYPES: dict[str | None, str] = {
    "EXTERNAL": "EXTERNAL",
    "EXTERNAL_MANAGED": "EXTERNAL",
    "INTERNAL": "INTERNAL",
    "INTERNAL_MANAGED": "INTERNAL",
}


@once_per_project
def _by_attribute(project: Project) -> dict[tuple[str, str], Address]:
    """Terraform knows the number only later, and calls it by the resource's `address`."""
    addresses = project.all(Address)
    return {(each.origin.root, f"${{{each.origin.address}.address}}"): each for each in addresses}


@per_project
def _address_of(forwarding: ForwardingRule, project: Project) -> Address | None:
    node = forwarding.node["IPAddress"]
    if node.absent or ip_version(node):
        return None
    attribute = (forwarding.origin.root, str(node.unknown))
    if node.unknown and attribute in _by_attribute(project):
        return _by_attribute(project)[attribute]
    if node.text and "/" not in node.text:
        # A bare name is looked up where the rule is.
        wanted = forwarding.identity._replace(name=node.text, collection=None)
        return project.find(wanted, Address, forwarding)
    return project.resolve(node, Address, forwarding)


def _namesake(forwarding: ForwardingRule, project: Project) -> Address | None:
    """An address that the same script reserves under the name, but not where the rule looks."""
    name = reference_in(forwarding.node["IPAddress"]).name
    if name is None or not forwarding.origin.traits.is_flags:
        return None
    namesakes = project.named(Address, name)
    return next((each for each in namesakes if each.path == forwarding.path), None)


def _scope_fault(forwarding: ForwardingRule, address: Address | None) -> str | None:
    home, place = forwarding.identity, reference_in(forwarding.node["IPAddress"])
    if address:
        place = address.identity
    elif place.collection != "addresses":
        return None
    if home.scope == "regions" and place.scope == "global":
        return "is regional, but its address is global"
    if len({home.location, place.location} - {None}) > 1:
        # If the target is with the address, the rule's region is wrong, which has its own finding.
        if reference_in(forwarding.node["target"]).location == place.location:
            return None
        return f"is in {home.location}, but its address is in {place.location}"
    # A cross-region internal load balancer has a global rule with a regional address.
    scheme, origin = forwarding.node["loadBalancingScheme"], forwarding.origin
    is_default = origin.traits.fills_defaults and "scheme" not in scheme.key_span.text.lower()
    is_external = is_default or _ADDRESS_TYPES.get(forwarding.scheme) == "EXTERNAL"
    if home.scope == "global" and place.scope == "regions" and is_external:
        return "is global, but its address is regional"
    return None


def _mismatches(forwarding: ForwardingRule, address: Address | None) -> Iterator[tuple[str, str]]:
    """Each as the rest of a sentence about the rule, with the remedy."""
    node = forwarding.node
    if fault := _scope_fault(forwarding, address):
        yield fault, "reserve the address where the rule is"
    version = ip_version(node["IPAddress"]) or (address and address.node["ipVersion"].text)
    asked = node["ipVersion"].text
    if {version, asked} == {"IPV4", "IPV6"}:
        yield f"asks for {asked}, but its address is {version}", "delete `ipVersion`"
    if address is None:
        return
    written, wanted = address.node["addressType"], _ADDRESS_TYPES.get(forwarding.scheme)
    actual = "EXTERNAL" if written.absent else written.text
    # A Private Service Connect rule has no scheme of its own.
    target_type = reference_in(node["target"]).collection or ""
    is_balancer = node["backendService"] or target_type.startswith("target")
    if is_balancer and {actual, wanted} == {"EXTERNAL", "INTERNAL"}:
        fault = f"has the scheme {forwarding.scheme}, but its address is {actual}"
        yield fault, f"set the address's `addressType` to {wanted}"
    tiers = node["networkTier"].text, address.node["networkTier"].text
    if {*tiers} == {"PREMIUM", "STANDARD"}:
        yield f"is in the {tiers[0]} tier, but its address is {tiers[1]}", "use one `networkTier`"


@rule(ForwardingRule)
def address_mismatch(forwarding: ForwardingRule, project: Project) -> Iterator[Finding]:
    node, version = forwarding.node["IPAddress"], forwarding.node["ipVersion"]
    if forwarding.is_snapshot:
        return
    address = _address_of(forwarding, project)
    namesake = None if address else _namesake(forwarding, project)
    if namesake and (fault := _scope_fault(forwarding, namesake)):
        yield found(
            node,
            f"{forwarding.title} {fault}",
            label="gcloud does not find it, unless another has the same name",
            related=[(namesake.head, "the address")],
            help="reserve the address where the rule is",
            at_most=Severity.WARNING,
        )
        return
    if mismatch := next(_mismatches(forwarding, address), None):
        fault, help = mismatch
        related = [(address.head, "the address")] if address else []
        yield refused(node, f"{forwarding.title} {fault}", related=related, help=help)
        return
    # An export has both, and a regional rule needs both for IPv6.
    is_exported = forwarding.node["fingerprint"] or forwarding.origin.traits.holds_state
    has_both = version.text in ("IPV4", "IPV6") and (address or is_set(node))
    if has_both and forwarding.identity.scope == "global" and not is_exported:
        yield found(
            version.key_span,
            "`ipVersion` is set together with `IPAddress`",
            label="Google has refused both on a global rule",
            related=[(node, "this already decides the version")],
            help="delete `ipVersion`",
            at_most=Severity.WARNING,
            fix=remove_field(version),
        )


def _ports(forwarding: ForwardingRule) -> list[range]:
    """Those that it certainly takes. A steering rule takes them only from some sources."""
    node = forwarding.node
    if not is_unset(node["sourceIpRanges"]):
        return []
    if node["allPorts"].flag:
        return [range(1, HIGHEST_PORT + 1)]
    listed = [port.text or "" for port in node["ports"].items]
    singles = [range(int(p), int(p) + 1) for p in listed if p.isdecimal() and len(p) < 6]
    return [forwarding.ports] if forwarding.ports else singles


def _overlap(one: ForwardingRule, other: ForwardingRule) -> bool:
    nodes = one.node["IPProtocol"], other.node["IPProtocol"]
    ours, theirs = ("TCP" if node.absent else node.text for node in nodes)
    if ours is None or ours != theirs:
        return False
    return any(a.start < b.stop and b.start < a.stop for a in _ports(one) for b in _ports(other))


@once_per_project
def _earlier_users(project: Project) -> dict[ForwardingRule, list[ForwardingRule]]:
    """For each rule, those before it that have the same reserved address."""
    users: dict[Address, list[ForwardingRule]] = defaultdict(list)
    earlier = {}
    for each in project.all(ForwardingRule):
        is_certain = not each.origin.is_conditional
        if is_certain and each.scheme in _ADDRESS_TYPES and (address := _address_of(each, project)):
            earlier[each] = users[address][:_MOST_RIVALS]
            users[address].append(each)
    return earlier


@rule(ForwardingRule)
def shared_address(forwarding: ForwardingRule, project: Project) -> Iterator[Finding]:
    address = _address_of(forwarding, project)
    if address is None or forwarding.is_snapshot:
        return
    earlier = _earlier_users(project).get(forwarding, [])
    rivals = [each for each in earlier if each.name != forwarding.name]
    rivals = [each for each in rivals if each.deploys_with(forwarding)]
    node, purpose = forwarding.node["IPAddress"], address.node["purpose"]
    wanted = _ADDRESS_TYPES.get(forwarding.scheme)
    is_internal = wanted == address.node["addressType"].text == "INTERNAL"
    if other := next((each for each in rivals if _overlap(forwarding, each)), None):
        yield found(
            node,
            f"{forwarding.title} and {quote(other.name)} take the same port of {address.title}",
            label="Google refuses the second",
            related=[(other.node["IPAddress"], "the other rule")],
            help="use another port, or another address",
        )
    elif rivals and is_internal and (purpose.absent or purpose.is_other_than(_SHARED)):
        yield found(
            node,
            f"{forwarding.title} shares {address.title} with {quote(rivals[0].name)}",
            label="Google refuses this unless the address is reserved for sharing",
            related=[(purpose or address.head, "the address"), (rivals[0].head, "the other rule")],
            help=f"set the address's `purpose` to {_SHARED}",
        )
