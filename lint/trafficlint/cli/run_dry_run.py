"""What `dry-run` does: ask the engine one question, and print the answer."""

from trafficlint.cli.answers import publish_json, publish_text, stdout_page
from trafficlint.engine.dry_run.overview import overviews
from trafficlint.engine.dry_run.queue_run import QueueQuestion, run_queues
from trafficlint.engine.dry_run.request_run import RequestQuestion, run_request
from trafficlint.engine.inputs import SelectedFiles, about_update, nothing_found
from trafficlint.output.queues.json_report import queue_json
from trafficlint.output.queues.text import render_queue, render_queue_table
from trafficlint.output.routing.mermaid import render_mermaid
from trafficlint.output.routing.overview import map_json, render_map
from trafficlint.output.routing.request_json import request_json
from trafficlint.output.routing.request_text import render_request


def show_request(inputs: SelectedFiles, question: RequestQuestion, format: str) -> None:
    run = run_request(inputs, question)
    if format == "json":
        publish_json(request_json(run), inputs.flaws)
    else:
        publish_text([render_request(run, stdout_page())], inputs.flaws)


def show_queues(inputs: SelectedFiles, question: QueueQuestion, format: str) -> None:
    runs = run_queues(inputs, question)
    if format == "json":
        publish_json({"queues": [*map(queue_json, runs)]}, inputs.flaws)
    else:
        publish_text((render_queue(run, stdout_page()) for run in runs), inputs.flaws)


def show_overview(inputs: SelectedFiles, map_name: str | None, format: str) -> None:
    queues = run_queues(inputs, QueueQuestion()) if map_name is None else []
    maps = overviews(inputs, map_name)
    if not (queues or maps):
        raise nothing_found("queue or URL map", inputs.flaws)
    shown = [*(run.queue.resource for run in queues), *(r for m in maps for r in m.table.resources)]
    updates = [*dict.fromkeys(text for resource in shown for text in about_update(resource))]
    if format == "json":
        result = {"queues": [*map(queue_json, queues)], "maps": [*map(map_json, maps)]}
        publish_json(result | {"assumptions": updates} if updates else result, inputs.flaws)
    elif format == "mermaid":
        publish_text([render_mermaid(maps, queues)], inputs.flaws)
    else:
        page = stdout_page()
        table = [render_queue_table(queues, page)] if queues else []
        sections = [*table, *(render_map(each, page) for each in maps)]
        assumed = [page.bullets("Assuming that", updates)] if updates else []
        publish_text([*sections, *assumed], inputs.flaws)
