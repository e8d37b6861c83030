from prosa.core.results import Result, ResultColumn
from prosa.events import Chart
from prosa.presentation.drawing import chart_spec


def points(columns, rows, **chart):
    columns = [ResultColumn(name=name, type=column_type) for name, column_type in columns]
    spec = chart_spec(Result(sql="", columns=columns, rows=rows), Chart(**chart), "pt-BR")
    return spec["layer"][0]["data"]["values"]


def test_a_line_runs_in_order_of_time_whatever_the_order_of_the_rows():
    for column_type, periods in [("numeric", ["9", "10", "11"]), ("text", ["11/2025", "12/2025", "01/2026"])]:
        rows = [[period, 1] for period in reversed(periods)]
        drawn = points([("mes", column_type), ("n", "integer")], rows, kind="line", x=0, y=[1])
        assert [point["label"] for point in drawn] == periods


def test_measures_of_the_same_name_stay_apart_and_null_is_not_zero():
    columns = [("loja", "text"), ("sum", "numeric"), ("sum", "numeric")]
    drawn = points(columns, [["A", "1500.50", None]], kind="bar", x=0, y=[1, 2])
    assert [(point["series"], point["value"], point["text"]) for point in drawn] == [
        ("Sum (1)", 1500.5, "1.500,50"),
        ("Sum (2)", None, "—"),
    ]


def test_a_moment_is_drawn_at_its_own_clock_time():
    rows = [["1970-01-01T22:00:00-03:00", 1]]
    drawn = points([("t", "timestamp with time zone"), ("n", "integer")], rows, kind="line", x=0, y=[1])
    assert drawn[0]["time"] == 22 * 3_600_000


def test_a_row_with_no_date_is_no_point_of_a_line_but_keeps_its_bar():
    columns, rows = [("dia", "date"), ("n", "integer")], [["1970-01-02", 1], [None, 9]]
    assert [point["time"] for point in points(columns, rows, kind="line", x=0, y=[1])] == [86_400_000]
    assert [point["label"] for point in points(columns, rows, kind="bar", x=0, y=[1])] == ["02/01/1970", "—"]


def test_the_figure_on_a_bar_loses_decimals_but_never_its_size():
    rows = [["a", "4.318812166"], ["b", "12345678901234.50"], ["c", "1" * 30]]
    drawn = points([("loja", "text"), ("n", "numeric")], rows, kind="bar", x=0, y=[1])
    assert [point["text"] for point in drawn] == ["4,32", "12.345.678.901.234,50", ""]
