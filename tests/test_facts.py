from datetime import date

import pytest

from prosa.core.results import Result, ResultColumn
from prosa.crosscheck.claims import Grounds
from prosa.presentation.facts import facts_of, summary


def result(sql, columns, rows):
    pairs = (column.split(" ") for column in columns.split(", "))
    return Result(sql=sql, columns=[ResultColumn(name=name, type=kind) for name, kind in pairs], rows=rows)


VALUES = [100, 110, 120, 125, 80, 90, 95, 100, 105, 110, 140, 150]
MONTHS = result(
    "SELECT mes, sum(valor) AS total FROM vendas WHERE dia >= '2026-01-01' AND dia < '2027-01-01' GROUP BY 1",
    "mes date, total numeric",
    [[f"2026-{month:02}-01", f"{value}000.00"] for month, value in enumerate(VALUES, 1)],
)
TOTAL = result("SELECT round(sum(valor) / 1000, 2) AS total FROM vendas", "total numeric", [["1117763.20"]])
CITIES = result(
    "SELECT cidade, count(*) AS pedidos FROM vendas GROUP BY 1",
    "cidade text, pedidos bigint",
    [["Sete Lagoas", 150], ["Santos", 25], ["Loja 21", 25]],
)
MARGIN = result("SELECT lucro / receita AS margem FROM ano", "margem numeric", [["0.23456"]])


def test_a_year_of_months_is_given_whole_with_its_largest_fall():
    told = summary(MONTHS)
    facts = told["facts"]["total"]
    assert len(told["rows"]) == 12
    assert (facts["largest_fall"]["to"][0], facts["largest_fall"]["change_pct"]) == ("2026-05-01", "-36.00")
    assert (facts["largest_rise"]["change"], facts["first_to_last"]["change_pct"]) == ("30000.00", "50.00")
    assert facts["sum"] == "1325000.00"


def test_months_are_ordered_within_their_years():
    rows = [[1, 2026, 50], [12, 2025, 100]]
    months = result("SELECT * FROM t", "mes integer, ano integer, total integer", rows)
    assert facts_of(months)["total"]["first_to_last"]["change_pct"] == "-50.00"


@pytest.mark.parametrize(
    ("sql", "columns", "adds_up"),
    [
        ("SELECT mes, sum(valor) AS v FROM vendas GROUP BY 1", "mes text, v integer", True),
        ("SELECT conta, sum(saldo) AS v FROM contas GROUP BY 1", "conta text, v integer", True),
        ("SELECT mes, saldo FROM contas", "mes text, saldo integer", False),
        ("SELECT mes, sum(saldo) AS v FROM contas GROUP BY 1", "mes text, v integer", False),
        ("SELECT mes, valor FROM saldos", "mes text, valor integer", False),
        ("SELECT mes, sum(v) OVER (ORDER BY mes) AS total FROM t", "mes text, total integer", False),
        ("SELECT mes, m AS total FROM (SELECT mes, avg(v) m FROM t) s", "mes text, total integer", False),
        ("SELECT mes, sum(v) / count(*) AS total FROM t", "mes text, total integer", False),
        ("SELECT moeda, sum(valor) AS total FROM t GROUP BY 1", "moeda text, total integer", False),
        ("SELECT nome, temperatura FROM t", "nome text, temperatura integer", False),
        ("SELECT nome, valor FROM t ORDER BY 2 DESC LIMIT 3", "nome text, valor integer", False),
    ],
)
def test_only_what_adds_up_has_a_sum(sql, columns, adds_up):
    labels = ["2026-01", "2026-02", "2026-03"] if columns.startswith("mes") else "abc"
    rows = [[label, value] for label, value in zip(labels, [100, 110, 120], strict=True)]
    [facts] = facts_of(result(sql, columns, rows)).values()
    assert facts.get("sum") == ("330" if adds_up else None)
    assert ("share_pct" in facts) is adds_up


def test_sums_keep_every_digit():
    rows = [["123456789012345678901234567890.01", "NaN"], ["0.02", "1"]]
    facts = facts_of(result("SELECT * FROM t", "valor numeric, total numeric", rows))
    assert {name: one["sum"] for name, one in facts.items()} == {"valor": "123456789012345678901234567890.03"}


def unfounded(rows, sentence, question="quanto vendemos em 2026?"):
    return Grounds([summary(rows)], [rows.sql], [question], "pt-BR", date(2027, 1, 4)).unfounded(sentence)


@pytest.mark.parametrize(
    ("rows", "sentence"),
    [
        (TOTAL, "Foram R$ 1.117.763,20 em 2026."),
        (TOTAL, "Foram **R$1.117.763**, de 01/01/2026 a 31/12/2026."),
        (TOTAL, "Foram R$ 1,1 milhão, ou 1,12 mi, ou 1 117 763,2."),
        (TOTAL, "Foi mais de R$ 1 milhão, cerca de R$ 1.118.000, até 31 de dezembro."),
        (TOTAL, "The total was $1,117,763.20, or about 1.1M."),
        (MONTHS, "Houve queda de 36% em maio, de R$ 125 mil para R$ 80 mil."),
        (MONTHS, "Nos 12 meses, a soma foi R$ 1.325.000 e o crescimento, 50%."),
        (MONTHS, "O pico foi em 12/2026, com 150k."),
        (CITIES, "Sete Lagoas lidera com 150 (75%), e as outras duas têm vinte e cinco cada."),
        (CITIES, "1. A Loja 21 teve 25 dos 200 pedidos."),
        (MARGIN, "A margem foi de 23,5%, ou 23%, ou 0,23."),
    ],
)
def test_a_figure_may_be_rounded_or_come_from_the_facts(rows, sentence):
    assert unfounded(rows, sentence) == []


@pytest.mark.parametrize(
    ("rows", "sentence", "figure"),
    [
        (TOTAL, "Foram R$ 1.000.", "1.000"),
        (TOTAL, 'O total foi "R$ 999".', "999"),
        (TOTAL, "Foram mil reais.", "1"),
        (TOTAL, "Foram R$ 1.117.736,20.", "1.117.736,20"),
        (TOTAL, "Foram R$ 1,1 bilhão.", "1,1"),
        (TOTAL, "Foram R$ 1,2 milhão.", "1,2"),
        (TOTAL, "Foram R$ 1.117,76.", "1.117,76"),
        (TOTAL, "Foram R$ 1.11.7763,20.", "1.11.7763,20"),
        (TOTAL, "Foi menos de R$ 1 milhão.", "1"),
        (TOTAL, "Isso foi em 2019.", "2019"),
        (TOTAL, "Isso foi em 17/08/2026.", "17/08/2026"),
        (MONTHS, "Houve aumento de 36% em maio.", "36"),
        (MONTHS, "Houve queda de 45% em maio.", "45"),
        (CITIES, "Santos lidera, com 150 pedidos.", "150"),
        (CITIES, "São quatro cidades.", "quatro"),
        (MARGIN, "A margem foi de 32%.", "32"),
        (MARGIN, "A margem foi de 0,23%.", "0,23"),
    ],
)
def test_a_figure_that_follows_from_nothing_is_found(rows, sentence, figure):
    assert unfounded(rows, sentence) == [figure]
