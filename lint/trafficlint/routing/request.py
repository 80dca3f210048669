"""A request, as the router sees it."""

import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from trafficlint.limits import UsageError
from trafficlint.model.ports import port_of
from trafficlint.model.url import DEFAULT_PORTS, parse_url
from trafficlint.platforms.profile import PROXYLESS
from trafficlint.wording import quote


class Request(NamedTuple):
    """The scheme `xds` makes it a proxyless gRPC call. `host` includes any port."""

    scheme: str
    host: str
    path: str
    query: str = ""
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    # The client's bootstrap metadata, which metadata filters test.
    node_labels: Mapping[str, str] = MappingProxyType({})
    # The gRPC client's language, where its matching differs from the others'.
    language: str = ""

    @staticmethod
    def parse(url: str, headers: Iterable[tuple[str, str]] = (), method: str = "") -> "Request":
        # A gRPC target has the parts of a URL after its own scheme and authority.
        as_http, is_call = re.subn(r"(?i)^xds:(//[^/]*/)?", "http://", url)
        parts = parse_url(as_http)
        if parts is None or not parts.host or re.search(r"\s", url.partition("#")[0]):
            raise UsageError(
                f"{quote(url)} should look like https://host/path or xds:///host/pkg.Service/Method"
            )
        scheme, _, host, port, path, query = map(str, parts)
        scheme = "xds" if is_call else scheme.lower()
        # An HTTP client leaves its scheme's own port, and any user name, out of the Host header.
        if port and port != DEFAULT_PORTS.get(scheme):
            host += f":{port}"
        method = method.upper() or ("POST" if scheme == "xds" else "GET")
        others = []
        for name, value in headers:
            if name.lower() == "host" and scheme != "xds":
                host = value
            else:
                others.append((name, value))
        return Request(scheme, host, path or "/", query, method, tuple(others))

    @property
    def is_proxyless(self) -> bool:
        return self.scheme == "xds"

    @property
    def port(self) -> int:
        """The port that a forwarding rule must have."""
        return port_of(self.host, 443 if self.scheme == "https" else 80)

    @property
    def target(self) -> str:
        """The path with its query."""
        return f"{self.path}?{self.query}" if self.query else self.path

    @property
    def url(self) -> str:
        return f"{self.scheme}://{'/' if self.is_proxyless else ''}{self.host}{self.target}"

    def header(self, name: str) -> str | None:
        """What a rule sees under a lower-case name. Repeated values are joined with commas."""
        if self.is_proxyless:
            if PROXYLESS.hides(name):
                return None
            if name == "content-type":
                return "application/grpc"
        elif name.startswith(":") or name == "host":
            return {
                ":authority": self.host,
                "host": self.host,
                ":method": self.method,
                ":path": self.target,
                ":scheme": self.scheme,
            }.get(name)
        values = [value for key, value in self.headers if key.lower() == name]
        return ",".join(values) if values else None

    def parameter(self, name: str) -> str | None:
        """The first value of a query parameter, not decoded."""
        pairs = (pair.partition("=") for pair in self.query.split("&") if pair)
        return next((value for key, _, value in pairs if key == name), None)
