from types import SimpleNamespace

import pytest

from tests.api.conftest import model, scripted_model  # noqa: F401
from tests.support.api import serving
from tests.support.postgres import create_database, create_role

REDE = """
CREATE TABLE vendas(
  id int, regiao name, filial text, uf text, status text, valor numeric, dia date, margem int, margens int);
INSERT INTO vendas VALUES
  (1, '{sul}', 'Curitiba', 'PR', 'pago', 100, '2026-03-05', 7001, 1),
  (2, '{sul}', 'São José', 'SC', 'cancelado', 20, '2026-04-05', 7002, 1),
  (3, '{sul}', 'Curitiba', 'PR', 'enviado', 3, '2026-04-30', 7003, 1),
  (4, 'norte', 'Manaus', 'AM', 'pago', 4000, '2026-03-31', 7004, 1),
  (5, 'norte', 'Pau d''Arco', 'PA', 'pago', 50000, '2025-03-01', 7005, 1),
  (6, 'norte', 'Manaus', 'AM', 'pago parcial', 0, '2025-03-02', 0, 1);
ALTER TABLE vendas ENABLE ROW LEVEL SECURITY;
CREATE POLICY por_regiao ON vendas USING (regiao = current_user);
GRANT SELECT (id, regiao, filial, uf, status, valor, dia, margens) ON vendas TO {sul};
CREATE TABLE folha_sigilosa(salario int);
INSERT INTO folha_sigilosa VALUES (98765);
ANALYZE;
"""


@pytest.fixture(scope="session")
def rede(server):
    sul = create_role(server)
    url = create_database(server, REDE.format(sul=sul))
    return SimpleNamespace(url=url, db=f"rede={url}", sul=sul)


@pytest.fixture(scope="module")
def api(rede, scripted_model, tmp_path_factory):  # noqa: F811
    with serving([rede.db], prosa_home=tmp_path_factory.mktemp("home"), **scripted_model.settings) as api:
        yield api


@pytest.fixture
def ana(api, model):  # noqa: F811
    return api.user()


@pytest.fixture
def sul(api, rede, model):  # noqa: F811
    return api.user(role=rede.sul)
