"""Anthropic's messages."""

import secrets

from tests.support.providers.script import (
    Request,
    Signatures,
    as_json,
    check_flat_schema,
    require,
    rough_tokens,
)

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(content):
    return "".join(block["text"] for block in _blocks(content))


class Anthropic:
    base_path = ""
    needs_key = True

    def __init__(self):
        self.signatures = Signatures()

    def key(self, headers):
        return headers.get("x-api-key")

    def model(self, path, body):
        require(path == "/v1/messages", f"Unknown path: {path}", 404)
        return body.get("model")

    def read(self, path, headers, body):
        require(headers.get("anthropic-version"), "anthropic-version: header is required.")
        require(body.get("max_tokens", 0) > 0, "max_tokens: Field required.")
        require(body.get("messages"), "messages: at least one message is required.")
        require(body["messages"][-1]["role"] == "user", "The conversation must end with a user message.")
        require(as_json(body).count('"cache_control"') <= 4, "At most 4 blocks may have cache_control.")
        tools = {tool["name"]: tool["input_schema"] for tool in body.get("tools", ())}
        for name, schema in tools.items():
            check_flat_schema(name, schema)
        return Request(
            body=body,
            stream=bool(body.get("stream")),
            system=_text(body.get("system", "")),
            messages=list(self._read_messages(body["messages"], bool(tools))),
            tools=tools,
            prompt=as_json([body.get("system"), body["messages"], body.get("tools", [])]),
        )

    def _read_messages(self, messages, has_tools):
        unanswered = []
        for message in messages:
            role, blocks = message["role"], _blocks(message["content"])
            require(role in ("user", "assistant"), f"Unexpected role: {role}")
            require(blocks, "All messages must have non-empty content.")
            answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            require(
                sorted(answered) == sorted(unanswered), "Each tool_use needs its result in the next message."
            )
            require(
                all(b["type"] == "tool_result" for b in blocks[: len(answered)]), "Results must come first."
            )
            unanswered = [block["id"] for block in blocks if block["type"] == "tool_use"]
            require(has_tools or not unanswered, "Requests with tool_use blocks must define tools.")
            for block in blocks:
                if block["type"] == "text":
                    require(block["text"].strip(), "Text blocks must contain non-whitespace text.")
                    yield role, block["text"]
                elif block["type"] == "tool_use":
                    require(isinstance(block["input"], dict), "tool_use.input must be an object.")
                    require(set(block) <= {"type", "id", "name", "input"}, "Extra inputs are not permitted.")
                    self.signatures.check(block["id"], blocks[0].get("signature"))
                    yield role, as_json(block["input"])
                elif block["type"] == "tool_result":
                    yield "tool", _text(block["content"])

    def error(self, status, message):
        return {"type": "error", "error": {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}}

    def whole(self, request, reply):
        return self._message(request, reply) | {"content": self._content(reply), **self._ending(reply)}

    def content_events(self, request, reply):
        yield self.event({"type": "message_start", "message": self._message(request, reply)})
        for index, block in enumerate(self._content(reply)):
            if block["type"] == "text":
                empty, deltas = {"text": ""}, [{"type": "text_delta", "text": text} for text in reply.chunks]
            elif block["type"] == "thinking":
                empty = {"thinking": "", "signature": ""}
                deltas = [
                    {"type": "thinking_delta", "thinking": block["thinking"]},
                    {"type": "signature_delta", "signature": block["signature"]},
                ]
            else:
                empty, text = {"input": {}}, as_json(block["input"])
                deltas = [{"type": "input_json_delta", "partial_json": part} for part in (text[:9], text[9:])]
            yield self.event({"type": "content_block_start", "index": index, "content_block": block | empty})
            for delta in deltas:
                yield self.event({"type": "content_block_delta", "index": index, "delta": delta})
            yield self.event({"type": "content_block_stop", "index": index})

    def closing_events(self, request, reply):
        usage = {"output_tokens": len(reply.chunks) + len(reply.calls)}
        yield self.event({"type": "message_delta", "delta": self._ending(reply), "usage": usage})
        yield self.event({"type": "message_stop"})

    def event(self, data):
        return f"event: {data['type']}\ndata: {as_json(data)}\n\n"

    def _content(self, reply):
        text = [{"type": "text", "text": "".join(reply.chunks)}] if reply.chunks else []
        calls = [
            {"type": "tool_use", "id": f"toolu_{secrets.token_hex(6)}", "name": c.name, "input": c.arguments}
            for c in reply.calls
        ]
        if not reply.signed:
            return text + calls
        signature = self.signatures.issue(calls[0]["id"])
        return [{"type": "thinking", "thinking": "Hmm.", "signature": signature}, *text, *calls]

    def _message(self, request, reply):
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {"input_tokens": rough_tokens(request.prompt), "output_tokens": 1},
        }

    def _ending(self, reply):
        reason = (
            "refusal"
            if reply.refused
            else "max_tokens"
            if reply.out_of_tokens
            else "tool_use"
            if reply.calls
            else "end_turn"
        )
        return {"stop_reason": reason, "stop_sequence": None}
