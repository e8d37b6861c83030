"""`support.log`: the whole detail of each failure, under a reference that the user can quote."""

import logging
import os
import re
import secrets
from collections.abc import Iterable
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path
from urllib.parse import quote

_URL_PASSWORD = re.compile(r"(://[^\s:/@]*:)(?!PASSWORD@HOST)\S+(@)")
_MASK = "***"
_MAX_VALUE_CHARS = 20_000
# Masking a placeholder such as "x" would blank that letter all over the log.
_MIN_SECRET_CHARS = 4

_logger = logging.getLogger("prosa")
_logger.addHandler(logging.NullHandler())
_secrets: set[str] = set()


def keep_secret(values: Iterable[str]) -> None:
    """From now on, `redact` and the log mask these."""
    for value in values:
        if len(value) >= _MIN_SECRET_CHARS:
            _secrets.update({value, quote(value, safe=""), repr(value)[1:-1]})


def redact(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, _MASK)
    return _URL_PASSWORD.sub(rf"\1{_MASK}\2", text)


def record_failure(what: str, error: BaseException | None = None, **context: object) -> str:
    """Log a failure with its causes and return its reference."""
    reference = secrets.token_hex(4)
    facts = "".join(f" {name}={redact(repr(value))[:_MAX_VALUE_CHARS]}" for name, value in context.items())
    _logger.error("[%s] %s%s", reference, what, facts, exc_info=error)
    return reference


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


class _PrivateFileHandler(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        return os.fdopen(descriptor, "a", encoding="utf-8", errors="backslashreplace")


def open_support_log(home: Path) -> Path:
    """Send this process's warnings and errors to the log, libraries' too: theirs quote providers and SQL."""
    root = logging.getLogger()
    for previous in [handler for handler in root.handlers if isinstance(handler, _PrivateFileHandler)]:
        root.removeHandler(previous)
        previous.close()
    handler = _PrivateFileHandler(home / "support.log", maxBytes=10_000_000, backupCount=3, delay=True)
    handler.setLevel(logging.WARNING)
    handler.setFormatter(_RedactingFormatter("%(asctime)s %(levelname)s %(name)s %(message)s"))
    root.addHandler(handler)
    logging.captureWarnings(True)
    return Path(handler.baseFilename)
