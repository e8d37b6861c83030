"""One request to a provider: what came back, and what must be undone after it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from prosa.cancellation import Cancellation
from prosa.text import encodable

Message = dict[str, Any]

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
        text = encodable(text)
        self.text += text
        if len(self.text) > _MAX_REPLY_CHARS:
            raise BadReplyError("The reply does not end.")
        if self.on_text:
            self.on_text(text)

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self.cleanup:
            self.cleanup.callback(current_exchange.reset, current_exchange.set(self))
            yield


current_exchange: ContextVar[Exchange] = ContextVar("current_exchange")
