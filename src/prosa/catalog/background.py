"""Work that starts on first need and is done again when the data has changed."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from prosa.core.cancellation import CancelledError
from prosa.core.support_log import record_failure

# Over time the work rests 20 times as long as it ran, but half a second of it may come in one burst.
_REST_FACTOR = 20
_BURST_SECONDS = 0.5
_RETRY_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Background:
    data_version: Callable[[], str]
    """A text that changes with every commit."""
    slots: threading.Semaphore
    """Shared by a database's jobs, so that they leave most connections to the users."""


class BackgroundJob:
    def __init__(self, name: str, work: Callable[[], None], background: Background) -> None:
        self._name = name
        self._work = work
        self._data_version = background.data_version
        self._slots = background.slots
        self._lock = threading.Lock()
        self._idle = threading.Event()
        self._idle.set()
        self._done_for: str | None = None
        self._started_at = self._rested_at = float("-inf")
        self._last_seconds = 0.0

    @property
    def is_current(self) -> bool:
        """Whether nothing was committed since the last finished run began."""
        return self._done_for == self._data_version()

    def wait(self, seconds: float) -> bool:
        """Start a run if one is due, and tell whether any has finished.

        The seconds count from the start of the run, so a long one delays only its first callers.
        A slow rerun is not waited for.
        """
        with self._lock:
            if self._idle.is_set() and not self.is_current and time.monotonic() >= self._rested_at:
                self._idle.clear()
                self._started_at = time.monotonic()
                threading.Thread(target=self._run, name=self._name, daemon=True).start()
        if self._done_for is None or self._last_seconds <= _BURST_SECONDS:
            self._idle.wait(max(self._started_at + seconds - time.monotonic(), 0))
        return self._done_for is not None

    def _run(self) -> None:
        try:
            with self._slots:
                started, version = time.monotonic(), self._data_version()
                self._work()
        except Exception as error:
            if not isinstance(error, CancelledError):
                record_failure(f"{self._name} failed", error)
            self._rested_at = time.monotonic() + _RETRY_SECONDS
        else:
            self._last_seconds = time.monotonic() - started
            rested_since = max(self._rested_at, started - _BURST_SECONDS * _REST_FACTOR)
            self._rested_at = rested_since + self._last_seconds * _REST_FACTOR
            self._done_for = version
        finally:
            self._idle.set()
