import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from prosa.core.settings import Settings
from prosa.store import open_store
from prosa.store.migrations import REVISION

FORMATS = sorted((Path(__file__).parent / "formats").glob("*.sql"))


def test_the_current_format_has_a_sample():
    assert FORMATS[-1].stem == REVISION


@pytest.mark.parametrize("sample", FORMATS, ids=lambda path: path.stem)
def test_a_store_of_every_released_format_opens_whole(sample):
    settings = Settings.load()
    with closing(sqlite3.connect(settings.private_home() / "store.db")) as file:
        file.executescript(sample.read_text(encoding="utf-8"))
    with closing(open_store(settings)) as store:
        assert [(user.name, user.role) for user in store.users.all()] == [("ana", "vendas")]
        assert store.memory.read("ana") == {"cargo": "gerência", "ultimo_tema": "qual o total?"}
        [summary] = store.conversations.summaries("ana")
        answered, failed = store.conversations.get("ana", summary.id).turns
        [result] = answered.results
        assert (answered.text, failed.question) == ("Dá 10,50.", "e em 2025?")
        assert (result.rows, result.truncated, result.chart.kind) == ([["10.50"]], True, "number")
        assert result.warnings[0].kind == "last_day_cut"
        assert [mark.question for mark in store.verified.marks("ana")] == ["qual o total?"]
        assert [line.outcome for line in store.audit.lines()] == ["ok", "failed"]
