"""`prosa audit`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from prosa.core.errors import ErrorKind
from prosa.core.text import one_line, shorten

if TYPE_CHECKING:
    from prosa.store.audit import AuditLine

_OUTCOMES = ("ok", "failed", "cancelled", *ErrorKind)
_COMMONEST = 10


def register(app: typer.Typer) -> None:
    @app.command()
    def audit(
        user: Annotated[str | None, typer.Option(help="Only this user's lines.")] = None,
        since: Annotated[datetime | None, typer.Option(help="Only from this local date or time on.")] = None,
        last: Annotated[int | None, typer.Option(min=1, max=2**31, help="Only the latest lines.")] = None,
        outcome: Annotated[
            str | None, typer.Option(help="Only this outcome, such as failed or no_answer.")
        ] = None,
        summary: Annotated[
            bool, typer.Option("--summary", help="Count the lines instead of listing them.")
        ] = False,
        as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    ) -> None:
        """Print who asked what, the SQL, the row count and the outcome, oldest first."""
        from prosa.core.settings import Settings
        from prosa.store import open_store

        if outcome is not None and outcome not in _OUTCOMES:
            raise typer.BadParameter(f"It is one of: {', '.join(_OUTCOMES)}.", param_hint="--outcome")
        with closing(open_store(Settings.load())) as store:
            lines = store.audit.lines(
                user=user, since=since and since.astimezone(), outcome=outcome, last=last
            )
            if summary:
                counts = _summarise(lines)
                typer.echo(json.dumps(counts) if as_json else "\n".join(_summary_lines(counts)))
                return
            for line in lines:
                typer.echo(
                    json.dumps(asdict(line), default=datetime.isoformat) if as_json else _as_text(line)
                )


def _summarise(lines: Iterable["AuditLine"]) -> dict[str, dict[str, int]]:
    """Each count has the commonest first."""
    from prosa.language.sameness import question_key

    counts = {name: Counter[str]() for name in ("outcome", "user", "database", "channel")}
    unanswered, wordings = Counter[str](), dict[str, str]()
    for line in lines:
        for name, count in counts.items():
            count[getattr(line, name) or "(none)"] += 1
        if line.question and line.outcome in ("no_answer", "failed"):
            unanswered[wordings.setdefault(question_key(line.question), line.question)] += 1
    ranked = {name: dict(count.most_common()) for name, count in counts.items()}
    return ranked | {"unanswered": dict(unanswered.most_common(_COMMONEST))}


def _summary_lines(counts: dict[str, dict[str, int]]) -> Iterator[str]:
    total = sum(counts["outcome"].values())
    yield f"Lines: {total}"
    for name, count in counts.items():
        if count:
            yield "\nMost often unanswered" if name == "unanswered" else f"\nBy {name}"
        for value, times in count.items():
            yield f"{times:>7}  {times / total:>4.0%}  {_escaped(shorten(one_line(value), 120))}"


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
