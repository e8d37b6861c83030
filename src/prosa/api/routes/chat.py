"""`POST /v1/chat`: one turn, whole or as server-sent events."""

import asyncio
from collections.abc import AsyncGenerator
from typing import get_args

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from fastapi.sse import EventSourceResponse, format_sse_event
from starlette.types import Receive, Scope, Send

from prosa.api.gate import SignedIn, bearer, cancellation_of
from prosa.api.parcels import Parcel
from prosa.api.problems import RefusalError, documented, invalid
from prosa.api.turns import EventQueue, Turns
from prosa.application import Application
from prosa.core.cancellation import CancelledError
from prosa.core.messages.api import NOT_FOUND, QUESTION_TOO_LONG
from prosa.core.resources import ChatRequest
from prosa.events import Answer, Event, Failure
from prosa.store.columns import UNSTORABLE

# Proxies close a connection that stays silent for a minute.
_KEEP_ALIVE_SECONDS = 15
_WRITE_BYTES = 2**16

_DESCRIPTION = """
With `"stream": true` the response is server-sent events, each with one JSON object as its data.

| event | data | when |
|---|---|---|
| `status` | `Status` | a step begins |
| `tool_error` | `ToolFailed` | a tool call failed, and the turn goes on |
| `result` | `ChatResult` | a query has ended: rows come before words |
| `memory` | `MemorySaved` | a field was saved |
| `token` | `Token` | a piece of the answer's text |
| `final` | `Answer` | last, on success |
| `error` | `Failure` | last, on failure |

A stream ends in exactly one `final` or `error`. Closing the connection stops the turn.
"""
_EVENT_SCHEMAS = [
    {
        "type": "object",
        "required": ["event", "data"],
        "properties": {
            "event": {"const": event_type.event},
            "data": {
                "type": "string",
                "contentMediaType": "application/json",
                "contentSchema": {"$ref": f"#/components/schemas/{event_type.__name__}"},
            },
        },
    }
    for event_type in get_args(Event)
]


def chat_routes(application: Application, turns: Turns) -> APIRouter:
    router = APIRouter(tags=["chat"])

    @router.post(
        "/v1/chat",
        description=_DESCRIPTION,
        response_model=Answer,
        responses={
            200: {"content": {"text/event-stream": {"itemSchema": {"oneOf": _EVENT_SCHEMAS}}}},
            **documented(404, 429),
        },
    )
    async def ask(asked: ChatRequest, caller: SignedIn, request: Request) -> Response:
        if len(asked.message) > (limit := application.settings.prosa_max_question_chars):
            raise RefusalError(413, QUESTION_TOO_LONG, limit=limit)
        if asked.message.isspace() or UNSTORABLE.search(asked.message):
            raise invalid("message")
        if asked.database:
            asked.database = application.sources.get(asked.database).name
        if asked.conversation_id:
            await turns.wait_for_stopped(caller.user, asked.conversation_id)
        if asked.conversation_id and not await run_in_threadpool(
            application.store.conversations.open, caller.user, asked.conversation_id
        ):
            raise RefusalError(404, NOT_FOUND)
        events = turns.start(asked, caller, bearer(request), cancellation_of(request))
        if asked.stream:
            return _EventStream(events)
        while not _is_last(ending := await events.get()):
            pass
        if ending is None:
            raise CancelledError
        status = 200 if ending.kind is Answer else 500
        if ending.data:
            return Response(ending.data, status, media_type="application/json")
        return StreamingResponse(
            ending.chunks(), status, {"Content-Length": str(ending.size)}, "application/json"
        )

    return router


class _EventStream(EventSourceResponse):
    def __init__(self, events: EventQueue) -> None:
        self._events, self._frames = events, _as_server_sent(events)
        super().__init__(self._frames, headers={"X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            # What was not sent would otherwise keep its file until the next garbage collection.
            await self._frames.aclose()
            while not self._events.empty():
                self._events.get_nowait()


async def _as_server_sent(events: EventQueue) -> AsyncGenerator[bytes, None]:
    while True:
        try:
            async with asyncio.timeout(_KEEP_ALIVE_SECONDS):
                waiting = [await events.get()]
        except TimeoutError:
            yield format_sse_event(comment="keep-alive")
            continue
        # Under load, tokens that have piled up share one write.
        waiting += [events.get_nowait() for _ in range(events.qsize())]
        unsent = b""
        for parcel in filter(None, waiting):
            unsent += f"event: {parcel.kind.event}\ndata: ".encode()
            for chunk in parcel.chunks():
                if len(unsent := unsent + chunk) >= _WRITE_BYTES:
                    yield unsent
                    unsent = b""
            unsent += b"\n\n"
        yield unsent
        if _is_last(waiting[-1]):
            return


def _is_last(parcel: Parcel | None) -> bool:
    return parcel is None or parcel.kind in (Answer, Failure)
