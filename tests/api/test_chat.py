import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.api import MCP_HEADERS, tool_call
from tests.support.postgres import ENDLESS, endless_queries
from tests.support.providers import Reply, call, sql
from tests.support.waiting import wait_until

FAILED = "Falha ao processar com o agente."
# Well under the statement timeout, which would end the query too.
PROMPTLY = 8


def test_the_answer_object_holds_exact_rows_and_is_kept_in_its_conversation(ana):
    answer = ana.ask("SELECT 9007199254740993::bigint AS n, sum(valor) FROM pedidos")
    assert answer["results"][0]["rows"] == [["9007199254740993", "35.50"]]
    assert (answer["source"], answer["usage"]["model_calls"]) == ("model", 2)
    [turn] = ana.get(f"/v1/conversations/{answer['conversation_id']}").json()["turns"]
    assert (turn["text"], turn["results"]) == (answer["text"], answer["results"])


def test_rows_arrive_and_can_be_exported_before_the_words_are_written(ana, bia, model):
    may_write = threading.Event()
    model.play(
        lambda request: sql("SELECT 7 AS n") if request.tools else may_write.wait(30) and Reply("Sete.")
    )
    with ana.asking("qual?") as events:
        result = next(data for name, data in events if name == "result")
        export = f"/v1/results/{result['id']}/export?format=csv"
        assert (ana.get(export).text.split(), bia.get(export).status_code) == (["\ufeffn", "7"], 404)
        may_write.set()
        *rest, (last, answer) = events
    assert "".join(data["text"] for name, data in rest if name == "token") == answer["text"] == "Sete."
    assert (last, answer["results"]) == ("final", [result])


def test_line_separators_in_rows_do_not_split_an_event(ana):
    events = ana.events(r"SELECT E'a\nb\u2028c\u0085event: error'")
    assert events[-1][1]["results"][0]["rows"] == [["a\nb\u2028c\x85event: error"]]


def test_a_silent_turn_keeps_its_connection_alive(ana, model, monkeypatch):
    monkeypatch.setattr("prosa.api.routes.chat._KEEP_ALIVE_SECONDS", 0.01)
    model.play([Reply(stall=True)])
    with ana.stream("POST", "/v1/chat", json={"message": "oi", "stream": True}) as response:
        assert ": keep-alive" in response.iter_lines()


def test_a_follow_up_shows_the_model_the_earlier_question_and_its_sql(ana, model):
    model.play([sql("SELECT count(*) FROM pedidos"), Reply("Três."), sql("SELECT 2, 'Bia'"), Reply("Dois.")])
    conversation = ana.ask("quantos pedidos há?")["conversation_id"]
    assert ana.ask("e da Bia?", conversation_id=conversation)["conversation_id"] == conversation
    assert "quantos pedidos há?" in model.requests[-2].text
    assert "SELECT count(*) FROM pedidos" in model.requests[-2].text


def test_a_marked_answer_is_replayed_with_no_model_call_for_its_user_alone(ana, bia):
    question = "SELECT count(*) FROM pedidos"
    result = ana.ask(question)["results"][0]["id"]
    assert ana.put(f"/v1/verified/{result}").json()["question"] == question
    replay = ana.ask(question)
    assert (replay["source"], replay["usage"]["model_calls"]) == ("verified", 0)
    assert bia.ask(question)["source"] == "model"
    assert ana.delete(f"/v1/verified/{result}").status_code == 204
    assert ana.ask(question)["source"] == "model"


def test_a_memory_write_is_announced_and_shapes_the_next_prompt(ana, model):
    model.play([call("gravar_memoria", field="cargo", value="tesoureira"), *[Reply("Certo.")] * 3])
    assert ("memory", {"field": "cargo", "value": "tesoureira"}) in ana.events("sou tesoureira")
    assert ana.get("/v1/memory").json()["cargo"] == "tesoureira"
    ana.ask("oi")
    assert "tesoureira" in model.requests[-1].text


def test_a_failed_tool_is_a_fixed_notice_and_the_turn_goes_on(ana, model):
    model.play([sql("SELECT 1 FROM MARCADOR_tabela"), sql("SELECT 1"), Reply("Um.")])
    events = ana.events("qual?")
    [notice] = [data for name, data in events if name == "tool_error"]
    assert notice["message"] == "A consulta cita uma tabela que não existe."
    assert events[-1][0] == "final"
    assert "marcador" not in json.dumps(events).lower()


def repeating_the_error(statement):
    return lambda request: Reply(request.tool_results[-1]) if request.tool_results else sql(statement)


@pytest.mark.parametrize(
    "script",
    [
        repeating_the_error("SELECT 1 FROM marcador_tabela"),
        repeating_the_error("SELECT ('marca' || 'dor' || nome)::int FROM clientes"),
        lambda request: Reply("marcador do provedor", status=400),
    ],
    ids=["table name", "database error", "provider error"],
)
def test_no_failure_carries_its_detail_to_the_user(api, ana, model, script):
    model.play(script)
    whole, events = ana.post("/v1/chat", json={"message": "qual?"}), ana.events("qual?")
    assert (whole.status_code, events[-1][0]) == (500, "error")
    for failure in (whole.json(), events[-1][1]):
        assert failure == {"message": FAILED, "reference": failure["reference"]}
        assert failure["reference"] in api.support_log()
    seen = whole.text + json.dumps(events) + ana.get("/v1/conversations").text + ana.get("/v1/memory").text
    assert "marcador" not in seen
    assert "marcador" in api.support_log()


def test_a_bug_is_the_fixed_sentence_too(api, ana, monkeypatch):
    def fail(*_, **__):
        raise KeyError("marcador")

    monkeypatch.setattr(api.application.chat, "ask", fail)
    monkeypatch.setattr(api.store.memory, "read", fail)
    for failure in (ana.events("oi")[-1][1], ana.get("/v1/memory").json()):
        assert failure == {"message": FAILED, "reference": failure["reference"]}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/chat", {"message": ENDLESS, "stream": True}),
        ("/v1/chat", {"message": ENDLESS}),
        ("/mcp", tool_call("executar_sql", {"sql": ENDLESS})),
        ("/mcp", tool_call("buscar_dados_sql", {"query": ENDLESS})),
    ],
    ids=["stream", "whole", "executar_sql", "buscar_dados_sql"],
)
def test_a_client_that_leaves_cancels_its_query(api, ana, loja_url, path, body):
    with closing(HTTPConnection(api.url.removeprefix("http://"))) as connection:
        connection.request("POST", path, json.dumps(body), {**ana.headers, **MCP_HEADERS})
        wait_until(lambda: endless_queries(loja_url))
    wait_until(lambda: not endless_queries(loja_url), PROMPTLY)
    wait_until(lambda: any(line.outcome != "ok" for line in api.store.audit.lines(user=ana.name)), PROMPTLY)


def test_a_client_that_leaves_stops_the_model_call(ana, model):
    model.play([Reply(stall=True)])
    before = len(model.requests)
    with ana.asking("oi"):
        wait_until(lambda: len(model.requests) > before)
    assert model.requests[-1].client_left.wait(PROMPTLY)


def test_a_hundred_simultaneous_streams_each_get_their_own_answer(api, model):
    everyone_is_waiting = threading.Barrier(100, timeout=120)

    def script(request):
        if not request.tools:
            return Reply(f"Para {request.question}.")
        everyone_is_waiting.wait()
        return sql(f"SELECT '{request.question}'")

    model.play(script)
    users = [api.user() for _ in range(100)]
    with ThreadPoolExecutor(100) as threads:
        streams = list(threads.map(lambda user: user.events(user.name), users))
    for user, events in zip(users, streams, strict=True):
        assert [data["rows"] for name, data in events if name == "result"] == [[[user.name]]]
        assert "".join(data["text"] for name, data in events if name == "token") == f"Para {user.name}."
        assert len(user.get("/v1/conversations").json()) == 1
