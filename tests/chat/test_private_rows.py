"""PROSA_SHARE_ROWS=false: no stored value reaches the model, by any route."""

import pytest

from prosa.sql.masking import without_stored_values
from tests.support.providers import Reply, answering, call, sql

STORED = ("Zuleica", "Teodoro", "Ivone", "São Paulo", "Santos", "73519")


def leaked(session):
    return [value for value in STORED if any(value in request.prompt for request in session.requests)]


def test_no_tool_result_detail_or_warning_carries_a_value(start):
    shop = start(prosa_share_rows=False)
    script = [
        sql("SELECT * FROM clientes", "SELECT nome::int FROM clientes", exploratory=True),
        Reply(calls=call("buscar_valores", text="zuleica").calls + call("descrever_schema").calls),
        sql("SELECT count(*) FROM clientes WHERE cidade = 'sao paulo'"),
        sql("SELECT valor FROM pedidos WHERE id = 1", more_to_come=True),
        sql("SELECT nome, cidade FROM clientes ORDER BY id"),
    ]
    turn = shop.ask("a zuleica de sao paulo", script)
    assert leaked(shop) == []
    assert all(request.tools and "buscar_valores" not in request.tools for request in shop.requests)
    assert "Encontrei 3: Zuleica Prado (São Paulo); Teodoro Maia (São Paulo); Ivone" in turn.ending.text


def test_neither_history_nor_examples_from_before_carry_a_value(start):
    sharing = start()
    query = "SELECT id FROM clientes WHERE nome = 'Zuleica Prado' AND id <> 73519"
    first = sharing.ask("qual o id da zuleica?", answering(query, "Zuleica Prado, de São Paulo."))
    sharing.mark(first)
    sharing.ask("e a ivone?", [Reply("A Ivone Brito?")], after=first)
    private = start(prosa_share_rows=False)
    private.ask("qual o id do teodoro?", [sql("SELECT 2")], after=first)
    assert leaked(private) == []
    assert private.requests[0].text.count("nome = ? AND id <> ?") == 2


@pytest.mark.parametrize(
    ("written", "masked"),
    [
        ("SELECT 'ação', E'x', $$y$$, 12.5 -- Ana", "SELECT ?, ?, ?, ?  "),
        ("SELECT date_trunc('month', d) WHERE c LIKE '%Recife%' AND v > 250 LIMIT 3", None),
        (
            "SELECT 1 WHERE d >= '2025-01-01' AND e = '1987-06-05'",
            "SELECT 1 WHERE d >= '2025-01-01' AND e = ?",
        ),
    ],
)
def test_only_constants_that_the_user_typed_stay(written, masked):
    assert without_stored_values(written, "Recife acima de 250 em 2025") == (masked or written)
