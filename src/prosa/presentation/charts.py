"""The chart that fits a result, chosen from its shape or by the user. No model has a say."""

import math
import re
from typing import get_args

from prosa.core.results import Result
from prosa.events import Chart, ChartKind
from prosa.language.folding import words
from prosa.language.lexicon import keywords
from prosa.presentation.changes import is_change
from prosa.presentation.formats import period_order
from prosa.presentation.shape import Shape
from prosa.semantic.roles import adds_up, is_key

_MAX_BARS = 40
_MAX_SERIES = 8
_MAX_SLICES = 12
_MAX_HEAT_MAP_SIDE = 60
_MAX_NUMBERS = 4
_MIN_LINE_POINTS = 3
_MIN_PIVOT_COLUMNS = 3
# On one axis, a measure this many times smaller than another is a flat line.
_MAX_SCALE_RATIO = 10
_EFFECT = re.compile(r"(?i)efeito|effect")
_COHORT = re.compile(r"(?i)coorte|cohort|safra")


def choose_chart(result: Result) -> Chart:
    """The axes are filled in whenever something can be drawn, so that a user may still ask for it."""
    shape = Shape(result)
    if not shape.measures:
        return Chart()
    if len(result.rows) == 1:
        fits = len(shape.measures) <= _MAX_NUMBERS and len(result.columns) - len(shape.measures) <= 1
        return Chart(kind="number" if fits else "none", x=next(iter(shape.names), None), y=shape.measures)
    chart = _steps(result, shape) or _grid(result, shape) or _plot(result, shape)
    return chart.model_copy(update={"kind": "none"}) if result.truncated else chart


def as_kind(result: Result, chart: Chart, kind: ChartKind) -> Chart | None:
    """The same columns as another kind of chart, or else others that suit it. None if there are none."""
    shape = Shape(result)
    tries = [chart, chart.model_copy(update={"y": chart.y[:1]})]
    if kind == "scatter" and len(shape.measures) > 1:
        tries.append(Chart(x=shape.measures[0], y=shape.measures[1:2]))
    charts = (one.model_copy(update={"kind": kind}) for one in tries)
    return next((one for one in charts if _fits(one, result, shape)), None)


def kinds_for(result: Result, chart: Chart) -> list[ChartKind]:
    return [kind for kind in get_args(ChartKind) if as_kind(result, chart, kind)]


def fits(chart: Chart, result: Result) -> bool:
    """Whether it can be drawn, and would not mislead."""
    return _fits(chart, result, Shape(result))


def _fits(chart: Chart, result: Result, shape: Shape) -> bool:
    used = [place for place in (chart.x, chart.series, *chart.y) if place is not None]
    if len(set(used)) < len(used) or not set(used) <= {*shape.labels, *shape.measures}:
        return False
    if chart.kind == "none":
        return True
    if (
        not chart.y
        or not set(chart.y) <= set(shape.measures)
        or (chart.kind == "number") != (len(result.rows) == 1)
    ):
        return False
    if chart.kind == "number" or chart.x is None:
        return chart.kind == "number"
    if chart.kind == "scatter":
        return chart.x in shape.measures and len(chart.y) == 1
    is_split = chart.series is not None or len(chart.y) > 1
    if not _tells_rows_apart(shape, chart.x, chart.series) or (chart.series is not None and len(chart.y) > 1):
        return False
    are_parts = not result.truncated and all(_are_parts(result, shape, index, chart) for index in chart.y)
    match chart.kind:
        case "share":
            is_positive = min(shape.numbers(chart.y[0])) >= 0 < sum(shape.numbers(chart.y[0]))
            return are_parts and not is_split and is_positive and len(shape.rows) <= _MAX_SLICES
        case "waterfall":
            return are_parts and not is_split and len(shape.rows) <= _MAX_BARS
        case "stacked":
            return are_parts and is_split
        case "heatmap":
            return is_split and shape.distinct(chart.x) <= _MAX_HEAT_MAP_SIDE
    return True


def _are_parts(result: Result, shape: Shape, index: int, chart: Chart) -> bool:
    """Averages and rates make no whole, but shares of one do."""
    if shape.unit(index) in ("%", "percent"):
        whole = shape.distinct(chart.x) if chart.x is not None and chart.series is not None else 1
        return any(math.isclose(sum(shape.numbers(index)), whole * all, rel_tol=0.01) for all in (1, 100))
    return adds_up(words(result.columns[index].name)) is not False


def _tells_rows_apart(shape: Shape, x: int, series: int | None) -> bool:
    """Marks must never pile up."""
    return len({(row[x], None if series is None else row[series]) for row in shape.rows}) == len(shape.rows)


def _steps(result: Result, shape: Shape) -> Chart | None:
    """From one figure to another, by the effects between them."""
    last = shape.measures[-1]
    *steps, end = shape.numbers(last)
    is_sum = _EFFECT.fullmatch(result.columns[last].name) and math.isclose(sum(steps), end, abs_tol=0.01)
    return Chart(kind="waterfall", x=0, y=[last]) if is_sum and shape.names == [0] else None


def _grid(result: Result, shape: Shape) -> Chart | None:
    """A pivot, with a column for each period, or a cohort, with a row for each of its ages."""
    steps = [index for index in shape.measures if _names_a_step(result.columns[index].name)]
    if len(shape.names) == 1 and len(steps) >= _MIN_PIVOT_COLUMNS:
        shares = [index for index in steps if shape.unit(index) == shape.unit(steps[-1])]
        chart = Chart(kind="heatmap", x=shape.names[0], y=shares)
        return chart if _fits(chart, result, shape) else None
    cohorts = [index for index in shape.names if _COHORT.search(result.columns[index].name)]
    for x, series in (
        (x, other) for x in cohorts for other in (*shape.names, *shape.measures[:-1]) if other != x
    ):
        chart = Chart(kind="heatmap", x=x, y=shape.measures[-1:], series=series)
        if shape.distinct(x) < len(shape.rows) and _fits(chart, result, shape):
            return chart
    return None


def _names_a_step(name: str) -> bool:
    return any(word.isdigit() or word in keywords("MONTH") for word in words(name))


def _plot(result: Result, shape: Shape) -> Chart:
    measures, names = list(shape.measures), shape.names
    if not shape.labels and len(measures) > 1:
        names = [measures.pop(0)]  # a count for each value of a number
    keys = [index for index in shape.labels if index not in names]
    is_crowded = len(shape.rows) > _MAX_BARS
    axes = _axes(shape, names) or _axes(shape, names + keys)
    if len(shape.measures) == 2 and not shape.periods and (is_crowded or not (axes or shape.labels)):
        return Chart(kind="scatter", x=shape.measures[0], y=shape.measures[1:])
    if not axes:
        return Chart()
    x, series = axes
    chart = Chart(
        x=x, y=measures[-1:] if series is not None else _on_one_scale(shape, measures), series=series
    )
    if is_change(result) and series is None:
        periods = range(len(result.columns))[-4:-2]  # Side by side, they show their difference.
        chart.y = [index for index in periods if index in measures] or chart.y
    # Several keys mean a table's own rows, not a summary of them.
    if x in keys or sum(is_key(column) for index, column in enumerate(result.columns) if index != x) > 1:
        return chart
    if series is not None and shape.distinct(series) > _MAX_SERIES:
        return as_kind(result, chart, "heatmap") or chart
    if x in shape.periods and shape.distinct(x) >= _MIN_LINE_POINTS and not _is_ranking(shape, x, chart.y[0]):
        chart.kind = "line"
    elif not is_crowded:
        chart.kind = "bar"
    elif shape.distinct(x) <= _MAX_BARS:
        return as_kind(result, chart, "stacked") or as_kind(result, chart, "heatmap") or chart
    return chart


def _axes(shape: Shape, labels: list[int]) -> tuple[int, int | None] | None:
    """The label, or label and series, that tells every row apart."""
    labels = [index for index in labels if shape.distinct(index) > 1]
    for x in sorted(labels, key=lambda index: index in shape.periods):
        if _tells_rows_apart(shape, x, None):
            return x, None
    pairs = [
        (x, series)
        for x in labels[:3]
        for series in labels[:3]
        if shape.distinct(series) <= _MAX_HEAT_MAP_SIDE and _tells_rows_apart(shape, x, series)
    ]
    timelines = [index for index in shape.periods if shape.distinct(index) >= _MIN_LINE_POINTS]

    def awkwardness(pair: tuple[int, int]) -> tuple[bool, bool, int]:
        series = shape.distinct(pair[1])
        return series > _MAX_SERIES, (pair[0] in timelines) == (series > _MAX_SERIES), series

    return min(pairs, key=awkwardness, default=None)


def _on_one_scale(shape: Shape, measures: list[int]) -> list[int]:
    """The measure that the rows are ranked by, else the last one, and those of its unit and size."""
    if len(measures) > 2:
        measures = [index for index in measures if not shape.is_total_column(index)]
    main = next((index for index in measures if shape.descends(index)), measures[-1])
    size = {index: max(map(abs, shape.numbers(index))) for index in measures}
    alike = [
        index
        for index in measures
        if index != main
        and shape.unit(index) == shape.unit(main)
        and size[main] / _MAX_SCALE_RATIO < size[index] < size[main] * _MAX_SCALE_RATIO
    ]
    return [main, *alike][:_MAX_NUMBERS]


def _is_ranking(shape: Shape, period: int, measure: int) -> bool:
    """The best months, say: a line would hide the order and invent the months between them."""
    known = [period_order(value) for value in shape.columns[period] if value is not None]
    return shape.descends(measure) and known != sorted(known)
