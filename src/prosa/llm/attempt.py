"""One request to a provider: what came back, and what must be undone after it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from prosa.core.cancellation import Cancellation
from prosa.core.text import encodable
from prosa.llm.errors import BadReplyError
from prosa.llm.framework import (
    LLMCallCompletedEvent,
    LLMStreamChunkEvent,
    add_stream_sink,
    reset_stream_sinks,
    retries_taken_over,
)

Message = dict[str, Any]

_MAX_REPLY_CHARS = 200_000


@dataclass
class Attempt:
    cancellation: Cancellation
    on_text: Callable[[str], None] | None = None
    is_whole: Callable[[str], bool] | None = None
    """Whether the text so far is all that is wanted. Only chat completions are stopped early."""
    greedy: bool = False
    """Whether to ask for the likeliest words, and for how likely each was."""
    logprobs: list[tuple[int, float]] = field(default_factory=list)
    """Of each token, with where it ends in the text."""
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
            self.cleanup.callback(current_attempt.reset, current_attempt.set(self))
            self.cleanup.callback(reset_stream_sinks, add_stream_sink(self._hear))
            # CrewAI's own retries sleep where nothing can wake them, and have no switch.
            self.cleanup.callback(retries_taken_over.reset, retries_taken_over.set(True))
            yield

    def _hear(self, _source: object, event: object) -> None:
        if isinstance(event, LLMStreamChunkEvent) and not event.tool_call:
            self.add_text(event.chunk)
        elif isinstance(event, LLMCallCompletedEvent):
            self.finish_reason, self.usage = event.finish_reason, event.usage or {}


current_attempt: ContextVar[Attempt] = ContextVar("current_attempt")
