"""Reasoning, caching and their settings, as each provider wants them."""

import pytest

from tests.chat.harness import COUNT
from tests.support.providers import Reply, ScriptedModel, sql
from tests.support.providers.responses import NEEDS_RESPONSES

WORDS = Reply("São três pedidos.")


def test_a_current_openai_model_keeps_its_reasoning_and_its_optional_arguments(start):
    shop = start(provider="openai reasoning", llm_reasoning_effort="high")
    turn = shop.ask("quantos pedidos?", [sql("SELECT 1 FROM nada"), sql(COUNT), WORDS])
    assert (turn.rows, turn.ending.text) == ([[[3]]], WORDS.text)
    assert (shop.model.rejections, turn.ending.usage.prompt_tokens) == ([NEEDS_RESPONSES], 300)
    first, second, _ = shop.model.requests
    assert (first.body["reasoning"], first.body["store"]) == ({"effort": "high"}, False)
    assert first.tools["executar_sql"]["required"] == ["sql"]
    assert "undefined_table" in second.tool_results[0]

    assert shop.ask("quantos pedidos?", [sql(COUNT).but(out_of_tokens=True)] * 3).failed
    assert len(shop.requests) == 3


def test_with_reasoning_off_it_needs_only_chat_completions(start):
    shop = start(provider="openai reasoning", llm_reasoning_effort="none")
    assert shop.ask("quantos pedidos?", [sql(COUNT), WORDS]).rows == [[[3]]]
    assert all("messages" in request.body for request in shop.requests)


@pytest.mark.parametrize(
    ("provider", "sent"),
    [
        ("ollama", "'reasoning_effort': 'low'"),
        ("openrouter", "'reasoning': {'effort': 'low'}"),
        ("anthropic", "'output_config': {'effort': 'low'}"),
        ("gemini", "'thinking_level': 'LOW'"),
    ],
)
def test_the_effort_reaches_each_provider_in_its_own_words(start, provider, sent):
    shop = start(provider=provider, llm_reasoning_effort="Low")
    assert shop.ask("quantos pedidos?", [sql(COUNT), WORDS]).rows == [[[3]]]
    assert sent in str(shop.requests[0].body)


def test_claude_through_openrouter_is_told_what_to_cache(start):
    with ScriptedModel([sql(COUNT), WORDS], "openrouter", model="anthropic/claude-sonnet-5") as model:
        assert start(provider=None, **model.settings).ask("quantos pedidos?").rows == [[[3]]]
    [part] = model.requests[0].body["messages"][0]["content"]
    assert part["cache_control"] == {"type": "ephemeral"}
    assert "pedidos(" in part["text"]
