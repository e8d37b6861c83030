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
        assert [mark.question for mark in store.verified.marks("ana") if mark.confirmed] == ["qual o total?"]
        assert [line.outcome for line in store.audit.lines()] == ["ok", "failed"]
        if sample.stem >= "0002":
            check_what_the_team_keeps(store)


def check_what_the_team_keeps(store):
    assert (store.users.is_curator("ana"), store.users.get("ana").email) == (True, "ana@example.com")
    assert [(flag.reason, flag.comment) for flag in store.flags.still_open()] == [("wrong", "faltou 2025")]
    assert [published.sql for published in store.verified.of_team()] == ["SELECT count(*) FROM pedidos"]
    [listed] = store.boards.listed_for("(owner)")
    board, [card] = store.boards.get("ana", listed.id)
    assert (board.title, card.question, card.chart.kind) == ("Diretoria", "Total", "number")
    assert store.subscriptions.of("ana")[board.id].frequency == "weekly"
    assert store.readings.of("ana", "vendas por mês") == "soma de valor por mês"


def test_old_marks_of_follow_ups_and_half_answers_wait_to_be_confirmed(settings, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("prosa.store.migrations.REVISION", "0001")
        with closing(open_store(settings)) as store, store._backend.writing() as connection:
            run, at = connection.exec_driver_sql, "'2026-06-17 12:00:00'"
            run(f"INSERT INTO conversations VALUES ('c', 'ana', 'oi', {at})")
            for id, later, text in [
                ("whole", False, "Dá 3."),
                ("later", True, "Dá 3."),
                ("half", False, "Dá 3. Não consegui responder a uma parte da pergunta."),
            ]:
                run(
                    f"INSERT INTO turns VALUES ('{id}', 'c', {at}, {later}, '?', '{text}', "
                    "'model', '[]', '[]', NULL)"
                )
                run(f"INSERT INTO marks VALUES ('{id}', 'ana', {at}, '{id}', '[]', {later}, false)")
    with closing(open_store(settings)) as store:
        marks = {mark.id: mark.confirmed for mark in store.verified.marks("ana")}
        assert marks == {"whole": True, "later": False, "half": False}
        assert len(store.conversations.get("ana", "c").turns) == 3
