"""MCP over streamable HTTP. It keeps no session, so any replica can take any request."""

import json
import secrets
from contextlib import ExitStack, suppress
from typing import Any

from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.context import RequestContext
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from prosa.api.admission import Admission
from prosa.api.gate import cancellation_of
from prosa.api.problems import RefusalError
from prosa.application import Application
from prosa.core.cancellation import Cancellation
from prosa.core.messages.api import FOREIGN_ORIGIN
from prosa.tools.tool import Call

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


class McpEndpoint:
    def __init__(self, application: Application, admission: Admission) -> None:
        self.sessions = StreamableHTTPSessionManager(
            application.mcp_server(_identify), json_response=True, stateless=True
        )
        self._admission = admission
        listed = application.settings.prosa_allowed_origins.lower().split(",")
        self._origins = {origin.strip().rstrip("/") for origin in listed} - {""}
        self._calls: dict[Cancellation, tuple[object, ...]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        self._refuse_foreign_origin(request)
        user, message = request.state.caller.user, _object(_decoded(request.state.body))
        method, parameters = message.get("method"), _object(message.get("params"))
        client = (user, request.headers.get(MCP_SESSION_ID_HEADER))
        with ExitStack() as cleanup:
            if method == "initialize":
                send = _naming_the_client(send)
            elif method == "notifications/cancelled":
                for cancellation, call in self._calls.items():
                    if call == (*client, parameters.get("requestId")):
                        cancellation.cancel()
            elif method == "tools/call":
                if parameters.get("name") == "buscar_dados_sql":
                    self._admission.enter(user)
                    cleanup.callback(self._admission.leave)
                self._calls[cancellation_of(request)] = (*client, message.get("id"))
                cleanup.callback(self._calls.pop, cancellation_of(request))
            await self.sessions.handle_request(scope, receive, send)

    def _refuse_foreign_origin(self, request: Request) -> None:
        """Not by the Host header, which a page that rebinds its name in DNS controls too."""
        if (origin := request.headers.get("origin")) is None or origin.lower() in self._origins:
            return
        _, port = request.scope["server"]
        if origin not in (f"http://{host}:{port}" for host in _LOOPBACK):
            raise RefusalError(403, FOREIGN_ORIGIN)


def _naming_the_client(send: Send) -> Send:
    """The session's id is stored nowhere. It tells apart two clients of one user that number calls alike."""

    async def send_with_id(message: Message) -> None:
        if message["type"] == "http.response.start":
            header = (MCP_SESSION_ID_HEADER.encode(), secrets.token_hex(16).encode())
            message["headers"] = [*message.get("headers", ()), header]
        await send(message)

    return send_with_id


def _identify(context: RequestContext[Any, Any, Any]) -> Call | None:
    return context.request and Call(context.request.state.caller, cancellation_of(context.request))


def _decoded(body: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(body)
    return None


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
