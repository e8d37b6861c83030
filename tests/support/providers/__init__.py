"""Loopback servers that speak each provider's wire protocol, strictly, and reply from a script.

with ScriptedModel([sql("SELECT 1"), Reply("Um.")], provider="anthropic") as model:
    settings = Settings.load(**model.settings)  # or env=model.env for a command
    ...
    assert len(model.requests) == 2

A script is a list of replies, used in order, or a function of the `Request`.
"""

from tests.support.providers.script import Reply, Request, ToolCall, answering, call, sql
from tests.support.providers.server import PROVIDERS, ScriptedModel

__all__ = ["PROVIDERS", "Reply", "Request", "ScriptedModel", "ToolCall", "answering", "call", "sql"]
