"""What the columns and rows of a result are for: measures, names, periods and totals."""

import math
import re
from typing import Any

from prosa.core.results import Result, Row
from prosa.language.folding import words
from prosa.language.word_lists import listed
from prosa.semantic.roles import MOMENT_TYPES, NUMBER_TYPES, is_key, is_period

_PERIOD_NUMBER = re.compile(r"([0-5]?\d|(1[5-9]|20)\d\d([01]\d)?)(\.0)?")
_PERIOD_TEXT = re.compile(r"\d{4}([-/](\d\d|[QTW]\d\d?)(-\d\d)?)?|\d\d/(\d\d/)?\d{4}")
_TOTAL = re.compile(r"(?i)\W*(grand |sub)?tota(l|is|ls)([ _]geral)?\W*")
_SUBTOTALS = re.compile(r"(?i)\b(rollup|cube|grouping\s+sets)\s*\(")


class Shape:
    """Columns are given by position."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self.rows = [row for row in result.rows if not self._is_total(row)] or result.rows
        """Without totals and subtotals."""
        self.columns = [tuple(row[index] for row in self.rows) for index in range(len(result.columns))]
        places = range(len(result.columns))
        self.periods = [index for index in places if self._is_time_axis(index)]
        self.measures = [index for index in places if index not in self.periods and self._is_measure(index)]
        self.labels = [index for index in places if index not in self.measures and self._is_scalar(index)]
        self.names = [index for index in self.labels if not is_key(result.columns[index])] or self.labels
        """A key names a row only when nothing better does."""

    @property
    def main(self) -> int | None:
        """The measure that the rows are ranked by, else the last one."""
        return next(
            (index for index in self.measures if self.descends(index)), next(reversed(self.measures), None)
        )

    def numbers(self, index: int) -> list[float]:
        return [float(value) for value in self.columns[index] if value is not None]

    def distinct(self, index: int) -> int:
        return len(set(self.columns[index]))

    def descends(self, index: int) -> bool:
        return self.numbers(index) == sorted(self.numbers(index), reverse=True)

    def is_total_column(self, index: int) -> bool:
        return bool(_TOTAL.fullmatch(self._result.columns[index].name))

    def unit(self, index: int) -> str:
        """Empty where nothing tells."""
        column = self._result.columns[index]
        is_share = "%" in column.name or not listed("percentages").isdisjoint(words(column.name))
        return (column.format or "").replace("integer", "") or ("%" if is_share else "")

    def _is_total(self, row: Row) -> bool:
        if any(isinstance(value, str) and _TOTAL.fullmatch(value) for value in row[:2]):
            return True
        named = (
            value
            for value, c in zip(row, self._result.columns, strict=True)
            if c.type not in NUMBER_TYPES or is_period(c)
        )
        return None in row and None in named and bool(_SUBTOTALS.search(self._result.sql))

    def _is_scalar(self, index: int) -> bool:
        return not any(isinstance(value, list | dict) for value in self.columns[index])

    def _is_time_axis(self, index: int) -> bool:
        column = self._result.columns[index]
        texts = (str(value) for value in self.columns[index] if value is not None)
        if column.type in MOMENT_TYPES:
            return True
        if column.type in NUMBER_TYPES:
            return is_period(column) and not column.format and all(map(_PERIOD_NUMBER.fullmatch, texts))
        return (
            not is_key(column) and _has_any(self.columns[index]) and all(map(_PERIOD_TEXT.fullmatch, texts))
        )

    def _is_measure(self, index: int) -> bool:
        column = self._result.columns[index]
        if column.type not in NUMBER_TYPES or (is_key(column) and not column.format):
            return False
        return _has_any(self.columns[index]) and all(map(math.isfinite, self.numbers(index)))


def _has_any(values: tuple[Any, ...]) -> bool:
    return any(value is not None for value in values)
