"""An export goes to disk whole before any of it is sent, so a failure never looks like a short file."""

import re
import tempfile
import threading
from collections.abc import Generator, Iterable, Iterator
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
from prosa.core.results import Result, ResultColumn
from prosa.core.team import Board
from prosa.events import ChatResult
from prosa.presentation.exports import ExportTooLargeError, write_csv
from prosa.presentation.exports.xlsx_file import Sheet, write_xlsx

# Each holds a connection of the pool that questions need too.
MAX_LONG_EXPORTS = 4
MAX_EXPORT_BYTES = 2 * 10**9
_SHEET_NAME_CHARS = 31
_NOT_IN_A_SHEET_NAME = re.compile(r"[^0-9A-Za-zÀ-ÿ%$,.()-]")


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
        with self._whole_file() as file, closing(self._batches(result, caller, cancellation)) as batches:
            if format == "csv":
                write_csv(batches, file, self._settings.prosa_lang)
            else:
                question = self._application.store.conversations.question_of(caller.user, result.id)
                self._write_sheets([Sheet("Prosa", batches, question or result.title, result.sql)], file)
        return file

    def spool_board(self, board: Board, caller: Caller, cancellation: Cancellation) -> IO[bytes]:
        """A workbook with a sheet for each card: all its rows, or why it has none."""
        sheets = []
        with self._whole_file() as file, ExitStack() as queries:
            for place, card in enumerate(board.cards, 1):
                name = " ".join([str(place), *_NOT_IN_A_SHEET_NAME.sub(" ", card.question).split()])
                name = name[:_SHEET_NAME_CHARS].strip()
                if result := card.result:
                    batches = queries.enter_context(closing(self._batches(result, caller, cancellation)))
                    doubts = [f"⚠ {warning.message}" for warning in result.warnings]
                    sheets.append(Sheet(name, batches, " ".join([card.question, *doubts]), result.sql))
                else:
                    why = Result(
                        sql="", columns=[ResultColumn(name=card.question, type="text")], rows=[[card.error]]
                    )
                    sheets.append(Sheet(name, [why], card.question, ""))
            self._write_sheets(sheets, file)
        return file

    def _write_sheets(self, sheets: list[Sheet], file: IO[bytes]) -> None:
        settings = self._settings
        write_xlsx(
            sheets, file, settings.prosa_lang, settings.private_home(), datetime.now(settings.prosa_timezone)
        )

    def _batches(
        self, result: ChatResult, caller: Caller, cancellation: Cancellation
    ) -> Generator[Result, None, None]:
        with self._audited(result, caller) as meter, self._all_rows(result, caller, cancellation) as batches:
            yield from meter.measure(batches)

    @contextmanager
    def _whole_file(self) -> Iterator[IO[bytes]]:
        """Left open only if the block succeeds."""
        with ExitStack() as unless_finished:
            try:
                yield unless_finished.enter_context(tempfile.TemporaryFile(dir=self._settings.private_home()))
            except ExportTooLargeError:
                raise RefusalError(413, EXPORT_TOO_LARGE_FOR_EXCEL) from None
            except ToolError as error:
                if error.kind is not ErrorKind.TOO_LARGE:
                    raise
                raise RefusalError(
                    413, EXPORT_TOO_LARGE, limit=self._settings.prosa_export_max_rows
                ) from None
            unless_finished.pop_all()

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
