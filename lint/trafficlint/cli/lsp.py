"""trafficlint lsp"""

from trafficlint.cli.command import switch
from trafficlint.cli.options import SharedOptions


def command(
    options: SharedOptions,
    stdio: bool = switch("Accepted because editors pass it; it is the default."),
) -> int:
    """Run the language server for an editor, on standard input and output."""
    from trafficlint.lsp.server import serve

    return serve(options)
