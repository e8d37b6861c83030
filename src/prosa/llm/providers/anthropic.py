from typing import Any

import httpx
from crewai.llms.providers.anthropic.completion import AnthropicCompletion

from prosa.llm.attempt import current_attempt
from prosa.llm.choice import ModelChoice
from prosa.llm.providers import BlockingOnly


class _Anthropic(BlockingOnly, AnthropicCompletion):
    effort: str | None = None

    def _prepare_completion_params(self, *arguments: Any, **named: Any) -> dict[str, Any]:
        params = super()._prepare_completion_params(*arguments, **named)
        if self.effort == "none":
            return params | {"thinking": {"type": "disabled"}}
        if self.effort:
            # This version of the library has no argument for it.
            effort = {"output_config": {"effort": "low" if self.effort == "minimal" else self.effort}}
            return params | {"thinking": {"type": "adaptive"}, "extra_body": effort}
        return params

    @staticmethod
    def _extract_finish_reason_and_id(message: Any) -> tuple[str | None, str | None]:
        """The one place that is handed the whole message, signed thinking blocks included."""
        blocks = [block for block in message.content if block.type != "text" or block.text.strip()]
        content = [block.model_dump(exclude_none=True) for block in blocks]
        current_attempt.get().echo = {"role": "assistant", "content": content}
        return message.stop_reason, message.id


def connect_anthropic(choice: ModelChoice, http: httpx.Client) -> AnthropicCompletion:
    return _Anthropic(
        model=choice.name,
        provider=choice.provider,
        api_key=choice.key,
        base_url=choice.base_url,
        stream=True,
        max_retries=0,
        effort=choice.reasoning_effort,
        client_params={"http_client": http},
    )
