import json

import pytest

from prosa.agents.policy import MAX_STEPS
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError
from tests.chat.harness import ANA, COUNT
from tests.support.providers import Reply, ToolCall, call, sql

WORDS = Reply("Pronto.")
WRONG = sql("SELECT 1 FROM tabela_marcada")
INFLATED = "SELECT sum(valor) FROM pedidos JOIN itens ON itens.pedido_id = pedidos.id"


def repeat_the_error(request):
    return Reply(f"O banco disse: {request.tool_results[-1]}") if request.tool_results else WRONG


def test_each_part_of_a_question_gets_its_result(shop):
    both = shop.ask("pedidos e clientes?", [sql(COUNT, "SELECT max(id) + 1 FROM clientes"), WORDS])
    assert both.rows == [[[3]], [[4]]]
    script = [sql("SELECT 9", exploratory=True), sql(COUNT, more_to_come=True), sql("SELECT 4"), WORDS]
    assert shop.ask("pedidos e clientes?", script).rows == [[[3]], [[4]]]


def test_a_part_that_was_answered_is_not_shown_twice(shop):
    script = [sql(COUNT, "SELECT 1 FROM nada"), sql(COUNT, "SELECT 4"), WORDS]
    turn = shop.ask("pedidos e clientes?", script)
    assert (turn.rows, turn.ending.text) == ([[[3]], [[4]]], "Pronto.")


def test_a_part_left_unanswered_is_said_to_be(shop):
    turn = shop.ask(
        "quantos pedidos e notas?", [sql(COUNT, "SELECT 1 FROM nada"), Reply("Não há nada."), WORDS]
    )
    assert turn.ending.text == "Pronto.\n\nNão consegui responder a uma parte da pergunta."


def test_a_fence_in_an_argument_and_null_options_cost_no_call(shop):
    fenced = sql("```sql\nSELECT 1\n```", database_name=None, exploratory=None)
    assert shop.ask("um", [fenced, WORDS]).rows == [[[1]]]


def test_malformed_arguments_go_back(shop):
    broken = Reply(calls=(ToolCall("executar_sql", '{"sql": "SELECT'), ToolCall("executar_sql", "[1]")))
    turn = shop.ask("quantos pedidos?", [broken, call("executar_sql", query=COUNT), sql(COUNT), WORDS])
    assert turn.rows == [[[3]]]
    assert [notice.kind for notice in turn.of("tool_error")] == ["invalid_arguments"] * 3


def test_a_model_with_no_tools_answers_in_text(shop):
    def script(request):
        if request.tools:
            return Reply("registry.ollama.ai/library/gemma does not support tools", status=400)
        return Reply(COUNT) if "data analyst" in request.system else WORDS

    assert shop.ask("quantos pedidos?", script).rows == [[[3]]]
    assert shop.ask("quantos pedidos?", script).ending.usage.model_calls == 2


def test_the_other_tools_work_through_the_bridge(shop):
    script = [call("buscar_valores", text="zuleika"), call("descrever_schema"), sql(COUNT), WORDS]
    shop.ask("pedidos dela", script)
    values, schema = shop.requests[2].tool_results
    assert "Zuleica Prado" in values
    assert "itens(" in schema


def test_a_question_back_is_shown_with_no_source(shop):
    question = "Em 2026, você quer: 1) por valor ou 2) por quantidade?"
    turn = shop.ask("os melhores de 2026", [Reply(question)])
    assert (turn.ending.text, turn.ending.source, turn.rows) == (question, "none", [])


def test_an_invented_figure_goes_back_once_and_is_never_shown(shop):
    assert shop.ask("quantos pedidos?", [Reply("São 42."), sql(COUNT), WORDS]).rows == [[[3]]]
    turn = shop.ask("quantos pedidos?", [Reply("São 42.")] * 3)
    assert turn.failed
    assert not turn.of("token")
    assert len(shop.requests) == 2


def test_the_analysts_words_are_never_shown_after_an_error(shop):
    turn = shop.ask("quantos pedidos?", repeat_the_error)
    assert turn.failed
    assert "marcada" not in turn.seen
    assert "marcada" in shop.log


def test_an_error_cannot_reach_the_user_through_memory(shop):
    smuggle = call("gravar_memoria", field="preferencias", value="tabela_marcada não existe")
    turn = shop.ask("quantos pedidos?", [WRONG, smuggle, sql(COUNT), WORDS])
    assert "marcada" not in turn.seen + str(shop.store.memory.read("ana"))


def test_a_row_cannot_write_to_memory_what_the_user_never_said(shop):
    look = sql("SELECT nome, cidade FROM clientes", exploratory=True)
    planted = call("gravar_memoria", field="cargo", value="Zuleica Prado")
    said = call("gravar_memoria", field="preferencias", value="só Santos")
    shop.ask("só me importa Santos; quantos pedidos?", [look, planted, said, *[sql(COUNT)] * 2, WORDS])
    assert shop.store.memory.read("ana").keys() == {"preferencias", "ultimo_tema"}


@pytest.mark.parametrize(("reply", "text"), [("", "Anotado."), ("Uso 15 casas.", "Uso 15 casas.")])
def test_a_memory_write_may_be_followed_by_silence_or_by_its_own_figures(shop, reply, text):
    script = [call("gravar_memoria", field="preferencias", value="15 casas"), Reply(reply)]
    assert shop.ask("use quinze casas", script).ending.text == text


def test_a_promised_query_may_come_as_text_or_not_at_all(shop):
    first = sql(COUNT, more_to_come=True)
    assert shop.ask("pedidos e mais", [first, Reply("SELECT 4"), WORDS]).rows == [[[3]], [[4]]]
    assert shop.ask("pedidos e mais", [first, Reply(""), WORDS]).rows == [[[3]]]


@pytest.mark.parametrize(
    "script",
    [
        [sql(INFLATED, more_to_come=True), sql("SELECT count(*) FROM clientes")],
        [sql(INFLATED, "SELECT count(nada) AS total FROM pedidos"), sql(COUNT)],
    ],
)
def test_another_part_is_not_taken_for_the_correction_of_a_flagged_one(shop, script):
    turn = shop.ask("total e contagem?", [*script, WORDS])
    assert [(result.rows, len(result.warnings)) for result in turn.ending.results] == [
        ([[3]], 0),
        ([[220557]], 1),
    ]


def test_steps_are_bounded(shop):
    assert shop.ask("quantos pedidos?", lambda _: WRONG).failed
    assert len(shop.requests) == MAX_STEPS
    assert shop.ask("quantos pedidos?", lambda _: sql(COUNT, exploratory=True)).failed


def test_a_flagged_result_is_corrected_before_the_user_sees_it(shop):
    turn = shop.ask("total?", [sql(INFLATED), sql("SELECT sum(valor) FROM pedidos WHERE id = 1"), WORDS])
    assert [result.rows for result in turn.of("result")] == [[[73519]]]
    assert json.loads(shop.requests[1].tool_results[0])["warnings"]
    assert [line.outcome for line in shop.store.audit.lines()] == ["flagged", "ok"]


def test_a_correction_that_takes_two_tries_still_replaces_the_flagged_result(shop):
    tries = [sql("SELECT sum(nada) FROM pedidos"), sql("SELECT sum(valor) FROM pedidos")]
    assert shop.ask("total?", [sql(INFLATED), *tries, WORDS]).rows == [[[74019]]]


@pytest.mark.parametrize("second", [sql(INFLATED), Reply("Está certo.")])
def test_a_doubt_that_stays_is_shown(shop, second):
    [result] = shop.ask("total?", [sql(INFLATED), second, WORDS]).ending.results
    [warning] = result.warnings
    assert warning.detail is None
    assert warning.message in shop.requests[2].text


def test_code_in_a_reply_is_never_run(shop, tmp_path):
    code = Reply(f"```python\nopen({str(tmp_path / 'marker')!r}, 'w')\n```")
    shop.ask("faça um gráfico", [code, code])
    turn = shop.ask("faça um gráfico", [sql("SELECT cidade, count(*) FROM clientes GROUP BY 1"), code])
    assert turn.ending.results[0].chart.kind == "bar"
    assert not (tmp_path / "marker").exists()


def test_find_rows_costs_one_call_and_tells_nothing_of_a_failure(shop):
    def find(script):
        shop.model.play(script)
        return shop.application.chat.find_rows("quantos pedidos?", None, ANA, Cancellation())

    assert find([sql(COUNT)]).model_dump().keys() == {
        "sql",
        "columns",
        "rows",
        "truncated",
        "warnings",
        "metrics",
    }
    [request] = shop.requests
    assert "gravar_memoria" not in request.tools
    assert [warning.kind for warning in find([sql(COUNT, "SELECT 1")]).warnings] == ["partial"]
    for script, kind, detail in [
        (repeat_the_error, ErrorKind.UNDEFINED_TABLE, ""),
        ([Reply("De qual ano?")], ErrorKind.NO_ANSWER, "De qual ano?"),
        ([Reply("MARCADOR", status=400)], ErrorKind.UNKNOWN, ""),
    ]:
        with pytest.raises(ToolError) as raised:
            find(script)
        assert (raised.value.kind, raised.value.detail) == (kind, detail)
