"""What every request goes through, in this order: its token, its size, then its route.

A path needs a token unless it is listed here, so a new route cannot be left open by mistake.
"""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from prosa.api.metrics import Metrics
from prosa.api.problems import RefusalError, as_refusal
from prosa.application import Application
from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.messages.api import BODY_TOO_LARGE, NOT_SIGNED_IN
from prosa.store.credentials import digest_of

_OPEN_PATHS = ("/healthz", "/docs", "/redoc", "/openapi.json")
_MIN_BODY_LIMIT = 2**20
# An emoji, escaped in JSON.
_MAX_BYTES_PER_CHARACTER = 12
_HEADERS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_CLIENT_LEFT = 499
_UNREAD_SECONDS = 60
# A request that took longer has its token checked again before it is answered.
_TRUST_SECONDS = 0.01

# Only puts the scheme in the OpenAPI pages.
NEEDS_TOKEN = Depends(HTTPBearer(auto_error=False, description="From `prosa users add NAME`."))


def bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


SignedIn = Annotated[Caller, Depends(_caller)]


def cancellation_of(request: Request) -> Cancellation:
    """Cancelled as soon as the client leaves."""
    cancellation: Cancellation = request.state.cancellation
    return cancellation


@dataclass
class Gate:
    app: ASGIApp
    application: Application
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started, status, withheld = time.monotonic(), None, False

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            try:
                async with asyncio.timeout(_UNREAD_SECONDS):
                    await send(message)
            except TimeoutError:
                raise ClientDisconnect from None

        async def send_if_still_signed_in(message: Message) -> None:
            nonlocal withheld
            # Signing out, a DELETE, ends its own session.
            if status is None and time.monotonic() > started + _TRUST_SECONDS and request.method != "DELETE":
                try:
                    await self._authenticate(request)
                except RefusalError as refusal:
                    withheld = True
                    await refusal.response(language)(scope, receive, send_noting_status)
            if not withheld:
                await send_noting_status(message)

        language = self.application.settings.prosa_lang
        request = Request(scope, receive)
        try:
            await self._authenticate(request)
            await self._route(request, await self._read_body(request), send_if_still_signed_in)
        except (CancelledError, ClientDisconnect):
            pass
        except Exception as error:
            response = as_refusal(error, request).response(language)
            if status is None:
                await response(scope, receive, send_noting_status)
        finally:
            self.metrics.count_request(scope, status or _CLIENT_LEFT, time.monotonic() - started)

    async def _authenticate(self, request: Request) -> None:
        path = request.scope["path"]
        # These two check a credential of their own: a sign-in code, and a link's signature.
        checks_itself = (request.method, path) == ("POST", "/v1/session") or path.startswith("/v1/downloads/")
        if path in _OPEN_PATHS or checks_itself:
            return
        caller = await run_in_threadpool(
            self.application.store.credentials.holder, digest_of(bearer(request))
        )
        if not caller:
            raise RefusalError(401, NOT_SIGNED_IN)
        request.state.caller = caller

    async def _read_body(self, request: Request) -> bytes:
        longest_question = self.application.settings.prosa_max_question_chars * _MAX_BYTES_PER_CHARACTER
        limit = max(_MIN_BODY_LIMIT, 2 * longest_question)
        if int(request.headers.get("content-length", 0)) > limit:
            raise RefusalError(413, BODY_TOO_LARGE, limit=limit)
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise RefusalError(413, BODY_TOO_LARGE, limit=limit)
        return bytes(body)

    async def _route(self, request: Request, body: bytes, send: Send) -> None:
        cancellation = request.state.cancellation = Cancellation()
        request.state.body = body
        # With the body read, the only message left to come is that the client has gone.
        departure = asyncio.ensure_future(request.receive())
        departure.add_done_callback(lambda _: cancellation.cancel())
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await asyncio.shield(departure)

        try:
            await self.app(request.scope, replay, send)
        finally:
            departure.cancel()
