"""Names, grouping and types. Each repair is held to the very text that it gives, which users read."""

import pytest

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError

JOINED = "FROM pedidos p JOIN clientes c ON c.id = p.cliente_id"
NOTA = '"Financeiro"."NotaFiscal"'

REPAIRS = [
    ("```\nSELECT 1\n```", "SELECT 1"),
    ("```postgresql\nSELECT '```';\n```\n", "SELECT '```';"),
    ("SELECT 1;\n```", "SELECT 1;"),
    ("`SELECT 1`", "SELECT 1"),
    (
        r"SELECT count(\*) FROM pedidos WHERE cliente\_id = 1",
        "SELECT count(*) FROM pedidos WHERE cliente_id = 1",
    ),
    ('SELECT "Nome" FROM "CLIENTES" -- "Nome"', 'SELECT nome FROM clientes -- "Nome"'),
    (
        "SELECT 'ç', n.pedido_id, valor_total FROM nota_fiscal n",
        f"""SELECT 'ç', n."PedidoId", "Valor Total" FROM {NOTA} n""",
    ),
    ("SELECT NotaFiscal.* FROM dbo.NotaFiscal", f'SELECT "NotaFiscal".* FROM {NOTA}'),
    (
        "SELECT [Valor Total], n.[order] FROM [NotaFiscal] AS n",
        f'SELECT "Valor Total", n."order" FROM {NOTA} AS n',
    ),
    (
        "SELECT [nome], etiquetas[1], ARRAY[[1], [2]] FROM clientes",
        "SELECT nome, etiquetas[1], ARRAY[[1], [2]] FROM clientes",
    ),
    (f"SELECT sum(n.Valor Total) FROM {NOTA} n", f'SELECT sum(n."Valor Total") FROM {NOTA} n'),
    (f"SELECT order FROM {NOTA} ORDER BY order", f'SELECT "order" FROM {NOTA} ORDER BY "order"'),
    ("SELECT nome AS 'Nome completo' FROM clientes", 'SELECT nome AS "Nome completo" FROM clientes'),
    (
        'WITH "Top" AS (SELECT 1 AS "N") SELECT n FROM top',
        'WITH "Top" AS (SELECT 1 AS "N") SELECT "N" FROM "Top"',
    ),
    (
        'SELECT id AS "Código" FROM itens ORDER BY codigo',
        'SELECT id AS "Código" FROM itens ORDER BY "Código"',
    ),
    ("SELECT clientes.nome FROM clientes c", "SELECT c.nome FROM clientes c"),
    (f"SELECT p.cidade {JOINED} ORDER BY p.cidade", f"SELECT c.cidade {JOINED} ORDER BY c.cidade"),
    (
        "SELECT id FROM itens a JOIN itens b ON a.id = b.id",
        "SELECT a.id FROM itens a JOIN itens b ON a.id = b.id",
    ),
    (
        'SELECT 1 FROM clientes WHERE nome IN ("Bruno D\'Ávila", "x")',
        "SELECT 1 FROM clientes WHERE nome IN ('Bruno D''Ávila', 'x')",
    ),
    (
        'SELECT 1 FROM clientes WHERE nome LIKE "ana%" AND nome <> ""',
        "SELECT 1 FROM clientes WHERE nome ILIKE 'ana%' AND nome <> ''",
    ),
    (
        'SELECT CASE situacao WHEN "pago" THEN 1 END FROM pedidos',
        "SELECT CASE situacao WHEN 'pago' THEN 1 END FROM pedidos",
    ),
    ('SELECT 1 FROM clientes WHERE nome = "Cidade"', "SELECT 1 FROM clientes WHERE nome = cidade"),
    (
        f'SELECT 1 FROM clientes WHERE nome <> "{"x" * 80}"',
        f"SELECT 1 FROM clientes WHERE nome <> '{'x' * 80}'",
    ),
    (
        "SELECT frete + 1 AS f FROM pedidos ORDER BY f * 2",
        "SELECT frete + 1 AS f FROM pedidos ORDER BY (frete + 1) * 2",
    ),
    (
        "SELECT (frete + 1) * 2 AS f FROM pedidos WHERE f > 1",
        "SELECT (frete + 1) * 2 AS f FROM pedidos WHERE ((frete + 1) * 2) > 1",
    ),
    (f"SELECT c.nome {JOINED} GROUP BY p.id", f"SELECT c.nome {JOINED} GROUP BY p.id, c.nome"),
    ("SELECT estado FROM clientes GROUP BY cidade", "SELECT estado FROM clientes GROUP BY cidade, estado"),
    (
        "SELECT round(nota / 3, 1) FROM pedidos GROUP BY round(nota / 3, 1)",
        "SELECT round((nota / 3)::numeric, 1) FROM pedidos GROUP BY round((nota / 3)::numeric, 1)",
    ),
    ("SELECT sum(nota > 4) FROM pedidos", "SELECT sum((nota > 4)::int) FROM pedidos"),
    ("SELECT 1 FROM clientes WHERE deleted = 0", "SELECT 1 FROM clientes WHERE deleted = false"),
    ("SELECT 1 FROM eventos WHERE dia LIKE '2026%'", "SELECT 1 FROM eventos WHERE dia::text LIKE '2026%'"),
    ('SELECT 1 FROM itens WHERE produto="café"', "SELECT 1 FROM itens WHERE produto='Café'"),
    (f"SELECT id {JOINED} GROUP BY c.id", f"SELECT c.id {JOINED} GROUP BY c.id"),
    (
        "SELECT max(count(*)) FROM itens GROUP BY produto",
        "SELECT DISTINCT max(count(*)) OVER () FROM itens GROUP BY produto",
    ),
    (
        "SELECT 1 FROM pedidos WHERE cliente_id = (SELECT id FROM clientes WHERE estado = 'SP')",
        "SELECT 1 FROM pedidos WHERE cliente_id IN (SELECT id FROM clientes WHERE estado = 'SP')",
    ),
    ("SELECT 1 FROM pedidos WHERE situacao IN ('Pago')", "SELECT 1 FROM pedidos WHERE situacao IN ('pago')"),
    (
        "SELECT id, a.produto FROM itens a JOIN itens b ON a.id = b.id GROUP BY id, a.produto",
        "SELECT a.id, a.produto FROM itens a JOIN itens b ON a.id = b.id GROUP BY a.id, a.produto",
    ),
    ("SELECT upper(situacao) FROM pedidos", "SELECT upper(situacao::text) FROM pedidos"),
    ("SELECT nome + ' de ' + cidade FROM clientes", "SELECT nome || ' de ' || cidade FROM clientes"),
    ("SELECT 1.0 / (quantidade - 1) FROM itens", "SELECT 1.0 / (NULLIF(quantidade - 1, 0)) FROM itens"),
]

GUESSES = [
    ('SELECT nome FROM clientes ORDER BY "telefone"', "undefined_column"),
    ("SELECT nome FROM clientes WHERE \"telefone\" = '1'", "undefined_column"),
    ('SELECT nome FROM clientes WHERE "telefone" = nome', "undefined_column"),
    ('SELECT nome FROM clientes WHERE "telefone" = "celular"', "undefined_column"),
    ('SELECT 1 FROM pedidos p JOIN clientes c ON c.id = "comprador_id"', "undefined_column"),
    ("SELECT nome FROM clientes WHERE cidade = Santos", "undefined_column"),
    (f"SELECT desconto FROM {NOTA}", "undefined_column"),
    ("SELECT 1 FROM pedidos p JOIN itens i ON p.pedido_id = i.pedido_id", "undefined_column"),
    (f"SELECT c.nome, p.nome {JOINED}", "undefined_column"),
    (f"SELECT p.cliente {JOINED}", "undefined_column"),
    ("SELECT pedidos.id FROM clientes", "undefined_table"),
    ("SELECT * FROM rh.clientes", "undefined_table"),
    (f"SELECT id {JOINED}", "invalid_query"),
    ("SELECT sum(total) AS total FROM pedidos", "undefined_column"),
    ("SELECT count(*) AS n FROM pedidos WHERE n > 1", "undefined_column"),
    ("SELECT nome, count(*) FROM clientes", "invalid_query"),
    ("SELECT 1 FROM clientes WHERE nome = 1", "undefined_function"),
    ("SELECT avg(1.0 / (quantidade - 1)) FROM itens", "invalid_value"),
    ("SELECT nome FROM clientes WHERE id = [id]", "syntax"),
    ("SELECT nome FROM cliente", "undefined_table"),
    ("SELECT cliente_id, max(frete) FROM pedidos", "invalid_query"),
    (
        "SELECT 1 FROM itens WHERE pedido_id = (SELECT id FROM pedidos WHERE id > 0 ORDER BY frete)",
        "invalid_query",
    ),
    ("SELECT 1 / 0", "invalid_value"),
]

TEXT_COLUMNS = """
CREATE TABLE t (codigo text, valor text, milhar text, iso text, br text);
INSERT INTO t VALUES ('7', '9', '1.500', '2026-04-03', '03/04/2026'),
    ('A7', '10.5', '2', '2025-01-02 10:00', NULL);
"""


@pytest.mark.parametrize(("written", "repaired"), REPAIRS)
def test_only_the_mistake_changes(awkward, written, repaired):
    assert awkward.run(written, OWNER).sql == repaired


@pytest.mark.parametrize(("sql", "kind"), GUESSES)
def test_a_guess_is_no_repair(awkward, sql, kind):
    with pytest.raises(ToolError) as failure:
        awkward.run(sql, OWNER)
    assert failure.value.kind == kind


def test_text_is_converted_only_where_the_stored_values_have_one_reading(new_database, open_source):
    source = open_source(new_database(TEXT_COLUMNS))
    assert source.run("SELECT valor FROM t WHERE codigo = 7", OWNER).rows == [["9"]]
    assert source.run("SELECT sum(valor) FROM t WHERE valor > 9", OWNER).rows == [["10.5"]]
    assert source.run("SELECT max(MONTH(iso)) FROM t", OWNER).rows == [[4]]
    for sql in ("SELECT sum(milhar) FROM t", "SELECT MONTH(br) FROM t", "SELECT max(valor) > 9 FROM t"):
        with pytest.raises(ToolError):
            source.run(sql, OWNER)


def test_a_name_that_two_things_could_have_is_left_alone(new_database, open_source):
    source = open_source(
        new_database("""
        CREATE SCHEMA a; CREATE SCHEMA b; CREATE TABLE a.t (n int); CREATE TABLE b.t (n int);
        CREATE TABLE u ("Pais" text, "País" text);
        """)
    )
    for sql in ("SELECT n FROM t", "SELECT pais FROM u"):
        with pytest.raises(ToolError):
            source.run(sql, OWNER)


def test_a_column_stays_on_its_alias_when_its_table_is_referred_to_twice(new_database, open_source):
    source = open_source(
        new_database("""
        CREATE TABLE cidade (id int PRIMARY KEY, nome text);
        CREATE TABLE viagem (origem int REFERENCES cidade, destino int REFERENCES cidade);
        """)
    )
    with pytest.raises(ToolError):
        source.run("SELECT v.nome FROM viagem v JOIN cidade c ON c.id = v.origem", OWNER)
