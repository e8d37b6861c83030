"""What is certain is answered, and what is a guess is offered. Rows are worked out from trading.sql."""

import unicodedata

import pytest

from prosa.direct import Declined, Reading, read_question
from tests.direct.conftest import TODAY


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("the 3 best-selling products", "Wild Rice 60 | Green Tea 25 | Dark Coffee 7"),
        ("how many orders?", "5"),
        ("how many posts?", "2"),
        ("which employee has the most orders?", "Nora Finch 3"),
        ("how many orders? 🙏🏽", "5"),
        ("name and category of the cheapest product", "Cumin Spices 4"),
        ("how many orders from Leeds customers", "3"),
        ("the 2 cheapest products with their category", "Cumin Spices 4 | Wild Rice Grains 5"),
    ],
)
def test_the_databases_own_words_are_answered_at_once(trading, question, rows):
    assert trading.rows(question) == rows


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("how many clients?", "4"),
        ("quantos clientes na Alemanha?", "1"),
        ("how many custmers?", "4"),
        ("total revenue", "1050"),
        ("how much did we sell last year?", "660"),
        ("who are our top 2 customers?", "Harbour Foods 590 | Casa Verde 360"),
        ("which employee sold the most?", "Nora Finch 760"),
        ("qual vendedor mais vendeu?", "Nora Finch 760"),
        ("how many units of Green Tea did we sell?", "25"),
        ("which products are out of stock?", "Dark Coffee 0"),
        ("how many orders are on hold?", "5"),
        ("how many customers do we still have?", "4"),
        ("how many products are used?", "5"),
        ("how many products are on display?", "5"),
        ("Hi, ahead of the meeting, how many orders?", "5"),
    ],
)
def test_a_synonym_a_dropped_word_or_an_unnamed_amount_is_offered(trading, question, rows):
    assert trading.offered(question) == rows


@pytest.mark.parametrize(
    "question",
    [
        "what is the weather today?",
        "how many complaints of customers?",
        "profit by product",
        "how much did we spend on suppliers?",
    ],
)
def test_nothing_unrelated_is_offered(trading, question):
    assert trading.read(question).suggestions == []


def test_a_choice_counts_only_while_it_is_among_the_offers(trading):
    def read(choice):
        asked = {"today": TODAY, "language": "en", "confirmed": lambda question: choice}
        return read_question("how many clients?", trading.knowledges, **asked)

    assert isinstance(read("Number of customers"), Reading)
    assert isinstance(read("Number of orders"), Declined)


@pytest.mark.parametrize("question", ["top 2 customers", "total revenue", "orders"])
def test_a_short_english_question_is_answered_in_english(trading, question):
    assert trading.read(question).language == "en"


def test_decomposed_accents_are_read(oficina):
    assert oficina.rows(unicodedata.normalize("NFD", "quantas vendas em março de 2026")) == "2"


@pytest.mark.parametrize(
    ("conversation", "alone"),
    [
        (["faturamento a partir de março de 2025", "até junho"], "faturamento de março a junho de 2025"),
        (
            ["faturamento por categoria", "sem Eletrônicos", "sem Casa"],
            "faturamento por categoria exceto Eletrônicos e Casa",
        ),
        (["produtos acima de 100", "abaixo de 500"], "produtos acima de 100 e abaixo de 500"),
        (
            ["produtos com preço acima de 100", "abaixo de 500", "acima de 200"],
            "produtos acima de 200 e abaixo de 500",
        ),
        (["faturamento por mês", "só clientes de São Paulo"], "faturamento por mês em São Paulo"),
        (
            ["faturamento por mês em 2025", "só o primeiro trimestre"],
            "faturamento por mês no 1º trimestre de 2025",
        ),
        (["faturamento por mês", "só o primeiro trimestre"], "faturamento por mês no 1º trimestre de 2026"),
        (["faturamento por cidade", "só as 3 primeiras"], "top 3 cidades por faturamento"),
        (["faturamento por mês", "e por categoria também"], "faturamento por mês e categoria"),
        (["faturamento por mês", "xyzzy", "e em 2025?"], "faturamento por mês em 2025"),
        (["faturamento por mês", *["e em 2026?"] * 12, "e em 2025?"], "faturamento por mês em 2025"),
    ],
)
def test_a_follow_up_keeps_what_came_before(demo, conversation, alone):
    *previous, question = conversation
    assert demo.rows(question, *previous) == demo.rows(alone)


def test_a_bare_bound_after_a_breakdown_is_on_its_figure(demo):
    months = demo.run(demo.read("faturamento por mês")).rows
    large = [month for month in months if float(month[1]) > 50_000]
    assert 0 < len(large) < len(months)
    assert demo.run(demo.read("acima de 50000", "faturamento por mês")).rows == large


def test_a_follow_up_to_a_question_that_got_no_answer_is_only_offered(oficina):
    assert oficina.offered("e em 2025?", "quantas vendas em 2026", "qual o lucro das vendas") == "1"


def test_a_name_asked_of_two_things_shows_both(demo):
    assert len(demo.read("nome do médico e do paciente").query.fields) == 2


def test_the_demo_knows_its_best_sellers(demo):
    assert demo.rows("the 3 best-selling products") == demo.rows("quais os 3 produtos mais vendidos")
