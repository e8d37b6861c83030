import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from prosa.core.caller import Caller
from prosa.core.settings import Settings
from prosa.store import open_store
from prosa.store.columns import now

ANA = Caller("ana")


def reopen_later(settings, monkeypatch, days):
    monkeypatch.setattr("prosa.store.upkeep.now", lambda: now() + timedelta(days=days))
    open_store(settings.model_copy(update={"prosa_retention_days": 30})).close()


def test_retention_deletes_old_history_and_keeps_the_rest(settings, store, answer, monkeypatch):
    store.verified.mark("ana", answer(ANA).results[0].id)
    reopen_later(settings, monkeypatch, 29)
    assert len(store.conversations.summaries("ana")) == len(list(store.audit.lines())) == 1
    reopen_later(settings, monkeypatch, 31)
    assert store.conversations.summaries("ana") == list(store.audit.lines()) == []
    assert len(store.verified.marks("ana")) == len(store.memory.read("ana")) == 1


@pytest.mark.parametrize("settings", [None], indirect=True)
@pytest.mark.parametrize("auto_vacuum", ["FULL", "NONE"])
def test_the_file_shrinks_and_so_does_one_from_an_older_release(
    settings, answer, private_home, monkeypatch, auto_vacuum
):
    with closing(sqlite3.connect(private_home / "store.db")) as file:
        file.executescript(f"PRAGMA auto_vacuum = {auto_vacuum}; VACUUM")
    answer(ANA, rows=[["x" * 3_000_000]])
    reopen_later(settings, monkeypatch, 31)
    assert sum(path.stat().st_size for path in private_home.glob("store.db*")) < 500_000


def test_a_commit_is_on_the_disk_before_it_is_acknowledged():
    with closing(open_store(Settings.load())) as store, store._backend.writing() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
