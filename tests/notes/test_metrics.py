from decimal import Decimal

import pytest

from prosa.core.caller import OWNER
from prosa.core.errors import ErrorKind
from tests.support.postgres import run_sql
from tests.support.queries import failure_of

SALES = "SELECT sum(total) FROM itens WHERE d_cf = 'venda'"
BOTH = """(SELECT dia, filial, cliente, loja, total FROM itens WHERE d_cf = 'venda'
           UNION ALL SELECT entrada, filial, cliente, loja, -v_total FROM devolvidos) AS i"""


def numbers(rows):
    return sorted((*map(str, row[:-1]), Decimal(row[-1] or 0)) for row in rows)


@pytest.mark.parametrize(
    ("sql", "by_hand"),
    [
        ("SELECT MEASURE(faturamento)", SALES),
        ("SELECT measure(receita) FROM sd2", SALES),
        ("SELECT MEASURE('Faturamento') FROM itens CROSS JOIN produtos", SALES),
        ("SELECT MEASURE(faturamento) FROM itens LEFT JOIN produtos p ON p.id = produto", SALES),
        ("SELECT MEASURE(b.faturamento) FROM itens a, itens b", SALES),
        ("SELECT sum(MEASURE(faturamento)) OVER () FROM itens GROUP BY filial LIMIT 1", SALES),
        ("SELECT sum(faturamento) FROM itens", SALES),
        ("SELECT sum(MEASURE(faturamento)) FROM itens", SALES),
        (
            "SELECT MEASURE(faturamento) FILTER (WHERE cliente IN (SELECT a_cod FROM sa1 WHERE a_sit = '1')) "
            "FROM itens, produtos",
            f"{SALES} AND cliente = '001'",
        ),
        (
            "SELECT MEASURE(devolucoes) FROM itens HAVING MEASURE(faturamento_liquido) > 0",
            "SELECT sum(v_total) FROM devolvidos",
        ),
        (
            "SELECT uf, MEASURE(faturamento_liquido) FROM clientes c "
            "LEFT JOIN itens i ON (i.cliente, i.loja) = (c.codigo, c.loja) AND dia >= '2026-01-01' "
            "LEFT JOIN devolvidos d ON (d.cliente, d.loja) = (c.codigo, c.loja) AND entrada >= '2026-01-01' "
            "GROUP BY uf",
            f"SELECT uf, sum(total) FROM (SELECT DISTINCT codigo, loja, uf FROM clientes) c LEFT JOIN {BOTH} "
            "ON (c.codigo, c.loja) = (i.cliente, i.loja) AND dia >= '2026-01-01' GROUP BY uf",
        ),
        ("SELECT MEASURE(faturamento_liquido)", f"SELECT sum(total) FROM {BOTH}"),
        (
            "SELECT MEASURE(faturamento_liquido) FROM itens FULL JOIN devolvidos USING (cliente)",
            f"SELECT sum(total) FROM {BOTH}",
        ),
        (
            "SELECT to_char(dia, 'MM'), filial, MEASURE(faturamento_liquido) AS total FROM itens "
            "WHERE dia >= '2026-01-01' GROUP BY 1, 2 ORDER BY total",
            f"SELECT to_char(dia, 'MM'), filial, sum(total) FROM {BOTH} "
            "WHERE dia >= '2026-01-01' GROUP BY 1, 2",
        ),
        (
            "SELECT uf, MEASURE(faturamento_liquido) FROM itens i "
            "JOIN clientes c ON (c.codigo, c.loja) = (i.cliente, i.loja) GROUP BY uf",
            f"SELECT uf, sum(total) FROM {BOTH} JOIN (SELECT DISTINCT codigo, loja, uf FROM clientes) c "
            "ON (c.codigo, c.loja) = (i.cliente, i.loja) GROUP BY uf",
        ),
    ],
)
def test_a_metric_is_right(erp, views, sql, by_hand):
    assert numbers(erp.run(sql, OWNER).rows) == numbers(views(by_hand))


@pytest.mark.parametrize(
    ("sql", "advice"),
    [
        ("SELECT MEASURE(lucro) FROM itens", "name of one metric: faturamento, custo"),
        ("SELECT MEASURE(faturamento) FROM clientes", "needs the table itens"),
        ("SELECT MEASURE(faturamento) FROM (SELECT * FROM itens) AS itens", "needs the table itens"),
        ("SELECT MEASURE(faturamento) FROM itens a, sd2 b", "more than once"),
        ("SELECT MEASURE(faturamento) OVER () FROM itens", "OVER"),
        ("SELECT MEASURE(faturamento), max(to_jsonb(i)::text) FROM itens i", "name each column"),
        ("SELECT d_cf, MEASURE(faturamento_liquido) FROM itens GROUP BY 1", "nothing like itens.d_cf"),
        ("SELECT count(*), MEASURE(faturamento_liquido) FROM itens", "cannot stand beside"),
        (
            "SELECT dia, MEASURE(faturamento_liquido) FROM itens JOIN devolvidos USING (cliente) GROUP BY 1",
            "itens.dia narrows only one side",
        ),
        (
            "SELECT MEASURE(faturamento_liquido) FROM itens, devolvidos WHERE dia >= '2026-01-01'",
            "itens.dia narrows only one side",
        ),
        (
            "SELECT nome, MEASURE(faturamento_liquido) FROM itens JOIN devolvidos USING (cliente) "
            "JOIN produtos p ON p.id = produto GROUP BY 1",
            "p.nome narrows only one side",
        ),
        ("SELECT sum(margem) FROM itens", "MEASURE(margem)"),
    ],
)
def test_or_an_error(erp, sql, advice):
    error = failure_of(erp, sql)
    assert error.kind in (ErrorKind.INVALID_QUERY, ErrorKind.UNDEFINED_COLUMN)
    assert advice in error.detail


def test_a_key_of_the_notes_that_has_duplicates_inflates_nothing(new_database, noted):
    url = new_database("""
        CREATE TABLE v AS SELECT n % 2 AS c FROM generate_series(1, 1000) AS n;
        CREATE TABLE c AS SELECT generate_series(0, 1) AS cod; ANALYZE""")
    source = noted("tables: {c: {key: cod}}\nmetrics: {n: {table: v, sql: count(*)}}", url)
    sql = "SELECT MEASURE(n) FROM v JOIN c ON cod = v.c"
    assert source.run(sql, OWNER).rows == [[1000]]
    run_sql(url, "INSERT INTO c VALUES (1)")
    result = source.run(sql, OWNER)
    assert "HAVING count(*) > 1" in result.expanded_sql
    assert result.rows == [[1000]]


def test_a_formula_divides_into_fractions_and_by_zero_into_null(noted):
    source = noted("""
metrics:
  n: {table: sd1, sql: count(*)}
  grandes: {table: sd1, sql: count(*), where: v_total > 5}
  parte: {formula: grandes / n}
  inverso: {formula: 1 / (parte - 0.25)}
""")
    [[share, inverse]] = source.run("SELECT MEASURE(parte), MEASURE(inverso) FROM sd1", OWNER).rows
    assert (Decimal(share), inverse) == (Decimal("0.25"), None)


def test_a_result_names_its_metrics_and_formats(erp):
    result = erp.run(
        "WITH m AS (SELECT filial, MEASURE(margem), MEASURE(margem) * 100 AS pontos, avg(total) AS media, "
        "sum(lucro) / sum(total) AS razao, MEASURE(linhas) FROM itens GROUP BY 1) SELECT * FROM m",
        OWNER,
    )
    assert result.metrics == ["margem", "linhas"]
    assert {column.name: column.format for column in result.columns if column.format} == {
        "margem": "percent",
        "media": "BRL",
        "linhas": "integer",
    }
    assert [one.name for one in result.definitions if one.kind == "metric"] == [
        "margem",
        "faturamento",
        "custo",
        "linhas",
    ]


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        ("{table: sd1, sql: v_total}", "must appear in the GROUP BY"),
        ("{table: sd1, sql: sum(v_total), where: v_total}", "not a condition"),
        ("{table: produtos, sql: max(password_hash)}", "hidden column"),
        ("{formula: m + 1}", "needs this formula"),
        ("{formula: outra}", 'no metric "outra"'),
        ("{formula: (SELECT 1)}", "A formula takes"),
    ],
)
def test_a_broken_metric_is_left_out_and_reported(noted, metric, cause):
    knowledge = noted(f"metrics:\n  m: {metric}\n").knowledge(OWNER)
    [problem] = knowledge.problems
    assert "schema_erp.yaml:2: " in problem
    assert cause in problem
    assert knowledge.catalog.metrics == ()


def test_a_code_compared_with_its_decoded_column_is_flagged(erp):
    [warning] = erp.run("SELECT count(*) FROM clientes WHERE situacao = '1'", OWNER).warnings
    assert "'Bloqueado'" in warning.detail
