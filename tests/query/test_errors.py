import pytest

from prosa.core.caller import Caller
from tests.support.postgres import create_role
from tests.support.queries import failure_of


@pytest.mark.parametrize(
    ("sql", "kind", "detail"),
    [
        ("SELECT * FROM cliente_vip", "undefined_table", "names: clientes"),
        ("SELECT 'ação', c.cidad FROM clientes c", "undefined_column", "names: clientes.cidade"),
        ('SELECT valor FROM "Financeiro"."NotaFiscal"', "undefined_column", '"Valor Total"'),
        ("SELEC 1", "syntax", "SELEC"),
        ("SELECT $1", "syntax", "parameters"),
        ("SELECT inventada(1)", "undefined_function", "inventada"),
        ("SELECT id FROM clientes, pedidos", "invalid_query", "ambiguous"),
        ("SELECT 1 / 0", "invalid_value", "division by zero"),
        ("SELECT 'relation \"x\" does not exist'::int", "invalid_value", "integer"),
    ],
)
def test_the_author_gets_the_kind_and_the_reason(awkward, sql, kind, detail):
    failure = failure_of(awkward, sql)
    assert failure.kind == kind
    assert detail in failure.detail


@pytest.mark.parametrize("expression", ["nome::int", "to_tsquery(nome)", "nome::regconfig"])
def test_a_reason_quotes_no_stored_value_when_rows_are_not_shared(
    awkward, awkward_url, open_source, expression
):
    sql = f"SELECT {expression} FROM clientes WHERE id = 1"
    private = failure_of(open_source(awkward_url, prosa_share_rows=False), sql)
    assert "SQLSTATE" in private.detail
    assert "Ana" not in private.detail


def test_no_hint_names_a_column_that_the_role_cannot_read(server, new_database, open_source):
    ana = Caller("ana", create_role(server))
    source = open_source(
        new_database(f"CREATE TABLE t(id int, salario int); GRANT SELECT (id) ON t TO {ana.role}")
    )
    assert "salario" not in failure_of(source, "SELECT salari FROM t", ana).detail
    assert failure_of(source, "SELECT salario FROM t", ana).kind == "permission"
