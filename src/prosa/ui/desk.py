"""The answers on their way to one browser. They outlive a tab, so that a reload or a click loses none."""

import threading
from weakref import WeakValueDictionary

from prosa.ui.thread import Thread

_RELOAD_SECONDS = 15
_lock = threading.Lock()
_desks: WeakValueDictionary[str, "Desk"] = WeakValueDictionary()


def desk_of(session: str) -> "Desk":
    with _lock:
        return _desks.setdefault(session, Desk())


class Desk:
    def __init__(self, patience_seconds: float = _RELOAD_SECONDS) -> None:
        self._patience_seconds = patience_seconds
        self._threads: list[Thread] = []
        self._tabs = 0
        self._countdown: threading.Timer | None = None

    @property
    def busy(self) -> list[Thread]:
        return [thread for thread in self._threads if thread.running]

    def hold(self, thread: Thread) -> None:
        with _lock:
            self._threads = [thread, *(other for other in self.busy if other is not thread)]

    def stop(self) -> None:
        for thread in self.busy:
            thread.stop_all()

    def tab_came(self) -> None:
        with _lock:
            self._tabs += 1
            if self._countdown:
                self._countdown.cancel()

    def tab_left(self) -> None:
        """A reload looks like this too, so the model call and the query end only if no tab comes back."""
        with _lock:
            self._tabs -= 1
            if not self._tabs and self.busy:
                self._countdown = threading.Timer(self._patience_seconds, self.stop)
                self._countdown.daemon = True
                self._countdown.start()
