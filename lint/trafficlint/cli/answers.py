"""Print the answer of `dry-run`, `test` or `diff`, with any files that it could not rely on."""

from collections.abc import Iterable, Sequence

from trafficlint.cli.streams import emit, emit_json, remark
from trafficlint.engine.inputs import Flaw
from trafficlint.output.json_values import Json
from trafficlint.output.layout import Page, page_width, spaced
from trafficlint.output.terminal import Paint

# For programs, or else sections of lines.
Answer = Json | Iterable[Iterable[str]]
_MOST_FLAWS = 5


def publish(answer: Answer, flaws: Sequence[Flaw]) -> None:
    problems = [flaw.text for flaw in flaws]
    if isinstance(answer, dict):
        emit_json(answer | {"problems": problems})
    else:
        emit(spaced(answer))
        remark("Not read as written, so the answer may be incomplete:", problems, most=_MOST_FLAWS)


def stdout_page() -> Page:
    return Page(Paint.for_stream(), page_width())
