"""A request's dry run for people: the way it went, where it ends, and what happens there."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from trafficlint.engine.dry_run.request_run import RequestRun
from trafficlint.output.layout import Page, map_heading, short_location
from trafficlint.output.routing.backend_text import backend_sections
from trafficlint.routing.attempts import Odds
from trafficlint.routing.describe import amount_text, edit_text, retry_text
from trafficlint.routing.matching import ANOTHER_PATH
from trafficlint.routing.outcome import OutcomeKind
from trafficlint.routing.redirects import MOST_REDIRECTS
from trafficlint.routing.table import Route
from trafficlint.routing.trace import Decision, verdict_text
from trafficlint.secrecy import shown_sample
from trafficlint.tree import Unknown
from trafficlint.wording import count, duration, number, percent, series, var_hint

Rows = Iterator[tuple[str, str]]
_MARKS: dict[object, tuple[str, str]] = {True: ("yes", "green"), False: ("no", "dim")}
_COLOURS = {OutcomeKind.NO_ROUTE: "red", OutcomeKind.DEPENDS: "yellow"}
_MOST_PLAIN_MISSES, _MOST_HOPS = 6, 5


def _step(step: Decision, page: Page) -> Iterator[str]:
    mark, style = _MARKS.get(step.holds, ("?", "yellow"))
    label, place = f"   {mark:<5}", short_location(step.node.place)
    joined = f"{step.subject} ({step.reason})" if step.reason else step.subject
    fits = len(label + joined + place) + 2 <= page.width
    yield from page.row(label, joined if fits else step.subject, place, label_style=style)
    if step.reason and not fits:
        yield from page.row(" " * len(label), f"({step.reason})")


def _trace(steps: list[Decision], page: Page) -> Iterator[str]:
    for is_plain_miss, group in groupby(steps, lambda step: step.reason == ANOTHER_PATH):
        run = [*group]
        if is_plain_miss and len(run) > _MOST_PLAIN_MISSES:
            run = [run[0]._replace(subject=f"{len(run):,} matches for other paths", reason="")]
        for step in run:
            yield from _step(step, page)


def _redirects(run: RequestRun) -> Rows:
    outcome, (hops, is_loop) = run.outcome, run.redirects
    if outcome.kind is OutcomeKind.REDIRECT and outcome.reason:
        yield "because", outcome.reason
    for hop in hops[:_MOST_HOPS]:
        is_rewritten = hop.backends and hop.url != hop.request.url
        yield "then", verdict_text(hop) + (f", which gets {hop.url}" if is_rewritten else "")
    if len(hops) > _MOST_HOPS and not is_loop:
        yield "in the end", verdict_text(hops[-1])
    if is_loop and len(hops) < MOST_REDIRECTS:
        yield "loop", "that URL has been asked for already, so the redirects never end"
    elif is_loop:
        yield "loop", f"still redirecting after {MOST_REDIRECTS} hops, where browsers give up"


def _actions(run: RequestRun) -> Rows:
    outcome, effect = run.outcome, run.outcome.effect
    if outcome.backends and not outcome.request.is_proxyless:
        yield "gets", str(outcome.url)
    for backend in effect.backends:
        yield from (("headers", f"{edit_text(e)} (for {backend.name})") for e in backend.edits)
    yield from (("headers", edit_text(edit)) for edit in effect.edits)
    if mirror := effect.mirror:
        share = amount_text(mirror.share, percent)
        yield "mirror", f"{share} are copied to {mirror.name}, with -shadow after the host"
    if delay := effect.delay:
        wait, deadline = delay.seconds, outcome.deadline
        is_fatal = (
            isinstance(wait, float) and isinstance(deadline, int | float) and wait >= deadline
        )
        text = f"{amount_text(delay.share, percent)} wait {amount_text(wait, duration)} first"
        yield "delay", text + (", and so miss the deadline" if is_fatal else "")
    if abort := outcome.abort:
        text = f"{amount_text(abort.share, percent)} fail with {abort.status} and are never sent"
        yield "abort", text + (" or retried" if outcome.retry else "")
    if effect.policies:
        yield "also", f"{series([name for name, _ in effect.policies])} (not simulated)"
    if run.ignored:
        who = "this gRPC client" if outcome.request.is_proxyless else "this platform"
        yield "ignored", f"{who} does not act on {series(run.ignored)}"


def _deadline(run: RequestRun, route: Route) -> Rows:
    outcome, effect, own = run.outcome, run.outcome.effect, run.question.deadline
    deadline = outcome.deadline
    if isinstance(deadline, Unknown):
        yield "deadline", f"depends on {deadline}"
    elif deadline is None and outcome.request.is_proxyless:
        yield "deadline", "none, unless the caller sets one"
    elif deadline is None:
        yield "deadline", "left to the backend, which is not in this project"
    else:
        source, status = "the caller", ""
        if deadline != own:
            limit = "timeout" if deadline == effect.timeout else "stream_duration"
            field = route.action.own_limits.get(limit)
            source = f"the route's {field}" if field else "the backend service"
            status = ", then 504"
        if outcome.request.is_proxyless:
            status = ", then DEADLINE_EXCEEDED"
        yield "deadline", f"{duration(deadline)}, set by {source}{status}"
        if own is not None and deadline < own:
            yield "deadline", f"the caller's own {duration(own)} is cut short"


def _without_policy(run: RequestRun) -> str:
    if not run.outcome.retrying_platforms:
        return "none"
    others = run.outcome.table.profile.candidates - run.outcome.retrying_platforms
    nouns = series(sorted(platform.noun for platform in others), "or")
    return f"depends on the platform: once on 502 to 504, but none on {nouns} (see --platform)"


def _retries(run: RequestRun, route: Route) -> Rows:
    outcome, retry = run.outcome, run.outcome.retry
    if retry is None:
        yield "retries", _without_policy(run)
        return
    is_built_in = outcome.effect.retry is None
    text = retry_text(retry).replace("no retries", "none")
    yield "retries", text + (" (built in)" if is_built_in else "")
    asked, most = route.action.retries_asked, route.profile.most_attempts
    if most and asked and asked >= most:
        yield "retries", f"numRetries is {asked}, but gRPC stops at {most} attempts"
    if run.waits:
        waits = [f"{number(least * 1000)}-{number(most * 1000)}" for least, most in run.waits]
        goes_on = retry.attempts != len(waits) + 1
        yield "retries", f"after {series(waits)} ms" + (", and so on" if goes_on else "")
    if sum(backend.share != 0 for backend in outcome.backends) > 1 and retry.attempts != 1:
        yield "retries", "a retry stays with the service that the first attempt drew"


def _odds(run: RequestRun) -> Rows:
    odds, question = run.odds, run.question
    if isinstance(odds, Unknown):
        yield "failures", f"depends on {odds}"
    if not isinstance(odds, Odds):
        return
    noun = "calls" if question.request.is_proxyless else "requests"
    rate = question.fail_rate
    given = f"{percent(rate)} of attempts do" if rate else "the backend never does"
    yield "failures", f"{percent(odds.failure)} of {noun} fail if {given}"
    per_try = run.outcome.retry.per_try_timeout if run.outcome.retry else None
    if isinstance(per_try, float) and (question.latency or 0) > per_try:
        yield "failures", f"every attempt is cut off by the perTryTimeout of {duration(per_try)}"
    if odds.in_time != run.outcome.max_attempts:
        yield "failures", f"the deadline leaves time for {count(odds.in_time, 'attempt')} to finish"
    if odds.load > 1:
        extra = percent(round(odds.load - 1, 3))
        yield "load", f"{extra} more on the backend: {number(odds.load)} attempts for each"


def _way(run: RequestRun, page: Page) -> Iterator[str]:
    outcome, request = run.outcome, run.outcome.request
    verb = "gRPC call" if request.is_proxyless else request.method
    yield from page.row(f"{verb} ", request.url, label_style="bold", styles=("bold",))
    for name, value in request.headers:
        yield from page.row("   ", f"{name}: {shown_sample(name.lower(), value)}")
    yield ""
    platform = None if request.is_proxyless else outcome.table.profile.platform
    yield from map_heading(outcome.table, platform, page)
    yield from _trace(run.trace, page)
    yield ""
    colour = "red" if run.redirects.is_loop else _COLOURS.get(outcome.kind, "green")
    verdict = verdict_text(outcome)
    if unknown := outcome.depends_on:
        verdict += " (see trafficlint check)" if unknown.invalid else var_hint(unknown.holes)
    yield from page.verdict(verdict, colour)
    yield from page.facts([*_redirects(run), *_actions(run)])
    if outcome.backends and (route := outcome.selection.route):
        yield from page.facts([*_deadline(run, route), *_retries(run, route), *_odds(run)])


def request_sections(run: RequestRun, page: Page) -> list[Iterable[str]]:
    assumed = page.bullets("Assuming that", run.assumptions)
    return [_way(run, page), *backend_sections(run, page), assumed]
