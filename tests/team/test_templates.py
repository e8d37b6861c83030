from datetime import date

import pytest

from prosa.core.caller import OWNER, Caller
from prosa.team.templates import template_of

SAVED_ON, TODAY = date(2026, 6, 17), date(2026, 8, 3)
SUM = "SELECT sum(valor) FROM vendas WHERE "
MARCH = "dia >= '2026-03-01' AND dia < '2026-04-01'"
APRIL = "dia >= '2026-04-01' AND dia < '2026-05-01'"
MAY = "dia >= '2026-05-01' AND dia < '2026-06-01'"
PART = "extract(month FROM dia) = {} AND extract(year FROM dia) = {}"


@pytest.fixture(scope="module")
def knowledge(api):
    known = api.application.sources.get().knowledge(OWNER)
    assert known.values.wait(60)
    return known


def condition_for(saved, condition, asked, knowledge=None):
    template = template_of(f"vendas {saved}", SUM + condition, SAVED_ON, "pt-BR")
    filled = template.dates_hold and template.fill(f"Vendas {asked}?", TODAY, knowledge)
    return filled.sql.removeprefix(SUM) if filled else None


# fmt: off
@pytest.mark.parametrize(("saved", "condition", "asked", "expected"), [
    ("em março de 2026", MARCH, "em abril de 2026", APRIL),
    ("em março", MARCH, "de abril", APRIL),
    ("no mês de março", MARCH, "no mês de abril", APRIL),
    ("in March 2026", MARCH, "in April 2026", APRIL),
    ("em março de 2026", MARCH, "em 2025", "dia >= '2025-01-01' AND dia < '2026-01-01'"),
    ("em 03/2026", MARCH, "no 2º trimestre de 2026", "dia >= '2026-04-01' AND dia < '2026-07-01'"),
    ("em março de 2026", "dia BETWEEN DATE '2026-03-01' AND '2026-03-31 23:59:59'", "em fevereiro de 2024",
     "dia BETWEEN DATE '2024-02-01' AND '2024-02-29 23:59:59'"),
    ("em março de 2026", "d > '20260228' AND d <= '20260331'", "em abril",
     "d > '20260331' AND d <= '20260430'"),
    ("em março de 2026", "to_char(dia, 'YYYY-MM') = '2026-03'", "em abril",
     "to_char(dia, 'YYYY-MM') = '2026-04'"),
    ("em março", "date_trunc('month', dia) = '2026-03-01'", "em maio",
     "date_trunc('month', dia) = '2026-05-01'"),
    ("em março de 2026", PART.format(3, 2026), "em dezembro de 2025", PART.format(12, 2025)),
    ("em março", "extract(month FROM dia) = 3", "em maio", "extract(month FROM dia) = 5"),
    ("em 2025", "extract(year FROM dia) = 2025", "no ano passado", "extract(year FROM dia) = 2025"),
    ("em 2025", "extract(year FROM dia) = 2025", "em 2024", "extract(year FROM dia) = 2024"),
    ("desde março de 2026", "dia >= '2026-03-01'", "desde maio de 2026", "dia >= '2026-05-01'"),
    ("até março de 2026", "dia < '2026-04-01'", "até maio de 2026", "dia < '2026-06-01'"),
    ("em 05/03/2026", "dia = '2026-03-05'", "em 30/04/2026", "dia = '2026-04-30'"),
    # Relative periods stay relative.
    ("do mês passado", MAY, "do mês passado", "dia >= '2026-07-01' AND dia < '2026-08-01'"),
    ("do mês passado", MAY, "de abril de 2026", APRIL),
    ("deste mês", PART.format(6, 2026), "deste mês", PART.format(8, 2026)),
    ("deste mês", "dia >= '2026-06-01'", "deste mês", "dia >= '2026-08-01'"),
    ("de ontem", "dia = '2026-06-16'", "de ontem", "dia = '2026-08-02'"),
    ("dos últimos 30 dias", "dia >= '2026-05-18'", "dos últimos 30 dias", "dia >= '2026-07-04'"),
    ("dos últimos 30 dias", "dia > current_date - 30", "dos últimos 7 dias", "dia > current_date - 7"),
    ("dos últimos 3 meses", "dia > now() - interval '3 months'", "dos últimos 6 meses",
     "dia > now() - interval '6 months'"),
    ("acima de 100", "valor > 100", "acima de 1.500,5", "valor > 1500.5"),
    ("acima de 10 mil", "valor > 10000 LIMIT 10", "acima de 20 mil", "valor > 20000 LIMIT 10"),
    ("entre 10 e 20", "valor BETWEEN 10 AND 20", "entre 20 e 30", "valor BETWEEN 20 AND 30"),
    ("das 2 maiores", "true ORDER BY 2 LIMIT 2", "das cinco maiores", "true ORDER BY 2 LIMIT 5"),
    ("da filial Curitiba", "filial = 'Curitiba'", "da filial sao jose", "filial = 'São José'"),
    ("de Manaus", "filial ILIKE '%Manaus%'", "do Pau d'Arco", "filial ILIKE '%Pau d''Arco%'"),
    ("de Manaus", "lower(filial) = 'manaus'", "de Curitiba", "lower(filial) = 'curitiba'"),
    ("canceladas", "status = 'cancelado'", "enviadas", "status = 'enviado'"),
    ("de São José em março acima de 5", f"filial = 'São José' AND {MARCH} AND valor > 5",
     "de Manaus em abril acima de 9", f"filial = 'Manaus' AND {APRIL} AND valor > 9"),
])
def test_a_word_that_maps_to_one_constant_changes_it(knowledge, saved, condition, asked, expected):
    assert condition_for(saved, condition, asked, knowledge) == expected


@pytest.mark.parametrize(("saved", "condition", "asked"), [
    ("em março", MARCH, "em abril canceladas"),
    ("em março", MARCH, "em abril e maio"),
    ("em março", MARCH, "desde abril"),
    ("em março", MARCH, "até abril"),
    ("em março", MARCH, "antes de abril"),
    ("em março", MARCH, "fora de abril"),
    ("em março", MARCH, "exceto abril"),
    ("em março", MARCH, "por mês"),
    ("em março", MARCH, "em 5 de abril"),
    ("em março de 2026", "to_char(dia, 'YYYY-MM') = '2026-03'", "em 2025"),
    ("em março", "extract(month FROM dia) = 3", "em maio de 2025"),
    ("em 2025", "extract(year FROM dia) = 2025", "em março de 2025"),
    ("em 2025", "extract(year FROM dia) = 2025 AND total_2025 > 0", "em 2024"),
    ("em 2025", "extract(year FROM dia) = 2025 OR extract(year FROM dia) = 2024", "em 2023"),
    ("em março de 2026", f"{MARCH} AND valor / 31 > 0", "em abril de 2026"),
    ("em março de 2026", f"{MARCH} AND entrega < '2026-04-01'", "em abril de 2026"),
    ("em março de 2026", "dia >= '2026-03-01' AND dia < DATE '2026-03-01' + interval '1 month'", "em abril"),
    ("deste mês", "dia >= '2026-06-01'", "de março"),
    ("deste mês", "dia >= '2026-06-01'", "do mês que vem"),
    ("de junho de 2026", "dia >= '2026-06-01'", "de junho de 2026"),
    ("desde março", "dia >= '2026-03-01'", "deste mês"),
    ("dos últimos 30 dias", "dia > current_date - 30 OR dia > current_date - 60", "dos últimos 7 dias"),
    ("deste ano", "dia >= '2026-01-01'", "de 2025"),
    ("do mês passado", MARCH, "do mês passado"),
    ("do mês passado", "dia >= date_trunc('month', now()) - interval '1 month'", "do ano passado"),
    ("acima de 10%", "taxa > 0.1 LIMIT 10", "acima de 20%"),
    ("acima de 10 reais", "centavos > 1000 LIMIT 10", "acima de 20 reais"),
    ("acima de 10", "valor > 10 LIMIT 10", "acima de 20"),
    ("acima de 10", "valor > 10", "abaixo de 20"),
    ("acima de 10", "valor > 10", "acima de -20"),
    ("acima de 10", "valor > 10", "acima de 20 unidades"),
    ("das 5 maiores e o resto", "posicao <= 5 OR posicao >= 6", "das 3 maiores e o resto"),
    ("das 5 maiores", "true LIMIT 5", "das 2,5 maiores"),
    ("de Curitiba", "filial = 'Curitiba'", "de Recife"),
    ("de Curitiba", "filial = 'Curitiba'", "de AM"),
    ("de Curitiba", "filial = 'Curitiba'", "de Manaus e Curitiba"),
    ("de Curitiba", "filial = 'Curitiba'", "fora de Manaus"),
    ("de Curitiba", "filial = 'Curitiba' OR uf = 'Curitiba'", "de Manaus"),
    ("canceladas", "status LIKE 'cancelado%'", "pagas"),
    ("pagas em março", f"status = 'pago' AND {MARCH.replace('dia', 'data_pagamento')}", "enviadas em março"),
    ("pagas", "status IN ('pago', 'enviado')", "canceladas"),
])
def test_any_other_difference_is_another_question(knowledge, saved, condition, asked):
    assert condition_for(saved, condition, asked, knowledge) is None
# fmt: on


def test_a_value_is_taken_only_from_what_the_role_sees(api, rede):
    known = api.application.sources.get().knowledge(Caller("sul", rede.sul))
    assert known.values.wait(60)
    assert condition_for("de Curitiba", "filial = 'Curitiba'", "de São José", known)
    assert not condition_for("de Curitiba", "filial = 'Curitiba'", "de Manaus", known)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("total_marco_2026", "total"), ("Vendas em mar", "Vendas"), ("marco", "total"), ("mes", "mes")],
)
def test_a_column_loses_the_name_of_the_old_period(name, expected):
    template = template_of("vendas em março de 2026", SUM + MARCH, SAVED_ON, "pt-BR")
    assert template.fill("vendas em abril de 2025", TODAY).heading(name) == expected
    assert template.fill("vendas em março de 2026", TODAY).heading(name) == name
