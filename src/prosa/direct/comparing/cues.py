"""Finding the phrases of words/comparing.toml in a question."""

import re
from collections.abc import Iterator
from functools import cache

from prosa.language.folding import fold_in_place
from prosa.language.word_lists import read_words


def asks_why(question: str) -> bool:
    return has(question, "why", "causes")


def only_compares(question: str) -> bool:
    """As "por quê?" and "contra o ano anterior" do: they name no figure."""
    return not without(question.rstrip("?.! "), "why", "a_year_before", "just_before", "change", "fillers")


def has(text: str, *cues: str) -> bool:
    return any(cue(name).search(fold_in_place(text)) for name in cues)


def replaced(text: str, name: str, new: str) -> str:
    for found in reversed(list(cue(name).finditer(fold_in_place(text)))):
        text = f"{text[: found.start()]} {new} {text[found.end() :]}"
    return " ".join(text.split()).strip(" ,")


def without(text: str, *cues: str) -> str:
    for name in cues:
        text = replaced(text, name, "")
    return text


def pieces(text: str, patterns: str) -> Iterator[dict[str, str]]:
    """The named groups of each of those patterns that is the whole text."""
    for pattern in read_words("comparing")[patterns]:
        if found := re.fullmatch(_expanded(pattern), fold_in_place(text)):
            yield {name: text[slice(*found.span(name))] for name, said in found.groupdict().items() if said}


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){_alternatives(name)}(?!\w)")


@cache
def _expanded(pattern: str) -> str:
    return re.sub(r"\{([a-z_]+)\}", lambda name: _alternatives(name[1]), pattern)


def _alternatives(name: str) -> str:
    listed = " ".join(read_words("comparing")["cues"][name].split()).split(", ")
    return f"(?:{'|'.join(sorted(map(_expanded, listed), key=len, reverse=True))})"
