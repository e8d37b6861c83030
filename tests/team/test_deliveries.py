import email
import email.policy
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from zoneinfo import ZoneInfo

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from prosa.client import ApiError
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.events import Chart
from prosa.store import new_id, open_store
from prosa.store.boards import SavedCard
from prosa.team.boards import Viewing
from prosa.team.deliveries import RETRY, Deliveries, next_due
from prosa.team.mail import MailServer, NotSentError
from tests.support.api import serving
from tests.support.postgres import free_port
from tests.support.programs import require_program
from tests.support.waiting import wait_until

LAST_WEEK = datetime.now(UTC) - timedelta(days=7)
SQL = "SELECT filial, sum(valor) AS total FROM vendas GROUP BY 1 ORDER BY 2 DESC"


class Inbox:
    """A real SMTP server's handler. With `reply` None, it keeps the message and hangs up."""

    def __init__(self):
        self.messages, self.reply, self.port = [], "250 OK", free_port()

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if not self.reply or self.reply.startswith("2"):
            self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        if not self.reply:
            server.transport.close()
        return self.reply or "250 OK"


@pytest.fixture
def open_inbox():
    with ExitStack() as stack:

        def start(**options):
            inbox = Inbox()
            server = Controller(inbox, "127.0.0.1", inbox.port, server_hostname="localhost", **options)
            server.start()
            stack.callback(server.stop)
            return inbox

        yield start


@pytest.fixture
def inbox(open_inbox):
    return open_inbox()


@pytest.fixture
def replica(api, inbox):
    """`replica(**settings)` gives a store, and what sends from it."""
    with ExitStack() as stack:

        def start(**overrides):
            settings = Settings.load(**{"prosa_smtp_url": f"smtp://127.0.0.1:{inbox.port}"} | overrides)
            store = stack.enter_context(closing(open_store(settings)))
            viewing = Viewing(settings, api.application.sources, store)
            return store, Deliveries(settings, store, viewing, MailServer.of(settings))

        yield start


def overdue(store, name="ana", role=None):
    store.users.add(name, role, email=f"{name}@example.com")
    card = SavedCard(new_id(), "Por filial", "por filial", LAST_WEEK, "rede", SQL, Chart(), [])
    board = store.boards.create(name, "Vendas\r\nBcc: ação@example.com", [card])
    store.subscriptions.subscribe(name, board.id, "daily", LAST_WEEK)
    return board.id


def test_a_report_that_fell_due_during_a_stop_goes_out_at_the_start_as_its_subscriber(rede, inbox, replica):
    store, _ = replica()
    board = overdue(store, role=rede.sul)
    with serving([rede.db], prosa_smtp_url=f"smtp://127.0.0.1:{inbox.port}") as api:
        client = api.bearing(store.users.rotate("ana")).typed()
        wait_until(lambda: client.board(board, run=False).subscription.sent_at)
        assert client.boards()[0].subscription.error is None
        assert client.subscribe(board, "weekly").next_at.astimezone().weekday() == 0
        client.unsubscribe(board)
        assert client.boards()[0].subscription is None
        store.users.change("ana", email="")
        with pytest.raises(ApiError, match="e-mail cadastrado"):
            client.subscribe(board, "daily")
    [message] = inbox.messages
    assert (message["To"], message["Bcc"]) == ("ana@example.com", None)
    assert message["Subject"] == "Vendas Bcc: ação@example.com"
    [report] = (part.get_content() for part in message.iter_attachments())
    for text in (message.get_body().get_content(), report):
        assert ("São José" in text, "Manaus" in text) == (True, False)
    assert "<svg" in report


@pytest.mark.parametrize("shared", ["sqlite", "postgresql"])
def test_replicas_send_each_report_once(inbox, replica, new_database, shared):
    url = new_database() if shared == "postgresql" else None
    stores, senders = zip(*(replica(prosa_state_url=url) for _ in range(3)), strict=True)
    for name in ("ana", "bia", "eva"):
        overdue(stores[0], name)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(Deliveries.send_due, senders * 2))
    assert sorted(message["To"][:3] for message in inbox.messages) == ["ana", "bia", "eva"]


@pytest.mark.parametrize(
    ("reply", "failure", "delivered"),
    [("451 Later", "unreachable", 1), ("554 No", "refused", 0), (None, "unconfirmed", 1)],
)
def test_a_failure_is_shown_and_tried_again_only_when_that_cannot_send_twice(
    inbox, replica, reply, failure, delivered, monkeypatch
):
    monkeypatch.setattr("prosa.team.deliveries.next_due", lambda _, after, __: after + timedelta(days=1))
    store, sender = replica()
    board, inbox.reply = overdue(store), reply
    sender.send_due()
    assert store.subscriptions.of("ana")[board].failure == failure
    inbox.reply = "250 OK"
    sender.send_due(ahead=RETRY)
    assert len(inbox.messages) == delivered
    assert store.subscriptions.of("ana")[board].failure == (None if failure == "unreachable" else failure)


def test_a_replica_that_dies_while_computing_leaves_the_report_to_another(inbox, replica, monkeypatch):
    store, sender = replica()
    overdue(store)
    with monkeypatch.context() as dying:
        dying.setattr(Viewing, "open", lambda *_, **__: sys.exit())
        with pytest.raises(SystemExit):
            sender.send_due()
    sender.send_due()
    assert inbox.messages == []
    sender.send_due(ahead=RETRY)
    assert len(inbox.messages) == 1


@pytest.mark.filterwarnings("ignore:Session.login_data")
def test_a_password_goes_only_to_a_server_that_proves_who_it_is(open_inbox, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([require_program("openssl"), *request.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    passwords = []

    def authenticate(*details):
        passwords.append(details[-1].password)
        return AuthResult(success=True)

    def send(scheme, inbox, query=""):
        url = f"{scheme}://prosa%40example.com:p%40ss@127.0.0.1:{inbox.port}{query}"
        MailServer.of(Settings.load(prosa_smtp_url=url)).send(EmailMessage(), "ana@example.com")
        return inbox.messages[0]["From"]

    upgraded = open_inbox(tls_context=context, authenticator=authenticate)
    wrapped = open_inbox(ssl_context=context, authenticator=authenticate, auth_require_tls=False)
    plain = open_inbox(authenticator=authenticate, auth_require_tls=False)
    secure = [("smtp", upgraded, "?starttls=true"), ("smtps", wrapped)]
    for way in [*secure, ("smtp", plain, "?starttls=true")]:
        with pytest.raises(NotSentError):
            send(*way)
    assert passwords == []
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert [send(*way) for way in secure] == ["Prosa <prosa@example.com>"] * 2
    assert passwords == [b"p@ss"] * 2


@pytest.mark.parametrize(
    "url", ["localhost:25", "http://localhost:25", "smtp://u:hunter2@localhost:x", "smtp://localhost?tls=no"]
)
def test_a_wrong_address_is_one_line_without_the_password(url):
    with pytest.raises(SetupError, match="PROSA_SMTP_URL is not valid") as raised:
        MailServer.of(Settings.load(prosa_smtp_url=url))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("frequency", "after", "due"),
    [
        ("daily", "2026-03-07T06:59-05:00", "2026-03-07T07:00-05:00"),
        ("daily", "2026-03-07T07:00-05:00", "2026-03-08T07:00-04:00"),
        ("weekly", "2026-03-09T01:00+00:00", "2026-03-09T07:00-04:00"),
        ("monthly", "2026-12-01T08:00-05:00", "2027-01-01T07:00-05:00"),
    ],
)
def test_reports_fall_due_at_seven_by_the_local_clock(frequency, after, due):
    zone = ZoneInfo("America/New_York")
    assert next_due(frequency, datetime.fromisoformat(after), zone) == datetime.fromisoformat(due)


def test_doctor_tries_the_server_without_sending(inbox):
    MailServer.of(Settings.load(prosa_smtp_url=f"smtp://127.0.0.1:{inbox.port}")).check()
    assert inbox.messages == []
    with pytest.raises(SetupError, match="Check PROSA_SMTP_URL"):
        MailServer.of(Settings.load(prosa_smtp_url=f"smtp://127.0.0.1:{inbox.port}?starttls=true")).check()
