"""Functions are judged by what pg_proc says of them, not by a list of names."""

from dataclasses import replace

import postgast
import pytest
from google.protobuf.message import DecodeError

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError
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
CREATE FUNCTION padrao() RETURNS bool STABLE RETURN travar(1);
CREATE FUNCTION comentada() RETURNS int STABLE LANGUAGE plpgsql
    AS 'BEGIN RETURN 1; /* execute travar(1) first */ END';
CREATE FUNCTION travar_linha(t) RETURNS bool LANGUAGE sql AS 'SELECT travar(1)';
CREATE FUNCTION travar_linhas(VARIADIC t[]) RETURNS bool LANGUAGE sql AS 'SELECT travar(1)';
CREATE TABLE caixa(cash_out numeric, date_in date, regtype text);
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
        "padrao()",
        "t.travar_linha",
        "t.travar_linhas",
        "(SELECT date_part.pg_sleep FROM extract(day FROM now()))",
        "(SELECT g.travar FROM generate_series(1, 2) g)",
        "(SELECT unnest.travar FROM unnest(ARRAY[1]))",
        "(SELECT n.travar FROM CAST(n AS int))",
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
    calls = [
        "t.travar",
        "comentada()",
        "inquilino()",
        "fatorial(3)",
        "random()",
        "upper('a')",
        "unaccent('ç')",
    ]
    assert {call: verdict(f"SELECT {call} FROM t", catalog) for call in calls} == dict.fromkeys(calls, "runs")


def test_a_column_named_like_a_function_or_a_type_runs_under_any_alias(catalog):
    queries = [
        "SELECT c.cash_out, c.date_in, c.regtype FROM (SELECT * FROM caixa) c, generate_series(1, 2)",
        "WITH c AS (SELECT * FROM t) SELECT c.travar FROM c",
        "SELECT r.cash_out FROM json_to_record('{}') AS r(cash_out int)",
    ]
    assert [verdict(sql, catalog) for sql in queries] == ["runs"] * 3


def test_syntax_that_older_servers_map_to_other_functions_runs(catalog):
    functions = dict(
        catalog.functions, timezone=[replace(f, volatile=True) for f in catalog.functions["timezone"]]
    )
    del functions["extract"]
    sql = "SELECT extract(year FROM now() AT TIME ZONE 'UTC')"
    assert verdict(sql, replace(catalog, functions=functions)) == "runs"


def test_no_type_gives_away_a_role_or_a_hidden_table(catalog):
    hiding = replace(catalog, hidden=frozenset({("public", "folha")}))
    queries = [
        "SELECT (10).regrole",
        "SELECT g.regtype FROM generate_series(16384, 17000) g",
        "SELECT coalesce(g, pg_typeof(1)) FROM generate_series(16384, 17000) g",
        "SELECT pg_typeof(1) UNION SELECT 16384",
        "SELECT ((NULL::_folha)[1]).*",
        "SELECT ((('{}'::text)._folha)[1]).*",
    ]
    assert {sql: verdict(sql, hiding) for sql in queries} == dict.fromkeys(queries, "refused")
    assert verdict("SELECT pg_typeof(n) FROM t WHERE pg_typeof(n)::text = 'integer'", hiding) == "runs"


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
        "SELECT " + "+".join(["1"] * 1_900),
        "SELECT " + "(" * 20_000 + "1" + ")" * 20_000,
    ],
    ids=["200,000 terms", "20,000 terms", "1,900 terms", "20,000 brackets"],
)
def test_a_huge_tree_is_refused_without_a_crash(awkward, sql):
    assert verdict(sql, awkward.knowledge(OWNER).catalog) == "refused"


def test_a_long_flat_list_is_not_a_huge_tree(awkward):
    sql = f"SELECT count(*) FROM clientes WHERE id IN ({', '.join(map(str, range(10_000)))})"
    assert awkward.run(sql, OWNER).rows == [[4]]


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT " + " || ".join(["'a'"] * 400), [["a" * 400]]),
        (f"SELECT count(*) FROM ({' UNION ALL '.join(['SELECT 1'] * 500)}) q", [[500]]),
        ("SELECT " + "CASE WHEN false THEN 0 ELSE " * 200 + "1" + " END" * 200, [[1]]),
        ("SELECT CASE 900 " + " ".join(f"WHEN {n} THEN {n}" for n in range(2000)) + " END", [[900]]),
        (";WITH a AS (SELECT ';') SELECT * FROM a;", [[";"]]),
    ],
    ids=["operators", "unions", "nested cases", "long case", "leading semicolon"],
)
def test_long_chains_that_people_write_run(awkward, sql, rows):
    result = awkward.run(sql, OWNER)
    assert (result.sql, result.rows) == (sql, rows)


def test_the_deepest_tree_does_not_leave_protobufs_limit_off(awkward):
    deep = "SELECT " + "+".join(["1"] * 400)
    assert verdict(deep, awkward.knowledge(OWNER).catalog) == "runs"
    with pytest.raises(DecodeError):
        postgast.parse(deep)
