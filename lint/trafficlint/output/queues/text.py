"""A queue's dry run for people."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from trafficlint.engine.dry_run.queue_run import QueueRun
from trafficlint.output.layout import Page, environment_row, short_location, spaced, switch_row
from trafficlint.output.queues.charts import retry_timeline
from trafficlint.output.queues.journey_text import journey_section, target_section, target_summary
from trafficlint.output.queues.load_text import load_section
from trafficlint.output.queues.rows import answer_rows, blocker, field_name
from trafficlint.queues.dispatch import Dispatch
from trafficlint.queues.retry import Limit, Schedule, attempts_by_age
from trafficlint.queues.settings import LIVE_QUEUE, UNLIMITED, Basis, Setting
from trafficlint.tree import Unknown
from trafficlint.wording import count, duration, printable, series

_PULL = "a pull queue: workers lease its tasks, so it has no rate or retry schedule"
_LIVE = "-"
_SIGNS = (
    ("~", "assumed: Cloud Tasks picks the burst size and does not say how"),
    ("?", "a placeholder, or a value that is refused; check says which"),
    (_LIVE, "an update leaves it as it is"),
)
_TASK_CHOOSES, _AS_LIVE = "each task chooses", "as the live queue has it"
_NAME_WIDTH = 24
_SUMMARY_WIDTH = len("87,615 attempts over 10 years")


def _counts_retries(setting: Setting[Any]) -> bool:
    """queue.yaml leaves the first attempt out of its limit, and is shown as it is written."""
    return setting.field == "task_retry_limit" and setting.basis is Basis.WRITTEN


def _remark(run: QueueRun, setting: Setting[Any]) -> str:
    if setting.basis is Basis.UNKNOWN:
        return f"depends on {setting.remark}"
    if setting.basis is Basis.WRITTEN:
        if run.has_tasks_retries and setting in run.queue.retry:
            return "from the task"
        if _counts_retries(setting):
            return f"{count(setting.known, 'attempt')}, counting the first"
        return ""
    return f"changed: {setting.remark}" if setting.basis is Basis.CHANGED else setting.basis


def _shown(run: QueueRun) -> dict[str, str]:
    return {
        name: f"{setting.node.integer:,}" if _counts_retries(setting) else run.queue.shown(name)
        for name, setting in run.settings.items()
    }


def _settings(run: QueueRun, page: Page) -> Iterator[str]:
    settings = run.settings
    if run.queue.resource.origin.is_update:
        settings = {name: each for name, each in settings.items() if each.remark != LIVE_QUEUE}
        yield from page.row("  ", "an update: other settings stay as they are", styles=("dim",))
    if not settings:
        return
    shown, before = _shown(run), _shown(run.before or run)
    names = max(len(field_name(run, setting)) for setting in settings.values())
    values = max(len(shown[name]) for name in settings)
    for name, setting in settings.items():
        label = f"  {field_name(run, setting):{names}}  {shown[name]:{values}}  "
        was = f"was {before[name]}" if before[name] != shown[name] else ""
        style = "yellow" if was or setting.basis in (Basis.CHANGED, Basis.UNKNOWN) else "dim"
        remarks = "; ".join(filter(None, [was, _remark(run, setting)]))
        yield from map(str.rstrip, page.row(label, remarks, label_style=None, styles=(style,)))


def _why_it_stops(run: QueueRun, schedule: Schedule) -> str:
    policy, backoff = schedule.policy, schedule.backoff
    attempts = field_name(run, run.queue.retry.max_attempts)
    age = field_name(run, run.queue.retry.max_retry_duration)
    if schedule.decided_by is Limit.RETENTION:
        return "the task's retention ends first"
    if policy.max_attempts == UNLIMITED or not policy.max_retry_duration:
        return f"{attempts if schedule.decided_by is Limit.ATTEMPTS else age} decides"
    both = "both limits must be reached"
    passed = attempts_by_age(policy, backoff)
    if passed == policy.max_attempts:
        return f"{attempts} and {age} are reached together"
    if schedule.decided_by is Limit.ATTEMPTS:
        return f"{attempts} decides; {age} passes at attempt {passed:,}, but {both}"
    reached = duration(backoff.time_of(policy.max_attempts))
    return f"{age} decides; {attempts} is reached after {reached}, but {both}"


def _fate(run: QueueRun) -> str:
    if run.schedule is None:
        return blocker(run)
    return f"deleted after {run.schedule.summary}: {_why_it_stops(run, run.schedule)}"


def _failing_task(run: QueueRun, page: Page) -> Iterator[str]:
    schedule = run.schedule
    latency = schedule.policy.latency if schedule else 0
    after = f" after {duration(latency)}" if latency else ""
    yield page.paint(f"A task that always fails{after}", "bold")
    # A question about a task or a backlog needs only the verdict, unless the task changes it.
    is_aside = (run.dispatch or run.load) and not run.has_tasks_retries
    if schedule and schedule.attempts > 1 and not is_aside:
        yield from retry_timeline(schedule, page.paint)
    yield from answer_rows(run, _fate, page)


def _dispatch(sent: Dispatch, page: Page) -> Iterator[str]:
    yield from page.heading("The task", sent.task.node.place)
    for part, before, after, node in sent.replaced:
        change = f"{before} becomes {after}" if before else f"set to {after}"
        change = change if after else f"removed (was {before})"
        yield from page.row(f"  {part}: ", change, short_location(node.place))
    if not sent.replaced:
        yield "  the queue replaces nothing"
    for name in sent.dropped_headers:
        yield from page.row(f"  header {name}: ", "Cloud Tasks drops or replaces it")
    is_lost = isinstance(sent.url, Unknown) and not any(sent.url.parts)
    yield from page.verdict(f"{sent.method} {'to an unknown URL' if is_lost else sent.url}")
    facts = [("headers", f"{name}: {value}") for name, value in sent.headers.items()]
    facts += [
        ("token", sent.token),
        ("body", count(sent.body_bytes, "byte") if sent.body_bytes else ""),
        ("deadline", duration(sent.deadline) if sent.deadline else ""),
        ("depends on", series(sent.depends_on)),
    ]
    yield from page.facts(fact for fact in facts if fact[1])


def render_queue(run: QueueRun, page: Page) -> Iterator[str]:
    """Everything about one queue, assumptions included, with no blank line at either end."""
    queue = run.queue
    yield from page.heading(queue.title, queue.node.place)
    yield from environment_row(queue.resource, page)
    yield from switch_row(queue.resource, page)
    yield from _settings(run, page)
    for finding in run.warnings:
        text = f"{finding.message}; {finding.label}; {finding.help}"
        yield from page.row("  warning: ", text, finding.rule, styles=("yellow",))
    if queue.paused.value:
        text, place = "paused: it takes tasks and sends none", queue.paused.node.place
        yield from page.row("  ", text, short_location(place), styles=("yellow",))
    if queue.is_pull:
        yield from page.verdict(_PULL)
        return
    if run.dispatch:
        sections = [_failing_task(run, page), _dispatch(run.dispatch, page)]
    else:
        sections = [target_section(run, page), _failing_task(run, page)]
    if run.load:
        sections.append(load_section(run, run.load, page))
    elif run.journey:
        sections.append(journey_section(run, run.journey, page))
    yield ""
    yield from spaced([*sections, page.bullets("Assuming that", run.assumptions)])


def _table_row(run: QueueRun, name: str) -> tuple[str, ...]:
    queue = run.queue
    if queue.is_pull:
        most = queue.retry.max_attempts.value
        leases = f"depends on {series(run.depends_on)}" if most is None else count(most, "lease")
        return name, "pull", "", "", "leases without limit" if most == UNLIMITED else leases
    rate, burst, in_flight = (
        _LIVE if queue.numbers[key].remark == LIVE_QUEUE else queue.shown(key)
        for key in ("max_dispatches_per_second", "max_burst_size", "max_concurrent_dispatches")
    )
    return (
        name,
        "paused" if queue.paused.value else rate,
        ("~" if queue.burst.basis is Basis.ASSUMED else "") + burst,
        in_flight,
        run.schedule.summary if run.schedule else blocker(run),
    )


def _with_environment(name: str, run: QueueRun) -> str:
    environment = run.queue.resource.environment
    return f"{name} ({environment})".lstrip() if environment else name


def render_queue_table(runs: Sequence[QueueRun], page: Page) -> Iterator[str]:
    """A row for each queue. A long name gets its own line, and a repeated one shows its place."""
    places = Counter(run.queue.name for run in runs)
    rows: list[tuple[str, ...]] = [("queue", "rate", "burst", "in flight", "a failing task gets")]
    for run in runs:
        name = _with_environment(run.queue.name, run)
        if not name or places[name] > 1:
            name = f"{name} ({run.queue.node.place.location})".lstrip()
        rows.append(tuple(map(printable, _table_row(run, name))))
    widths = [max(len(row[column]) for row in rows) + 2 for column in (1, 2, 3)]
    room = page.width - sum(widths) - _SUMMARY_WIDTH - 2
    names = max((len(name) for name, *_ in rows if len(name) <= room), default=len("queue"))
    for index, (name, *figures, outcome) in enumerate(rows):
        if len(name) > names:
            yield name
        columns = f"{name if len(name) <= names else '':{names}}  "
        columns += "".join(map(str.ljust, figures, widths))
        if index:
            yield from page.row(columns, outcome, label_style=None)
            yield from switch_row(runs[index - 1].queue.resource, page)
        else:
            yield page.paint(columns + outcome, "bold")
    signs = {figure[:1] for row in rows for figure in row[1:-1]}
    yield from (page.paint(f"{sign} {text}", "dim") for sign, text in _SIGNS if sign in signs)
    if pushing := [run for run in runs if not run.queue.is_pull]:
        yield from _targets(pushing, page)


def _targets(runs: Sequence[QueueRun], page: Page) -> Iterator[str]:
    routed: list[tuple[str, str]] = []
    unrouted: dict[str, list[str]] = {_TASK_CHOOSES: [], _AS_LIVE: []}
    for run in runs:
        name = _with_environment(run.queue.name or run.queue.title, run)
        if text := target_summary(run):
            routed.append((name, text))
        elif run.queue.resource.origin.is_update:
            unrouted[_AS_LIVE].append(name)
        else:
            unrouted[_TASK_CHOOSES].append(name)
    yield from ("", page.paint("Where tasks go", "bold"))
    width = min(max((len(name) for name, _ in routed), default=0), _NAME_WIDTH)
    for name, text in routed:
        if len(name) > width:
            yield page.paint(f"  {name}")
        label = f"  {name if len(name) <= width else '':{width}}  "
        yield from page.row(label, text, label_style=None)
    for text, names in unrouted.items():
        if names:
            yield from page.row("  ", f"{series([*dict.fromkeys(names)], most=4)}: {text}")
