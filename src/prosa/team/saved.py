"""Running a query that was saved earlier: on today's calendar, and as whoever asks now."""

from dataclasses import dataclass
from datetime import date, datetime

from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ToolError
from prosa.core.messages import Language, team
from prosa.core.results import QueryWarning, Result
from prosa.postgres.parsing import parse_statement
from prosa.presentation.formats import format_value
from prosa.query.source import Source
from prosa.team.templates import Filled, Template, template_of


@dataclass(frozen=True, slots=True)
class SavedQuery:
    question: str
    database: str
    sql: str
    saved_at: datetime | None
    """When its relative dates were worked out. Unknown for the notes'."""

    def template(self, now: datetime, language: Language) -> Template:
        """`now` is in the database's zone. Raises `ToolError`."""
        return template_of(self.question, self.sql, self._day(now), language)

    def as_of(self, now: datetime, language: Language) -> Filled:
        """For its own question: "last month" moves, where its SQL lets it."""
        return self.template(now, language).fill(self.question, now.date()) or Filled(self.sql)

    def dress(self, result: Result, filled: Filled, now: datetime, language: Language) -> None:
        """Take outdated words off its columns, and warn of dates that stayed behind."""
        for column in result.columns:
            column.name = filled.heading(column.name)
        template, day = self.template(now, language), self._day(now)
        left_behind = not template.fill(self.question, now.date())
        if day and day != now.date() and (left_behind or not template.dates_hold):
            message = team.FIXED_DATES.say(language, day=format_value(day.isoformat(), "date", language))
            result.warnings.append(QueryWarning(kind="fixed_dates", message=message))

    def _day(self, now: datetime) -> date | None:
        return self.saved_at and self.saved_at.astimezone(now.tzinfo).date()


def may_run(source: Source, sql: str, caller: Caller, cancellation: Cancellation) -> bool:
    """PostgreSQL checks every name and right before it reads a row, and here it reads none."""
    try:
        list(
            source.export(f"SELECT 1 FROM ({parse_statement(sql).body}\n) AS q LIMIT 0", caller, cancellation)
        )
    except ToolError:
        return False
    return True


def found_nothing(result: Result) -> bool:
    """No row, or the one row of zeros and NULLs that totals over nothing give."""
    return all(value is None or not str(value).strip("0.") for row in result.rows for value in row)


def now_at(source: Source) -> datetime:
    return datetime.now(source.database.zone)
