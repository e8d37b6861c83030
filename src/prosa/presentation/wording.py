"""Rows put into words by code, where no model may or need see them."""

import re
from collections.abc import Sequence
from decimal import Decimal

from prosa.core.messages import Language
from prosa.core.messages import results as says
from prosa.core.results import Result, Row
from prosa.core.text import one_line, shorten
from prosa.presentation.changes import compared_periods, is_explanation, word_comparison
from prosa.presentation.formats import format_figure, format_value, heading, period_order
from prosa.presentation.shape import Shape
from prosa.semantic.roles import is_key

_ROWS_NAMED = 5
_RUNNERS_UP = 2
_COLUMNS_NAMED = 4
_COLUMNS_OF_ONE_ROW = 8
_CELL_CHARS = 80
# What PostgreSQL calls a figure that was given no name.
_UNNAMED = ("?column?", "sum", "count", "avg", "min", "max", "round", "coalesce")
_SORTED_BY = re.compile(r"(?is).*\bORDER\s+BY\s+((?:[^,()]|\((?:[^()]|\([^()]*\))*\))+)")


def word_results(results: Sequence[Result], language: Language) -> str:
    return "\n\n".join(_Words(result, language).text() for result in results)


def title_of(result: Result, language: Language) -> str:
    shape = Shape(result)
    measures, labels = (
        [heading(result.columns[i]) for i in places[:3]] for places in (shape.measures, shape.names)
    )
    if periods := compared_periods(result, language):
        measures, labels = [periods], [] if is_explanation(result) else labels
    if measures and labels:
        text = says.BY.say(language, measures=_listing(measures, language), labels=_listing(labels, language))
    else:
        text = _listing(measures or labels, language)
    first, *rest = text.split(" ")
    keeps_capitals = periods and language == "en"  # of months
    return text if keeps_capitals else " ".join([first, *map(_in_a_sentence, rest)])


class _Words:
    def __init__(self, result: Result, language: Language) -> None:
        self._result, self._language = result, language
        self._shape = Shape(result)

    def text(self) -> str:
        result, language, shape = self._result, self._language, self._shape
        count = format_value(len(result.rows), "integer", language)
        if result.truncated:
            return says.CUT.say(language, count=count)
        if not result.rows:
            return says.NOTHING.say(language)
        if compared := word_comparison(result, language):
            return compared
        if len(result.rows) == 1:
            return self._only_row()
        if shape.main is not None and len(shape.names) == 1 and (telling := self._of_figures(shape.main)):
            return telling
        if not 0 < len(result.columns) <= _COLUMNS_NAMED:
            return says.IN_TABLE.say(language, count=count)
        whole = len(result.rows) <= _ROWS_NAMED
        rows = "; ".join(map(self._in_brief, result.rows[: _ROWS_NAMED if whole else 3]))
        return (says.FEW if whole else says.MANY).say(language, count=count, rows=rows)

    def _only_row(self) -> str:
        [row], columns = self._result.rows, self._result.columns
        if len(columns) == 1 and columns[0].name in _UNNAMED:
            return f"{says.RESULT.say(self._language)}: {self._cell(row, 0)}."
        named = [f"{heading(column)}: {self._cell(row, index)}" for index, column in enumerate(columns)]
        return (
            "; ".join(named[:_COLUMNS_OF_ONE_ROW] + (["…"] if len(named) > _COLUMNS_OF_ONE_ROW else [])) + "."
        )

    def _of_figures(self, main: int) -> str:
        """A ranking or a course of time. Empty for anything else."""
        shape, language, [label] = self._shape, self._language, self._shape.names
        rows = [row for row in shape.rows if row[main] is not None]
        numbers = [Decimal(str(row[main])) for row in rows]
        measure = heading(self._result.columns[main])
        if len(set(numbers)) < 2:
            return ""
        key = _SORTED_BY.match(self._result.sql)
        descending = bool(key and re.search(r"(?i)\bdesc\b", key[1]))
        is_ranking = key and numbers == sorted(numbers, reverse=descending) and numbers[0] != numbers[1]
        if is_ranking and (descending or label not in shape.periods):
            first = (says.HIGHEST if descending else says.LOWEST).say(
                language,
                measure=_in_a_sentence(measure),
                name=self._cell(rows[0], label),
                value=self._cell(rows[0], main),
            )
            others = [
                f"{self._cell(row, label)} ({self._cell(row, main)})" for row in rows[1 : 1 + _RUNNERS_UP]
            ]
            return f"{first} {says.NEXT.say(language, others=_listing(others, language))}"
        if label not in shape.periods or any(row[label] is None for row in rows):
            return ""
        dated = sorted(rows, key=lambda row: period_order(row[label]))
        ends = {"first": dated[0], "last": dated[-1]}
        ends |= {"high": rows[numbers.index(max(numbers))], "low": rows[numbers.index(min(numbers))]}
        first, last, high, low = (self._cell(row, main) for row in ends.values())
        start, end, high_at, low_at = (self._cell(row, label) for row in ends.values())
        course = says.OVER_TIME.say(language, measure=measure, first=first, start=start, last=last, end=end)
        peak = says.PEAK.say(language, high=high, high_at=high_at, low=low, low_at=low_at)
        return f"{course} {peak}" if len(rows) > 2 else course

    def _in_brief(self, row: Row) -> str:
        """What names the row, then its figures."""
        places = range(len(row))
        figures = [self._cell(row, index) for index in self._shape.measures]
        names = [self._cell(row, index) for index in places if index not in self._shape.measures]
        first, *rest = [", ".join(names), *figures] if names and figures else names or figures
        # A comma between numbers would be read as part of one.
        return f"{first} ({' · '.join(rest)})" if rest else first

    def _cell(self, row: Row, index: int) -> str:
        column = self._result.columns[index]
        text = one_line(format_figure(row[index], column, self._language, self._result.sql))
        is_number = index in self._shape.measures or is_key(column)
        return (text if is_number else shorten(text, _CELL_CHARS)) or says.NO_VALUE.say(self._language)


def _listing(parts: list[str], language: Language) -> str:
    return says.AND.say(language).join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _in_a_sentence(name: str) -> str:
    return name if name[:2].isupper() else name[:1].lower() + name[1:]
