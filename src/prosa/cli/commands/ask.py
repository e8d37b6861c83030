"""`prosa ask`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from prosa.cli.options import Databases, Demo
from prosa.core.errors import SetupError

if TYPE_CHECKING:
    from prosa.application import Application
    from prosa.cli.terminal import Progress
    from prosa.events import Answer


def register(app: typer.Typer) -> None:
    app.command()(ask)


def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="In Portuguese or English.")],
    db: Databases = None,
    demo: Demo = False,
    database: Annotated[str | None, typer.Option(metavar="NAME", help="Ask only this database.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer object.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")] = False,
) -> None:
    """Answer one question. Exits with 1 on a failure or when there is no answer."""
    from prosa.application import open_application
    from prosa.cli.terminal import AnswerPrinter, Progress
    from prosa.core.caller import OWNER
    from prosa.core.settings import Settings
    from prosa.events import Event, Failure
    from prosa.language.detection import detect_language

    if as_json and as_csv:
        raise SetupError("--json and --csv were both given. Choose one.")
    settings = Settings.load()
    message = " ".join(question).strip()
    if not 0 < len(message) <= settings.prosa_max_question_chars:
        raise SetupError(f"A question has 1 to {settings.prosa_max_question_chars} characters.")
    # The table's numbers are written as the answer's are.
    printer = None if as_json or as_csv else AnswerPrinter(detect_language(message, settings.prosa_lang))
    setup_errors: list[SetupError] = []

    with Progress(settings.prosa_lang) as progress, open_application(settings, db or (), demo) as application:

        def show(event: Event) -> None:
            # When the cause is in the set-up, the one line that names it is all that is printed.
            if not setup_errors:
                progress.show(event)
                if printer:
                    printer.show(event)

        _read_catalogs_meanwhile(application, database)
        _check_setup(application, database, progress)
        outcome = application.chat.ask(
            message, OWNER, show, database=database, channel="cli", on_setup_error=setup_errors.append
        )
        if setup_errors:
            raise setup_errors[0]
        if as_json:
            sys.stdout.buffer.write(outcome.model_dump_json().encode() + b"\n")
        if as_csv and not isinstance(outcome, Failure):
            _print_csv(application, outcome, progress)
    if isinstance(outcome, Failure) or not outcome.results:
        raise typer.Exit(1)


def _read_catalogs_meanwhile(application: "Application", database: str | None) -> None:
    """The server lists its tables while the chat is being imported. A failure comes up again in the turn."""
    import threading
    from contextlib import suppress

    from prosa.core.caller import OWNER

    def read(name: str) -> None:
        with suppress(Exception):
            application.sources.get(name).knowledge(OWNER)

    for name in [database] if database else application.sources.names:
        threading.Thread(target=read, args=[name], daemon=True).start()


def _check_setup(application: "Application", database: str | None, progress: "Progress") -> None:
    from prosa.language.folding import name_meant

    if database and not name_meant(database, names := application.sources.names):
        raise SetupError(f"There is no database called {database}. Choose one of: {', '.join(names)}.")
    for warning in application.check_setup():
        progress.notify(warning, "yellow")


def _print_csv(application: "Application", answer: "Answer", progress: "Progress") -> None:
    import shutil
    import tempfile

    from prosa.core.caller import OWNER
    from prosa.core.errors import ToolError
    from prosa.core.messages.failures import TOOL_ERRORS
    from prosa.presentation.exports import write_csv

    language = application.settings.prosa_lang
    progress.notify(answer.text)
    # Spooled, so that a query that fails half-way leaves no cut file behind.
    with tempfile.TemporaryFile() as spool:
        for result in answer.results:
            if spool.tell():
                spool.write(b"\r\n")
            source = application.sources.get(result.database)
            try:
                write_csv(source.export(result.sql, OWNER) if result.truncated else [result], spool, language)
            except ToolError as error:
                sys.exit(f"prosa: {TOOL_ERRORS[error.kind].say(language)} {error.detail}")
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout.buffer)
