"""The page as an ASGI application: Streamlit, its settings, signing in by link, and the downloads."""

from contextlib import ExitStack
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, unquote

import streamlit as st
from starlette.background import BackgroundTask
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit.web.bootstrap import load_config_options

from prosa.client import ApiError, Client
from prosa.ui.app import show_error, show_page
from prosa.ui.components import ASSETS
from prosa.ui.signing_in import Backend, trade

# These outrank any config.toml of the user's own.
_OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.maxUploadSize": 1,
    # A full collection after each run would also stall the API, which shares this process.
    "runner.postScriptGC": False,
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    # Failures go to support.log, not to the terminal.
    "logger.level": "critical",
    "logger.enableRich": False,
    "theme.baseRadius": "0.6rem",
    "theme.showSidebarBorder": True,
    "theme.light.primaryColor": "#0d7d70",
    "theme.light.backgroundColor": "#ffffff",
    "theme.light.secondaryBackgroundColor": "#f4f6f6",
    "theme.light.textColor": "#1b2426",
    "theme.light.borderColor": "#e0e5e5",
    "theme.dark.primaryColor": "#1a9e8e",
    "theme.dark.backgroundColor": "#121718",
    "theme.dark.secondaryBackgroundColor": "#1b2224",
    "theme.dark.textColor": "#e4eaea",
    "theme.dark.borderColor": "#2b3537",
    "theme.chartCategoricalColors": [
        *("#16a08f", "#e9a23b", "#5b8def", "#e2665c", "#9b7ede", "#7fb24a", "#d977b0", "#8a969b")
    ],
}
# Were some text ever to become markup, it still could load nothing from elsewhere.
_CONTENT_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' blob: 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'self'"
)
_SIGNED_LINKS = "/v1/downloads/"
_CHUNK_BYTES = 2**18
_FILE_HEADERS = ("content-type", "content-length", "content-disposition", "cache-control")


def create_page(backend: Backend) -> ASGIApp:
    """Streamlit allows one in a process."""

    def run() -> None:
        show_page(backend)

    def download(request: Request) -> Response:
        return _relay_download(backend, request.path_params["link"])

    def sign_in(request: Request) -> Response:
        secret = backend.redeem(unquote(request.headers.get("prosa-link", "")))
        try:
            session = trade(backend, secret, request.headers.get("prosa-session", ""))
        except ApiError as error:
            return PlainTextResponse(error.message, error.status or HTTPStatus.BAD_GATEWAY)
        return PlainTextResponse(session, headers={"Cache-Control": "no-store"})

    load_config_options(_OPTIONS)
    return st.App(
        run,
        routes=[
            Route("/logo.svg", FileResponse(ASSETS / "logo.svg")),
            Route("/session", sign_in, methods=["POST"]),
            Route(_SIGNED_LINKS + "{link}", download),
        ],
        middleware=[Middleware(_same_origin_only)],
        on_script_error=lambda error: show_error(backend, error),
    )


def _same_origin_only(app: ASGIApp) -> ASGIApp:
    """Streamlit, left to judge a foreign origin, asks a server on the internet for this machine's address."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _CONTENT_POLICY
            await send(message)

        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
                refuse = (
                    Response(status_code=HTTPStatus.FORBIDDEN)
                    if scope["type"] == "http"
                    else WebSocketClose()
                )
                return await refuse(scope, receive, send)
        return await app(scope, receive, send_with_policy)

    return guarded


def _relay_download(backend: Backend, link: str) -> Response:
    """A signed link, streamed through: the browser may have no way to the API itself."""
    with ExitStack() as cleanup:
        client = cleanup.enter_context(Client(backend.url, "", language=backend.language))
        try:
            file = cleanup.enter_context(client.download(f"{_SIGNED_LINKS}{quote(link)}"))
        except ApiError as error:
            return PlainTextResponse(error.message, error.status or HTTPStatus.BAD_GATEWAY)
        headers = {name: file.headers[name] for name in _FILE_HEADERS if name in file.headers}
        return StreamingResponse(
            file.iter_bytes(_CHUNK_BYTES), headers=headers, background=BackgroundTask(cleanup.pop_all().close)
        )
