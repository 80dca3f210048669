"""Which hosts outlier detection takes out by their success rates, and for how long."""

import math
from collections.abc import Sequence
from fractions import Fraction
from statistics import mean, pvariance
from typing import NamedTuple

from trafficlint.platforms.service_defaults import DEFAULTS
from trafficlint.routing.effect import seconds_in, unknown_in
from trafficlint.tree import Node, Unknown
from trafficlint.wording import count

_LONGEST_EJECTION = 300.0
_TIMES = ("interval", "baseEjectionTime")
_NUMBERS = (
    "enforcingSuccessRate",
    "maxEjectionPercent",
    "successRateMinimumHosts",
    "successRateRequestVolume",
    "successRateStdevFactor",
)


class Detection(NamedTuple):
    """`outlierDetection` with Google's defaults filled in. Times are seconds."""

    interval: float
    base_time: float
    enforcing_percent: int
    most_percent: int
    least_hosts: int
    volume: int
    stdev_factor: int

    @property
    def longest_time(self) -> float:
        """Each ejection in a row lasts one `base_time` longer, up to this."""
        return max(self.base_time, _LONGEST_EJECTION)


class Ejection(NamedTuple):
    """Hosts count from 1. `spared` are outliers that the cap on ejections keeps in service."""

    ejected: tuple[int, ...] = ()
    spared: tuple[int, ...] = ()
    threshold: float | None = None
    # Why success rates are not looked at.
    obstacle: str = ""


def detection_in(node: Node) -> Detection | Unknown:
    written = {key: seconds_in(node[key]) or None for key in _TIMES}
    written |= {key: node[key].unknown or node[key].integer for key in _NUMBERS}
    settings = tuple(
        DEFAULTS[f"outlierDetection.{key}"] if value is None else value
        for key, value in written.items()
    )
    return unknown_in(settings) or Detection._make(settings)


def eject(detection: Detection, success_rates: Sequence[float], *, is_grpc: bool) -> Ejection:
    """One sweep, by one client or proxy, over hosts that have all had enough requests."""
    hosts = len(success_rates)
    if detection.enforcing_percent == 0:
        return Ejection(obstacle="enforcingSuccessRate is 0")
    if hosts < detection.least_hosts:
        return Ejection(obstacle=f"it needs {count(detection.least_hosts, 'host')}, not {hosts}")
    # Fractions, since a lone bad host can sit exactly on the threshold.
    rates = [Fraction(str(rate)) for rate in success_rates]
    average = mean(rates)
    margin_squared = pvariance(rates) * Fraction(detection.stdev_factor, 1000) ** 2
    gaps = enumerate((average - rate for rate in rates), 1)
    outliers = [host for host, gap in gaps if gap > 0 and gap**2 > margin_squared]
    # gRPC ejects until the cap is reached; Envoy stops short of passing it.
    room = (math.ceil if is_grpc else math.floor)(hosts * detection.most_percent / 100)
    threshold = float(average) - math.sqrt(margin_squared)
    return Ejection(tuple(outliers[:room]), tuple(outliers[room:]), threshold)
