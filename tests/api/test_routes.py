import asyncio
import json
import re

import httpx
import pytest
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from prometheus_client.parser import text_string_to_metric_families

from prosa.api import running
from prosa.core.errors import SetupError
from tests.support.api import serving

JSON = {"Content-Type": "application/json"}


def test_every_route_but_health_and_the_openapi_pages_needs_a_live_token(api, ana):
    paths = ana.get("/openapi.json").json()["paths"]
    routes = [(method, re.sub(r"{\w+}", "x", path)) for path in paths for method in paths[path]]
    routes += [("post", "/mcp"), ("get", "/mcp"), ("get", "/unknown")]
    api.store.users.remove(ana.name)
    with httpx.Client(base_url=api.url, trust_env=False) as nobody:
        for client in (nobody, ana, api.bearing("wrong")):
            passed = [route for route in routes if client.request(*route).status_code != 401]
            assert passed == [("get", "/healthz")]
        assert {nobody.get(page).status_code for page in ("/docs", "/redoc", "/openapi.json")} == {200}


def test_nobody_reaches_anothers_data(ana, bia, model):
    ana.patch("/v1/memory", json={"cargo": "segredo"})
    answer = ana.ask("SELECT 'segredo'")
    conversation, result = answer["conversation_id"], answer["results"][0]["id"]
    mark = ana.put(f"/v1/verified/{result}").json()["id"]
    attempts = [
        bia.get(f"/v1/conversations/{conversation}"),
        bia.delete(f"/v1/conversations/{conversation}"),
        bia.post("/v1/chat", json={"message": "SELECT 1", "conversation_id": conversation}),
        bia.post("/v1/chat", json={"message": "SELECT 1", "conversation_id": conversation, "stream": True}),
        bia.get(f"/v1/results/{result}/export?format=csv"),
        bia.post(f"/v1/results/{result}/link"),
        bia.put(f"/v1/verified/{result}"),
        bia.delete(f"/v1/verified/{mark}"),
    ]
    assert {(attempt.status_code, attempt.text) for attempt in attempts} == {
        (404, '{"message":"Não encontrado."}')
    }
    assert [bia.get(f"/v1/{path}").json() for path in ("memory", "conversations", "verified")] == [{}, [], []]
    bia.call_tool("gravar_memoria", field="cargo", value="outro", user=ana.name)
    bia.ask("SELECT 1", user=ana.name)
    assert not any("segredo" in request.text for request in model.requests[-2:])
    assert (ana.get("/v1/memory").json()["cargo"], bia.get("/v1/memory").json()["cargo"]) == (
        "segredo",
        "outro",
    )
    assert len(ana.get("/v1/verified").json()) == len(ana.get("/v1/conversations").json()) == 1


def test_memory_takes_2000_characters_and_refuses_anything_more_or_else(ana):
    full = {"preferencias": "🙂" * 2000}
    assert ana.patch("/v1/memory", json=full).json() == full
    for bad in (
        {"senha": "x"},
        {"preferencias": "é" * 2001},
        {"ultimo_tema": 1},
        {"\ud800": ""},
        {"cargo": "\0"},
    ):
        refusal = ana.patch("/v1/memory", content=json.dumps({"nome_tratamento": "Ana", **bad}), headers=JSON)
        assert (refusal.status_code, refusal.json()["message"][:15]) == (422, "Nada foi salvo.")
    assert ana.get("/v1/memory").json() == full
    assert ana.patch("/v1/memory", json={"preferencias": None, "cargo": "a"}).json() == {"cargo": "a"}
    assert ana.delete("/v1/memory").status_code == 204
    assert ana.get("/v1/memory").json() == {}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 422),
        ("{}", 422),
        (b"\xff\xfe\xfa", 422),
        ("[" * 100_000, 422),
        ('{"message": " "}', 422),
        (r'{"message": "a\u0000"}', 422),
        (r'{"message": "\ud800"}', 422),
        ('{"message": "oi", "database": "outra"}', 422),
        (r'{"message": "oi", "conversation_id": "\u0000"}', 404),
        (json.dumps({"message": "x" * 8001}), 413),
        (" " * 2**21, 413),
        ((b" " * 2**16,) * 20, 413),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_question_is_refused_before_any_model_call(ana, model, body, status):
    before = len(model.requests)
    refusal = ana.post("/v1/chat", content=body, headers=JSON)
    assert (refusal.status_code, len(model.requests)) == (status, before)
    assert refusal.json()["message"].endswith(".")


def test_the_schema_is_browsed_and_searched(ana):
    clientes, pedidos = ana.get("/v1/schema").json()["tables"]
    assert (clientes["name"], clientes["comment"]) == ("clientes", "Quem compra")
    assert [(c["name"], c["primary_key"], c["references"]) for c in pedidos["columns"][:2]] == [
        ("id", True, None),
        ("cliente_id", False, "clientes"),
    ]
    found = ana.get("/v1/schema", params={"search": "CLIÊNTE", "limit": 1}).json()
    assert ([table["name"] for table in found["tables"]], found["total"]) == (["clientes"], 2)


def test_the_table_named_by_a_search_comes_before_those_that_only_mention_it(new_database):
    script = """CREATE SCHEMA a; CREATE SCHEMA artists; CREATE TABLE a.album (artist int);
        CREATE TABLE a.area_artist (); CREATE TABLE artists.tag (); CREATE TABLE artists.artist ()"""
    with serving([new_database(script)]) as api:
        names = [table.name for table in api.user().typed().schema(search="artist").tables]
    assert names == ["artists.artist", "a.area_artist", "artists.tag", "a.album"]


def test_the_official_mcp_client_works_with_a_token(api, ana):
    async def converse():
        async with (
            httpx.AsyncClient(headers=ana.headers, trust_env=False) as http,
            streamable_http_client(f"{api.url}/mcp", http_client=http) as (read, write, _),
            ClientSession(read, write) as session,
        ):
            await session.initialize()
            found = await session.call_tool("buscar_dados_sql", {"query": "SELECT count(*) FROM pedidos"})
            return (await session.list_tools()).tools, json.loads(found.content[0].text)

    tools, result = asyncio.run(converse())
    assert (len(tools), result["rows"]) == (7, [[3]])
    [line] = api.store.audit.lines(user=ana.name)
    assert (line.channel, line.sql, line.row_count) == ("mcp", result["sql"], 1)
    assert ana.get("/mcp").status_code == 405


def test_metrics_are_prometheus_text_and_name_nobody(ana):
    def read():
        families = text_string_to_metric_families(ana.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}

    before = read()
    conversation = ana.ask("SELECT 1")["conversation_id"]
    ana.get(f"/v1/conversations/{conversation}")
    after = read()
    expected = {
        ("prosa_turns_total", "model"): 1,
        ("prosa_model_calls_total",): 2,
        ("prosa_seconds_to_rows_count",): 1,
        ("prosa_http_requests_total", "/v1/conversations/{id}", "200"): 1,
        ("prosa_turns_in_progress",): 0,
    }
    assert {key: after[key] - before.get(key, 0) for key in expected} == expected
    assert not re.search(f"{ana.name}|{conversation}", str(after))


def test_the_openapi_document_describes_each_event_and_resolves(ana):
    text = ana.get("/openapi.json").text
    document = json.loads(text)
    stream = document["paths"]["/v1/chat"]["post"]["responses"]["200"]["content"]["text/event-stream"]
    names = [event["properties"]["event"]["const"] for event in stream["itemSchema"]["oneOf"]]
    assert names == ["status", "tool_error", "result", "memory", "token", "final", "error"]
    assert set(re.findall(r"#/components/schemas/([\w-]+)", text)) <= set(document["components"]["schemas"])


def test_a_busy_port_is_one_line(api):
    port = int(api.url.rpartition(":")[2])
    with (
        pytest.raises(SetupError, match=f"^Port {port} is in use.*--port.$"),
        running(api.application, port=port),
    ):
        pass
