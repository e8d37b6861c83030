"""CrewAI's native providers, on our HTTP client."""

import httpx

from prosa.llm.choice import ModelChoice
from prosa.llm.framework import BaseLLM


class BlockingOnly:
    def _build_async_client(self) -> None:
        """CrewAI would hand it our blocking HTTP client, which the vendors' libraries refuse."""


def connect(choice: ModelChoice, http: httpx.Client) -> BaseLLM:
    """Each vendor's library is slow to import, so only the chosen one is."""
    if choice.provider == "anthropic":
        from prosa.llm.providers.anthropic import connect_anthropic

        return connect_anthropic(choice, http)
    if choice.provider == "gemini":
        from prosa.llm.providers.gemini import connect_gemini

        return connect_gemini(choice, http)
    from prosa.llm.providers.openai import connect_openai

    return connect_openai(choice, http)
