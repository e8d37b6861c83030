"""The chart that fits a result, chosen from its shape. No model has a say."""

import math
import re
from typing import Any

from prosa.core.results import Result
from prosa.events import Chart
from prosa.presentation.formats import period_order
from prosa.semantic.roles import MOMENT_TYPES, NUMBER_TYPES, is_key, is_period

_MAX_BARS = 40
_MAX_SERIES = 8
_MAX_NUMBERS = 4
_MIN_LINE_POINTS = 3
# On one axis, a measure this many times smaller than another is a flat line.
_MAX_SCALE_RATIO = 10
_PERIOD_NUMBER = re.compile(r"([0-5]?\d|(1[5-9]|20)\d\d([01]\d)?)(\.0)?")
_PERIOD_TEXT = re.compile(r"\d{4}([-/](\d\d|[QTW]\d\d?)(-\d\d)?)?|\d\d/(\d\d/)?\d{4}")


def choose_chart(result: Result) -> Chart:
    """The axes are filled in whenever something can be drawn, so that a user may still ask for it."""
    if not result.rows:
        return Chart()
    columns = list(zip(*result.rows, strict=True))
    periods = [index for index, values in enumerate(columns) if _is_time_axis(result, index, values)]
    measures = [i for i, values in enumerate(columns) if i not in periods and _is_measure(result, i, values)]
    if not measures:
        return Chart()
    labels = [i for i, values in enumerate(columns) if i not in measures and _is_scalar(values)]
    # A key names a row only when nothing better does.
    names = [index for index in labels if not is_key(result.columns[index])] or labels
    if len(result.rows) == 1:
        fits = len(measures) <= _MAX_NUMBERS and len(columns) - len(measures) <= 1
        return Chart(kind="number" if fits else "none", x=names[0] if names else None, y=measures)
    if not labels and len(measures) > 1:
        names = [measures.pop(0)]  # a count for each value of a number
    keys = [index for index in labels if index not in names]
    if not (axes := _axes(columns, names, periods) or _axes(columns, names + keys, periods)):
        return Chart()
    x, series = axes
    y = measures[-1:] if series is not None else _on_one_scale(columns, measures)
    chart = Chart(x=x, y=y, series=series)
    points = len(set(columns[x]))
    if result.truncated or x in keys or _lists_records(result, x):
        return chart
    if x in periods and points >= _MIN_LINE_POINTS and not _is_ranking(columns[x], columns[y[0]]):
        chart.kind = "line"
    elif len(result.rows) <= _MAX_BARS:
        chart.kind = "bar"
    return chart


def _is_scalar(values: tuple[Any, ...]) -> bool:
    return not any(isinstance(value, list | dict) for value in values)


def _is_time_axis(result: Result, index: int, values: tuple[Any, ...]) -> bool:
    column = result.columns[index]
    texts = [str(value) for value in values if value is not None]
    if column.type in MOMENT_TYPES:
        return True
    if column.type in NUMBER_TYPES:
        return is_period(column) and all(_PERIOD_NUMBER.fullmatch(text) for text in texts)
    return not is_key(column) and bool(texts) and all(_PERIOD_TEXT.fullmatch(text) for text in texts)


def _is_measure(result: Result, index: int, values: tuple[Any, ...]) -> bool:
    column = result.columns[index]
    if column.type not in NUMBER_TYPES or is_key(column):
        return False
    numbers = [float(value) for value in values if value is not None]
    return bool(numbers) and all(map(math.isfinite, numbers))


def _axes(
    columns: list[tuple[Any, ...]], labels: list[int], periods: list[int]
) -> tuple[int, int | None] | None:
    """The label, or label and series, that tells every row apart: marks must never pile up."""
    count = len(columns[0])
    labels = [index for index in labels if len(set(columns[index])) > 1]
    named_first = sorted(labels, key=lambda index: index in periods)
    for x in named_first:
        if len(set(columns[x])) == count:
            return x, None
    pairs = [
        (x, series)
        for x in labels[:3]
        for series in labels[:3]
        if len(set(columns[series])) <= _MAX_SERIES
        and len(set(zip(columns[x], columns[series], strict=True))) == count
    ]
    timelines = [index for index in periods if len(set(columns[index])) >= _MIN_LINE_POINTS]
    return min(pairs, key=lambda pair: (pair[0] not in timelines, len(set(columns[pair[1]]))), default=None)


def _on_one_scale(columns: list[tuple[Any, ...]], measures: list[int]) -> list[int]:
    """The measure that the rows are ranked by, else the last one, and those of a like size."""
    main = next((index for index in measures if _descends(columns[index])), measures[-1])
    size = {index: max(abs(float(value or 0)) for value in columns[index]) for index in measures}
    alike = [
        index
        for index in measures
        if index != main and size[main] / _MAX_SCALE_RATIO < size[index] < size[main] * _MAX_SCALE_RATIO
    ]
    return [main, *alike][:_MAX_NUMBERS]


def _descends(values: tuple[Any, ...]) -> bool:
    numbers = [float(value) for value in values if value is not None]
    return numbers == sorted(numbers, reverse=True)


def _is_ranking(periods: tuple[Any, ...], measure: tuple[Any, ...]) -> bool:
    """The best months, say: a line would hide the order and invent the months between them."""
    known = [period_order(period) for period in periods if period is not None]
    return _descends(measure) and known != sorted(known)


def _lists_records(result: Result, x: int) -> bool:
    """Several keys mean a table's own rows, not a summary of them."""
    return sum(is_key(column) for index, column in enumerate(result.columns) if index != x) > 1
