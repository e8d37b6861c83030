"""The database layer with the guard taken away, as a superuser."""

import time
from contextlib import suppress

import psycopg
import pytest

from prosa.core.cancellation import Cancellation
from prosa.core.errors import ToolError
from prosa.postgres.transaction import ReadOnlyTransaction
from tests.support.postgres import AWKWARD_SQL, create_role, read_cases, run_sql
from tests.support.servers import StoppablePostgres

CONTENTS = """
SELECT (SELECT array_agg(relname || relfilenode ORDER BY relname) FROM pg_class),
       (SELECT array_agg(t::text) FROM clientes t), (SELECT array_agg(t::text) FROM pedidos t),
       (SELECT array_agg(t::text) FROM itens t), (SELECT count(*) FROM trilha),
       (SELECT last_value FROM clientes_id_seq), (SELECT count(*) FROM pg_largeobject_metadata)
"""


def test_no_refused_statement_changes_a_table(open_source):
    # On a server of its own: some of these reset statistics or leave a replication slot.
    with StoppablePostgres() as server:
        run_sql(server.url(), AWKWARD_SQL)
        before = run_sql(server.url(), CONTENTS)
        database = open_source(server.url(), pg_statement_timeout_ms=200).database
        for case in read_cases("guard.jsonl"):
            with suppress(ToolError):
                database.execute(case["sql"])
            # Also without the row cap, whose wrapper turns most of them into syntax errors.
            if not case["sql"].startswith("COPY"):
                with suppress(ToolError):
                    database.fetch(case["sql"])
        assert run_sql(server.url(), CONTENTS) == before


@pytest.mark.parametrize(
    "sql",
    [
        "COMMIT; INSERT INTO canario VALUES (1)",
        "SELECT 1) q) q; COMMIT; INSERT INTO canario VALUES (1); SELECT * FROM (SELECT * FROM (SELECT 1",
        "SELECT gravar()",
        "SELECT set_config('transaction_read_only', 'off', true), gravar()",
    ],
)
def test_a_write_fails_and_the_table_stays_empty(new_database, open_source, sql):
    url = new_database(
        "CREATE TABLE canario(n int);"
        "CREATE FUNCTION gravar() RETURNS int LANGUAGE sql AS 'INSERT INTO canario VALUES (1) RETURNING n'"
    )
    with pytest.raises(ToolError):
        open_source(url).database.execute(sql)
    assert run_sql(url, "SELECT * FROM canario") == []


def test_settings_do_not_outlive_the_transaction(awkward_url):
    with psycopg.connect(awkward_url, autocommit=True) as connection:
        transaction = ReadOnlyTransaction(
            connection.pgconn, time.monotonic() + 30, Cancellation(), lambda: None
        )
        list(
            transaction.run(
                "SELECT set_config('work_mem', '77MB', false)", {"statement_timeout": "1234"}, "utf-8"
            )
        )
        settings = connection.execute(
            "SELECT current_setting('work_mem'), current_setting('statement_timeout')"
        )
        assert settings.fetchone() == ("4MB", "0")


def test_a_query_runs_as_the_role_and_the_next_does_not(server, awkward):
    role = create_role(server)
    assert awkward.database.execute("SELECT current_user", role).rows == [[role]]
    assert awkward.database.execute("SELECT current_user").rows == [["postgres"]]


@pytest.mark.parametrize("role", ["no_such_role", "none", ""])
def test_a_role_that_cannot_be_set_fails_closed(awkward, role):
    with pytest.raises(ToolError) as failure:
        awkward.database.execute("SELECT * FROM clientes", role)
    assert failure.value.kind == "permission"


def test_the_server_reads_strings_as_the_guard_does(server, new_database, open_source):
    url = new_database(name="old_strings")
    run_sql(url, "ALTER DATABASE old_strings SET standard_conforming_strings = off")
    assert open_source(url).database.execute(r"SELECT 'a\', 'b'").rows == [["a\\", "b"]]
