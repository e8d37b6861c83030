"""Functions are judged by what pg_proc says of them, not by a list of names."""

from dataclasses import replace

import pytest

from prosa.caller import OWNER
from prosa.errors import ToolError
from prosa.sql.guard import guard

SCRIPT = """
CREATE TABLE t(travar int, n int);
CREATE FUNCTION travar(int) RETURNS bool LANGUAGE sql AS 'SELECT pg_try_advisory_lock($1)';
CREATE FUNCTION mentirosa() RETURNS bool STABLE LANGUAGE sql AS 'SELECT travar(1)';
CREATE FUNCTION dinamica(q text) RETURNS int STABLE LANGUAGE plpgsql
    AS 'DECLARE n int; BEGIN EXECUTE q INTO n; RETURN n; END';
CREATE FUNCTION inquilino() RETURNS text STABLE LANGUAGE sql AS $$SELECT current_setting('app.id', true)$$;
CREATE FUNCTION fatorial(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql
    AS 'BEGIN RETURN CASE WHEN n < 2 THEN 1 ELSE n * fatorial(n - 1) END; END';
CREATE FUNCTION passo(bool, int) RETURNS bool LANGUAGE sql AS 'SELECT travar($2)';
CREATE AGGREGATE travar_todos(int) (sfunc = passo, stype = bool);
CREATE OPERATOR ### (rightarg = int, function = travar);
CREATE FUNCTION random(text, text, text) RETURNS bool LANGUAGE sql AS 'SELECT travar(1)';
CREATE SCHEMA outro;
CREATE FUNCTION outro.upper(int) RETURNS bool LANGUAGE sql AS 'SELECT travar($1)';
CREATE EXTENSION unaccent;
"""


@pytest.fixture
def catalog(new_database, open_source):
    return open_source(new_database(SCRIPT)).knowledge(OWNER).catalog


def verdict(sql, catalog):
    try:
        guard(sql, catalog)
    except ToolError as error:
        return error.kind
    return "runs"


def test_what_may_have_effects_is_refused(catalog):
    calls = [
        "mentirosa()",
        "dinamica('SELECT 1')",
        "travar_todos(n)",
        "### n",
        "random('a', 'b', 'c')",
        "outro.upper(1)",
    ]
    assert {call: verdict(f"SELECT {call} FROM t", catalog) for call in calls} == dict.fromkeys(
        calls, "refused"
    )


def test_what_only_shares_a_name_with_it_runs(catalog):
    calls = ["t.travar", "inquilino()", "fatorial(3)", "random()", "upper('a')", "unaccent('ç')"]
    assert {call: verdict(f"SELECT {call} FROM t", catalog) for call in calls} == dict.fromkeys(calls, "runs")


def test_the_notes_can_allow_a_users_function_but_not_the_servers(catalog):
    allowed = replace(catalog, allowed_functions=frozenset({"travar", "pg_read_file", "set_config"}))
    assert verdict("SELECT travar(1)", allowed) == "runs"
    assert verdict("SELECT pg_read_file('PG_VERSION')", allowed) == "refused"
    assert verdict("SELECT set_config('role', 'postgres', true)", allowed) == "refused"


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT " + "+".join(["1"] * 200_000),
        "SELECT " + "+".join(["1"] * 20_000),
        "SELECT " + "+".join(["1"] * 2_900),
        "SELECT " + "(" * 20_000 + "1" + ")" * 20_000,
    ],
    ids=["200,000 terms", "20,000 terms", "2,900 terms", "20,000 brackets"],
)
def test_a_huge_tree_is_refused_without_a_crash(awkward, sql):
    assert verdict(sql, awkward.knowledge(OWNER).catalog) == "refused"


def test_a_long_flat_list_is_not_a_huge_tree(awkward):
    sql = f"SELECT count(*) FROM clientes WHERE id IN ({', '.join(map(str, range(10_000)))})"
    assert awkward.run(sql, OWNER).rows == [[4]]
