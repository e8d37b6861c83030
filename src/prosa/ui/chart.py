"""A result's chart, and the controls that change it."""

from functools import partial
from typing import Any

import streamlit as st

from prosa.core.messages import page
from prosa.events import Chart, ChatResult
from prosa.presentation.charts import as_kind, fits, kinds_for
from prosa.presentation.drawing import chart_spec
from prosa.presentation.formats import format_figure, heading
from prosa.presentation.shape import Shape
from prosa.ui import markup
from prosa.ui.visit import Visit


def chart_of(result: ChatResult) -> Chart:
    chart: Chart = st.session_state.get(f"chart_{result.id}", result.chart)
    return chart


def offer_charts(visit: Visit, result: ChatResult, *, stored: bool) -> None:
    """The choice is kept with a `stored` result."""
    chart = chart_of(result)
    kinds = visit.prepared(lambda: kinds_for(result, chart), f"kinds {chart}", result.id)
    if kinds == ["none"] or not kinds:
        return

    def choose(chosen: Chart | None) -> None:
        if not (chosen and fits(chosen, result)):
            visit.tell(page.CHART_DOES_NOT_FIT)
            return
        st.session_state[f"chart_{result.id}"] = chosen
        if stored:
            visit.client.choose_chart(result.id, chosen)

    def change(part: str, key: str) -> None:
        value = st.session_state[key]
        if part == "kind":
            choose(as_kind(result, chart, value) or as_kind(result, result.chart, value))
        else:
            choose(chart.model_copy(update={part: value}))

    def control(part: str) -> dict[str, Any]:
        # Keyed by the chart, so that each control shows what is drawn.
        key = f"{part}_{result.id}_{chart.kind}_{chart.x}_{chart.series}_{'-'.join(map(str, chart.y))}"
        return {"key": key, "on_change": visit.action(partial(change, part, key))}

    def name(place: int | None) -> str:
        return "—" if place is None else heading(result.columns[place])

    st.segmented_control(
        visit.say(page.CHART),
        kinds,
        default=chart.kind if chart.kind in kinds else "none",
        required=True,
        format_func=lambda kind: visit.say(page.CHART_KINDS[kind]),
        label_visibility="collapsed",
        **control("kind"),
    )
    if len(result.columns) > 2 and chart.kind not in ("none", "number"):
        shape = visit.prepared(lambda: Shape(result), "shape", result.id)
        places = sorted([*shape.labels, *shape.measures])
        with st.popover(visit.say(page.CHART_COLUMNS), key=f"columns_{result.id}"):
            for part, label, options in (
                ("x", page.CHART_X, places),
                ("series", page.CHART_SERIES, [None, *places]),
            ):
                st.selectbox(
                    visit.say(label), options, options.index(getattr(chart, part)), name, **control(part)
                )
            st.multiselect(visit.say(page.CHART_Y), shape.measures, chart.y, name, **control("y"))


def show_chart(visit: Visit, result: ChatResult) -> None:
    chart = chart_of(result)
    if chart.kind == "number":
        _show_numbers(visit, result, chart)
    elif chart.kind != "none":
        spec = visit.prepared(lambda: chart_spec(result, chart, visit.language), str(chart), result.id)
        # With only two columns, there is no doubt about which are drawn.
        if len(result.columns) > 2 and chart.kind != "waterfall":
            measures, labels = (
                ", ".join(heading(result.columns[place]) for place in places if place is not None)
                for places in (chart.y, (chart.x, chart.series))
            )
            markup.show("notice", visit.say(page.CHART_CAPTION, measures=measures, labels=labels))
        st.vega_lite_chart(spec=spec, width="stretch")


def _show_numbers(visit: Visit, result: ChatResult, chart: Chart) -> None:
    figures = []
    for index in chart.y:
        column = result.columns[index]
        figure = markup.tag("span", "number", format_figure(result.rows[0][index], column, visit.language))
        figures.append(f"<div>{markup.tag('p', 'quiet', heading(column))}{figure}</div>")
    st.html(f'<div class="prosa-numbers">{"".join(figures)}</div>')
