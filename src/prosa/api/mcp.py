"""MCP over streamable HTTP. It keeps no session, so any replica can take any request."""

import json
from contextlib import suppress
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.context import RequestContext
from starlette.types import Receive, Scope, Send

from prosa.api.admission import Admission
from prosa.api.gate import cancellation_of
from prosa.application import Application
from prosa.tools.tool import Call


class McpEndpoint:
    def __init__(self, application: Application, admission: Admission) -> None:
        self.sessions = StreamableHTTPSessionManager(
            application.mcp_server(_identify), json_response=True, stateless=True
        )
        self._admission = admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if is_question := _is_question(scope["state"]["body"]):
            self._admission.enter(scope["state"]["caller"].user)
        try:
            await self.sessions.handle_request(scope, receive, send)
        finally:
            if is_question:
                self._admission.leave()


def _identify(context: RequestContext[Any, Any, Any]) -> Call | None:
    return context.request and Call(context.request.state.caller, cancellation_of(context.request))


def _is_question(body: bytes) -> bool:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return bool(json.loads(body)["params"]["name"] == "buscar_dados_sql")
    return False
