"""What a route does, reduced so that two routes can be compared aspect by aspect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trafficlint.analysis.diff.changes import depends_on, doubt_between
from trafficlint.platforms.profile import Profile
from trafficlint.routing import describe
from trafficlint.routing.effect import (
    INHERITED_LIMITS,
    Effect,
    Retry,
    RouteAction,
    Share,
    unknowns_in,
)
from trafficlint.routing.header_edits import HeaderEdit, Verb
from trafficlint.routing.services import effect_of
from trafficlint.routing.table import Route
from trafficlint.tree import Unknown
from trafficlint.wording import number

TARGET, URL = "backends", "rewrite"
# For each of an Effect's fields: its name in a report, and the phrase for its absence.
_WORDS = {
    TARGET: ("backend", "no route"),
    URL: ("URL", "no rewrite"),
    "edits": ("headers", "no header changes"),
    "mirror": ("mirror", "no mirror"),
    "delay": ("delay", "no delay"),
    "abort": ("abort", "no abort"),
    "timeout": ("timeout", "no timeout of its own"),
    "stream_duration": ("stream limit", "no stream limit of its own"),
    "retry": ("retries", "no retry policy"),
    "policies": ("policy", "no such policy"),
}
_SET_ASIDE = {
    "timeout": "its seconds go from {} to {}, but this load balancer's guide says that a route's "
    "timeout is ignored without a retryPolicy",
    "retry": "numRetries goes from {} to {}, but Google does not say what is retried without "
    "retryConditions",
}


def _net(edits: Iterable[HeaderEdit]) -> tuple[HeaderEdit, ...]:
    """Without the edits that later ones undo, and by header, since only its own order matters."""
    by_header: dict[tuple[str, str], list[HeaderEdit]] = defaultdict(list)
    for edit in edits:
        earlier = by_header[edit.direction, str(edit.name)]
        if edit.verb == Verb.APPEND and earlier and earlier[-1].verb == Verb.REMOVE:
            edit = edit._replace(verb=Verb.SET)
        if edit.verb in (Verb.SET, Verb.REMOVE):
            earlier.clear()
        earlier.append(edit)
    return tuple(edit for header in sorted(by_header) for edit in by_header[header])


def _settings(path: str, value: object) -> Iterator[tuple[str, object]]:
    """A policy's content, field by field."""
    if type(value) is not tuple or not any(type(item) is tuple for item in value):
        # What is off or empty is as good as left out, but a whole 0 equals False and is not.
        if type(value) is int or value not in (False, ()):
            yield path, value
        return
    for index, item in enumerate(value):
        if item and type(item[0]) is str:
            name, content = item
            yield from _settings(f"{path}.{name}", content)
        else:
            yield from _settings(f"{path}[{index}]", item)


def _reduced(effect: Effect) -> Effect:
    """Services that get no traffic are dropped, and those listed twice are merged."""
    merged: dict[object, Share] = {}
    for each in effect.backends:
        if each.edits or effect.edits:
            each = each._replace(edits=_net(each.edits + effect.edits))
        twin = merged.get(key := (each.service, each.edits))
        if twin and isinstance(twin.share, float) and isinstance(each.share, float):
            each = each._replace(share=twin.share + each.share)
        if each.share:
            merged[key] = each
    backends = sorted(merged.values(), key=lambda each: (str(each.name), repr(each.edits)))
    edits = _net(effect.edits)
    # Edits that all backends share count as the route's. Most have none, and are not copied.
    if len({each.edits for each in backends}) == 1 and backends[0].edits:
        edits, backends = backends[0].edits, [each._replace(edits=()) for each in backends]
    elif backends:
        edits = ()
    policies = tuple(setting for policy in effect.policies for setting in _settings(*policy))
    return effect._replace(backends=(*backends,), edits=edits, policies=policies)


class Behaviour(NamedTuple):
    """`effect` leaves out the limits that come from backend services, which report their own."""

    route: Route | None
    effect: Effect = Effect()

    @property
    def action(self) -> RouteAction:
        return self.route.action if self.route else RouteAction(Effect())

    def with_limit(self, field: str) -> "Behaviour":
        """With the timeout or stream limit that the route may get from its services."""
        whole = effect_of(self.route) if self.route else Effect()
        return self._replace(effect=self.effect._replace(**{field: getattr(whole, field)}))

    def value(self, field: str) -> object:
        effect = self.effect
        if field == TARGET:
            shares = tuple(
                (each.service, round(each.share, 12) if type(each.share) is float else each.share)
                for each in effect.backends
            )
            answer = effect.redirect.status if effect.redirect else effect.response
            return effect.depends_on or answer or shares
        if field == "edits":
            return effect.edits, tuple((b.service, b.edits) for b in effect.backends if b.edits)
        return getattr(effect, field)


class Contrast(NamedTuple):
    """The fields, but for the URL, in which two behaviours differ. With a `doubt`, none is sure."""

    before: Behaviour
    after: Behaviour
    fields: list[str]
    doubt: str


def _contrast(before: Behaviour, after: Behaviour) -> Contrast:
    was, now = before.action, after.action
    for field in INHERITED_LIMITS:
        if before.route and after.route and (field in was.own_limits) != (field in now.own_limits):
            before, after = before.with_limit(field), after.with_limit(field)
    fields = []
    if before.effect != after.effect:
        fields = [f for f in _WORDS if f != URL and before.value(f) != after.value(f)]
    if fields == ["retry"] and {before.effect.retry, after.effect.retry} == {None, Retry((), 1)}:
        doubt = "Google does not say what a retryPolicy without retryConditions retries"
        return Contrast(before, after, fields, doubt)
    if fields:
        doubts = [
            doubt_between(unknowns_in(before.value(f)), unknowns_in(after.value(f))) for f in fields
        ]
        is_open = bool(before.effect.depends_on or after.effect.depends_on)
        return Contrast(before, after, fields, doubts[0] if is_open or all(doubts) else "")
    aside = was.set_aside, now.set_aside
    for field, doubt in _SET_ASIDE.items():
        if all(field in side for side in aside) and aside[0][field] != aside[1][field]:
            values = (side[field] or "unset" for side in aside)
            texts = (number(value) if type(value) is float else value for value in values)
            return Contrast(before, after, [field], doubt.format(*texts))
    # An unknown value hides the known ones that it is computed with, such as the other weights.
    unknowns = [*unknowns_in(before.effect), *unknowns_in(after.effect)]
    is_edited = unknowns and [n.plain() for n in was.written] != [n.plain() for n in now.written]
    is_open = is_edited or any(each.invalid for each in unknowns)
    doubt = depends_on(sorted({hole for each in unknowns for hole in each.holes}))
    return Contrast(before, after, [], doubt if is_open else "")


class Behaviours:
    """Rules that differ only in what they match share one behaviour, and so one contrast."""

    def __init__(self) -> None:
        self._by_route: dict[Route | None, Behaviour] = {None: Behaviour(None)}
        self._by_action: dict[object, Behaviour] = {}
        self._contrasts: dict[object, Contrast] = {}

    def _of(self, route: Route | None) -> Behaviour:
        if route and route not in self._by_route:
            if (key := route.action_key) not in self._by_action:
                self._by_action[key] = Behaviour(route, _reduced(route.action.effect))
            self._by_route[route] = self._by_action[key]
        return self._by_route[route]

    def contrast(self, before: Route | None, after: Route | None) -> Contrast:
        was, now = self._of(before), self._of(after)
        if (key := (was.route, now.route)) not in self._contrasts:
            self._contrasts[key] = _contrast(was, now)
        return self._contrasts[key]


def aspect_names(fields: Iterable[str], before: Behaviour, after: Behaviour) -> tuple[str, ...]:
    names = {field: words[0] for field, words in _WORDS.items()}
    services = [[each.service for each in side.effect.backends] for side in (before, after)]
    if before.effect.redirect or after.effect.redirect:
        names[TARGET] = names[URL] = "redirect"
    elif services[0] == services[1] != []:
        names[TARGET] = "shares"
    return tuple(dict.fromkeys(names[field] for field in _WORDS if field in fields))


def _policy_text(path: str, value: object) -> str:
    values = value if type(value) is tuple else (value,)
    return f"{path} {', '.join('true' if each is True else str(each) for each in values)}"


def _places(behaviour: Behaviour) -> str:
    """For services that differ in nothing but where they are."""
    references = (each.service.reference for each in behaviour.effect.backends)
    parts = ((r.project, r.location or r.scope, r.collection) for r in references)
    return f" ({', '.join(dict.fromkeys('/'.join(filter(None, each)) for each in parts))})"


def phrase(fields: Iterable[str], own: Behaviour, other: Behaviour, profile: Profile) -> str:
    """What one side does about the fields that differ."""
    effect, others = own.effect, other.effect
    edits = tuple(edit for edit in effect.edits if edit not in others.edits)
    shown = effect._replace(edits=edits or effect.edits)
    phrases = describe.aspects(shown, profile) if own.route else {}
    if policies := [each for each in effect.policies if each not in others.policies]:
        phrases["policies"] = ", ".join(_policy_text(*each) for each in policies)
    else:
        phrases.pop("policies", None)
    fields = {*fields}
    if effect.backends and TARGET in fields and phrases[TARGET] == describe.target_text(others):
        phrases[TARGET] += _places(own)
    if effect.response and others.response and effect.response.body != others.response.body:
        body = effect.response.body
        phrases[TARGET] += f" ({body if isinstance(body, Unknown) else body[:8] or 'empty'})"
    if effect.redirect or others.redirect or effect.depends_on or not own.route:
        # A redirect's phrase holds its URL, and nothing else applies to it but response headers.
        fields = {TARGET, *(f for f in fields if f in phrases)}
    if rest := own.action.rest:
        # Where a whole action is open, each of its parts would say so at length.
        for field in fields - {TARGET}:
            if {str(each) for each in unknowns_in(own.value(field))} == {str(rest)}:
                phrases[field] = f"depends on {rest}"
    texts = (phrases.get(f, absent) for f, (_, absent) in _WORDS.items() if f in fields)
    return "; ".join(dict.fromkeys(texts))


def newcomers(before: Behaviour, after: Behaviour) -> list[Share]:
    """The services that enter a split with traffic, not having been listed at weight 0."""
    known = {each.service for each in before.action.effect.backends}
    is_split = len(after.action.effect.backends) > 1 and not before.effect.depends_on
    entering = (each for each in after.effect.backends if is_split and each.service not in known)
    return [each for each in entering if not isinstance(each.share, Unknown)]
