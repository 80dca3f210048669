"""trafficlint dry-run"""

from collections.abc import Mapping
from typing import Literal

from trafficlint.cli import values
from trafficlint.cli.command import Words, option
from trafficlint.cli.options import PATHS, SharedOptions, pairs
from trafficlint.limits import UsageError

_LONGEST_OUTAGE = 365 * 86400


def _given(flags: Mapping[str, object]) -> str | None:
    """The first of the flags that has a value."""
    return next((flag for flag, value in flags.items() if value is not None), None)


def _require(needed: str, is_met: object, flags: Mapping[str, object]) -> None:
    if not is_met and (flag := _given(flags)):
        raise UsageError(f"{flag} goes with {needed}")


def _refuse_for_a_task(url: str, flags: Mapping[str, object]) -> None:
    if not url.lower().startswith("http"):
        raise UsageError(
            "with a queue, --url is a task's URL, which starts with https:// or http://"
        )
    if flag := _given(flags):
        raise UsageError(f"{flag} does not go with the --url of a queue's task")


def command(
    options: SharedOptions,
    paths: Words = PATHS,
    url: str | None = option("https://host/path, or xds:///host/pkg.Svc/Method.", metavar="URL"),
    header: Words = option(
        "A header, or gRPC metadata.", metavar="'NAME: VALUE'", names="--header -H"
    ),
    method: str | None = option(
        "Default: GET; POST for a task.", metavar="METHOD", names="--method -X"
    ),
    node_label: Words = option(
        "The client's metadata, for metadata filters.", metavar="NAME=VALUE"
    ),
    map_name: str | None = option(
        "The URL map, if there are several.", metavar="NAME", names="--map"
    ),
    deadline: str | None = option("The caller's own deadline, such as 2s.", metavar="TIME"),
    in_flight: int | None = option("Requests at once, for the circuit breaker.", metavar="N"),
    host_success: str | None = option(
        "Each host's success rate, such as 1,1,1,1,0.2.", metavar="SHARES"
    ),
    queue: str | None = option("The queue to show.", metavar="NAME"),
    task: str | None = option("A task: show what the queue really sends.", metavar="FILE"),
    backlog: int | None = option("Show how the queue works off so many tasks.", metavar="N"),
    outage: str | None = option("Show what an outage of the handler loses.", metavar="TIME"),
    arrivals: str | None = option("New tasks during and after it, such as 5/s.", metavar="RATE"),
    settings: Words = option(
        "Try a queue setting, such as maxAttempts=5.", metavar="NAME=VALUE", names="--set"
    ),
    latency: str | None = option("How long one attempt takes, such as 200ms.", metavar="TIME"),
    fail_rate: str | None = option("The attempts that fail, such as 0.3.", metavar="SHARE"),
    format: Literal["text", "json", "mermaid"] = option(
        "mermaid draws the overview.", default="text"
    ),
) -> int:
    """Show where a request goes, what a queue does, or an overview of both."""
    from trafficlint.cli import run_dry_run
    from trafficlint.engine.dry_run.queue_run import QueueQuestion
    from trafficlint.engine.dry_run.request_run import RequestQuestion
    from trafficlint.engine.inputs import open_inputs
    from trafficlint.routing.request import Request

    of_request = {"--node-label": node_label, "--deadline": deadline}
    of_backend = {"--host-success": host_success, "--in-flight": in_flight}
    _require("--url", url is not None, {"-H": header, "--method": method} | of_request | of_backend)
    is_for_queue = any(each is not None for each in (queue, task, backlog, outage, settings))
    if url is not None and is_for_queue:
        _refuse_for_a_task(url, {"--task": task, **of_request, **of_backend})
    is_loaded = (backlog, outage) != (None, None) or (url is not None and not is_for_queue)
    _require("--url, --backlog or --outage", is_loaded, {"--fail-rate": fail_rate})
    _require("--url or --queue", is_loaded or is_for_queue, {"--latency": latency})
    _require("--outage", outage is not None, {"--arrivals": arrivals})
    down_for, limit = values.seconds("--outage", outage), values.seconds("--deadline", deadline)
    if down_for is not None and not 0 < down_for <= _LONGEST_OUTAGE:
        raise UsageError("--outage takes a time above 0, up to 365d")
    _require("--arrivals or --backlog", (arrivals, backlog) != (None, None), {"--outage": outage})
    if format == "mermaid" and (is_for_queue or url is not None):
        raise UsageError("--format mermaid draws the overview, so it takes no --url or --queue")
    if in_flight is not None and in_flight < 1:
        raise UsageError("--in-flight takes a number from 1 up")
    if limit == 0:
        raise UsageError("--deadline takes a time above 0; leave it out for none")
    took = values.seconds("--latency", latency)
    failing = None if fail_rate is None else values.share("--fail-rate", fail_rate)
    request = None
    if url is not None:
        method = method or ("POST" if is_for_queue else "")
        request = Request.parse(url, map(values.header, header or ()), method)
    if request and not is_for_queue:
        rates = () if host_success is None else host_success.split(",")
        question = RequestQuestion(
            request._replace(node_labels=pairs("--node-label", node_label)),
            map_name,
            limit,
            failing,
            took,
            in_flight,
            tuple(values.share("--host-success", rate.strip()) for rate in rates),
        )
        run_dry_run.show_request(open_inputs(paths, options), question, format)
    elif is_for_queue:
        asked = QueueQuestion(
            queue,
            task,
            backlog,
            took or 0.0,
            failing or 0.0,
            outage=down_for or 0.0,
            arrivals=values.rate("--arrivals", arrivals),
            settings=pairs("--set", settings),
            request=request,
            map_name=map_name,
        )
        run_dry_run.show_queues(open_inputs(paths, options), asked, format)
    else:
        run_dry_run.show_overview(open_inputs(paths, options), map_name, format)
    return 0
