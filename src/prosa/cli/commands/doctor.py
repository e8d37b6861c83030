"""`prosa doctor`."""

import typer

from prosa.cli.options import Databases, Demo

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


def register(app: typer.Typer) -> None:
    app.command()(doctor)


def doctor(db: Databases = None, demo: Demo = False) -> None:
    """Check the settings, the databases, the notes and the model."""
    from prosa.application import open_application
    from prosa.cli.checkup import examine
    from prosa.cli.terminal import printable
    from prosa.core.settings import Settings
    from prosa.core.support_log import redact

    failed = False
    with open_application(Settings.load(), db or (), demo) as application:
        for level, text in examine(application):
            typer.echo(typer.style(f"{level:<8}", fg=_COLOURS[level]) + printable(redact(text)))
            failed = failed or level == "error"
    if failed:
        raise typer.Exit(1)
