import gc
import weakref
from string import ascii_lowercase

import pytest

from prosa.catalog.describe import describe
from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from tests.support.postgres import create_database, run_sql

CATALOG = """
CREATE TABLE students(id int PRIMARY KEY, name text);
CREATE TABLE workshops(id int PRIMARY KEY, title text);
CREATE TABLE xr7(a int REFERENCES students, b int REFERENCES workshops);
CREATE TABLE notafiscal(numero int);
CREATE TABLE "ContasPagar"(vencimento date);
CREATE TABLE operacoes(id int);
CREATE TABLE orchestras(id int);
CREATE TABLE warehouses(id int);
CREATE TABLE tb_forn(id int);
CREATE TABLE z042(k text);
COMMENT ON TABLE z042 IS 'Royalties devidos';
CREATE TABLE z043(k text);
INSERT INTO z043 VALUES ('Curitiba'), ('Manaus');
CREATE TABLE artist(id int);
CREATE TABLE artist_alias_type(id int);
CREATE SCHEMA zoo;
CREATE TABLE zoo.keepers(id int);
CREATE TABLE zoo.shifts(id int);
CREATE SCHEMA factory;
CREATE TABLE factory.shifts(id int);
""" + "".join(f"CREATE TABLE a_filler_{number}(id int PRIMARY KEY, name text);" for number in range(40))


@pytest.fixture(scope="module")
def catalog_url(server):
    return create_database(server, CATALOG)


@pytest.fixture
def find(open_source, catalog_url):
    knowledge = open_source(catalog_url).knowledge(OWNER)
    assert knowledge.values.wait(30)

    def names(question, limit):
        return [
            table.sql_name for table in describe(knowledge, Settings.load(), question, limit=limit).tables
        ]

    return names


@pytest.mark.parametrize(
    ("question", "table"),
    [
        pytest.param("qual foi a última operação?", "operacoes", id="inflection"),
        pytest.param("quantas notas emitimos?", "notafiscal", id="words run together"),
        pytest.param("contas a pagar", '"ContasPagar"', id="camel case"),
        pytest.param("o que tem vencimento hoje?", '"ContasPagar"', id="column"),
        pytest.param("list the warehuoses", "warehouses", id="typo"),
        pytest.param("quantas orquestras?", "orchestras", id="cognate"),
        pytest.param("quantos armazéns?", "warehouses", id="glossary"),
        pytest.param("quantos fornecedores?", "tb_forn", id="abbreviation"),
        pytest.param("total de royalties", "z042", id="comment"),
        pytest.param("quantos em curitiba?", "z043", id="stored value"),
        pytest.param("how many artists?", "artist", id="the plainest name"),
    ],
)
def test_without_the_encoder_the_right_table_comes_first(find, question, table):
    assert find(question, 1) == [table]


def test_a_table_named_in_the_middle_of_a_long_text_is_found(find):
    padding = [f"zz{first}{second}" for first in ascii_lowercase for second in ascii_lowercase]
    assert find(" ".join([*padding[:300], "armazém", *padding[300:]]), 1) == ["warehouses"]


def test_a_junction_table_that_the_question_does_not_name_completes_the_path(find):
    assert set(find("names of the students in each workshop", 3)) == {"students", "workshops", "xr7"}


def test_of_two_namesakes_the_one_beside_the_other_tables_wins(find):
    assert set(find("shifts of each keeper", 2)) == {"zoo.keepers", "zoo.shifts"}


def test_a_question_that_matches_nothing_gets_the_most_joined_tables(find):
    found = find("qwertyuiop", 15)
    assert (found[0], len(set(found))) == ("xr7", 15)


def test_a_new_table_is_found_and_the_old_index_is_freed(open_source, new_database):
    url = new_database("CREATE TABLE a(id int); CREATE TABLE b(id int)")
    source = open_source(url)
    describe(source.knowledge(OWNER), Settings.load(), "faturas")
    outdated = weakref.ref(source.knowledge(OWNER))
    run_sql(url, "CREATE TABLE faturas(id int)")
    assert describe(source.knowledge(OWNER), Settings.load(), "faturas", limit=1).tables[0].name == "faturas"
    gc.collect()
    assert outdated() is None
