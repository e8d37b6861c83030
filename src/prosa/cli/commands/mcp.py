"""`prosa mcp`."""

import typer

from prosa.cli.options import Databases, Demo


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(db: Databases = None, demo: Demo = False) -> None:
    """Serve the MCP tools on standard input and output."""
    import asyncio

    from prosa.application import open_application
    from prosa.caller import OWNER
    from prosa.settings import Settings
    from prosa.tools.stdio import claim_stdout, serve_stdio
    from prosa.tools.tool import Call

    wire = claim_stdout()
    with open_application(Settings.load(), db or (), demo) as application:
        asyncio.run(serve_stdio(application.mcp_server(lambda _request: Call(OWNER)), wire))
