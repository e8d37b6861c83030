"""OpenAI, and the providers that speak its protocol."""

import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import httpx
from crewai.llms.providers.openai.completion import OpenAICompletion
from crewai.llms.providers.openai_compatible.completion import OpenAICompatibleCompletion
from httpx_sse import EventSource

from prosa.llm.attempt import Attempt, Message, current_attempt
from prosa.llm.choice import ModelChoice
from prosa.llm.errors import BadReplyError, BlockedError
from prosa.llm.providers import BlockingOnly, responses


class _ChatCompletions(BlockingOnly):
    _client: Any

    def _convert_tools_for_interference(self, tools: list[Any]) -> list[Any]:
        """As they are: CrewAI would make them strict, and so every argument required."""
        return tools

    def _handle_streaming_completion(self, params: dict[str, Any], *_: Any, **__: Any) -> Any:
        """CrewAI's own reader drops the signatures on calls, and takes most of a question's CPU time."""
        if current_attempt.get().greedy:
            params = params | {"temperature": 0, "logprobs": True, "top_logprobs": 1}
        return _stream(self._client, "/chat/completions", params, _assemble)


class _OpenAI(_ChatCompletions, OpenAICompletion):
    @staticmethod
    def _offers_reasoning_effort_none(error: BaseException) -> bool:
        """Told that tools need either no reasoning or the Responses API, CrewAI would drop the reasoning."""
        return False

    def _convert_tools_for_responses(self, tools: list[Any]) -> list[Message]:
        return [responses.declare(tool) for tool in tools]

    @staticmethod
    def _to_responses_input(message: Any) -> Any:
        return message.get("output") or OpenAICompletion._to_responses_input(message)

    def _handle_streaming_responses(self, params: dict[str, Any], *_: Any, **__: Any) -> Any:
        """Nothing is stored with the provider, so the reasoning travels with the messages."""
        params = params | {"store": False, "include": ["reasoning.encrypted_content"]}
        return _stream(self._client, "/responses", params, responses.assemble)


class _Compatible(_ChatCompletions, OpenAICompatibleCompletion):
    pass


class _OpenRouter(_Compatible):
    def _prepare_completion_params(self, *arguments: Any, **named: Any) -> dict[str, Any]:
        params = super()._prepare_completion_params(*arguments, **named)
        if effort := params.pop("reasoning_effort", None):
            params["reasoning"] = {"effort": effort}
        # Claude caches only what is marked. Other vendors need no mark.
        first, *rest = params["messages"]
        if "anthropic/" in self.model and first["role"] == "system":
            part = {"type": "text", "text": first["content"], "cache_control": {"type": "ephemeral"}}
            params["messages"] = [first | {"content": [part]}, *rest]
        return params


def connect_openai(choice: ModelChoice, http: httpx.Client) -> OpenAICompletion:
    clients: dict[str, type[OpenAICompletion]] = {"openai": _OpenAI, "openrouter": _OpenRouter}
    return clients.get(choice.provider, _Compatible)(
        model=choice.name,
        provider=choice.provider,
        api_key=choice.key,
        base_url=choice.base_url,
        stream=True,
        max_retries=0,
        reasoning_effort=choice.reasoning_effort,
        # With no headers of ours, OpenRouter would be told that CrewAI is calling.
        client_params={"http_client": http, "default_headers": None},
    )


def _stream(client: Any, path: str, params: dict[str, Any], assemble: Callable[..., Message]) -> Any:
    attempt = current_attempt.get()
    with closing(client.post(path, body=params, cast_to=httpx.Response, stream=True)) as response:
        message = assemble(_chunks(response), attempt)
    # Anything else breaks CrewAI, and the provider when it is sent back. The tool will say what it lacks.
    for call in message.get("tool_calls", ()):
        if not _is_object(call["function"]["arguments"]):
            call["function"]["arguments"] = "{}"
    attempt.echo = message
    return message.get("tool_calls") or attempt.text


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
        if error := chunk.get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            raise BadReplyError(f"An error came inside the reply: {error}", code)
        attempt.usage = chunk.get("usage") or attempt.usage
        for choice in chunk.get("choices") or ():
            attempt.finish_reason = choice.get("finish_reason") or attempt.finish_reason
            delta = choice.get("delta") or choice.get("message") or {}
            if delta.get("refusal"):
                raise BlockedError("The model refused.")
            if text := _text_of(delta.get("content") or ""):
                attempt.add_text(text)
                tokens = (choice.get("logprobs") or {}).get("content") or ()
                attempt.logprobs += [(len(attempt.text), token["logprob"] or 0) for token in tokens]
            if reasoning := delta.get("reasoning_content"):
                message["reasoning_content"] = message.get("reasoning_content", "") + reasoning
            for detail in delta.get("reasoning_details") or ():
                _add_detail(message.setdefault("reasoning_details", []), detail)
            for piece in delta.get("tool_calls") or ():
                _add_to_call(calls, by_index, piece)
        if not (calls or attempt.finish_reason) and attempt.is_whole and attempt.is_whole(attempt.text):
            attempt.finish_reason = "stop"
            break
    return message | {"content": attempt.text or None} | ({"tool_calls": calls} if calls else {})


def _text_of(content: str | list[dict[str, Any]]) -> str:
    """Mistral's reasoning models send a list of parts, their thinking among them."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")


def _add_detail(details: list[dict[str, Any]], piece: dict[str, Any]) -> None:
    """OpenRouter streams a block in pieces, the last with a signature that holds only for the whole."""
    field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    last = details[-1] if details else {}
    same_block = all(last.get(key) == piece.get(key, last.get(key)) for key in ("type", "index"))
    if field and same_block and not last.get("signature"):
        whole = (last.get(field) or "") + (piece.get(field) or "")
        last |= {key: value for key, value in piece.items() if value} | {field: whole}
    else:
        details.append(dict(piece))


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
