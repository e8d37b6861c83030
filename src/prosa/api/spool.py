"""An export goes to disk whole before any of it is sent, so a failure never looks like a short file."""

import tempfile
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import IO

from prosa.api.admission import busy
from prosa.api.problems import RefusalError
from prosa.application import Application
from prosa.caller import Caller
from prosa.cancellation import Cancellation, CancelledError
from prosa.errors import ErrorKind, ToolError
from prosa.events import ChatResult
from prosa.exports import ExportTooLargeError, write_csv
from prosa.exports.xlsx_file import write_xlsx
from prosa.messages.api import EXPORT_TOO_LARGE, EXPORT_TOO_LARGE_FOR_EXCEL
from prosa.resources import ExportFormat
from prosa.results import Result

# Each holds a connection of the pool that questions need too.
MAX_LONG_EXPORTS = 4
MAX_EXPORT_CHARACTERS = 2 * 10**9
_SAMPLE_STEP = 10


class Spooler:
    def __init__(self, application: Application) -> None:
        self._application = application
        self._settings = application.settings
        self._long_exports = threading.Semaphore(MAX_LONG_EXPORTS)

    def spool(
        self, result: ChatResult, format: ExportFormat, caller: Caller, cancellation: Cancellation
    ) -> IO[bytes]:
        """A file with no name, positioned at its end. The caller closes it."""
        home, language = self._settings.private_home(), self._settings.prosa_lang
        with ExitStack() as unless_finished:
            file = unless_finished.enter_context(tempfile.TemporaryFile(dir=home))
            try:
                with self._all_rows(result, caller, cancellation) as batches:
                    if format == "csv":
                        write_csv(batches, file, language)
                    else:
                        write_xlsx(batches, file, language, home)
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
        """Also writes the export's line in the audit trail."""
        rows = characters = 0

        def counted(batches: Iterable[Result]) -> Iterator[Result]:
            nonlocal rows, characters
            for batch in batches:
                cancellation.check()
                rows += len(batch.rows)
                characters += len(str(batch.rows[::_SAMPLE_STEP])) * _SAMPLE_STEP
                if characters > MAX_EXPORT_CHARACTERS:
                    raise ToolError(ErrorKind.TOO_LARGE)
                yield batch

        outcome = "failed"
        try:
            with closing(self._batches(result, caller, cancellation)) as batches:
                yield counted(batches)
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
                row_count=rows if outcome == "ok" else None,
                outcome=outcome,
            )

    def _batches(
        self, result: ChatResult, caller: Caller, cancellation: Cancellation
    ) -> Generator[Result, None, None]:
        if not result.truncated:
            yield result
            return
        if not self._long_exports.acquire(blocking=False):
            raise busy()
        try:
            yield from self._application.sources.get(result.database).export(result.sql, caller, cancellation)
        finally:
            self._long_exports.release()
