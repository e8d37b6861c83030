"""`prosa serve`."""

import time
from contextlib import suppress
from typing import Annotated

import typer

from prosa.cli.options import Databases, Demo


def register(app: typer.Typer) -> None:
    @app.command()
    def serve(
        db: Databases = None,
        demo: Demo = False,
        host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
        port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    ) -> None:
        """Serve the HTTP API, with MCP at /mcp."""
        from prosa.api import running
        from prosa.application import open_application
        from prosa.core.settings import Settings

        with open_application(Settings.load(), db or (), demo) as application:
            for warning in application.check_setup(outlast_outage=True):
                typer.echo(f"prosa: {warning}", err=True)
            # A signal is how a server is meant to end: requests in progress finish, and the status is 0.
            with running(application, host, port) as url, suppress(KeyboardInterrupt, SystemExit):
                application.chat.warm_up()
                typer.echo(f"Serving on {url} (OpenAPI at /docs, MCP at /mcp)")
                if not application.store.users.all():
                    typer.echo("Requests need a token. Create one with: prosa users add NAME")
                while True:
                    time.sleep(1)
