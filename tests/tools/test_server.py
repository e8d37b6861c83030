import json

import pytest
from mcp.shared.memory import create_connected_server_and_client_session

from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from prosa.tools.data import NoArguments
from prosa.tools.server import ToolServer
from prosa.tools.tool import Call, Tool

pytestmark = pytest.mark.anyio


async def failure_of(handler, call):
    server = ToolServer([Tool("t", "", NoArguments, handler)], lambda _request: call, Settings.load())
    async with create_connected_server_and_client_session(server) as session:
        result = await session.call_tool("t", {})
    assert result.isError
    return json.loads(result.content[0].text)


async def test_a_call_with_no_caller_is_refused():
    ran = []
    assert (await failure_of(lambda *_: ran.append(True), None))["kind"] == "permission"
    assert not ran


async def test_an_unexpected_failure_shows_nothing_of_itself():
    def fail(*_):
        raise RuntimeError("marcador")

    failure = await failure_of(fail, Call(OWNER))
    assert failure.pop("reference")
    assert failure == {
        "kind": "unknown",
        "message": "A ferramenta não concluiu; o agente vai tentar outro caminho.",
    }
