import pytest

from prosa.application import open_application
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from tests.support.postgres import free_port


def problems_of(url, **options):
    with open_application(Settings.load(), [url]) as application:
        return application.check_databases(**options)


def test_a_server_starts_during_an_outage_but_not_with_a_wrong_password(server):
    down = f"postgresql://127.0.0.1:{free_port()}/parado"
    [problem] = problems_of(down, outlast_outage=True)
    assert "parado" in str(problem)
    with pytest.raises(SetupError, match="parado"):
        problems_of(down)
    with pytest.raises(SetupError, match="password"):
        problems_of(server.url(password="errada"), outlast_outage=True)


def test_the_demo_is_never_mixed_with_a_real_database(awkward_url):
    with (
        pytest.raises(SetupError, match="names one of its databases"),
        open_application(Settings.load(), [awkward_url], demo=True),
    ):
        pass
