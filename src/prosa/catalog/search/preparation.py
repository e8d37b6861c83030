"""Getting the encoder ready for a catalog, without making a question wait for it."""

import atexit
import sys
import threading
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path

from prosa.catalog.model import Table
from prosa.catalog.search.meanings import Meanings, MeaningsBuild
from prosa.catalog.search.model_files import DOWNLOAD_NOTICE, download_model, find_model
from prosa.core.settings import Settings
from prosa.core.support_log import record_failure

# What a small change of schema leaves to encode: a fraction of a second.
_AT_ONCE_TEXTS = 32

_download_tried = threading.Lock()
_encoding = threading.Lock()
_exiting = threading.Event()


class Preparation:
    """After any failure, search stays lexical and the log says why."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables
        self._lock = threading.Lock()
        self._settled = False
        self._meanings: Meanings | None = None

    def meanings(self, settings: Settings, is_large: Callable[[], bool]) -> Meanings | None:
        with self._lock:
            if not self._settled:
                self._logging_failure(lambda: self._start(settings, is_large))
        return self._meanings

    def build_now(self, model: Path, home: Path, on_progress: Callable[[int, int], object]) -> None:
        """Blocks, and reports texts done and texts in all. Raises `SetupError`."""
        build = MeaningsBuild(self._tables, model, home)
        for done in accumulate(build.steps()):
            on_progress(done, len(build.missing))
        self._meanings, self._settled = build.result(), True

    def _start(self, settings: Settings, is_large: Callable[[], bool]) -> None:
        if model := find_model(settings):
            self._settled = True
            build = MeaningsBuild(self._tables, model, settings.private_home())
            if len(build.missing) <= _AT_ONCE_TEXTS:
                list(build.steps())
                self._meanings = build.result()
            else:
                self._in_background(lambda: self._finish(build))
        # The lock is never released: a process tries once.
        elif settings.llm_model and is_large() and _download_tried.acquire(blocking=False):
            print(
                f"prosa: {DOWNLOAD_NOTICE}, in the background. To wait for it, run: prosa index",
                file=sys.stderr,
            )
            self._in_background(lambda: self._download(settings))

    def _download(self, settings: Settings) -> None:
        try:
            download_model(show_progress=False)
        except Exception as error:
            # Not settled: `prosa index` may still bring the model.
            record_failure("the table-search model was not downloaded", error)
        else:
            self.meanings(settings, lambda: False)

    def _finish(self, build: MeaningsBuild) -> None:
        steps = build.steps()
        while not _exiting.is_set():
            with _encoding:
                if next(steps, None) is None:
                    self._meanings = build.result()
                    return

    def _in_background(self, work: Callable[[], None]) -> None:
        threading.Thread(target=self._logging_failure, args=[work], name="table search", daemon=True).start()

    def _logging_failure(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            self._settled = True
            record_failure("table search stays lexical", error)


@atexit.register
def _leave_between_steps() -> None:
    """The linear algebra library can crash if it is unloaded in the middle of a product."""
    _exiting.set()
    _encoding.acquire(timeout=5)
