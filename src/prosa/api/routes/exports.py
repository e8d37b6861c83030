"""A result in another order or with another chart, and results and boards as files, also by signed link."""

import hashlib
import io
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import IO, Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import StreamingResponse
from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.background import BackgroundTask

from prosa.api.gate import SignedIn, bearer, cancellation_of
from prosa.api.problems import RefusalError, documented, invalid
from prosa.api.spool import Spooler
from prosa.api.turns import Turns
from prosa.application import Application
from prosa.core.caller import Caller
from prosa.core.messages.api import LINK_EXPIRED, NOT_FOUND
from prosa.core.resources import ExportFormat, ExportLink
from prosa.core.team import ReportFormat
from prosa.events import Chart, ChatResult
from prosa.postgres.parsing import parse_statement
from prosa.presentation.charts import fits
from prosa.presentation.sorting import Order
from prosa.store.credentials import digest_of
from prosa.team.boards import Viewing
from prosa.team.report import POLICY, report_html

LINK_SECONDS = 15 * 60
_BOARD = "board"
_CHUNK_BYTES = 2**20
_MEDIA_TYPES = {
    "csv": "text/csv",
    "html": "text/html",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_FILE_RESPONSES = {
    200: {"description": "The file.", "content": {media_type: {} for media_type in _MEDIA_TYPES.values()}},
    **documented(403, 404, 409, 429, 503),
}


def _order(
    sort: Annotated[
        int | None, Query(ge=0, description="The position of the column to sort by, from 0.")
    ] = None,
    descending: bool = False,
) -> Order | None:
    return None if sort is None else Order(sort, descending)


Sorting = Annotated[Order | None, Depends(_order)]


def _in_order(result: ChatResult, order: Order | None) -> ChatResult:
    if not order:
        return result
    if order.column >= len(result.columns):
        raise invalid("sort")
    if result.truncated:
        return result.model_copy(update={"sql": order.of_sql(parse_statement(result.sql).body)})
    return result.model_copy(update={"rows": order.of_rows(result.rows, result.columns)})


def export_routes(application: Application, turns: Turns, viewing: Viewing) -> APIRouter:
    router = APIRouter(tags=["exports"])
    store, spooler = application.store, Spooler(application)

    def signer() -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(
            store.credentials.link_key, signer_kwargs={"digest_method": hashlib.sha256}
        )

    def link_to(request: Request, *what: object) -> ExportLink:
        signed = signer().dumps([digest_of(bearer(request)), *what])
        expires_at = datetime.now(UTC) + timedelta(seconds=LINK_SECONDS)
        return ExportLink(url=f"/v1/downloads/{signed}", expires_at=expires_at)

    def find(result_id: str, caller: Caller) -> ChatResult:
        result = turns.unsaved_result(caller.user, result_id) or store.conversations.result(
            caller.user, result_id
        )
        if not result:
            raise RefusalError(404, NOT_FOUND)
        return result

    @router.get("/v1/results/{id}", responses=documented(403, 404, 409, 503))
    def read(id: str, caller: SignedIn, request: Request, order: Sorting) -> ChatResult:
        """Sorting a result that was cut runs its query again, so that the rows are the first of them all."""
        result = find(id, caller)
        if not (order and result.truncated):
            return _in_order(result, order)
        sql = _in_order(result, order).sql
        rows = application.sources.get(result.database).run(sql, caller, cancellation_of(request))
        store.audit.record(
            caller, channel="api", database=result.database, sql=sql, row_count=len(rows.rows), outcome="ok"
        )
        return result.model_copy(update={"rows": rows.rows, "truncated": rows.truncated})

    @router.put("/v1/results/{id}/chart", responses=documented(404))
    def choose_chart(id: str, chart: Chart, caller: SignedIn) -> Chart:
        """It is kept with the result. One that does not fit the result is refused."""
        result = find(id, caller)
        if not fits(chart, result):
            raise invalid("chart")
        # A turn that is under way stores this very object when it ends.
        result.chart = chart
        store.conversations.keep_chart(caller.user, id, chart)
        return chart

    @router.get("/v1/results/{id}/export", response_class=StreamingResponse, responses=_FILE_RESPONSES)
    def export(
        id: str, caller: SignedIn, request: Request, order: Sorting, format: ExportFormat = "csv"
    ) -> StreamingResponse:
        """The rows shown or, if those were cut, every row, from running the query again as the caller."""
        file = spooler.spool(_in_order(find(id, caller), order), format, caller, cancellation_of(request))
        return _as_download(file, id, format)

    @router.post("/v1/results/{id}/link", responses=documented(404))
    def sign_link(
        id: str, caller: SignedIn, request: Request, order: Sorting, format: ExportFormat = "csv"
    ) -> ExportLink:
        """It lasts 15 minutes, and no longer than the token or session that asked for it."""
        _in_order(find(id, caller), order)
        return link_to(request, id, format, *(order or ()))

    @router.get("/v1/boards/{id}/export", response_class=StreamingResponse, responses=_FILE_RESPONSES)
    def export_board(
        id: str, caller: SignedIn, request: Request, format: ReportFormat = "html"
    ) -> StreamingResponse:
        """One self-contained file, computed now as the caller."""
        board, settings = viewing.open(id, caller, cancellation_of(request)), application.settings
        if format == "xlsx":
            return _as_download(spooler.spool_board(board, caller, cancellation_of(request)), id, format)
        html = report_html(board, caller.user, datetime.now(settings.prosa_timezone), settings.prosa_lang)
        return _as_download(io.BytesIO(html.encode(errors="replace")), id, format)

    @router.post("/v1/boards/{id}/link", responses=documented(404))
    def sign_board_link(
        id: str, caller: SignedIn, request: Request, format: ReportFormat = "html"
    ) -> ExportLink:
        """As for a result."""
        store.boards.get(caller.user, id)
        return link_to(request, id, format, _BOARD)

    @router.get("/v1/downloads/{link}", response_class=StreamingResponse, responses=_FILE_RESPONSES)
    def download(link: str, request: Request) -> StreamingResponse:
        """The link's signature stands for the token, which may be left out."""
        try:
            digest, id, format, *details = signer().loads(link, max_age=LINK_SECONDS)
        except BadData:
            raise RefusalError(401, LINK_EXPIRED) from None
        if not (caller := store.credentials.holder(digest)):
            raise RefusalError(401, LINK_EXPIRED)
        if details == [_BOARD]:
            return export_board(id, caller, request, format)
        return export(id, caller, request, Order(*details) if details else None, format)

    return router


def _as_download(file: IO[bytes], id: str, format: str) -> StreamingResponse:
    headers = {
        "Content-Length": str(file.seek(0, 2)),
        "Content-Disposition": f'attachment; filename="prosa-{id[:8]}.{format}"',
        "Content-Security-Policy": POLICY,
    }
    return StreamingResponse(_chunks(file), 200, headers, _MEDIA_TYPES[format], BackgroundTask(file.close))


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk
