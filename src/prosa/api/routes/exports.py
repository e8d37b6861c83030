"""A result as a file: with a token, or by a signed link that a browser can follow."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import IO

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.background import BackgroundTask

from prosa.api.gate import SignedIn, bearer, cancellation_of
from prosa.api.problems import RefusalError, documented
from prosa.api.spool import Spooler
from prosa.api.turns import Turns
from prosa.application import Application
from prosa.core.caller import Caller
from prosa.core.messages.api import LINK_EXPIRED, NOT_FOUND
from prosa.core.resources import ExportFormat, ExportLink
from prosa.events import ChatResult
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

    @router.get("/v1/results/{id}/export", response_class=StreamingResponse, responses=_FILE_RESPONSES)
    def export(
        id: str, caller: SignedIn, request: Request, format: ExportFormat = "csv"
    ) -> StreamingResponse:
        """The rows shown or, if those were cut, every row, from running the query again as the caller."""
        file = spooler.spool(find(id, caller), format, caller, cancellation_of(request))
        headers = {
            "Content-Length": str(file.seek(0, 2)),
            "Content-Disposition": f'attachment; filename="prosa-{id[:8]}.{format}"',
        }
        return StreamingResponse(
            _chunks(file), 200, headers, _MEDIA_TYPES[format], BackgroundTask(file.close)
        )

    @router.post("/v1/results/{id}/link", responses=documented(404))
    def sign_link(id: str, caller: SignedIn, request: Request, format: ExportFormat = "csv") -> ExportLink:
        """It lasts 15 minutes, and no longer than the token or session that asked for it."""
        find(id, caller)
        signed = signer().dumps([digest_of(bearer(request)), id, format])
        expires_at = datetime.now(UTC) + timedelta(seconds=LINK_SECONDS)
        return ExportLink(url=f"/v1/downloads/{signed}", expires_at=expires_at)

    @router.get("/v1/downloads/{link}", response_class=StreamingResponse, responses=_FILE_RESPONSES)
    def download(link: str, request: Request) -> StreamingResponse:
        """The link's signature stands for the token, which may be left out."""
        try:
            digest, result_id, format = signer().loads(link, max_age=LINK_SECONDS)
        except BadData:
            raise RefusalError(401, LINK_EXPIRED) from None
        if not (caller := store.credentials.holder(digest)):
            raise RefusalError(401, LINK_EXPIRED)
        return export(result_id, caller, request, format)

    return router


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk
