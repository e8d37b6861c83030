import pytest

from prosa.direct import Declined, Reading, starter_questions


@pytest.mark.parametrize(
    "question",
    [
        "qual o lucro por produto",
        "total de vendas do martelo de aço",
        "quantos produtos foram vendidos",
        "qual o melhor cliente",
        "qual cliente mais comprou",
        "produtos com mais de 2 litros",
        "clientes cadastrados há mais de 2 anos",
        "clientes que só compraram prego",
        "clientes que compraram prego e bucha",
        "clientes que compraram todos os produtos",
        "clientes que compraram em 2025 e não compraram em 2026",
        "clientes cancelados",
        "quantas vendas de São Bruno",
        "quantas vendas da Bruna Sá",
        "quantos clientes tem Ana Lima",
        "clientes cuja primeira venda foi em 2026",
        "quais clientes tiveram valor acima de 100 na venda mais recente que fizeram",
        "clientes na venda mais recente que fizeram",
        "top 3 clientes por uf",
        "quantos clientes ativos em 2025",
        "qual o percentual de vendas canceladas",
        "quantas vendas ativas",
        "quantas vendas pagas e canceladas",
        "quantas vendas em 2025 e 2026",
        "quantas vendas em 31/02/2026",
        "quantos clientes e produtos",
        "quantos pedidos de devolução",
        "qual o segundo produto mais caro",
        "o produto mais caro de cada categoria",
        "clientes com mais vendas que o Bruno Sá",
        "produtos com preço de 2000",
        "clientes que nasceram em março",
        "preço por categoria",
        "How many sales on 03/04/2026?",
        "e em 2025?",
        "",
    ],
)
def test_what_has_no_single_safe_reading_is_declined(oficina, question):
    assert isinstance(oficina.read(question), Declined)


@pytest.mark.parametrize(
    "question",
    [
        "quantos voos de Recife",
        "quantos voos por aeroporto",
        "quantos voos em fevereiro de 2026",
        "funcionários da Marta Luz",
        "employees supervised by Nilo Prado",
        "which employees report to Nilo Prado",
        "telefone da Rita Melo",
        "salário médio dos passageiros",
        "quantos passageiros são pilotos",
        "média de idade dos passageiros por classe",
    ],
)
def test_a_column_or_a_path_that_may_be_another_is_declined(aviacao, question):
    assert isinstance(aviacao.read(question), Declined)


def test_a_decline_names_the_unknown_words_offers_real_questions_and_says_how_to_set_a_model(oficina):
    declined = oficina.read("quantas vendas suspeitas em 2026?")
    assert "“suspeitas”" in declined.text
    assert "LLM_MODEL" in declined.text
    assert declined.suggestions[0] == "Número de vendas com data de venda em 2026"
    assert all(isinstance(oficina.read(question), Reading) for question in declined.suggestions)


def test_each_reading_of_an_ambiguous_question_is_offered(aviacao):
    suggestions = aviacao.read("quantos voos em fevereiro de 2026").suggestions
    assert [aviacao.rows(question) for question in suggestions[:2]] == ["2", "3"]


@pytest.mark.parametrize(
    "question", ["apague as vendas canceladas", "Por favor, cancele a venda 3", "delete all the products"]
)
def test_an_order_to_change_data_is_told_that_prosa_only_reads(oficina, question):
    assert oficina.read(question).text in (
        "Eu só consulto os dados; não posso alterá-los.",
        "I only read the data; I cannot change it.",
    )


def test_a_long_question_is_declined_unread(oficina):
    assert "longa demais" in oficina.read("quantas vendas " * 10_000).text


@pytest.mark.parametrize("language", ["pt-BR", "en"])
def test_every_starter_question_has_rows(aviacao, language):
    questions = starter_questions(aviacao.knowledges[0], language)
    assert len(questions) == 4
    assert all(aviacao.rows(question) for question in questions)
