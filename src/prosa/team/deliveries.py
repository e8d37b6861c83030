"""Sending each subscription's report once, whichever replica is up.

A replica takes a due report by moving its `due_at` a little ahead, which only one can do. If it dies
while computing, the report falls due again. Before it speaks to the mail server it moves `due_at` to the
next period and notes the report as unconfirmed, so that a death there shows on the board and repeats nothing.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, time, timedelta, tzinfo
from email.message import EmailMessage
from email.policy import SMTP

import tzlocal

from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.errors import ErrorKind
from prosa.core.messages.failures import TOOL_ERRORS
from prosa.core.settings import Settings
from prosa.core.support_log import record_failure
from prosa.core.team import Frequency
from prosa.core.text import one_line
from prosa.language.calendar import period_of
from prosa.store import Store
from prosa.store.subscriptions import SavedSubscription
from prosa.team.boards import Viewing
from prosa.team.mail import MailServer, NotSentError
from prosa.team.report import report_html, report_text

POLL_SECONDS = 30
RETRY = timedelta(minutes=15)
_HOUR = time(7)
_UNITS: dict[Frequency, str] = {"daily": "day", "weekly": "week", "monthly": "month"}


def zone_of(settings: Settings) -> tzinfo:
    return settings.prosa_timezone or tzlocal.get_localzone()


def next_due(frequency: Frequency, after: datetime, zone: tzinfo) -> datetime:
    """Seven in the morning of each day, each Monday, or the first of each month."""
    starts = (period_of(after.astimezone(zone).date(), _UNITS[frequency], shift).start for shift in (0, 1))
    return next(due for day in starts if day and (due := datetime.combine(day, _HOUR, zone)) > after)


class Deliveries:
    def __init__(self, settings: Settings, store: Store, viewing: Viewing, server: MailServer) -> None:
        self._store, self._viewing, self._server = store, viewing, server
        self._language, self._zone = settings.prosa_lang, zone_of(settings)
        self._stopping = Cancellation()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Leaving stops a report that is being computed, and waits for one that is being sent."""
        stopped = threading.Event()

        def keep_sending() -> None:
            while not stopped.is_set():
                try:
                    self.send_due()
                except Exception as error:
                    record_failure("subscriptions were not looked at", error)
                stopped.wait(POLL_SECONDS)

        thread = threading.Thread(target=keep_sending, name="prosa-mail", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            self._stopping.cancel()
            thread.join()

    def send_due(self, ahead: timedelta = timedelta()) -> None:
        """After a long stop, each subscription gets one report, not one for each that it missed."""
        subscriptions = self._store.subscriptions
        for due in subscriptions.due(datetime.now(UTC) + ahead):
            now = datetime.now(self._zone) + ahead
            if not self._stopping.cancelled and (
                taken := subscriptions.advance(due, now + RETRY, due.failure)
            ):
                self._deliver(taken, now)

    def _deliver(self, taken: SavedSubscription, now: datetime) -> None:
        advance, following = self._store.subscriptions.advance, next_due(taken.frequency, now, self._zone)
        if not (user := self._store.users.get(taken.user_name)) or not user.email:
            advance(taken, following, "no_address")
            return
        try:
            message = self._compose(taken.board_id, Caller(user.name, user.role), now)
        except CancelledError:
            advance(taken, now, taken.failure)
            return
        except Exception as error:
            record_failure("a report was not computed", error, user=user.name, board=taken.board_id)
            advance(taken, taken.due_at, "not_computed")
            return
        if not (sending := advance(taken, following, "unconfirmed")):
            return
        try:
            self._server.send(message, user.email)
        except NotSentError as error:
            record_failure("a report was not sent", error, user=user.name, board=taken.board_id)
            advance(sending, now + RETRY if error.reason == "unreachable" else following, error.reason)
        else:
            advance(sending, following, None, sent_at=now)

    def _compose(self, board_id: str, caller: Caller, now: datetime) -> EmailMessage:
        board = self._viewing.open(board_id, caller, self._stopping, channel="email")
        if {card.error for card in board.cards} == {TOOL_ERRORS[ErrorKind.UNAVAILABLE].say(self._language)}:
            raise ConnectionError("Every card's database is down.")
        # Not every server takes eight bits.
        message = EmailMessage(SMTP.clone(cte_type="7bit"))
        message["Subject"] = one_line(board.title)
        message.set_content(report_text(board, caller.user, now, self._language))
        html = report_html(board, caller.user, now, self._language)
        message.add_attachment(html, subtype="html", filename=f"prosa-{now:%Y-%m-%d}.html")
        return message
