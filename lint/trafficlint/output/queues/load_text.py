"""A backlog or an outage, for people."""

from collections.abc import Iterator

from trafficlint.engine.dry_run.queue_run import QueueRun
from trafficlint.output.layout import Page
from trafficlint.output.queues.charts import dispatch_chart, outage_charts
from trafficlint.output.queues.rows import answer_rows, blocker, field_name
from trafficlint.queues.backlog import Backlog, Bottleneck
from trafficlint.queues.outage import Outage
from trafficlint.queues.settings import rate_text
from trafficlint.queues.simulation import Load
from trafficlint.wording import count, duration, percent


def _backlog_facts(run: QueueRun, backlog: Backlog) -> Iterator[tuple[str, str]]:
    queue = run.queue
    yield "opening burst", f"{count(backlog.opening_burst, 'task')} at once"
    if backlog.limited_by is not Bottleneck.NONE:
        limit = queue.rate if backlog.limited_by is Bottleneck.RATE else queue.concurrency
        is_brief = backlog.steady_rate > queue.rate.known
        speed = rate_text(backlog.steady_rate) + (" while the bucket lasts" if is_brief else "")
        yield "steady rate", f"{speed}, limited by {field_name(run, limit)}"
    if backlog.dispatches > backlog.load.tasks:
        if first_attempts_end := round(backlog.first_attempts_end, 6):
            yield "first attempts", f"end after {duration(first_attempts_end)}"
        yield "dispatches", f"{backlog.dispatches:,}, retries included"
    if backlog.gave_up:
        yield "lost", f"{count(backlog.gave_up, 'task')} that failed every attempt"
    if backlog.expired:
        yield "expired", f"{count(backlog.expired, 'task')} still queued when retention ended"


def _backlog_answer(backlog: Backlog) -> str:
    tasks, lost = backlog.load.tasks, backlog.gave_up + backlog.expired
    after = duration(backlog.drained_after)
    if lost >= tasks:
        return f"no task succeeds; the last is deleted after {after}"
    if lost:
        return f"empty after {after}, with {count(lost, 'task')} lost"
    return f"drained after {after}"


def _outage_facts(run: QueueRun, outage: Outage) -> Iterator[tuple[str, str]]:
    lost = f"{outage.lost:,} of {count(outage.load.followed, 'task')}"
    expired = f", {outage.expired:,} of them when retention ended" if outage.expired else ""
    if outage.lost:
        yield "lost", lost + expired
    elif run.schedule and not run.schedule.outlasts(outage.load.outage):
        last = duration(run.schedule.last_attempt_at)
        yield "lost", f"none, as retries wait their turn; a quiet queue gives up after {last}"
    else:
        yield "lost", "none"
    yield "backlog", f"{count(outage.backlog, 'task')} when it ends"
    yield "peak rate", f"{rate_text(outage.peak_rate)} afterwards"
    if outage.peak_in_flight is None:
        yield "peak in flight", "give --latency to see it"
    else:
        yield "peak in flight", f"{outage.peak_in_flight:,} afterwards"
    if run.remedy:
        # A longer schedule does not save every task from failures after the outage.
        yield (
            "to lose fewer" if outage.load.fail_rate else "to lose none",
            f"{run.remedy} would outlast {duration(outage.load.outage)}",
        )


def _outage_answer(outage: Outage) -> str:
    about = "about " if outage.trace.group > 1 else ""
    lost = f"loses {about}{count(outage.lost, 'task')}" if outage.lost else "loses no task"
    if outage.caught_up_after is None:
        needed, most = rate_text(outage.demand), rate_text(outage.steady_rate)
        return f"{lost}, and never catches up: arrivals need {needed}, and it sends {most} at most"
    if not outage.backlog:
        return f"{lost}, and has none left to catch up on"
    return f"{lost}, and catches up {about}{duration(outage.caught_up_after)} after the outage"


def _answer(run: QueueRun) -> str:
    if run.backlog:
        return _backlog_answer(run.backlog)
    if run.outage:
        return _outage_answer(run.outage)
    if run.queue.rate.value == 0:
        return "never drains: the rate is 0"
    return blocker(run, run.queue.rate, run.queue.burst, run.queue.concurrency)


def _heading(load: Load) -> str:
    backlog = f"backlog of {count(load.tasks, 'task')}"
    parts = [f"An outage of {duration(load.outage)}" if load.outage else f"A {backlog}"]
    if load.outage and load.tasks:
        parts.append(f"a {backlog}")
    if load.arrivals:
        parts.append(f"tasks arriving at {rate_text(load.arrivals)}")
    if load.latency:
        parts.append(f"{duration(load.latency)} each")
    if load.fail_rate:
        later = "later " if load.outage else ""
        parts.append(f"{percent(load.fail_rate)} of {later}attempts failing")
    return ", ".join(parts)


def load_section(run: QueueRun, load: Load, page: Page) -> Iterator[str]:
    yield from page.row("", _heading(load), styles=("bold",))
    facts = [("why all fail", run.always_fails)] if run.always_fails else []
    if run.backlog:
        yield from dispatch_chart(run.backlog, page.paint)
        facts += _backlog_facts(run, run.backlog)
    if run.outage:
        yield from outage_charts(run.outage, page.paint)
        facts += _outage_facts(run, run.outage)
    for name, fact in facts:
        yield from page.row(f"  {name:14}  ", fact, label_style=None)
    yield from answer_rows(run, _answer, page)
