from contextlib import suppress
from datetime import date

import pytest

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError
from prosa.crosscheck.case import Case, Inquiry
from prosa.crosscheck.metrics import replaced_metrics

SOLD = "FROM itens WHERE d_cf = 'venda'"


def doubts(erp, question, sql, earlier=()):
    def peek(peeked):
        with suppress(ToolError):
            return erp.run(peeked, OWNER)

    inquiry = Inquiry(question, date(2026, 6, 1), "pt-BR", earlier, follows_up=bool(earlier))
    case = Case(inquiry, erp.run(sql, OWNER), erp.knowledge(OWNER), peek)
    return [doubt.words for doubt in replaced_metrics(case)]


@pytest.mark.parametrize(
    ("question", "sql", "said"),
    [
        ("Qual o faturamento?", "SELECT sum(total) AS faturamento FROM itens", "faturamento"),
        ("Quanto faturamos?", "SELECT sum(total) FROM itens", "faturamos"),
        ("Total de vendas", "SELECT sum(v_total) FROM devolvidos", "vendas"),
        ("Receitas por filial", "SELECT filial FROM itens GROUP BY 1 ORDER BY sum(total)", "Receitas"),
        ("Qual o faturamento líquido?", "SELECT MEASURE(faturamento) FROM itens", "faturamento líquido"),
        ("Qual o faturamento?", "SELECT MEASURE(faturamento_liquido) FROM itens", "faturamento"),
        ("Qual a margem?", f"SELECT sum(lucro) / sum(d_custo) {SOLD}", "margem"),
        ("Qual a margem?", "SELECT MEASURE(faturamento) / MEASURE(custo) FROM itens", "margem"),
    ],
)
def test_something_else_in_the_place_of_a_named_metric_is_doubted(erp, question, sql, said):
    assert doubts(erp, question, sql) == [said]


def test_a_follow_up_keeps_the_metric(erp):
    earlier = ["Qual o faturamento?", "SELECT MEASURE(faturamento) FROM itens"]
    assert doubts(erp, "E na matriz?", "SELECT sum(total) FROM itens", earlier) == ["faturamento"]


@pytest.mark.parametrize(
    ("question", "sql"),
    [
        ("Qual o faturamento?", "SELECT MEASURE(faturamento), count(*) FROM itens"),
        ("Faturamento por filial", f"SELECT filial, round(sum(total)) {SOLD} GROUP BY 1"),
        ("Faturamento de 2026", f"SELECT sum(CASE WHEN dia >= '2026-01-01' THEN total ELSE 0 END) {SOLD}"),
        ("Faturamento", "SELECT sum(total) FILTER (WHERE d_cf = 'venda') FROM itens"),
        ("Qual a margem?", f"SELECT 100 * sum(lucro) / sum(total) {SOLD}"),
        ("Qual a margem sobre o faturamento?", "SELECT MEASURE(margem) FROM itens"),
        ("Faturamento líquido", "SELECT (SELECT MEASURE(faturamento) FROM itens) - sum(v_total) FROM sd1"),
        ("Quantas vendas houve?", f"SELECT count(*) {SOLD}"),
        ("Liste as vendas", f"SELECT * {SOLD}"),
        ("Qual o lucro das vendas?", f"SELECT sum(lucro) {SOLD}"),
        ("Qual a média das vendas?", f"SELECT avg(total) {SOLD}"),
    ],
)
def test_the_same_numbers_or_another_figure_asked_for_are_not(erp, question, sql):
    assert doubts(erp, question, sql) == []
