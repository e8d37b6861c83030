"""Serving MCP on standard input and output.

The SDK holds the session. A tool call is answered by the thread that read it, since passing it on costs
as much as a small query. When a call lasts, another thread takes over the reading.
"""

import asyncio
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, Literal

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from prosa.core.caller import Caller
from prosa.core.support_log import record_failure
from prosa.tools.server import ToolServer
from prosa.tools.tool import Call

# Far above any message that a tool accepts.
_MAX_MESSAGE_BYTES = 16 * 2**20
_HAND_OVER_SECONDS = 0.005
_WIND_DOWN_SECONDS = 10


class _ToolCall(BaseModel):
    jsonrpc: Literal["2.0"]
    id: types.RequestId
    method: Literal["tools/call"]
    params: types.CallToolRequestParams


def claim_stdout() -> BinaryIO:
    """Keep standard output for JSON-RPC: whatever any library prints from now on goes to standard error."""
    sys.stdout.flush()
    wire = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return wire


async def serve_stdio(server: ToolServer, wire: BinaryIO, caller: Caller) -> None:
    session = _Session(server, wire, caller)
    try:
        await server.run(session, session, server.create_initialization_options())  # type: ignore[arg-type]
    finally:
        session.end_calls()


class _Session(ObjectReceiveStream[SessionMessage | Exception], ObjectSendStream[SessionMessage]):
    def __init__(self, server: ToolServer, wire: BinaryIO, caller: Caller) -> None:
        self._server, self._wire, self._caller = server, wire, caller
        self._loop = asyncio.get_running_loop()
        self._for_the_sdk: asyncio.Queue[SessionMessage | Exception | None] = asyncio.Queue()
        self._calls: dict[types.RequestId, Call] = {}
        self._is_initialized = False
        self._lines = os.fdopen(os.dup(0), "rb")
        self._reading, self._answering = threading.Lock(), threading.Lock()
        self._call_began, self._latest = threading.Event(), Call(caller)
        self._reading.acquire()
        _in_background(self._read)
        _in_background(self._hand_over)

    def end_calls(self) -> None:
        for call in self._calls.copy().values():
            call.cancellation.cancel()
        self._answering.acquire(timeout=_WIND_DOWN_SECONDS)

    async def receive(self) -> SessionMessage | Exception:
        if (message := await self._for_the_sdk.get()) is None:
            raise anyio.EndOfStream
        return message

    async def send(self, item: SessionMessage) -> None:
        await asyncio.to_thread(self._write, item.message)

    async def aclose(self) -> None:
        """The pipes close with the process."""

    def _pass_on(self, message: SessionMessage | Exception | None) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            self._loop.call_soon_threadsafe(self._for_the_sdk.put_nowait, message)

    def _message_in(self, line: bytes) -> SessionMessage | Exception:
        try:
            message = types.JSONRPCMessage.model_validate_json(line)
            if isinstance(notice := message.root, types.JSONRPCNotification):
                self._is_initialized |= notice.method == "notifications/initialized"
                if notice.method == "notifications/cancelled":
                    cancelled = types.CancelledNotificationParams.model_validate(notice.params).requestId
                    if cancelled is not None and (call := self._calls.get(cancelled)):
                        call.cancellation.cancel()
        except ValidationError as malformed:
            return malformed
        return SessionMessage(message)

    def _read(self) -> None:
        """It starts with `_reading` held, and ends with the input or when another thread has taken that."""
        with suppress(OSError):
            while line := self._lines.readline(_MAX_MESSAGE_BYTES):
                if not (self._is_initialized and (request := _call_in(line))):
                    self._pass_on(self._message_in(line))
                    continue
                call = self._calls[request.id] = Call(self._caller)
                if not self._answering.acquire(blocking=False):
                    self._server.threads.submit(self._answer, request, call)
                    continue
                self._latest = call
                self._reading.release()
                self._call_began.set()
                try:
                    self._answer(request, call)
                finally:
                    self._answering.release()
                if not self._reading.acquire(blocking=False):
                    return
        self._pass_on(None)

    def _hand_over(self) -> None:
        while self._call_began.wait():
            self._call_began.clear()
            watched = self._latest
            time.sleep(_HAND_OVER_SECONDS)
            if watched is self._latest and self._reading.acquire(blocking=False):
                _in_background(self._read)

    def _answer(self, request: _ToolCall, call: Call) -> None:
        reply: dict[str, object] = {"jsonrpc": "2.0", "id": request.id}
        try:
            reply["result"] = self._server.respond(request.params.name, request.params.arguments or {}, call)
        except Exception as error:
            reference = record_failure("a tool's reply could not be written", error)
            reply["error"] = types.ErrorData(code=types.INTERNAL_ERROR, message=reference)
        self._calls.pop(request.id, None)
        if not call.cancellation.cancelled:
            self._write(reply)

    def _write(self, message: object) -> None:
        # A buffered file takes each write whole, from whichever thread.
        self._wire.write(to_json(message, by_alias=True, exclude_none=True) + b"\n")
        self._wire.flush()


def _call_in(line: bytes) -> _ToolCall | None:
    try:
        return _ToolCall.model_validate_json(line)
    except ValidationError:
        return None


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="prosa-stdio", daemon=True).start()
