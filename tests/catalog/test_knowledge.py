import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from prosa.catalog import knowledge as knowledge_module
from prosa.catalog.background import Background, BackgroundJob, Pace
from prosa.core.caller import OWNER, Caller
from prosa.core.errors import SetupError
from tests.support.postgres import create_encoded_database, create_role, run_sql
from tests.support.waiting import wait_until

SCRIPT = """
CREATE TABLE clientes (id int PRIMARY KEY, cidade text); INSERT INTO clientes VALUES (1, 'Natal');
CREATE TABLE pedidos (cliente_id int);
"""


def test_a_plain_query_builds_no_index(new_database, open_source):
    source = open_source(new_database(SCRIPT))
    assert source.run("SELECT count(*) FROM clientes", OWNER).rows == [[1]]
    assert source.knowledge(OWNER).values.exact("natal") == []


def test_new_rows_keep_the_knowledge_and_a_new_column_replaces_it(new_database, open_source):
    url = new_database(SCRIPT)
    source = open_source(url)
    first = source.knowledge(OWNER)
    run_sql(url, "INSERT INTO pedidos VALUES (1)")
    assert source.knowledge(OWNER) is first
    run_sql(url, "ALTER TABLE pedidos ADD canal text DEFAULT 'Balcão'")
    assert [found.column for found in source.knowledge(OWNER).values.search("balcao", 5)] == ["canal"]
    assert first.values.search("natal", 5)


def test_the_role_unused_for_longest_makes_room(server, new_database, open_source, monkeypatch):
    monkeypatch.setattr(knowledge_module, "MAX_CACHED_ROLES", 2)
    source = open_source(new_database(SCRIPT))
    ana, bia = (Caller(name, create_role(server)) for name in ("ana", "bia"))
    owners, anas = source.knowledge(OWNER), source.knowledge(ana)
    source.knowledge(OWNER)
    source.knowledge(bia)
    assert source.knowledge(OWNER) is owners
    assert source.knowledge(ana) is not anas


def test_a_role_that_loses_its_powers_loses_what_it_knew(server, new_database, open_source):
    url, role = new_database(SCRIPT), create_role(server, "SUPERUSER")
    source, ana = open_source(url), Caller("ana", role)
    assert source.knowledge(ana).catalog.tables
    run_sql(url, f"ALTER ROLE {role} NOSUPERUSER")
    assert not source.knowledge(ana).catalog.tables


def test_callers_behind_a_hung_database_fail_together(new_database, open_source):
    source = open_source(new_database(SCRIPT), pg_statement_timeout_ms=1000, pg_pool_size=1)
    source.knowledge(OWNER)
    backend = psutil.Process(source.database.fetch("SELECT pg_backend_pid()")[0][0])
    backend.suspend()
    try:
        with ThreadPoolExecutor() as threads:
            looks = [threads.submit(source.knowledge, OWNER) for _ in range(4)]
    finally:
        backend.resume()
    assert [look.exception().kind for look in looks] == ["timeout"] * 4
    assert source.knowledge(OWNER).catalog.tables


def test_a_comment_in_an_unknown_encoding_is_named_as_the_cause(server, open_source):
    create_encoded_database(server, "antiga", "SQL_ASCII")
    run_sql(url := server.url("antiga"), r"CREATE TABLE t(); COMMENT ON TABLE t IS E'a\xe7\xe3o'")
    with pytest.raises(SetupError, match="SQL_ASCII"):
        open_source(url).knowledge(OWNER)


def job(work, version=lambda: ""):
    return BackgroundJob("test", lambda _again: work() or True, Background(version, Pace()))


def test_background_work_runs_once_for_each_version_of_the_data():
    runs, version, go = [], ["a"], threading.Event()
    background = job(lambda: go.wait() and runs.append(version[0]), lambda: version[0])
    assert not background.wait(0)
    go.set()
    assert background.wait(30)
    assert background.wait(30)
    version[0] = "b"
    wait_until(lambda: background.wait(30) and runs[-1] == "b")
    assert runs == ["a", "b"]


def test_background_work_that_failed_is_tried_again():
    divisors = [1, 0]
    background = job(lambda: 1 / divisors.pop())
    assert not background.wait(30)
    wait_until(lambda: background.wait(30))
    assert divisors == []
