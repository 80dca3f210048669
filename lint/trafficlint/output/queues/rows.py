"""The rows that the sections of a queue's dry run share."""

from collections.abc import Callable, Iterator
from typing import Any

from trafficlint.engine.dry_run.queue_run import QueueRun
from trafficlint.output.layout import Page
from trafficlint.queues.settings import Setting, unknown_causes
from trafficlint.wording import series


def field_name(run: QueueRun, setting: Setting[Any]) -> str:
    return run.queue.resource.origin.spell(setting.field)


def blocker(run: QueueRun, *settings: Setting[Any]) -> str:
    """Why there is no answer: an unknown among the retry settings or these, or a refused wait."""
    retry = run.queue.retry
    if unknowns := unknown_causes(*retry, run.queue.retention, *settings):
        return f"depends on {series(unknowns)}"
    least, most = field_name(run, retry.min_backoff), field_name(run, retry.max_backoff)
    return f"no schedule, since {least} is above {most}"


def answer_rows(run: QueueRun, answer: Callable[[QueueRun], str], page: Page) -> Iterator[str]:
    """A section's answer, below the one without --set where that differs."""
    if run.before and answer(run.before) != answer(run):
        yield from page.row("  before --set: ", answer(run.before), styles=("dim",))
    yield from page.verdict(answer(run))
