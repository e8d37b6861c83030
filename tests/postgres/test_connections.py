import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from prosa.core.caller import OWNER, Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.errors import SetupError, ToolError
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import create_role, run_sql
from tests.support.servers import HotStandby, StoppablePostgres
from tests.support.waiting import wait_until


def test_a_failed_query_leaves_its_connection_usable(awkward_url, open_source):
    database = open_source(awkward_url).database
    backend = database.execute("SELECT pg_backend_pid()").rows
    with pytest.raises(ToolError):
        database.execute("SELECT 1 / 0")
    assert database.execute("SELECT pg_backend_pid()").rows == backend


def test_a_restart_goes_unnoticed_and_an_outage_is_unavailable(open_source):
    with StoppablePostgres() as server:
        source = open_source(server.url())
        with ThreadPoolExecutor() as threads:
            list(threads.map(source.database.execute, ["SELECT pg_sleep(0.05)"] * 4))
        server.stop()
        server.start()
        assert source.run("SELECT 1", OWNER).rows == [[1]]

        server.stop()
        with pytest.raises(ToolError) as failure:
            source.run("SELECT 1", OWNER)
        assert (failure.value.kind, failure.value.detail) == ("unavailable", "")
        server.start()
        assert source.run("SELECT 1", OWNER).rows == [[1]]


def test_a_server_that_hangs_times_out(awkward_url, open_source):
    database = open_source(awkward_url).database
    [[backend]] = database.execute("SELECT pg_backend_pid()").rows
    os.kill(backend, signal.SIGSTOP)
    try:
        with pytest.raises(ToolError) as failure:
            database.execute("SELECT 1", timeout_ms=10)
    finally:
        os.kill(backend, signal.SIGCONT)
    assert failure.value.kind == "timeout"
    assert database.execute("SELECT 1").rows == [[1]]


def test_a_connection_lost_in_a_query_is_unavailable(awkward_url, open_source):
    with pytest.raises(ToolError) as failure:
        open_source(awkward_url).database.execute(
            "SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(5)"
        )
    assert failure.value.kind == "unavailable"


def test_cancelling_ends_the_query_on_the_server(awkward_url, open_source):
    def running():
        return run_sql(awkward_url, "SELECT 1 FROM pg_stat_activity WHERE query ~ 'pg_sleep.6[0]0'")

    database, cancellation = (
        open_source(awkward_url, pg_statement_timeout_ms=600_000).database,
        Cancellation(),
    )
    with ThreadPoolExecutor() as threads:
        query = threads.submit(database.execute, "SELECT pg_sleep(600)", None, cancellation)
        wait_until(running)
        cancellation.cancel()
        assert isinstance(query.exception(), CancelledError)
    wait_until(lambda: not running())


def test_callers_share_a_bounded_pool(awkward_url, open_source):
    database = open_source(awkward_url, pg_pool_size=3).database
    with ThreadPoolExecutor(20) as threads:
        results = list(threads.map(lambda n: database.execute(f"SELECT {n}, pg_backend_pid()"), range(200)))
    assert [result.rows[0][0] for result in results] == list(range(200))
    assert len({result.rows[0][1] for result in results}) <= 3


def test_a_wrong_password_is_named_and_not_shown(server, open_source):
    with pytest.raises(SetupError, match="password authentication failed") as failure:
        open_source(server.url(password="wrong-secret")).database.check_connection()
    assert "wrong-secret" not in str(failure.value)
    assert "\n" not in str(failure.value)


def test_settings_do_not_leak_through_pgbouncer(server, awkward_url, open_source):
    settings = "SELECT current_user, current_setting('TimeZone'), current_setting('statement_timeout')"
    caller = Caller("ana", create_role(server))
    with pgbouncer(awkward_url) as url:
        before = run_sql(url, settings)
        source = open_source(url, prosa_timezone="Asia/Tokyo")
        with ThreadPoolExecutor(4) as threads:
            results = list(threads.map(lambda _: source.run("SELECT 1, current_user", caller), range(20)))
        with pytest.raises(ToolError):
            source.run("SELECT 1 / 0", caller)
        assert [result.rows for result in results] == [[[1, caller.role]]] * 20
        assert run_sql(url, settings) == before


def test_a_hot_standby_answers_and_shows_schema_changes(open_source):
    with StoppablePostgres() as primary, HotStandby(primary) as standby:
        source = open_source(standby.url())
        assert not source.knowledge(OWNER).catalog.tables
        run_sql(primary.url(), "CREATE TABLE novas AS SELECT 7 AS n")
        wait_until(lambda: source.knowledge(OWNER).catalog.tables)
        assert source.run("SELECT n FROM novas", OWNER).rows == [[7]]
