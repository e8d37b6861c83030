"""A current OpenAI model: it reasons by default, and then takes tools only through the Responses API."""

import secrets

from tests.support.providers.openai import OpenAI
from tests.support.providers.script import Request, as_json, require

NEEDS_RESPONSES = (
    "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)


class ReasoningOpenAI(OpenAI):
    def model(self, path, body):
        return body.get("model") if path == "/v1/responses" else super().model(path, body)

    def error(self, status, message):
        body = super().error(status, message)
        body["error"]["param"] = "reasoning_effort" if message == NEEDS_RESPONSES else None
        return body

    def read(self, path, headers, body):
        if "input" not in body:
            require("tools" not in body or body.get("reasoning_effort") == "none", NEEDS_RESPONSES)
            return super().read(path, headers, body)
        tools = {tool["name"]: self._read_tool({"strict": True} | tool) for tool in body.get("tools", ())}
        messages = list(self._read_items(body["input"]))
        prompt = as_json([body["instructions"], body["input"], body.get("tools", [])])
        return Request(body, body["stream"], body["instructions"], messages, tools, prompt)

    def _read_items(self, items):
        reasoning, calls = None, set()
        for item in items:
            kind = item.get("type", "message")
            if kind == "reasoning":
                reasoning = item["encrypted_content"]
            elif kind == "function_call":
                self.signatures.check(item["call_id"], reasoning)
                calls.add(item["call_id"])
                yield "assistant", item["arguments"]
            elif kind == "function_call_output":
                require(item["call_id"] in calls, "No tool call found for function call output.")
                yield "tool", item["output"]
            else:
                require(set(item) <= {"role", "content", "type"}, "Unknown parameter in input.")
                yield item["role"], item["content"]

    def content_events(self, request, reply):
        if "input" not in request.body:
            return super().content_events(request, reply)
        return (self.event({"type": "response.output_text.delta", "delta": text}) for text in reply.chunks)

    def closing_events(self, request, reply):
        if "input" not in request.body:
            return super().closing_events(request, reply)
        output = []
        for call in reply.calls:
            call_id = f"call_{secrets.token_hex(6)}"
            output += [
                {"type": "reasoning", "summary": [], "encrypted_content": self.signatures.issue(call_id)},
                {
                    "type": "function_call",
                    "call_id": call_id,
                    "name": call.name,
                    "arguments": as_json(call.arguments),
                },
            ]
        response = {"output": output, "usage": {"input_tokens": 100, "output_tokens": 10}}
        if reply.out_of_tokens:
            response["incomplete_details"] = {"reason": "max_output_tokens"}
        kind = "response.incomplete" if reply.out_of_tokens else "response.completed"
        return [self.event({"type": kind, "response": response})]
