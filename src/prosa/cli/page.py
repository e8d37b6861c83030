"""Starting what `prosa chat` runs. All of it is threads of one process, so nothing can outlive it."""

import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from http import HTTPStatus

import httpx
import typer

from prosa.api.server import running, serving
from prosa.application import Application, open_application
from prosa.client import ApiError, Client
from prosa.core.caller import OWNER
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.core.support_log import open_support_log
from prosa.ui.server import create_page
from prosa.ui.signing_in import Backend

_API_PORT = 8000
_PAGE_PORT = 8501
_SIGNS_OF_A_DISPLAY = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "WSL_DISTRO_NAME")


@dataclass(frozen=True, slots=True)
class LocalApi:
    application: Application
    url: str
    key: str = field(default_factory=lambda: secrets.token_hex(24), repr=False)
    """Signs the owner in, any number of times, for as long as this process runs."""

    @property
    def backend(self) -> Backend:
        return Backend(self.url, self.application.settings.prosa_lang, self._redeem)

    def new_code(self) -> str:
        return self.application.store.credentials.sign_in_code(OWNER.user)

    def _redeem(self, secret: str) -> str:
        is_key = secret.isascii() and secrets.compare_digest(secret, self.key)
        return self.new_code() if is_key else secret


def start_api(cleanup: ExitStack, settings: Settings, urls: Sequence[str], demo: bool) -> LocalApi:
    application = cleanup.enter_context(open_application(settings, urls, demo))
    for warning in application.check_setup():
        typer.echo(f"prosa: {warning}", err=True)
    return LocalApi(
        application, _on_usual_port(cleanup, lambda port: running(application, port=port), _API_PORT)
    )


def remote_backend(settings: Settings, url: str) -> Backend:
    open_support_log(settings.private_home())
    try:
        with Client(url, "") as client:
            client.me()
    except ApiError as error:
        if error.status == HTTPStatus.UNAUTHORIZED:
            return Backend(url, settings.prosa_lang)
    except (httpx.InvalidURL, ValueError):
        pass
    raise SetupError(
        f"No Prosa API answers at {url}. Start `prosa serve`, and give its http:// or https:// address."
    )


def start_page(cleanup: ExitStack, backend: Backend, host: str, port: int | None) -> str:
    page = create_page(backend)

    def serve(port: int) -> AbstractContextManager[str]:
        return serving(page, host, port, drain_seconds=1, ws="auto")

    return _on_usual_port(cleanup, serve, _PAGE_PORT) if port is None else cleanup.enter_context(serve(port))


def open_in_browser(url: str) -> None:
    # With no display, Python would take over the terminal with a text browser, which cannot run the page.
    if sys.platform != "linux" or any(name in os.environ for name in _SIGNS_OF_A_DISPLAY):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _on_usual_port(cleanup: ExitStack, serve: Callable[[int], AbstractContextManager[str]], port: int) -> str:
    try:
        return cleanup.enter_context(serve(port))
    except SetupError:
        return cleanup.enter_context(serve(0))
