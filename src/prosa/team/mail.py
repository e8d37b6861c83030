"""Handing one message to the mail server of `PROSA_SMTP_URL`, and knowing whether it took it."""

import smtplib
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Literal, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.core.support_log import keep_secret
from prosa.core.text import is_address, one_line

_WAIT_SECONDS = 60
_PORTS = {"smtp": 587, "smtps": 465}
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_BAD_URL = (
    "PROSA_SMTP_URL is not valid. Write smtp://USER:PASSWORD@HOST:587 or smtps://USER:PASSWORD@HOST:465, "
    "with ?starttls=false only for a relay that has no TLS."
)


class NotSentError(Exception):
    """`unreachable` is safe to try again. After `unconfirmed` the server may have the message."""

    def __init__(self, reason: Literal["unreachable", "refused", "unconfirmed"]) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class MailServer:
    host: str
    port: int
    security: Literal["tls", "starttls", "none"]
    user: str
    password: str = field(repr=False)
    sender: str

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        """Raises `SetupError`."""
        if not settings.prosa_smtp_url:
            return None
        try:
            url = urlsplit(settings.prosa_smtp_url.get_secret_value())
            options, port = dict(parse_qsl(url.query)), url.port or _PORTS[url.scheme]
            starttls = {"true": True, "false": False, "": url.hostname not in _LOOPBACK}[
                options.pop("starttls", "")
            ]
        except (ValueError, KeyError):
            raise SetupError(_BAD_URL) from None
        user, password = unquote(url.username or ""), unquote(url.password or "")
        if url.scheme not in _PORTS or not url.hostname or options or not (user + password).isascii():
            raise SetupError(_BAD_URL)
        keep_secret([password])
        sender = settings.prosa_smtp_from or (user if is_address(user) else f"prosa@{url.hostname}")
        if settings.prosa_smtp_from and not is_address(sender):
            raise SetupError("PROSA_SMTP_FROM is not an e-mail address. Write one such as prosa@example.com.")
        if url.scheme == "smtps":
            return cls(url.hostname, port, "tls", user, password, sender)
        return cls(url.hostname, port, "starttls" if starttls else "none", user, password, sender)

    def send(self, message: EmailMessage, recipient: str) -> None:
        """Raises `NotSentError`."""
        message["From"], message["To"] = f"Prosa <{self.sender}>", recipient
        message["Date"], message["Auto-Submitted"] = formatdate(localtime=True), "auto-generated"
        message["Message-ID"] = make_msgid(domain=self.sender.rpartition("@")[2])
        handing_over = False
        try:
            with closing(self._connect()) as smtp:
                self._sign_in(smtp)
                handing_over = True
                smtp.send_message(message, self.sender, [recipient])
                with suppress(OSError):
                    smtp.quit()
        except smtplib.SMTPRecipientsRefused as error:
            raise _answered(error.recipients[recipient][0]) from error
        except smtplib.SMTPResponseException as error:
            raise _answered(error.smtp_code) from error
        except OSError as error:
            raise NotSentError("unconfirmed" if handing_over else "unreachable") from error

    def check(self) -> None:
        """Signs in and sends nothing. Raises `SetupError`."""
        try:
            with self._connect() as smtp:
                self._sign_in(smtp)
        except OSError as error:
            cause = one_line(str(error)).rstrip(".")
            raise SetupError(f"The mail server cannot be used: {cause}. Check PROSA_SMTP_URL.") from error

    def _connect(self) -> smtplib.SMTP:
        if self.security == "tls":
            return smtplib.SMTP_SSL(
                self.host, self.port, timeout=_WAIT_SECONDS, context=ssl.create_default_context()
            )
        return smtplib.SMTP(self.host, self.port, timeout=_WAIT_SECONDS)

    def _sign_in(self, smtp: smtplib.SMTP) -> None:
        if self.security == "starttls":
            smtp.starttls(context=ssl.create_default_context())
        smtp.ehlo_or_helo_if_needed()
        if self.user:
            smtp.login(self.user, self.password)


def _answered(code: int) -> NotSentError:
    """In SMTP, 4xx means "not now" and 5xx "never"."""
    return NotSentError("unreachable" if code // 100 == 4 else "refused")
