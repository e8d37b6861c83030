import hashlib

import pytest

from prosa.catalog.describe import describe, describe_several
from prosa.catalog.tokens import estimate_tokens
from prosa.core.caller import OWNER, Caller
from prosa.core.settings import Settings
from tests.support.postgres import create_database, create_role, run_sql

SHOP = """
CREATE TYPE "Estado" AS ENUM ('Pago', 'd''água');
CREATE DOMAIN cpf AS varchar(11);
CREATE TABLE clientes(id int PRIMARY KEY, documento cpf, segmento text);
CREATE TABLE "Pedido"(
    id int PRIMARY KEY, cliente int REFERENCES clientes, "order" "Estado", feito timestamptz, tags text[]
);
CREATE TABLE itens(pedido int, linha int, PRIMARY KEY (pedido, linha));
CREATE TABLE trocas(pedido int, linha int, FOREIGN KEY (pedido, linha) REFERENCES itens);
CREATE TABLE "Região"("Descrição" text, "preço médio" numeric(10,2));
CREATE MATERIALIZED VIEW receita AS SELECT 12500 AS v;
COMMENT ON COLUMN receita.v IS E'em centavos\\n{a}';
CREATE SCHEMA rh;
CREATE TABLE rh.pessoas(id int);
CREATE TABLE pessoas(id int);
INSERT INTO clientes SELECT n, n, (ARRAY['varejo', 'atacado'])[n % 2 + 1] FROM generate_series(1, 200) n;
"""
NOTES = """
description: Loja virtual
rules: [Pedidos de teste não contam.]
tables:
  clientes: {description: Um por CPF, synonyms: [fregueses, customers, freguês]}
metrics:
  base ativa: {table: clientes, sql: count(*), where: segmento IS NOT NULL}
"""
WIDE = "".join(f"medida_{number} numeric, " for number in range(1197))
HUGE = f"""
CREATE TABLE faturas(valor numeric);
CREATE TABLE painel(id int PRIMARY KEY, {WIDE} medida_de_umidade numeric, fim date);
CREATE TYPE cor AS ENUM ({", ".join(f"'tom {number}'" for number in range(3000))}, 'turquesa');
CREATE TABLE tintas(nome text, cor cor);
COMMENT ON TABLE tintas IS '{"Uma tinta por linha. " * 20_000}';
COMMENT ON COLUMN tintas.nome IS '{"名前" * 20_000}';
""" + "".join(f"CREATE TABLE apoio_{number}(id int, total numeric);" for number in range(2000))


@pytest.fixture(scope="module")
def shop_url(server):
    return create_database(server, SHOP, "described_shop")


@pytest.fixture(scope="module")
def huge_url(server):
    return create_database(server, HUGE)


@pytest.fixture
def shop(open_source, shop_url):
    return open_source(shop_url).knowledge(OWNER)


@pytest.fixture
def huge(open_source, huge_url):
    return open_source(huge_url).knowledge(OWNER)


@pytest.mark.parametrize(
    "line",
    [
        "clientes(id integer PK, documento cpf=varchar(11), segmento text)",
        '"Pedido"(id integer PK, cliente integer -> clientes.id, '
        "\"order\" \"Estado\" ['Pago','d''água'], feito timestamptz, tags text[])",
        "itens(pedido integer, linha integer, PK(pedido, linha))",
        "trocas(pedido integer, linha integer, (pedido, linha) -> itens(pedido, linha))",
        '"Região"("Descrição" text, "preço médio" numeric(10,2))',
        "materialized view receita(v integer /* em centavos {a} */)",
        "rh.pessoas(id integer)",
        "public.pessoas(id integer)",
    ],
)
def test_a_table_is_one_line_that_sql_can_be_copied_from(shop, line):
    assert line in describe(shop, Settings.load()).text.splitlines()


def test_a_schema_that_fits_is_the_same_text_for_every_question(shop):
    about_regions = describe(shop, Settings.load(), "qual o preco medio por regiao?")
    about_people = describe(shop, Settings.load(), "quantas pessoas no RH?")
    assert about_regions.complete
    assert about_regions.text == about_people.text == describe(shop, Settings.load()).text
    assert (about_regions.tables[0].name, about_people.tables[0].qualified_name) == ("Região", "rh.pessoas")


def test_the_notes_come_first_and_their_synonyms_find_tables(open_source, shop_url, tmp_path):
    (tmp_path / "schema_described_shop.yaml").write_text(NOTES, encoding="utf-8")
    knowledge = open_source(shop_url, prosa_notes=tmp_path).knowledge(OWNER)
    schema = describe(knowledge, Settings.load(), "quantos fregueses?", limit=1)
    assert schema.text.splitlines()[:5] == [
        "About: Loja virtual",
        "Rule: Pedidos de teste não contam.",
        "A metric is an aggregate. Write MEASURE(name), with its table in FROM, never your own sum.",
        "Metric: SELECT MEASURE(base_ativa) FROM clientes -- counts only segmento IS NOT NULL",
        "clientes(id integer PK, documento cpf=varchar(11), segmento text) -- aka fregueses; Um por CPF",
    ]


def test_of_too_many_rules_those_about_the_question_stay(open_source, shop_url, tmp_path):
    rules = [f"Norma interna {number} do manual." for number in range(2000)] + ["Trocas valem 7 dias."]
    (tmp_path / "schema_described_shop.yaml").write_text(f"rules: {rules}", encoding="utf-8")
    knowledge = open_source(shop_url, prosa_notes=tmp_path).knowledge(OWNER)
    schema = describe(knowledge, Settings.load(), "quantas trocas?")
    assert "Rule: Trocas valem 7 dias." in schema.text
    assert len(schema.tables) == len(knowledge.catalog.tables)
    assert estimate_tokens(schema.text) <= 4000


def test_category_labels_are_shown_only_when_rows_may_be_shared(shop):
    assert shop.values.wait(30)
    assert "segmento text ['atacado','varejo']" in describe(shop, Settings.load()).text
    assert "varejo" not in describe(shop, Settings.load(), "varejo", with_labels=False).text


def test_an_inferred_join_is_shown(open_source, new_database):
    url = new_database("""
        CREATE TABLE lojas AS SELECT generate_series(1, 20) AS id;
        ALTER TABLE lojas ADD PRIMARY KEY (id);
        CREATE TABLE vendas AS SELECT id AS loja_id FROM lojas""")
    knowledge = open_source(url).knowledge(OWNER)
    assert knowledge.joins.wait(30)
    assert "vendas(loja_id integer -> lojas.id)" in describe(knowledge, Settings.load()).text


def test_a_role_is_shown_nothing_that_it_may_not_read(server, open_source, shop_url):
    role = create_role(server)
    run_sql(shop_url, f'GRANT SELECT (id, cliente) ON "Pedido" TO {role}')
    source = open_source(shop_url)
    describe(source.knowledge(OWNER), Settings.load(), "clientes")
    schema = describe(source.knowledge(Caller("ana", role)), Settings.load(), "clientes")
    assert schema.text == '"Pedido"(id integer PK, cliente integer)'


def test_an_empty_database_has_an_empty_description(open_source, new_database):
    schema = describe(open_source(new_database()).knowledge(OWNER), Settings.load(), "vendas", limit=15)
    assert (schema.tables, schema.text) == ([], "")


def test_in_a_huge_schema_what_the_question_names_survives(huge):
    for question, wanted in {
        "total das faturas?": "faturas(valor numeric)",
        "medida de umidade no painel": "medida_de_umidade numeric",
        "soma da medida_1100": "medida_1100 numeric",
        "tintas turquesa": "'turquesa'",
        "linhas de apoio_1234": "apoio_1234(",
    }.items():
        schema = describe(huge, Settings.load(), question)
        assert wanted in schema.text.splitlines()[0]
        assert not schema.complete
        assert estimate_tokens(schema.text) <= 4000


def test_the_budget_always_holds_and_the_list_agrees_with_the_text(huge):
    for budget in (0, 30, 120, 500, 4000):
        for limit in (None, 1, 15, 10**9):
            for question in (None, "painel de tintas", "?! \x00\ud800", "faturas " * 50_000):
                schema = describe(huge, Settings.load(), question, limit=limit, budget_tokens=budget)
                lines = [line for line in schema.text.splitlines() if not line.startswith("--")]
                assert [line.partition("(")[0] for line in lines] == [table.name for table in schema.tables]
                assert estimate_tokens(schema.text) <= budget
                if budget >= 500 and limit in (1, 15):
                    assert len(schema.tables) == limit


def test_comments_give_way_to_column_names_unless_the_question_is_about_them(open_source, new_database):
    names = [f"c{number}" for number in range(40)]
    comments = dict.fromkeys(names, "Preenchido pela rotina noturna. " * 4) | {"c39": "Frete, em centavos"}
    script = f"CREATE TABLE t({', '.join(f'{name} int' for name in names)});" + "".join(
        f"COMMENT ON COLUMN t.{name} IS '{comment}';" for name, comment in comments.items()
    )
    knowledge = open_source(new_database(script)).knowledge(OWNER)
    text = describe(knowledge, Settings.load(), "total de frete", budget_tokens=400).text
    assert all(f"{name} integer" in text for name in names)
    assert "c39 integer /* Frete, em centavos */" in text


def test_tables_left_out_of_a_prompt_are_named_when_there_is_room(open_source, new_database):
    columns = ", ".join(f"campo_{number} text" for number in range(25))
    url = new_database("".join(f"CREATE TABLE t{number}({columns});" for number in range(50)))
    schema = describe(open_source(url).knowledge(OWNER), Settings.load(), "t7")
    others = schema.text.splitlines()[-1].removeprefix("-- The others: ").split(", ")
    assert sorted(others + [table.name for table in schema.tables]) == sorted(f"t{n}" for n in range(50))


@pytest.mark.parametrize(
    ("text", "o200k_tokens"),
    [
        ("pedidos(id integer PK, cliente_id integer -> clientes.id, valor_total numeric(10,2))", 21),
        ("Situação da matrícula no último dia útil do bimestre", 11),
        (hashlib.sha256(b"prosa").hexdigest(), 38),
        ("顧客の注文履歴 🧾", 10),
    ],
)
def test_the_estimate_is_never_below_a_real_count_nor_twice_it(text, o200k_tokens):
    assert o200k_tokens <= estimate_tokens(text) < 2 * o200k_tokens


def test_the_database_and_the_columns_that_a_question_needs_get_the_budget(new_database, open_source, shop):
    spare = "".join(f"campo_{number} text, " for number in range(160))
    url = new_database(f"""
        CREATE TABLE lojas(id int PRIMARY KEY);
        CREATE TABLE faturas({spare} loja int REFERENCES lojas, zz_dia date, zz_soma numeric, zz_x text,
                             deleted_at date);
        COMMENT ON COLUMN faturas.zz_x IS 'Canal de atendimento';
    """)
    databases = {f"outro{number}": shop for number in range(5)} | {"erp": open_source(url).knowledge(OWNER)}
    texts = describe_several(databases, Settings.load(), "faturas de março", 1000, with_labels=True)
    assert sum(estimate_tokens(schema.text) for schema in texts.values()) <= 1000
    for needed in (
        "-> lojas.id",
        "zz_dia date",
        "zz_soma numeric",
        "Canal de atendimento",
        "deleted_at IS NULL",
    ):
        assert needed in texts["erp"].text
