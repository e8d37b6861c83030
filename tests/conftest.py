import os
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from prosa.core.settings import Settings
from prosa.postgres.embedded import EmbeddedPostgres
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from tests.support.postgres import AWKWARD_SQL, create_database, free_port

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# A developer's own keys and databases must never reach a test.
for name in list(os.environ):
    if name.lower() in Settings.model_fields or name.startswith("PG"):
        del os.environ[name]
# A named folder is never downloaded into, so search stays lexical unless a test says otherwise.
os.environ["PROSA_ENCODER_PATH"] = "/nonexistent/encoder"


def pytest_addoption(parser):
    parser.addoption("--postgres", type=Path, help="the bin folder of another PostgreSQL to test against")


@pytest.fixture(scope="session", autouse=True)
def away_from_the_checkout(tmp_path_factory):
    """So that fixtures wider than a test read no .env either, and leave the real PROSA_HOME alone."""
    folder = tmp_path_factory.mktemp("session")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PROSA_HOME", str(folder / "home"))
        yield


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Each test has its own PROSA_HOME and working folder, also in the commands that it starts."""
    monkeypatch.setenv("PROSA_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def server(request):
    with EmbeddedPostgres(
        request.config.getoption("--postgres"), port=free_port(), options={"max_connections": "300"}
    ) as postgres:
        yield postgres


@pytest.fixture
def new_database(server):
    """`new_database(script)` gives the superuser's URL for a fresh database."""
    return lambda script="", name=None: create_database(server, script, name)


@pytest.fixture(scope="session")
def awkward_url(server):
    """`cases/awkward.sql`, as the superuser. Shared: do not change it."""
    return create_database(server, AWKWARD_SQL, "awkward")


@pytest.fixture
def open_source():
    """`open_source(url, **settings)` gives a `Source` that is closed after the test."""
    with ExitStack() as stack:
        yield lambda url, **settings: stack.enter_context(closing(_source(url, **settings)))


@pytest.fixture(scope="session")
def awkward(awkward_url):
    with closing(_source(awkward_url)) as source:
        yield source


def _source(url, **overrides):
    settings = Settings.load(**overrides)
    return Source(find_targets(settings, [url])[0], settings)
