import json

import pytest
from mcp.shared.memory import create_connected_server_and_client_session

from prosa.application import open_application
from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from prosa.tools.tool import Call

pytestmark = pytest.mark.anyio

NOTES = """
rules: [Brindes não contam.]
metrics: {receita: {table: vendas, sql: sum(valor)}}
verified: [{question: Quantas vendas?, sql: SELECT count(*) FROM vendas}]
"""


async def test_an_outside_client_is_told_the_definitions_and_how_to_use_them(new_database, tmp_path):
    (tmp_path / "schema_loja.yaml").write_text(NOTES, encoding="utf-8")
    url = new_database("CREATE TABLE vendas(valor int)")
    with open_application(Settings.load(prosa_notes=tmp_path), [f"loja={url}"]) as application:
        application.store.verified.publish("ana", "Maior venda?", "loja", "SELECT max(valor) FROM vendas")
        application.store.verified.publish("ana", "Salários?", "loja", "SELECT salario FROM vendas")
        server = application.mcp_server(lambda _request: Call(OWNER))
        async with create_connected_server_and_client_session(server) as session:
            result = await session.call_tool("descrever_schema", {"query": "qual a maior venda"})
    reply = json.loads(result.content[0].text)
    assert "MEASURE(name)" in server.create_initialization_options().instructions
    assert "Rule: Brindes não contam." in reply["schema"]
    assert "SELECT MEASURE(receita) FROM vendas" in reply["schema"]
    assert [one["question"] for one in reply["verified"]] == ["Maior venda?", "Quantas vendas?"]
