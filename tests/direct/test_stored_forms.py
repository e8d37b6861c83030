"""With no notes and no model, data as it is really stored is read rightly, or the question is declined."""

import pytest

from prosa.direct import Declined

SCRIPT = """
CREATE TABLE clientes (id int PRIMARY KEY, nome text, d_e_l_e_t_ char(1));
CREATE TABLE pedidos (id int PRIMARY KEY, cliente_id int REFERENCES clientes, emissao int, valor money,
                      desconto real, d_e_l_e_t_ char(1));
CREATE TABLE visitas (id int PRIMARY KEY, data text);
CREATE TABLE fotos (id int PRIMARY KEY, cliente_type text, cliente_id int);
CREATE TABLE entregas (e1_cod int, e1_filial text, e1_peso int,
                       d_e_l_e_t_ char(1), r_e_c_n_o_ int PRIMARY KEY);
INSERT INTO entregas VALUES (1, 'Sul', 5, ' ', 1), (2, 'Sul', 4, ' ', 2), (3, 'Norte', 7, ' ', 3);
INSERT INTO clientes VALUES (1, 'Alfa', ' '), (2, 'Beta', ' '), (3, 'Gama', '*');
INSERT INTO pedidos VALUES (1, 1, 20260310, 40, 0.15, ' '), (2, 2, 20260322, 500, 0.15, '*'),
                           (3, 1, 20260401, 3, 0.2, ' ');
INSERT INTO visitas VALUES (1, '03/04/2026'), (2, '05/04/2026');
INSERT INTO fotos VALUES (1, 'Cliente', 1), (2, 'Pedido', 1);
"""


@pytest.fixture(scope="module")
def erp(open_asker, tmp_path_factory):
    script = tmp_path_factory.mktemp("forms") / "formas.sql"
    script.write_text(SCRIPT)
    return open_asker(script)


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("quantos clientes?", "2"),
        ("peso total das entregas por filial", "Sul 9 | Norte 7"),
        ("soma do valor dos pedidos", "43"),
        ("quantos pedidos em março de 2026?", "1"),
        ("quantos pedidos por mês?", "2026-03-01 1 | 2026-04-01 1"),
        ("quantos pedidos com desconto igual a 0,15?", "1"),
        ("quantos pedidos com valor acima de 10?", "1"),
        ("quantos clientes sem pedidos?", "1"),
    ],
)
def test_it_is_read_rightly(erp, question, rows):
    assert erp.rows(question) == rows


@pytest.mark.parametrize("question", ["quantas visitas em abril de 2026?", "quantas fotos por cliente?"])
def test_what_the_rows_do_not_settle_is_declined(erp, question):
    assert isinstance(erp.read(question), Declined)
