import subprocess

import pytest
from lsprotocol import types

from tests.editor.editor import CURSOR, Editor, at, eventually, in_editor
from tests.editor.samples import QUEUE, QUEUE_YAML, URL_MAP
from tests.editor.server import config, in_process, start
from tests.support import TOOL


@in_editor
async def test_asks_the_editor_to_watch_files(client):
    await eventually(lambda: client.registrations)
    assert [each.method for each in client.registrations] == ["workspace/didChangeWatchedFiles"]


@in_editor
async def test_flags_apply_and_utf8_columns_are_agreed(repo):
    client = await config("--stdio", "--cmek").start()
    answer = await start(client, repo.path, "neovim@v0.11")
    assert answer.capabilities.position_encoding == "utf-8"
    text = QUEUE.replace("\n", "").replace("mail", "mäil😀", 1)
    queue = await Editor(client, repo).open("mail.json", text)
    (conflict,) = (d for d in queue.diagnostics if d.code == "cmek-routing-override")
    assert conflict.range.start.character == text.encode().index(b'"mailer')
    await client.shutdown_session()
    await client.stop()
    assert client._server.returncode == 0


@in_editor
@pytest.mark.parametrize(
    "capabilities",
    [
        types.ClientCapabilities(),
        types.ClientCapabilities(
            types.WorkspaceClientCapabilities(), types.TextDocumentClientCapabilities()
        ),
        types.ClientCapabilities(
            types.WorkspaceClientCapabilities(
                did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities()
            ),
            types.TextDocumentClientCapabilities(hover=types.HoverClientCapabilities()),
        ),
    ],
)
async def test_a_plain_editor_gets_plain_text_and_is_not_asked_to_watch(repo, capabilities):
    client = in_process()
    await client.initialize_session(types.InitializeParams(capabilities))
    queue = await Editor(client, repo).open("queue.yaml", QUEUE_YAML.replace("5/s", CURSOR + "5/s"))
    assert (await queue.hover()).startswith('queue "mail"')
    assert (client.registrations, client.messages) == ([], [])


@in_editor
async def test_messages_name_files_from_the_editors_folder(repo):
    client = in_process()
    repo.write({"site/maps/map.yaml": URL_MAP})
    await start(client, repo.path / "site")
    url_map = await Editor(client, repo).open("site/maps/map.yaml", at(URL_MAP, "exactMatch"))
    assert "dry-run maps/map.yaml --url" in await url_map.hover()


def test_ends_quietly_when_the_editor_goes_away():
    done = subprocess.run([TOOL, "lsp"], input=b"", capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (1, b"", b"")


@in_editor
@pytest.mark.parametrize(
    ("name", "text"), [("map.yaml", URL_MAP), ("queue.yaml", QUEUE_YAML), ("mail.json", QUEUE)]
)
async def test_every_request_is_answered_while_a_file_is_typed(editor, name, text):
    buffer, seen = editor.buffer(name), set()
    for end in [*range(0, len(text), len(text) // 25), len(text)]:
        await buffer.type(text[:end] + CURSOR)
        seen.update(buffer.failures)
        # An error in answer to any of these raises.
        for ask in (buffer.hover, buffer.definitions, buffer.completions, buffer.actions):
            await ask()
    assert seen
    assert buffer.failures == []
