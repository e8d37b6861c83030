from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.core.results import ResultColumn
from prosa.presentation.formats import format_cell, format_value


@pytest.mark.parametrize(
    ("value", "column_type", "portuguese", "english"),
    [
        (1234567, "integer", "1.234.567", "1,234,567"),
        ("9007199254740993", "bigint", "9.007.199.254.740.993", "9,007,199,254,740,993"),
        ("-1500.50", "numeric", "-1.500,50", "-1,500.50"),
        ("6.0000000000000000", "numeric", "6,00", "6.00"),
        ("0.00000012", "numeric", "0,00000012", "0.00000012"),
        (0.1, "double precision", "0,1", "0.1"),
        (3000.0, "double precision", "3.000", "3,000"),
        (1.5e300, "double precision", "1,5e+300", "1.5e+300"),
        ("NaN", "numeric", "NaN", "NaN"),
        ("-Infinity", "real", "-Infinity", "-Infinity"),
        (None, "numeric", "", ""),
        (True, "boolean", "sim", "yes"),
        ("2026-04-03", "date", "03/04/2026", "Apr 3, 2026"),
        ("0044-03-15 BC", "date", "0044-03-15 BC", "0044-03-15 BC"),
        ("infinity", "timestamp without time zone", "infinity", "infinity"),
        ("2026-01-31T22:00:00-03:00", "timestamp with time zone", "31/01/2026 22:00", "Jan 31, 2026 22:00"),
        ("2026-03-01T00:00:00-03:00", "timestamp with time zone", "01/03/2026", "Mar 1, 2026"),
        (
            "2026-03-01T08:05:00.000001",
            "timestamp without time zone",
            "01/03/2026 08:05:00.000001",
            "Mar 1, 2026 08:05:00.000001",
        ),
        (
            "P1M2DT-6.000005S",
            "interval",
            "1 mês 2 dias -6,000005 segundos",
            "1 month 2 days -6.000005 seconds",
        ),
        ("infinity", "interval", "infinity", "infinity"),
        ("01310100", "text", "01310100", "01310100"),
        ("2026-04-03", "text", "2026-04-03", "2026-04-03"),
        ({"ação": [1, None]}, "jsonb", '{"ação": [1, null]}', '{"ação": [1, null]}'),
        (["1500.5", None], "numeric[]", "[1.500,5; —]", "[1,500.5; —]"),
        ([["2026-04-03"], []], "date[]", "[[03/04/2026]; []]", "[[Apr 3, 2026]; []]"),
        (["a; b", "1.5"], "text[]", '["a; b", "1.5"]', '["a; b", "1.5"]'),
        (True, "jsonb", "sim", "yes"),
    ],
)
def test_values_are_written_as_each_language_does(value, column_type, portuguese, english):
    assert format_value(value, column_type, "pt-BR") == portuguese
    assert format_value(value, column_type, "en") == english


@given(st.integers(-(10**60), 10**60), st.integers(0, 40))
def test_a_numeric_keeps_every_digit(digits, scale):
    number = Decimal(f"{digits}e-{scale}")
    shown = format_value(f"{number:f}", "numeric", "pt-BR")
    assert Decimal(shown.replace(".", "").replace(",", ".")) == number


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_reads_back_as_itself(number):
    assert float(format_value(number, "double precision", "en").replace(",", "")) == number


@pytest.mark.parametrize(
    "name", ["id", "cliente_id", "customerId", "cd_loja", "ano", "order_year", "extract"]
)
def test_keys_and_years_have_no_thousands_separator(name):
    assert format_cell(2026, ResultColumn(name=name, type="integer"), "pt-BR") == "2026"
    assert format_cell(2026.0, ResultColumn(name=name, type="double precision"), "pt-BR") == "2026"


@pytest.mark.parametrize("name", ["quantidade", "idade", "paid", "anos", "vendas_por_ano", "dias"])
def test_quantities_do(name):
    assert format_cell(2026, ResultColumn(name=name, type="integer"), "pt-BR") == "2.026"


def test_a_month_is_shown_without_its_first_day():
    month = ResultColumn(name="mês", type="timestamp with time zone")
    assert format_cell("2026-03-01T00:00:00-03:00", month, "pt-BR") == "03/2026"
    assert format_cell("2026-03-02T00:00:00-03:00", month, "pt-BR") == "02/03/2026"
    assert format_cell("2026-03-01", ResultColumn(name="dia", type="date"), "pt-BR") == "01/03/2026"
