"""Every class of request that two versions of a route table treat differently."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from trafficlint import limits
from trafficlint.analysis.diff import behaviour
from trafficlint.analysis.diff.behaviour import URL, Behaviour, Behaviours, Contrast
from trafficlint.analysis.diff.changes import (
    Change,
    RouteCase,
    RouteLabel,
    depends_on,
    doubt_between,
)
from trafficlint.analysis.diff.overlaps import Overlaps
from trafficlint.analysis.diff.url_forms import UrlForm, url_for, url_form, variations
from trafficlint.analysis.replays import ReplayBudget
from trafficlint.analysis.sets.hosts import (
    Destination,
    destination,
    hosts_to,
    sample_hosts,
    with_hosts_as_written,
)
from trafficlint.analysis.sets.values import TooHardError
from trafficlint.model.condition import ANY_REQUEST, Match, Operator
from trafficlint.routing.describe import amount_text, match_text, way_text
from trafficlint.routing.effect import unknowns_in
from trafficlint.routing.matching import judge
from trafficlint.routing.request import Request
from trafficlint.routing.router import select
from trafficlint.routing.table import Route, Table, VirtualHost
from trafficlint.tree import Unknown
from trafficlint.wording import percent, series

_TOO_HARD = "the match rules are too hard to compare"
_TOO_MANY = "too many rules overlap to compare them all"
_URLS_OPEN = "the URL is built another way, and no request was found that shows a difference"
# Against the work budget, in comparisons of two routes.
_SEARCH_COST = 10
_EXAMPLES = 5


class _Alternative(NamedTuple):
    """One match of a rule, or the default, or what is left when no route takes a request."""

    route: Route | None
    match: Match
    why_none: str = ""

    @property
    def rule_match(self) -> Match | None:
        return self.match if self.route and not self.route.is_default else None

    @property
    def label(self) -> RouteLabel:
        route, match = self.route, self.match
        if route is None:
            return RouteLabel(self.why_none, None)
        place = (match.node or route.place).place
        if route.is_default:
            return RouteLabel(route.title, place, route.title)
        path = match.path
        if not path.unknown:
            path = path._replace(operand=path.operand.holding(path.text))
        return RouteLabel(way_text(route, match), place, match_text(match._replace(path=path)))


class _Found(NamedTuple):
    contrast: Contrast
    case: RouteCase
    # What the example is sent on as, or redirected to, where that differs.
    urls: tuple[str, str] | None = None


def _alternatives(table: Table, virtual_host: VirtualHost | None) -> list[_Alternative]:
    if virtual_host is None:
        return [_Alternative(table.default, ANY_REQUEST, f"no {table.host_noun}")]
    rest = _Alternative(virtual_host.default, ANY_REQUEST, "no rule")
    return [*(_Alternative(route, match) for route, match in virtual_host.order), rest]


class _Comparison:
    """For the hosts that lead to one virtual host before, and to one after."""

    def __init__(
        self, old: Table, new: Table, samples: dict[str, str], behaviours: Behaviours
    ) -> None:
        self.old, self.new, self._behaviours = old, new, behaviours
        self.hosts = [*samples]
        self._replays = ReplayBudget()
        self.patterns = (*dict.fromkeys(samples.values()),)

    def run(self, was: VirtualHost | None, now: VirtualHost | None) -> Iterator[_Found]:
        old, new = self.old, self.new
        olds, news = _alternatives(old, was), _alternatives(new, now)
        hosts = hosts_to({old: was, new: now}, self.hosts[0])
        overlaps = Overlaps([e.match for e in olds], [e.match for e in news], hosts, new.profile)
        budget = limits.ANALYSIS_STEPS + 2 * _SEARCH_COST * (len(olds) + len(news))
        pairs_seen: set[tuple[int, int]] = set()
        causes: set[tuple[str, ...]] = set()
        alike: Counter[int] = Counter()
        for boxes in overlaps.candidates():
            if (budget := budget - 1) < 0:
                yield _undecided(self.patterns, _TOO_MANY)
                return
            positions = overlaps.positions(*boxes)
            before, after = olds[positions[0]], news[positions[1]]
            contrast = self._behaviours.contrast(before.route, after.route)
            forms = _url_forms(contrast, before, after)
            has_one_url = forms[0] == forms[1]
            if positions in pairs_seen or (has_one_url and not (contrast.fields or contrast.doubt)):
                continue
            if unlisted := _unlisted(before, after):
                # Routes that are not known have no matches to show, so their cause is named once.
                if unlisted not in causes:
                    causes.add(unlisted)
                    yield _undecided(self.patterns, depends_on(unlisted))
                continue
            budget -= _SEARCH_COST
            case = RouteCase(self.patterns, before.label, after.label, None)
            try:
                request = overlaps.request(*boxes)
            except TooHardError:
                yield _Found(contrast._replace(doubt=_TOO_HARD), case)
                continue
            if request is None:
                continue
            pairs_seen.add(positions)
            alike[id(contrast)] += 1
            # A replay passes every rule, so it is spared where it could add only an example.
            if has_one_url and overlaps.is_exact and alike[id(contrast)] > _EXAMPLES:
                yield _Found(contrast, case)
            elif found := self._confirmed(_Found(contrast, case), before, after, request):
                yield found

    def _replay(self, before: _Alternative, after: _Alternative, request: Request) -> str:
        """Why the router does not give the request to those two. Empty if it does."""
        if any(judge(entry.match, request).holds is False for entry in (before, after)):
            return _TOO_HARD
        hosts = (entry.route.virtual_host for entry in (before, after) if entry.route)
        if not self._replays.allow(request, *hosts):
            return _TOO_MANY
        for entry, table in ((before, self.old), (after, self.new)):
            selection = select(table, request)
            if selection.depends_on:
                return depends_on(selection.depends_on.holes)
            if selection.route is not entry.route or selection.match is not entry.rule_match:
                return _TOO_HARD
        return ""

    def _confirmed(
        self, found: _Found, before: _Alternative, after: _Alternative, request: Request
    ) -> _Found | None:
        """With its example, or with a doubt. None if the two turn out to do the same."""
        contrast, case = found.contrast, found.case
        effects = contrast.before.effect, contrast.after.effect
        forms = _url_forms(contrast, before, after)
        differs = forms[0] != forms[1]
        with_url = contrast._replace(fields=[*contrast.fields, URL]) if differs else contrast
        if doubt := self._replay(before, after, request):
            return _Found(with_url._replace(doubt=doubt), case)
        url_doubt = doubt_between(unknowns_in(forms[0]), unknowns_in(forms[1]))
        if differs and not url_doubt:
            for variation in variations(request, self.hosts):
                was = url_for(effects[0], before.rule_match, variation)
                now = url_for(effects[1], after.rule_match, variation)
                if was != now and not self._replay(before, after, variation):
                    if not any(effect.depends_on for effect in effects):
                        with_url = with_url._replace(doubt="")
                    return _Found(with_url, case._replace(request=variation), (str(was), str(now)))
        if contrast.fields and not contrast.doubt:
            return _Found(contrast, case._replace(request=request))
        if differs and (url_doubt or not self._agree(forms, before, after)):
            return _Found(with_url._replace(doubt=contrast.doubt or url_doubt or _URLS_OPEN), case)
        return found if contrast.doubt else None

    def _agree(
        self, forms: tuple[UrlForm, UrlForm], before: _Alternative, after: _Alternative
    ) -> bool:
        """Whether forms that gave one request the same URL differ only where no request can."""
        old, new = forms
        paths = before.match.path, after.match.path
        if any(path.operator is Operator.EXACT and not path.ignore_case for path in paths):
            old = old._replace(path=new.path)
        if len(self.patterns) == 1 and not self.patterns[0].startswith("*"):
            old = old._replace(host=new.host)
        return old == new


def _url_forms(
    contrast: Contrast, before: _Alternative, after: _Alternative
) -> tuple[UrlForm, UrlForm]:
    was = url_form(contrast.before.effect, before.rule_match)
    return was, url_form(contrast.after.effect, after.rule_match)


def _unlisted(*entries: _Alternative) -> tuple[str, ...]:
    """The unknowns that stand for whole routes, such as a dynamic block's."""
    nodes = (entry.route.node for entry in entries if entry.route)
    unknowns = unknowns_in(tuple(node.value for node in nodes if node.is_gap))
    return (*dict.fromkeys(hole for unknown in unknowns for hole in unknown.holes),)


def _undecided(hosts: tuple[str, ...], doubt: str) -> _Found:
    nothing, nowhere = Behaviour(None), RouteLabel("", None)
    return _Found(Contrast(nothing, nothing, [], doubt), RouteCase(hosts, nowhere, nowhere, None))


def _unknown_hosts(table: Table) -> set[Unknown]:
    return {unknown for _, unknown in table.unknown_hosts}


def _findings(old: Table, new: Table) -> Iterator[_Found]:
    behaviours = Behaviours()
    classes: dict[tuple[Destination, Destination], dict[str, str]] = defaultdict(dict)
    for profile in dict.fromkeys((old.profile, new.profile)):
        for host, pattern in sample_hosts([old, new], profile).items():
            classes[destination(old, host), destination(new, host)][host] = pattern
    for (was, now), samples in classes.items():
        if isinstance(was, Unknown) or isinstance(now, Unknown):
            holes = [hole for each in unknowns_in((was, now)) for hole in each.holes]
            patterns = tuple(dict.fromkeys(samples.values()))
            yield _undecided(patterns, depends_on([*dict.fromkeys(holes)]))
        else:
            yield from _Comparison(old, new, samples, behaviours).run(was, now)
    for unknown in sorted(_unknown_hosts(old) | _unknown_hosts(new)):
        yield _undecided((str(unknown),), depends_on(unknown.holes))


def _advice(contrast: Contrast) -> Iterator[str]:
    if entering := behaviour.newcomers(contrast.before, contrast.after):
        shares = [f"{each.name} at {amount_text(each.share, percent)}" for each in entering]
        yield (
            f"new in the split: {series(shares)}; Google advises adding a service at weight 0 "
            "first, and raising its weight in a second update"
        )


def route_changes(old: Table, new: Table) -> list[Change]:
    """Cases that change in the same way are one Change, whose example is its first case's."""
    shared = {u for u in _unknown_hosts(old) & _unknown_hosts(new) if not u.invalid}
    before, after = with_hosts_as_written(old, shared), with_hosts_as_written(new, shared)
    groups: dict[Change, tuple[Change, list[RouteCase]]] = {}
    for contrast, case, urls in _findings(before, after):
        was, now, fields, doubt = contrast
        fields = fields or [behaviour.TARGET]
        change = shown = Change(
            behaviour.aspect_names(fields, was, now) if was.route or now.route else ("routing",),
            behaviour.phrase(fields, was, now, new.profile),
            behaviour.phrase(fields, now, was, new.profile),
            doubt,
            (*_advice(contrast),),
        )
        if doubt and change.before == change.after:
            shown = change._replace(before="", after="")
        elif urls:
            shown = change._replace(
                before=f"{change.before} ({urls[0]})", after=f"{change.after} ({urls[1]})"
            )
        groups.setdefault(change, (shown, []))[1].append(case)
    return [shown._replace(cases=cases) for shown, cases in groups.values()]
