"""Requests and replies, the same for every provider."""

import json
import re
import secrets
import threading
from dataclasses import dataclass, field, replace


class RejectedError(Exception):
    """The real provider would not accept this request."""

    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def require(condition, message, status=400):
    if not condition:
        raise RejectedError(message, status)


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict | str
    """A string goes out as it is, where the protocol carries arguments as text."""


@dataclass(frozen=True)
class Reply:
    text: str | list[str] = ""
    """A list gives the exact chunks; a string is streamed word by word."""
    calls: tuple[ToolCall, ...] = ()
    delay: float = 0
    """Seconds before the first byte."""
    chunk_delay: float = 0
    status: int = 200
    """Anything else is an HTTP error whose message is `text`."""
    error_code: int | None = None
    """An error inside a 200 response, after the chunks of `text`."""
    stall: bool = False
    """Go silent after the chunks of `text` (with none, before the first byte) until the client leaves."""
    cut: bool = False
    """End the stream after the content, with no finish reason."""
    out_of_tokens: bool = False
    refused: bool = False
    """The provider's safety filter stops the reply."""
    logprob: float = 0
    """Of each chunk, for a request that asks."""
    signed: bool = False
    """Attach an opaque signature to the calls, and reject later requests that do not return it."""

    @property
    def chunks(self):
        return self.text if isinstance(self.text, list) else re.findall(r"\s*\S+|\s+", self.text)

    def but(self, **changes):
        return replace(self, **changes)


def call(name, **arguments):
    return Reply(calls=(ToolCall(name, arguments),))


def sql(*statements, **arguments):
    """One step that calls `executar_sql` once for each statement."""
    return Reply(calls=tuple(ToolCall("executar_sql", {"sql": text, **arguments}) for text in statements))


def answering(sql_for, text="Aqui está o resultado.", delay=0):
    """A script for any number of questions. `sql_for` is SQL, or makes SQL or a `Reply` from the request."""

    def script(request):
        if not request.tools:
            return Reply(text, delay=delay)
        reply = sql_for(request) if callable(sql_for) else sql_for
        return (sql(reply) if isinstance(reply, str) else reply).but(delay=delay)

    return script


@dataclass
class Request:
    body: dict
    stream: bool
    system: str
    messages: list[tuple[str, str]]
    """Role (user, assistant or tool) and text. The text of a call is its arguments as JSON."""
    tools: dict[str, dict]
    """The schema of each declared tool. The analyst has tools and the writer has none."""
    prompt: str
    """Messages and tool declarations as the JSON that was sent: what tokens are counted on."""
    client_port: int = 0
    """The same for requests that share a connection."""
    client_left: threading.Event = field(default_factory=threading.Event)
    """Set when the connection closes before the reply is complete."""

    @property
    def text(self):
        return "\n".join([self.system, *(text for _, text in self.messages)])

    @property
    def question(self):
        """The end of the latest message that holds one: Prosa puts the question last."""
        asked = [text for role, text in self.messages if role == "user" and "Question: " in text]
        return asked[-1].rpartition("Question: ")[2].strip() if asked else ""

    @property
    def tool_results(self):
        return [text for role, text in self.messages if role == "tool"]


class Signatures:
    """What a server attached to its calls, and so expects back."""

    def __init__(self):
        self._by_call = {}

    def issue(self, call_key):
        return self._by_call.setdefault(call_key, secrets.token_hex(12))

    def check(self, call_key, returned):
        require(self._by_call.get(call_key) in (None, returned), "A call came back without its signature.")


def as_json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def rough_tokens(text):
    return len(text) // 4 + 1


def check_flat_schema(name, schema):
    """What every provider accepts: an object of typed, scalar properties."""
    require(re.fullmatch(r"[a-zA-Z_][\w-]{0,63}", name, re.ASCII), f"Invalid tool name: {name}")
    require(schema.get("type", "").lower() == "object", f"The schema of {name} is not an object.")
    properties = schema.get("properties", {})
    require(set(schema.get("required", ())) <= set(properties), f"{name} requires an undeclared property.")
    for key, value in properties.items():
        require(isinstance(value.get("type"), str), f"{name}.{key} has no single type.")
        require(not {"$ref", "anyOf", "oneOf", "allOf"} & set(value), f"{name}.{key} is not flat.")
