"""A chart's description, turned into Vega-Lite. Names and values travel only as data."""

import math
from collections.abc import Sequence
from typing import Any

from babel.dates import get_day_names, get_month_names
from babel.numbers import get_decimal_symbol, get_group_symbol

from prosa.core.messages import Language
from prosa.core.results import Result, ResultColumn
from prosa.events import Chart
from prosa.presentation.formats import LOCALES, format_figure, heading, period_order
from prosa.presentation.shape import Shape
from prosa.presentation.timeline import along_time, instants, time_axis
from prosa.semantic.roles import NUMBER_TYPES

Spec = dict[str, Any]

_HEIGHT = 250
_MARGIN, _LEGEND_HEIGHT = 24, 30
_BAR_HEIGHT, _THIN_BAR_HEIGHT = 30, 22
_MAX_THICK_BARS = 8
_MAX_LABELLED_BARS = 40
_MAX_FIGURE_CHARS = 24
_MAX_DOTS = 60
# On a phone, long names would leave no room for the bars.
_NAME_WIDTH = {"expr": "min(220, (windowSize()[0] || 660) / 3)"}
_LETTER_WIDTH = 7
_QUIET = {"value": "#78868a"}
_WAYS = {"level": "#78868a", "up": "#2e8b6a", "down": "#c4533d"}
_FRACTION = ResultColumn(name="", type="numeric", format="percent")


def chart_spec(result: Result, chart: Chart, language: Language) -> Spec:
    """For a chart that fits the result, and is neither a number nor none."""
    assert chart.x is not None
    shape, x = Shape(result), chart.x
    is_in_order = x in shape.periods and (order := [period_order(row[x]) for row in shape.rows]) == sorted(
        order
    )
    rows = shape.rows
    if chart.kind == "line" or (
        chart.kind in ("bar", "stacked") and is_in_order and None not in shape.columns[x]
    ):
        rows = along_time(rows, x, chart.series)
    times = instants([row[x] for row in rows], result.columns[x].type)
    points = _points(result.model_copy(update={"rows": rows}), chart, times, language)
    encoding: Spec = {"tooltip": {"field": "tip"}}
    if chart.series is not None or len(chart.y) > 1:
        encoding["color"] = _colour("series")
        if chart.series is not None and chart.series not in set(shape.names) - set(shape.periods):
            by_place = sorted(points, key=lambda point: period_order(point["place"]))
            encoding["color"]["sort"] = list(dict.fromkeys(point["series"] for point in by_place))
    values = _value_axis(result.columns[chart.y[0]])
    is_standing = (
        x in shape.periods or result.columns[x].type in NUMBER_TYPES or shape.distinct(x) > _MAX_LABELLED_BARS
    )
    match chart.kind:
        case "line":
            spec = _line(points, encoding | {"y": values}, time_axis(times, language) if times else None)
        case "share":
            spec = _share(points, encoding, language)
        case "scatter":
            spec = _scatter(result, chart, points, encoding, shape.names[:1], language)
        case "heatmap":
            spec = _heat_map(points, encoding)
        case "waterfall":
            spec = _waterfall(points, encoding)
        case _ if is_standing:
            spec = _columns(encoding | {"y": values}, chart.kind == "stacked")
        case _:
            spec = (
                _stacked_bars(points, encoding, values)
                if chart.kind == "stacked"
                else _bars(points, encoding)
            )
    # Under `layer`, Streamlit leaves the data as JSON instead of passing it through pandas and Arrow.
    layers = [{"data": {"values": points}, "layer": spec.pop("layer")}]
    return {**spec, "layer": layers, "config": {"locale": _locale(language), "view": {"stroke": None}}}


def _points(result: Result, chart: Chart, times: list[float] | None, language: Language) -> list[Spec]:
    def text(row: Sequence[Any], index: int | None) -> str:
        if index is None:
            return ""
        return format_figure(row[index], result.columns[index], language, result.sql) or "—"

    names = [heading(result.columns[index]) for index in chart.y]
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
                    "place": None if chart.series is None else str(row[chart.series]),
                    "value": None if row[index] is None else float(row[index]),
                    # One too long is left out: cut short, it would read as a smaller number.
                    "text": value if len(value) <= _MAX_FIGURE_CHARS else "",
                    "tip": f"{label} · {series}: {value}",
                }
            )
    return points


def _colour(field: str) -> Spec:
    # On a phone, names in one row would run off the edge.
    legend = {
        "orient": "top",
        "title": None,
        "labelLimit": 150,
        "columns": {"expr": "max(1, floor(min(windowSize()[0] || 660, 760) / 180))"},
    }
    return {"field": field, "type": "nominal", "sort": None, "legend": legend}


def _value_axis(column: ResultColumn, field: str = "value") -> Spec:
    axis = {"tickCount": 5} | ({"format": "~%"} if column.format == "percent" else {})
    return {"field": field, "type": "quantitative", "title": None, "axis": axis}


def _label_axis(**axis: Any) -> Spec:
    return {"field": "label", "type": "ordinal", "sort": None, "title": None, "axis": axis}


_NAMES = _label_axis(labelLimit=_NAME_WIDTH, labelFontSize=13) | {"scale": {"paddingInner": 0.25}}
_ACROSS = _label_axis(labelAngle=0, labelOverlap="parity", labelSeparation=8)


def _line(points: list[Spec], encoding: Spec, axis: Spec | None) -> Spec:
    dots = {"size": 45} if len(points) <= _MAX_DOTS else "transparent"
    mark = {"type": "line", "point": dots, "strokeWidth": 2.5, "invalid": "break-paths-show-domains"}
    encoding["x"] = axis or _ACROSS
    return {"height": _HEIGHT, "layer": [{"mark": mark, "encoding": encoding}]}


def _columns(encoding: Spec, stacked: bool) -> Spec:
    encoding["x"] = _ACROSS
    if "color" in encoding and not stacked:
        encoding["xOffset"] = {"field": "series", "sort": None}
    return {"height": _HEIGHT, "layer": [{"mark": {"type": "bar", "invalid": "show"}, "encoding": encoding}]}


def _bars(points: list[Spec], encoding: Spec, start: str | None = None) -> Spec:
    """Lying down, so that long names can be read, each with its value at the tip."""
    ends: list[float] = [point["to" if start else "value"] or 0 for point in points]
    tips: list[float] = [
        max(end, point[start] if start else 0) for end, point in zip(ends, points, strict=True)
    ]
    low = min(0, *ends)
    # The longest bar stops short of the edge by the width of a figure.
    room = f"max(width - {_LETTER_WIDTH * max(len(point['text']) for point in points) + 10}, 20)"
    scale = {"domain": [low, max(tips) or 1], "nice": False, "range": [0, {"expr": room}]}
    encoding |= {
        "y": _NAMES,
        "x": {"field": "to" if start else "value", "type": "quantitative", "axis": None, "scale": scale},
    }
    if "color" in encoding and not start:
        encoding["yOffset"] = {"field": "series", "sort": None, "scale": {"paddingInner": 0.1}}
    for point, tip in zip(points, tips, strict=True):
        point["tip_at"] = tip
    figures = {"x": {"field": "tip_at", "type": "quantitative"}, "text": {"field": "text"}, "color": _QUIET}
    return {
        "height": _height_of(len(points), encoding),
        "layer": [
            # A bar that does not fill its band is shifted away from its figure.
            {
                "mark": {"type": "bar", "cornerRadiusEnd": 3, "height": {"band": 1}},
                "encoding": encoding | ({"x2": {"field": start}} if start else {}),
            },
            {
                "mark": {"type": "text", "align": "left", "dx": 6, "fontSize": 13},
                "encoding": encoding | figures,
            },
        ],
    }


def _stacked_bars(points: list[Spec], encoding: Spec, values: Spec) -> Spec:
    height = _height_of(len({point["label"] for point in points}), encoding) + _MARGIN
    return {"height": height, "layer": [{"mark": "bar", "encoding": encoding | {"y": _NAMES, "x": values}}]}


def _waterfall(points: list[Spec], encoding: Spec) -> Spec:
    """Each bar starts where the one before ended. A last row that equals that sum is the sum itself."""
    level = 0.0
    for point in points:
        value = point["value"] or 0
        is_sum = point is points[-1] and len(points) > 2 and math.isclose(value, level, abs_tol=0.01)
        start = 0 if is_sum else level
        way = "level" if is_sum or point is points[0] else "up" if value >= 0 else "down"
        point |= {"from": start, "to": (level := start + value), "way": way}
    scale = {"domain": list(_WAYS), "range": list(_WAYS.values())}
    return _bars(points, encoding | {"color": {"field": "way", "scale": scale, "legend": None}}, "from")


def _share(points: list[Spec], encoding: Spec, language: Language) -> Spec:
    whole = sum(point["value"] or 0 for point in points)
    for place, point in enumerate(points):
        share = format_figure((point["value"] or 0) / whole, _FRACTION, language)
        point |= {"slice": f"{share} {point['label']}", "place": place}
    encoding |= {"theta": {"field": "value", "type": "quantitative"}, "color": _colour("slice")}
    encoding["order"] = {"field": "place", "type": "quantitative"}
    return {
        "height": _HEIGHT + _LEGEND_HEIGHT * 2,
        "layer": [{"mark": {"type": "arc", "innerRadius": 50}, "encoding": encoding}],
    }


def _scatter(
    result: Result, chart: Chart, points: list[Spec], encoding: Spec, names: list[int], language: Language
) -> Spec:
    assert chart.x is not None
    for point, row in zip(points, Shape(result).rows, strict=True):
        point["across"] = None if row[chart.x] is None else float(row[chart.x])
        named = [format_figure(row[index], result.columns[index], language) for index in names]
        point["tip"] = " · ".join([*named, point["tip"]])
    for channel, field, index in (("x", "across", chart.x), ("y", "value", chart.y[0])):
        column = result.columns[index]
        encoding[channel] = _value_axis(column, field) | {"title": heading(column), "scale": {"zero": False}}
    return {"height": _HEIGHT, "layer": [{"mark": {"type": "circle", "size": 60}, "encoding": encoding}]}


def _heat_map(points: list[Spec], encoding: Spec) -> Spec:
    cell = f"width / {len({point['series'] for point in points})}"
    across = _label_axis(
        orient="top", labelAngle=0, labelOverlap="parity", labelLimit={"expr": f"max({cell}, 60)"}
    )
    across |= {"field": "series", "sort": encoding.pop("color")["sort"]}
    encoding |= {"x": across, "y": _NAMES | {"scale": {"paddingInner": 0.05}}}
    shade = {
        "field": "value",
        "type": "quantitative",
        "scale": {"range": ["#eef6f7", "#5fb0bb"]},
        "legend": None,
    }
    fits = f"{cell} > {_LETTER_WIDTH - 1} * {max(len(point['text']) for point in points)} ? 1 : 0"
    known = [{"filter": "isValid(datum.value)"}]
    return {
        "height": _height_of(len({point["label"] for point in points}), encoding) + _MARGIN,
        "layer": [
            {"mark": "rect", "encoding": encoding | {"color": shade}},
            {
                "transform": known,
                "mark": {"type": "text", "fontSize": 11, "color": "#1d2b2e", "opacity": {"expr": fits}},
                "encoding": encoding | {"text": {"field": "text"}},
            },
        ],
    }


def _height_of(bars: int, encoding: Spec) -> int:
    legend = _LEGEND_HEIGHT * 2 if encoding.get("color", {}).get("legend") else 0
    return _MARGIN + legend + bars * (_BAR_HEIGHT if bars <= _MAX_THICK_BARS else _THIN_BAR_HEIGHT)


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
