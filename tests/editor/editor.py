"""An editor's side of the protocol, over pytest-lsp's client."""

import asyncio
import re
from textwrap import dedent

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

# Marks the cursor in a test's text.
CURSOR = "‸"
# The server is started once, so the tests share its event loop.
in_editor = pytest.mark.asyncio(loop_scope="session")


async def eventually(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


def at(text, words):
    """The text with the cursor inside those words."""
    assert text.count(words) == 1
    return text.replace(words, words[0] + CURSOR + words[1:])


def lines_of(text):
    return re.split(r"(?<=\n)", text)


def offset_of(text, position):
    lines = lines_of(text)
    before = lines[position.line].encode("utf-16-le")[: 2 * position.character]
    return sum(map(len, lines[: position.line])) + len(before.decode("utf-16-le"))


def text_in(text, range_):
    return text[offset_of(text, range_.start) : offset_of(text, range_.end)]


def edited(text, edits):
    spans = [(offset_of(text, e.range.start), offset_of(text, e.range.end), e) for e in edits]
    for start, end, edit in sorted(spans, key=lambda span: span[0], reverse=True):
        text = text[:start] + edit.new_text + text[end:]
    return text


class Buffer:
    def __init__(self, client, path):
        self.client, self.path, self.uri = client, path, path.as_uri()
        self.id = types.TextDocumentIdentifier(self.uri)
        self.version = 0

    def send(self, text):
        """Open the buffer or replace its text, without waiting."""
        *before, _ = parts = text.split(CURSOR)
        self.text = "".join(parts)
        *above, line = lines_of("".join(before))
        self.cursor = types.Position(len(above), len(line.encode("utf-16-le")) // 2)
        self.version += 1
        if self.version == 1:
            item = types.TextDocumentItem(self.uri, "text", self.version, self.text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
            change = types.TextDocumentContentChangeWholeDocument(self.text)
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(document, [change])
            )

    async def type(self, text):
        self.send(text)
        await eventually(lambda: self.client.versions.get(self.uri) == self.version)
        return self

    async def save(self):
        self.path.write_bytes(self.text.encode())
        del self.client.versions[self.uri]
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id))
        await eventually(lambda: self.uri in self.client.versions)

    def close(self):
        self.version = 0
        self.client.versions.pop(self.uri, None)
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    @property
    def diagnostics(self):
        return self.client.diagnostics[self.uri]

    @property
    def failures(self):
        """The rules of the errors and warnings."""
        return [d.code for d in self.diagnostics if d.severity <= types.DiagnosticSeverity.Warning]

    async def comes_to_show(self, *rules):
        await eventually(lambda: self.failures == [*rules])

    async def hover(self):
        answer = await self.client.text_document_hover_async(
            types.HoverParams(self.id, self.cursor)
        )
        return answer and answer.contents.value

    async def definitions(self):
        """Each as (path, line counted from 1)."""
        params = types.DefinitionParams(self.id, self.cursor)
        places = await self.client.text_document_definition_async(params)
        return [(to_fs_path(place.uri), place.range.start.line + 1) for place in places or ()]

    async def completion_items(self):
        params = types.CompletionParams(self.id, self.cursor)
        items = await self.client.text_document_completion_async(params)
        return {item.label: item for item in items or ()}

    async def completions(self):
        """For each label, the text as it would be with that item accepted."""
        items = await self.completion_items()
        return {label: edited(self.text, [item.text_edit]) for label, item in items.items()}

    async def actions(self, only=None):
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(self.id, types.Range(self.cursor, self.cursor), context)
        return list(await self.client.text_document_code_action_async(params) or ())

    async def apply(self, action):
        return await self.type(edited(self.text, action.edit.changes[self.uri]))


class Editor:
    def __init__(self, client, repo):
        self.client, self.repo = client, repo
        self.buffers = []

    def buffer(self, name):
        self.buffers.append(Buffer(self.client, self.repo.path / name))
        return self.buffers[-1]

    async def open(self, name, text=None):
        """With `text`, the buffer holds that and the disk is left alone."""
        on_disk = text is None
        text = (self.repo.path / name).read_text() if on_disk else dedent(text).lstrip("\n")
        return await self.buffer(name).type(text)

    def change_on_disk(self, files):
        """As another program would, with the editor watching. None deletes a file."""
        for name, content in files.items():
            if content is None:
                (self.repo.path / name).unlink()
            else:
                self.repo.write({name: content})
        uris = ((self.repo.path / name).as_uri() for name in files)
        events = [types.FileEvent(uri, types.FileChangeType.Changed) for uri in uris]
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))

    async def message(self):
        await eventually(lambda: self.client.messages)
        return self.client.messages.pop(0).message
