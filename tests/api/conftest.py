import pytest

from tests.support.api import serving
from tests.support.postgres import create_database
from tests.support.providers import ScriptedModel, answering

LOJA = """
CREATE TABLE clientes(id int PRIMARY KEY, nome text, cidade text);
COMMENT ON TABLE clientes IS 'Quem compra';
CREATE TABLE pedidos(id int PRIMARY KEY, cliente_id int REFERENCES clientes, valor numeric(10,2));
INSERT INTO clientes VALUES (1, 'Ana', 'Santos'), (2, 'Bia', 'São Paulo');
INSERT INTO pedidos VALUES (1, 1, 10.50), (2, 2, 20), (3, 2, 5);
"""


@pytest.fixture(scope="session")
def loja_url(server):
    return create_database(server, LOJA)


@pytest.fixture(scope="module")
def scripted_model():
    with ScriptedModel([]) as model:
        yield model


@pytest.fixture
def model(scripted_model):
    """Unless a test plays another script, each question is SQL, and the model runs it."""
    scripted_model.play(answering(lambda request: request.question))
    return scripted_model


@pytest.fixture(scope="module")
def api(loja_url, scripted_model, tmp_path_factory):
    with serving(
        [f"loja={loja_url}"], prosa_home=tmp_path_factory.mktemp("home"), **scripted_model.settings
    ) as api:
        yield api


@pytest.fixture
def ana(api, model):
    return api.user()


@pytest.fixture
def bia(api, model):
    return api.user()
