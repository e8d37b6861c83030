"""`prosa mcp`."""

import typer

from prosa.cli.options import Databases, Demo

# Late enough not to slow the handshake, and well before a person has typed a question.
_WARM_UP_DELAY_SECONDS = 0.3


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(db: Databases = None, demo: Demo = False) -> None:
    """Serve the MCP tools on standard input and output."""
    import threading

    import uvloop

    from prosa.application import open_application
    from prosa.core.caller import OWNER
    from prosa.core.settings import Settings
    from prosa.tools.stdio import claim_stdout, serve_stdio
    from prosa.tools.tool import Call

    wire = claim_stdout()
    with open_application(Settings.load(), db or (), demo) as application:
        server = application.mcp_server(lambda _request: Call(OWNER))
        warm_up = threading.Timer(_WARM_UP_DELAY_SECONDS, application.warm_up)
        warm_up.daemon = True
        warm_up.start()
        uvloop.run(serve_stdio(server, wire, OWNER))
