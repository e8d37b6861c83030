"""OpenAI's Responses API, the only place where its current models both reason and call tools."""

from collections.abc import Iterator
from typing import Any

from prosa.llm.attempt import Attempt, Message
from prosa.llm.errors import BadReplyError, BlockedError


def declare(tool: Message) -> Message:
    """Left unsaid, `strict` is on here, and makes every argument required."""
    return {"type": "function", **tool["function"], "strict": False}


def assemble(events: Iterator[dict[str, Any] | None], attempt: Attempt) -> Message:
    """The reply as a chat message, and under `output` as it must go back: with its encrypted reasoning."""
    output: list[Message] = []
    for event in filter(None, events):
        kind, response = event.get("type"), event.get("response") or {}
        if kind == "response.output_text.delta":
            attempt.add_text(event["delta"])
        elif kind == "response.refusal.delta":
            raise BlockedError("The model refused.")
        elif kind in ("error", "response.failed") or event.get("error"):
            raise BadReplyError(f"An error came inside the reply: {response.get('error') or event}")
        elif kind in ("response.completed", "response.incomplete"):
            reason = (response.get("incomplete_details") or {}).get("reason")
            attempt.finish_reason = "stop" if kind == "response.completed" else f"incomplete: {reason}"
            attempt.usage, output = response.get("usage") or {}, response["output"]
    calls = [
        {
            "id": item["call_id"],
            "type": "function",
            "function": {"name": item["name"], "arguments": item["arguments"]},
        }
        for item in output
        if item["type"] == "function_call"
    ]
    return {"role": "assistant", "content": attempt.text, "tool_calls": calls, "output": output}
