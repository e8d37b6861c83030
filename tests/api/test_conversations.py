"""Finding a conversation again, and following a turn that had no answer."""

from tests.support.providers import Reply, answering, sql


def test_a_search_ignores_accents_reads_every_question_and_stays_with_its_user(ana, bia, model):
    model.play(answering("SELECT 1 AS um"))
    first = ana.ask("vendas de março")["conversation_id"]
    ana.ask("e em SÃO Paulo, 100%?", conversation_id=first)
    second = ana.ask("vendas de abril")["conversation_id"]
    bia.ask("vendas em São Paulo")

    def found(search, **page):
        return [summary.id for summary in ana.typed().conversations(search=search, **page)]

    assert found("sao marco") == found("%") == [first]
    assert found("vendas") == [second, first]
    assert found("vendas", limit=1, offset=1) == [first]
    assert found("maio") == []


def test_why_a_turn_failed_is_kept_with_it_and_left_out_of_the_event(ana, model):
    model.play([Reply("segredo do provedor", status=400)])
    (_, status), *_, (_, failure) = ana.events("quantos?")
    assert set(failure) == {"message", "reference"}
    [turn] = ana.typed().conversation(status["conversation_id"]).turns
    assert turn.cause == "O modelo de IA não deu uma resposta."


def test_a_question_sent_right_after_a_stop_follows_the_stopped_one(ana, model):
    model.play([sql("SELECT count(*) FROM pedidos"), Reply(stall=True)])
    with ana.asking("quantos pedidos há?") as events:
        conversation = next(events)[1]["conversation_id"]
        next(data for name, data in events if name == "result")
        model.play(answering("SELECT 2 AS dois", delay=0.1))
    ana.ask("e agora?", conversation_id=conversation)
    assert [turn.question for turn in ana.typed().conversation(conversation).turns] == [
        "quantos pedidos há?",
        "e agora?",
    ]
