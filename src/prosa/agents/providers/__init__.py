"""CrewAI's native providers, on our HTTP client and reporting to the current `Exchange`."""

from typing import Any

import httpx

from prosa.agents.choice import ModelChoice
from prosa.agents.exchange import current_exchange
from prosa.agents.framework import BaseLLM


class ReportsToExchange:
    """Stands in for the methods that would publish a call on CrewAI's process-wide bus."""

    def _emit_call_started_event(self, *_: Any, **__: Any) -> None:
        pass

    def _emit_stream_chunk_event(self, chunk: str, *_: Any, **details: Any) -> None:
        if not details.get("tool_call"):
            current_exchange.get().add_text(chunk)

    def _emit_call_completed_event(self, *_: Any, **details: Any) -> None:
        exchange = current_exchange.get()
        exchange.finish_reason, exchange.usage = details.get("finish_reason"), details.get("usage") or {}

    def _build_async_client(self) -> None:
        pass


def connect(choice: ModelChoice, http: httpx.Client) -> BaseLLM:
    """Each vendor's library is slow to import, so only the chosen one is."""
    if choice.provider == "anthropic":
        from prosa.agents.providers.anthropic import connect_anthropic

        return connect_anthropic(choice, http)
    if choice.provider == "gemini":
        from prosa.agents.providers.gemini import connect_gemini

        return connect_gemini(choice, http)
    from prosa.agents.providers.openai import connect_openai

    return connect_openai(choice, http)
