"""OpenAI's chat completions, which OpenRouter and Ollama speak too."""

import secrets

from tests.support.providers.script import (
    Request,
    Signatures,
    as_json,
    check_flat_schema,
    require,
    rough_tokens,
)


class OpenAI:
    base_path = "/v1"
    needs_key = True

    def __init__(self):
        self.signatures = Signatures()

    def key(self, headers):
        return headers.get("Authorization", "").removeprefix("Bearer ")

    def model(self, path, body):
        require(path == f"{self.base_path}/chat/completions", f"Unknown path: {path}", 404)
        return body.get("model")

    def read(self, path, headers, body):
        require(body.get("messages"), "messages must not be empty.")
        require(body.get("tools") != [], "tools must not be empty.")
        require("tool_choice" not in body or "tools" in body, "tool_choice needs tools.")
        require("stream_options" not in body or body.get("stream"), "stream_options needs stream.")
        require(len(body.get("stop") or ()) <= 4, "stop holds at most 4 sequences.")
        tools = {
            tool["function"]["name"]: self._read_tool(tool["function"]) for tool in body.get("tools", ())
        }
        messages = list(self._read_messages(body["messages"]))
        return Request(
            body=body,
            stream=bool(body.get("stream")),
            system="\n".join(text for role, text in messages if role == "system"),
            messages=[message for message in messages if message[0] != "system"],
            tools=tools,
            prompt=as_json([body["messages"], body.get("tools", [])]),
        )

    def _read_tool(self, function):
        schema = function["parameters"]
        check_flat_schema(function["name"], schema)
        if function.get("strict"):
            require(schema.get("additionalProperties") is False, "strict needs additionalProperties: false.")
            require(
                set(schema.get("required", ())) == set(schema["properties"]), "strict needs all required."
            )
        return schema

    def _read_messages(self, messages):
        unanswered = set()
        for message in messages:
            role, content, calls = message["role"], message.get("content"), message.get("tool_calls")
            require(role in ("system", "user", "assistant", "tool"), f"Invalid role: {role}")
            require(content is not None or calls, "content must not be null.")
            require(calls != [], "tool_calls must not be empty.")
            if role == "tool":
                require(message.get("tool_call_id") in unanswered, "A tool message answers no call.")
                unanswered.remove(message["tool_call_id"])
            else:
                require(not unanswered, f"Calls with no tool message: {unanswered}")
            if content:
                yield role, content if isinstance(content, str) else "".join(part["text"] for part in content)
            for call in calls or ():
                require(isinstance(call["function"]["arguments"], str), "arguments must be a string.")
                self.signatures.check(call["id"], self._returned_signature(message, call))
                unanswered.add(call["id"])
                yield role, call["function"]["arguments"]
        require(not unanswered, f"Calls with no tool message: {unanswered}")

    def _returned_signature(self, message, call):
        return call.get("extra_content", {}).get("google", {}).get("thought_signature")

    def _sign(self, message):
        """As Gemini's OpenAI-compatible endpoint does."""
        first = message["tool_calls"][0]
        first["extra_content"] = {"google": {"thought_signature": self.signatures.issue(first["id"])}}

    def error(self, status, message):
        code = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}.get(status)
        return {"error": {"message": message, "type": "api_error", "param": None, "code": code}}

    def whole(self, request, reply):
        choice = {"index": 0, "message": self._message(reply), "finish_reason": self._finish_reason(reply)}
        return self._envelope("chat.completion", [choice], usage=self._usage(request, reply))

    def content_events(self, request, reply):
        yield self._chunk({"role": "assistant", "content": ""})
        for text in reply.chunks:
            odds = {"content": [{"token": text, "logprob": reply.logprob}]}
            yield self._chunk({"content": text}, logprobs=odds if request.body.get("logprobs") else None)
        message = self._message(reply)
        for detail in message.get("reasoning_details", ()):
            yield self._chunk({"reasoning_details": [detail]})
        for index, call in enumerate(message.get("tool_calls", ())):
            name, arguments = call["function"].values()
            opening = call | {"index": index, "function": {"name": name, "arguments": arguments[:9]}}
            yield self._chunk({"tool_calls": [opening]})
            yield self._chunk({"tool_calls": [{"index": index, "function": {"arguments": arguments[9:]}}]})

    def closing_events(self, request, reply):
        yield self._chunk({}, self._finish_reason(reply))
        if request.body.get("stream_options", {}).get("include_usage"):
            yield self.event(self._envelope("chat.completion.chunk", [], usage=self._usage(request, reply)))
        yield "data: [DONE]\n\n"

    def event(self, data):
        return f"data: {as_json(data)}\n\n"

    def _message(self, reply):
        message = {"role": "assistant", "content": "".join(reply.chunks) or None}
        for call in reply.calls:
            arguments = call.arguments if isinstance(call.arguments, str) else as_json(call.arguments)
            function = {"name": call.name, "arguments": arguments}
            message.setdefault("tool_calls", []).append(
                {"id": f"call_{secrets.token_hex(6)}", "type": "function", "function": function}
            )
        if reply.signed:
            self._sign(message)
        return message

    def _chunk(self, delta, finish_reason=None, logprobs=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason, "logprobs": logprobs}
        return self.event(self._envelope("chat.completion.chunk", [choice]))

    def _envelope(self, kind, choices, **rest):
        return {
            "id": "chatcmpl-1",
            "object": kind,
            "created": 1,
            "model": "scripted",
            "choices": choices,
            **rest,
        }

    def _finish_reason(self, reply):
        if reply.refused:
            return "content_filter"
        return "length" if reply.out_of_tokens else "tool_calls" if reply.calls else "stop"

    def _usage(self, request, reply):
        prompt, completion = rough_tokens(request.prompt), len(reply.chunks) + len(reply.calls)
        return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


class OpenRouter(OpenAI):
    base_path = "/api/v1"

    def error(self, status, message):
        return {"error": {"code": status, "message": message}}

    def _returned_signature(self, message, call):
        """Claude's signature holds only on the whole text of its block."""
        thought, *others = message.get("reasoning_details") or [{}]
        data = next((detail["data"] for detail in others if detail.get("id") == call["id"]), None)
        return data if (thought.get("text"), thought.get("signature")) == ("Let me see.", data) else None

    def _sign(self, message):
        call_id = message["tool_calls"][0]["id"]
        signature = self.signatures.issue(call_id)
        pieces = [{"text": "Let me"}, {"text": " see."}, {"signature": signature}]
        message["reasoning_details"] = [
            *({"type": "reasoning.text", "index": 0} | piece for piece in pieces),
            {"type": "reasoning.encrypted", "id": call_id, "data": signature},
        ]


class Ollama(OpenAI):
    needs_key = False
