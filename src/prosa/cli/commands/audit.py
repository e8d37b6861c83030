"""`prosa audit`."""

import json
from contextlib import closing
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from prosa.store.audit import AuditLine


def register(app: typer.Typer) -> None:
    @app.command()
    def audit(
        user: Annotated[str | None, typer.Option(help="Only this user's lines.")] = None,
        since: Annotated[datetime | None, typer.Option(help="Only from this local date or time on.")] = None,
        last: Annotated[int | None, typer.Option(min=1, max=2**31, help="Only the latest lines.")] = None,
        as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    ) -> None:
        """Print who asked what, the SQL, the row count and the outcome, oldest first."""
        from prosa.core.settings import Settings
        from prosa.store import open_store

        with closing(open_store(Settings.load())) as store:
            for line in store.audit.lines(user=user, since=since and since.astimezone(), last=last):
                typer.echo(
                    json.dumps(asdict(line), default=datetime.isoformat) if as_json else _as_text(line)
                )


def _as_text(line: "AuditLine") -> str:
    facts = [
        line.at.astimezone().isoformat(" ", "seconds"),
        f"{line.user} as {line.role}" if line.role else line.user,
        line.channel,
        line.database,
        line.outcome,
        None if line.row_count is None else f"rows: {line.row_count}",
    ]
    details = [
        f"  {label}: {text}" for label, text in (("question", line.question), ("sql", line.sql)) if text
    ]
    return "\n".join(_escaped(text) for text in ["  ".join(filter(None, facts)), *details])


def _escaped(text: str) -> str:
    """Users write this text: it must neither pass for another line nor drive the terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
