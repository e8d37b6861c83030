"""Listening, and stopping without dropping a turn."""

import errno
import math
import resource
import socket
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Literal

import uvicorn
from starlette.types import ASGIApp

from prosa.api.app import create_app
from prosa.application import Application
from prosa.core.errors import SetupError

# Longer than proxies keep an idle connection, so that they are the ones who close it.
_KEEP_ALIVE_SECONDS = 75
_DRAIN_MARGIN_SECONDS = 5
# Its client's connection and its model's, with room for everything else.
_FILES_PER_TURN = 10


def running(application: Application, host: str = "127.0.0.1", port: int = 0) -> AbstractContextManager[str]:
    """The API, served as `serving` does. Any turn in progress has time to end."""
    _allow_open_files(_FILES_PER_TURN * application.settings.prosa_max_concurrent_turns)
    drain_seconds = application.settings.prosa_turn_timeout_seconds + _DRAIN_MARGIN_SECONDS
    return serving(create_app(application), host, port, drain_seconds=drain_seconds)


@contextmanager
def serving(
    app: ASGIApp, host: str, port: int, *, drain_seconds: float, ws: Literal["none", "auto"] = "none"
) -> Iterator[str]:
    """Serve from a thread, and yield the address. Port 0 is any free one.

    Leaving the block refuses new connections and waits for the requests in progress; an
    interruption of that wait cancels them.
    """
    with _listen(host, port) as listener:
        config = uvicorn.Config(
            app,
            ws=ws,
            lifespan="on",
            # Its warnings go to support.log. An access log would hold the signed links.
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=math.ceil(drain_seconds),
        )
        server, stopped = uvicorn.Server(config), threading.Event()

        def run() -> None:
            try:
                server.run([listener])
            finally:
                stopped.set()

        threading.Thread(target=run, name="prosa-api", daemon=True).start()
        try:
            while not server.started:
                if stopped.wait(0.005):
                    raise SetupError("The server did not start. See support.log, in PROSA_HOME.")
            yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            try:
                stopped.wait()
            finally:
                server.force_exit = True
                stopped.wait()


def _allow_open_files(wanted: int) -> None:
    """macOS starts a process with 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} is in use. Stop what is using it, or choose another with --port."
            ) from None
        cause = str(error).partition("] ")[2].partition(" (")[0] or "not a host name"
        raise SetupError(f"Cannot listen on {host}:{port} ({cause}). Check --host and --port.") from None
    # Connections inherit it. Without it, each small event would wait for the one before to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
