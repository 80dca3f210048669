"""A mesh and a gateway, to which the service routing APIs attach their routes."""

from trafficlint.model.reference import Reference, reference_in
from trafficlint.model.resource import Resource, Signature, TerraformType


def network_types(name: str) -> tuple[TerraformType, ...]:
    return (TerraformType(f"google_network_services_{name}", "locations"),)


class NetworkResource(Resource):
    """A resource of the Network Services API. Its name may be short or in full."""

    default_location = "global"
    has_import = True
    rule_groups = ("files", "routes")

    def _identify(self) -> Reference:
        return reference_in(self.node["name"]).completed_by(reference_in(self.node["selfLink"]))

    @property
    def is_snapshot(self) -> bool:
        return bool(self.node["createTime"] or self.node["selfLink"])


# A line that a mesh with no telling key may have: a comment, a label or one of three keys.
_PLAIN_LINES = r"(?:(?:[ \t#-]|description:|labels:).*\n?|\r?\n)*"


class Mesh(NetworkResource):
    kind = noun = "mesh"
    collections = ("meshes",)
    signature = Signature(
        own="interceptionPort",
        pattern=rf"name\W+[^\n]*/meshes/|\A[^\w\s]*{_PLAIN_LINES}name:.*\n?{_PLAIN_LINES}\z",
    )
    terraform_types = network_types("mesh")
    gcloud_groups = ("network-services meshes",)


class Gateway(NetworkResource):
    """Only one of type OPEN_MESH takes routes."""

    kind = noun = "gateway"
    collections = ("gateways",)
    signature = Signature(pattern="OPEN_MESH")
    terraform_types = network_types("gateway")
    gcloud_groups = ("network-services gateways",)
