"""Run one entry of a URL map's own `tests`, as Google does before it saves the map."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from trafficlint.limits import UsageError
from trafficlint.logic import any_holds, first_unknown, same_text
from trafficlint.routing.assumptions import assumptions_about_routing
from trafficlint.routing.effect import Service
from trafficlint.routing.outcome import Outcome, OutcomeKind, outcome_in_table
from trafficlint.routing.request import Request
from trafficlint.routing.table import Route, Table
from trafficlint.routing.trace import verdict_text
from trafficlint.testing.assertions import Assertion, same_number, undecided, written
from trafficlint.tree import INVALID, Node, Text, Unknown

_CODE, _URL = "expectedRedirectResponseCode", "expectedOutputUrl"
_SCHEME = r"^\w*://"
_TWO_PROJECTS = "the two references' projects are not one project's id and number"


class Mistake(NamedTuple):
    """Why a test cannot be run. `is_refused` if Google documents that it refuses the map."""

    node: Node
    message: str
    help: str
    is_refused: bool = True


class Trial(NamedTuple):
    """`outcome` is None when there is no request to send."""

    assertions: list[Assertion]
    outcome: Outcome | None = None
    assumptions: tuple[str, ...] = ()
    # Those that a queue's tasks may take.
    routes: Sequence[Route] = ()


def mistake_in(test: Node) -> Mistake | None:
    host = test["host"]
    if test["service"].text != "" and test["service"] and test[_CODE].integer:
        message = f"a test has both `service` and `{_CODE}`"
        return Mistake(test[_CODE], message, "keep the one that the request should meet")
    for header in test["headers"].items:
        value = header["value"].text
        is_host = str(header["name"].value).lower() == "host"
        if is_host and host.text and value is not None and value.lower() != host.text.lower():
            message = "a test's Host header differs from its `host`"
            return Mistake(header["value"], message, "make them equal, or delete the header")
    if not any(test[key].value for key in ("service", _CODE, _URL)):
        help = f"add `service`, or `{_CODE}` and `{_URL}`"
        return Mistake(test, "a test expects nothing", help, is_refused=False)
    return None


def request_of(test: Node) -> Request | Unknown:
    """Google's documented results show that a test's request is plain HTTP."""
    if unknown := first_unknown(test["host"], test["path"], test["headers"]):
        return unknown
    headers = [(h["name"].text or "", h["value"].text or "") for h in test["headers"].items]
    named = (value for name, value in headers if name.lower() == "host")
    host = test["host"].text or next(named, "")
    if not host:
        return Unknown.named("the host, which the test does not name")
    path, _, query = (test["path"].text or "/").partition("#")[0].partition("?")
    if not path.startswith("/"):
        return Unknown.named("how Google reads a path without a leading slash")
    others = tuple(header for header in headers if header[0].lower() != "host")
    return Request("http", host, path, query, headers=others)


def run_test(test: Node, table: Table) -> Trial:
    if mistake := mistake_in(test):
        holds = INVALID if mistake.is_refused else Unknown.named("what is expected")
        return Trial([Assertion(mistake.node, holds, "a valid test", mistake.message)])
    request = request_of(test)
    if isinstance(request, Unknown):
        return Trial([undecided(test, request)])
    outcome = outcome_in_table(table, request)
    assumed = [*assumptions_about_routing(request, outcome.selection)]
    if not outcome.was_routed:
        assumed.append("a test's .. is resolved as a real request's is")
    if test["path"].absent:
        assumed.append("a test without a path asks for /")
    return Trial([*_assertions(test, outcome)], outcome, tuple(assumed))


def _assertions(test: Node, outcome: Outcome) -> Iterator[Assertion]:
    service, code, url = test["service"], test[_CODE], test[_URL]
    # An unknown weight leaves the listed services known, and any of them passes.
    unknown = None if outcome.backends else outcome.depends_on
    if service.value:
        yield _service_assertion(service, outcome, unknown)
    if code.value:
        holds = unknown or code.unknown or same_number(written(code), outcome.status)
        yield Assertion(code, holds, f"redirect {code.value}", verdict_text(outcome))
    if url.partial_text:
        yield _url_assertion(url, url.partial_text, outcome, unknown)


def _service_assertion(node: Node, outcome: Outcome, unknown: Unknown | None) -> Assertion:
    wanted, listed = Service(node), [share.service for share in outcome.effect.backends]
    holds = unknown or any_holds([same_text(wanted.name, each.name) for each in listed])
    assertion = Assertion(node, holds, str(wanted.name), verdict_text(outcome))
    if holds is not True or wanted in listed:
        return assertion
    other = next(each.reference for each in listed if each.name == wanted.name)
    is_by_project = other._replace(project=None).agrees_with(wanted.reference)
    assumed = _TWO_PROJECTS if is_by_project else ""
    return Assertion(node, False, str(node.value), f"another resource named {wanted.name}", assumed)


def _normal(url: Text) -> Text:
    with suppress(UsageError):
        if isinstance(url, str):
            request = Request.parse(url)
            return request._replace(host=request.host.lower()).url
    return url


def _without_scheme(url: Text) -> Text:
    if isinstance(url, str):
        return re.sub(_SCHEME, "", url)
    first, *others = url.parts
    return url._replace(parts=(re.sub(_SCHEME, "", first), *others))


def _url_assertion(
    node: Node, wanted: Text, outcome: Outcome, unknown: Unknown | None
) -> Assertion:
    if unknown or outcome.url is None:
        return Assertion(node, unknown or False, f"the URL {wanted}", verdict_text(outcome))
    ours, theirs = _normal(outcome.url), _normal(wanted)
    but_for_scheme = same_text(_without_scheme(ours), _without_scheme(theirs))
    assertion = Assertion(node, but_for_scheme, f"the URL {wanted}", f"the URL {outcome.url}")
    redirect = outcome.effect.redirect
    if outcome.kind is not OutcomeKind.REDIRECT or but_for_scheme is not True:
        return assertion
    assumption = "" if redirect and redirect.https else "a test's request is HTTP, not HTTPS"
    holds = same_text(ours, theirs)
    return assertion._replace(holds=holds, assumption="" if holds is True else assumption)
