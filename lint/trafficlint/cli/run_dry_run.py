"""What `dry-run` does: ask the engine one question, and print the answer."""

from trafficlint.cli.answers import publish, stdout_page
from trafficlint.engine.dry_run.map_choice import shown_tables
from trafficlint.engine.dry_run.queue_run import QueueQuestion, run_queues
from trafficlint.engine.dry_run.request_run import RequestQuestion, run_request
from trafficlint.engine.inputs import SelectedFiles, about_update, nothing_found
from trafficlint.output.json_values import Json
from trafficlint.output.queues.json_report import queue_json
from trafficlint.output.queues.text import render_queue, render_queue_table
from trafficlint.output.routing.mermaid import render_mermaid
from trafficlint.output.routing.overview import map_json, render_map
from trafficlint.output.routing.request_json import request_json
from trafficlint.output.routing.request_text import request_sections


def show_request(inputs: SelectedFiles, question: RequestQuestion, format: str) -> None:
    run = run_request(inputs, question)
    answer = request_json(run) if format == "json" else request_sections(run, stdout_page())
    publish(answer, inputs.flaws)


def show_queues(inputs: SelectedFiles, question: QueueQuestion, format: str) -> None:
    runs = run_queues(inputs, question)
    if format == "json":
        publish({"queues": [*map(queue_json, runs)]}, inputs.flaws)
    else:
        publish((render_queue(run, stdout_page()) for run in runs), inputs.flaws)


def show_overview(inputs: SelectedFiles, map_name: str | None, format: str) -> None:
    queues = run_queues(inputs, QueueQuestion()) if map_name is None else []
    maps = shown_tables(inputs, map_name)
    if not (queues or maps):
        raise nothing_found("queue or URL map", inputs.flaws)
    shown = [*(run.queue.resource for run in queues), *(r for m in maps for r in m.resources)]
    updates = [*dict.fromkeys(text for resource in shown for text in about_update(resource))]
    if format == "json":
        result: Json = {"queues": [*map(queue_json, queues)], "maps": [*map(map_json, maps)]}
        publish(result | {"assumptions": updates} if updates else result, inputs.flaws)
    elif format == "mermaid":
        publish([render_mermaid(maps, queues)], inputs.flaws)
    else:
        page = stdout_page()
        table = [render_queue_table(queues, page)] if queues else []
        sections = [*table, *(render_map(each, page) for each in maps)]
        publish([*sections, page.bullets("Assuming that", updates)], inputs.flaws)
