"""Data as it is really stored: flagged in anybody's SQL, and shown in the prompt."""

import re
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from prosa.catalog.describe import describe
from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from tests.support.postgres import create_database

SCRIPT = (Path(__file__).parents[1] / "cases/stored-forms.sql").read_text()


@pytest.fixture(scope="module")
def source(server):
    settings = Settings.load(prosa_timezone="America/Sao_Paulo")
    with closing(Source(find_targets(settings, [create_database(server, SCRIPT)])[0], settings)) as source:
        yield source


def prompt(source, **options):
    return describe(source.knowledge(OWNER), Settings.load(), **options).text


@pytest.mark.parametrize("sql", re.findall(r"-- wrong: (.*)", SCRIPT))
def test_a_query_that_misreads_a_form_is_flagged(source, sql):
    assert {warning.kind for warning in source.run(sql, OWNER).warnings} - {"unchecked"}


@pytest.mark.parametrize(("sql", "value"), re.findall(r"-- right: (.*) => (.*)", SCRIPT))
def test_one_that_reads_it_rightly_is_not(source, sql, value):
    result = source.run(sql, OWNER)
    assert (Decimal(str(result.rows[0][0])), result.warnings) == (Decimal(value), [])


@pytest.mark.parametrize(
    "shown",
    [
        "extras jsonb /* keys: minutos number, origem ['Balcão','Instagram'] */",
        "marcadores text[] /* elements ['Dúvida','Elogio','Reclamação'] */",
        "e2_vencto char(8) /* date as YYYYMMDD */",
        "deletion flag: keep only d_e_l_e_t_ = ' '",
        "deletion flag: keep only deleted_at IS NULL",
        "pago_em bigint /* date as epoch milliseconds */",
        "baixa char(8) /* date as YYYYMMDD, '' if none */",
        "entrou_em timestamp /* UTC",
        "owner_id integer /* of the table that owner_type names",
        "fase text ['aberto','pago','protestado']",
    ],
)
def test_the_prompt_shows_each_form(source, shown):
    assert shown in prompt(source)


def test_nothing_inside_a_document_is_shown_while_rows_are_withheld(source):
    text = prompt(source, with_labels=False)
    assert "date as YYYYMMDD" in text
    assert not re.search("origem|Instagram|Elogio", text)


def test_lookalikes_and_private_contents_are_left_alone(new_database, open_source):
    url = new_database("""
        CREATE TABLE clientes(id int PRIMARY KEY);
        CREATE TABLE t(numero int, cep char(8), can_delete bool, deleted_by text, cliente_tipo text,
                       cliente_id int, perfil jsonb);
        INSERT INTO t SELECT 20260090 + g, (20040000 + g * 7)::text, true, 'x', 'PF', g,
            jsonb_build_object('nome', 'Ana Lima', 'senha', 'abc', 'ana@x.com', 1)
        FROM generate_series(1, 50) g
    """)
    assert re.findall(r"/\* (.*?) \*/", prompt(open_source(url))) == ["keys: nome"]


def test_money_is_a_number(source):
    result = source.run("SELECT (-1200.5)::money", OWNER)
    assert (result.columns[0].type, result.rows) == ("numeric", [["-1200.50"]])
