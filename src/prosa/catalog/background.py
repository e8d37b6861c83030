"""Work that starts on first need and is done again when the data has changed."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from prosa.core.cancellation import CancelledError
from prosa.core.support_log import record_failure
from prosa.postgres.pool import Server

# Over time the work rests 30 times as long as it ran, but half a second of it may come in one burst.
_REST_FACTOR = 30
_BURST_SECONDS = 0.5
_RETRY_SECONDS = 1
_CONNECTIONS = 3
# A busy connection reports its changes to the server's counters up to 10 s after the commit.
_COUNTERS_LAG_SECONDS = 12


class Pace:
    """What all the background work on one server may take, whatever the databases and roles."""

    def __init__(self) -> None:
        self.slots = threading.Semaphore(_CONNECTIONS)
        self._rested_at = float("-inf")
        self._lock = threading.Lock()

    @property
    def has_room(self) -> bool:
        """For reading something again. A first reading is never held back: a question may wait for it."""
        return time.monotonic() >= self._rested_at

    @contextmanager
    def spending(self, counted: bool = True) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            if counted:
                with self._lock:
                    since = max(self._rested_at, started - _BURST_SECONDS * _REST_FACTOR)
                    self._rested_at = since + (time.monotonic() - started) * _REST_FACTOR


_paces: WeakKeyDictionary[Server, Pace] = WeakKeyDictionary()


def pace_of(server: Server) -> Pace:
    return _paces.setdefault(server, Pace())


@dataclass(frozen=True, slots=True)
class Background:
    data_version: Callable[[], str]
    """A text that changes with every commit."""
    pace: Pace


class BackgroundJob:
    def __init__(self, name: str, work: Callable[[bool], bool], background: Background) -> None:
        """`work(again)` tells whether it got through all that was due."""
        self._name = name
        self._work = work
        self._data_version = background.data_version
        self._pace = background.pace
        self._lock = threading.Lock()
        self._idle = threading.Event()
        self._idle.set()
        self._done_for: str | None = None
        self._version_since = self._started_at = self._retry_at = float("-inf")
        self._is_settled = False
        self._last_seconds = 0.0

    @property
    def is_current(self) -> bool:
        """Whether the last run saw everything that has been committed."""
        return self._is_settled and self._done_for == self._data_version()

    def wait(self, seconds: float) -> bool:
        """Start a run if one is due, and tell whether any has finished.

        The seconds count from the start of the run, so a long one delays only its first callers.
        A slow rerun is not waited for.
        """
        with self._lock:
            if self._idle.is_set() and self._is_due():
                self._idle.clear()
                self._started_at = time.monotonic()
                threading.Thread(target=self._run, name=self._name, daemon=True).start()
        if self._done_for is None or self._last_seconds <= _BURST_SECONDS:
            patience = seconds if self._done_for is None else min(seconds, _BURST_SECONDS)
            self._idle.wait(max(self._started_at + patience - time.monotonic(), 0))
        return self._done_for is not None

    def _is_due(self) -> bool:
        if self._done_for is None:
            return time.monotonic() >= self._retry_at
        changed = self._done_for != self._data_version()
        return self._pace.has_room and (
            changed or (not self._is_settled and time.monotonic() >= self._retry_at)
        )

    def _run(self) -> None:
        started, version = time.monotonic(), self._data_version()
        try:
            is_whole = self._work(self._done_for is not None)
        except Exception as error:
            if not isinstance(error, CancelledError):
                record_failure(f"{self._name} failed", error)
        else:
            if version != self._done_for:
                self._version_since = started
            self._is_settled = is_whole and started > self._version_since + _COUNTERS_LAG_SECONDS
            self._last_seconds, self._done_for = time.monotonic() - started, version
        finally:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            self._idle.set()
