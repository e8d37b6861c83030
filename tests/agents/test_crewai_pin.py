"""What Prosa replaces inside CrewAI. When the pin moves, these say what to read again."""

import inspect
from importlib import import_module
from importlib.metadata import version

import pytest


def test_crewai_is_the_version_that_the_replacements_were_read_against():
    assert version("crewai") == "1.15.44"


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_each_replaced_method_is_one_that_crewai_still_calls(provider):
    [ours, *_] = [
        member
        for member in vars(import_module(f"prosa.llm.providers.{provider}")).values()
        if inspect.isclass(member)
        and member.__module__.startswith("prosa")
        and hasattr(member, "model_fields")
    ]
    theirs = next(base for base in ours.__mro__ if base.__module__.startswith("crewai"))
    replaced = {
        name
        for base in ours.__mro__[: ours.__mro__.index(theirs)]
        for name in vars(base)
        if name.startswith("_") and not name.startswith("__") and inspect.isroutine(getattr(base, name, None))
    }
    assert replaced
    assert [name for name in replaced if f"self.{name}(" not in inspect.getsource(theirs)] == []
