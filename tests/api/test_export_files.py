import csv
import io
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest

from prosa.presentation.exports import ExportTooLargeError, write_csv
from prosa.presentation.exports.xlsx_file import Sheet, write_xlsx

ORDINARY = """
SELECT 'São Paulo; "SP"' AS "Região", -1234.50 AS valor, 0.1::float8 + 0.2 AS real, true AS pago,
       date '2026-03-04' AS dia, timestamp '2026-01-31 22:00' AS hora, NULL AS nada, ARRAY['é'] AS lista
"""
EXTREME = """
SELECT 9007199254740993::bigint, 12345678901234567890.123456789, 'NaN'::float8, '-Infinity'::numeric,
       date '1899-12-31', 'infinity'::timestamp, '007'
"""
FORMULAS = [
    "=1+1",
    "+1+A1",
    "-1+A1",
    "@A1",
    "\t=1",
    " =1",
    "{=1}",
    "https://example.invalid",
    "<r><t>a</t></r>",
]


def as_csv(result, language="pt-BR"):
    write_csv([result], file := io.BytesIO(), language)
    return file.getvalue().decode()


@pytest.fixture
def as_sheet(tmp_path):
    def convert(*batches):
        write_xlsx(
            [Sheet("Prosa", batches, "", "")], file := io.BytesIO(), "pt-BR", tmp_path, datetime.now(UTC)
        )
        return openpyxl.load_workbook(file).active, zipfile.ZipFile(file).read(
            "xl/worksheets/sheet1.xml"
        ).decode()

    return convert


def test_csv_follows_each_languages_excel(awkward):
    result = awkward.database.execute(ORDINARY)
    assert as_csv(result) == (
        "\ufeffRegião;valor;real;pago;dia;hora;nada;lista\r\n"
        '"São Paulo; ""SP""";-1234,50;0,30000000000000004;VERDADEIRO;'
        '2026-03-04;2026-01-31 22:00:00;;"[""é""]"\r\n'
    )
    assert ",-1234.50,0.30000000000000004,TRUE," in as_csv(result, "en")


def test_xlsx_holds_real_numbers_and_dates(awkward, as_sheet):
    sheet, _ = as_sheet(awkward.database.execute(ORDINARY))
    day, moment = datetime.fromisoformat("2026-03-04"), datetime.fromisoformat("2026-01-31 22:00")
    assert [cell.value for cell in sheet[2]] == [
        'São Paulo; "SP"',
        -1234.5,
        0.1 + 0.2,
        True,
        day,
        moment,
        None,
        '["é"]',
    ]
    assert (sheet["B2"].number_format, sheet["E2"].number_format) == ("#,##0.00", "dd/mm/yyyy")


def test_no_digit_is_lost(awkward, as_sheet):
    result = awkward.database.execute(EXTREME)
    kept = [
        "9007199254740993",
        "12345678901234567890,123456789",
        "NaN",
        "-Infinity",
        "1899-12-31",
        "infinity",
        "007",
    ]
    assert [cell.value for cell in as_sheet(result)[0][2]] == kept
    assert as_csv(result).split()[1].replace("'", "").split(";") == kept


def test_neither_cells_nor_headers_become_formulas_links_or_markup(awkward, as_sheet):
    result = awkward.database.execute("SELECT " + ", ".join(f"'{text}' AS \"{text}\"" for text in FORMULAS))
    inert = [f"'{text}" for text in FORMULAS[:6]] + FORMULAS[6:]
    assert list(csv.reader(io.StringIO(as_csv(result)[1:]), delimiter=";")) == [inert, inert]
    sheet, xml = as_sheet(result)
    assert [[cell.value for cell in row] for row in sheet] == [FORMULAS, FORMULAS]
    assert "<f" not in xml
    assert "hyperlink" not in xml


def test_what_a_worksheet_cannot_hold_is_refused_and_leaves_no_file(awkward, as_sheet, tmp_path, monkeypatch):
    monkeypatch.setattr("prosa.presentation.exports.xlsx_file.MAX_ROWS", 4)
    two = awkward.database.execute("SELECT repeat('x', 32767) FROM generate_series(1, 2)")
    assert as_sheet(two, two)[0].max_row == 5
    for batches in ([two] * 3, [awkward.database.execute("SELECT repeat('🙂', 16384)")]):
        with pytest.raises(ExportTooLargeError):
            as_sheet(*batches)
    assert list(tmp_path.iterdir()) == []


def test_awkward_text_and_many_columns_keep_their_places(awkward, as_sheet):
    numbers = ", ".join(map(str, range(800)))
    sheet, xml = as_sheet(awkward.database.execute(rf"SELECT E' a&b\r\n<', E'\001_x0041_', NULL, {numbers}"))
    assert sheet["A2"].value == " a&b\r\n<"
    assert "_x0001__x005F_x0041_" in xml
    assert [cell.value for cell in sheet[2]][2:] == [None, *range(800)]
    assert '<dimension ref="A1:ADW2"/>' in xml
