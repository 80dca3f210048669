from contextlib import chdir

import pytest_asyncio

from tests.editor.editor import Editor, eventually
from tests.editor.server import in_process, start


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def client(tmp_path_factory):
    client = in_process()
    # The server moves to the editor's folder.
    with chdir(tmp_path_factory.getbasetemp()):
        await start(client, tmp_path_factory.getbasetemp())
        await eventually(lambda: client.registrations)
    return client


@pytest_asyncio.fixture(loop_scope="session")
async def editor(client, repo):
    """A project of its own in the shared server, which must have nothing else to complain of."""
    editor = Editor(client, repo)
    yield editor
    for buffer in editor.buffers:
        if buffer.version:
            buffer.close()
    messages, client.messages = client.messages, []
    assert messages == []
