"""What lowering an action has in common, whatever the kind."""

from collections.abc import Sequence

from trafficlint.logic import first_unknown
from trafficlint.model.reference import reference_in
from trafficlint.model.resource import Resource
from trafficlint.platforms.profile import Profile
from trafficlint.platforms.service_defaults import field_at
from trafficlint.routing.effect import (
    Abort,
    Amount,
    Delay,
    Effect,
    Redirect,
    Retry,
    Rewrite,
    RouteAction,
    Service,
    Share,
    is_ignored,
    seconds_in,
    unknowns_in,
)
from trafficlint.routing.statuses import REDIRECT_CODES
from trafficlint.tree import ABSENT, INVALID, Node, Text, Unknown


def _share_in(percentage: Node, default: float = 0) -> Amount:
    return percentage.unknown or (default if percentage.number is None else percentage.number / 100)


def _text_in(node: Node) -> Text | None:
    """A blank field is as good as left out."""
    return node.partial_text or None


def limit_in(duration: Node) -> Amount | None:
    """A time limit of 0 is none."""
    return seconds_in(duration) or None


def _switch_in(node: Node) -> bool | Unknown:
    return node.unknown or bool(node.flag)


def redirect_in(node: Node, *, code: str, prefix: str, port: Node = ABSENT) -> Redirect:
    """`code` and `prefix` are the two fields that the kinds name differently."""
    return Redirect(
        status=node[code].unknown or REDIRECT_CODES.get(str(node[code].value), 301),
        https=_switch_in(node["httpsRedirect"]),
        host=_text_in(node["hostRedirect"]),
        path=_text_in(node["pathRedirect"]),
        prefix=_text_in(node[prefix]),
        strips_query=_switch_in(node["stripQuery"]),
        port=port.unknown or port.integer or None,
    )


def shares_of(weights: Sequence[Node]) -> list[Amount]:
    """Each weight over the sum."""
    total = sum(weight.integer or 0 for weight in weights)
    unknown = first_unknown(*weights)
    if unknown or not total:
        return [unknown or INVALID for _ in weights]
    return [(weight.integer or 0) / total for weight in weights]


class ActionReader:
    """Reads one route's fields, and keeps note of those that its data plane does not act on."""

    def __init__(self, resource: Resource, profile: Profile) -> None:
        self.resource, self.profile = resource, profile
        self.used: list[Node] = []
        self.ignored: dict[str, None] = {}
        self.assumptions: list[str] = []

    def with_notes(self, action: RouteAction) -> RouteAction:
        ignored = [*self.ignored]
        return action._replace(written=self.used, ignored=ignored, assumptions=self.assumptions)

    def acted_on(self, node: Node, feature: str, name: str = "") -> Node:
        """The field, unless it is ignored. `name` is for a field not called as its feature is."""
        if node.absent:
            return node
        if not is_ignored(feature, self.profile, self.resource.facts.clients):
            self.used.append(node)
            return node
        if node:
            self.ignored[name or feature] = None
        return ABSENT

    def field(self, holder: Node, key: str) -> Node:
        return self.acted_on(holder[key], key)

    def _faults(self, action: Node) -> tuple[Delay | None, Abort | None]:
        policy = self.field(action, "faultInjectionPolicy")
        wait, status = policy["delay"]["fixedDelay"], policy["abort"]["httpStatus"]
        delay = Delay(_share_in(policy["delay"]["percentage"]), seconds_in(wait) or 0)
        code = status.unknown or status.integer or 0
        abort = Abort(_share_in(policy["abort"]["percentage"]), code)
        # A gRPC client was seen to let a call through when told to abort it with 200.
        aborts = all(abort) and not (self.profile.is_proxyless and abort.status == 200)
        return delay if all(delay) else None, abort if aborts else None

    def _mirror(self, action: Node, service_path: str) -> Share | None:
        policy = self.field(action, "requestMirrorPolicy")
        share = 0 if policy.absent else _share_in(policy["mirrorPercent"], default=1.0)
        return Share(Service(field_at(policy, service_path)), share) if share else None

    def _rewrite(self, action: Node) -> Rewrite | None:
        node = self.field(action, "urlRewrite")
        regex = self.field(node, "regexRewrite")
        pattern = regex["pathPattern"].partial_text
        rewrite = Rewrite(
            host=_text_in(node["hostRewrite"]),
            prefix=_text_in(node["pathPrefixRewrite"]),
            template=_text_in(node["pathTemplateRewrite"]),
            regex=(pattern, regex["pathSubstitution"].partial_text or "") if pattern else None,
        )
        return rewrite if any(rewrite) else None

    def forwarding(self, action: Node, mirror_path: str) -> Effect:
        """The parts of an effect that every kind writes alike."""
        rewrite, mirror = self._rewrite(action), self._mirror(action, mirror_path)
        delay, abort = self._faults(action)
        retry = self._retry(action)
        return Effect(rewrite=rewrite, mirror=mirror, delay=delay, abort=abort, retry=retry)

    def _retry(self, action: Node) -> Retry | None:
        profile, policy = self.profile, self.field(action, "retryPolicy")
        if policy.absent:
            return None
        conditions = {node.partial_text or "" for node in policy["retryConditions"].items}
        if known := profile.retry_conditions:
            conditions = {c for c in conditions if isinstance(c, Unknown) or c in known}
        retries = policy["numRetries"]
        asked = (retries.integer or 1) + (0 if profile.retries_count_first_attempt else 1)
        attempts = retries.unknown or min(asked, profile.most_attempts or asked)
        if not conditions:
            attempts = 1
        elif known and all(isinstance(condition, Unknown) for condition in conditions):
            attempts = min(unknowns_in((*conditions,)))
        per_try = limit_in(self.field(policy, "perTryTimeout"))
        if attempts == 1 and per_try is None and profile.is_mesh:
            return None
        return Retry(tuple(sorted(conditions, key=str)), attempts, per_try)

    def frozen(self, node: Node, *, is_service: bool = False) -> object:
        """A policy's content. Every list of plain values in it is a set."""
        if node.is_mapping:
            return tuple(
                (key, self.frozen(node[key], is_service=key == "errorService"))
                for key in sorted(node.fields)
                if not self.profile.ignores(key)
            )
        if not node.is_list:
            return (is_service and reference_in(node).name) or node.value
        items = [self.frozen(item) for item in node.items]
        is_ordered = any(item.is_mapping for item in node.items)
        return tuple(items if is_ordered else sorted(items, key=str))
