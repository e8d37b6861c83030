"""Each check, beside the nearest queries that are right."""

import pytest

from prosa.core.caller import OWNER

ITEMS = "FROM pedidos p JOIN itens i ON i.pedido_id = p.id"
ORDERS = "FROM clientes c JOIN pedidos p ON p.cliente_id = c.id"
ALL_CUSTOMERS = "FROM clientes c LEFT JOIN pedidos p ON p.cliente_id = c.id"
PER_CUSTOMER = "(SELECT cliente_id, sum(frete) AS frete FROM pedidos GROUP BY 1) t"

WRONG = {
    "inflated_by_join": [
        f"SELECT p.situacao, avg(p.frete) {ITEMS} GROUP BY ROLLUP (1)",
        f"SELECT count(c.id) {ORDERS}",
        f"SELECT sum(CASE WHEN i.preco > 1 THEN p.frete ELSE 0 END) {ITEMS}",
        "SELECT sum(frete) FROM pedidos p, itens i WHERE p.id = i.pedido_id",
        "SELECT sum(frete) FROM pedidos_pagos p JOIN itens i ON p.id = i.pedido_id",
        f"SELECT sum(t.frete) FROM {PER_CUSTOMER} JOIN pedidos USING (cliente_id)",
        f"WITH a AS (SELECT p.* {ITEMS}), b AS (SELECT frete * 2 AS f FROM a) SELECT sum(f) FROM b",
        f"SELECT nome FROM clientes WHERE id < (SELECT sum(p.frete) {ITEMS})",
        f"SELECT (SELECT sum(p.frete) {ITEMS} WHERE p.cliente_id = c.id) FROM clientes c",
        f"SELECT sum(x) FROM (SELECT sum(p.frete) AS x {ITEMS} UNION ALL SELECT 1) u",
        f"SELECT sum(i.quantidade * i.preco + p.frete) {ITEMS}",
        f"SELECT sum(p.frete) OVER (PARTITION BY p.situacao) {ITEMS}",
        "SELECT sum(frete) FROM (SELECT frete, id + 0 AS n FROM pedidos) p JOIN itens ON pedido_id = n",
    ],
    "repeated_rows": [f"SELECT c.nome {ORDERS}"],
    "empty_counted_as_one": [f"SELECT c.nome, count(*) {ALL_CUSTOMERS} GROUP BY c.nome"],
    "count_always_one": ["SELECT id FROM pedidos GROUP BY id ORDER BY count(*) DESC LIMIT 1"],
    "value_spelling": [
        "SELECT * FROM clientes WHERE cidade IN ('Goiânia', 'florianopolis')",
        "SELECT * FROM clientes WHERE cidade <> 'Sao Paulo'",
        "SELECT * FROM clientes WHERE cidade ILIKE '%sao%'",
        "SELECT * FROM clientes WHERE lower(cidade) = 'sao paulo'",
        "SELECT * FROM clientes WHERE cidade = 'São Paolo'",
        "SELECT * FROM clientes WHERE nome = 'Ana'",
        "SELECT * FROM clientes WHERE estado = 'sp'",
        "SELECT * FROM clientes WHERE estado = 'Santa Catarina'",
        "SELECT count(*), count(*) FILTER (WHERE produto = 'cafe') FROM itens",
        "WITH c AS (SELECT cidade AS lugar FROM clientes) SELECT * FROM c WHERE 'GOIANIA' = lugar",
        "SELECT * FROM clientes WHERE lower(cidade) = lower('Sao Paulo')",
        "SELECT * FROM clientes WHERE cidade = ANY (ARRAY['Goiania', 'São Paulo'])",
        "SELECT * FROM clientes WHERE coalesce(cidade::text, '') <> 'Goiania'",
        "SELECT CASE produto WHEN 'cafe' THEN 1 END FROM itens",
    ],
    "value_elsewhere": ["SELECT * FROM clientes WHERE nome = 'Goiânia'"],
    "last_day_cut": [
        "SELECT id FROM pedidos WHERE criado_em <= DATE '2026-01-31'",
        "SELECT id FROM pedidos WHERE criado_em = '2026-01-31'",
        "SELECT id FROM pedidos WHERE criado_em <= date_trunc('month', DATE '2026-02-10') - INTERVAL '1 day'",
        "SELECT count(*) FILTER (WHERE '2026-01-31' >= t) FROM (SELECT criado_em AS t FROM pedidos) p",
        "SELECT id FROM pedidos WHERE criado_em >= '2026-01-01' AND criado_em < '2026-01-31'",
        "SELECT id FROM pedidos WHERE criado_em NOT BETWEEN '20260101' AND '2026-01-31 00:00:00'",
        "SELECT id FROM pedidos WHERE (criado_em AT TIME ZONE 'UTC')::timestamptz <= '2026-01-31'",
        "WITH p AS (SELECT DATE '2026-01-31' AS fim) SELECT id FROM pedidos, p WHERE criado_em <= fim",
    ],
    "ambiguous_date": ["SELECT id FROM eventos WHERE dia >= '03/04/2026'", "SELECT DATE '3/4/2026'"],
    "impossible_filter": [
        "SELECT id FROM pedidos WHERE nota = NULL",
        "SELECT pedido_id FROM itens WHERE produto = 'Café' AND produto = 'Açúcar'",
        "SELECT id FROM itens WHERE preco < 10 AND preco > 20",
    ],
    "integer_division": [
        "SELECT sum(quantidade) / count(DISTINCT produto) / 3 FROM itens",
        "SELECT 100 * sum(CASE WHEN preco > 20 THEN 0 WHEN id > 2 THEN 1 END) / count(*) FROM itens",
        "SELECT avg(quantidade / 2) FROM itens",
        "SELECT produto FROM itens GROUP BY 1 HAVING sum(quantidade) / count(*) > 2",
        "WITH n AS (SELECT count(*) AS a FROM itens) SELECT a / (SELECT count(*) FROM pedidos) FROM n",
    ],
    "null_ranked_first": [
        "SELECT * FROM pedidos ORDER BY nota DESC LIMIT 2",
        f"SELECT c.nome, sum(p.frete) AS total {ALL_CUSTOMERS} GROUP BY 1 ORDER BY total DESC LIMIT 1",
        "SELECT id FROM (SELECT id, rank() OVER (ORDER BY nota DESC) AS n FROM pedidos) r WHERE n = 1",
        "SELECT DISTINCT ON (estado) nome FROM clientes ORDER BY estado, updated_at DESC",
        "WITH melhor AS (SELECT id FROM pedidos ORDER BY nota DESC LIMIT 1) SELECT * FROM melhor",
        "SELECT rank() OVER w FROM pedidos WINDOW w AS (ORDER BY nota DESC)",
        "SELECT (array_agg(id ORDER BY nota DESC))[1] FROM pedidos",
        "SELECT nota FROM pedidos UNION ALL SELECT 1 ORDER BY 1 DESC LIMIT 1",
        "SELECT (SELECT id FROM pedidos WHERE cliente_id = c.id ORDER BY nota DESC LIMIT 1) FROM clientes c",
    ],
    "not_in_null": [
        "SELECT id FROM itens WHERE id NOT IN (1, NULL)",
        "WITH n AS (SELECT nota FROM pedidos) SELECT id FROM itens WHERE id <> ALL (SELECT nota FROM n)",
        "SELECT id FROM clientes c WHERE 1 NOT IN (SELECT nota FROM pedidos WHERE cliente_id = c.id)",
    ],
    "unrelated_join": [
        "SELECT c.nome, i.id FROM clientes c JOIN itens i ON i.pedido_id = c.id",
        "SELECT nome, frete FROM clientes JOIN pedidos USING (id)",
        "SELECT nome FROM clientes WHERE id IN (SELECT pedido_id FROM itens)",
        "SELECT 1 FROM clientes c JOIN itens i ON i.produto = c.cidade",
        "SELECT 1 FROM clientes c WHERE EXISTS (SELECT FROM itens i WHERE i.pedido_id = c.id)",
        "SELECT 1 FROM clientes c JOIN pedidos p ON p.id::text = c.id::text",
    ],
    "missing_join": [
        "SELECT nome, frete FROM clientes, pedidos",
        "SELECT nome FROM clientes WHERE nome IN (SELECT nome FROM pedidos)",
    ],
}

RIGHT = [
    f"SELECT count(*), count(i.id), max(p.frete), sum(i.quantidade * p.frete) {ITEMS}",
    f"SELECT p.id, count(p.id) {ITEMS} GROUP BY p.id",
    f"SELECT sum(p.frete) {ITEMS} WHERE i.produto = 'Café'",
    f"SELECT i.produto, sum(p.frete) {ITEMS} GROUP BY 1",
    f"SELECT sum(p.frete) FILTER (WHERE i.produto = 'Café') {ITEMS}",
    f"SELECT sum(CASE WHEN p.situacao = 'pago' THEN 1 ELSE 0 END) {ITEMS}",
    f"SELECT sum(frete) FROM (SELECT DISTINCT p.id, p.frete {ITEMS}) d",
    f"SELECT produto, sum(frete) FROM (SELECT i.produto, p.frete {ITEMS}) j GROUP BY 1",
    f"SELECT sum(t.frete) FROM {PER_CUSTOMER} JOIN clientes c ON c.id = t.cliente_id",
    'SELECT sum(frete) FROM pedidos p JOIN "Financeiro"."NotaFiscal" n ON n."PedidoId" = p.id',
    f"SELECT c.nome, p.situacao {ORDERS}",
    f"SELECT c.nome, count(p.id) {ALL_CUSTOMERS} GROUP BY 1",
    f"SELECT c.nome, count(*) {ORDERS} GROUP BY c.id ORDER BY 2 DESC LIMIT 1",
    "SELECT * FROM clientes WHERE cidade = 'Goiânia' AND id = 1",
    "SELECT * FROM clientes WHERE estado = 'RJ' OR cidade ILIKE 'SÃO%'",
    "SELECT id FROM pedidos WHERE criado_em::date BETWEEN '2026-01-01' AND '2026-01-31'",
    "SELECT id FROM pedidos WHERE criado_em BETWEEN '2026-02-01' AND '2026-02-28'",
    "SELECT id FROM clientes WHERE updated_at BETWEEN '2026-02-01' AND '2026-03-01'",
    "SELECT c.nome, count(*) FROM pedidos p LEFT JOIN clientes c ON c.id = p.cliente_id GROUP BY 1",
    "SELECT '03/04/2026' FROM eventos WHERE dia >= to_date('03/04/2026', 'DD/MM/YYYY')",
    "SELECT id FROM eventos WHERE dia BETWEEN '2026-01-01' AND '2026-06-01'",
    "SELECT sum(quantidade) / count(*), 100.0 * count(*) / 7, sum(preco) / 7 FROM itens",
    "SELECT id / 4 * 4, floor(id / 4), quantidade / 3, quantidade % 3 FROM itens",
    "SELECT quantidade / 3, count(*) FROM itens GROUP BY 1",
    "SELECT id FROM pedidos ORDER BY nota DESC NULLS LAST LIMIT 1",
    "SELECT id FROM pedidos WHERE situacao = 'pago' ORDER BY nota DESC LIMIT 1",
    "SELECT id FROM pedidos ORDER BY frete DESC, nota DESC LIMIT 1",
    "SELECT id FROM itens WHERE id + 0 NOT IN (SELECT nota FROM pedidos WHERE nota IS NOT NULL)",
    'SELECT 1 FROM itens i JOIN "Financeiro"."NotaFiscal" n ON n."PedidoId" = i.pedido_id',
    "SELECT a.id, b.id FROM pedidos a JOIN pedidos b ON a.cliente_id = b.cliente_id AND a.id < b.id",
    "SELECT nome, frete FROM clientes CROSS JOIN pedidos",
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i) FROM n",
    "WITH pedidos AS (SELECT 1.0 AS nota) SELECT nota / 2 FROM pedidos ORDER BY nota DESC LIMIT 1",
    "SELECT e, count(*) FROM clientes, unnest(etiquetas) e GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
    "SELECT 1 AS n UNION SELECT 2 ORDER BY n DESC LIMIT 1",
    f"SELECT p.id, avg(p.frete) {ITEMS} GROUP BY p.id",
    f"SELECT c.nome, count(c.id) {ORDERS} GROUP BY c.nome",
    "SELECT sum(n) FROM (SELECT 1 AS n, cliente_id FROM pedidos) p JOIN clientes c ON c.id + 0 = cliente_id",
    f"SELECT c.estado, p.situacao {ORDERS} JOIN itens i ON i.pedido_id = p.id",
    f"SELECT c.nome, count(*), count(p.id) {ALL_CUSTOMERS} GROUP BY 1",
    f"SELECT c.nome {ALL_CUSTOMERS} GROUP BY 1 HAVING count(*) > 1",
    f"SELECT c.nome {ALL_CUSTOMERS} GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
    "SELECT * FROM clientes WHERE cidade IN ('São Paulo', 'Sao Paulo')",
    "SELECT * FROM clientes WHERE cidade ILIKE '%são%' OR cidade ILIKE '%sao%'",
    "SELECT * FROM clientes WHERE nome = 'Goiânia' OR cidade = 'Goiânia'",
    "SELECT (id - 1) / 3 + 1, (current_date - DATE '2000-01-02') / 365, id / 6 AS caixas_cheias FROM itens",
    "SELECT id / 4, mod(id, 4), quantidade / 7, quantidade - quantidade / 7 * 7 FROM itens",
    "WITH f AS (SELECT id / 4 AS grupo FROM itens) SELECT grupo, count(*) FROM f GROUP BY 1",
    "SELECT id FROM itens ORDER BY id OFFSET (SELECT count(*) / 4 FROM itens) LIMIT 1",
    "SELECT id FROM pedidos WHERE criado_em >= '2026-01-30' AND criado_em < '2026-01-31'",
    "SELECT (SELECT id FROM pedidos WHERE cliente_id = c.id AND situacao = 'pago' "
    "ORDER BY nota DESC LIMIT 1) FROM clientes c",
    "VALUES (1), (2) ORDER BY 1 DESC LIMIT 1",
]


@pytest.fixture(autouse=True)
def no_check_breaks(awkward, caplog):
    awkward.knowledge(OWNER).values.wait(30)
    yield
    assert not caplog.get_records("call")


@pytest.mark.parametrize(("kind", "sql"), [(kind, sql) for kind, queries in WRONG.items() for sql in queries])
def test_a_wrong_number_is_flagged(awkward, kind, sql):
    assert [warning.kind for warning in awkward.run(sql, OWNER).warnings] == [kind]


@pytest.mark.parametrize("sql", RIGHT)
def test_a_right_number_is_not(awkward, sql):
    assert awkward.run(sql, OWNER).warnings == []


def test_numbers_kept_as_text_are_flagged_when_ranked_and_codes_are_not(new_database, open_source):
    source = open_source(
        new_database("CREATE TABLE t (n text, cep text); INSERT INTO t VALUES ('9', '0131'), ('10', '9')")
    )
    for sql in ("SELECT max(n) FROM t", "SELECT n FROM t ORDER BY n DESC LIMIT 1"):
        assert [warning.kind for warning in source.run(sql, OWNER).warnings] == ["numbers_as_text"]
    assert source.run("SELECT max(cep) FROM t", OWNER).warnings == []


def test_copies_that_lie_further_apart_than_a_sample_reaches_are_found(
    new_database, open_source, monkeypatch
):
    monkeypatch.setattr("prosa.sql.checks.copies.SAMPLE_ROWS", 10)
    source = open_source(
        new_database("""
        CREATE TABLE p AS SELECT n AS id, 1 AS total FROM generate_series(0, 99) n;
        ALTER TABLE p ADD PRIMARY KEY (id);
        CREATE TABLE i AS SELECT n % 100 AS p_id FROM generate_series(0, 299) n; ANALYZE;
        """)
    )
    [warning] = source.run("SELECT sum(total) FROM p JOIN i ON i.p_id = p.id", OWNER).warnings
    assert warning.kind == "inflated_by_join"


def test_a_second_spelling_in_the_data_is_flagged_until_the_query_takes_both(new_database, open_source):
    source = open_source(
        new_database("CREATE TABLE t (cidade text); INSERT INTO t VALUES ('Belém'), ('BELEM')")
    )
    source.knowledge(OWNER).values.wait(30)
    [warning] = source.run("SELECT count(*) FROM t WHERE cidade = 'Belém'", OWNER).warnings
    assert "BELEM" in warning.message
    assert source.run("SELECT count(*) FROM t WHERE cidade IN ('Belém', 'BELEM')", OWNER).warnings == []


@pytest.mark.parametrize(
    ("condition", "is_flagged"),
    [
        ("ativo = 'Y'", True),
        ("ativo = 'Sim'", True),
        ("cpf = '12345678909'", True),
        ("cpf = '12345678900'", False),
        ("sangue = 'A-'", False),
    ],
)
def test_a_code_in_another_form_is_flagged_and_another_code_is_not(
    new_database, open_source, condition, is_flagged
):
    source = open_source(
        new_database("""
        CREATE TABLE t (ativo char(1), cpf text, sangue text);
        INSERT INTO t VALUES ('S', '123.456.789-09', 'A+'), ('N', NULL, 'O-');
        """)
    )
    assert bool(source.run(f"SELECT * FROM t WHERE {condition}", OWNER).warnings) == is_flagged
