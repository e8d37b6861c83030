import pytest

from prosa.catalog.model import ForeignKey
from prosa.core.caller import OWNER, Caller
from prosa.core.errors import ToolError
from tests.support.postgres import create_role, is_oldest, run_sql


@pytest.fixture
def catalog_of(new_database, open_source):
    return lambda script, role=None: open_source(new_database(script)).knowledge(Caller("ana", role)).catalog


def test_every_kind_of_relation_is_listed_and_partitions_are_folded(awkward):
    tables = awkward.knowledge(OWNER).catalog.tables.values()
    assert {table.sql_name: table.kind for table in tables} == {
        '"Financeiro"."NotaFiscal"': "table",
        "clientes": "table",
        "eventos": "table",
        "itens": "table",
        "pedidos": "table",
        "pedidos_pagos": "view",
        "trilha": "table",
        "vendas_por_produto": "materialized view",
    }


def test_columns_carry_types_labels_comments_and_quoting(awkward):
    catalog = awkward.knowledge(OWNER).catalog
    orders, state = (
        catalog.resolve(None, "pedidos").columns,
        catalog.resolve(None, "clientes").columns["estado"],
    )
    assert orders["situacao"].enum_labels == ("aberto", "pago", "cancelado")
    assert (orders["frete"].type, orders["frete"].comment) == (
        "numeric(10,2)",
        "Valor do frete do pedido, em reais",
    )
    assert (state.type, state.base_type, state.kind) == ("uf", "character(2)", "text")
    invoice = catalog.resolve("Financeiro", "NotaFiscal")
    assert [column.sql_name for column in invoice.columns.values()][2:] == [
        '"Descrição"',
        '"Valor Total"',
        '"% desconto"',
        '"order"',
    ]


def test_namesakes_in_two_schemas_stay_distinct(catalog_of):
    catalog = catalog_of("CREATE SCHEMA rh; CREATE TABLE rh.pessoas(id int); CREATE TABLE pessoas(id int)")
    assert [table.sql_name for table in catalog.tables.values()] == ["pessoas", "rh.pessoas"]


def test_400_partitions_are_one_table_with_their_keys(catalog_of):
    days = "".join(
        f"CREATE TABLE ev_{n} PARTITION OF ev FOR VALUES FROM ({n}) TO ({n + 1});" for n in range(400)
    )
    catalog = catalog_of(
        "CREATE TABLE a(id int PRIMARY KEY); CREATE TABLE ev(dia int, a_id int) PARTITION BY RANGE (dia);"
        f"{days} ALTER TABLE ev_7 ADD FOREIGN KEY (a_id) REFERENCES a"
    )
    assert list(catalog.tables) == [("public", "a"), ("public", "ev")]
    assert [key.target for key in catalog.resolve(None, "ev_3").foreign_keys] == [("public", "a")]


def test_a_role_sees_the_keys_of_what_it_may_read_and_nothing_else(server, catalog_of):
    role = create_role(server)
    catalog = catalog_of(
        "CREATE TABLE a(id int PRIMARY KEY, salario int UNIQUE); CREATE TABLE segredo(id int PRIMARY KEY);"
        "CREATE TABLE b(a_id int REFERENCES a, segredo_id int REFERENCES segredo);"
        "CREATE SCHEMA fechado; CREATE TABLE fechado.c(id int);"
        f"GRANT SELECT (id) ON a TO {role}; GRANT SELECT ON b, fechado.c TO {role}",
        role,
    )
    a, b = catalog.tables.values()
    assert (list(a.columns), a.primary_key, a.unique_keys) == (["id"], ("id",), (("id",),))
    assert b.foreign_keys == (ForeignKey(b.key, ("a_id",), a.key, ("id",)),)


def test_the_side_doors_of_row_security_are_known(server, new_database, open_source):
    role = create_role(server)
    source = open_source(
        new_database(
            "CREATE TABLE vendas(ano int) PARTITION BY LIST (ano);"
            "ALTER TABLE vendas ENABLE ROW LEVEL SECURITY;"
            "CREATE TABLE vendas_2026 PARTITION OF vendas FOR VALUES IN (2026);"
            "INSERT INTO vendas VALUES (2026);"
            "CREATE TABLE mae(n int); CREATE TABLE filha() INHERITS (mae);"
            "ALTER TABLE mae ENABLE ROW LEVEL SECURITY;"
            "CREATE VIEW do_dono AS TABLE vendas; CREATE MATERIALIZED VIEW copia AS TABLE vendas;"
            "CREATE VIEW segura WITH (security_invoker) AS TABLE vendas; CREATE VIEW outra AS SELECT 1;"
            "CREATE VIEW indireta WITH (security_invoker) AS TABLE do_dono;"
            f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}"
        )
    )
    ana = Caller("ana", role)
    tables = source.knowledge(ana).catalog.tables.values()
    invokers = set() if is_oldest(server) else {"segura"}
    assert {table.name for table in tables} == {"mae", "outra", "vendas"} | invokers
    assert source.run("TABLE vendas", ana).rows == []
    assert source.run("TABLE vendas_2026", OWNER).rows == [[2026]]
    for side_door in ("vendas_2026", "filha"):
        with pytest.raises(ToolError, match="refused"):
            source.run(f"TABLE {side_door}", ana)


def test_a_schema_change_is_picked_up_and_a_data_change_reloads_nothing(new_database, open_source):
    url = new_database("CREATE TABLE a(n int)")
    source = open_source(url)
    first = source.knowledge(OWNER)
    run_sql(url, "INSERT INTO a VALUES (1); CREATE TEMP TABLE rascunho(n int PRIMARY KEY)")
    assert source.knowledge(OWNER) is first

    run_sql(url, "CREATE TABLE b AS SELECT 2 AS n")
    assert source.run("TABLE b", OWNER).rows == [[2]]
    run_sql(url, "ALTER TABLE a RENAME n TO m")
    assert list(source.knowledge(OWNER).catalog.resolve(None, "a").columns) == ["m"]
    run_sql(url, "COMMENT ON COLUMN a.m IS 'em centavos'")
    assert source.knowledge(OWNER).catalog.resolve(None, "a").columns["m"].comment == "em centavos"
