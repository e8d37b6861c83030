import re

import pytest

from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ToolError
from prosa.core.results import Result, ResultColumn
from prosa.presentation.wording import word_results
from tests.chat.harness import ANA


def test_the_direct_engine_answers_and_shows_its_reading(start):
    turn = start(provider=None).ask("quantos pedidos?")
    assert (turn.ending.source, turn.rows, turn.ending.usage.model_calls) == ("direct", [[[3]]], 0)
    assert re.fullmatch(r"Entendi assim: .*pedidos\.\n\nNúmero de pedidos: 3\.", turn.ending.text)


def test_a_declined_question_has_no_results_and_says_what_to_do(start):
    shop = start(provider=None)
    answer = shop.ask("por que os pedidos minguaram?").ending
    assert (answer.source, answer.results) == ("none", [])
    assert all(suggestion in answer.text for suggestion in answer.suggestions)
    with pytest.raises(ToolError, match="LLM_MODEL"):
        shop.application.chat.find_rows("por que os pedidos minguaram?", None, ANA, Cancellation())


def test_a_reading_that_was_confirmed_is_remembered_for_that_user_alone(start):
    shop = start(provider=None)
    offered = shop.ask("quantas encomendas?").ending
    assert (offered.results, offered.suggestions) == ([], ["Número de pedidos"])
    assert "Você quis dizer…?" in offered.text
    assert shop.ask("Número de pedidos", conversation_id=offered.conversation_id).rows == [[[3]]]
    assert shop.ask("Quantas encomendas").rows == [[[3]]]
    assert shop.ask("quantas encomendas?", caller=Caller("bia")).rows == []


@pytest.mark.parametrize(
    ("rows", "truncated", "text"),
    [
        ([], False, "Nada foi encontrado."),
        ([["Sul", "1234.50"]], False, "Região: Sul; Valor total: 1.234,50."),
        ([["Sul", "2"], ["Norte", None]], False, "Encontrei 2: Sul (2); Norte (sem valor)."),
        ([["A", "1"]] * 1200, False, "Encontrei 1.200, a começar por A (1); A (1); A (1)."),
        ([["A", "1"]] * 1000, True, "Estas são as primeiras 1.000 linhas; há mais."),
    ],
)
def test_rows_are_worded_in_code(rows, truncated, text):
    columns = [ResultColumn(name="região", type="text"), ResultColumn(name="valor_total", type="numeric")]
    assert word_results([Result(sql="", columns=columns, rows=rows, truncated=truncated)], "pt-BR") == text


@pytest.mark.parametrize(
    ("types", "row", "brief"),
    [
        (["text", "text", "numeric"], ["Ana", "Lima", "120.443946"], "Ana, Lima (120,44)"),
        (["numeric", "text", "integer"], ["1.5", "Ana", 2], "Ana (1,5 · 2)"),
    ],
)
def test_a_row_in_brief_is_its_names_and_then_its_figures(types, row, brief):
    columns = [ResultColumn(name="c", type=column_type) for column_type in types]
    text = word_results([Result(sql="", columns=columns, rows=[row, row])], "pt-BR")
    assert text == f"Encontrei 2: {brief}; {brief}."
