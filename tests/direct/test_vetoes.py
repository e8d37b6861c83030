from functools import cache

import pytest

from prosa.demo import FOLDER as DEMO
from prosa.direct import Declined
from prosa.direct.interpretation import interpret
from prosa.direct.vetoes import DOUBTS, VETOES
from prosa.language.detection import detect_language
from prosa.semantic.schema import Schema
from tests.direct.conftest import HERE, TODAY

MISREAD_WITHOUT = {
    "one_column_is_tested_twice": ("oficina", "quantas vendas em 2025 e 2026"),
    "a_value_may_be_without_it_in_all_its_rows": ("ecommerce", "cidades sem pedidos"),
    "a_denial_may_cover_more": ("seguradora", "apólices que não foram renovadas na internet"),
    "what_is_absent_is_also_needed": ("oficina", "clientes que compraram em 2025 e não compraram em 2026"),
    "the_average_may_be_of_fewer_rows": ("seguradora", "apólices renovadas com valor acima da média"),
    "it_compares_with_a_row": ("oficina", "clientes com mais vendas que o Bruno Sá"),
    "a_value_may_be_part_of_a_column_name": (
        "seguradora",
        "show the status of independence and valor of apolices",
    ),
    "the_winner_is_tested_afterwards": ("seguradora", "o corretor com mais apólices é de Natal"),
    "or_may_take_in_more": (
        "museums",
        "How many curators have an age above 30 and a salary below 3500 or an age above 60?",
    ),
    "a_row_would_be_added_twice": ("aviacao", "média de idade dos passageiros por classe"),
    "the_whole_is_summed_for_a_part": ("oficina", "total de vendas do martelo de aço"),
    "units_may_be_meant": ("oficina", "quantos produtos foram vendidos"),
    "the_rows_are_counts_themselves": ("seguradora", "how many visits"),
    "months_would_be_in_alphabetical_order": ("seguradora", "visits ordenados por mes"),
    "a_parents_column_is_measured_over_children": ("ecommerce", "qual o preço médio dos pedidos"),
    "each_value_may_want_its_own_figure": ("oficina", "quantas vendas pagas e canceladas"),
    "a_condition_may_be_for_one_figure": ("seguradora", "quantas apólices renovadas e o valor médio"),
    "one_figure_qualifies_another": ("seguradora", "maximum valor with average km"),
    "a_line_has_no_one_value_to_sort_by": ("ecommerce", "clientes ordenados por valor total"),
    "a_number_is_taken_for_a_limit": ("seguradora", "corretores com apólices em 2 áreas"),
    "a_rate_is_taken_for_a_group": ("seguradora", "valor médio por km"),
    "a_calculation_is_taken_for_a_column": ("seguradora", "o percentual de apólices renovadas"),
    "the_average_may_be_of_totals": ("ecommerce", "valor médio gasto por cliente"),
    "a_superlative_picks_a_row_for_each": (
        "oficina",
        "quais clientes tiveram valor acima de 100 na venda mais recente que fizeram",
    ),
    "a_personal_column_is_borrowed": ("aviacao", "telefone da Rita Melo"),
    "a_second_thing_is_asked_for": ("seguradora", "quantas apólices existem e quais são renovadas"),
    "the_ranking_is_of_another_noun": ("seguradora", "as cidades do corretor com mais apólices"),
    "a_table_is_reached_twice": ("ecommerce", "o faturamento dos clientes que compraram notebook"),
    "one_person_is_described_by_another": ("aviacao", "quantos passageiros são pilotos"),
    "a_state_is_borrowed": ("oficina", "clientes cancelados"),
    "the_tables_are_too_far_apart": ("seguradora", "quantas apólices com selo dourado"),
    "a_date_is_borrowed_from_children": ("seguradora", "quantas apólices com data em 2026"),
    "a_test_skips_the_noun_before_it": ("seguradora", "parcelas de corretores de Natal"),
    "an_owner_is_taken_for_what_it_owns": ("museums", "Show the names of Omar's pupils."),
    "two_columns_may_share_a_word": ("museums", "Show the fee and company of insurance of requests."),
    "the_notes_may_leave_rows_out": ("atacado", "soma de quantidade em 2026"),
    "part_of_a_formula_cannot_be_narrowed": ("atacado", "faturamento líquido por vendedor"),
    "a_named_table_has_no_effect": ("trading", "orders of customers with ship country UK"),
    "an_amount_may_be_added_or_taken_off": ("trading", "revenue without freight"),
    "a_row_is_taken_for_those_that_point_at_it": ("aviacao", "which employees report to Nilo Prado"),
}


@pytest.fixture(scope="module")
def asker_of(open_asker):
    return cache(
        lambda name: open_asker(next(f for f in (HERE / f"{name}.sql", DEMO / f"{name}.sql") if f.exists()))
    )


@pytest.mark.parametrize("veto", [*VETOES, *DOUBTS], ids=lambda veto: veto.__name__)
def test_each_veto_stops_a_misreading(veto, asker_of):
    database, question = MISREAD_WITHOUT[veto.__name__]
    asker = asker_of(database)
    assert isinstance(asker.read(question), Declined)
    found = interpret(question, Schema(asker.knowledges[0]), detect_language(question, "pt-BR"), TODAY)
    reasons = [doubt.reason for doubt in found.doubts] + [g for c in found.candidates for g in c.guesses]
    assert veto.__name__ in reasons
