"""How long `trafficlint lsp` takes from a change to its published diagnostics."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

BIN = Path(sys.executable).parent
# About as fast as people type.
_KEY_SECONDS = 0.1


class _Client:
    """The least that an editor does, so that its own time hardly counts."""

    def __init__(self, server: "subprocess.Popen[bytes]") -> None:
        assert server.stdin
        assert server.stdout
        self._requests, self._answers = server.stdin, server.stdout

    def send(self, method: str, params: object, **fields: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self._requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._requests.flush()

    def receive(self) -> Any:
        headers = dict(line.split(b":") for line in iter(self._header, b""))
        message = json.loads(self._answers.read(int(headers[b"Content-Length"])))
        if message.get("method") == "window/showMessage":
            raise RuntimeError(message["params"]["message"])
        return message

    def _header(self) -> bytes:
        return self._answers.readline().strip()

    def await_diagnostics(self, version: int) -> None:
        while self.receive().get("params", {}).get("version") != version:
            pass


def refresh_seconds(path: Path | str, changes: int = 21) -> float:
    """The median time from a change in an open file to that version's diagnostics."""
    file = Path(path).resolve()
    text, uri, times = file.read_text(), file.as_uri(), []
    command, pipe = [str(BIN / "trafficlint"), "lsp"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as server:
        client = _Client(server)
        client.send("initialize", {"capabilities": {}}, id=1)
        client.receive()
        client.send("initialized", {})
        opened = {"uri": uri, "languageId": "", "version": 0, "text": text}
        client.send("textDocument/didOpen", {"textDocument": opened})
        client.await_diagnostics(0)
        for version in range(1, changes + 1):
            time.sleep(_KEY_SECONDS)
            # Blank lines suit every syntax, and move every span.
            change = {
                "textDocument": {"uri": uri, "version": version},
                "contentChanges": [{"text": "\n" * version + text}],
            }
            started = time.perf_counter()
            client.send("textDocument/didChange", change)
            client.await_diagnostics(version)
            times.append(time.perf_counter() - started)
    return statistics.median(times)
