"""OpenAI, and the providers that speak its protocol."""

import json
import secrets
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import httpx
from crewai.llms.providers.openai.completion import OpenAICompletion
from crewai.llms.providers.openai_compatible.completion import OpenAICompatibleCompletion
from httpx_sse import EventSource

from prosa.llm.attempt import Attempt, BadReplyError, Message, current_attempt
from prosa.llm.choice import ModelChoice
from prosa.llm.providers import BlockingOnly


class _ChatCompletions(BlockingOnly):
    _client: Any

    def _convert_tools_for_interference(self, tools: list[Any]) -> list[Any]:
        """As they are: CrewAI would make them strict, and so every argument required."""
        return tools

    def _handle_streaming_completion(self, params: dict[str, Any], *_: Any, **__: Any) -> Any:
        """CrewAI's own reader drops the signatures on calls, and takes most of a question's CPU time."""
        attempt = current_attempt.get()
        response = self._client.post("/chat/completions", body=params, cast_to=httpx.Response, stream=True)
        with closing(response):
            message = _assemble(_chunks(response), attempt)
        attempt.echo = message
        return message.get("tool_calls") or attempt.text


class _OpenAI(_ChatCompletions, OpenAICompletion):
    pass


class _Compatible(_ChatCompletions, OpenAICompatibleCompletion):
    pass


def connect_openai(choice: ModelChoice, http: httpx.Client) -> OpenAICompletion:
    return (_OpenAI if choice.provider == "openai" else _Compatible)(
        model=choice.name,
        provider=choice.provider,
        api_key=choice.key,
        base_url=choice.base_url,
        stream=True,
        max_retries=0,
        # With no headers of ours, OpenRouter would be told that CrewAI is calling.
        client_params={"http_client": http, "default_headers": None},
    )


def _chunks(response: httpx.Response) -> Iterator[dict[str, Any] | None]:
    """None marks the proper end of the stream."""
    if "json" in response.headers.get("content-type", ""):
        yield json.loads(response.read())
        return
    for event in EventSource(response).iter_sse():
        if event.data == "[DONE]":
            yield None
            # Only a response that is read to its end leaves the connection fit for another.
            if "transfer-encoding" not in response.headers:
                return
        elif event.data:
            yield event.json()


def _assemble(chunks: Iterator[dict[str, Any] | None], attempt: Attempt) -> Message:
    message: Message = {"role": "assistant"}
    calls: list[dict[str, Any]] = []
    by_index: dict[int | None, Any] = {}
    for chunk in chunks:
        if chunk is None:
            attempt.finish_reason = attempt.finish_reason or "stop"
            continue
        if chunk.get("error"):
            raise BadReplyError(f"An error came inside the reply: {chunk['error']}")
        attempt.usage = chunk.get("usage") or attempt.usage
        for choice in chunk.get("choices") or ():
            attempt.finish_reason = choice.get("finish_reason") or attempt.finish_reason
            delta = choice.get("delta") or choice.get("message") or {}
            if delta.get("content"):
                attempt.add_text(delta["content"])
            for name in ("reasoning_details", "reasoning_content"):
                if part := delta.get(name):
                    message[name] = message[name] + part if name in message else part
            for piece in delta.get("tool_calls") or ():
                _add_to_call(calls, by_index, piece)
    for call in calls:
        # Anything else breaks CrewAI, and the provider when it is sent back. The tool will say what it lacks.
        if not _is_object(call["function"]["arguments"]):
            call["function"]["arguments"] = "{}"
    return message | {"content": attempt.text or None} | ({"tool_calls": calls} if calls else {})


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _add_to_call(calls: list[dict[str, Any]], by_index: dict[int | None, Any], piece: dict[str, Any]) -> None:
    call = by_index.get(piece.get("index"))
    function = piece.get("function") or {}
    arguments = function.get("arguments") or ""
    if not call or _starts_another(piece.get("id"), function.get("name"), arguments, call):
        call_id = piece.get("id") or f"call_{secrets.token_hex(6)}"
        call = {"id": call_id, "type": "function", "function": {"name": "", "arguments": ""}}
        calls.append(call)
        by_index[piece.get("index")] = call
    call["function"]["name"] = function.get("name") or call["function"]["name"]
    call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
    if "extra_content" in piece:
        call["extra_content"] = piece["extra_content"]


def _starts_another(call_id: str | None, name: str | None, arguments: object, call: dict[str, Any]) -> bool:
    """Some servers give every call the same index, or none, and some give no id."""
    if call_id:
        return bool(call_id != call["id"])
    return bool(name and arguments) and _is_object(call["function"]["arguments"])
