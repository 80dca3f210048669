"""Beside an app.yaml, a queue.yaml is App Engine's whatever it holds."""

import pytest

from trafficlint.lsp.repair import slot_at
from trafficlint.source import Source, Span

APP = {"app.yaml": "runtime: python312\n"}


def test_one_that_is_not_text_is_reported(repo):
    (finding,) = repo.write({**APP, "queue.yaml": b"# caf\xe9\n"}).findings()
    assert "0xE9 is not valid UTF-8" in finding["message"]


@pytest.mark.parametrize(("files", "schema"), [(APP, "queue-yaml"), ({}, None)])
def test_its_first_key_is_completed(repo, files, schema):
    source = Source(str(repo.write(files).path / "queue.yaml"), "qu\n")
    slot = slot_at(Span(source, 0, 2), as_json=False)
    assert (slot and slot.schema) == schema
