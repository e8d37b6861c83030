import io
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import openpyxl
import pytest

from prosa.core.results import Result, ResultColumn
from prosa.events import Chart, ChatResult
from prosa.presentation.chart_wishes import wish_in
from prosa.presentation.charts import as_kind, choose_chart, fits, kinds_for
from prosa.presentation.drawing import chart_spec
from prosa.presentation.exports import write_csv
from prosa.presentation.exports.xlsx_file import Sheet, write_xlsx
from prosa.presentation.formats import format_cell, format_figure, heading
from prosa.presentation.svg import chart_svgs
from prosa.presentation.wording import title_of, word_results


def result_of(header, rows, sql=""):
    """Each column is `name type [format]`."""
    parts = (column.replace("float", "double_precision").split() for column in header.split(", "))
    columns = [
        ResultColumn(name=n, type=t.replace("_", " "), format=next(iter(f), None)) for n, t, *f in parts
    ]
    return Result(sql=sql, columns=columns, rows=rows)


def points_of(result, chart=None):
    return chart_spec(result, chart or choose_chart(result), "pt-BR")["layer"][0]["data"]["values"]


@pytest.mark.parametrize(
    ("column", "value", "portuguese", "english"),
    [
        ("x float BRL", 7792270.659999984, "R$ 7.792.270,66", "R$7,792,270.66"),
        ("x numeric USD", "-0.00415", "-US$ 0,0042", "-$0.0042"),
        ("faturamento float", 7792270.659999984, "7.792.270,66", "7,792,270.66"),
        ("x numeric percent", "0.23456", "23,5%", "23.5%"),
        ("x numeric integer", "1234.000", "1.234", "1,234"),
        ("trimestre date", "2026-04-01", "2º tri. 2026", "Q2 2026"),
        ("dia_da_semana integer", 7, "domingo", "Sunday"),
    ],
)
def test_a_value_is_shown_as_people_write_it(column, value, portuguese, english):
    [column], sql = result_of(column, []).columns, "SELECT extract(isodow FROM d)::integer"
    assert [format_cell(value, column, language, sql) for language in ("pt-BR", "en")] == [
        portuguese,
        english,
    ]


def test_a_weekday_of_unknown_numbering_gets_no_name():
    [column] = result_of("weekday integer", []).columns
    for sql in (
        "SELECT extract(dow FROM d)::int + 1",
        "SELECT to_char(d, 'D')::int",
        "SELECT weekday FROM t",
    ):
        assert format_cell(1, column, "en", sql) == "1"


def test_text_rounds_a_number_and_a_heading_reads_as_words():
    result = result_of("unidades_vendidas numeric, clienteId integer, uf text, preco_medio numeric", [])
    assert format_figure("46309.7961", result.columns[0], "pt-BR") == "46.309,80"
    assert list(map(heading, result.columns)) == ["Unidades vendidas", "Cliente ID", "UF", "Preço médio"]


def test_a_ranking_and_a_course_of_time_are_worded_as_such():
    rows = [["Café", 30], ["Chá", 20], ["Mel", 5]]
    ranking = result_of("produto text, unidades_vendidas bigint", rows, "SELECT 1 ORDER BY 2 DESC LIMIT 3")
    assert word_results([ranking], "pt-BR") == (
        "Em unidades vendidas, o primeiro lugar é de Café, com 30. Depois: Chá (20) e Mel (5)."
    )
    assert title_of(ranking, "pt-BR") == "Unidades vendidas por produto"
    assert "primeiro" not in word_results([ranking.model_copy(update={"sql": "SELECT 1 LIMIT 3"})], "pt-BR")
    months = result_of("mes date, total bigint", [["2026-01-01", 5], ["2026-02-01", 9], ["2026-03-01", 7]])
    assert word_results([months], "pt-BR") == (
        "Total foi de 5 (01/2026) a 7 (03/2026). O maior valor foi 9 (02/2026), e o menor, 5 (01/2026)."
    )


@pytest.mark.parametrize(
    ("column", "periods"),
    [
        ("mes date", ["2025-12-01", "2026-01-01", "2026-03-01"]),
        ("mes text", ["2025-12", "2026-01", "2026-03"]),
        ("ano integer", [2021, 2022, 2024]),
    ],
)
def test_a_line_does_not_run_through_a_missing_period(column, periods):
    result = result_of(f"{column}, n bigint", [[period, 5] for period in periods])
    assert [point["value"] for point in points_of(result)] == [5, 5, None, 5]


def test_a_pivot_is_a_heat_map_without_its_totals():
    rows = [["Sul", 1, 2, 3, 6], ["Norte", 4, 5, 6, 15], ["Total", 5, 7, 9, 21]]
    pivot = result_of("regiao text, jan bigint, fev bigint, mar bigint, total bigint", rows)
    assert choose_chart(pivot) == Chart(kind="heatmap", x=0, y=[1, 2, 3])
    assert [point["value"] for point in points_of(pivot)] == [1, 2, 3, 4, 5, 6]


def test_a_cohort_keeps_every_month_and_one_unit():
    steps = ", ".join(f"m{n} numeric" for n in range(1, 7))
    wide = result_of(
        f"coorte date, clientes bigint, {steps}", [[f"2026-0{n}-01", 80, *[50] * 6] for n in (1, 2)]
    )
    assert choose_chart(wide) == Chart(kind="heatmap", x=0, y=[2, 3, 4, 5, 6, 7])
    rows = [[f"2026-0{n}-01", age, 80, 50] for n in (1, 2) for age in range(11)]
    long = result_of("coorte date, meses_depois integer, clientes bigint, pct numeric", rows)
    assert choose_chart(long) == Chart(kind="heatmap", x=0, y=[3], series=1)
    assert choose_chart(result_of("loja text, n bigint, pct numeric", [["a", 60, 40], ["b", 70, 60]])).y == [
        2
    ]


def test_only_parts_of_a_whole_make_a_pie():
    rows = [["a", 3], ["b", 1]]
    assert "share" in kinds_for(result_of("loja text, total numeric", rows), Chart(x=0, y=[1]))
    for misleading in (
        result_of("loja text, preco_medio numeric", rows),
        result_of("loja text, n numeric", [*rows, ["c", -1]]),
    ):
        assert not fits(Chart(kind="share", x=0, y=[1]), misleading)
    assert not fits(Chart(kind="bar", x=0, y=[7]), result_of("loja text, n numeric", rows))


def test_every_kind_is_drawn_and_stored_text_stays_text():
    result = result_of("loja text, a bigint, b bigint", [["<b>Sul", 3, 4], ["Norte", 1, 2], ["Leste", 2, 9]])
    kinds = kinds_for(result, chart := choose_chart(result))
    assert kinds == ["bar", "stacked", "line", "share", "scatter", "heatmap", "waterfall", "none"]
    shown = [
        ChatResult(**result.model_dump(), id="", database="", chart=as_kind(result, chart, k)) for k in kinds
    ]
    for kind, svg in zip(kinds, chart_svgs(shown, "pt-BR"), strict=True):
        assert svg.startswith("<svg") == (kind != "none")
        assert "<b>" not in svg
        assert "&lt;b&gt;Sul" in svg or kind in ("scatter", "none")


def test_a_crash_while_drawing_loses_only_the_pictures(monkeypatch):
    monkeypatch.setattr("prosa.presentation.svg._DRAW", "import os; os._exit(134)")
    result = result_of("loja text, n bigint", [["Sul", 3], ["Norte", 1]])
    shown = ChatResult(**result.model_dump(), id="", database="", chart=choose_chart(result))
    assert chart_svgs([shown, None], "pt-BR") == ["", ""]


def test_a_comparison_is_titled_and_drawn_by_its_periods():
    columns = "loja text, 2025 numeric, 2026 numeric, diferença numeric, variacao_pct numeric"
    compared = result_of(columns, [["Sul", 4, 5, 1, 25], ["Norte", 2, 1, -1, -50]])
    assert title_of(compared, "pt-BR") == "2026 contra 2025 por loja"
    assert choose_chart(compared) == Chart(kind="bar", x=0, y=[1, 2])


@pytest.mark.parametrize(
    ("question", "wish"),
    [
        ("Mostra em pizza, por favor", ("share", "")),
        ("show it as a heat map", ("heatmap", "")),
        ("agora em barras empilhadas", ("stacked", "")),
        ("gráfico de linha do faturamento por mês", ("line", "do faturamento por mês")),
        ("vendas por loja em pizza", ("share", "vendas por loja")),
        ("quanto vendemos em pizza", (None, "quanto vendemos em pizza")),
        ("vendas por linha", (None, "vendas por linha")),
    ],
)
def test_a_wish_for_a_chart_is_told_from_the_question(question, wish):
    assert wish_in(question) == wish


def test_a_workbook_has_real_cells_and_says_where_it_came_from(tmp_path):
    result = result_of(
        "v numeric BRL, p numeric percent, d interval", [["10.50", "0.33333333333333333333", "P1DT12H"]]
    )
    sheets = [Sheet("a/b", [result], "=quanto?", "SELECT 1")] * 2
    write_xlsx(sheets, file := io.BytesIO(), "pt-BR", tmp_path, datetime(2027, 1, 4, tzinfo=UTC))
    book = openpyxl.load_workbook(file)
    assert book.sheetnames == ["a b", "2 a b", "Sobre"]
    assert [(cell.value, cell.number_format) for cell in book.active[2]] == [
        (10.5, '"R$" #,##0.00'),
        (pytest.approx(1 / 3), "0.0%"),
        (timedelta(hours=36), "[h]:mm:ss"),
    ]
    assert [(str(cell.value), cell.data_type) for cell in book["Sobre"][2]] == [
        ("=quanto?", "s"),
        ("2027-01-04 00:00:00", "d"),
        ("SELECT 1", "s"),
    ]


def test_csv_leaves_an_amount_and_a_phone_number_alone():
    texts = ["-R$ 5,00", "+55 (11) 99999-0000", "-2+cmd|' /C calc'!A0"]
    write_csv([result_of("t text", [[text] for text in texts])], file := io.BytesIO(), "pt-BR")
    assert file.getvalue().decode().splitlines()[1:] == [*texts[:2], f"'{texts[2]}"]


def test_a_frame_has_real_types_and_a_notebook_gets_a_table():
    header = "v numeric, v numeric, n bigint, d date, t interval, s text"
    huge = "12345678901234567890.12"
    result = result_of(
        header, [["1.50", huge, "9007199254740993", "2026-01-31", "PT2H", "<i>"], ["2", "1", *[None] * 4]]
    )
    frame = result.to_pandas()
    assert [dtype.kind for dtype in frame.dtypes[:5]] == ["f", "O", "i", "M", "m"]
    assert (frame.iloc[:, 0].sum(), frame.iloc[0, 1], frame["n"][0]) == (3.5, Decimal(huge), 9007199254740993)
    assert "<td>&lt;i&gt;</td>" in result._repr_html_()
