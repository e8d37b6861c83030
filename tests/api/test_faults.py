"""Limits and failures, each on a server with settings of its own."""

import sqlite3
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import event

from tests.support.api import serving
from tests.support.postgres import free_port
from tests.support.providers import Reply, answering
from tests.support.waiting import wait_until

QUESTION = {"message": "SELECT 1"}


def test_a_user_past_the_rate_is_refused_over_chat_and_mcp_and_others_are_not(loja_url, model):
    with serving([loja_url], prosa_turns_per_minute=2, prosa_lang="en", **model.settings) as api:
        ana = api.user()
        ana.ask("SELECT 1")
        ana.call_tool("buscar_dados_sql", query="SELECT 1")
        for refusal in (
            ana.post("/v1/chat", json=QUESTION),
            ana.post_tool("buscar_dados_sql", {"query": "a"}),
        ):
            assert refusal.status_code == 429
            assert refusal.json()["message"].startswith("You are over the limit of 2 questions")
            assert 0 < int(refusal.headers["retry-after"]) <= 60
        assert ana.call_tool("executar_sql", sql="SELECT 1")["rows"] == [[1]]
        api.user().ask("SELECT 1")


def test_a_full_server_refuses_at_once_and_a_leaving_client_frees_its_place(loja_url, model):
    with serving([loja_url], prosa_max_concurrent_turns=1, **model.settings) as api:
        ana, bia = api.user(), api.user()
        model.play([Reply(stall=True)])
        before = len(model.requests)
        with ana.asking("oi"):
            wait_until(lambda: model.requests[before:])
            assert bia.post("/v1/chat", json=QUESTION).status_code == 429
        model.play(answering("SELECT 1"))
        wait_until(lambda: bia.post("/v1/chat", json=QUESTION).status_code == 200)


def test_an_export_of_the_row_limit_passes_and_one_more_row_is_refused(loja_url, model):
    with serving([loja_url], prosa_export_max_rows=1500, **model.settings) as api:
        ana = api.user()
        for rows, status in ((1500, 200), (1501, 413)):
            [result] = ana.ask(f"SELECT generate_series(1, {rows})")["results"]
            response = ana.get(f"/v1/results/{result['id']}/export")
            assert response.status_code == status
        assert "1500 linhas" in response.json()["message"]


def test_with_no_model_and_one_database_down_the_other_still_answers(loja_url):
    down = f"postgresql://u:senha@127.0.0.1:{free_port()}/fora"
    with serving([down, f"loja={loja_url}"]) as api:
        ana = api.user()
        refusal = ana.get("/v1/schema?database=fora")
        assert (refusal.status_code, "127.0.0.1" in refusal.text) == (503, False)
        questions = ana.get("/v1/starters").json()["questions"]
        assert {ana.ask(question)["source"] for question in questions} == {"direct"}


@pytest.mark.parametrize("backend", ["sqlite", "postgresql"])
def test_a_locked_store_gives_the_memory_sentence_and_recovers(
    backend, loja_url, new_database, private_home, monkeypatch
):
    monkeypatch.setattr(f"prosa.store.{backend}.WAIT_SECONDS", 0.2)
    state_url = new_database() if backend == "postgresql" else None
    with serving([loja_url], prosa_state_url=state_url) as api:
        ana = api.user()
        with closing(
            psycopg.connect(state_url) if state_url else sqlite3.connect(private_home / "store.db")
        ) as lock:
            lock.execute("LOCK prosa_store.memory" if state_url else "BEGIN EXCLUSIVE")
            failure = ana.patch("/v1/memory", json={"cargo": "analista"})
            by_tool = ana.call_tool("gravar_memoria", field="cargo", value="analista")
            assert ana.get("/v1/conversations").json() == []
        assert failure.status_code == 500
        assert failure.json()["message"] == by_tool["message"] == "Falha ao gravar a memória."
        assert "lock" in api.support_log().partition(failure.json()["reference"])[2]
        assert ana.patch("/v1/memory", json={"cargo": "analista"}).json() == {"cargo": "analista"}


def test_a_full_store_says_so_and_keeps_what_it_had(loja_url, model):
    with serving([loja_url], **model.settings) as api:
        ana = api.user()
        kept = ana.ask("SELECT 1")["conversation_id"]

        def cap_at_present_size(connection, *_):
            connection.execute("PRAGMA max_page_count = 1")

        event.listen(api.store._backend._engine, "checkout", cap_at_present_size)
        unsaved = ana.ask("SELECT repeat('x', 100000)", conversation_id=kept)
        assert unsaved["text"].endswith("Falha ao gravar a memória.")
        refused = ana.patch("/v1/memory", json={"cargo": "🙂" * 2000})
        assert refused.json()["message"] == "Falha ao gravar a memória."
        assert "disk is full" in api.support_log()
        assert len(ana.get(f"/v1/conversations/{kept}").json()["turns"]) == 1
