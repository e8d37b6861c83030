"""Serving MCP on standard input and output."""

import asyncio
import os
import stat
import sys
from typing import Any, BinaryIO

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCMessage
from pydantic_core import to_json

# Far above any message that a tool accepts.
_MAX_MESSAGE_BYTES = 16 * 2**20


def claim_stdout() -> BinaryIO:
    """Keep standard output for JSON-RPC: whatever any library prints from now on goes to standard error."""
    sys.stdout.flush()
    wire = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    return wire


async def serve_stdio(server: Server[Any, Any], wire: BinaryIO) -> None:
    options = server.create_initialization_options()
    # The SDK's transport passes each read, write and flush through a thread, which doubles a call's time.
    if _is_pipe(0) and _is_pipe(wire.fileno()):
        incoming, outgoing = await _open_pipes(wire)
        await server.run(incoming, outgoing, options)
        return
    text = await anyio.open_file(wire.fileno(), "w", encoding="utf-8", closefd=False)
    async with stdio_server(stdout=text) as (incoming, outgoing):
        await server.run(incoming, outgoing, options)


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


async def _open_pipes(wire: BinaryIO) -> tuple[Any, Any]:
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(_MAX_MESSAGE_BYTES)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    transport, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), wire
    )
    return _Incoming(reader), _Outgoing(asyncio.StreamWriter(transport, protocol, None, loop))


class _Incoming(ObjectReceiveStream[SessionMessage | Exception]):
    def __init__(self, reader: asyncio.StreamReader) -> None:
        self._reader = reader

    async def receive(self) -> SessionMessage | Exception:
        try:
            if line := await self._reader.readline():
                return SessionMessage(JSONRPCMessage.model_validate_json(line))
        except ValueError as too_long_or_malformed:
            return too_long_or_malformed
        raise anyio.EndOfStream

    async def aclose(self) -> None:
        """The pipe closes with the process."""


class _Outgoing(ObjectSendStream[SessionMessage]):
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer = writer

    async def send(self, item: SessionMessage) -> None:
        self._writer.write(to_json(item.message, by_alias=True, exclude_none=True) + b"\n")
        await self._writer.drain()

    async def aclose(self) -> None:
        """The pipe closes with the process."""
