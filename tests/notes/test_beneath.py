"""Filters hold through views and parents, and stored dates are read as `to_date` reads them."""

import json

import pytest

from prosa.catalog.binding import Binding
from prosa.core.caller import OWNER, Caller
from prosa.query import expansion
from prosa.sql.guard import guard
from prosa.team.tenancy import names_others_rows
from prosa.tools.server import _for_a_model
from tests.notes.test_against_views import PERIODS
from tests.support.postgres import create_database, create_role, run_sql
from tests.support.queries import failure_of

SCRIPT = """
CREATE TABLE lojas (id int PRIMARY KEY, nome text, del bool);
INSERT INTO lojas VALUES (1, 'Centro', false), (2, 'Fechada', true), (3, 'Nova', false);
CREATE TABLE vendas (loja int, v int, del bool, doc text);
INSERT INTO vendas VALUES
    (1, 1, false, 'x-secreto'), (1, 10, true, '1'), (2, 100, false, '2'), (3, 1000, true, '3');
CREATE TABLE livre AS SELECT 1 AS n;
CREATE VIEW valores (valor) AS SELECT v FROM vendas, livre;
CREATE VIEW dobro AS SELECT valor * 2 AS valor FROM valores;
CREATE VIEW por_loja AS
    SELECT l.nome, l.del, sum(v) AS total FROM lojas l LEFT JOIN vendas ON loja = id GROUP BY l.id;
CREATE VIEW auditoria AS SELECT v FROM vendas;
CREATE MATERIALIZED VIEW parada AS SELECT v FROM vendas;
CREATE MATERIALIZED VIEW limpa AS SELECT v FROM vendas WHERE NOT del;
CREATE VIEW sobre_parada AS TABLE parada;
CREATE FUNCTION soma() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT sum(v) FROM vendas';
CREATE TABLE mae (n int); CREATE TABLE filha (del bool) INHERITS (mae); CREATE TABLE outra () INHERITS (mae);
CREATE TABLE neta () INHERITS (filha);
INSERT INTO mae VALUES (1); INSERT INTO filha VALUES (2, false), (4, true);
INSERT INTO outra VALUES (8), (16);
INSERT INTO neta VALUES (32, true), (64, false);
CREATE VIEW da_mae AS TABLE mae;
CREATE TABLE posts AS SELECT ARRAY['a', 'a', 'b'] AS tags, 5 AS v;

CREATE TABLE datas (traco text, larga text, justa char(8), numero int);
INSERT INTO datas VALUES
    ('2026-1-5', ' 20260105', '20260100', 20260100), ('2026-01-05', '20260105 10:00', '202602', 20260000),
    ('2026/1/2', '  20251231', '20260000', 20260105), (' 2026-2-1', '202601', '20251231', 20260200),
    ('2025-12-31', '20260201', '20260105', 20251231), ('26-1-5', '', '', NULL),
    ('2026-10-1', NULL, NULL, NULL);

CREATE TABLE contas (dono name, id int, cliente text, dia date, dados jsonb);
INSERT INTO contas VALUES ('{role}', 1, 'Minha'), ('outro', 2, 'Alheia');
ALTER TABLE contas ENABLE ROW LEVEL SECURITY;
CREATE POLICY proprias ON contas USING (dono = current_user);
CREATE FUNCTION de(text) RETURNS bigint STABLE LANGUAGE sql
    AS 'SELECT count(*) FROM contas WHERE cliente = $1';
GRANT SELECT ON valores, mae, contas, livre TO {role};
"""
DATES = {
    "traco": "to_date(traco, 'YYYY-MM-DD')",
    "larga": "to_date(nullif(trim(larga), ''), 'YYYYMMDD')",
    "justa": "to_date(justa, 'YYYYMMDD')",
    "numero": "to_date(numero::text, 'YYYYMMDD')",
}
NOTES = f"""
filter: NOT del
tables:
  outra: {{filter: n < 10}}
  auditoria: {{trusted: true}}
  contas: {{name: carteira}}
  vendas:
    columns: {{doc: {{hidden: true}}, numero: {{sql: "doc::int"}}, tem_doc: {{sql: doc IS NOT NULL}}}}
  datas: {{columns: {json.dumps({name: {"sql": sql} for name, sql in DATES.items()})}}}
"""


@pytest.fixture(scope="module")
def place(server):
    role = create_role(server)
    return create_database(server, SCRIPT.format(role=role)), Caller("ana", role)


@pytest.fixture
def source(place, noted):
    return noted(NOTES, place[0])


def test_a_filter_holds_through_views_and_parents(source, place):
    for sql, rows in {
        "SELECT sum(valor) FROM valores": [[101]],
        "WITH livre AS (SELECT WHERE false), vendas AS (SELECT 5 AS v) SELECT sum(valor) FROM dobro": [[202]],
        "SELECT nome, total FROM por_loja ORDER BY 1": [["Centro", 1], ["Nova", None]],
        "SELECT sum(v) FROM auditoria": [[1111]],
        "SELECT sum(v) FROM limpa": [[101]],
        "SELECT sum(n) FROM mae": [[75]],
        "SELECT sum(n) FROM ONLY mae": [[1]],
        "SELECT sum(n) FROM da_mae": [[75]],
    }.items():
        result = source.run(sql, OWNER)
        assert (result.rows, result.warnings) == (rows, []), sql
        assert run_sql(place[0], result.expanded_sql or sql) == list(map(tuple, rows))


def test_where_a_filter_cannot_reach_there_is_a_warning(source, place):
    for sql, caller in [
        ("SELECT sum(v) FROM parada", OWNER),
        ("SELECT sum(v) FROM sobre_parada", OWNER),
        ("SELECT soma()", OWNER),
        ("SELECT sum(valor) FROM valores", place[1]),
        ("SELECT sum(n) FROM mae", place[1]),
    ]:
        assert [one.kind for one in source.run(sql, caller).warnings] == ["filter_skipped"], sql


def test_a_period_finds_dates_however_they_are_padded(source, place):
    catalog = source.knowledge(OWNER).catalog
    both_ends = "{0} >= '2026-01-03' AND {0} < '2026-02-01'"
    for name, value in DATES.items():
        for period in (*PERIODS, both_ends, "{} >= make_date(2026, 1, 1)"):
            sql = f"SELECT ctid FROM datas WHERE {period.format(name)}"
            ran = expansion.expand(Binding(guard(sql, catalog), catalog)).sql
            by_hand = f"SELECT ctid FROM datas WHERE {period.format(value)}"
            differing = f"(({ran}) EXCEPT ({by_hand})) UNION (({by_hand}) EXCEPT ({ran}))"
            assert source.database.fetch(differing) == [], sql


def test_no_model_gets_a_hidden_name_or_value(source):
    result = source.run("SELECT tem_doc FROM vendas", OWNER)
    assert result.names_hidden
    assert "(doc" in result.expanded_sql or " doc " in result.expanded_sql
    [told] = _for_a_model({"results": [result]})["results"]
    assert (told.rows, told.expanded_sql, told.definitions) == (result.rows, None, [])
    assert _for_a_model(source.run("SELECT v FROM vendas", OWNER)).expanded_sql
    assert "secreto" not in failure_of(source, "SELECT numero FROM vendas").detail


def test_a_shared_query_names_no_row_of_another_tenant(source, place):
    knowledge = source.knowledge(place[1])
    assert knowledge.values.wait(10)
    for condition, is_withheld in {
        "cliente = 'Alheia'": True,
        "'Alheia' = cliente": True,
        "cliente = 'Alheia'::text": True,
        "lower(cliente) = lower('Alheia')": True,
        "cliente = ANY(ARRAY['Alheia'])": True,
        "cliente = '12.345.678/0001-00'": True,
        "id IN (2, 3)": True,
        "cliente = 'Minha' AND dados->>'canal' <> ''": False,
        "date_trunc('month', dia) > DATE '2026-01-01' - interval '1 month' AND id > 5": False,
        "extract(year FROM dia) = 2026": False,
    }.items():
        for table in ("contas", "carteira"):
            assert names_others_rows(f"SELECT 1 FROM {table} WHERE {condition}", knowledge) is is_withheld
    assert names_others_rows("SELECT de('Alheia')", knowledge)
    assert not names_others_rows("SELECT 'Alheia' FROM livre", knowledge)


def test_prosas_own_queries_are_parsed_only_if_they_may_read_a_defined_table(source):
    catalog = source.knowledge(OWNER).catalog
    assert expansion.expand_sql("not SQL, on livre", catalog) == "not SQL, on livre"
    assert "NOT del" in expansion.expand_sql('SELECT id FROM public."lojas"', catalog)


METRICS = """
hidden: [contas]
tables:
  vendas: {filter: "NOT del AND v IN (SELECT valor FROM valores)", columns: {doc: {hidden: true}}}
metrics:
  lidos: {table: posts, sql: sum(public.posts.v) AS total}
  parte: {table: posts, sql: sum(v) / sum(sum(v)) OVER ()}
  com_venda: {table: livre, sql: count(*), where: n * 10 IN (SELECT valor FROM valores)}
  por_conta: {table: livre, sql: count(*), where: n IN (SELECT id FROM contas)}
  por_doc: {table: livre, sql: count(*), where: "'1' IN (SELECT doc FROM vendas)"}
"""


def test_a_metric_is_right_or_refused_and_reads_nothing_hidden(place, noted):
    source = noted(METRICS, place[0])
    by_tag = "SELECT unnest(tags), MEASURE({}) FROM posts GROUP BY 1 ORDER BY 1"
    assert source.run(by_tag.format("lidos"), OWNER).rows == [["a", 5], ["b", 5]]
    assert "compares groups" in failure_of(source, by_tag.format("parte")).detail
    assert source.run("SELECT MEASURE(com_venda) FROM livre", OWNER).rows == [[0]]
    assert source.run("SELECT sum(v) FROM vendas", OWNER).rows == [[101]]
    metrics = source.knowledge(OWNER).catalog.metrics
    assert [one.name for one in metrics] == ["lidos", "parte", "com_venda"]


def test_the_table_that_explains_a_change_is_not_cut_by_a_low_row_limit(place, open_source):
    session = open_source(place[0], prosa_max_rows=2).session(OWNER)
    assert session.run("SELECT id FROM lojas ORDER BY 1").rows == [[1], [2], [3]]
