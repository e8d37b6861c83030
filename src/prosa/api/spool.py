"""An export goes to disk whole before any of it is sent, so a failure never looks like a short file."""

import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from typing import IO

from pydantic_core import to_json

from prosa.api.admission import busy
from prosa.api.problems import RefusalError
from prosa.application import Application
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.messages.api import EXPORT_TOO_LARGE, EXPORT_TOO_LARGE_FOR_EXCEL
from prosa.core.resources import ExportFormat
from prosa.core.results import Result
from prosa.events import ChatResult
from prosa.presentation.exports import ExportTooLargeError, write_csv
from prosa.presentation.exports.xlsx_file import Sheet, write_xlsx

# Each holds a connection of the pool that questions need too.
MAX_LONG_EXPORTS = 4
MAX_EXPORT_BYTES = 2 * 10**9


class _Meter:
    """Counts the rows that pass, and stops a file that would be too large for the disk."""

    def __init__(self) -> None:
        self.rows = 0
        self._bytes = 0

    def measure(self, batches: Iterable[Result]) -> Iterator[Result]:
        for batch in batches:
            self.rows += len(batch.rows)
            self._bytes += len(to_json(batch.rows))
            if self._bytes > MAX_EXPORT_BYTES:
                raise ToolError(ErrorKind.TOO_LARGE)
            yield batch


class Spooler:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._settings = application.settings
        self._long_exports = threading.Semaphore(MAX_LONG_EXPORTS)

    def spool(
        self, result: ChatResult, format: ExportFormat, caller: Caller, cancellation: Cancellation
    ) -> IO[bytes]:
        """A file with no name. The caller closes it."""
        home, language = self._settings.private_home(), self._settings.prosa_lang
        with ExitStack() as unless_finished:
            file = unless_finished.enter_context(tempfile.TemporaryFile(dir=home))
            try:
                with (
                    self._audited(result, caller) as meter,
                    self._all_rows(result, caller, cancellation) as batches,
                ):
                    if format == "csv":
                        write_csv(meter.measure(batches), file, language)
                    else:
                        question = self._application.store.conversations.question_of(caller.user, result.id)
                        sheet = Sheet("Prosa", meter.measure(batches), question or result.title, result.sql)
                        now = datetime.now(self._settings.prosa_timezone)
                        write_xlsx([sheet], file, language, home, now)
            except ExportTooLargeError:
                raise RefusalError(413, EXPORT_TOO_LARGE_FOR_EXCEL) from None
            except ToolError as error:
                if error.kind is not ErrorKind.TOO_LARGE:
                    raise
                raise RefusalError(
                    413, EXPORT_TOO_LARGE, limit=self._settings.prosa_export_max_rows
                ) from None
            unless_finished.pop_all()
        return file

    @contextmanager
    def _all_rows(
        self, result: ChatResult, caller: Caller, cancellation: Cancellation
    ) -> Iterator[Iterable[Result]]:
        if not result.truncated:
            yield [result]
            return
        if not self._long_exports.acquire(blocking=False):
            raise busy()
        try:
            source = self._application.sources.get(result.database)
            with closing(source.export(result.sql, caller, cancellation)) as batches:
                yield batches
        finally:
            self._long_exports.release()

    @contextmanager
    def _audited(self, result: ChatResult, caller: Caller) -> Iterator[_Meter]:
        meter, outcome = _Meter(), "failed"
        try:
            yield meter
            outcome = "ok"
        except CancelledError:
            outcome = "cancelled"
            raise
        finally:
            self._application.store.audit.record(
                caller,
                channel="export",
                database=result.database,
                sql=result.sql,
                row_count=meter.rows if outcome == "ok" else None,
                outcome=outcome,
            )
