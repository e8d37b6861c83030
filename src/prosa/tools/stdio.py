"""Serving MCP on standard input and output."""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from typing import Any, BinaryIO

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

# Far above any message that a tool accepts.
_MAX_MESSAGE_BYTES = 16 * 2**20


def claim_stdout() -> BinaryIO:
    """Keep standard output for JSON-RPC: whatever any library prints from now on goes to standard error."""
    sys.stdout.flush()
    wire = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    return wire


async def serve_stdio(server: Server[Any, Any], wire: BinaryIO) -> None:
    # The SDK's own streams go through a thread for each read, write and flush, which doubles a call's time.
    reader: Any = _read_lines(await _open_reader()) if _is_pipe(0) else None
    writer: Any = (
        await _PipeWriter.open(wire)
        if _is_pipe(wire.fileno())
        else await anyio.open_file(wire.fileno(), "w", encoding="utf-8", closefd=False)
    )
    async with stdio_server(reader, writer) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)


async def _open_reader() -> asyncio.StreamReader:
    reader = asyncio.StreamReader(_MAX_MESSAGE_BYTES)
    await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), sys.stdin
    )
    return reader


async def _read_lines(reader: asyncio.StreamReader) -> AsyncIterator[str]:
    while True:
        try:
            line = await reader.readline()
        except ValueError:
            line = b"a message past the size limit"
        if not line:
            return
        yield line.decode(errors="replace")


class _PipeWriter:
    def __init__(self, stream: asyncio.StreamWriter) -> None:
        self._stream = stream

    @classmethod
    async def open(cls, wire: BinaryIO) -> "_PipeWriter":
        loop = asyncio.get_running_loop()
        transport, protocol = await loop.connect_write_pipe(
            lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), wire
        )
        return cls(asyncio.StreamWriter(transport, protocol, None, loop))

    async def write(self, text: str) -> None:
        self._stream.write(text.encode())

    async def flush(self) -> None:
        await self._stream.drain()
