"""One request to a provider: what came back, and the means to hang up on it."""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import httpx

from prosa.cancellation import Cancellation

Message = dict[str, Any]

_CONNECT_SECONDS = 10
_MAX_REPLY_CHARS = 200_000


class BadReplyError(Exception):
    """The provider answered, but not with a whole reply. Another try may do better."""


@dataclass
class Exchange:
    cancellation: Cancellation
    on_text: Callable[[str], None] | None = None
    text: str = ""
    finish_reason: str | None = None
    usage: dict[str, Any] = field(default_factory=dict)
    echo: Message | None = None
    """The reply as the provider wants it back, with the signatures that CrewAI would drop."""
    cleanup: ExitStack = field(default_factory=ExitStack)

    def add_text(self, text: str) -> None:
        # JSON can carry half of a surrogate pair, which no UTF-8 stream can.
        self.text += (text := text.encode(errors="replace").decode())
        if len(self.text) > _MAX_REPLY_CHARS:
            raise BadReplyError("The reply does not end.")
        if self.on_text:
            self.on_text(text)

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self.cleanup:
            self.cleanup.callback(current_exchange.reset, current_exchange.set(self))
            yield

    def watch(self, step: str, facts: dict[str, Any]) -> None:
        """Follows httpx's trace. Only shutting the socket down wakes a thread that waits on it."""
        if step.endswith("connect_tcp.complete"):
            # A duplicate, because TLS takes the original over.
            connection = self.cleanup.enter_context(facts["return_value"].get_extra_info("socket").dup())
            self.cleanup.callback(_hang_up, connection)
            self.cleanup.enter_context(self.cancellation.calling(lambda: _hang_up(connection)))


current_exchange: ContextVar[Exchange] = ContextVar("current_exchange")


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def new_http_client(timeout_seconds: float) -> httpx.Client:
    """Each exchange has a connection of its own, so hanging up on one disturbs no other."""

    def prepare(request: httpx.Request) -> None:
        timeout = httpx.Timeout(timeout_seconds, connect=min(timeout_seconds, _CONNECT_SECONDS))
        request.extensions.update(trace=current_exchange.get().watch, timeout=timeout.as_dict())

    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx.Client(limits=limits, event_hooks={"request": [prepare]})
