from contextlib import closing

import pytest

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError
from prosa.core.settings import Settings
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from tests.support.postgres import create_database

SCRIPT = """
CREATE TABLE clientes AS SELECT n AS id, n % 2 AS grupo FROM generate_series(1, 10000) n;
CREATE TABLE pedidos AS SELECT n AS numero, n AS cliente_id, n % 2 AS grupo FROM generate_series(1, 20000) n;
ALTER TABLE clientes ADD PRIMARY KEY (id);
ANALYZE;
"""


@pytest.fixture(scope="module")
def source(server):
    settings = Settings.load()
    with closing(Source(find_targets(settings, [create_database(server, SCRIPT)])[0], settings)) as source:
        yield source


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM clientes, pedidos ORDER BY numero + id",
        "SELECT count(*) FROM clientes c JOIN pedidos p ON p.cliente_id = p.cliente_id",
        "SELECT count(*) FROM clientes JOIN pedidos USING (grupo)",
        "WITH x AS (SELECT id FROM clientes c JOIN pedidos p ON p.grupo = c.grupo) SELECT sum(id) FROM x",
    ],
)
def test_a_join_that_multiplies_big_tables_is_sent_back(source, sql):
    with pytest.raises(ToolError, match="Not run") as failure:
        source.run(sql, OWNER)
    assert failure.value.kind == "too_large"


@pytest.mark.parametrize(
    ("sql", "count"),
    [
        ("SELECT count(*) FROM pedidos, (SELECT max(id) AS m FROM clientes) t", 20000),
        ("SELECT count(*) FROM pedidos, clientes WHERE id <= 3", 60000),
        ("SELECT count(*) FROM (SELECT FROM pedidos, clientes LIMIT 5) t", 5),
        ("SELECT count(*) FROM pedidos a JOIN pedidos b ON a.numero = b.cliente_id", 20000),
    ],
)
def test_a_loose_join_that_stays_small_runs(source, sql, count):
    assert source.run(sql, OWNER).rows == [[count]]


def test_a_join_by_its_key_asks_the_planner_nothing(source, monkeypatch):
    monkeypatch.delattr(type(source.database), "plan")
    assert source.run("SELECT count(*) FROM pedidos, clientes WHERE id = cliente_id", OWNER).rows == [[10000]]
