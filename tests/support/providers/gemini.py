"""Gemini's generateContent."""

import re
import secrets

from tests.support.providers.script import (
    Request,
    Signatures,
    as_json,
    check_flat_schema,
    require,
    rough_tokens,
)

_PATH = re.compile(r"/v1beta/models/(.+):(generateContent|streamGenerateContent\?alt=sse)")
_STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


def _named(parts, kind):
    return [(part[kind].get("id"), part[kind]["name"]) for part in parts if kind in part]


class Gemini:
    base_path = ""
    needs_key = True

    def __init__(self):
        self.signatures = Signatures()

    def key(self, headers):
        return headers.get("x-goog-api-key")

    def model(self, path, body):
        require(match := _PATH.fullmatch(path), f"Unknown path: {path}", 404)
        return match[1]

    def read(self, path, headers, body):
        require(body.get("contents"), "contents is not specified.")
        require(body["contents"][-1]["role"] == "user", "The conversation must end with a user turn.")
        functions = [function for tool in body.get("tools", ()) for function in tool["functionDeclarations"]]
        return Request(
            body=body,
            stream="stream" in path,
            system="".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", ())),
            messages=list(self._read_contents(body["contents"])),
            tools={function["name"]: self._read_tool(function) for function in functions},
            prompt=as_json([body.get("systemInstruction"), body["contents"], body.get("tools", [])]),
        )

    def _read_tool(self, function):
        if schema := function.get("parameters"):
            require(
                not re.search('"additional_?[pP]roperties"', as_json(schema)), "Unknown name in a schema."
            )
            require(schema.get("properties"), "properties should be non-empty for OBJECT type.")
        schema = schema or function.get("parametersJsonSchema") or function["parameters_json_schema"]
        check_flat_schema(function["name"], schema)
        return schema

    def _read_contents(self, contents):
        unanswered = []
        for content in contents:
            require(content["role"] in ("user", "model"), "Please use a valid role: user, model.")
            require(parts := content.get("parts"), "contents.parts must not be empty.")
            answered = _named(parts, "functionResponse")
            require(
                answered == unanswered, "Function response parts must match the calls of the turn before."
            )
            unanswered = _named(parts, "functionCall")
            role = "user" if content["role"] == "user" else "assistant"
            for part in parts:
                if "functionCall" in part:
                    arguments = as_json(part["functionCall"].get("args", {}))
                    self.signatures.check(arguments, part.get("thoughtSignature"))
                    yield role, arguments
                elif "functionResponse" in part:
                    response = part["functionResponse"]["response"]
                    yield "tool", response["result"] if list(response) == ["result"] else as_json(response)
                else:
                    require(part.get("text"), "A text part must not be empty.")
                    yield role, part["text"]

    def error(self, status, message):
        if status == 401:
            status, message = 400, "API key not valid. Please pass a valid API key."
        return {"error": {"code": status, "message": message, "status": _STATUSES.get(status, "INTERNAL")}}

    def whole(self, request, reply):
        text = [{"text": "".join(reply.chunks)}] if reply.chunks else []
        return self._last(request, reply, text + self._calls(reply))

    def content_events(self, request, reply):
        if reply.refused and not reply.chunks:
            yield self.event({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})
        for part in [{"text": text} for text in reply.chunks] + self._calls(reply):
            yield self.event({"candidates": [{"index": 0, "content": {"role": "model", "parts": [part]}}]})

    def closing_events(self, request, reply):
        if reply.chunks or not reply.refused:
            yield self.event(self._last(request, reply, [{"text": ""}]))

    def event(self, data):
        return f"data: {as_json(data)}\r\n\r\n"

    def _calls(self, reply):
        parts = [
            {"functionCall": {"id": secrets.token_hex(4), "name": call.name, "args": call.arguments}}
            for call in reply.calls
        ]
        if reply.signed:
            parts[0]["thoughtSignature"] = self.signatures.issue(as_json(reply.calls[0].arguments))
        return parts

    def _last(self, request, reply, parts):
        prompt, completion = rough_tokens(request.prompt), len(reply.chunks) + len(reply.calls)
        reason = "MAX_TOKENS" if reply.out_of_tokens else "SAFETY" if reply.refused else "STOP"
        return {
            "candidates": [
                {"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": reason}
            ],
            "usageMetadata": {
                "promptTokenCount": prompt,
                "candidatesTokenCount": completion,
                "totalTokenCount": prompt + completion,
            },
        }
