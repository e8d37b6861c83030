"""What every kind of comparison is made from, and what it makes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from prosa.core.messages import Language, Sentence
from prosa.core.messages.direct import OPERATORS
from prosa.direct.outcomes import Reading
from prosa.direct.paraphrase import paraphrase
from prosa.direct.wording import Wording
from prosa.language.calendar import Period
from prosa.semantic.comparisons import (
    Change,
    Comparison,
    compile_comparison,
    is_one_figure,
    is_series,
    series_sql,
)
from prosa.semantic.compiler import compile_query
from prosa.semantic.logic import LogicalQuery


@dataclass(frozen=True, slots=True)
class Compared:
    reading: Reading
    """With the comparison's SQL and paraphrase."""
    again: Callable[[Reading], "Compared | None"]
    """The same comparison, of what a follow-up makes of the reading."""
    plain: str = ""
    """What the engine read of the question. Empty if it was about the last answer."""
    goes_on: bool = False
    """Whether `plain` leans on the questions before it."""
    remark: str = ""
    periods: tuple[Period, Period] | None = None
    """Those of a change, as they were asked for."""
    why: Change | None = None
    """The change to explain, in place of running the SQL."""


@dataclass(frozen=True, slots=True)
class Reader:
    read: Callable[[str], Reading | None]
    today: date
    language: Language

    def figure(self, question: str) -> Reading | None:
        reading = self.read(question)
        return reading if reading and is_one_figure(reading.query) else None


def with_empty_periods(reading: Reading) -> Reading:
    if not is_series(reading.query):
        return reading
    return replace(reading, sql=series_sql(reading.query, reading.schema, names_of(reading)))


def as_comparison(reading: Reading, comparison: Comparison, names: list[str], said: str) -> Reading:
    return replace(reading, sql=compile_comparison(comparison, reading.schema, names), paraphrase=said)


def with_query(reading: Reading, query: LogicalQuery) -> Reading:
    if query == reading.query:
        return reading
    wording = Wording(reading.schema, reading.language)
    sql = compile_query(query, reading.schema, wording.column_names(query))
    return replace(reading, query=query, sql=sql, paraphrase=paraphrase(query, reading.schema, wording))


def names_of(reading: Reading, *more: Sentence) -> list[str]:
    own = Wording(reading.schema, reading.language).column_names(reading.query)
    return [*own, *(name.say(reading.language) for name in more)]


def in_words(period: Period, language: Language) -> str:
    assert period.end
    return OPERATORS["between"].say(language).format(period.start, period.end - timedelta(days=1))
