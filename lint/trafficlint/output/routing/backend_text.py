"""What a backend service does with a request, in sentences."""

from collections.abc import Iterable, Iterator

from trafficlint.engine.dry_run.request_run import BackendRun, RequestQuestion, RequestRun
from trafficlint.output.layout import Page
from trafficlint.routing.balancing import Affinity, Breaker, Pick
from trafficlint.routing.ejection import Detection, Ejection
from trafficlint.tree import Node, Unknown
from trafficlint.wording import count, duration, percent, series


def _pick_text(pick: Pick) -> str:
    text = str(pick.policy or "every call fails")
    if isinstance(pick.policy, Unknown):
        text = f"depends on {text}"
    if pick.custom:
        text = f"{series([*map(str, pick.custom)], 'or')} if it is registered, else {text}"
    if pick.skipped:
        text += f", as the client lacks {series([*map(str, pick.skipped)])}"
    return text


def _affinity_text(affinity: Affinity, is_split: bool) -> str:
    if isinstance(affinity.has_key, Unknown):
        return f"depends on {affinity.has_key}"
    if affinity.obstacle:
        return f"{affinity.kind} has no effect: {affinity.obstacle}"
    is_header = affinity.kind == "HEADER_FIELD"
    key = f"{'header' if is_header else 'cookie'} {affinity.key}" if affinity.key else affinity.kind
    if not affinity.has_key:
        fate = "any endpoint may get it" if is_header else "the response sets one"
        return f"by {key}, which this request lacks, so {fate}"
    carried = ", which this request has" if affinity.key else ""
    return f"by {key}{carried}" + ("; the weights choose the service first" if is_split else "")


def _breaker_text(breaker: Breaker | None, question: RequestQuestion) -> str:
    in_flight, is_grpc = question.in_flight, question.request.is_proxyless
    if breaker is None or breaker.limit is None:
        return "no limit on requests in flight" if breaker else "not supported here"
    if isinstance(breaker.limit, Unknown):
        return f"depends on {breaker.limit}"
    if in_flight is None:
        return f"at most {breaker.limit:,} in flight from each {'client' if is_grpc else 'proxy'}"
    if not (refused := breaker.refused(in_flight)):
        return f"all {in_flight:,} in flight pass; the limit is {breaker.limit:,}"
    status = "UNAVAILABLE, and no retry" if is_grpc else "503"
    passing, verb = count(breaker.limit, "passes", "pass"), "gets" if refused == 1 else "get"
    return f"of {in_flight:,} in flight, {passing}; {refused:,} {verb} {status}"


def _hosts(numbers: tuple[int, ...], rates: tuple[float, ...]) -> str:
    named = [f"{number} ({percent(rates[number - 1])})" for number in numbers]
    return f"{'hosts' if len(named) > 1 else 'host'} {series(named)}"


def _ejection_texts(
    detection: Detection, ejection: Ejection, rates: tuple[float, ...]
) -> Iterator[str]:
    if ejection.threshold is None:
        yield f"ejects no host: {ejection.obstacle}"
        return
    threshold = percent(round(ejection.threshold, 4))
    if not (ejection.ejected or ejection.spared):
        yield f"ejects no host: none is below the threshold of {threshold}"
    if ejection.ejected:
        chance = detection.enforcing_percent
        when = "within" if chance == 100 else f"with a chance of {chance}% every"
        yield (
            f"ejects {_hosts(ejection.ejected, rates)} {when} {duration(detection.interval)}; "
            f"the threshold is {threshold}"
        )
        base, longest = duration(detection.base_time), duration(detection.longest_time)
        growth = f", then {base} longer each time, up to {longest}" if base != longest else ""
        yield f"for {base}{growth}"
    if ejection.spared:
        yield (
            f"keeps {_hosts(ejection.spared, rates)}, though below {threshold}: "
            f"the cap is {detection.most_percent}% of {count(len(rates), 'host')}"
        )


def _facts(backend: BackendRun, settings: Node, run: RequestRun) -> Iterator[tuple[str, str]]:
    question, breaker, detection = run.question, backend.breaker, backend.detection
    for pick, clients in backend.picks:
        who = f"{series([*map(str, clients)])}: " if len(backend.picks) > 1 else ""
        yield "balancing", who + _pick_text(pick)
    if backend.affinity:
        is_split = sum(each.delivery.share != 0 for each in run.backends) > 1
        yield "affinity", _affinity_text(backend.affinity, is_split)
    if question.in_flight is not None or (breaker and breaker.is_written):
        yield "breaker", _breaker_text(breaker, question)
    if isinstance(detection, Unknown):
        yield "outliers", f"depends on {detection}"
    elif detection and backend.ejection:
        texts = _ejection_texts(detection, backend.ejection, question.host_success)
        yield from (("outliers", text) for text in texts)
    elif detection:
        yield "outliers", f"looked for every {duration(detection.interval)} (see --host-success)"
    elif question.host_success:
        state = "not supported here" if settings["outlierDetection"] else "off"
        yield "outliers", f"ejects no host: outlier detection is {state}"


def backend_sections(run: RequestRun, page: Page) -> Iterator[Iterable[str]]:
    reached = [backend for backend in run.backends if backend.delivery.share != 0]
    for backend in reached:
        service = backend.service
        if service and (facts := [*_facts(backend, service.node, run)]):
            heading = page.heading(f"Backend service {service.name}", service.node.place)
            yield [*heading, *page.facts(facts)]
    missing = [str(backend.delivery.name) for backend in reached if backend.service is None]
    if missing and (run.question.in_flight is not None or run.question.host_success):
        yield page.row("", f"Not simulated: this project does not define {series(missing)}.")
