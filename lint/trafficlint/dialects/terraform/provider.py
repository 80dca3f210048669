"""Where Google's provider differs from the API. The rest is in its table and the schemas."""

import re
from functools import cache
from typing import NamedTuple

from trafficlint.dialects.terraform.provider_schema import every_attribute
from trafficlint.kinds import KINDS
from trafficlint.model.resource import Resource, TerraformType, Traits, compute_types
from trafficlint.shape.schema import Shape
from trafficlint.tree import Text, Unknown, join
from trafficlint.wording import snake_case

REFUSED = "Terraform refuses this"
SOURCE = Traits(fills_defaults=True, can_repeat=True)
PLAN = Traits(fills_defaults=True, holds_state=True)


class ResourceType(NamedTuple):
    """One with no `kind` is not checked, but those that are may name it."""

    kind: type[Resource] | None
    scope: str
    collection: str

    @property
    def place(self) -> str:
        """The attribute that holds its region, zone or location."""
        return self.scope.removesuffix("s")

    def link(self, name: Text, project: Text | None, location: Text | None) -> Text:
        pieces: list[Text] = ["projects/", project, "/"] if project else []
        pieces += [self.scope, "/"]
        location = location or (self.kind.default_location if self.kind else None)
        if self.scope != "global":
            pieces += [location or Unknown.named(f"${{{self.place}}}"), "/"]
        return join([*pieces, self.collection, "/", name])


# Not checked, but those that are may name them.
_NAMED = (
    *compute_types("target_tcp_proxy", "targetTcpProxies"),
    *compute_types("backend_bucket", "backendBuckets"),
    TerraformType("google_compute_target_ssl_proxy", "global", "targetSslProxies"),
    TerraformType("google_compute_http_health_check", "global", "httpHealthChecks"),
    TerraformType("google_compute_https_health_check", "global", "httpsHealthChecks"),
    TerraformType("google_compute_instance_group", "zones", "instanceGroups"),
    TerraformType("google_compute_instance_group_manager", "zones", "instanceGroupManagers"),
    TerraformType(
        "google_compute_region_instance_group_manager", "regions", "instanceGroupManagers"
    ),
    TerraformType("google_compute_service_attachment", "regions", "serviceAttachments"),
    TerraformType("google_compute_network", "global", "networks"),
    TerraformType("google_compute_subnetwork", "regions", "subnetworks"),
    TerraformType("google_compute_managed_ssl_certificate", "global", "sslCertificates"),
    *compute_types("ssl_certificate", "sslCertificates"),
    *compute_types("ssl_policy", "sslPolicies"),
    *compute_types("security_policy", "securityPolicies"),
)
TYPES = {name: ResourceType(None, scope, collection) for name, scope, collection in _NAMED} | {
    name: ResourceType(kind, scope, collection or kind.collections[0])
    for kind in KINDS.values()
    for name, scope, collection in kind.terraform_types
}
CHECKED = {name: known.kind for name, known in TYPES.items() if known.kind}

_SINGULAR = ("backends", "errorResponseRules", "hostRules", "pathMatchers", "pathRules", "tests")
# Attributes that belong to Terraform or the provider, or that go into the resource's identity.
OWN = frozenset(
    "count depends_on for_each lifecycle provider provisioner timeouts id project region zone "
    "location desired_state deletion_policy".split()
)
SENSITIVE = frozenset({"access_key", "oauth2_client_id", "oauth2_client_secret"})
# A resource is of no use with one of these empty.
NEEDED = frozenset(
    "backend_service default_service group health_checks hosts location name paths target url_map "
    "service_account_email".split()
)
# No rule reads these, so nothing is lost when they are unknown.
UNCHECKED = frozenset(
    "certificate_map description edge_security_policy labels security_policy ssl_certificates "
    "certificate_manager_certificates ssl_policy subnetwork".split()
)
# The provider leaves a zero or false out of its request. These it sends, or they mean the same.
MEANINGFUL_ZEROS = frozenset(
    "capacity_scaler enable enabled negative_caching request_coalescing include_host percentage "
    "include_protocol include_query_string strip_query priority range_end range_start weight "
    "sampling_ratio case_sensitive serve_while_stale ttl drop_traffic_if_unhealthy "
    "connection_draining_timeout_sec".split()
)
# Blocks that Google fills in when they are left out, so that a plan shows them as unknown.
COMPUTED_BLOCKS = frozenset(
    "cdn_policy iap log_config max_stream_duration rate_limits psc_data retry_config timeout "
    "service_directory_registrations".split()
)

PROVIDER_VERSION = "the provider's version"


def linked_type(type_name: str, attribute: str) -> ResourceType | None:
    """What an attribute of a resource of this type is a link to, if it is one."""
    known = TYPES.get(type_name)
    if known and known.collection == "instanceGroupManagers" and attribute == "instance_group":
        return known._replace(collection="instanceGroups")
    return known if attribute in ("id", "self_link") else None


@cache
def attribute_name(field: str) -> str:
    """The provider's name for one of the API's fields."""
    return snake_case(field[:-1] if field in _SINGULAR else field)


@cache
def fields_of(shape: Shape) -> dict[str, str]:
    """The API's name for each attribute of a block."""
    return {attribute_name(field): field for field in shape.fields}


@cache
def is_block(name: str) -> bool:
    return any(each == name and "block" in facts for each, facts in every_attribute())


@cache
def spell(path: str) -> str:
    """A field's name or dotted path in the provider's words. Other words stay as they are."""
    if not re.match("[a-z]|IP", path):  # Such as a header's name, or an enum's value.
        return path
    renamed = (name for name, facts in every_attribute() if facts.get("field") == path)
    if "." in path:
        return next(renamed, None) or ".".join(map(spell, path.split(".")))
    is_attribute = any(name == attribute_name(path) for name, _ in every_attribute())
    return attribute_name(path) if is_attribute else next(renamed, path)
