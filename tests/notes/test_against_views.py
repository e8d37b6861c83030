"""Any query gives the same rows as it does on real views that hold the same definitions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prosa.catalog.binding import Binding
from prosa.core.caller import OWNER
from prosa.query.expansion import expand
from prosa.sql.guard import guard

# Each table with its customer code, a label, a number and a date.
TABLES = {
    "clientes": ("codigo", "situacao", "recno", "cadastro"),
    "sa1": ("a_cod", "a_uf", "recno", None),
    "itens": ("cliente", "filial", "total", "dia"),
    "sd2": ("d_cli", "d_cf", "d_prod", None),
    "devolvidos": ("cliente", "filial", "v_total", "entrada"),
}
PERIODS = [
    "{} >= '2026-01-01'",
    "{} < DATE '2026-01-05'",
    "{} <= '2026-01-05'",
    "{} > '2026-01-01'::date",
    "{} = '2026-01-05'",
    "{} <> '2026-01-05'",
    "'2026-01-05' > {}",
    "({}) >= '2026-01-05'",
    "{} IN ('2026-01-02', '2026-01-05')",
    "{} NOT IN ('2026-01-02', '2026-01-05')",
    "{} BETWEEN '2025-12-31' AND '2026-01-05'",
    "{} NOT BETWEEN '2025-12-31' AND '2026-01-05'",
    "{} BETWEEN SYMMETRIC '2026-01-05' AND '2025-12-31'",
    "{} >= timestamp '2026-01-01 10:00'",
    "{} < timestamp '2026-01-05 10:00'",
    "{} = timestamp '2026-01-05 10:00'",
    "{} < (DATE '2026-01-01' + 4)",
    "{} <= date_trunc('month', DATE '2026-02-11') - interval '1 day'",
    "{} < current_date + 36500",
    "extract(year FROM {}) = 2025",
    "extract(month FROM {}) = 1",
    "date_trunc('month', {}) = '2026-01-01'",
    "date_trunc('month', {}) > '2026-01-15'",
    "to_char({}, 'YYYY-MM') = '2026-02'",
    "NOT {} >= '2026-01-05'",
    "({} >= '2026-01-05') IS NOT TRUE",
    "{} IS NULL",
]
JOINS = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
pick = st.sampled_from


def as_text(sql):
    return f"SELECT q::text FROM ({sql}) AS q"


@st.composite
def conditions(draw, tables, depth=1):
    alias = draw(pick(sorted(tables)))
    code, label, number, day = TABLES[tables[alias]]
    if depth and draw(st.booleans()):
        one, other = (draw(conditions(tables, depth - 1)) for _ in range(2))
        return draw(pick([f"{one} AND {other}", f"({one} OR {other})"]))
    if day and draw(st.integers(0, 3)):
        return draw(pick(PERIODS)).format(f"{alias}.{day}")
    exists = f"EXISTS (SELECT FROM clientes WHERE codigo = {alias}.{code} AND cadastro < '2026-01-01')"
    return draw(pick([f"{alias}.{number} > 2", f"{alias}.{label} IS NULL", exists]))


@st.composite
def sources(draw, first=None):
    """A FROM clause with its WHERE, and the table behind each alias."""
    tables = {"a": first or draw(pick(sorted(TABLES)))}
    sql = f"FROM {tables['a']} a"
    for alias in "bc"[: draw(st.integers(0, 2))]:
        other = draw(pick(sorted(tables)))
        tables[alias] = draw(pick(sorted(TABLES.keys() - ({"itens", "sd2"} if first else set()))))
        on = f"{alias}.{TABLES[tables[alias]][0]} = {other}.{TABLES[tables[other]][0]}"
        also = f" AND {draw(conditions(tables))}" * draw(st.booleans())
        sql += f" {draw(pick(JOINS))} {tables[alias]} {alias} ON {on}{also}"
    return sql + f" WHERE {draw(conditions(tables))}" * draw(st.booleans()), tables


@st.composite
def queries(draw):
    source, tables = draw(sources())
    alias = draw(pick(sorted(tables)))
    _, label, number, _ = TABLES[tables[alias]]
    return draw(
        pick(
            [
                f"SELECT * {source}",
                f"SELECT to_jsonb({alias}) {source}",
                f"SELECT {alias}.{label}, count(*), sum({alias}.{number}) {source} GROUP BY 1",
                f"WITH x AS (SELECT {alias}.* {source}) SELECT {label} FROM x UNION SELECT a_uf FROM sa1",
            ]
        )
    )


def expanded(erp, sql):
    """Without repairs or checks, which would only slow the search down."""
    catalog = erp.knowledge(OWNER).catalog
    return expand(Binding(guard(sql, catalog), catalog)).sql


@settings(max_examples=150)
@given(queries())
def test_any_query(erp, views, sql):
    assert sorted(views(as_text(expanded(erp, sql)))) == sorted(views(as_text(sql)))


@pytest.mark.parametrize("table", ["clientes", "itens", "devolvidos"])
def test_every_form_of_period(erp, views, table):
    for period in PERIODS:
        sql = f"SELECT * FROM {table} WHERE {period.format(TABLES[table][3])}"
        assert sorted(views(as_text(expanded(erp, sql)))) == sorted(views(as_text(sql))), sql


METRICS = {
    "faturamento": "sum(total) FILTER (WHERE d_cf = 'venda')",
    "linhas": "count(row)",
    "mediana": "percentile_cont(0.5) WITHIN GROUP (ORDER BY total)",
    "margem": "sum(lucro * (d_cf = 'venda')::int) / nullif(sum(total) FILTER (WHERE d_cf = 'venda'), 0)",
}


@settings(max_examples=100)
@given(sources(first="itens"), pick(sorted(METRICS)), st.data())
def test_a_metric_counts_each_row_once_in_each_group(erp, views, drawn, metric, data):
    source, tables = drawn
    alias = data.draw(pick(sorted(tables)))
    group = f"{alias}.{TABLES[tables[alias]][1]}"
    numbered = source.replace("FROM itens a", "FROM numbered a", 1)
    by_hand = (
        "WITH numbered AS MATERIALIZED (SELECT row_number() OVER () AS row, * FROM itens), "
        f"once AS (SELECT DISTINCT {group} AS g, a.row, a.total, a.lucro, a.d_cf {numbered}) "
        f"SELECT g, round(({METRICS[metric]})::numeric, 8) FROM once GROUP BY g"
    )
    sql = f"SELECT {group}, round(MEASURE({metric})::numeric, 8) {source} GROUP BY 1"
    assert sorted(views(as_text(expanded(erp, sql)))) == sorted(views(as_text(by_hand)))


@pytest.mark.parametrize(
    "sql",
    [
        "TABLE clientes",
        "SELECT * FROM ONLY clientes",
        "SELECT * FROM ONLY (sa1) s",
        'SELECT count(*) FROM"clientes"WHERE true',
        'SELECT U&"n\\006fme" FROM /* é */ U&"cl\\0069entes" -- sa1',
        "SELECT 'ç', x FROM clientes AS c(id, x)",
        "SELECT c.to_jsonb FROM clientes c",
        "SELECT (c).* FROM sa1 c",
        "SELECT count(*) FROM itens NATURAL JOIN devolvidos",
        "SELECT loja, cliente FROM itens FULL JOIN devolvidos USING (cliente, loja)",
        "SELECT j FROM (clientes CROSS JOIN produtos) AS j",
        "WITH clientes AS (SELECT * FROM clientes WHERE uf = 'SP') SELECT nome FROM clientes",
        "WITH sa1 AS (SELECT 1 AS a_cod, '*' AS del) SELECT codigo FROM clientes",
        "WITH RECURSIVE r AS (SELECT recno FROM sa1 UNION SELECT recno + 1 FROM r WHERE recno < 3) TABLE r",
        "SELECT nome, s FROM clientes, LATERAL (SELECT sum(total) FROM itens WHERE cliente = codigo) s",
        "SELECT * FROM produtos",
        "SELECT * FROM eventos",
    ],
)
def test_every_way_to_name_a_table(erp, views, sql):
    rows = erp.run(as_text(f"{sql}\n"), OWNER).rows
    assert sorted(map(tuple, rows)) == sorted(views(as_text(f"{sql}\n")))
