"""What the writer is told about a result: its rows, and the figures that it must not work out itself."""

from collections.abc import Iterator
from decimal import MAX_PREC, Decimal, localcontext
from itertools import pairwise
from typing import Any

from prosa.catalog.model import Catalog
from prosa.core.results import Result, Row
from prosa.core.text import shorten
from prosa.presentation.formats import period_order, round_for_reading
from prosa.presentation.shape import Shape
from prosa.query.digest import MAX_CELL_CHARS, MAX_COLUMNS, brief_row, compact_json, digest
from prosa.semantic.additivity import additive_columns, is_cut_by_limit

Facts = dict[str, Any]
"""JSON. A key that ends in `_pct` holds per cent."""

_WHOLE_TOKENS = 800
_SAMPLE_TOKENS = 120
_NAMING_COLUMNS = 3
_MEASURES = 3
_ROWS_WITH_SHARES = 6


def summary(result: Result, catalog: Catalog | None = None) -> Facts:
    told = digest(result, _WHOLE_TOKENS)
    if "first_rows" in told:
        told = digest(result, _SAMPLE_TOKENS)
    extras = {
        "formats": {column.name: column.format for column in result.columns if column.format},
        "facts": facts_of(result, catalog),
        "warnings": [warning.message for warning in result.warnings],
    }
    return told | {name: part for name, part in extras.items() if part}


def facts_of(result: Result, catalog: Catalog | None = None) -> Facts:
    """By column. A result that was cut has none, since the rows left out could change each."""
    if result.truncated or not result.rows:
        return {}
    shape = Shape(result)
    measures = [index for index in shape.measures if index < MAX_COLUMNS]
    if len(shape.rows) == 1:
        return _side_by_side(result, shape.rows[0], measures)
    additive = additive_columns(result, catalog, over_time=bool(shape.periods))
    is_part = is_cut_by_limit(result)
    chosen = sorted(measures, key=lambda index: index != shape.main)[:_MEASURES]
    return {
        result.columns[index].name: _Measure(shape, index).facts(index in additive, is_part)
        for index in chosen
    }


def labels_of(result: Result) -> Iterator[str]:
    """What names each row, in order."""
    names = Shape(result).labels[:_NAMING_COLUMNS]
    for row in result.rows if names else ():
        yield compact_json(brief_row([row[index] for index in names]))[1:-1]


class _Measure:
    def __init__(self, shape: Shape, index: int) -> None:
        self._shape, self._index = shape, index
        self._rows = [row for row in shape.rows if row[index] is not None]

    def facts(self, adds_up: bool, is_part: bool) -> Facts:
        ranked = sorted(self._rows, key=self._value, reverse=True)
        facts: Facts = {"highest": self._named(ranked[0]), "lowest": self._named(ranked[-1])}
        if adds_up:
            facts |= self._of_the_whole(ranked, is_part)
        if self._is_one_series():
            return facts | self._over_time()
        if len(ranked) == 2:
            facts["highest_over_lowest"] = _change(self._value(ranked[1]), self._value(ranked[0]))
        return facts

    def _of_the_whole(self, ranked: list[Row], is_part: bool) -> Facts:
        with localcontext(prec=MAX_PREC):
            total = sum(map(self._value, ranked), Decimal(0))
        if is_part:
            return {"sum_of_only_these_rows": _text(total)}
        facts: Facts = {"sum": _text(total), "mean_of_rows": _text(round_for_reading(total / len(ranked)))}
        if total > 0 and self._value(ranked[-1]) >= 0:
            named = ranked if len(ranked) <= _ROWS_WITH_SHARES else ranked[:1]
            facts["share_pct"] = [[*self._name(row), _per_cent(self._value(row), total)] for row in named]
        return facts

    def _is_one_series(self) -> bool:
        """One row for each period, and no other label that changes."""
        shape = self._shape
        others = (index for index in shape.labels if index not in shape.periods)
        moments = {tuple(row[index] for index in shape.periods) for row in self._rows}
        return (
            1 < len(moments) == len(self._rows)
            and all(None not in moment for moment in moments)
            and all(shape.distinct(index) == 1 for index in others)
        )

    def _over_time(self) -> Facts:
        # The year comes before the month, whichever column is first.
        periods = sorted(self._shape.periods, key=lambda i: period_order(self._rows[0][i]), reverse=True)
        dated = sorted(self._rows, key=lambda row: [period_order(row[index]) for index in periods])
        facts = {"first_to_last": self._step(dated[0], dated[-1])}
        steps = sorted(pairwise(dated), key=lambda step: self._value(step[1]) - self._value(step[0]))
        if len(steps) > 1:
            if self._value(steps[-1][1]) > self._value(steps[-1][0]):
                facts["largest_rise"] = self._step(*steps[-1])
            if self._value(steps[0][1]) < self._value(steps[0][0]):
                facts["largest_fall"] = self._step(*steps[0])
        return facts

    def _step(self, before: Row, after: Row) -> Facts:
        ends = {"from": self._named(before), "to": self._named(after)}
        return ends | _change(self._value(before), self._value(after))

    def _value(self, row: Row) -> Decimal:
        return Decimal(str(row[self._index]))

    def _name(self, row: Row) -> Row:
        return brief_row([row[index] for index in self._shape.names[:_NAMING_COLUMNS]])

    def _named(self, row: Row) -> Row:
        return [*self._name(row), *brief_row([row[self._index]])]


def _side_by_side(result: Result, row: Row, measures: list[int]) -> Facts:
    """Two figures of one thing, as `total_2025` and `total_2026` are."""
    if len(measures) != 2:
        return {}
    first, second = (result.columns[index].name for index in measures)
    before, after = (Decimal(str(row[index])) for index in measures)
    is_one_thing = (
        period_order(first) and period_order(second) and period_order(first) != period_order(second)
    )
    if not is_one_thing:
        return {}
    if period_order(first) > period_order(second):
        first, second, before, after = second, first, after, before
    return {f"{first} to {second}": _change(before, after)}


def _change(before: Decimal, after: Decimal) -> Facts:
    """Per cent of nothing, or of a loss, would mislead."""
    return {"change": _text(after - before)} | (
        {"change_pct": _per_cent(after - before, before)} if before > 0 else {}
    )


def _per_cent(part: Decimal, whole: Decimal) -> str:
    return _text(round_for_reading(100 * part / whole))


def _text(number: Decimal) -> str:
    return shorten(f"{number:f}", MAX_CELL_CHARS)
