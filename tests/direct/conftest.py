from contextlib import ExitStack, closing
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from prosa.demo import FOLDER as DEMO
from prosa.direct import Declined, read_question
from prosa.postgres.targets import find_targets
from prosa.query.source import Source
from tests.support.postgres import create_database

TODAY = date(2026, 5, 15)
HERE = Path(__file__).parent


class Asker:
    def __init__(self, *sources):
        self.sources = {source.name: source for source in sources}
        self.knowledges = [source.knowledge(OWNER) for source in sources]

    def read(self, question, *previous):
        return read_question(question, self.knowledges, today=TODAY, language="pt-BR", previous=previous)

    def offered(self, question, *previous):
        """The rows of the first offer, of a question that is not answered at once."""
        declined = self.read(question, *previous)
        assert isinstance(declined, Declined), declined.paraphrase
        return self.rows(declined.suggestions[0], *previous, question)

    def run(self, reading):
        return self.sources[reading.database].run(reading.sql, OWNER)

    def rows(self, question, *previous):
        """As text, cells apart by spaces and rows by bars. No check may doubt them."""
        reading = self.read(question, *previous)
        assert not isinstance(reading, Declined), reading.text
        result = self.run(reading)
        assert result.warnings == []
        types = [column.type for column in result.columns]
        return " | ".join(" ".join(map(_plain, row, types)) for row in result.rows)


def _plain(value, column_type):
    if column_type == "numeric" and value is not None:
        return f"{round(Decimal(value), 2).normalize():f}"
    return str(value)


@pytest.fixture(scope="session")
def open_asker(server, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with ExitStack() as stack:

        def open_source(script):
            notes = HERE if (HERE / f"schema_{script.stem}.yaml").exists() else DEMO
            settings = Settings.load(prosa_home=home, prosa_notes=notes)
            url = create_database(server, script.read_text(encoding="utf-8"))
            target = find_targets(settings, [f"{script.stem}={url}"])[0]
            return stack.enter_context(closing(Source(target, settings)))

        yield lambda *scripts: Asker(*map(open_source, scripts))


@pytest.fixture(scope="session")
def oficina(open_asker):
    return open_asker(HERE / "oficina.sql")


@pytest.fixture(scope="session")
def aviacao(open_asker):
    return open_asker(HERE / "aviacao.sql")


@pytest.fixture(scope="session")
def demo(open_asker):
    return open_asker(DEMO / "ecommerce.sql", DEMO / "clinica.sql")


@pytest.fixture(scope="session")
def trading(open_asker):
    return open_asker(HERE / "trading.sql")
