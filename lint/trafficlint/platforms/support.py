"""Which product supports which feature, how much of it, and from which release of gRPC.

The sources are Google's feature and limit tables for load balancers and for Cloud Service Mesh, its
list of proxyless limitations, and gRPC's table of xDS features. Where the API reference disagrees
with them, or with gRPC's tests against the live service, it is out of date and they are followed.
"""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cache

from trafficlint.model.facts import Client, Platform


class Support(StrEnum):
    """A cell of the matrix, from the best news to the worst."""

    WORKS = "y"
    UNKNOWN = "?"
    # Documented as accepted and then skipped.
    IGNORED = "I"
    # Documented as unsupported, with no word on whether it is refused.
    UNSUPPORTED = "U"
    # Documented as not allowed, or seen to be refused.
    REFUSED = "X"


# A row is named after its API field, or says which use of a field it means.
_MATRIX = """
feature                                    proxyless mesh global classic regional internal
mapDefault                                     I      y     y      y       y        y
wildcardHost                                   I      y     y      y       y        y
backendBucket                                  U      U     y      y       ?        ?
regexMatch                                     y      y     y      X       y        y
rangeMatch                                     y      y     y      U       y        y
pathTemplateMatch                              ?      y     y      X       y        y
queryParameterMatches                          X      y     y      y       y        y
metadataFilters                                y      y     I      I       I        I
urlRedirect                                    X      y     y      y       y        y
urlRewrite                                     X      y     y      y       y        y
pathTemplateRewrite                            X      y     y      X       y        y
regexRewrite                                   X      ?     y      U       y        y
corsPolicy                                     X      y     y      X       y        y
allowOriginRegexes                             X      y     U      X       U        U
headerAction                                   U      y     y      U       y        y
requestMirrorPolicy                            U      y     y      X       y        y
timeout                                        U      y     y      X       y        y
perTryTimeout                                  U      y     y      X       y        y
weightedBackendServices                        y      y     y      X       y        y
retryPolicy                                    y      y     y      X       y        y
faultInjectionPolicy                           y      y     y      X       y        y
maxStreamDuration                              y      y     U      X       U        U
customErrorResponsePolicy                      U      U     y      U       U        U
cachePolicy                                    U      U     y      X       U        U
dynamicCompressionPolicy                       U      U     y      X       U        U
imageOptimizationPolicy                        U      U     y      X       U        U
httpFilterConfigs                              U      y     I      I       I        I
httpFilterMetadata                             U      y     I      I       I        I
crossProjectService                            y      y     y      X       y        y
tests                                          U      y     y      y       ?        ?

circuitBreakers                                y      y     U      U       y        y
circuitBreakers.maxConnections                 U      y     U      U       y        y
circuitBreakers.maxPendingRequests             U      y     U      U       y        y
circuitBreakers.maxRequestsPerConnection       U      y     U      U       y        y
circuitBreakers.maxRetries                     U      y     U      U       y        y
outlierDetection                               y      y     y      X       y        y
localityLbPolicy                               y      y     y      U       y        y
localityLbPolicies                             y      U     U      U       U        U
consistentHash                                 y      y     y      U       y        y
consistentHash.httpCookie                      U      y     y      U       y        y
affinityCookieTtlSec                           U      y     y      y       y        y
strongSessionAffinityCookie                    U      y     y      ?       y        y
timeoutSec                                     U      y     y      y       y        y
enableCDN                                      U      U     y      y       ?        U
protocol=GRPC                                  y      y     U      U       U        U
protocol=H2C                                   ?      ?     y      U       y        y
sessionAffinity=HEADER_FIELD                   y      y     y      U       y        y
sessionAffinity=HTTP_COOKIE                    U      y     y      U       y        y

sslCertificates                                X      X     y      y       y        y
managedCertificates                            X      X     U      U       y        y
certificateMap                                 X      X     y      y       X        X
httpKeepAliveTimeoutSec                        ?      ?     y      U       y        y
authorizationPolicy                            y      y     I      I       I        I
httpFilters                                    y      y     I      I       I        I
proxyBind                                      y      y     I      I       I        I
"""

# `-` is no stated limit, and 0 a feature that the platform lacks.
_LIMITS = """
item                  proxyless  mesh   global classic regional internal
hostRules                2500    2500    1000    1000    1000    2000
pathMatchers             2500    2500    1000    1000    1000    2000
hosts                     100     100    1000    1000    1000    1000
rules                     500     500    1000    1000    1000    1000
paths                      50      50       -       -       -       -
matchRules                 50      50       -       -       -       -
headerMatches              50      50       -       -       -       -
queryParameterMatches      50      50       -       -       -       -
metadataFilters             5       5       0       0       0       0
weightedBackendServices    10      10      10       0      10      10
tests                     100     100     100   10000     100       -
predicates                  -       -    1000    1000    1000    1000
templates                   -       -     100       0     100     100
regexesPerMatcher           -       -       -       0       5       5
regexesPerMap               -       -       1       0       -       -
regexLength                 -       -     250       0     250     250
backends                    -       -    2500    2500    2500    2500
kilobytes                 524     524    1024      64    1024    1024
numRetries                  -       -      25       0      25       -
perTrySeconds               -       -   86400       0   86400       -
"""

# `-` is a library that lacks the feature, and `?` one whose first release with it is not stated.
_FIRST_RELEASES = """
feature               cpp    python ruby   php    java   go     node
xds                   1.36   1.36   1.36   1.36   1.36   1.36   1.4
regionalMesh          1.65   1.65   1.65   1.65   1.65   1.65   1.4
maxStreamDuration     1.37.1 1.37.1 1.37.1 1.37.1 1.37.1 1.37   1.4
faultInjectionPolicy  1.37.1 1.37.1 1.37.1 1.37.1 1.37.1 1.37   1.4
maxRequests           1.37.1 1.37.1 1.37.1 -      1.37.1 1.37   1.4
retryPolicy           1.40   1.40   ?      ?      1.40.1 1.41   1.8
RING_HASH             1.40   1.40   ?      ?      1.40.1 1.41   1.10
outlierDetection      1.51   1.51   1.51   1.51   1.49   1.50   1.7
localityLbPolicies    1.55   1.55   1.55   1.55   1.47   1.56   1.10
LEAST_REQUEST         -      -      -      -      1.48   1.74   ?
"""


@cache
def _table(text: str) -> dict[str, dict[str, str]]:
    (_, *columns), *rows = (line.split() for line in text.splitlines() if line)
    return {feature: dict(zip(columns, cells, strict=True)) for feature, *cells in rows}


@cache
def lacking(feature: str, platforms: frozenset[Platform]) -> Support | None:
    cells = (Support(_table(_MATRIX)[feature][platform]) for platform in platforms)
    mildest = min(cells, key=[*Support].index, default=Support.UNKNOWN)
    return None if mildest in (Support.WORKS, Support.UNKNOWN) else mildest


@cache
def limit(item: str, platforms: frozenset[Platform]) -> int | None:
    cells = [_table(_LIMITS)[item][platform] for platform in platforms]
    return None if "-" in cells else max(map(int, cells), default=0) or None


def features() -> list[str]:
    return [*_table(_MATRIX)]


def is_tabled(feature: str) -> bool:
    return feature in _table(_MATRIX)


def works_on(feature: str) -> list[Platform]:
    return [each for each in Platform if _table(_MATRIX)[feature][each] == Support.WORKS]


def shortfalls(feature: str, clients: Iterable[Client]) -> Iterator[tuple[Client, Client | None]]:
    """Each client that certainly lacks a feature, and the first release with it if there is one.

    `xds` is the protocol that the mesh demands.
    """
    for client in clients:
        first = _table(_FIRST_RELEASES)[feature][client.language]
        if first == "-":
            yield client, None
        elif first != "?":
            needed = tuple(map(int, first.split(".")))
            # Only the numbers given are compared: java@1.37 may be 1.37.1.
            if client.version < needed[: len(client.version)]:
                yield client, Client(client.language, needed)
