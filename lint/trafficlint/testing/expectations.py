"""The entries of an expectation file: whether each makes sense, and what it says of a request."""

from collections.abc import Callable, Iterable, Iterator

from trafficlint.kinds.expectations import Expectations
from trafficlint.limits import UsageError
from trafficlint.logic import all_hold, first_unknown, same_text
from trafficlint.routing.describe import amount_text
from trafficlint.routing.header_edits import shown_value
from trafficlint.routing.outcome import Delivery, Outcome, OutcomeKind
from trafficlint.routing.request import Request
from trafficlint.routing.trace import verdict_text
from trafficlint.testing.assertions import Assertion, same_number, undecided, written
from trafficlint.testing.journeys import DESTINATIONS, TASK_KEYS, task_request
from trafficlint.testing.map_tests import Mistake
from trafficlint.testing.promises import PROMISES, seconds_of
from trafficlint.tree import Node, Text, Unknown, join
from trafficlint.wording import count, duration, number, percent, series

REQUEST_KEYS = ("url", "method", "headers", "node-labels", "map")
# In percentage points, so that 33.3 stands for a third.
_TOLERANCE = 0.05


def request_of(entry: Node) -> Request | Unknown:
    if unknown := first_unknown(*(entry[key] for key in REQUEST_KEYS)):
        return unknown
    fields = written(entry)
    headers = fields.get("headers", {}).items()
    request = Request.parse(fields["url"], headers, fields.get("method", ""))
    return request._replace(node_labels=fields.get("node-labels", {}))


def _is_near(percentage: float, share: float | Unknown) -> bool | Unknown:
    return share if isinstance(share, Unknown) else abs(share * 100 - percentage) <= _TOLERANCE


def _reached(outcome: Outcome) -> list[Delivery]:
    return [backend for backend in outcome.backends if backend.share != 0]


def _outcome(node: Node, outcome: Outcome) -> Assertion:
    return Assertion(node, outcome.kind == node.text, str(node.text), verdict_text(outcome))


def _backend(node: Node, outcome: Outcome) -> Assertion:
    names = [same_text(written(node), backend.name) for backend in _reached(outcome)]
    return Assertion(node, bool(names) and all_hold(names), str(node.text), verdict_text(outcome))


def _backends(node: Node, outcome: Outcome) -> Assertion:
    wanted = written(node)
    shares = dict.fromkeys(wanted, 0.0)
    for name, share, _ in _reached(outcome):
        if isinstance(name, Unknown):
            return undecided(node, name)
        if isinstance(share, Unknown):
            return undecided(node, share)
        shares[name] = shares.get(name, 0) + share
    holds = all(_is_near(wanted.get(name, 0), share) for name, share in shares.items())
    expected = ", ".join(f"{number(share)}% {name}" for name, share in wanted.items())
    return Assertion(node, holds and bool(outcome.backends), expected, verdict_text(outcome))


def _redirect(node: Node, outcome: Outcome) -> Assertion:
    holds = outcome.kind is OutcomeKind.REDIRECT and same_text(written(node), outcome.url or "")
    return Assertion(node, holds, f"a redirect to {node.text}", verdict_text(outcome))


def _status(node: Node, outcome: Outcome) -> Assertion:
    holds = same_number(written(node), outcome.status)
    return Assertion(node, holds, f"redirect {node.value}", verdict_text(outcome))


def _gets(node: Node, outcome: Outcome) -> Assertion:
    holds = same_text(written(node), outcome.url or "")
    return Assertion(node, holds, f"the URL {node.text}", f"the URL {outcome.url}")


def _sent(backend: Delivery, name: str) -> Text:
    """A header's values joined with commas, or nothing."""
    pieces: list[Text] = []
    for key, value in backend.headers:
        if is_named := same_text(key, name.lower()):
            pieces += [",", value if is_named is True else key]
    return join(pieces[1:])


def _headers_text(headers: Iterable[tuple[str, Text]]) -> str:
    phrases = (
        f"{name}: {shown_value(name, value)}" if value else f"no {name} header"
        for name, value in headers
    )
    return series([*dict.fromkeys(phrases)])


def _gets_headers(node: Node, outcome: Outcome) -> Assertion:
    wanted = written(node)
    sent = [(name, _sent(backend, name)) for backend in _reached(outcome) for name in wanted]
    holds = all_hold([same_text(wanted[name], value) for name, value in sent])
    return Assertion(node, holds, _headers_text(wanted.items()), _headers_text(sent))


def _attempts(node: Node, outcome: Outcome) -> Assertion:
    wanted, most = written(node), outcome.max_attempts
    actual = count(most, "attempt") if isinstance(most, int) else f"depends on {most}"
    assumed = "the platform has no retry of its own" if outcome.retrying_platforms else ""
    return Assertion(node, same_number(wanted, most), count(wanted, "attempt"), actual, assumed)


def _deadline(node: Node, outcome: Outcome) -> Assertion:
    wanted, deadline = seconds_of(node), outcome.deadline
    if deadline is None and not outcome.request.is_proxyless:
        return undecided(node, Unknown.named("a backend service that is not in the project"))
    actual = f"one of {amount_text(deadline, duration)}" if deadline else "none"
    expected = f"a deadline of {duration(wanted)}"
    return Assertion(node, same_number(wanted, deadline), expected, actual)


def _aborts(node: Node, outcome: Outcome) -> Assertion:
    wanted, share = written(node), outcome.abort.share if outcome.abort else 0.0
    actual = f"{amount_text(share, percent)} aborted"
    return Assertion(node, _is_near(wanted, share), f"{number(wanted)}% aborted", actual)


_Judge = Callable[[Node, Outcome], Assertion]
_ABOUT_THE_TARGET: dict[str, _Judge] = {
    "outcome": _outcome,
    "backend": _backend,
    "backends": _backends,
    "redirect": _redirect,
    "status": _status,
}
# These can hold only for a request that is forwarded.
_ABOUT_THE_DELIVERY: dict[str, _Judge] = {
    "gets": _gets,
    "gets-headers": _gets_headers,
    "attempts": _attempts,
    "deadline": _deadline,
    "aborts": _aborts,
}
_ASSERTIONS = _ABOUT_THE_TARGET | _ABOUT_THE_DELIVERY


def assertions_about(entry: Node, outcome: Outcome) -> Iterator[Assertion]:
    for key, node in entry.fields.items():
        if key not in _ASSERTIONS:
            continue
        if unknown := first_unknown(node) or outcome.depends_on:
            yield undecided(node, unknown)
        elif key in _ABOUT_THE_DELIVERY and outcome.kind is not OutcomeKind.FORWARD:
            yield Assertion(node, False, "a backend", verdict_text(outcome))
        else:
            yield _ASSERTIONS[key](node, outcome)


def _mistake_in(entry: Node) -> Mistake | None:
    is_request = not entry["url"].absent
    if is_request != entry["queue"].absent:
        message = f"an entry has {'both `url` and' if is_request else 'neither `url` nor'} `queue`"
        return Mistake(entry, message, "each entry is about one request or one queue")
    assertions = [*_ASSERTIONS] if is_request else [*PROMISES, *DESTINATIONS]
    inputs = REQUEST_KEYS if is_request else ("queue", *TASK_KEYS)
    allowed = {"name", "environment", *inputs, *assertions}
    subject = "a request" if is_request else "a queue"
    help = f"about {subject}, expect {series(assertions, 'or', most=12)}"
    for key, node in entry.fields.items():
        if key not in allowed:
            return Mistake(node, f"`{key}` does not apply to {subject}", help)
    if not any(entry[key].value not in (None, {}) for key in assertions):
        return Mistake(entry, "an entry expects nothing", help)
    try:
        if is_request:
            request_of(entry)
        else:
            task_request(entry)
    except UsageError as error:
        return Mistake(entry["url"] or entry["task-url"], str(error), "write the whole URL")
    return None


def mistakes_in(file: Expectations) -> Iterator[Mistake]:
    return filter(None, map(_mistake_in, file.entries))
