"""The commonest translations between a question's language and a schema's. They need no model."""

from collections import defaultdict
from functools import cache

from prosa.language.inflection import stems
from prosa.language.word_lists import read_words


def listed_translations(word: str) -> set[str]:
    by_word, _ = _glossary()
    return by_word.get(word) or by_word.get(word.removesuffix("s"), set())


def translations(word: str) -> set[str]:
    """Of the word, or else of those with its stem."""
    _, by_stem = _glossary()
    return listed_translations(word) or {other for stem in stems(word) for other in by_stem.get(stem, ())}


@cache
def _glossary() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    by_word: dict[str, set[str]] = defaultdict(set)
    by_stem: dict[str, set[str]] = defaultdict(set)
    for group in map(str.split, ",".join(read_words("glossary").values()).split(",")):
        for word in group:
            by_word[word].update(group)
            for stem in stems(word):
                by_stem[stem].update(group)
    return by_word, by_stem
