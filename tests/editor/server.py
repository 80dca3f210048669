"""The server, as the real command or in this process, with a client as an editor has."""

import asyncio
import json

import pytest_lsp
from lsprotocol import types
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from tests.support import TOOL
from trafficlint.config import Options
from trafficlint.lsp.server import Server


def _published(client: pytest_lsp.LanguageClient, params):
    client.diagnostics[params.uri] = [*params.diagnostics]
    client.versions[params.uri] = params.version


def _registered(client: pytest_lsp.LanguageClient, params):
    client.registrations += params.registrations


def _client():
    client = pytest_lsp.LanguageClient()
    client.versions, client.registrations = {}, []
    own = {
        types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: _published,
        types.CLIENT_REGISTER_CAPABILITY: _registered,
    }
    register_lsp_features(client, DEFAULT_CLIENT_FEATURES | own)
    return client


def config(*flags):
    return pytest_lsp.ClientServerConfig([TOOL, "lsp", *flags], client_factory=_client)


class _Wire:
    """Takes one side's messages to the other side, as a pipe would."""

    def __init__(self, receiver):
        self.receiver = receiver

    def write(self, body):
        message = json.loads(body, object_hook=self.receiver.structure_message)
        asyncio.get_running_loop().call_soon(self.receiver.handle_message, message)


def in_process():
    client, server = _client(), Server(Options())
    client.protocol.set_writer(_Wire(server.protocol), include_headers=False)
    server.protocol.set_writer(_Wire(client.protocol), include_headers=False)
    return client


async def start(client, root, editor="visual-studio-code"):
    capabilities = pytest_lsp.client_capabilities(editor)
    return await client.initialize_session(
        types.InitializeParams(capabilities, root_uri=root.as_uri())
    )
