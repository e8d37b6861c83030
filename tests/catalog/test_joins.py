import pytest

from prosa.core.caller import OWNER, Caller
from tests.support.postgres import create_role, run_sql
from tests.support.waiting import wait_until


def joins_of(source, caller=OWNER):
    knowledge = source.knowledge(caller)
    assert knowledge.joins.wait(30)
    return knowledge.joins


def spell(key):
    return f"{key.table[1]}.{key.columns[0]} -> {key.target[1]}.{key.target_columns[0]}"


def inferred(source, caller=OWNER):
    joins = joins_of(source, caller)
    keys = (key for table in source.knowledge(caller).catalog.tables for key in joins.keys_of(table))
    return {spell(key) for key in keys if key.origin == "inferred"}


def pair(parent, key, column, values="n % 20 + 1", schema="public", primary="PRIMARY KEY"):
    return f"""
        CREATE SCHEMA IF NOT EXISTS {schema};
        CREATE TABLE {schema}."{parent}" ("{key}" int {primary});
        INSERT INTO {schema}."{parent}" SELECT generate_series(1, 100);
        CREATE TABLE {schema}.fatos AS SELECT {values} AS "{column}" FROM generate_series(1, 60) n;
    """


def test_keys_are_inferred_under_the_usual_naming_habits(new_database, open_source):
    habits = [
        ("clientes", "id", "cliente_id"),
        ("vendedores", "id", "id_vendedor"),
        ("tb_produto", "codigo", "cod_produto"),
        ("Customers", "CustomerID", "CustomerID"),
        ("suppliers", "supplierid", "supplierid"),
        ("categories", "id", "category_id"),
        ("avaliações", "id", "avaliacao_id"),
        ("itens", "id", "item_id"),
        ("notas_fiscais", "id", "nota_fiscal_id"),
        ("addresses", "id", "billing_address_id"),
        ("cidades", "id", "id_cidade_origem"),
        ("alunos", "matricula", "matricula"),
        ("artist", "id", "artist"),
    ]
    script = "".join(pair(*habit, schema=f"s{number}") for number, habit in enumerate(habits))
    script += pair("author", "aid", "aid", primary="")
    expected = {f"fatos.{column} -> {parent}.{key}" for parent, key, column in habits}
    assert inferred(open_source(new_database(script))) == expected | {"fatos.aid -> author.aid"}


def test_no_key_is_inferred_where_names_or_data_disagree(new_database, open_source):
    script = (
        pair("clientes", "id", "cliente_id", "n + 90", "a")
        + pair("fornecedores", "id", "tipo_fornecedor_id", schema="b")
        + pair("notas", "id", "nota", "n % 5 + 1", "c")
        + pair("pedidos", "id", "num_pedidos", schema="d")
        + pair("lojas", "id", "id", "n", "e")
        + pair("contas", "id", "conta_id", "n::text", "f")
        + pair("eventos", "id", "evento_id", schema="g", primary="")
        + "INSERT INTO g.eventos VALUES (1)"
    )
    assert inferred(open_source(new_database(script))) == set()


def test_a_placeholder_for_none_does_not_hide_a_key(new_database, open_source):
    source = open_source(new_database(pair("clientes", "id", "cliente_id", "greatest(n - 30, 0)")))
    assert inferred(source) == {"fatos.cliente_id -> clientes.id"}


def test_a_copied_column_is_no_second_key(new_database, open_source):
    script = """
        CREATE TABLE clientes (id int PRIMARY KEY, cpf text UNIQUE);
        CREATE TABLE pedidos (cpf text, cliente_id int);
        INSERT INTO clientes VALUES (1, '111'); INSERT INTO pedidos VALUES ('111', 1);
    """
    assert inferred(open_source(new_database(script))) == {"pedidos.cliente_id -> clientes.id"}


def test_rows_that_come_to_disagree_withdraw_the_key(new_database, open_source):
    url = new_database("CREATE TABLE clientes (id int PRIMARY KEY); CREATE TABLE pedidos (cliente_id int)")
    source = open_source(url)
    assert inferred(source) == {"pedidos.cliente_id -> clientes.id"}
    run_sql(url, "INSERT INTO pedidos VALUES (7), (8)")
    wait_until(lambda: not inferred(source))


def test_a_role_gets_no_key_to_a_table_that_it_cannot_read(server, new_database, open_source):
    role = create_role(server)
    source = open_source(
        new_database(pair("clientes", "id", "cliente_id") + f"GRANT SELECT ON fatos TO {role}")
    )
    assert inferred(source)
    assert not inferred(source, Caller("ana", role))


@pytest.fixture
def school(new_database, open_source):
    script = """
        CREATE TABLE cidades (id int PRIMARY KEY);
        CREATE TABLE alunos (id int PRIMARY KEY, mora int REFERENCES cidades, tutor int REFERENCES alunos);
        CREATE TABLE cursos (id int PRIMARY KEY, sede int REFERENCES cidades);
        CREATE TABLE matriculas (aluno_id int REFERENCES alunos, curso_id int REFERENCES cursos);
        CREATE VIEW matriculas_ativas AS SELECT * FROM matriculas;
        CREATE TABLE viagens (de int REFERENCES cidades, ate int REFERENCES cidades);
        CREATE TABLE ilha (n int);
    """
    return joins_of(open_source(new_database(script)))


def public(*names):
    return [("public", name) for name in names]


def test_every_shortest_path_is_given_but_none_through_a_view(school):
    assert {tuple(map(spell, path)) for path in school.paths(*public("alunos", "cursos"))} == {
        ("alunos.mora -> cidades.id", "cursos.sede -> cidades.id"),
        ("matriculas.aluno_id -> alunos.id", "matriculas.curso_id -> cursos.id"),
    }
    assert len(school.paths(*public("cidades", "viagens"))) == 2
    assert school.paths(*public("alunos", "alunos")) == [()]
    assert school.paths(*public("alunos", "ilha")) == []


def test_tables_are_connected_by_their_junction_rather_than_a_common_parent(school):
    assert school.connect(public("alunos", "ilha", "cursos")) == public("matriculas")
    assert school.connect(public("alunos", "cidades")) == []


def test_keys_are_found_from_either_end(school):
    alunos, cidades = public("alunos", "cidades")
    assert school.between(alunos, cidades) == school.between(cidades, alunos) != []
    assert school.keys_of(cidades) == []
    assert len(school.keys_to(cidades)) == 4
