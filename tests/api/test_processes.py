"""Real `prosa serve` processes."""

import socket
import threading
from urllib.parse import urlsplit

from tests.support.api import User, address_of, serve_process
from tests.support.commands import run_prosa
from tests.support.pgbouncer import pgbouncer
from tests.support.providers import Reply, sql
from tests.support.waiting import wait_until


def refuses_connections(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) != 0


def test_replicas_start_together_share_everything_survive_kill_9_and_drain(
    loja_url, new_database, model, tmp_path
):
    with pgbouncer(new_database(), pool_size=3) as state_url:
        env = {"PROSA_STATE_URL": state_url, "DATABASE_URL": loja_url, **model.env}
        with (
            serve_process(PROSA_HOME=str(tmp_path / "one"), **env) as one,
            serve_process(PROSA_HOME=str(tmp_path / "two"), **env) as two,
        ):
            urls = address_of(one), address_of(two)
            token = run_prosa("users", "add", "ana", env=env).stdout.split()[-1]
            with User(urls[0], token) as first, User(urls[1], token) as second:
                first.patch("/v1/memory", json={"cargo": "tesoureira"})
                answer = first.ask("SELECT count(*) AS n FROM pedidos")
                link = first.post(f"/v1/results/{answer['results'][0]['id']}/link").json()["url"]
                one.kill()
                assert second.get(link).text.split() == ["\ufeffn", "3"]

                may_write = threading.Event()
                model.play(
                    lambda asked: sql("SELECT 2") if asked.tools else may_write.wait(60) and Reply("Dois.")
                )
                with second.asking("e clientes?", conversation_id=answer["conversation_id"]) as events:
                    assert "result" in (name for name, _ in events)
                    two.terminate()
                    wait_until(lambda: refuses_connections(urls[1]))
                    may_write.set()
                    *_, (last, ending) = events
            assert (last, ending["text"], two.wait(60)) == ("final", "Dois.", 0)
        assert "count(*) AS n" in model.requests[-2].text
        assert "tesoureira" in model.requests[-2].text
        assert run_prosa("audit", env=env).stdout.count("  ana  ") == 3
