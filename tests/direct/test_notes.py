"""Business tables and metrics. Rows are worked out from atacado.sql, where a gift is no sale."""

import pytest

from tests.direct.conftest import HERE


@pytest.fixture(scope="module")
def atacado(open_asker):
    return open_asker(HERE / "atacado.sql")


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("quantos clientes temos?", "3"),
        ("liste os vendedores", "001 IVO REIS | 002 LIA MOTA"),
        ("quanto vendemos em 2026?", "360"),
        ("vendas em mar/26", "300"),
        ("os 2 maiores clientes de 2026", "MERCADO SOL 300 | BAR BOA HORA LTDA 60"),
        ("top 1 clientes de 2025", "BAR BOA HORA LTDA 100"),
        ("os 2 produtos mais vendidos de 2026, em quantidade", "SUCO DE CAJU 5 | ARROZ 2"),
        ("clientes com perda acima de 5%", "MERCADO SOL 0.1"),
        ("vendas por vendedor e produto em 2025", "IVO REIS SUCO DE UVA 100"),
        ("quanto o Bar Boa Hora comprou?", "160"),
        ("quantos clientes compraram em 2026?", "2"),
        ("clientes que nunca compraram", "HOTEL LUA 0"),
        ("ranking dos vendedores, com o valor vendido", "IVO REIS 400 | LIA MOTA 60"),
        ("faturamento líquido por cliente em 2026", "MERCADO SOL 270 | BAR BOA HORA LTDA 60 | HOTEL LUA 0"),
    ],
)
def test_the_notes_bind_the_words_and_the_rows(atacado, question, rows):
    assert atacado.rows(question) == rows


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("qual o produto mais vendido?", "SUCO DE UVA 10"),
        ("quanto vendemos de suco?", "160"),
        ("quantos sucos vendemos?", "15"),
        ("quantos clientes temos hoje?", "3"),
        ("quantos produtos vendemos em 2026?", "7"),
        ("faturamento por cliente acima de 200", "MERCADO SOL 300"),
        ("quantas devoluções tivemos?", "1"),
        ("quanto compramos em 2026?", "360"),
    ],
)
def test_a_metric_that_may_not_be_the_one_meant_is_offered(atacado, question, rows):
    assert atacado.offered(question) == rows
