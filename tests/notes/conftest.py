from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from prosa.core.settings import Settings
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from tests.support.postgres import create_database

FOLDER = Path(__file__).parent


@pytest.fixture(scope="session")
def erp_url(server):
    return create_database(server, (FOLDER / "erp.sql").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def erp(erp_url):
    settings = Settings.load(prosa_notes=FOLDER, prosa_max_rows=10_000)
    with closing(Source(find_targets(settings, [f"erp={erp_url}"])[0], settings)) as source:
        yield source


@pytest.fixture(scope="session")
def views(erp_url):
    """Runs SQL on real views that hold the same definitions as the notes."""
    with psycopg.connect(erp_url, autocommit=True, options="-c search_path=judge") as connection:
        yield lambda sql: connection.execute(sql).fetchall()


@pytest.fixture
def noted(erp_url, open_source, tmp_path):
    """`noted(text)` gives a source with these notes in place of the usual ones."""

    def open_with(text, url=erp_url):
        (tmp_path / "schema_erp.yaml").write_text(text, encoding="utf-8")
        return open_source(f"erp={url}", prosa_notes=tmp_path)

    return open_with
