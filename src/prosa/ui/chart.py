"""A chart's description, turned into Vega-Lite. Names and values travel only as data."""

from collections.abc import Sequence
from typing import Any

from babel.dates import get_day_names, get_month_names
from babel.numbers import get_decimal_symbol, get_group_symbol

from prosa.core.messages import Language
from prosa.core.results import Result
from prosa.events import Chart
from prosa.presentation.formats import LOCALES, at_a_glance, format_cell, period_order
from prosa.semantic.roles import NUMBER_TYPES, is_period
from prosa.ui.timeline import along_time, instants, time_axis

Spec = dict[str, Any]

_HEIGHT = 250
_MARGIN, _LEGEND_HEIGHT = 24, 30
_BAR_HEIGHT, _THIN_BAR_HEIGHT = 30, 22
_MAX_THICK_BARS = 8
_MAX_LABELLED_BARS = 40
_MAX_FIGURE_CHARS = 24
_MAX_DOTS = 60
# On a phone, long names would leave no room for the bars.
_NAME_WIDTH = {"expr": "min(220, windowSize()[0] / 3)"}


def chart_spec(result: Result, chart: Chart, language: Language) -> Spec:
    """For a line or bar chart that has an `x`."""
    assert chart.x is not None
    x, column = chart.x, result.columns[chart.x]
    if chart.kind == "line":
        result = result.model_copy(update={"rows": along_time(result.rows, x)})
    times = instants([row[x] for row in result.rows], column.type)
    points = _points(result, chart, times, language)
    encoding: Spec = {"tooltip": {"field": "tip"}}
    if chart.series is not None or len(chart.y) > 1:
        legend = {"orient": "top", "title": None}
        encoding["color"] = {"field": "series", "type": "nominal", "sort": None, "legend": legend}
        if chart.series is not None and is_period(result.columns[chart.series]):
            encoding["color"]["sort"] = sorted({point["series"] for point in points}, key=period_order)
    if chart.kind == "line":
        spec = _line(points, encoding, time_axis(times, language) if times else None)
    elif times or is_period(column) or column.type in NUMBER_TYPES or len(points) > _MAX_LABELLED_BARS:
        spec = _columns(points, encoding)
    else:
        spec = _bars(points, encoding)
    # Under `layer`, Streamlit leaves the data as JSON instead of passing it through pandas and Arrow.
    layers = [{"data": {"values": points}, "layer": spec.pop("layer")}]
    return {**spec, "layer": layers, "config": {"locale": _locale(language), "view": {"stroke": None}}}


def _points(result: Result, chart: Chart, times: list[float] | None, language: Language) -> list[Spec]:
    def text(row: Sequence[Any], index: int | None) -> str:
        return "" if index is None else format_cell(row[index], result.columns[index], language) or "—"

    names = [result.columns[index].name for index in chart.y]
    if len(set(names)) < len(names):
        names = [f"{name} ({place})" for place, name in enumerate(names, 1)]
    points = []
    for number, row in enumerate(result.rows):
        for index, name in zip(chart.y, names, strict=True):
            label, series, value = text(row, chart.x), text(row, chart.series) or name, text(row, index)
            points.append(
                {
                    "label": label,
                    "time": times[number] if times else None,
                    "series": series,
                    "value": None if row[index] is None else float(row[index]),
                    "text": _figure(value, language),
                    "tip": f"{label} · {series}: {value}",
                }
            )
    return points


def _figure(number: str, language: Language) -> str:
    """For the tip of a bar. One too long is left out: cut short, it would read as a smaller number."""
    figure = at_a_glance(number, language)
    return figure if len(figure) <= _MAX_FIGURE_CHARS else ""


def _label_axis(**axis: Any) -> Spec:
    return {"field": "label", "type": "ordinal", "sort": None, "title": None, "axis": axis}


_VALUE_AXIS = {"field": "value", "type": "quantitative", "title": None, "axis": {"tickCount": 5}}
_ACROSS = _label_axis(labelAngle=0, labelOverlap="parity", labelSeparation=8)


def _line(points: list[Spec], encoding: Spec, axis: Spec | None) -> Spec:
    dots = {"size": 45} if len(points) <= _MAX_DOTS else "transparent"
    mark = {"type": "line", "point": dots, "strokeWidth": 2.5}
    encoding |= {"x": axis or _ACROSS, "y": _VALUE_AXIS}
    return {"height": _HEIGHT, "layer": [{"mark": mark, "encoding": encoding}]}


def _columns(points: list[Spec], encoding: Spec) -> Spec:
    encoding |= {"x": _ACROSS, "y": _VALUE_AXIS}
    if "color" in encoding:
        encoding["xOffset"] = {"field": "series", "sort": None}
    return {
        "height": _HEIGHT,
        "layer": [{"mark": {"type": "bar", "cornerRadiusEnd": 3}, "encoding": encoding}],
    }


def _bars(points: list[Spec], encoding: Spec) -> Spec:
    """Lying down, so that long names can be read, each with its value at the tip."""
    encoding |= {
        "y": _label_axis(labelLimit=_NAME_WIDTH, labelFontSize=13),
        "x": {**_VALUE_AXIS, "axis": None},
    }
    if "color" in encoding:
        encoding["yOffset"] = {"field": "series", "sort": None, "scale": {"paddingInner": 0.1}}
    encoding["y"]["scale"] = {"paddingInner": 0.25}
    tips = {"x": {"field": "tip_at", "type": "quantitative"}, "text": {"field": "text"}}
    step = _BAR_HEIGHT if len(points) <= _MAX_THICK_BARS else _THIN_BAR_HEIGHT
    margin = _MARGIN + (_LEGEND_HEIGHT if "color" in encoding else 0)
    return {
        "height": margin + step * len(points),
        "layer": [
            # A bar that does not fill its band is shifted away from its figure.
            {"mark": {"type": "bar", "cornerRadiusEnd": 3, "height": {"band": 1}}, "encoding": encoding},
            {
                "transform": [{"calculate": "max(datum.value, 0)", "as": "tip_at"}],
                "mark": {"type": "text", "align": "left", "dx": 6, "fontSize": 13},
                "encoding": encoding | tips | {"color": {"value": "#78868a"}},
            },
        ],
    }


def _locale(language: Language) -> Spec:
    locale = LOCALES[language]
    months = [name.rstrip(".") for _, name in sorted(get_month_names("abbreviated", locale=locale).items())]
    days = [get_day_names("abbreviated", locale=locale)[day] for day in (6, *range(6))]
    number = {"decimal": get_decimal_symbol(locale), "thousands": get_group_symbol(locale), "grouping": [3]}
    patterns = {"dateTime": "%x %X", "date": "%Y-%m-%d", "time": "%H:%M:%S", "periods": ["AM", "PM"]}
    return {
        "number": number | {"currency": ["", ""]},
        "time": patterns | {"days": days, "shortDays": days, "months": months, "shortMonths": months},
    }
