"""A route's matches and effect in a few plain words. The text is not yet escaped for any output."""

from collections.abc import Callable, Iterable

from trafficlint.model.condition import Condition, Match, Operator
from trafficlint.platforms.profile import Profile
from trafficlint.routing.effect import Amount, Effect, Redirect, Retry, Rewrite, Share, unknown_in
from trafficlint.routing.header_edits import Direction, HeaderEdit, Verb, shown_value
from trafficlint.routing.matching import describe
from trafficlint.routing.table import Route
from trafficlint.tree import Unknown
from trafficlint.wording import count, duration, percent, series

_PATH_WORDS = {
    Operator.PREFIX: "prefix",
    Operator.EXACT: "path",
    Operator.REGEX: "regex",
    Operator.TEMPLATE: "template",
}


def _path_text(path: Condition) -> str:
    if not path.operator or path.operand.value == "":
        return f"a path that depends on {path.unknown}" if path.unknown else "any path"
    text = f"{_PATH_WORDS[path.operator]} {path.operand.value}"
    if path.unknown != path.operand.unknown:
        return f"{text} (depending on {path.unknown})"
    return f"{text} in any case" if path.ignore_case else text


def match_text(match: Match) -> str:
    """`prefix /api/ and x-tier is "gold"`."""
    if match.node.unknown and not match.path.operator:
        return f"a match that depends on {match.node.unknown}"
    tests = [_path_text(match.path), *map(describe, match.others)]
    for each in match.metadata_filters:
        labels = [f"{one['name'].value}={one['value'].value}" for one in each["filterLabels"].items]
        word = "and" if each["filterMatchCriteria"].text == "MATCH_ALL" else "or"
        has = f"the node has {series(labels, word)}"
        tests.append(f"depends on {each.unknown}" if each.unknown else has)
    return " and ".join(dict.fromkeys(tests))


def way_text(route: Route, match: Match) -> str:
    """One alternative of a rule: `/orders/*`, or `rule 10: prefix / and x-tier is "gold"`."""
    return f"{route.label}: {match_text(match)}" if route.label else str(match.node.value)


def route_text(route: Route) -> str:
    """Every alternative of a rule, or whose default it is."""
    if route.is_default:
        return route.label
    if not route.label:
        return ", ".join(way_text(route, match) for match in route.matches) or "no path"
    return f"{route.label}: {', or '.join(map(match_text, route.matches)) or 'any request'}"


def amount_text(amount: Amount, render: Callable[[float], str]) -> str:
    return str(amount) if isinstance(amount, Unknown) else render(amount)


def backends_text(backends: tuple[Share, ...]) -> str:
    """`web`, or `70% v1, 30% v2`."""
    if len(backends) == 1:
        return str(backends[0].name)
    if unknown := unknown_in(*(each.share for each in backends)):
        return f"{series([str(b.name) for b in backends], 'or')}, by {unknown}"
    return ", ".join(f"{amount_text(each.share, percent)} {each.name}" for each in backends)


def _switch_text(text: str, is_on: bool | Unknown) -> str:
    if isinstance(is_on, Unknown):
        return f"{text} if {is_on}"
    return text if is_on else ""


def redirect_text(redirect: Redirect) -> str:
    if redirect.is_unknown:
        return f"a redirect that depends on {redirect.status}"
    changes = [
        _switch_text("https", redirect.https),
        redirect.host and f"host {redirect.host}",
        redirect.port and f"port {redirect.port}",
        redirect.path and f"path {redirect.path}",
        redirect.prefix and f"prefix {redirect.prefix}",
    ]
    target = ", ".join(str(change) for change in changes if change) or "the same URL"
    query = _switch_text(", without the query", redirect.strips_query)
    return f"redirect {redirect.status} to {target}{query}"


def rewrite_text(rewrite: Rewrite) -> str:
    changes = [
        rewrite.host and f"host to {rewrite.host}",
        rewrite.prefix and f"prefix to {rewrite.prefix}",
        rewrite.template and f"path to {rewrite.template}",
        rewrite.regex and f"{rewrite.regex[0]} to {rewrite.regex[1]}",
    ]
    return f"rewrite {' and '.join(change for change in changes if change)}"


def edit_text(edit: HeaderEdit) -> str:
    noun = "response header" if edit.direction is Direction.RESPONSE else "header"
    if edit.verb == Verb.REMOVE:
        return f"remove {noun} {edit.name}"
    verb = f"set or append (by {edit.verb})" if isinstance(edit.verb, Unknown) else edit.verb
    return f"{verb} {noun} {edit.name}: {shown_value(edit.name, edit.value)}"


def retry_text(retry: Retry) -> str:
    attempts = retry.attempts
    conditions = series([*map(str, retry.conditions)], "or", most=10)
    if attempts == 1:
        text = "no retries"
    elif isinstance(attempts, int):
        text = f"up to {count(attempts, 'attempt')} on {conditions}"
    elif attempts in retry.conditions:
        text = f"attempts that depend on the condition {attempts}"
    else:
        text = f"{attempts} retries on {conditions}"
    if retry.per_try_timeout is None:
        return text
    return f"{text}, {amount_text(retry.per_try_timeout, duration)} each"


def target_text(effect: Effect) -> str:
    """Where the route sends a request."""
    if effect.depends_on:
        return f"depends on {effect.depends_on}"
    if effect.response:
        body = " with a body" if effect.response.body else ""
        return f"respond {effect.response.status}{body}"
    if effect.redirect:
        return redirect_text(effect.redirect)
    return backends_text(effect.backends) or "no destination"


def _edits_text(effect: Effect) -> Iterable[str]:
    for backend in effect.backends:
        yield from (f"{edit_text(edit)} for {backend.name}" for edit in backend.edits)
    yield from map(edit_text, effect.edits)


def aspects(effect: Effect, profile: Profile) -> dict[str, str]:
    """A phrase for each thing that the route does, by the Effect's field; its target comes first.

    The target is under `backends` even when it is a redirect.
    """
    phrases = {"backends": target_text(effect)}
    if effect.rewrite:
        phrases["rewrite"] = rewrite_text(effect.rewrite)
    if edits := ", ".join(_edits_text(effect)):
        phrases["edits"] = edits
    if mirror := effect.mirror:
        part = "" if mirror.share == 1 else f"{amount_text(mirror.share, percent)} "
        phrases["mirror"] = f"mirror {part}to {mirror.name}"
    if delay := effect.delay:
        wait = amount_text(delay.seconds, duration)
        phrases["delay"] = f"delay {amount_text(delay.share, percent)} by {wait}"
    if abort := effect.abort:
        status = abort.as_seen(is_grpc=profile.is_proxyless).status
        phrases["abort"] = f"abort {amount_text(abort.share, percent)} with {status}"
    if effect.timeout:
        phrases["timeout"] = f"timeout {amount_text(effect.timeout, duration)}"
    if effect.stream_duration:
        longest = amount_text(effect.stream_duration, duration)
        phrases["stream_duration"] = f"streams end after {longest}"
    if effect.retry:
        phrases["retry"] = retry_text(effect.retry)
    if effect.policies:
        phrases["policies"] = series([name for name, _ in effect.policies])
    return phrases


def effect_text(effect: Effect, profile: Profile) -> str:
    """One line: `70% v1, 30% v2; up to 4 attempts on unavailable`."""
    return "; ".join(aspects(effect, profile).values())
