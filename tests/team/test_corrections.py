from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from prosa.client import ApiError
from prosa.core.caller import OWNER
from prosa.store.tables import team_questions
from tests.support.providers import Reply, answering, sql

TOTAL = "SELECT sum(valor) AS total FROM vendas"


@pytest.fixture
def curator(api, model):
    user = api.user()
    api.store.users.change(user.name, curator=True)
    with user.typed() as client:
        yield client
        for published in client.team_questions():
            client.withdraw(published.id)


def ask(user, model, question, query=TOTAL, **fields):
    model.play(answering(query, "Um texto reservado."))
    return user.ask(question, **fields)


def reviews_of(curator, word):
    return [review for review in curator.reviews() if word in review.question.lower()]


def test_only_curators_review_and_publish(api, ana):
    draft = {"question": "x", "sql": "SELECT 1", "database": "rede"}
    for route in ("GET /v1/reviews", "DELETE /v1/reviews/1", "POST /v1/team/run", "POST /v1/team/verified"):
        assert ana.request(*route.split(), json=draft).status_code == 403
    assert ana.get("/v1/team/verified").status_code == ana.delete("/v1/team/verified/1").status_code == 403
    assert api.store.users.is_curator(OWNER.user)


def test_like_complaints_are_one_review_without_rows_text_or_names(api, ana, sul, curator, model):
    lone = ask(ana, model, "receita bruta?")
    ana.typed().give_feedback(lone["id"], False)
    for user, question in ((ana, "Qual é a receita?"), (sul, "receitas")):
        answer = ask(user, model, question)
        user.typed().give_feedback(answer["id"], False, f"sem os cancelados ({len(question)})")
    assert ana.put(f"/v1/answers/{answer['id']}/feedback", json={"right": True}).status_code == 404
    first, second = reviews_of(curator, "receita")
    assert (first.reason, first.count, first.sql, first.database, second.count) == (
        "wrong",
        2,
        TOTAL,
        "rede",
        1,
    )
    assert first.comments == ["sem os cancelados (8)", "sem os cancelados (17)"]
    assert not any(secret in first.model_dump_json() for secret in ("54123", "reservado", ana.name, sul.name))

    [turn] = sul.typed().conversation(answer["conversation_id"]).turns
    assert (turn.id, turn.feedback.right) == (answer["id"], False)
    sul.typed().take_feedback_back(answer["id"])
    ana.typed().delete_conversation(lone["conversation_id"])
    assert [review.count for review in reviews_of(curator, "receita")] == [1, 1]
    curator.close_review(first.id)
    api.store.users.remove(ana.name)
    assert reviews_of(curator, "receita") == []


def test_turns_that_went_badly_reach_the_curators_by_themselves(ana, curator, model):
    ask(ana, model, "apuro sem resposta", Reply("Não sei."))
    ask(ana, model, "apuro com aviso", f"{TOTAL} WHERE filial = 'curitiba'")
    ask(ana, model, "apuro nenhum")
    model.play([sql("SELECT 1 FROM nada"), Reply("Chave ruim.", status=401)])
    assert ana.post("/v1/chat", json={"message": "apuro que falha"}).status_code == 500
    found = {review.question: review for review in reviews_of(curator, "apuro")}
    assert {question: review.reason for question, review in found.items()} == {
        "apuro sem resposta": "declined",
        "apuro com aviso": "warned",
        "apuro que falha": "failed",
    }
    assert found["apuro que falha"].sql == "SELECT 1 FROM nada"


def test_a_published_question_serves_everyone_through_their_own_role(ana, sul, curator, model):
    paid = f"{TOTAL} WHERE status <> 'cancelado'"
    ana.typed().give_feedback(ask(ana, model, "Qual o giro?")["id"], False)
    assert curator.try_sql(paid).rows == [["54103"]]
    curator.publish("qual o giro", TOTAL)
    published = curator.publish("Qual o giro?", paid, "rede")
    assert (curator.team_questions(), reviews_of(curator, "giro")) == ([published], [])
    for user, total in ((ana, "54103"), (sul, "103")):
        answer = ask(user, model, "qual o giro")
        assert (answer["source"], answer["results"][0]["rows"], model.requests) == ("verified", [[total]], [])
    curator.withdraw(published.id)
    assert ask(ana, model, "qual o giro")["source"] == "model"


@pytest.mark.parametrize("query", ["DELETE FROM vendas", "SELECT inexistente FROM vendas", "SELECT 1 / 0"])
def test_sql_that_does_not_run_is_not_published(curator, query):
    with pytest.raises(ApiError) as refusal:
        curator.publish("qual?", query)
    assert (refusal.value.status, curator.team_questions()) == (422, [])


@pytest.mark.parametrize("query", ["SELECT sum(margem) FROM vendas", "SELECT salario FROM folha_sigilosa"])
def test_a_role_that_cannot_run_it_learns_nothing_of_it(ana, sul, curator, model, query):
    curator.publish("qual o segredo da casa?", query)
    ask(ana, model, "qual o segredo da nossa casa?")
    assert query in model.requests[0].text
    for question in ("qual o segredo da casa?", "qual o segredo da nossa casa?"):
        answer = ask(sul, model, question)
        assert answer["source"] == "model"
        assert query not in f"{answer} {model.requests[0].text}"
    assert "segredo" not in sul.get("/v1/starters").text


def test_another_value_or_period_replays_and_says_so(api, ana, curator, model):
    assert api.application.sources.get().knowledge(OWNER).values.wait(60)
    march = "dia >= '2026-03-01' AND dia < '2026-04-01'"
    query = f"SELECT sum(valor) AS total_marco FROM vendas WHERE filial = 'Manaus' AND {march}"
    published = curator.publish("vendas de Manaus em março de 2026", query)
    assert published.message.endswith("trocando “Manaus”, “março de 2026”.")
    answer = ask(ana, model, "vendas de Curitiba em abril de 2026")
    [result] = answer["results"]
    assert (result["columns"][0]["name"], result["rows"], model.requests) == ("total", [["3"]], [])
    assert "com “Curitiba”, 01/04/2026 a 30/04/2026 e" in answer["text"]

    curator.publish("soma de Manaus", f"{TOTAL} WHERE filial = 'Manaus' AND uf = 'AM'")
    assert ask(ana, model, "soma de Curitiba")["source"] == "model"


def test_dates_that_a_curator_fixed_are_kept_and_pointed_out_but_last_month_moves(api, ana, curator, model):
    march = f"{TOTAL} WHERE dia >= '2026-03-01' AND dia < '2026-04-01'"
    assert "datas fixas" in curator.publish("vendas da campanha", march).message
    assert not curator.publish("vendas do mês passado", march).replays
    assert ask(ana, model, "vendas do mês passado")["source"] == "model"
    with api.store._backend.writing() as connection:
        connection.execute(update(team_questions).values(published_at=datetime(2026, 4, 15, tzinfo=UTC)))
    [result] = ask(ana, model, "vendas da campanha")["results"]
    assert (result["sql"], result["warnings"][0]["kind"]) == (march, "fixed_dates")
    answer = ask(ana, model, "vendas do mês passado")
    assert answer["source"] == "verified"
    assert (
        f"dia < '{datetime.now(api.application.sources.get().database.zone):%Y-%m}-01'"
        in answer["results"][0]["sql"]
    )


def test_the_preview_proposes_the_whole_question_and_saves_nothing(ana, model):
    first = ask(ana, model, "soma das vendas")
    follow_up = ask(
        ana, model, "e as pagas?", f"{TOTAL} WHERE status = 'pago'", conversation_id=first["conversation_id"]
    )
    client = ana.typed()
    preview = client.preview_mark(follow_up["id"])
    assert (preview.question, preview.earlier) == ("soma das vendas — e as pagas?", ["soma das vendas"])
    assert "no meio de uma conversa" in preview.message
    assert client.marks() == []
    unconfirmed = ana.put(f"/v1/verified/{follow_up['results'][0]['id']}").json()
    assert (unconfirmed["replays"], unconfirmed["message"][:17]) == (False, "Não será repetida")
    client.delete_conversation(first["conversation_id"])
    assert client.mark(unconfirmed["id"], "soma das vendas pagas").replays
    assert ask(ana, model, "soma das vendas pagas")["results"][0]["rows"] == [["54100"]]


def test_half_an_answer_is_replayed_only_for_its_half_of_the_question(ana, model):
    model.play([sql(TOTAL, "SELECT 1 FROM nada"), Reply("Não há nada."), Reply("Pronto.")])
    answer, client = ana.ask("vendas e notas?"), ana.typed()
    assert "só parte" in client.preview_mark(answer["id"]).message
    assert not client.mark(answer["id"], "Vendas e notas").replays
    assert ask(ana, model, "vendas e notas?")["source"] == "model"
    assert client.mark(answer["id"], "vendas?").replays


def test_one_unmark_or_one_complaint_ends_a_replay_from_any_of_its_answers(ana, model):
    client = ana.typed()
    for undo in (client.unmark, lambda answer_id: client.give_feedback(answer_id, False)):
        for answer in [ask(ana, model, "quanto entrou?"), ask(ana, model, "Quanto entrou")]:
            client.mark(answer["id"])
        replayed = ask(ana, model, "quanto entrou?")
        assert [mark.id for mark in client.marks()] == [replayed["mark_id"]]
        assert client.conversation(replayed["conversation_id"]).turns[0].mark_id == replayed["mark_id"]
        undo(replayed["id"])
        assert client.conversation(replayed["conversation_id"]).turns[0].mark_id is None
        assert ask(ana, model, "quanto entrou?")["source"] == "model"
