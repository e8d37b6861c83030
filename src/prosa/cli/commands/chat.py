"""`prosa chat`."""

import signal
from contextlib import ExitStack, suppress
from typing import Annotated

import typer

from prosa.cli.options import Databases, Demo


def register(app: typer.Typer) -> None:
    @app.command()
    def chat(
        db: Databases = None,
        demo: Demo = False,
        api: Annotated[
            str | None,
            typer.Option(
                metavar="URL", help="Run only the page, for this `prosa serve`. Users sign in by token."
            ),
        ] = None,
        host: Annotated[str, typer.Option(help="The address that the page listens on.")] = "127.0.0.1",
        port: Annotated[
            int | None,
            typer.Option(min=0, max=65535, help="The page's port. By default 8501, or a free one."),
        ] = None,
        browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    ) -> None:
        """Chat with your databases in the browser."""
        from prosa.cli.page import open_in_browser, remote_backend, start_api, start_page
        from prosa.core.errors import SetupError
        from prosa.core.settings import Settings

        if api and (db or demo):
            raise SetupError("--api was given with a database. Give the database to that server instead.")
        # Closing the terminal, too, ends everything in order. Under nohup the signal stays ignored.
        if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            signal.signal(signal.SIGHUP, signal.default_int_handler)
        settings = Settings.load()
        with ExitStack() as cleanup:
            local = None if api else start_api(cleanup, settings, db or (), demo)
            url = start_page(
                cleanup, local.backend if local else remote_backend(settings, api or ""), host, port
            )
            with suppress(KeyboardInterrupt, SystemExit):
                if local:
                    typer.echo(f"Open {url}/#token={local.key}\nThis link signs you in: keep it to yourself.")
                    local.application.chat.warm_up()
                else:
                    typer.echo(f"Open {url} and sign in with a token.")
                typer.echo("Press Ctrl-C to stop.")
                if browser:
                    # Other local users can read a browser's command line, so its link works only once.
                    open_in_browser(f"{url}/#token={local.new_code()}" if local else url)
                while True:
                    signal.pause()
