import io
import socket
import threading
from contextlib import contextmanager

import pytest

from prosa.client import ApiError, Client
from prosa.core.caller import OWNER
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.events import Answer, ChatResult
from tests.support.postgres import free_port
from tests.support.providers import Reply
from tests.support.waiting import wait_until

STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"


@contextmanager
def replying(response):
    """A server that sends these bytes and hangs up."""

    def reply():
        with listener.accept()[0] as connection:
            connection.sendall(response)
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(65536):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=reply, daemon=True).start()
        with Client(f"http://127.0.0.1:{listener.getsockname()[1]}", "token") as client:
            yield client


def test_the_client_covers_a_whole_visit(ana):
    with ana.typed() as client:
        assert (client.me().user, client.me().language, client.databases()) == (ana.name, "pt-BR", ["loja"])
        assert client.schema("loja", search="pedidos").total == 1
        assert client.starters("loja") == client.starters() != []
        events = list(client.stream("SELECT 1 AS um"))
        [result], answer = [event for event in events if isinstance(event, ChatResult)], events[-1]
        assert isinstance(answer, Answer)
        client.ask("SELECT 2", conversation_id=answer.conversation_id)
        assert [client.mark(result.id)] == client.marks()
        assert [turn.verified for turn in client.conversation(answer.conversation_id).turns] == [True, False]
        client.unmark(result.id)
        client.export(result.id, "csv", file := io.BytesIO())
        assert file.getvalue() == ana.get(client.export_link(result.id, "csv").url).content
        assert client.update_memory({"cargo": "analista"})["cargo"] == "analista"
        client.erase_memory()
        client.delete_conversation(client.conversations()[0].id)
        assert (client.memory(), client.conversations(), client.marks()) == ({}, [], [])


def test_the_owner_signs_in_with_a_code_that_works_once(api):
    with Client(api.url, api.store.credentials.sign_in_code(OWNER.user)) as visitor:
        session = visitor.open_session()
        with pytest.raises(ApiError):
            visitor.open_session()
    with Client(api.url, session.token) as owner:
        assert owner.me().user == OWNER.user
        owner.close_session()
        with pytest.raises(ApiError):
            owner.me()


@pytest.mark.parametrize("token", ["", "não\né um token"])
def test_a_mistyped_token_is_refused_in_words(api, token):
    with Client(api.url, token) as client, pytest.raises(ApiError, match="O token") as raised:
        client.me()
    assert raised.value.status == 401


def test_a_failed_turn_raises_its_sentence_and_reference(api, ana, model):
    model.play([Reply("não", status=400)])
    with (
        ana.typed() as client,
        pytest.raises(ApiError, match=r"^Falha ao processar com o agente\.$") as raised,
    ):
        client.ask("oi")
    assert raised.value.reference in api.support_log()


def test_a_stream_is_stopped_from_another_thread(ana, model):
    model.play([Reply(stall=True)])
    cancellation, before = Cancellation(), len(model.requests)
    threading.Thread(
        target=lambda: wait_until(lambda: model.requests[before:]) and cancellation.cancel()
    ).start()
    with ana.typed() as client, pytest.raises(CancelledError):
        list(client.stream("oi", cancellation=cancellation))
    assert model.requests[-1].client_left.wait(10)


@pytest.mark.parametrize(
    "response",
    [
        STREAM_HEAD + b'\r\nevent: token\ndata: {"text": "Oi"}\n\n',
        STREAM_HEAD + b'\r\nevent: final\ndata: {"conversation_id": "a", "te',
        STREAM_HEAD + b"Transfer-Encoding: chunked\r\n\r\nff\r\nevent: tok",
        b"",
    ],
)
def test_a_stream_that_ends_without_final_data_raises_the_contracts_sentence(response):
    with replying(response) as client, pytest.raises(ApiError) as raised:
        client.ask("oi")
    assert str(raised.value) == "A conexão foi encerrada sem retornar os dados finais."


def test_a_proxys_own_page_is_never_shown():
    for status in (b"502 Bad Gateway", b"200 OK"):
        for use in (Client.me, lambda client: client.ask("oi")):
            with replying(b"HTTP/1.1 %s\r\n\r\n<html>" % status) as client, pytest.raises(ApiError) as raised:
                use(client)
            assert "html" not in raised.value.message


def test_a_server_that_is_down_is_said_so():
    with (
        Client(f"http://127.0.0.1:{free_port()}", "t", language="en") as client,
        pytest.raises(ApiError, match="could not be reached"),
    ):
        client.ask("oi")
