"""The protocol's messages, each handed to the module that answers it."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from trafficlint import __version__
from trafficlint.config import Options
from trafficlint.lsp.actions import FIX_ALL, code_actions
from trafficlint.lsp.completion import Suggestion, suggestions
from trafficlint.lsp.definition import definitions
from trafficlint.lsp.hover import as_markdown, hover_text
from trafficlint.lsp.places import Places, path_of
from trafficlint.lsp.publisher import Publisher
from trafficlint.lsp.session import Session
from trafficlint.source import Span
from trafficlint.workspace.workspace import Workspace

_WATCHED = "**/*.{yaml,yml,json,toml,tf,tfvars,tofu,hcl,sh,bash,template,tmpl,tpl,tftpl}"


class Server(LanguageServer):
    def __init__(self, options: Options) -> None:
        # Whole texts, since pygls would apply a change by its own idea of where lines end.
        super().__init__("trafficlint", __version__, types.TextDocumentSyncKind.Full)
        self.session = Session(options)
        self.places = Places()
        self.publisher = Publisher(self, self.session, self.places)
        self.was_shut_down = False
        for method, (handler, settings) in _HANDLERS.items():
            self.feature(method, settings)(handler)

    def drop_finished_futures(self) -> None:
        """pygls keeps the future of each notification for ever, which is 2 KB for each edit."""
        futures = self.protocol._request_futures
        for key in [key for key, future in futures.items() if future.done()]:
            del futures[key]

    def locate(
        self, document: types.TextDocumentIdentifier, at: types.Range | types.Position
    ) -> tuple[Workspace, Span] | None:
        path = path_of(document.uri)
        workspace = self.session.workspace_of(path)
        return (workspace, self.places.cursor(path, at)) if workspace else None


H = TypeVar("H", bound=Callable[..., object])
_HANDLERS: dict[str, tuple[Callable[..., object], object]] = {}


def _on(method: str, settings: object = None) -> Callable[[H], H]:
    def declare(handler: H) -> H:
        _HANDLERS[method] = handler, settings
        return handler

    return declare


@_on(types.INITIALIZED)
def _start(ls: Server, params: types.InitializedParams) -> None:
    ls.places.codec = ls.workspace.position_codec
    # Messages name files from the working directory, and users expect the folder that they opened.
    with suppress(OSError):
        os.chdir(ls.workspace.root_path or os.curdir)
    workspace = ls.client_capabilities.workspace
    watching = workspace and workspace.did_change_watched_files
    if watching and watching.dynamic_registration:
        files = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher(_WATCHED)])
        watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, files)
        ls.client_register_capability(types.RegistrationParams([watch]))


@_on(types.TEXT_DOCUMENT_DID_OPEN)
@_on(types.TEXT_DOCUMENT_DID_CHANGE)
def _edited(
    ls: Server, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams
) -> None:
    ls.drop_finished_futures()
    if path := path_of(params.text_document.uri):
        document = ls.places.open[path] = ls.workspace.get_text_document(params.text_document.uri)
        ls.session.update(path, document.source)
        ls.publisher.edited(path)


@_on(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if path := path_of(params.text_document.uri):
        ls.session.close(path)
        ls.publisher.closed(path)
        ls.places.open.pop(path, None)


@_on(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.publisher.disk_may_differ(saved=path_of(params.text_document.uri))


@_on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    ls.publisher.disk_may_differ()


@_on(types.TEXT_DOCUMENT_DEFINITION)
def _definition(ls: Server, params: types.DefinitionParams) -> list[types.Location] | None:
    here = ls.locate(params.text_document, params.position)
    return here and [ls.places.location(span) for span in definitions(*here)]


@_on(types.TEXT_DOCUMENT_HOVER)
def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    here = ls.locate(params.text_document, params.position)
    text = here and hover_text(*here)
    if not text:
        return None
    documents = ls.client_capabilities.text_document
    formats = documents and documents.hover and documents.hover.content_format
    if types.MarkupKind.Markdown in (formats or ()):
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, as_markdown(text)))
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text))


@_on(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=['"']))
def _completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem] | None:
    here = ls.locate(params.text_document, params.position)
    return here and [_item(suggestion, ls.places) for suggestion in suggestions(*here)]


def _item(suggestion: Suggestion, places: Places) -> types.CompletionItem:
    kinds = types.CompletionItemKind
    return types.CompletionItem(
        suggestion.label,
        kind=kinds.Property if suggestion.is_key else kinds.EnumMember,
        detail=suggestion.type or None,
        documentation=suggestion.description or None,
        text_edit=types.TextEdit(places.range(suggestion.span), suggestion.text),
    )


@_on(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix, FIX_ALL]),
)
def _code_action(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    here = ls.locate(params.text_document, params.range)
    return here and code_actions(*here, params.context.only, ls.places)


@_on(types.SHUTDOWN)
def _shut_down(ls: Server, params: None) -> None:
    ls.was_shut_down = True


def serve(options: Options) -> int:
    """Run until the editor says exit or goes away, and give the protocol's exit code."""
    server = Server(options)
    # Trees are large and hold few cycles, so collect seldom, and never scan the libraries.
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
    # pygls closes the stream that it is given, and the command line still flushes its own.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        server.start_io(stdout=stdout)
    return 0 if server.was_shut_down else 1
