"""Small Terraform projects, and what the loader makes of them."""

import json
import os
from textwrap import dedent

from trafficlint.dialects.dialect import Context
from trafficlint.dialects.terraform.modules import Modules
from trafficlint.model.facts import Facts
from trafficlint.source import Source
from trafficlint.tree import Unknown


def queue(body="", name='"mail"', label="mail"):
    return (
        f'resource "google_cloud_tasks_queue" "{label}" {{\n'
        f'  name     = {name}\n  location = "us-central1"\n{dedent(body)}\n}}\n'
    )


def rate(expression):
    return f"rate_limits {{\n  max_dispatches_per_second = {expression}\n}}"


def places(finding):
    return [(place["path"], place["line"]) for place in (finding, *finding["related"])]


def rates(repo, *flags):
    queues = repo.json("dry-run", *flags)["queues"]
    return {each["name"]: each["max_dispatches_per_second"] for each in queues}


def modules_of(texts):
    """`texts` maps absolute paths to text, and may change afterwards."""

    def source(path):
        return Source(path, texts[path]) if path in texts else None

    context = Context(
        None,
        files=lambda: sorted(texts),
        source=source,
        facts_for=lambda path: Facts(),
        names_in=os.listdir,
        all_files=lambda: sorted(texts),
        head=lambda path: texts.get(path, "").encode(),
        ignores=lambda path: False,
        caches={},
    )
    return Modules(context)


def evaluated(folder, expression, declarations=""):
    """The value as data. None stands for null, and an Unknown for what is not worked out."""
    path = str(folder / "main.tf")
    text = 'resource "google_compute_url_map" "m" {\n name = "m"\n description = local.shown\n}'
    text += f"\nlocals {{\n value = {expression}\n shown = jsonencode(local.value)\n}}\n"
    document = modules_of({path: text + dedent(declarations)}).load(path)
    assert not document.findings
    shown = document.resources[0].node["description"].value
    return shown if isinstance(shown, Unknown) else json.loads(shown)
