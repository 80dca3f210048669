"""Fields of a target proxy that do not suit its scope, or the load balancer that it is part of."""

from collections.abc import Iterator

from trafficlint.checks.fields import barred, is_active, is_unset, may_be_refused, refused, too_many
from trafficlint.checks.rule import rule
from trafficlint.checks.support import unsupported
from trafficlint.edits import replace_text
from trafficlint.finding import Finding, Severity, found
from trafficlint.kinds.target_proxy import HTTPS_PROXIES, TargetProxy
from trafficlint.model.facts import Platform
from trafficlint.model.project import Project
from trafficlint.model.reference import reference_in
from trafficlint.platforms.placement import Placement, placement_of_proxy
from trafficlint.platforms.support import is_tabled

_GLOBAL_ONLY = ("quicOverride", "certificateMap")
_CERTIFICATE_MANAGER = "//certificatemanager.googleapis.com/"
_MOST_CLASSIC_CERTIFICATES = 15


@rule(TargetProxy)
def invalid_target_proxy(proxy: TargetProxy, project: Project) -> Iterator[Finding]:
    if proxy.is_snapshot or proxy.is_grpc:
        return
    placement = placement_of_proxy(proxy, project)
    chosen = {key: node for key, node in proxy.node.fields.items() if is_active(node)}
    # A proxy is wherever its map is.
    if (proxy.identity.scope or reference_in(proxy.node["urlMap"]).scope) == "regions":
        for key in _GLOBAL_ONLY:
            if key in chosen:
                yield barred(chosen.pop(key), "on a regional proxy")
    for key in [*filter(is_tabled, chosen)]:
        if verdict := placement.profile.lacking(key):
            help = "delete it, or change the `loadBalancingScheme` of the services"
            yield unsupported(chosen.pop(key).key_span, f"`{key}`", verdict, placement, help)
    if "sslCertificates" in chosen:
        yield from _certificates(proxy, placement)
    link = chosen.get("certificateMap")
    if link and str(link.value).startswith("projects/") and not proxy.origin.traits.is_flags:
        yield found(
            link,
            f"`certificateMap` does not start with {_CERTIFICATE_MANAGER}",
            label="Google refuses this on an update",
            help=f"put {_CERTIFICATE_MANAGER} in front",
            at_most=Severity.WARNING,
            fix=replace_text(link, _CERTIFICATE_MANAGER + link.text) if link.text else None,
        )
    yield from _missing_certificate(proxy, placement)


def _certificates(proxy: TargetProxy, placement: Placement) -> Iterator[Finding]:
    listed = [(node, reference_in(node).collection) for node in proxy.node["sslCertificates"].items]
    classic = [node for node, collection in listed if collection == "sslCertificates"]
    managed = [node for node, collection in listed if collection == "certificates"]
    if classic and managed:
        message = "Certificate Manager's certificates are listed together with classic ones"
        yield refused(managed[0], message, help="use one kind")
    elif classic:
        help = "move them to Certificate Manager"
        yield from too_many(classic, _MOST_CLASSIC_CERTIFICATES, proxy.title, "certificates", help)
    elif managed and placement.profile.lacking("managedCertificates"):
        yield may_be_refused(
            managed[0],
            "this load balancer takes Certificate Manager's certificates only through a map",
            related=placement.evidence,
            help="put it in a certificate map, and set `certificateMap`",
        )


def _missing_certificate(proxy: TargetProxy, placement: Placement) -> Iterator[Finding]:
    if proxy.identity.collection != HTTPS_PROXIES or proxy.origin.traits.is_flags:
        return
    has_none = all(is_unset(proxy.node[key]) for key in ("sslCertificates", "certificateMap"))
    if has_none and Platform.MESH not in placement.candidates:
        yield refused(
            proxy.head,
            f"{proxy.title} serves HTTPS, but has no certificate",
            related=placement.evidence,
            help="set `sslCertificates` or `certificateMap`",
        )
