"""`prosa index`."""

from typing import TYPE_CHECKING

import typer

from prosa.cli.options import Databases, Demo

if TYPE_CHECKING:
    from prosa.catalog.knowledge import Knowledge
    from prosa.core.settings import Settings


def register(app: typer.Typer) -> None:
    app.command()(index)


def index(db: Databases = None, demo: Demo = False) -> None:
    """Build the table-search index now, downloading its model (471 MB) if a catalog needs it."""
    from prosa.application import open_application
    from prosa.core.caller import OWNER
    from prosa.core.settings import Settings
    from prosa.tools.data import TABLES_DESCRIBED

    with open_application(Settings.load(), db or (), demo) as application:
        if problems := application.check_databases():
            raise problems[0]
        for source in application.sources:
            knowledge = source.knowledge(OWNER)
            count = len(knowledge.catalog.tables)
            if count <= TABLES_DESCRIBED:
                typer.echo(f"{source.name}: {count} tables, too few to need an index.")
            else:
                _build(knowledge, application.settings)
                typer.echo(f"{source.name}: {count} tables indexed.")


def _build(knowledge: "Knowledge", settings: "Settings") -> None:
    from rich.console import Console
    from rich.progress import Progress

    from prosa.catalog.search.finder import finder_of
    from prosa.catalog.search.model_files import DOWNLOAD_NOTICE, download_model, find_model

    console = Console(stderr=True)
    model = find_model(settings)
    if model is None:
        typer.echo(f"{DOWNLOAD_NOTICE}.", err=True)
        model = download_model(show_progress=console.is_terminal)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Encoding names", total=None)
        finder_of(knowledge).preparation.build_now(
            model,
            settings.private_home(),
            lambda done, total: progress.update(task, completed=done, total=total),
        )
