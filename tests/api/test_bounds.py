"""What one client can make the server send, hold or go on doing."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from prosa.tools.fitting import fitted
from tests.support.api import MCP_HEADERS, tool_call
from tests.support.postgres import ENDLESS, endless_queries, run_sql
from tests.support.providers import answering
from tests.support.waiting import wait_until

WIDE = "SELECT n, repeat('\"é', 750) AS texto FROM generate_series(1, 1000) n"


def test_an_mcp_client_gets_whole_rows_up_to_100_kb_and_the_chat_gets_them_all(ana):
    response = ana.post_tool("executar_sql", {"sql": WIDE})
    result = json.loads(response.json()["result"]["content"][0]["text"])
    assert 90_000 < len(response.content) <= 100_000
    assert result["truncated"]
    assert result["rows"] == [[n + 1, '"é' * 750] for n in range(len(result["rows"]))]
    name, answer = ana.events(WIDE)[-1]
    assert (name, len(answer["results"][0]["rows"])) == ("final", 1000)


@pytest.mark.parametrize(
    "payload", [{"schema": "é\n" * 50_000}, {"rows": [["x" * 50_000]]}, {"results": [{"rows": [[1]] * 9000}]}]
)
def test_any_reply_is_cut_to_fit_and_says_so(payload):
    text = fitted(payload, 10_000)
    assert len(json.dumps(text, ensure_ascii=False).encode()) <= 10_000
    assert '"truncated":true' in text


def test_a_conversation_of_large_results_comes_a_page_at_a_time(ana):
    conversation = ana.ask(WIDE)["conversation_id"]
    ana.ask(f"{WIDE} ORDER BY 1", conversation_id=conversation)
    page = ana.get(f"/v1/conversations/{conversation}").json()
    assert (page["earlier"], [turn["question"] for turn in page["turns"]]) == (1, [f"{WIDE} ORDER BY 1"])
    [first] = ana.get(f"/v1/conversations/{conversation}?before=1").json()["turns"]
    assert len(first["results"][0]["rows"]) == 1000


def test_mcp_refuses_a_foreign_origin(api, ana):
    def status(origin, **headers):
        call = tool_call("listar_databases", {})
        return ana.post("/mcp", json=call, headers=MCP_HEADERS | {"origin": origin} | headers).status_code

    assert status(api.url) == 200
    assert status("null") == status("http://other.test", host="other.test") == 403


def test_only_its_own_client_cancels_an_mcp_call(api, ana, bia, loja_url):
    def cancel(user, **headers):
        message = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
        assert user.post("/mcp", json=message, headers=MCP_HEADERS | headers).status_code == 202

    with ThreadPoolExecutor() as threads:
        call = threads.submit(ana.call_tool, "executar_sql", sql=ENDLESS)
        wait_until(lambda: endless_queries(loja_url))
        cancel(bia)
        cancel(ana, **{"mcp-session-id": "another"})
        assert not call.done()
        cancel(ana)
        assert call.result()["kind"] != "timeout"
    wait_until(lambda: not endless_queries(loja_url))


@pytest.mark.parametrize("way", ["whole", "stream", "mcp"])
def test_a_user_removed_during_a_question_gets_no_rows_and_leaves_nothing(api, ana, model, way):
    removed = threading.Event()

    def remove_then_answer(_request):
        if not removed.is_set():
            api.store.users.remove(ana.name)
            removed.set()
        return "SELECT nome FROM clientes"

    model.play(answering(remove_then_answer))
    if way == "mcp":
        response = ana.post_tool("buscar_dados_sql", {"query": "quem?"})
    else:
        response = ana.post("/v1/chat", json={"message": "quem?", "stream": way == "stream"})
    assert "revogado" in response.text
    assert "Bia" not in response.text
    assert api.store.conversations.summaries(ana.name) == []
    assert list(api.store.audit.lines(user=ana.name))


def test_a_refused_export_is_audited(api, ana, loja_url):
    run_sql(loja_url, "CREATE TABLE passageira AS SELECT generate_series(1, 2000) AS n")
    [result] = ana.ask("SELECT n FROM passageira")["results"]
    run_sql(loja_url, "DROP TABLE passageira")
    assert ana.get(f"/v1/results/{result['id']}/export").status_code == 409
    *_, line = api.store.audit.lines(user=ana.name)
    assert (line.channel, line.outcome) == ("export", "failed")
