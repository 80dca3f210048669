"""What the provider refuses in a backend service, and what it takes out of the request."""

import re
from collections.abc import Iterator

from trafficlint.dialects.terraform.provider import REFUSED
from trafficlint.finding import Finding, found
from trafficlint.kinds.backend_service import BARRED_TTLS
from trafficlint.model.reference import reference_in
from trafficlint.rule_ids import RuleId
from trafficlint.tree import Node

_PASSTHROUGH = ("INTERNAL", "EXTERNAL")
_CAPACITY = "capacityScaler|maxConnections.*|maxRate.*|maxUtilization"


def refusals_if_regional(service: Node) -> Iterator[Finding]:
    scheme, backends = service["loadBalancingScheme"], service["backends"].items
    rule = RuleId.REGIONAL_BACKEND_CAPACITY
    if scheme.text == "EXTERNAL_MANAGED":
        if backends and all(backend["capacityScaler"].absent for backend in backends):
            message = "no backend of this regional service has a `capacity_scaler`, so each has 0"
            yield found(backends[0], message, label=REFUSED, help="set it to 1", rule=rule)
    elif scheme.text in _PASSTHROUGH:
        # Another balancing mode is the same mistake, and has a finding of its own.
        for backend in (b for b in backends if not b["balancingMode"].is_other_than("CONNECTION")):
            for key, node in backend.fields.items():
                if node.number and re.fullmatch(_CAPACITY, key):
                    yield found(
                        node,
                        f"a backend of an {scheme.text} regional service has no capacity to set",
                        label=REFUSED,
                        related=[(scheme, "the scheme")],
                        help="delete it, or for a proxy load balancer use a managed scheme",
                        rule=rule,
                    )


def drop_unsent(service: Node, is_global: bool) -> None:
    """The provider leaves these out, since the API would refuse them."""
    backends, policy = service["backends"].items, service["cdnPolicy"]
    if is_global:
        for backend in backends:
            if reference_in(backend["group"]).collection != "instanceGroups":
                backend.fields.pop("maxUtilization", None)
        for key in BARRED_TTLS.get(policy["cacheMode"].text, ()):
            policy.fields.pop(key, None)
    elif service["loadBalancingScheme"].text in _PASSTHROUGH:
        for backend in backends:
            for key in [key for key in backend.fields if re.fullmatch(_CAPACITY, key)]:
                del backend.fields[key]
