"""Connections to the provider: kept open between calls, yet another thread can hang up on each."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ssl import SSLContext
from typing import Any

import httpx

from prosa.core.cancellation import Cancellation
from prosa.core.errors import SetupError
from prosa.llm.attempt import current_attempt

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 60
_MAX_IDLE_LINES = 32


class _Line:
    """A client that serves one call at a time, so the socket that it opened last is that call's."""

    def __init__(self, tls: SSLContext) -> None:
        self.client = httpx.Client(verify=tls, limits=httpx.Limits(keepalive_expiry=_IDLE_SECONDS))
        self._socket: socket.socket | None = None
        self._hung_up = False

    def trace(self, step: str, facts: dict[str, Any]) -> None:
        if step.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = facts["return_value"].get_extra_info("socket")
            if self._hung_up:
                self.hang_up()

    def hang_up(self) -> None:
        """Only a shutdown wakes a thread that waits on the socket. TLS's own would upset that thread."""
        self._hung_up = True
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


class Connections(httpx.BaseTransport):
    """Lends each request a line for as long as its attempt lasts."""

    def __init__(self, timeout_seconds: float) -> None:
        self._timeout = httpx.Timeout(timeout_seconds, connect=min(timeout_seconds, _CONNECT_SECONDS))
        try:
            self._tls = httpx.create_ssl_context()
        except OSError:
            raise SetupError("SSL_CERT_FILE names no readable file of PEM certificates. Check it.") from None
        try:
            self._idle = [_Line(self._tls)]
        except (ValueError, ImportError, httpx.InvalidURL):
            raise SetupError(
                "HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. Write it like http://proxy.example:3128."
            ) from None

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        attempt = current_attempt.get()
        line = attempt.cleanup.enter_context(self._borrow(attempt.cancellation))
        request.extensions.update(trace=line.trace, timeout=self._timeout.as_dict())
        return line.client.send(request, stream=True)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().client.close()

    @contextmanager
    def _borrow(self, cancellation: Cancellation) -> Iterator[_Line]:
        try:
            line = self._idle.pop()
        except IndexError:
            line = _Line(self._tls)
        reusable = False
        try:
            with cancellation.calling(line.hang_up):
                yield line
            reusable = not cancellation.cancelled and len(self._idle) < _MAX_IDLE_LINES
        finally:
            if reusable:
                self._idle.append(line)
            else:
                line.client.close()
