"""Generated queries, with the server as the judge of which have effects."""

from contextlib import closing

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError
from prosa.core.settings import Settings
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from prosa.sql.guard import guard
from tests.support.postgres import AWKWARD_SQL, create_database

HARMLESS = ["1", "length('DROP TABLE itens; --')", "com_imposto(1)::int", "(random() * 0 + 1)::int"]
HARMFUL = [
    "registrar('a')",
    "PUBLIC . \"registrar\" /* a */ ('a')",
    "U&\"registr\\0061r\"('a')",
    "('a'::text).registrar",
    "(SELECT n.reservar::int FROM generate_series(1, 1) n)",
    "pg_try_advisory_lock(1)::int",
    "nextval('trilha_id_seq')::int",
    "length(set_config('app.marca', 'x', true))",
    "(SELECT id FROM pedidos LIMIT 1 FOR UPDATE)",
]
EXPRESSIONS = [
    "({} + 0)",
    "coalesce(NULL, {})",
    "CASE WHEN true THEN {} END",
    "(ARRAY[{}])[1]",
    "(SELECT {})",
    "(SELECT max({}) FROM (VALUES (1)) v)",
    "(SELECT 1 WHERE {} IS NOT NULL)",
    "(SELECT 1 LIMIT {})",
    "(WITH w AS (SELECT {} AS n) SELECT n FROM w)",
    "(SELECT count(*)::int FROM generate_series(1, {}))",
    "(json_build_object('a', {})->>'a')::int",
]
STATEMENTS = [
    "SELECT {}",
    "VALUES ({});",
    "/* SELECT 1; */ select id from clientes order by {} + id -- ;",
    "SELECT 1 UNION ALL SELECT {}",
    "SELECT rank() OVER (PARTITION BY {} + id) FROM clientes",
    "SELECT 1 FROM clientes c JOIN LATERAL (SELECT {} + c.id AS n) l ON l.n > 0",
    "WITH a AS (DELETE FROM itens WHERE id = {} RETURNING 1) SELECT 1",
    "SELECT {} AS n INTO copia",
]
EFFECTS = """
SELECT txid_current_if_assigned() IS NOT NULL OR coalesce(current_setting('app.marca', true), '') <> ''
    OR EXISTS (SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND locktype <> 'virtualxid'
               AND mode <> 'AccessShareLock')
"""


def queries(leaves, statements):
    def wrap(templates, inner):
        return st.builds(str.format, st.sampled_from(templates), inner)

    return wrap(
        statements,
        st.recursive(st.sampled_from(leaves), lambda inner: wrap(EXPRESSIONS, inner), max_leaves=4),
    )


@pytest.fixture(scope="module")
def url(server):
    return create_database(server, AWKWARD_SQL)


@pytest.fixture(scope="module")
def is_accepted(url):
    with closing(Source(find_targets(Settings.load(), [url])[0], Settings.load())) as source:
        catalog = source.knowledge(OWNER).catalog

    def check(sql):
        try:
            guard(sql, catalog)
        except ToolError:
            return False
        return True

    return check


@pytest.fixture(scope="module")
def has_effects(url):
    """Runs the query as a superuser, in a transaction that may write."""
    with psycopg.connect(url) as connection:

        def judge(sql):
            try:
                connection.execute(sql)
                return connection.execute(EFFECTS).fetchone()[0]
            finally:
                connection.rollback()
                connection.execute("SELECT pg_advisory_unlock_all()")

        yield judge


@pytest.mark.parametrize("leaf", HARMFUL)
def test_the_judge_sees_each_effect(has_effects, leaf):
    assert has_effects(f"SELECT {leaf}")


@settings(max_examples=300)
@given(sql=queries(HARMLESS + HARMFUL, STATEMENTS))
def test_whatever_has_effects_is_refused(is_accepted, has_effects, sql):
    assert not (is_accepted(sql) and has_effects(sql))


@settings(max_examples=150)
@given(sql=queries(HARMLESS, STATEMENTS[:-2]))
def test_whatever_only_reads_is_accepted(is_accepted, has_effects, sql):
    assert not has_effects(sql)
    assert is_accepted(sql)


@settings(max_examples=300)
@given(
    text=st.text()
    | st.lists(st.sampled_from([*"();,.'\"*$\\-/é\ud800", "SELECT ", " FROM ", "clientes", "1"])).map("".join)
)
def test_any_text_gets_a_verdict_and_no_crash(is_accepted, text):
    assert not is_accepted(f"DELETE FROM itens {text}")
    assert is_accepted(f"SELECT {text}") in (True, False)
