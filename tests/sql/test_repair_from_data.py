"""Repairs that a key or the stored values settle."""

import pytest

from prosa.core.caller import OWNER, Caller
from prosa.core.errors import ToolError
from tests.support.postgres import create_database, create_role, run_sql

PEOPLE = """
CREATE TABLE pais (id int PRIMARY KEY, nome text, capital text);
INSERT INTO pais VALUES (1, 'Japão', 'Tóquio'), (2, 'Panamá', 'Panamá');
CREATE TABLE pessoa (id int PRIMARY KEY, apelido text, ativo char(1), fase text, pais int REFERENCES pais);
INSERT INTO pessoa VALUES (1, 'Zé Maria', 'S', 'S', 1), (2, 'A-', 'N', 'N', 2), (3, 'Lu', 'S', 'X', 1),
    (4, 'LU', NULL, NULL, NULL);
CREATE TABLE fisica (pessoa_id int PRIMARY KEY REFERENCES pessoa, cpf text, fase text, desde date);
INSERT INTO fisica VALUES (1, '111', 'f', NULL), (3, '333', 'f', NULL);
CREATE TABLE juridica (id int PRIMARY KEY REFERENCES pessoa, cnpj text, desde date);
"""

REPAIRS = [
    ("SELECT id, cpf, fase FROM pessoa WHERE id < 3 ORDER BY id", [[1, "111", "S"], [2, None, "N"]]),
    ("SELECT f.apelido FROM fisica AS f WHERE cpf = '333'", [["Lu"]]),
    ("SELECT cpf FROM pessoa WHERE cpf = (SELECT max(cpf) FROM pessoa)", [["333"]]),
    ("SELECT count(*) FROM pessoa WHERE ativo = 1", [[2]]),
    ("SELECT id FROM pessoa WHERE ativo = false", [[2]]),
    ("SELECT count(*) FROM pessoa WHERE pais = 'japao'", [[2]]),
    ("SELECT id FROM pessoa WHERE pais NOT IN ('Japão')", [[2]]),
    ("SELECT `id` FROM pessoa WHERE apelido = 'ze-maria'", [[1]]),
]

GUESSES = [
    "SELECT desde FROM pessoa",
    "SELECT capital FROM pessoa",
    "SELECT cnpj FROM fisica",
    "SELECT pessoa_id FROM pessoa",
    "SELECT cpf FROM pessoa AS fisica",
    "SELECT *, cpf FROM pessoa",
    "SELECT cpf, telefone FROM pessoa",
    "SELECT 1 FROM pessoa WHERE fase = 1",
    "SELECT 1 FROM pessoa WHERE ativo = 2",
    "SELECT 1 FROM pessoa WHERE pais = 'Panamá'",
    "SELECT 1 FROM pessoa WHERE pais = 'Japan'",
]


@pytest.fixture(scope="module")
def url(server):
    return create_database(server, PEOPLE, "people")


@pytest.mark.parametrize(("sql", "rows"), REPAIRS)
def test_the_one_meaning_is_run(url, open_source, sql, rows):
    result = open_source(url).run(sql, OWNER)
    assert (result.rows, result.warnings) == (rows, [])


@pytest.mark.parametrize("sql", GUESSES)
def test_a_guess_stays_an_error(url, open_source, sql):
    with pytest.raises(ToolError):
        open_source(url).run(sql, OWNER)


@pytest.mark.parametrize("text", ["lu", "A", "Zé Mario"])
def test_a_text_with_two_spellings_or_only_a_near_one_is_left_as_written(url, open_source, text):
    assert open_source(url).run(f"SELECT `id` FROM pessoa WHERE apelido = '{text}'", OWNER).rows == []


def test_no_stored_value_enters_the_sql_when_rows_are_not_shared(url, open_source):
    source = open_source(url, prosa_share_rows=False)
    assert "Maria" not in source.run("SELECT `id` FROM pessoa WHERE apelido = 'ze maria'", OWNER).sql
    assert source.run("SELECT count(*) FROM pessoa WHERE pais = 'Japão'", OWNER).rows == [[2]]
    for condition in ("ativo = 1", "pais = 'japao'"):
        with pytest.raises(ToolError):
            source.run(f"SELECT 1 FROM pessoa WHERE {condition}", OWNER)


def test_what_is_hidden_or_closed_to_the_role_is_not_reached(server, url, open_source, tmp_path):
    role = create_role(server)
    run_sql(url, f"GRANT SELECT ON pessoa TO {role}; GRANT SELECT (id) ON pais TO {role}")
    (tmp_path / "schema_people.yaml").write_text(
        "tables:\n  fisica: {hidden: true}\n  pais: {hidden: true}\n"
    )
    for source, caller in (
        (open_source(url), Caller("ana", role)),
        (open_source(url, prosa_notes=tmp_path), OWNER),
    ):
        for sql in ("SELECT cpf FROM pessoa", "SELECT 1 FROM pessoa WHERE pais = 'Japão'"):
            with pytest.raises(ToolError) as failure:
                source.run(sql, caller)
            assert "fisica" not in failure.value.detail
