import pytest

from prosa.catalog.model import ForeignKey, Metric, VerifiedQuestion
from prosa.core.caller import OWNER, Caller
from prosa.core.errors import ErrorKind, SetupError, ToolError
from tests.support.postgres import create_database, create_role

SHOP = """
CREATE TABLE clientes (id int PRIMARY KEY, nome text, renda int);
CREATE TABLE pedidos (id int PRIMARY KEY, comprador int, cliente_id int, status text, total int, "no" int);
COMMENT ON COLUMN pedidos.total IS 'Com frete';
INSERT INTO pedidos (id, status) VALUES (1, 'pago');
CREATE TABLE salarios (id int PRIMARY KEY, cargo text, valor_bruto int);
INSERT INTO salarios VALUES (1, 'Diretoria', 9);
CREATE TABLE bonus (salario_id int REFERENCES salarios);
CREATE TABLE eventos (dia date) PARTITION BY RANGE (dia);
CREATE TABLE eventos_2026 PARTITION OF eventos DEFAULT;
CREATE SCHEMA rh;
CREATE TABLE rh."Férias: #1" ("2024" int, "on" text);
CREATE FUNCTION sorteio() RETURNS int LANGUAGE sql AS 'SELECT 4';
"""
PEDIDOS, CLIENTES, SALARIOS = (("public", name) for name in ("pedidos", "clientes", "salarios"))


@pytest.fixture(scope="module")
def url(server):
    return create_database(server, SHOP)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "schema_loja.yaml"


@pytest.fixture
def source(url, path, open_source):
    return open_source(f"loja={url}", prosa_notes=path.parent)


@pytest.fixture
def noted(source, path):
    def write(text, caller=OWNER):
        path.write_text(text, encoding="utf-8")
        return source.knowledge(caller)

    return write


def test_the_minimal_form_gives_descriptions_keys_and_labels(noted):
    knowledge = noted("""
database: loja
description: Loja virtual
tables:
  pedidos:
    description: Um pedido por linha
    columns:
      comprador: integer (FK -> clientes.id)
      status: text (pago|enviado|cancelado)
      total: Em centavos
""")
    table = knowledge.catalog.tables[PEDIDOS]
    assert knowledge.problems == ()
    assert (knowledge.catalog.description, table.comment) == ("Loja virtual", "Um pedido por linha")
    assert table.foreign_keys == (ForeignKey(PEDIDOS, ("comprador",), CLIENTES, ("id",), "notes"),)
    comments = [table.columns[name].comment for name in ("comprador", "status", "total")]
    assert comments == ["", "pago|enviado|cancelado", "Em centavos. Com frete"]
    assert knowledge.values.wait(30)
    assert [found.column for found in knowledge.values.exact("enviado")] == ["status"]


def test_every_extension_reaches_the_catalog(noted, source):
    knowledge = noted("""
tables:
  Pedidos: {synonyms: [venda, compra], columns: {TOTAL: {synonyms: "valor, preço"}}}
metrics:
  receita: {table: pedidos, sql: sum(total), where: status = 'pago', synonyms: [faturamento]}
rules:
  - Ativo: comprou neste ano
joins:
  - clientes.id = pedidos.comprador
allowed_functions: [sorteio]
verified:
  - {question: "Quantos?", sql: SELECT count(*) FROM pedidos}
""")
    catalog = knowledge.catalog
    assert knowledge.problems == ()
    assert catalog.tables[PEDIDOS].synonyms == ("venda", "compra")
    assert catalog.tables[PEDIDOS].columns["total"].synonyms == ("valor", "preço")
    assert catalog.metrics == (
        Metric("receita", PEDIDOS, "sum(total)", "status = 'pago'", "", ("faturamento",)),
    )
    assert catalog.rules == ("Ativo: comprou neste ano",)
    assert ForeignKey(PEDIDOS, ("comprador",), CLIENTES, ("id",), "notes") in knowledge.joins.keys_of(PEDIDOS)
    assert catalog.verified == (VerifiedQuestion("Quantos?", "SELECT count(*) FROM pedidos"),)
    assert source.run("SELECT sorteio()", OWNER).rows == [[4]]


def test_words_that_yaml_would_take_for_other_types_stay_text(noted):
    catalog = noted("""
tables:
  pedidos: {columns: {no: off}}
  "rh.Férias: #1": {synonyms: [no, 010, 1.10], columns: {2024: 2024-01-31, on: yes}}
""").catalog
    holidays = catalog.tables["rh", "Férias: #1"]
    assert catalog.tables[PEDIDOS].columns["no"].comment == "off"
    assert holidays.synonyms == ("no", "010", "1.10")
    assert [column.comment for column in holidays.columns.values()] == ["2024-01-31", "yes"]


def test_each_name_that_the_database_lacks_is_reported_with_its_line(noted, path):
    knowledge = noted("""\
tables:
  pedido: Singular
  pedidos:
    description: Vale
    columns:
      totl: Errado
      comprador: integer (FK -> clientes.codigo)
metrics:
  lucro: {table: pedidos, sql: sum(margem)}
joins: [pedidos.comprador -> pessoas.id]
allowed_functions: [cambio]
verified:
  - {question: a, sql: SELECT * FROM vendas}
  - {question: b, sql: SELEC 1}
""")
    by_line = {
        int(problem.removeprefix(f"{path}:").partition(":")[0]): problem for problem in knowledge.problems
    }
    expected = {
        2: '"pedidos"?',
        6: "totl",
        7: "codigo",
        9: "margem",
        10: "pessoas",
        11: "cambio",
        13: "vendas",
        14: "SELEC",
    }
    assert by_line.keys() == expected.keys()
    assert all(word in by_line[line] for line, word in expected.items())
    assert knowledge.catalog.tables[PEDIDOS].comment == "Vale"
    assert knowledge.catalog.metrics == knowledge.catalog.verified == ()


def test_a_hidden_table_is_gone_from_queries_keys_values_and_notes(noted, source):
    knowledge = noted("""
hidden: [salarios, eventos, rh.*]
tables: {salarios: Folha}
rules: [Some salarios por cargo., Valores em reais.]
""")
    assert {name for _, name in knowledge.catalog.tables} == {"clientes", "pedidos", "bonus"}
    assert knowledge.joins.keys_of(("public", "bonus")) == []
    assert knowledge.values.search("diretoria", 5) == []
    assert knowledge.catalog.rules == ("Valores em reais.",)
    for table in ("salarios", "public.salarios", "eventos_2026"):
        with pytest.raises(ToolError) as refusal:
            source.run(f"SELECT * FROM {table}", OWNER)
        assert refusal.value.kind is ErrorKind.UNDEFINED_TABLE


@pytest.mark.parametrize(
    "text",
    [
        "hidden: salarios",
        "hidden: [SALÁRIOS]",
        "hidden: [salario]",
        "hidden: [pubic.salarios]",
        "hidden: [bonus salarios]",
        "hidden: [public]",
        "hidden: ['sal*']",
        "tables: {salarios: {hidden: true}}",
    ],
)
def test_a_table_is_hidden_however_its_name_is_written_or_misspelt(noted, text):
    assert SALARIOS not in noted(text).catalog.tables


@pytest.mark.parametrize("text", ["hiden: [salarios]", "hidden: [salarios", "hidden: [clientes.renda]"])
def test_a_broken_edit_stops_every_query_until_it_is_mended(noted, source, text):
    noted("hidden: [salarios]")
    with pytest.raises(SetupError):
        noted(text)
    with pytest.raises(SetupError):
        source.run("SELECT * FROM salarios", OWNER)
    assert SALARIOS in noted("hidden: []").catalog.tables


def test_a_file_emptied_or_removed_keeps_its_tables_hidden(noted, source, path):
    noted("hidden: [salarios]")
    assert SALARIOS not in noted("").catalog.tables
    path.unlink()
    assert SALARIOS not in source.knowledge(OWNER).catalog.tables


def test_a_hidden_table_takes_its_parents_and_children_but_not_its_siblings(new_database, open_source, path):
    script = """
        CREATE TABLE base(); CREATE TABLE folha() INHERITS (base); CREATE TABLE cargos() INHERITS (base);
        CREATE TABLE bloco_1() INHERITS (folha);
    """
    path.write_text("hidden: [folha]")
    source = open_source(f"loja={new_database(script)}", prosa_notes=path.parent)
    assert list(source.knowledge(OWNER).catalog.tables) == [("public", "cargos")]


def test_an_edit_applies_to_the_very_next_query(noted, source, path):
    assert noted("description: a") is source.knowledge(OWNER)
    path.write_text("hidden: [salarios]")
    with pytest.raises(ToolError):
        source.run("SELECT * FROM salarios", OWNER)


def test_a_role_gets_no_note_about_what_it_cannot_read(server, new_database, open_source, path):
    role = create_role(server)
    grants = f"GRANT SELECT ON pedidos TO {role}; GRANT SELECT (id, nome) ON clientes TO {role};"
    path.write_text(
        """
tables:
  pedidos: {description: Compare com salarios, columns: {comprador: integer (FK -> salarios.id)}}
metrics:
  folha: {table: salarios, sql: sum(valor_bruto)}
  poder: {table: clientes, sql: avg(renda)}
  receita: {table: pedidos, sql: sum(total)}
rules: [Os salários são mensais., Rico tem renda alta., Use valor_bruto., Valores em reais.]
verified:
  - {question: a, sql: SELECT * FROM salarios}
  - {question: b, sql: SELECT r FROM (SELECT renda AS r FROM clientes) AS c}
  - {question: c, sql: SELECT nome FROM clientes}
""",
        encoding="utf-8",
    )
    source = open_source(f"loja={new_database(SHOP + grants)}", prosa_notes=path.parent)
    assert len(source.knowledge(OWNER).catalog.rules) == 4
    knowledge = source.knowledge(Caller("ana", role))
    catalog, table = knowledge.catalog, knowledge.catalog.tables[PEDIDOS]
    assert [metric.name for metric in catalog.metrics] == ["receita"]
    assert catalog.rules == ("Valores em reais.",)
    assert [verified.question for verified in catalog.verified] == ["c"]
    assert "salarios" not in repr([table, knowledge.problems])
