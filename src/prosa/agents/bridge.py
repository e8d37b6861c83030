"""The analyst's way to the data: one long-lived MCP session with the server in this process."""

import json
import secrets
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import types
from mcp.shared.context import RequestContext
from mcp.shared.memory import create_connected_server_and_client_session

from prosa.core.settings import Settings
from prosa.tools.server import ToolServer
from prosa.tools.tool import Call, Tool


class Bridge:
    def __init__(self, tools: Sequence[Tool], settings: Settings) -> None:
        self._calls: dict[str, Call] = {}
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        connection = create_connected_server_and_client_session(
            ToolServer(tools, self._identify, settings, read_by_models=False)
        )
        self._session = self._stack.enter_context(self._portal.wrap_async_context_manager(connection))
        self.tools = {tool.name: tool for tool in self._portal.call(self._session.list_tools).tools}

    def call(self, name: str, arguments: Mapping[str, Any], call: Call) -> tuple[dict[str, Any], bool]:
        """The tool's JSON, and whether it is an error. Raises `CancelledError`."""
        call.cancellation.check()
        # The ticket travels beside the arguments, where no model can write.
        ticket = secrets.token_urlsafe()
        parameters = {"name": name, "arguments": arguments, "_meta": {"ticket": ticket}}
        request = types.CallToolRequest(params=types.CallToolRequestParams.model_validate(parameters))
        self._calls[ticket] = call
        try:
            reply = self._portal.call(
                self._session.send_request, types.ClientRequest(request), types.CallToolResult
            )
        finally:
            del self._calls[ticket]
        call.cancellation.check()
        [block] = reply.content
        assert isinstance(block, types.TextContent)
        return json.loads(block.text), reply.isError

    def close(self) -> None:
        self._stack.close()

    def _identify(self, context: RequestContext[Any, Any, Any]) -> Call | None:
        return self._calls.get(getattr(context.meta, "ticket", ""))
