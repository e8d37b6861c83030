"""Reading the files in `words/`, which hold every list of words."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from prosa.language.inflection import plurals


@cache
def read_words(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"words/{name}.toml").read_text(encoding="utf-8"))


@cache
def listed(*names: str) -> frozenset[str]:
    """The words of these entries of lists.toml."""
    return frozenset(word for name in names for word in read_words("lists")[name].split())


@cache
def listed_nouns(name: str) -> frozenset[str]:
    """With their plurals."""
    return listed(name).union(*(plurals(word) for word in listed(name) if len(word) > 2))
