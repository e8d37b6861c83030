from prosa.catalog.tokens import estimate_tokens
from prosa.core.caller import Caller
from tests.chat.harness import COUNT
from tests.support.providers import Reply, answering, call, sql

NOT_SAVED = "Falha ao gravar a memória."


def test_a_follow_up_sees_earlier_questions_and_their_sql(shop):
    first = shop.ask("quantos pedidos?", answering(COUNT))
    asked_back = shop.ask("e os melhores?", [Reply("Por valor ou por quantidade?")], after=first)
    last = shop.ask("por valor", answering("SELECT max(valor) FROM pedidos"), after=asked_back)
    analyst, writer = shop.requests
    assert f"Q: quantos pedidos?\nSQL: {COUNT}\nQ: e os melhores?\nA: Por valor ou por" in analyst.text
    assert "quantos pedidos?" in writer.text
    assert len(shop.store.conversations.get("ana", last.ending.conversation_id).turns) == 3


def test_history_keeps_the_latest_turns_that_fit(shop):
    turn = None
    for number in range(8):
        turn = shop.ask(f"pergunta {number} " + "muito longa " * 200, answering(COUNT), after=turn)
    history = shop.requests[0].text.partition("Conversation so far")[2].partition("Now:")[0]
    assert "pergunta 6" in history
    assert "pergunta 0" not in history
    assert estimate_tokens(history) < 900


def test_nobody_continues_anothers_conversation(shop):
    first = shop.ask("quantos pedidos?", answering(COUNT))
    assert shop.ask("e ontem?", answering(COUNT), after=first, caller=Caller("bia")).failed
    assert shop.requests == []


def test_what_is_remembered_is_shown_and_shapes_only_that_users_answers(shop):
    turn = shop.ask(
        "me chame de Doutora",
        [call("gravar_memoria", field="nome_tratamento", value="Doutora"), Reply("Certo!")],
    )
    assert [(saved.field, saved.value) for saved in turn.of("memory")] == [("nome_tratamento", "Doutora")]
    shop.ask("quantos pedidos?", answering(COUNT))
    assert ["nome_tratamento: Doutora" in request.text for request in shop.requests] == [True, True]
    shop.ask("quantos pedidos?", answering(COUNT), caller=Caller("bia"))
    assert not any("Doutora" in request.text for request in shop.requests)


def test_a_write_beside_a_query_costs_no_call(shop):
    both = Reply(calls=call("gravar_memoria", field="cargo", value="CFO").calls + sql(COUNT).calls)
    turn = shop.ask("sou CFO; quantos pedidos?", [both, Reply("Três.")])
    assert (turn.rows, shop.store.memory.read("ana")["cargo"]) == ([[[3]]], "CFO")


def test_the_topic_is_kept_current_with_no_extra_call(shop):
    first = shop.ask("quantos pedidos?", answering(COUNT))
    second = shop.ask("e em 2025?", answering(f"{COUNT} WHERE extract(year FROM dia) = 2025"), after=first)
    assert second.ending.usage.model_calls == 2
    [saved] = second.of("memory")
    assert shop.store.memory.read("ana") == {saved.field: saved.value}
    assert (saved.field, saved.value) == ("ultimo_tema", "quantos pedidos? → e em 2025?")


def test_a_refused_write_gets_the_fixed_sentence_not_the_models(shop):
    for field, value in [("cargo", "x" * 2001), ("senha", "x")]:
        turn = shop.ask("lembre disso", [call("gravar_memoria", field=field, value=value), Reply("Anotado!")])
        assert [notice.message for notice in turn.of("tool_error")] == [turn.ending.text] == [NOT_SAVED]
    assert shop.store.memory.read("ana") == {}


def test_every_query_and_outcome_is_audited(shop):
    shop.ask(
        "quantos?", [sql("SELECT 1 FROM nada"), sql("SELECT 1", exploratory=True), sql(COUNT), Reply("3")]
    )
    shop.ask("oi", [Reply("Olá!")], channel="cli")
    shop.ask("erro", [Reply(status=400)])
    assert [(x.question, x.sql, x.row_count, x.outcome) for x in shop.store.audit.lines(user="ana")] == [
        ("quantos?", "SELECT 1 FROM nada", None, "undefined_table"),
        ("quantos?", "SELECT 1", 1, "exploratory"),
        ("quantos?", COUNT, 1, "ok"),
        ("oi", None, None, "no_answer"),
        ("erro", None, None, "failed"),
    ]


def test_fixed_sentences_follow_the_setting_and_answers_the_question(start):
    shop = start(prosa_lang="en", prosa_share_rows=False)
    assert (
        shop.ask("quantos?", [Reply(status=400)]).ending.message
        == "The agent could not process the question."
    )
    total = "SELECT sum(valor) FROM pedidos"
    assert shop.ask("qual o total?", [sql(total)]).ending.text == "Resultado: 74.019."
    assert shop.ask("what is the total?", [sql(total)]).ending.text == "Result: 74,019."
