from typing import Any

import httpx
from crewai.llms.providers.gemini.completion import GeminiCompletion
from google.genai.types import Content, HttpOptions, ThinkingConfig

from prosa.llm.choice import ModelChoice
from prosa.llm.errors import BlockedError


class _Gemini(GeminiCompletion):
    def _format_messages_for_gemini(self, messages: Any) -> tuple[list[Content], str | None]:
        """Each answer must carry the id of its call, which CrewAI leaves out. They come in the same order."""
        contents, system = super()._format_messages_for_gemini(messages)
        parts = [part for content in contents for part in content.parts or ()]
        calls = (part.function_call for part in parts if part.function_call)
        answers = (part.function_response for part in parts if part.function_response)
        for call, answer in zip(calls, answers, strict=False):
            answer.id = call.id
        return contents, system

    def _process_stream_chunk(self, chunk: Any, *arguments: Any, **named: Any) -> Any:
        """To CrewAI, a blocked prompt is only an empty reply."""
        if chunk.prompt_feedback and chunk.prompt_feedback.block_reason:
            raise BlockedError(f"The prompt was blocked: {chunk.prompt_feedback.block_reason}")
        return super()._process_stream_chunk(chunk, *arguments, **named)


def connect_gemini(choice: ModelChoice, http: httpx.Client) -> GeminiCompletion:
    # The library adds the version itself.
    base_url = choice.base_url and choice.base_url.rstrip("/").removesuffix("/v1beta")
    gemini = _Gemini(
        model=choice.name,
        provider=choice.provider,
        api_key=choice.key,
        stream=True,
        use_vertexai=False,
        thinking_config=choice.reasoning_effort and _thinking(choice.reasoning_effort),
        client_params={"http_options": HttpOptions(base_url=base_url, httpx_client=http)},
    )
    # CrewAI turns tools off for a name with no version in it, such as gemini-flash-latest.
    gemini.supports_tools = True
    return gemini


def _thinking(effort: str) -> ThinkingConfig:
    level = "high" if effort in ("xhigh", "max") else effort
    return ThinkingConfig.model_validate(
        {"thinking_budget": 0} if effort == "none" else {"thinking_level": level}
    )
