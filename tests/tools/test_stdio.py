"""`prosa mcp`, through the official client."""

import json
import os
import subprocess

import psycopg
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from prosa.core.settings import Settings
from prosa.store import open_store
from tests.support.commands import PROSA
from tests.support.postgres import free_port, read_cases
from tests.support.providers import ScriptedModel, answering
from tests.support.waiting import wait_until

pytestmark = pytest.mark.anyio

TOP_PRODUCTS = "SELECT produto, unidades FROM vendas_por_produto ORDER BY 2 DESC, 1 LIMIT 3"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("mcp-home")


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(answering(TOP_PRODUCTS)) as scripted:
        yield scripted


@pytest.fixture(scope="module")
async def session(awkward_url, home, model):
    env = os.environ | model.env | {"PROSA_HOME": str(home)}
    server = StdioServerParameters(command=PROSA[0], args=[*PROSA[1:], "mcp", "--db", awkward_url], env=env)
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        yield client


async def call(session, tool, *, fails=False, **arguments):
    result = await session.call_tool(tool, arguments)
    [block] = result.content
    assert result.isError == fails, block.text
    return json.loads(block.text)


async def test_the_tools_are_flat_and_all_but_memory_are_read_only(session):
    tools = (await session.list_tools()).tools
    assert {tool.name: tool.annotations.readOnlyHint for tool in tools} == {
        "buscar_dados_sql": True,
        "listar_databases": True,
        "descrever_schema": True,
        "buscar_valores": True,
        "executar_sql": True,
        "explicar_variacao": True,
        "gravar_memoria": False,
    }
    types = {argument["type"] for tool in tools for argument in tool.inputSchema["properties"].values()}
    assert types == {"string", "integer", "boolean"}


async def test_a_question_costs_one_model_call(session, model):
    result = await call(session, "buscar_dados_sql", query="quais os 3 produtos mais vendidos?")
    assert result["rows"] == [["Açúcar", 5], ["Café", 4], ["Pão de queijo", 3]]
    assert len(model.requests) == 1


async def test_a_client_can_find_its_way_around(session):
    assert await call(session, "listar_databases") == {"databases": ["awkward"]}
    described = await call(session, "descrever_schema", query="nota fiscal", limit=2)
    assert described["tables"][0] == "Financeiro.NotaFiscal"
    assert '"Valor Total"' in described["schema"]
    found = await call(session, "buscar_valores", database_name="awkward", text="sao paulo")
    assert found["values"][0] == {"table": "public.clientes", "column": "cidade", "value": "São Paulo"}


async def test_a_result_has_the_contracts_shape(session):
    assert await call(session, "executar_sql", sql="SELECT 1 AS n", database_name=None) == {
        "sql": "SELECT 1 AS n",
        "columns": [{"name": "n", "type": "integer"}],
        "rows": [[1]],
        "truncated": False,
        "metrics": [],
        "warnings": [],
    }


async def test_values_stay_exact(session):
    for case in read_cases("values.jsonl"):
        assert (await call(session, "executar_sql", sql=case["sql"]))["rows"] == case["rows"]


async def test_a_failure_has_the_fixed_sentence_and_a_reference_in_the_log(session, home):
    error = await call(session, "executar_sql", sql="SELECT segredo FROM nada", fails=True)
    assert (error["kind"], error["message"]) == (
        "undefined_table",
        "A consulta cita uma tabela que não existe.",
    )
    [entry] = [line for line in (home / "support.log").read_text().splitlines() if error["reference"] in line]
    assert "SELECT segredo FROM nada" in entry


@pytest.mark.parametrize(
    ("tool", "arguments", "kind"),
    [
        ("executar_sql", {"sql": "DELETE FROM itens"}, "refused"),
        ("executar_sql", {"sql": "SELECT 1", "database_name": "outro"}, "unknown_database"),
        ("executar_sql", {"sql": ["SELECT 1"]}, "invalid_arguments"),
        ("executar_sql", {}, "invalid_arguments"),
        ("buscar_dados_sql", {"query": "a" * 8001}, "invalid_arguments"),
        ("apagar_tudo", {}, "invalid_arguments"),
        ("gravar_memoria", {"field": "senha", "value": "x"}, "invalid_arguments"),
        ("gravar_memoria", {"field": "cargo", "value": "ç" * 2001}, "memory"),
    ],
)
async def test_a_bad_call_is_an_error_of_its_kind(session, tool, arguments, kind):
    assert (await call(session, tool, fails=True, **arguments))["kind"] == kind


async def test_memory_and_audit_belong_to_the_local_owner_whatever_the_client_says(session, home):
    await call(session, "gravar_memoria", field="cargo", value="ç" * 2000, user="ana")
    await call(session, "executar_sql", sql="TABLE clientes", user="ana")
    store = open_store(Settings.load(prosa_home=home))
    [line] = store.audit.lines(last=1)
    assert store.memory.read("(owner)")["cargo"] == "ç" * 2000
    assert (line.user, line.sql, line.row_count, line.outcome) == ("(owner)", "TABLE clientes", 4, "ok")
    store.close()


def test_stdout_is_only_json_rpc_and_one_database_down_stops_no_other(awkward_url):
    def request(number, method, **params):
        process.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"
        )
        process.stdin.flush()
        response = json.loads(process.stdout.readline())
        assert (response["jsonrpc"], response["id"]) == ("2.0", number)
        return response["result"]

    def text_of(number, tool, **arguments):
        return request(number, "tools/call", name=tool, arguments=arguments)["content"][0]["text"]

    down = f"postgresql://ana:senha-secreta@127.0.0.1:{free_port()}/parado"
    with (
        ScriptedModel(answering(TOP_PRODUCTS)) as model,
        subprocess.Popen(
            [*PROSA, "mcp", "--db", awkward_url, "--db", down],
            env=os.environ | model.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process,
    ):
        client = {"name": "test", "version": "1"}
        request(1, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        failure = text_of(2, "executar_sql", sql="SELECT 1", database_name="parado")
        assert json.loads(failure)["kind"] == "unavailable"
        assert "127.0.0.1" not in failure
        assert "Açúcar" in text_of(3, "buscar_dados_sql", query="mais vendidos?", database_name="awkward")
        assert process.communicate() == ("", "")
    assert process.returncode == 0


@pytest.mark.parametrize("ending", ["cancelled", "input closed"])
def test_a_call_that_is_given_up_stops_its_query_and_holds_up_no_other(new_database, ending):
    url = new_database("CREATE TABLE t AS SELECT generate_series(1, 10) AS n")
    slow = "SELECT count(*) FROM t, LATERAL (SELECT generate_series(n, 9000000000)) AS endless"
    running = (
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
        "AND state = 'active' AND query ~ 'endless' AND pid <> pg_backend_pid()"
    )

    def send(method, params, **number):
        print(
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **number}), file=process.stdin
        )

    def queries():
        with psycopg.connect(url) as connection:
            return connection.execute(running).fetchone()[0]

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    env = os.environ | {"PG_STATEMENT_TIMEOUT_MS": "200000"}
    with subprocess.Popen([*PROSA, "mcp", "--db", url], env=env, **pipes) as process:
        client = {"name": "test", "version": "1"}
        send("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}, id=1)
        process.stdout.readline()
        send("notifications/initialized", {})
        send("tools/call", {"name": "executar_sql", "arguments": {"sql": slow}}, id="slow")
        assert wait_until(queries)
        send("tools/call", {"name": "executar_sql", "arguments": {"sql": "SELECT 7"}}, id=2)
        assert json.loads(process.stdout.readline())["id"] == 2
        if ending == "cancelled":
            send("notifications/cancelled", {"requestId": "slow"})
            assert wait_until(lambda: not queries())
        assert process.communicate(timeout=60)[0] == ""
    assert wait_until(lambda: not queries())
