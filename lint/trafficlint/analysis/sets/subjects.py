"""The parts of a request that rules test, and the values that each can have."""

from collections.abc import Callable, Mapping
from string import ascii_letters, ascii_uppercase, digits
from typing import NamedTuple

from trafficlint.analysis.sets.languages import EVERY_CHARACTER, Language, any_of
from trafficlint.analysis.sets.values import ValueShape
from trafficlint.model.condition import HEADER, PATH, QUERY, Condition
from trafficlint.platforms.profile import Profile
from trafficlint.routing.request import Request

LABEL = "node label"
ANY_HOST, _ANY_CALL = "example.com", "/pkg.Service/Method"


class Subject(NamedTuple):
    kind: str
    name: str = ""


THE_PATH = Subject(PATH)
THE_HOST, THE_METHOD, THE_SCHEME = (
    Subject(HEADER, name) for name in (":authority", ":method", ":scheme")
)


class Hosts(NamedTuple):
    """The hosts that a question is about. `admits` must not split a class of `languages`."""

    example: str = ANY_HOST
    languages: Callable[[], list[Language]] = list
    admits: Callable[[str], bool] = bool


class Domain(NamedTuple):
    """`usual` values are tried first. `landmarks` set apart the values that it `admits`."""

    shape: ValueShape
    may_be_absent: bool = True
    usual: tuple[str, ...] = ()
    admits: Callable[[str], bool] = lambda value: True
    landmarks: tuple[Language, ...] = ()


def subject_of(condition: Condition, profile: Profile) -> Subject:
    is_host = condition.subject == HEADER and condition.name == "host" and not profile.is_proxyless
    return THE_HOST if is_host else Subject(condition.subject, condition.name)


def _http_ending(start: str) -> str | None:
    """What makes a whole path of its start. None if nothing does."""
    if not start:
        return "/"
    return "" if start.startswith("/") else None


def _grpc_ending(start: str) -> str | None:
    """Likewise, for a call's path, which is /service/method."""
    if start in ("", "/"):
        return _ANY_CALL[len(start) :]
    before, *names = start.split("/")
    if before or len(names) > 2 or not names[0]:
        return None
    if len(names) == 1:
        return "/Method"
    return "" if names[1] else "Method"


def _text(alphabet: int, filler: str = "x", *, may_be_empty: bool = False) -> ValueShape:
    return ValueShape(alphabet, lambda start: "" if start else filler, may_be_empty)


_VALUE = _text(EVERY_CHARACTER, may_be_empty=True)


def _only(*values: str) -> Domain:
    return Domain(_VALUE, not values, values, values.__contains__)


def domain_of(subject: Subject, hosts: Hosts, profile: Profile) -> Domain:
    kind, name = subject
    if kind == PATH:
        ending = _grpc_ending if profile.is_proxyless else _http_ending
        return Domain(ValueShape(EVERY_CHARACTER & ~any_of("?# \t"), ending), may_be_absent=False)
    if kind == QUERY:
        return Domain(_text(EVERY_CHARACTER & ~any_of("&# \t"), may_be_empty=True))
    if kind == LABEL:
        return Domain(_VALUE)
    if profile.is_proxyless and name == "content-type":
        return _only("application/grpc")
    if profile.is_proxyless:
        return _only() if profile.hides(name) else Domain(_VALUE)
    if subject == THE_HOST:
        shape = _text(any_of(f"{ascii_letters}{digits}-_.:"))
        return Domain(shape, False, (hosts.example,), hosts.admits, (*hosts.languages(),))
    if subject == THE_METHOD:
        usual = ("GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS")
        return Domain(_text(any_of(f"{ascii_uppercase}-_"), "X"), False, usual)
    if subject == THE_SCHEME:
        return _only("http", "https")
    return _only() if name.startswith(":") else Domain(_VALUE)


def request_with(values: Mapping[Subject, str], host: str, profile: Profile) -> Request:
    """The request that has these values, and nothing else that a rule could test."""
    named: dict[str, dict[str, str]] = {HEADER: {}, QUERY: {}, LABEL: {}, PATH: {}}
    for (kind, name), value in values.items():
        named[kind][name] = value
    headers = named[HEADER]
    path = values.get(THE_PATH, _ANY_CALL if profile.is_proxyless else "/")
    if profile.is_proxyless:
        headers.pop("content-type", None)
        return Request("xds", host, path, "", "POST", (*headers.items(),), named[LABEL])
    host = headers.pop(THE_HOST.name, host)
    # A client leaves its scheme's own port out of the host, so that port needs the other scheme.
    scheme = headers.pop(THE_SCHEME.name, "https" if host.endswith(":80") else "http")
    method = headers.pop(THE_METHOD.name, "GET")
    query = "&".join(f"{name}={value}" for name, value in named[QUERY].items())
    return Request(scheme, host, path, query, method, (*headers.items(),), named[LABEL])
