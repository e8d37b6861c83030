"""Keeping a model's reasoning from the user and from the database."""

import re
import time
from collections.abc import Callable

_OPENING = re.compile(r"<(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_CLOSING = re.compile(r"</(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_UNFINISHED_TAG = re.compile(r"</?[a-zA-Z]{0,9}\Z")
# Long enough for a short run of unannounced reasoning to end, too short to be seen as a delay.
_FIRST_BATCH_SECONDS = 0.15
_BATCH_SECONDS = 0.05


def strip_reasoning(text: str) -> str:
    """What follows the last closing tag, up to any opening tag that is never closed."""
    return _OPENING.split(_CLOSING.split(text)[-1], maxsplit=1)[0].strip()


def hides_opening_tag(text: str) -> bool:
    """Some chat templates put the opening tag in the prompt, so the reply starts in mid-thought."""
    closing = _CLOSING.search(text)
    return closing is not None and not _OPENING.search(text, 0, closing.start())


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
        if now >= self._due and (not self._starts_by_reasoning or _CLOSING.search(self._text)):
            self._due = now + _BATCH_SECONDS
            self._catch_up(_UNFINISHED_TAG.sub("", self._text))

    def finish(self) -> None:
        self._catch_up(self._text)

    def _catch_up(self, text: str) -> None:
        visible = strip_reasoning(text)
        if fresh := visible.removeprefix(self.shown):
            self.shown = visible
            self._show(fresh)
