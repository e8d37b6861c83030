from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.catalog.values import StoredValue, library, reading
from prosa.core.caller import OWNER, Caller
from prosa.core.settings import Settings
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from tests.support.postgres import create_database, create_encoded_database, create_role, run_sql
from tests.support.waiting import wait_until

SHOP = r"""
CREATE TYPE situacao AS ENUM ('em_aberto', 'pago', 'estornado');
CREATE TABLE clientes (
    nome text, apelido text, email text, cidade varchar(40), estado char(4), sangue text,
    senha_hash text, "apiKey" text, extra text
);
INSERT INTO clientes VALUES
    ('Ana Conceição', 'Rosa', 'ana@exemplo.com', 'São Paulo', 'SP', 'A+', 'abacaxi', 'melancia',
     '$2b$12$abcdefghijklmnopqrstuv'),
    ('Paulo Novo', 'Marco', 'paulo@exemplo.com', 'Florianópolis', 'SC', 'A-', 'abacaxi', 'melancia',
     '5f4dcc3b5aa765d61d8327deb882cf99'),
    ('Bruno D''Ávila', 'Tico', 'bruno@exemplo.com', 'Santos', 'SE', 'O+', 'abacaxi', 'melancia', 'goiaba');
CREATE TABLE pedidos (situacao situacao, "Produto" text);
INSERT INTO pedidos VALUES ('pago', 'Notebook Vega 15'), ('pago', 'Pão de queijo');
CREATE VIEW quebrada AS SELECT (1 / (count(*) - 2))::text AS texto FROM pedidos;
"""


def index_of(source, caller=OWNER):
    index = source.knowledge(caller).values
    assert index.wait(30)
    return index


def texts(values):
    return [value.value for value in values]


@pytest.fixture(scope="module")
def shop(server):
    settings = Settings.load()
    with closing(Source(find_targets(settings, [create_database(server, SHOP)])[0], settings)) as source:
        yield index_of(source)


def test_an_unaccented_question_is_answered_with_the_stored_spelling(new_database, open_source):
    script = "CREATE TABLE c(cidade text); INSERT INTO c VALUES ('São Paulo'),('São Paulo'),('Santos')"
    source = open_source(new_database(script))
    [found] = index_of(source).mentioned_in("quantos em sao paulo?")
    assert found == StoredValue(("public", "c"), "cidade", "São Paulo")
    assert source.run(f"SELECT count(*) FROM c WHERE cidade = '{found.value}'", OWNER).rows == [[2]]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("SAO  PAULO", ["São Paulo"]),
        ("bruno d’avila", ["Bruno D'Ávila"]),
        ("sp", ["SP"]),
        ("em aberto", ["em_aberto"]),
        ("a-", ["A-"]),
        ("o-", []),
        ("paulo", []),
    ],
)
def test_exact_ignores_only_case_accents_and_separators(shop, typed, stored):
    assert texts(shop.exact(typed)) == stored


@pytest.mark.parametrize(
    ("typed", "best"),
    [
        ("florianopols", "Florianópolis"),
        ("conceicao", "Ana Conceição"),
        ("concieção ana", "Ana Conceição"),
        ("floria", "Florianópolis"),
        ("estornada", "estornado"),
    ],
)
def test_search_forgives_typos_and_missing_parts(shop, typed, best):
    assert texts(shop.search(typed, 5))[0] == best


@pytest.mark.parametrize(
    ("question", "mentioned"),
    [
        ("clientes de São Paulo", {"São Paulo"}),
        ("clientes de sao pualo ou santos", {"São Paulo", "Santos"}),
        ("compras pagas em florianopoles", {"pago", "Florianópolis"}),
        ("vendas de notebook e pao de queijo", {"Notebook Vega 15", "Pão de queijo"}),
        ("o que a Conceição comprou?", {"Ana Conceição"}),
        ("pedidos da ana", {"Ana Conceição", "ana@exemplo.com"}),
        ("pedidos do tico", {"Tico"}),
        ("quem usa ana@exemplo.com", {"ana@exemplo.com"}),
        ("clientes em SE", {"SE"}),
        ("se houver cliente novo em março, camisa rosa", set()),
        ("vendas em Março", set()),
        ("clientes de Paulo Afonso", set()),
        ("banana, especial e pagamento", set()),
    ],
)
def test_a_question_brings_only_the_values_that_it_names(shop, question, mentioned):
    assert set(texts(shop.mentioned_in(question))) == mentioned


def test_containing_takes_whole_words_only(shop):
    assert set(texts(shop.containing("PAULO"))) == {"São Paulo", "Paulo Novo", "paulo@exemplo.com"}
    assert shop.containing("paul") == shop.containing("?") == []


@pytest.mark.parametrize("secret", ["abacaxi", "melancia", "$2b$12$abcdefghij", "5f4dcc3b5aa7", "goiaba"])
def test_secrets_are_never_found(shop, secret):
    assert shop.search(secret, 5) == []


@given(st.text(max_size=60))
def test_any_text_can_be_looked_up(shop, text):
    assert len(shop.search(text, 3)) <= 3
    assert all(found in shop.exact(found.value) for found in shop.mentioned_in(text))


def test_a_value_inserted_later_is_found_and_a_deleted_one_forgotten(new_database, open_source):
    url = new_database("CREATE TABLE c(cidade text); INSERT INTO c VALUES ('Santos')")
    source = open_source(url)
    assert index_of(source).exact("santos")
    run_sql(url, "UPDATE c SET cidade = 'Maceió'")
    assert texts(source.knowledge(OWNER).values.search("maceio", 5)) == ["Maceió"]
    wait_until(lambda: not index_of(source).exact("santos"))


def test_a_column_too_big_to_index_is_searched_in_the_database(new_database, open_source, monkeypatch):
    monkeypatch.setattr(reading, "SAMPLE_ROWS", 100)
    monkeypatch.setattr(library, "MAX_COLUMN_VALUES", 50)
    script = """
        CREATE TABLE t AS SELECT 'Pessoa ' || n AS nome, 'ativo' AS status FROM generate_series(1, 500) n;
        INSERT INTO t VALUES ('ÉRICA Gonçalves-Brandão', 'raro');
    """
    index = index_of(open_source(new_database(script)))
    assert not index.exact("erica goncalves brandao")
    for typed in ("erica goncalves brandao", "goncalvse", "erica gonsalves"):
        assert texts(index.search(typed, 5)) == ["ÉRICA Gonçalves-Brandão"]
    assert index.labels(("public", "t"), "status") == ("ativo", "raro")


def test_the_index_stops_growing_at_its_limit_and_still_finds_the_rest(
    new_database, open_source, monkeypatch
):
    monkeypatch.setattr(library, "MAX_VALUES", 10)
    script = """
        CREATE TABLE a AS SELECT 'item ' || n AS nome FROM generate_series(1, 20) n;
        CREATE TABLE b AS SELECT 'Jabuticaba' AS nome;
    """
    index = index_of(open_source(new_database(script)))
    assert not index.exact("jabuticaba")
    assert texts(index.search("jabuticaba", 5)) == ["Jabuticaba"]


def test_a_role_finds_only_what_it_may_read(server, new_database, open_source):
    role = create_role(server)
    script = f"""
        CREATE TABLE vendas (regiao text, margem text);
        INSERT INTO vendas VALUES ('Nordeste', 'Apertada'), ('Sudeste', 'Folgada');
        ALTER TABLE vendas ENABLE ROW LEVEL SECURITY;
        CREATE POLICY so_nordeste ON vendas USING (regiao = 'Nordeste');
        CREATE VIEW todas AS SELECT regiao FROM vendas;
        CREATE MATERIALIZED VIEW copia AS SELECT regiao FROM vendas;
        GRANT SELECT (regiao) ON vendas TO {role}; GRANT SELECT ON todas, copia TO {role};
    """
    source = open_source(new_database(script))
    assert len(index_of(source).exact("sudeste")) == 3
    index = index_of(source, Caller("ana", role))
    assert index.labels(("public", "vendas"), "regiao") == ("Nordeste",)
    assert index.search("sudeste", 5) == index.search("apertada", 5) == []


def test_a_latin1_database_is_searched_too(server, open_source, monkeypatch):
    monkeypatch.setattr(reading, "SAMPLE_ROWS", 1)
    monkeypatch.setattr(library, "MAX_COLUMN_VALUES", 1)
    create_encoded_database(server, "latin1", "LATIN1")
    script = "CREATE TABLE t AS SELECT unnest(ARRAY['Ana', 'Bia', 'Zé da Conceição']) AS nome"
    run_sql(url := server.url("latin1"), script)
    index = index_of(open_source(url))
    for typed in ("ze da conceicao", "ze da conseicao"):
        assert texts(index.search(typed, 5)) == ["Zé da Conceição"]


def test_a_parent_with_no_rows_of_its_own_is_not_taken_for_empty(new_database, open_source):
    script = """
        CREATE TABLE vazia (nome text); CREATE TABLE mae (nome text); CREATE TABLE filha () INHERITS (mae);
        INSERT INTO filha VALUES ('Caju');
    """
    index = index_of(open_source(new_database(script)))
    assert {found.table[1] for found in index.exact("caju")} == {"mae", "filha"}
