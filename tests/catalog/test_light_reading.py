"""What the catalog and the value index read, and what they leave alone."""

from datetime import date

import psycopg
import pytest

from prosa.catalog.values import reading
from prosa.core.caller import OWNER, Caller
from prosa.direct import read_question
from prosa.postgres.database import Database
from tests.support.postgres import create_role, run_sql
from tests.support.waiting import wait_until


@pytest.fixture
def sampled(monkeypatch):
    """The SQL of every query that the background sends to a table."""
    sent, stream = [], Database.stream
    monkeypatch.setattr(
        Database, "stream", lambda self, sql, *a, **k: sent.append(sql) or stream(self, sql, *a, **k)
    )
    return sent


def index_of(source, caller=OWNER):
    knowledge = source.knowledge(caller)
    assert knowledge.values.wait(30)
    assert knowledge.joins.wait(30)
    return knowledge.values


def test_only_the_table_that_changed_is_read_again(new_database, open_source, sampled):
    url = new_database(
        """CREATE TABLE clientes AS SELECT 1 AS id, 'Natal' AS cidade; CREATE TABLE fila (nome text UNIQUE);
           CREATE TABLE pedidos AS SELECT 1 AS cliente_id; INSERT INTO fila VALUES ('Antiga')"""
    )
    source = open_source(url)
    assert index_of(source).exact("antiga")
    first = source.knowledge(OWNER)
    sampled.clear()
    run_sql(url, "TRUNCATE fila; INSERT INTO fila VALUES ('Nova')")
    wait_until(lambda: index_of(source).exact("nova"))
    assert source.knowledge(OWNER) is first
    assert not first.values.exact("antiga")
    run_sql(url, "CREATE TABLE outra ()")
    assert index_of(source).exact("natal")
    assert not [sql for sql in sampled if "clientes" in sql]


def test_roles_share_a_reading_and_see_only_their_part_of_it(server, new_database, open_source, sampled):
    role = create_role(server)
    script = f"""CREATE TABLE t AS SELECT 'Natal' AS cidade, 'Apertada' AS margem;
                 GRANT SELECT (cidade) ON t TO {role}"""
    source = open_source(new_database(script))
    assert index_of(source).exact("apertada")
    sampled.clear()
    index = index_of(source, Caller("ana", role))
    assert index.exact("natal")
    assert sampled == index.mentioned_in("apertada ou apertadas") == index.search("apertda", 5) == []


def test_a_role_forgets_the_rows_that_a_policy_no_longer_gives_it(server, new_database, open_source):
    role = create_role(server)
    url = new_database(
        f"""CREATE TABLE acessos AS SELECT 1 AS loja; CREATE TABLE t AS SELECT 1 AS loja, 'Natal' AS cidade;
            ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (loja IN (TABLE acessos));
            GRANT SELECT ON t, acessos TO {role}"""
    )
    source, ana = open_source(url), Caller("ana", role)
    assert index_of(source, ana).exact("natal")
    run_sql(url, "DELETE FROM acessos")
    wait_until(lambda: not index_of(source, ana).exact("natal"))


def test_a_big_table_is_sampled_and_a_costly_view_left(new_database, open_source, sampled, monkeypatch):
    monkeypatch.setattr(reading, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(reading, "MAX_ROWS_READ", 2000)
    script = """
        CREATE TABLE t AS SELECT CASE WHEN n <= 20 THEN 'raro' ELSE 'comum' END AS status
        FROM generate_series(1, 20000) n;
        CREATE VIEW pesada AS SELECT max(a.status || b.status) AS status FROM t a, t b; ANALYZE t
    """
    index = index_of(open_source(new_database(script)))
    assert index.labels(("public", "t"), "status") == ("comum", "raro")
    assert all("TABLESAMPLE" in sql for sql in sampled)


def test_nothing_that_reaches_a_foreign_table_is_read(new_database, open_source, sampled):
    script = """
        CREATE FOREIGN DATA WRAPPER nenhum; CREATE SERVER longe FOREIGN DATA WRAPPER nenhum;
        CREATE FOREIGN TABLE clientes (id int, nome text) SERVER longe; CREATE VIEW v AS TABLE clientes;
        CREATE TABLE p (nome text) PARTITION BY LIST (nome);
        CREATE FOREIGN TABLE p1 PARTITION OF p DEFAULT SERVER longe; CREATE TABLE pedidos (cliente_id int)
    """
    assert index_of(open_source(new_database(script))).search("ana", 5) == sampled == []


def test_the_search_path_chooses_the_tenant(new_database, open_source):
    script = "".join(
        f"""CREATE SCHEMA t{n}; CREATE TABLE t{n}.clientes (id int PRIMARY KEY, nome text, senha text);
            CREATE TABLE t{n}.pedidos AS SELECT {n} AS valor, 1 AS cliente_id;"""
        for n in range(3)
    )
    source = open_source(
        new_database(script + "CREATE SCHEMA rh; CREATE TABLE rh.clientes ()") + "&schema=t1"
    )
    assert set(source.knowledge(OWNER).catalog.tables) == {
        ("rh", "clientes"),
        ("t1", "clientes"),
        ("t1", "pedidos"),
    }
    assert source.run("SELECT valor FROM pedidos", OWNER).rows == [[1]]
    other = source.run(
        "SELECT c.*, p.valor FROM t2.pedidos p LEFT JOIN t2.clientes c ON id = cliente_id", OWNER
    )
    assert (other.rows, other.warnings) == ([[None, None, 2]], [])


def test_timescale_and_postgis_as_they_declare_themselves(new_database, open_source):
    script = """
        CREATE TABLE medidas (n int); CREATE SCHEMA _timescaledb_internal;
        CREATE TABLE _timescaledb_internal._hyper_1_1_chunk () INHERITS (medidas);
        INSERT INTO _timescaledb_internal._hyper_1_1_chunk VALUES (1), (2); ANALYZE;
        CREATE FUNCTION acumula(internal, anynonarray) RETURNS internal VOLATILE
            LANGUAGE internal AS 'array_agg_transfn';
        CREATE FUNCTION fecha(internal, anynonarray) RETURNS anyarray VOLATILE
            LANGUAGE internal AS 'array_agg_finalfn';
        CREATE AGGREGATE st_collect(anynonarray) (
            SFUNC = acumula, STYPE = internal, FINALFUNC = fecha, FINALFUNC_EXTRA);
        CREATE FUNCTION locf(int) RETURNS int VOLATILE LANGUAGE internal AS 'int4abs';
        UPDATE pg_proc SET prosrc = 'ts_gapfill_marker' WHERE proname = 'locf'
    """
    source = open_source(new_database(script))
    catalog = source.knowledge(OWNER).catalog
    assert [(table.name, table.estimated_rows) for table in catalog.tables.values()] == [("medidas", 2)]
    assert source.run("SELECT st_collect(n) FROM medidas", OWNER).rows == [[[1, 2]]]
    assert not catalog.functions["locf"][0].volatile


def test_a_question_does_not_wait_for_a_table_that_it_does_not_need(new_database, open_source, monkeypatch):
    monkeypatch.setattr("prosa.direct.engine._BRIEF_WAIT_SECONDS", 0)
    script = "CREATE TABLE clientes AS SELECT 'Natal' AS cidade; CREATE TABLE lenta AS SELECT 'x' AS nome"
    knowledge = open_source(new_database(script)).knowledge(OWNER)
    monkeypatch.setattr(knowledge.values, "wait", lambda _: False)
    found = read_question("quantos clientes em Natal?", [knowledge], today=date.min, language="pt-BR")
    assert "'Natal'" in found.sql
    assert not knowledge.values.exact("x")


def test_a_locked_table_holds_up_neither_the_catalog_nor_the_others_and_is_read_later(
    new_database, open_source, monkeypatch
):
    monkeypatch.setattr("prosa.catalog.activity._RETRY_SECONDS", (0,))
    url = new_database(
        """CREATE TABLE presa (cor text CHECK (cor IN ('azul', 'x')), nome text, em timestamp DEFAULT now());
           INSERT INTO presa VALUES ('azul', 'Caju'); CREATE TABLE solta AS SELECT 'Natal' AS cidade"""
    )
    source = open_source(url)
    with psycopg.connect(url) as migration:
        migration.execute("LOCK presa")
        assert index_of(source).exact("natal")
    wait_until(lambda: index_of(source).exact("caju"))
