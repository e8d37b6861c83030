"""How servers that speak OpenAI's protocol differ in the way they send tool calls."""

import json

import pytest

from prosa.core.cancellation import Cancellation
from prosa.llm.attempt import Attempt
from prosa.llm.providers.openai import _assemble

FIRST, SECOND = {"sql": "SELECT 1"}, {"sql": "SELECT 2"}


def piece(arguments, name="executar_sql", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


@pytest.mark.parametrize(
    "pieces",
    [
        pytest.param([piece(json.dumps(FIRST)), piece(json.dumps(SECOND))], id="no id nor index"),
        pytest.param([piece(FIRST, id="a", index=0), piece(SECOND, id="b", index=0)], id="objects"),
        pytest.param(
            [
                piece('{"sql": '),
                piece('"SELECT 1"}'),
                piece(""),
                piece('{"sql"'),
                piece(':"SELECT 2"}', None),
            ],
            id="the name in each fragment",
        ),
    ],
)
def test_each_call_is_told_from_the_next(pieces):
    chunks = ({"choices": [{"delta": {"tool_calls": [one]}}]} for one in pieces)
    calls = _assemble(chunks, Attempt(Cancellation()))["tool_calls"]
    assert [json.loads(call["function"]["arguments"]) for call in calls] == [FIRST, SECOND]
    assert calls[0]["id"] != calls[1]["id"]


def test_content_sent_as_a_list_gives_its_text_and_not_its_thinking():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "SELECT 0"}]}
    contents = [[thinking], [{"type": "text", "text": "SELECT"}], " 1"]
    chunks = ({"choices": [{"delta": {"content": content}}]} for content in contents)
    assert _assemble(chunks, Attempt(Cancellation()))["content"] == "SELECT 1"
