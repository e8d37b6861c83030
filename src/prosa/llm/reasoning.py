"""Keeping a model's reasoning from the user and from the database."""

import re
import time
from collections.abc import Callable

_TAG = "(?:think|thinking|thought|reasoning)"
_BLOCK = re.compile(rf"<{_TAG}>.*?(?:</{_TAG}>|\Z)", re.IGNORECASE | re.DOTALL)
_CLOSING = re.compile(rf"</{_TAG}>", re.IGNORECASE)
# An answer that happens to open this way is only shown later, all at once.
_OPENS_LIKE_REASONING = re.compile(
    r"\s*(?:ok(?:ay)?|alright|so|hm+|hum|wait|maybe|first|let(?: me|'s| us)|(?:we|i) (?:need|should|must)"
    r"|the (?:user|question|query)|thinking|talvez|preciso|vou|vamos|pensando|o usuário|a pergunta)\b",
    re.IGNORECASE,
)
_UNFINISHED_TAG = re.compile(r"</?[a-zA-Z]{0,9}\Z")
# Long enough for a short run of unannounced reasoning to end, too short to be seen as a delay.
_FIRST_BATCH_SECONDS = 0.15
_BATCH_SECONDS = 0.05


def strip_reasoning(text: str) -> str:
    """Without each block, closed or not, nor what comes before a closing tag that nothing opened."""
    return _CLOSING.split(_BLOCK.sub("", text))[-1].strip()


def hides_opening_tag(text: str) -> bool:
    """Some chat templates put the opening tag in the prompt, so the reply starts in mid-thought."""
    return bool(_CLOSING.search(_BLOCK.sub("", text)))


class VisibleText:
    """Passes a streamed reply on in batches, without its reasoning."""

    def __init__(self, show: Callable[[str], None], starts_by_reasoning: bool) -> None:
        self.shown = ""
        self._show = show
        self._starts_by_reasoning = starts_by_reasoning
        self._text = ""
        self._due: float | None = None

    def add(self, chunk: str) -> None:
        self._text += chunk
        now = time.monotonic()
        if self._due is None:
            self._due = now + _FIRST_BATCH_SECONDS
        if now >= self._due and not self._may_be_in_mid_thought():
            self._due = now + _BATCH_SECONDS
            self._catch_up(_UNFINISHED_TAG.sub("", self._text))

    def finish(self) -> None:
        self._catch_up(self._text)

    def _may_be_in_mid_thought(self) -> bool:
        suspect = self._starts_by_reasoning or (not self.shown and _OPENS_LIKE_REASONING.match(self._text))
        return bool(suspect) and not _CLOSING.search(self._text)

    def _catch_up(self, text: str) -> None:
        visible = strip_reasoning(text)
        if fresh := visible.removeprefix(self.shown):
            self.shown = visible
            self._show(fresh)
