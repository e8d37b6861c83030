import gc
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from prosa.core.caller import Caller
from prosa.core.cancellation import Cancellation, CancelledError
from tests.chat.harness import COUNT
from tests.support.postgres import ENDLESS, endless_queries
from tests.support.providers import Reply, answering, sql
from tests.support.waiting import wait_until


def test_cancelling_stops_the_query(start, shop_url):
    shop, cancellation = start(pg_statement_timeout_ms=200_000), Cancellation()
    with ThreadPoolExecutor() as threads:
        turn = threads.submit(shop.ask, "conte", [sql(ENDLESS)], cancellation=cancellation)
        wait_until(lambda: endless_queries(shop_url))
        cancellation.cancel()
        with pytest.raises(CancelledError):
            turn.result()
    wait_until(lambda: not endless_queries(shop_url))
    assert len(shop.requests) == 1


def test_a_turn_has_a_deadline(start):
    shop = start(prosa_turn_timeout_seconds=1)
    shop.model.play([Reply("OK")])
    shop.application.chat.ping_model()
    assert shop.ask("quantos pedidos?", [Reply(stall=True)]).failed
    assert all(request.client_left.wait(20) for request in shop.requests)
    assert "more than 1.0 s" in shop.log


def test_a_database_that_hangs_does_not_hold_up_the_others(start, shop_url, monkeypatch):
    monkeypatch.setattr("prosa.chat.databases._PATIENCE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        session = start(f"muda=postgresql://127.0.0.1:{silent.getsockname()[1]}/x", shop_url)
        assert session.ask("quantos pedidos?", answering(COUNT)).rows == [[[3]]]


def test_a_store_that_cannot_be_written_costs_the_memory_not_the_answer(shop, private_home):
    shop.store.memory.read("ana")
    with closing(sqlite3.connect(private_home / "store.db")) as store:
        store.execute("CREATE TRIGGER cheio BEFORE INSERT ON turns BEGIN SELECT RAISE(FAIL, 'MARCADOR'); END")
    turn = shop.ask("quantos pedidos?", answering(COUNT, "Três."))
    assert (turn.rows, turn.ending.text) == ([[[3]]], "Três.\n\nFalha ao gravar a memória.")
    [notice] = turn.of("tool_error")
    assert not turn.of("memory")
    assert "MARCADOR" not in turn.seen
    assert all(text in shop.log for text in (notice.reference, "MARCADOR", COUNT))


@pytest.mark.parametrize("question", ["", " \n", "x" * 8001])
def test_an_empty_or_huge_question_reaches_no_model(shop, question):
    assert shop.ask(question).failed
    assert shop.requests == []


def test_odd_characters_break_nothing(shop):
    assert shop.ask("quantos \ud83d pedidos \0 🙂?", answering(COUNT)).rows == [[[3]]]


def test_a_hundred_turns_at_once_never_cross(shop):
    all_in_flight = threading.Barrier(100)

    def script(request):
        if not request.tools:
            return Reply(f"resposta {request.question}")
        all_in_flight.wait(120)
        return sql(f"SELECT {request.question}")

    shop.model.play(script)
    with ThreadPoolExecutor(100) as threads:
        turns = list(threads.map(lambda n: shop.ask(str(n), None, caller=Caller(f"u{n}")), range(100)))
    for number, turn in enumerate(turns):
        assert (turn.rows, turn.ending.text) == ([[[number]]], f"resposta {number}")
        assert turn.ending.usage.model_calls == 2
        assert shop.store.memory.read(f"u{number}") == {"ultimo_tema": str(number)}


def test_turns_leave_nothing_behind(shop):
    def objects_after(turns):
        for _ in range(turns):
            shop.ask("quantos pedidos?", answering(COUNT))
        gc.collect()
        return len(gc.get_objects())

    settled = objects_after(10)
    assert objects_after(40) - settled < 40 * 10
