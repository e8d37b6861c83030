"""Every response that is not a success has one shape, and says nothing about the database."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from prosa.core.errors import ErrorKind, ToolError
from prosa.core.messages import Language, Sentence
from prosa.core.messages.api import INVALID_REQUEST, MEMORY_REFUSED, NOT_FOUND, WRONG_METHOD
from prosa.core.messages.failures import MEMORY_NOT_SAVED, TOOL_ERRORS, TURN_FAILED
from prosa.core.messages.team import BOARD_FULL, OWNER_ONLY, UNKNOWN_USERS
from prosa.core.resources import MAX_MEMORY_CHARS, MEMORY_FIELDS, Problem
from prosa.core.support_log import record_failure
from prosa.core.team import MAX_CARDS
from prosa.core.text import encodable, shorten
from prosa.store import MemoryRefusedError
from prosa.store.boards import BoardFullError, NoSuchBoardError, NotTheOwnerError, UnknownUsersError

_MEANINGS = {
    401: "The token is missing, expired or revoked.",
    403: "The caller may not do this, or their role may not read it.",
    404: "There is no such thing, or it is someone else's.",
    409: "The query no longer runs.",
    413: "Over a size limit.",
    422: "The request is not valid. Nothing was saved.",
    429: "Over a limit of rate or of work in progress. See Retry-After.",
    500: "A failure. support.log has the detail under `reference`.",
    503: "The database is down or too slow.",
}
_BODY = "body (JSON, Content-Type: application/json)"
_TOOL_STATUSES = {
    ErrorKind.PERMISSION: 403,
    ErrorKind.UNKNOWN_DATABASE: 422,
    ErrorKind.TOO_LARGE: 413,
    ErrorKind.TIMEOUT: 503,
    ErrorKind.UNAVAILABLE: 503,
}


class RefusalError(Exception):
    def __init__(
        self,
        status: int,
        sentence: Sentence,
        *,
        reference: str | None = None,
        headers: Mapping[str, str] | None = None,
        **values: object,
    ) -> None:
        self._status = status
        self._sentence = sentence
        self._values = values
        self._reference = reference
        self._headers = {"WWW-Authenticate": "Bearer"} if status == 401 else headers

    def response(self, language: Language) -> JSONResponse:
        problem = Problem(message=self._sentence.say(language, **self._values), reference=self._reference)
        return JSONResponse(problem.model_dump(), self._status, self._headers)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


def invalid(*fields: str) -> RefusalError:
    return RefusalError(422, INVALID_REQUEST, fields=", ".join(fields))


def as_refusal(error: Exception, request: Request) -> RefusalError:
    """Logs whatever the response cannot say."""
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, NoSuchBoardError):
        return RefusalError(404, NOT_FOUND)
    if isinstance(error, NotTheOwnerError):
        return RefusalError(403, OWNER_ONLY)
    if isinstance(error, BoardFullError):
        return RefusalError(413, BOARD_FULL, limit=MAX_CARDS)
    if isinstance(error, UnknownUsersError):
        return RefusalError(422, UNKNOWN_USERS, names=shorten(encodable(", ".join(error.args)), 200))
    changes_memory = request.scope["path"] == "/v1/memory" and request.method != "GET"
    if changes_memory and isinstance(error, RequestValidationError | MemoryRefusedError):
        return RefusalError(422, MEMORY_REFUSED, fields=", ".join(MEMORY_FIELDS), limit=MAX_MEMORY_CHARS)
    if isinstance(error, RequestValidationError):
        places = ([part for part in problem["loc"] if isinstance(part, str)] for problem in error.errors())
        return invalid(*dict.fromkeys(_BODY if place == ["body"] else place[-1] for place in places))
    if isinstance(error, HTTPException):
        if error.status_code == 405:
            return RefusalError(405, WRONG_METHOD, headers=error.headers)
        return RefusalError(404, NOT_FOUND) if error.status_code == 404 else invalid(_BODY)
    # The route, not the path: that of a download is a secret.
    route = getattr(request.scope.get("route"), "path", None)
    caller = getattr(request.state, "caller", None)
    reference = record_failure("a request failed", error, route=route, user=caller and caller.user)
    if isinstance(error, ToolError) and error.kind is not ErrorKind.UNKNOWN:
        return RefusalError(_TOOL_STATUSES.get(error.kind, 409), TOOL_ERRORS[error.kind], reference=reference)
    return RefusalError(500, MEMORY_NOT_SAVED if changes_memory else TURN_FAILED, reference=reference)


def replace_default_handlers(app: FastAPI, language: Language) -> None:
    """FastAPI's own would send the request's text back."""

    async def respond(request: Request, error: Exception) -> JSONResponse:
        return as_refusal(error, request).response(language)

    app.add_exception_handler(RequestValidationError, respond)
    app.add_exception_handler(HTTPException, respond)
