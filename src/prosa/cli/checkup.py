"""The checks of `prosa doctor`. Each yields its findings, or raises `SetupError`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from prosa.application import Application
from prosa.catalog.model import Catalog
from prosa.catalog.notes.files import notes_path
from prosa.catalog.notes.grants import limited_grants
from prosa.cli.trial_question import Finding, try_model
from prosa.core.caller import OWNER
from prosa.core.errors import SetupError
from prosa.postgres.privileges import policy_to_read_all, read_only_role_advice
from prosa.query.source import Source
from prosa.team.mail import MailServer


def examine(application: Application) -> Iterator[Finding]:
    checks: list[Callable[[], Iterator[Finding]]] = [
        partial(_check_store, application),
        *(
            partial(_check_database, source, application.settings.prosa_notes)
            for source in application.sources
        ),
        partial(_check_mail, application),
        partial(_check_model, application),
    ]
    for check in checks:
        try:
            yield from check()
        except SetupError as error:
            yield "error", str(error)


def _check_store(application: Application) -> Iterator[Finding]:
    settings = application.settings
    yield (
        "ok",
        f"Settings are valid. Language {settings.prosa_lang}; support.log is in {settings.prosa_home}.",
    )
    application.store.memory.read(OWNER.user)
    place = "PROSA_STATE_URL" if settings.prosa_state_url else "SQLite, in PROSA_HOME"
    yield "ok", f"The store opens ({place})."


def _check_database(source: Source, notes: Path | None) -> Iterator[Finding]:
    database = source.database
    database.check_connection()
    knowledge = source.knowledge(OWNER)
    tables = knowledge.catalog.tables
    [[version]] = database.fetch("SELECT split_part(current_setting('server_version'), ' ', 1)")
    yield "ok", f"{source.name}: PostgreSQL {version}, {len(tables)} tables, time zone {database.zone}."
    if not tables:
        yield "warning", f"{source.name}: the login can read no table. Grant it SELECT on those to ask about."
    if notes:
        path = notes_path(notes, source.name)
        if path.exists():
            yield "ok", f"{source.name}: notes from {path}."
        else:
            yield (
                "warning",
                f"There is no {path}. If it once hid or filtered anything, its last copy still holds.",
            )
    for problem in knowledge.problems:
        yield "warning", f"{source.name}: {problem}"
    yield from (("warning", f"{source.name}: {text}") for text in _out_of_sight(source, knowledge.catalog))
    if statements := read_only_role_advice(
        database, (schema for schema, _ in tables), limited_grants(knowledge.catalog)
    ):
        advice = f"{source.name}: the login can write. Prosa never does, but a read-only role is safer:"
        yield "warning", "\n    ".join([advice, *statements])


def _out_of_sight(source: Source, catalog: Catalog) -> Iterator[str]:
    if catalog.untrusted:
        names = ", ".join(sorted(map(".".join, catalog.untrusted)))
        yield f"these reach what is hidden, and are hidden too until the notes say `trusted: true`: {names}"
    secured = [
        table.stored for table in catalog.tables.values() if table.row_secured and table.kind == "table"
    ]
    if closed := [table.sql_name for table in secured if table.without_policy]:
        [[login]] = source.database.fetch("SELECT quote_ident(current_user)")
        cause = (
            "row security shows the login no row of some tables, so they are refused. As their owner, run:"
        )
        yield "\n    ".join([cause, *(policy_to_read_all(table, login) for table in closed)])
    if partial_tables := [table.short_name for table in secured if not table.without_policy]:
        yield f"figures count only the rows that policies show the login, in: {', '.join(partial_tables)}"


def _check_mail(application: Application) -> Iterator[Finding]:
    if server := MailServer.of(application.settings):
        server.check()
        yield "ok", f"The mail server answers. Reports go out from {server.sender}."


def _check_model(application: Application) -> Iterator[Finding]:
    if not application.settings.llm_model:
        yield "ok", "No model: only simple questions are answered. Set LLM_MODEL and its key for the rest."
        return
    yield from try_model(application)
