"""What the application that owns the database would notice."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from prosa.core.errors import ToolError
from prosa.postgres import pool
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import run_sql
from tests.support.waiting import wait_until


def test_databases_share_their_servers_limit_and_idle_connections_close(
    server, awkward_url, open_source, monkeypatch
):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.5)
    url = f"{awkward_url}&application_name=counted"
    count = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'counted'"
    databases = [open_source(url, pg_max_connections=4).database for _ in range(3)]
    with ThreadPoolExecutor(12) as threads:
        list(threads.map(lambda database: database.execute("SELECT pg_sleep(0.02)"), databases * 4))
    assert sum(not idle.closed for _, idle, _ in databases[0].server._idle) <= 4
    wait_until(lambda: run_sql(server.url(), count) == [(0,)])
    assert databases[0].execute("SELECT 1").rows == [[1]]


def test_a_server_that_is_starting_up_is_waited_for(awkward_url, open_source, monkeypatch):
    connect, refusals = psycopg.connect, [psycopg.OperationalError("starting up")]

    def waking(**parameters):
        if refusals:
            raise refusals.pop()
        return connect(**parameters)

    monkeypatch.setattr(psycopg, "connect", waking)
    monkeypatch.setattr(pool.Pool, "_ping", lambda _: psycopg.pq.Ping.REJECT)
    assert open_source(awkward_url).database.execute("SELECT 1").rows == [[1]]


def test_a_locked_table_is_not_waited_for(new_database, open_source):
    url = new_database("CREATE TABLE t (n int)")
    database = open_source(url, pg_statement_timeout_ms=600_000).database
    with psycopg.connect(url) as migration, pytest.raises(ToolError) as failure:  # noqa: PT012
        migration.execute("LOCK t")
        database.execute("SELECT * FROM t")
    assert (failure.value.kind, failure.value.sqlstate) == ("timeout", "55P03")


def test_long_queries_give_way_to_a_migration_even_when_they_fill_the_pool(new_database, open_source):
    url = new_database("CREATE TABLE t AS SELECT 1 AS n")
    readers = "SELECT count(*) FROM pg_locks WHERE relation = 't'::regclass"
    with pgbouncer(url, pool_size=3) as pooled, ThreadPoolExecutor() as threads:
        database = open_source(pooled, pg_statement_timeout_ms=60_000, pg_pool_size=3).database
        queries = [threads.submit(database.execute, "SELECT pg_sleep(60) FROM t") for _ in range(2)]
        wait_until(lambda: run_sql(url, readers) == [(2,)])
        run_sql(url, "ALTER TABLE t ADD m int")
        assert all("gave way" in query.exception().detail for query in queries)
