"""Two databases at once, with notes."""

import pytest

from prosa.core.caller import OWNER
from prosa.direct import Declined

SALES = "FROM pedidos p JOIN produtos r ON r.id = p.produto_id JOIN clientes c ON c.id = p.cliente_id"


@pytest.mark.parametrize(
    ("question", "database", "gold"),
    [
        (
            "quais os 3 produtos mais vendidos no ecommerce?",
            "ecommerce",
            f"SELECT r.nome, sum(quantidade) {SALES} GROUP BY r.id ORDER BY 2 DESC LIMIT 3",
        ),
        (
            "faturamento por cidade em 2026",
            "ecommerce",
            f"SELECT cidade, sum(valor_total) {SALES}"
            " WHERE data_pedido >= '2026-01-01' GROUP BY 1 ORDER BY 2 DESC",
        ),
        (
            "quantos pedidos foram pagos com pix?",
            "ecommerce",
            "SELECT count(*) FROM pagamentos WHERE forma_pagamento = 'Pix'",
        ),
        (
            "quantos cancelamentos tiveram os cardiologistas?",
            "clinica",
            "SELECT count(*) FROM consultas JOIN medicos m ON m.id = medico_id"
            " WHERE status = 'cancelada' AND especialidade = 'Cardiologia'",
        ),
        (
            "quantos pacientes têm mais de 60 anos",
            "clinica",
            "SELECT count(*) FROM pacientes WHERE nascimento <= current_date - interval '61 years'",
        ),
    ],
)
def test_the_one_database_that_reads_a_question_answers_it(demo, question, database, gold):
    reading = demo.read(question)
    assert reading.database == database
    assert demo.run(reading).rows == demo.sources[database].run(gold, OWNER).rows


def test_a_question_that_fits_both_is_asked_back_with_one_suggestion_for_each(demo):
    declined = demo.read("quantas cidades existem?")
    assert "ecommerce, clinica" in declined.text
    assert [demo.read(question).database for question in declined.suggestions] == ["ecommerce", "clinica"]


def test_a_conversation_stays_with_its_database(demo):
    assert demo.read("e em Campinas?", "quantos pacientes em Santos").database == "clinica"


@pytest.mark.parametrize("question", ["quantos pedidos foram cancelados", "médicos de Campinas"])
def test_neither_database_stretches_its_words_to_answer(demo, question):
    assert isinstance(demo.read(question), Declined)
