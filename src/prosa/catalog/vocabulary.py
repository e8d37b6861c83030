"""The word lists of `vocabulary.yaml`."""

from functools import cache
from importlib.resources import files

import yaml


@cache
def _lists() -> dict[str, str]:
    lists: dict[str, str] = yaml.load(
        files(__package__).joinpath("vocabulary.yaml").read_bytes(), yaml.CBaseLoader
    )
    return lists


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


@cache
def listed_nouns(name: str) -> frozenset[str]:
    """With their plurals."""
    endings = (("", "s"), ("", "es"), ("ao", "oes"), ("y", "ies"), ("l", "is"), ("m", "ns"))
    return listed(name) | {
        word.removesuffix(singular) + plural
        for word in listed(name)
        for singular, plural in endings
        if word.endswith(singular) and len(word) > 2
    }
