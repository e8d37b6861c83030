import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.core.results import Result, ResultColumn
from prosa.events import Chart
from prosa.presentation.charts import choose_chart


def chart_of(header, rows, truncated=False):
    pairs = [column.split(" ", 1) for column in header.split(", ")]
    columns = [ResultColumn(name=name, type=column_type) for name, column_type in pairs]
    return choose_chart(Result(sql="", columns=columns, rows=rows, truncated=truncated))


def test_a_single_measure_is_a_big_number():
    assert chart_of("count bigint", [[42]]) == Chart(kind="number", y=[0])
    assert chart_of("nome text, total numeric", [["Ana", "1.50"]]) == Chart(kind="number", x=0, y=[1])


def test_categories_are_bars_named_by_the_text_and_not_by_the_key():
    rows = [[7, "Café", 30], [3, "Chá", 20]]
    assert chart_of("id integer, nome text, vendidos bigint", rows) == Chart(kind="bar", x=1, y=[2])
    assert chart_of("loja_id integer, n bigint", [[7, 30], [3, 20]]) == Chart(kind="bar", x=0, y=[1])


@pytest.mark.parametrize(
    ("column", "periods"),
    [
        ("dia date", ["2026-01-01", "2026-01-02", "2026-01-03"]),
        ("t timestamp with time zone", [f"2026-0{month}-01T00:00:00-03:00" for month in (1, 2, 3)]),
        ("ano integer", [2024, 2025, 2026]),
        ("extract numeric", ["9", "10", "11"]),
        ("month double precision", [1.0, 2.0, 3.0]),
        ("to_char text", ["2025-11", "2025-12", "2026-01"]),
        ("mes text", ["11/2025", "12/2025", "01/2026"]),
    ],
)
@pytest.mark.parametrize("totals", [[5, 9, 7], [9, 7, 5]])
def test_a_measure_over_time_is_a_line(column, periods, totals):
    rows = [list(row) for row in zip(periods, totals, strict=True)]
    assert chart_of(f"{column}, total bigint", rows) == Chart(kind="line", x=0, y=[1])


def test_two_periods_or_a_ranking_of_periods_are_bars():
    assert chart_of("ano integer, n bigint", [[2025, 1], [2026, 2]]).kind == "bar"
    assert chart_of("mes text, n bigint", [["2026-11", 9], ["2025-03", 8], ["2026-01", 7]]).kind == "bar"


def test_a_second_label_becomes_the_series():
    rows = [[year, month, month * 3] for year in (2025, 2026) for month in range(1, 13)]
    assert chart_of("ano integer, mes integer, n bigint", rows) == Chart(kind="line", x=1, y=[2], series=0)


def test_a_key_is_the_series_when_nothing_else_tells_the_rows_apart():
    rows = [[f"2026-0{month}", shop, month * shop] for month in (1, 2, 3) for shop in (1, 2)]
    assert chart_of("mes text, loja_id integer, n bigint", rows) == Chart(kind="line", x=0, y=[2], series=1)


def test_namesakes_are_never_drawn_as_one_bar():
    rows = [[7, "Ana", 30], [3, "Ana", 20], [5, "Bia", 10]]
    assert chart_of("id integer, nome text, n bigint", rows) == Chart(kind="none", x=0, y=[2])


def test_measures_of_unlike_size_do_not_share_an_axis():
    rows = [["A", 3, "90000.00", "70000.00"], ["B", 8, "50000.00", "75000.00"]]
    assert chart_of("loja text, n bigint, receita numeric, custo numeric", rows).y == [2, 3]


def test_a_count_for_each_value_of_a_number_is_bars():
    assert chart_of("nota integer, n bigint", [[1, 4], [2, 9]]) == Chart(kind="bar", x=0, y=[1])


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("n bigint", []),
        ("n numeric", [[None]]),
        ("n numeric", [["NaN"]]),
        ("id integer", [[7]]),
        ("ano integer", [[2026]]),
        ("id integer, nome text", [[1, "Ana"], [2, "Bia"]]),
        ("cidade text, valor integer", [["Rio", 1], ["Rio", 2], ["Natal", 3]]),
        ("j jsonb, n integer", [[{"a": 1}, 1], [[2], 2]]),
        ("nome text, n integer", [[f"n{n}", n] for n in range(200)]),
        (
            "id integer, cliente_id integer, dia date, valor integer",
            [[n, 1, f"2026-01-0{n}", 5] for n in (1, 2, 3)],
        ),
    ],
)
def test_other_shapes_get_no_chart(header, rows):
    assert chart_of(header, rows).kind == "none"


def test_cut_rows_get_no_chart_unasked():
    rows = [[2024, 1], [2025, 2], [2026, 3]]
    assert chart_of("ano integer, n bigint", rows, truncated=True) == Chart(kind="none", x=0, y=[1])


VALUES = {
    "id integer": st.integers(0, 3),
    "ano numeric": st.sampled_from(["2025", "2026", "NaN"]),
    "v numeric": st.sampled_from(["1.5", "-2", "0", "1" + "0" * 400]),
    "t text": st.sampled_from(["a", "2026-01", ""]),
    "d date": st.sampled_from(["2026-01-01", "2026-01-02", "infinity"]),
    "j jsonb": st.sampled_from([[], {"a": 1}, 1]),
}


@given(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=5), st.data())
def test_a_chart_only_names_distinct_columns_of_its_result(header, data):
    rows = data.draw(st.lists(st.tuples(*(st.none() | VALUES[column] for column in header)), max_size=6))
    chart = chart_of(", ".join(header), rows)
    used = [index for index in (chart.x, chart.series, *chart.y) if index is not None]
    assert len(used) == len(set(used))
    assert set(used) <= set(range(len(header)))
    assert chart.y or chart.kind == "none"
