"""Running a turn on a thread of its own, so that its deadline holds whatever it is waiting for."""

import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from prosa.core.cancellation import Cancellation
from prosa.events import Event

T = TypeVar("T")
Emit = Callable[[Event], None]

# Time for an abandoned turn to cancel its query, before a command that is ending takes the thread with it.
_WIND_DOWN_SECONDS = 1


def in_background(work: Callable[[], T]) -> Future[T]:
    """On a daemon thread: work that hangs must not keep the process from ending."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="prosa-turn", daemon=True).start()
    return future


class Supervisor:
    """Events reach `emit` only on the thread that made this, so none follows the turn's ending."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._thread = threading.current_thread()
        self._events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()

    def send(self, event: Event) -> None:
        (self._emit if threading.current_thread() is self._thread else self._events.put)(event)

    def run(self, work: Callable[[Cancellation], T], cancellation: Cancellation, seconds: float) -> T:
        """Raises `TimeoutError` at the deadline."""
        deadline = time.monotonic() + seconds
        abandoned = Cancellation()
        with cancellation.calling(lambda: self._events.put(None)):
            future = in_background(lambda: work(abandoned))
            future.add_done_callback(lambda _: self._events.put(None))
            try:
                while event := self._events.get(timeout=max(deadline - time.monotonic(), 0)):
                    self._emit(event)
                cancellation.check()
                return future.result()
            except queue.Empty:
                raise TimeoutError(f"The turn took more than {seconds} s.") from None
            finally:
                if not future.done():
                    abandoned.cancel()
                    wait([future], _WIND_DOWN_SECONDS)
