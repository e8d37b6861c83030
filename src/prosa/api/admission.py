"""The limits on questions, over chat and MCP alike. Each process counts its own."""

import math
import time
from collections import defaultdict, deque

from prosa.api.problems import RefusalError
from prosa.core.messages.api import BUSY, TOO_MANY_QUESTIONS
from prosa.core.settings import Settings

_WINDOW_SECONDS = 60


def busy() -> RefusalError:
    return RefusalError(429, BUSY, headers={"Retry-After": "1"})


class Admission:
    """Used only from the event loop, so it needs no lock."""

    def __init__(self, settings: Settings) -> None:
        self.in_progress = 0
        self._settings = settings
        self._asked_at: defaultdict[str, deque[float]] = defaultdict(deque)

    def enter(self, user: str) -> None:
        """Refuses at once rather than queue. Whoever enters must `leave`."""
        now, recent = time.monotonic(), self._asked_at[user]
        while recent and recent[0] <= now - _WINDOW_SECONDS:
            recent.popleft()
        if len(recent) >= (limit := self._settings.prosa_turns_per_minute):
            wait = math.ceil(recent[0] + _WINDOW_SECONDS - now)
            raise RefusalError(429, TOO_MANY_QUESTIONS, headers={"Retry-After": str(wait)}, limit=limit)
        if self.in_progress >= self._settings.prosa_max_concurrent_turns:
            raise busy()
        recent.append(now)
        self.in_progress += 1

    def leave(self) -> None:
        self.in_progress -= 1
