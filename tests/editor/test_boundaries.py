"""The editor at the ends of files, commands and projects."""

import pytest

from tests.editor.editor import CURSOR, at, eventually, in_editor, text_in
from tests.editor.samples import QUEUE_YAML, URL_MAP

pytestmark = in_editor
MISSPELT = QUEUE_YAML.replace("retry_parameters", f"retry_{CURSOR}paramters")
SERVICE = "name: web\nloadBalancingScheme: INTERNAL_MANAGED\n"
CREATE = "gcloud compute backend-services create"


async def test_fix_all_reaches_the_start_of_the_file(editor):
    url_map = await editor.open("map.yaml", f"id: '1'\n{URL_MAP}")
    await url_map.apply(*await url_map.actions(["source.fixAll"]))
    assert url_map.text == URL_MAP


async def test_a_finding_at_the_very_start_of_a_line_can_be_waived(editor):
    url_map = await editor.open("map.yaml", f"{URL_MAP}tests: [\n{CURSOR}")
    assert [action.title for action in await url_map.actions()] == ["Waive syntax-error here"]


async def test_a_waiver_ends_its_line_as_the_file_does(editor):
    queue = await editor.buffer("queue.yaml").type(MISSPELT.replace("\n", "\r\n"))
    await queue.apply((await queue.actions())[-1])
    assert "ignore[unknown-field]\r\n" in queue.text


async def test_an_edit_names_the_file_as_the_editor_does(editor):
    queue = editor.buffer("queue.yaml")
    queue.uri = queue.id.uri = queue.uri.replace("queue.yaml", "%71ueue.yaml")
    fix, _ = await (await queue.type(MISSPELT)).actions()
    assert [*fix.edit.changes] == [queue.uri]


async def test_a_byte_order_mark_shifts_only_the_first_line(editor):
    queue = await editor.buffer("queue.yaml").type(f"\ufeff{MISSPELT}")
    marked = [text_in(queue.text, d.range) for d in queue.diagnostics if d.code == "unknown-field"]
    assert marked == ["retry_paramters"]


async def test_closing_a_clean_file_sends_nothing(editor):
    clean = await editor.open("other.yaml", "colour: red\n")
    queue = await editor.open("queue.yaml", MISSPELT)
    clean.close()
    queue.close()
    await eventually(lambda: queue.diagnostics == [])
    assert clean.uri not in editor.client.versions


async def test_a_file_that_is_not_checked_gets_no_completions(editor, repo):
    repo.write({"trafficlint.toml": 'exclude = ["web.yaml"]\n'})
    for name in ("web.yaml", "notes.txt"):
        buffer = editor.buffer(name)
        buffer.send(SERVICE + CURSOR)
        assert await buffer.completions() == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("web.yaml", f"protocol: GR‸\n{SERVICE}"),
        ("deploy.sh", f"{CREATE} api --global\n{CREATE} web --global --protocol=GR‸\n"),
        (
            "deploy.sh",
            f"gcloud compute backend-services import web --global <<EOF\n{SERVICE}"
            "protocol: GR‸\nEOF\n",
        ),
    ],
    ids=["first line", "second command", "heredoc"],
)
async def test_completes_a_value(editor, name, text):
    offered = await (await editor.open(name, text)).completions()
    assert offered["GRPC"] == text.replace(CURSOR, "PC")


async def test_leaves_out_keys_that_the_inner_block_has(editor):
    offered = await (await editor.open("queue.yaml", f"{QUEUE_YAML}    {CURSOR}")).completions()
    assert "max_doublings" in offered
    assert "task_retry_limit" not in offered


async def test_hover_calls_a_default_by_its_holder(editor):
    shown = await (await editor.open("map.yaml", at(URL_MAP, "web\n  routeRules"))).hover()
    assert 'the default of path matcher "main"' in shown


async def test_hover_picks_one_of_two_terraform_maps_by_its_address(editor):
    block = 'resource "google_compute_url_map" "%s" {\n  name = "m"\n  default_service = "%s"\n}\n'
    text = block % ("east", "web") + block % ("west", f"c{CURSOR}art")
    assert "--map google_compute_url_map.west" in await (await editor.open("a.tf", text)).hover()


@pytest.mark.parametrize("ending", ["\n", " \\"], ids=["line end", "continued"])
async def test_hover_on_the_last_command_of_a_script(editor, ending):
    text = "gcloud tasks queues create mail\ngcloud tasks queues up‸date mail --max-attempts=4"
    assert "after 4 attempts" in await (await editor.open("queues.sh", text + ending)).hover()


async def test_hover_outside_any_command_shows_nothing(editor):
    text = "#!/bin/‸sh\ngcloud tasks queues create mail --max-attempts=4\n"
    assert await (await editor.open("queues.sh", text)).hover() is None
