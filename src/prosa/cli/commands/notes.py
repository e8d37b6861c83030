"""`prosa notes`."""

from pathlib import Path

import typer

from prosa.cli.options import Databases, Demo
from prosa.core.errors import SetupError

_DEFAULT_FOLDER = Path("notes")
_INFERENCE_SECONDS = 40


def register(app: typer.Typer) -> None:
    app.command()(notes)


def notes(db: Databases = None, demo: Demo = False) -> None:
    """Write a starter notes file for each database that has none, in PROSA_NOTES or ./notes."""
    from prosa.application import open_application
    from prosa.catalog.notes.files import notes_path
    from prosa.catalog.notes.starter import starter_notes
    from prosa.core.caller import OWNER
    from prosa.core.settings import Settings

    settings = Settings.load()
    folder = settings.prosa_notes or _DEFAULT_FOLDER
    with open_application(settings.model_copy(update={"prosa_notes": None}), db or (), demo) as application:
        for source in application.sources:
            source.database.check_connection()
            try:
                folder.mkdir(parents=True, exist_ok=True)
                if (path := notes_path(folder, source.name)).exists():
                    typer.echo(f"Kept {path} as it is. `prosa doctor` checks it against the database.")
                    continue
                knowledge = source.knowledge(OWNER)
                knowledge.joins.wait(_INFERENCE_SECONDS)
                text = starter_notes(knowledge)
                with path.open("x", encoding="utf-8") as file:
                    file.write(text)
            except OSError as error:
                raise SetupError(
                    f"Cannot write in {folder}: {error.strerror}. Set PROSA_NOTES to a folder you own."
                ) from None
            typer.echo(f"Wrote {path}.")
    if not settings.prosa_notes:
        typer.echo(f"To use the notes, set PROSA_NOTES={folder.resolve()}")
