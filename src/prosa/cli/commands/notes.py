"""`prosa notes`."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prosa.cli.options import Databases, Demo
from prosa.core.errors import SetupError

if TYPE_CHECKING:
    from prosa.core.settings import Settings
    from prosa.draft.naming import Ask

_DEFAULT_FOLDER = Path("notes")

Dictionary = Annotated[
    str | None,
    typer.Option(metavar="SQL", help='A query that gives "table", "column", name, description or "values".'),
]
Dbt = Annotated[Path | None, typer.Option(metavar="FILE", help="A dbt project's target/manifest.json.")]
WithModel = Annotated[bool, typer.Option(help="Ask LLM_MODEL, if set, for names, descriptions and synonyms.")]


def register(app: typer.Typer) -> None:
    app.command()(notes)


def notes(
    db: Databases = None,
    demo: Demo = False,
    dictionary: Dictionary = None,
    dbt: Dbt = None,
    model: WithModel = True,
) -> None:
    """Draft each database's notes in PROSA_NOTES or ./notes. To a file that exists, add only what is new."""
    from prosa.application import open_application
    from prosa.catalog.notes.files import notes_path
    from prosa.core.caller import OWNER
    from prosa.core.settings import Settings
    from prosa.core.support_log import redact
    from prosa.draft.dbt import read_manifest
    from prosa.draft.drafting import Drafting
    from prosa.draft.saving import offered_before, save
    from prosa.query.source import Source

    settings = Settings.load()
    folder = settings.prosa_notes or _DEFAULT_FOLDER
    manifest = read_manifest(dbt) if dbt else None
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            noted = settings.model_copy(update={"prosa_notes": folder})
            sources = stack.enter_context(open_application(noted, db or (), demo)).sources
            if dictionary and len(sources.names) > 1:
                raise SetupError("--dictionary is for one database. Name it with --db.")
            ask = _asker(settings, stack) if model and settings.llm_model else None
            for source in sources:
                source.database.check_connection()
                path = notes_path(folder, source.name)
                offered, was_there = offered_before(path), path.exists()
                bare = settings.model_copy(update={"prosa_notes": None})
                stored = stack.enter_context(closing(Source(source.database.target, bare)))
                catalog = source.knowledge(OWNER).catalog
                draft = Drafting(stored, catalog, settings, _track, dictionary, manifest, ask).draft(offered)
                added = save(path, draft, offered)
                typer.echo(_outcome(path, was_there, added))
                for line in draft.left_out:
                    typer.echo(f"  Left out: {redact(line)}")
                for problem in source.knowledge(OWNER).problems:
                    typer.echo(f"  To fix: {problem}")
        except OSError as error:
            raise SetupError(
                f"Cannot write in {folder}: {error.strerror}. Set PROSA_NOTES to a folder you own."
            ) from None
    if not settings.prosa_notes:
        typer.echo(f"To use the notes, set PROSA_NOTES={folder.resolve()}")


def _outcome(path: Path, was_there: bool, added: int) -> str:
    if not added:
        return f"Nothing new for {path}."
    done = f"Added {added} entries to {path}, and kept the rest." if was_there else f"Wrote {path}."
    return f'{done} Check the lines that say "guess".'


def _track(items: Sequence[Any], step: str) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(items, step, console=console, transient=True, disable=not console.is_terminal)


def _asker(settings: "Settings", stack: ExitStack) -> "Ask":
    from prosa.core.cancellation import Cancellation
    from prosa.events import Usage
    from prosa.llm.choice import choose_model
    from prosa.llm.model import Model

    model = stack.enter_context(closing(Model(choose_model(settings), settings.prosa_home)))
    return lambda request: (
        model.complete([{"role": "user", "content": request}], (), Cancellation(), Usage()).text
    )
