"""The notes, from a question to what the user is shown."""

from pathlib import Path

import pytest

from prosa.cli.terminal import AnswerPrinter
from tests.chat.harness import shop_url, start  # noqa: F401
from tests.support.providers import Reply, answering, sql

RIGHT, WRONG = "SELECT MEASURE(faturamento) FROM itens", "SELECT sum(total) FROM itens"


@pytest.fixture
def chat(start, erp_url):  # noqa: F811
    return lambda **options: start(f"erp={erp_url}", prosa_notes=Path(__file__).parent, **options)


def test_a_stand_in_for_a_metric_goes_back_once_and_is_then_shown_with_a_warning(chat):
    session = chat()
    [mended] = session.ask(
        "Qual o faturamento?", [sql(WRONG), sql(RIGHT), Reply("Aqui está.")]
    ).ending.results
    assert (mended.sql, mended.metrics, mended.warnings) == (RIGHT, ["faturamento"], [])
    assert "Write MEASURE(faturamento)" in str(session.requests[1])
    [kept] = session.ask("Qual o faturamento?", [sql(WRONG), sql(WRONG), Reply("Aqui está.")]).ending.results
    assert [warning.kind for warning in kept.warnings] == ["other_metric"]


def test_a_model_is_shown_no_stored_or_hidden_name(chat):
    session = chat()
    session.ask("Qual o faturamento dos clientes?", answering(RIGHT))
    sent = str(session.requests)
    assert "situacao" in sent
    assert not [name for name in ("a_renda", "password_hash", "a_nome", "d_total") if name in sent]


def test_without_a_model_a_formula_is_answered_and_its_definitions_are_printed(chat, views, capsys):
    [result] = chat(provider=None).ask("faturamento líquido por filial").ending.results
    by_hand = views("""
        SELECT filial, sum(total) - (SELECT sum(v_total) FROM devolvidos WHERE filial = i.filial)
        FROM itens i WHERE d_cf = 'venda' GROUP BY 1""")
    assert {name: float(value) for name, value in result.rows} == {name: float(v) for name, v in by_hand}
    AnswerPrinter("pt-BR").show(result)
    printed = capsys.readouterr().out
    assert "Definições usadas: faturamento_liquido" in printed
    assert "faturamento = sum(d_total::numeric) WHERE d_cf = 'venda'" in printed
