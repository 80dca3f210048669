"""What one rule of a gRPC or HTTP route does."""

from collections.abc import Iterator

from trafficlint.routing.effect import (
    Amount,
    Effect,
    Response,
    RouteAction,
    Service,
    Share,
    seconds_in,
)
from trafficlint.routing.header_edits import Direction, HeaderEdit, Verb, header_name
from trafficlint.routing.lowering.actions import ActionReader, limit_in, redirect_in, shares_of
from trafficlint.syntax.durations import parse_duration
from trafficlint.tree import INVALID, REST, Node, Text, digest

_DEFAULT_IDLE_TIMEOUT = 3600


def _response(node: Node) -> Response:
    status, body = node["status"], node["stringBody"] or node["bytesBody"]
    return Response(status.unknown or status.integer or INVALID, _body_digest(body))


def _body_digest(body: Node) -> Text:
    """A body may hold a secret, so digests stand for the text between its holes too."""
    if unknown := body.unknown:
        return unknown._replace(parts=tuple(part and digest(part)[:8] for part in unknown.parts))
    return digest(body.key, body.text) if body.text else ""


class RuleActionReader(ActionReader):
    def lower(self, node: Node) -> RouteAction:
        targets = {key: node[key] for key in ("directResponse", "redirect", "destinations")}
        self.used += targets.values()
        written = [key for key, target in targets.items() if not target.absent]
        if written and not targets[written[0]]:
            action = RouteAction(Effect(depends_on=targets[written[0]].unknown))
        elif "directResponse" in written:
            response = _response(node["directResponse"])
            edits = self._edits(node, Direction.RESPONSE)
            action = RouteAction(Effect(response=response, edits=edits))
        elif "redirect" in written:
            block, port = node["redirect"], node["redirect"]["portRedirect"]
            redirect = redirect_in(block, code="responseCode", prefix="prefixRewrite", port=port)
            edits = self._edits(node, Direction.RESPONSE)
            action = RouteAction(Effect(redirect=redirect, edits=edits))
            if redirect.path and redirect.prefix:
                self.assumptions.append("pathRedirect wins over prefixRewrite")
        else:
            action = self._forwarding(node) if node["destinations"].items else RouteAction(Effect())
        if len(written) > 1 and not action.effect.depends_on:
            self.assumptions.append(f"{written[0]} wins over {written[1]}")
        return self.with_notes(action)

    def _forwarding(self, action: Node) -> RouteAction:
        destinations = action["destinations"].items
        shares = self._shares([each["weight"] for each in destinations])
        effect = self.forwarding(action, "destination.serviceName")._replace(
            backends=tuple(
                Share(Service(each["serviceName"]), share, self._edits(each, *Direction))
                for each, share in zip(destinations, shares, strict=True)
            ),
            edits=self._edits(action, *Direction),
            policies=(*self._policies(action),),
        )
        # A gRPC client has only one kind of limit to be given.
        is_stream = self.profile.is_proxyless
        field = "stream_duration" if is_stream else "timeout"
        feature = "maxStreamDuration" if is_stream else "timeout"
        timeout = self.acted_on(action["timeout"], feature, "timeout")
        limit = limit_in(timeout)
        if is_stream and timeout:
            self.assumptions.append(
                "a route's timeout caps a proxyless call as maxStreamDuration does in a URL map"
            )
        elif timeout.absent and not is_stream:
            self.assumptions.append("a route without a timeout takes its backend service's")
        if (effect.delay or effect.abort) and (effect.retry or timeout):
            self.assumptions.append(
                "retries and the timeout still apply beside a fault, as in Envoy and gRPC, "
                "though Google's reference says that they do not"
            )
        return RouteAction(
            effect._replace(stream_duration=limit) if is_stream else effect._replace(timeout=limit),
            services=[each["serviceName"] for each in destinations],
            own_limits={} if timeout.absent else {field: "timeout"},
            retries_asked=action["retryPolicy"]["numRetries"].integer,
            rest=action[REST].unknown,
        )

    def _shares(self, weights: list[Node]) -> list[Amount]:
        if len(weights) == 1 and not weights[0].is_gap:
            return [1.0]
        if all(weight.absent or weight.integer == 0 for weight in weights):
            if any(weights):
                self.assumptions.append(
                    "weights that are all 0 count as unset, so shares are equal"
                )
            return [1 / len(weights) for _ in weights]
        if any(weight.absent for weight in weights):
            self.assumptions.append("a destination without a weight gets nothing, as if it were 0")
        return shares_of(weights)

    def _edits(self, holder: Node, *directions: Direction) -> tuple[HeaderEdit, ...]:
        edits: list[HeaderEdit] = []
        for direction in directions:
            key = f"{direction}HeaderModifier"
            modifier = self.acted_on(holder[key], "headerAction", key)
            removed = map(header_name, modifier["remove"].items)
            edits += (HeaderEdit(direction, Verb.REMOVE, name) for name in removed)
            for verb, headers in ((Verb.SET, modifier["set"]), (Verb.APPEND, modifier["add"])):
                if unknown := headers.unknown or headers[REST].unknown:
                    edits.append(HeaderEdit(direction, verb, unknown, unknown))
                for name, value in headers.fields.items():
                    text = value.partial_text or ""
                    edits.append(HeaderEdit(direction, verb, name.lower(), text))
        return tuple(edits)

    def _policies(self, action: Node) -> Iterator[tuple[str, object]]:
        cors = self.field(action, "corsPolicy")
        if not (cors.absent or cors["disabled"].flag):
            # In a URL map it is a number.
            if (age := parse_duration(cors["maxAge"].text or "")) is not None:
                cors = cors.holding({**cors.fields, "maxAge": cors["maxAge"].holding(int(age))})
            yield "corsPolicy", self.frozen(cors)
        idle = seconds_in(self.field(action, "idleTimeout"))
        if idle not in (None, _DEFAULT_IDLE_TIMEOUT):
            yield "idleTimeout", f"{idle:g}s" if isinstance(idle, float) else idle
        if not (affinity := self.field(action, "statefulSessionAffinity")).absent:
            yield "statefulSessionAffinity", self.frozen(affinity) or True
