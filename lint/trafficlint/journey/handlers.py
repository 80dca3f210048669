"""Find the handler behind a host or a backend service. Only a name that is written links them."""

import re
from itertools import islice

from trafficlint.journey.address import SentRequest
from trafficlint.kinds.backend_service import BackendService
from trafficlint.kinds.endpoint_group import EndpointGroup
from trafficlint.kinds.handler import FUNCTION, RUN, Handler
from trafficlint.model.handler_url import handler_in
from trafficlint.model.nearest import Neighbourhood
from trafficlint.model.project import Project, once_per_project, per_project
from trafficlint.model.reference import Reference
from trafficlint.model.resource import Resource
from trafficlint.tree import Text, Unknown, filled, join, split

_HOLE = "\0"
# NAME-NUMBER.REGION.run.app or NAME-HASH-REGIONCODE.a.run.app, perhaps after a revision's TAG---.
_RUN_HOST = (
    r"(?:[^.]*---)?(?P<name>[^.]+)-"
    r"(?:[\d\0]+\.(?P<region>[^.]{2,}|\0)|[a-z\d\0]+-[a-z\0]+\.a)\.run\.app"
)
# The same with one placeholder for both the hash and the region.
_SHORT_RUN_HOST = r"(?P<name>[^.\0]+)-\0(?P<region>)(?:\.a)?\.run\.app"
_FUNCTIONS_HOST = r"(?:(?P<region>[a-z]+-[a-z]+\d+)-(?P<project>[^.]+)|[^.]+)\.cloudfunctions\.net"
# An unknown's name holds the references that it comes from, inside the functions applied to them.
_KEY = r"(?:\[[^]]*\])?"
_FROM_ITS_URL = (
    rf"\$\{{(?:an expression of |\w+\()*((?:module\.[\w-]+{_KEY}\.)*google_cloud\w+\.[\w-]+{_KEY})"
    r"\.(?:uri|urls?|status|service_config|https_trigger_url)\b[^,?]*\}"
)
_GOOGLES_DOMAINS = (".run.app", ".cloudfunctions.net", ".appspot.com", ".googleapis.com")


def is_googles_host(host: Text) -> bool:
    """Whether it cannot be a load balancer's."""
    if isinstance(host, str):
        return host.lower().endswith(_GOOGLES_DOMAINS)
    return host.parts[-1].endswith(_GOOGLES_DOMAINS) or bool(_address_in(host) or handler_in(host))


def _restored(text: str, host: Text, offset: int) -> Text:
    """A part of the flat host that starts at `offset`, with its holes put back."""
    pieces = host.pieces() if isinstance(host, Unknown) else ()
    holes = (piece for piece in pieces if isinstance(piece, Unknown))
    own = islice(holes, _flat(host).count(_HOLE, 0, offset), None)
    return join(next(own) if char == _HOLE else char for char in text)


def _flat(host: Text) -> str:
    return filled(host, _HOLE).lower()


def _known(text: str | None) -> str | None:
    return text if text and _HOLE not in text else None


def _address_in(text: Text) -> str | None:
    """The one Terraform resource whose URL or service this whole value is worked out from."""
    if isinstance(text, str) or text.parts != ("", ""):
        return None
    found = re.fullmatch(_FROM_ITS_URL, text.holes[0])
    return found[1] if found else None


@once_per_project
def _by_address(project: Project) -> dict[tuple[str, str | None], Handler]:
    return {(each.origin.root, each.origin.address): each for each in project.all(Handler)}


def _referred_to(text: Text, holder: Resource, project: Project) -> Handler | None:
    address = _address_in(text)
    return _by_address(project).get((holder.origin.root, address)) if address else None


def handler_at(address: SentRequest, holder: Resource, project: Project) -> Handler | None:
    """For a host that is Google's own."""
    host, flat = address.host, _flat(address.host)
    if run := re.fullmatch(_RUN_HOST, flat) or re.fullmatch(_SHORT_RUN_HOST, flat):
        name = _restored(run["name"], host, run.start("name"))
        # A function of the second generation is a Cloud Run service too.
        return _find(Reference(name, location=_known(run["region"])), holder, project)
    segments = split(split(address.path, "?")[0], "/")
    first_segment = segments[1] if len(segments) > 1 else None
    if function := re.fullmatch(_FUNCTIONS_HOST, flat):
        place = {"location": function["region"], "project": _known(function["project"])}
        return _find(Reference(first_segment, FUNCTION.collection, **place), holder, project)
    described = handler_in(host)
    handler = _find(described, holder, project) if described else None
    handler = handler or _referred_to(host, holder, project)
    if handler and handler.product is FUNCTION and _is_shared_host(host):
        # All the functions of a region have this host, so the path picks one.
        return _find(handler.identity._replace(name=first_segment), holder, project)
    return handler


def _is_shared_host(host: Text) -> bool:
    """Whether it is cut from a function's cloudfunctions.net URL, and not its run.app one."""
    if described := handler_in(host):
        return described.collection == FUNCTION.collection
    return ".service_config" not in str(host)


@per_project
def handlers_behind(service: BackendService, project: Project) -> list[Handler]:
    """One for each serverless group. Empty unless each group's is known."""
    handlers = []
    for backend in service.node["backends"].items:
        group = project.resolve(backend["group"], EndpointGroup, service)
        if not (handler := group and _of_group(group, project)):
            return []
        handlers.append(handler)
    return [*dict.fromkeys(handlers)]


def _of_group(group: EndpointGroup, project: Project) -> Handler | None:
    service, function = group.node["cloudRun"]["service"], group.node["cloudFunction"]["function"]
    is_function = bool(function) or service.absent
    name = (function if is_function else service).partial_text or ""
    collection = FUNCTION.collection if is_function else None
    wanted = Reference(name, collection, group.identity.project, location=group.identity.location)
    return _referred_to(name, group, project) or _find(wanted, group, project)


@per_project
def _namesakes(name: Text | None, project: Project) -> Neighbourhood[Handler]:
    # With all of them read once, the search by name reads no file again.
    return Neighbourhood.of(project.named(Handler, name) if name and project.all(Handler) else ())


def _find(wanted: Reference, holder: Resource, project: Project) -> Handler | None:
    nearest = _namesakes(wanted.name, project).nearest(wanted, holder)
    services = [each for each in nearest if each.product is RUN]
    candidates = services or nearest
    return candidates[0] if len(candidates) == 1 else None
