import pytest

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.llm.choice import choose_model


@pytest.mark.parametrize(
    ("settings", "chosen"),
    [
        ({"llm_model": "gpt-4.1", "openai_api_key": "key"}, ("openai", "gpt-4.1", None)),
        ({"llm_model": "OpenRouter/a/b", "openrouter_api_key": "key"}, ("openrouter", "a/b", None)),
        ({"llm_model": "ollama/qwen3:8b"}, ("ollama", "qwen3:8b", None)),
        (
            {"llm_model": "x", "llm_base_url": "http://127.0.0.1:1/v1"},
            ("openai", "x", "http://127.0.0.1:1/v1"),
        ),
    ],
)
def test_the_prefix_names_the_provider(settings, chosen):
    choice = choose_model(Settings.load(**settings))
    assert (choice.provider, choice.name, choice.base_url) == chosen


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"llm_model": "gpt-4.1"}, "OPENAI_API_KEY is not set"),
        ({"llm_model": "anthropic/x", "openai_api_key": "key"}, "ANTHROPIC_API_KEY is not set"),
        ({"llm_model": "acme/x"}, "one of: openai"),
        ({"llm_model": "gemini/x", "gemini_api_key": "“key”"}, "Copy the key again"),
        ({"llm_model": "ollama/x", "llm_base_url": "localhost:11434"}, "LLM_BASE_URL is not valid"),
    ],
)
def test_a_mistake_is_named_before_any_call(settings, cause):
    with pytest.raises(SetupError, match=cause):
        choose_model(Settings.load(**settings))
