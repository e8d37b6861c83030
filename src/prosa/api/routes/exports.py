"""A result in another order, with another chart, or as a file: with a token, or by a signed link."""

import hashlib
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
from prosa.events import Chart, ChatResult
from prosa.postgres.parsing import parse_statement
from prosa.presentation.charts import fits
from prosa.presentation.sorting import Order
from prosa.store.credentials import digest_of

LINK_SECONDS = 15 * 60
_CHUNK_BYTES = 2**20
_MEDIA_TYPES = {
    "csv": "text/csv",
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


def export_routes(application: Application, turns: Turns) -> APIRouter:
    router = APIRouter(tags=["exports"])
    store, spooler = application.store, Spooler(application)

    def signer() -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(
            store.credentials.link_key, signer_kwargs={"digest_method": hashlib.sha256}
        )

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
        headers = {
            "Content-Length": str(file.seek(0, 2)),
            "Content-Disposition": f'attachment; filename="prosa-{id[:8]}.{format}"',
        }
        return StreamingResponse(
            _chunks(file), 200, headers, _MEDIA_TYPES[format], BackgroundTask(file.close)
        )

    @router.post("/v1/results/{id}/link", responses=documented(404))
    def sign_link(
        id: str, caller: SignedIn, request: Request, order: Sorting, format: ExportFormat = "csv"
    ) -> ExportLink:
        """It lasts 15 minutes, and no longer than the token or session that asked for it."""
        _in_order(find(id, caller), order)
        signed = signer().dumps([digest_of(bearer(request)), id, format, *(order or ())])
        expires_at = datetime.now(UTC) + timedelta(seconds=LINK_SECONDS)
        return ExportLink(url=f"/v1/downloads/{signed}", expires_at=expires_at)

    @router.get("/v1/downloads/{link}", response_class=StreamingResponse, responses=_FILE_RESPONSES)
    def download(link: str, request: Request) -> StreamingResponse:
        """The link's signature stands for the token, which may be left out."""
        try:
            digest, result_id, format, *order = signer().loads(link, max_age=LINK_SECONDS)
        except BadData:
            raise RefusalError(401, LINK_EXPIRED) from None
        if not (caller := store.credentials.holder(digest)):
            raise RefusalError(401, LINK_EXPIRED)
        return export(result_id, caller, request, Order(*order) if order else None, format)

    return router


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk
