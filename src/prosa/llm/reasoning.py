"""Keeping a model's reasoning from the user and from the database."""

import re
from collections.abc import Callable

_TAG = "(?:think|thinking|thought|reasoning)"
_BLOCK = re.compile(rf"<{_TAG}>.*?(?:</{_TAG}>|\Z)", re.IGNORECASE | re.DOTALL)
_CLOSING = re.compile(rf"</{_TAG}>", re.IGNORECASE)
# An answer that happens to open this way is only shown later, all at once.
_OPENS_LIKE_REASONING = re.compile(
    r"\s*(?:ok(?:ay)?|alright|so|hm+|hum|wait|maybe|first|let(?: me|'s| us)|(?:we|i) (?:need|should|must)"
    r"|the (?:user|question|query)|thinking|but|actually"
    r"|talvez|preciso|vou|vamos|devo|deixa|mas|espera|pensando|o usuário|a pergunta)\b",
    re.IGNORECASE,
)
# Each chunk has the whole text read again.
_LONGEST_WATCHED = 10_000


def strip_reasoning(text: str) -> str:
    """Without each block, closed or not, nor what comes before a closing tag that nothing opened."""
    return _CLOSING.split(_BLOCK.sub("", text))[-1].strip()


def hides_opening_tag(text: str) -> bool:
    """Some chat templates put the opening tag in the prompt, so the reply starts in mid-thought."""
    return bool(_CLOSING.search(_BLOCK.sub("", text)))


def sounds_like_reasoning(sentence: str) -> bool:
    return bool(_OPENS_LIKE_REASONING.match(sentence)) or sentence.endswith("?")


class VisibleText:
    """Lets a reply be watched as it grows, without its reasoning."""

    def __init__(self, watch: Callable[[str], bool], starts_by_reasoning: bool) -> None:
        self.shown = False
        self._watch = watch
        self._starts_by_reasoning = starts_by_reasoning
        self._text = ""

    def add(self, chunk: str) -> None:
        self._text += chunk
        if len(self._text) <= _LONGEST_WATCHED and (
            not self._starts_by_reasoning or _CLOSING.search(self._text)
        ):
            self.shown = self._watch(strip_reasoning(self._text))
