"""The entry point: finds the commands, and turns any failure into one line."""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
from types import FrameType

import typer

from prosa.cli import commands
from prosa.core.errors import ErrorKind, SetupError, ToolError
from prosa.core.messages.failures import TOOL_ERRORS

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def prosa() -> None:
        """Ask a PostgreSQL database questions in Portuguese or English."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def _exit_in_order(number: int, _frame: FrameType | None) -> None:
    sys.exit(128 + number)


def main() -> None:
    # The search encoder's products are small: more threads only spin, and stall on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and catalogs make many lasting objects, which frequent collections would keep visiting.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 1, 1)
    # Everything is closed by then, and a last collection would only delay the exit.
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, _exit_in_order)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        build_app()(prog_name="prosa")
    except Exception as error:
        sys.exit(f"prosa: {_explain(error)}")


def _explain(error: Exception) -> str:
    from prosa.core.settings import Settings
    from prosa.core.support_log import keep_secret, open_support_log, record_failure, redact

    if isinstance(error, SetupError):
        return redact(str(error))
    try:
        # The command may have failed before it opened the log.
        keep_secret((settings := Settings.load()).secrets())
        log = open_support_log(settings.private_home())
    except SetupError as no_log:
        return _explain(no_log)
    cause = f"Unexpected {type(error).__name__}."
    if isinstance(error, ToolError) and error.kind is not ErrorKind.UNKNOWN:
        cause = TOOL_ERRORS[error.kind].en
    return f"{cause} See {record_failure('a command failed', error)} in {log}."
