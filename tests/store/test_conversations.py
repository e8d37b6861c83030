from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from prosa.core.caller import Caller
from prosa.core.resources import Query
from prosa.events import ChatResult, Failure
from prosa.store import OpenConversation, StoreError

ANA, BIA = Caller("ana", "vendas"), Caller("bia")


def test_turns_come_back_in_order_with_their_exact_rows(store, answer):
    rows = [["9007199254740993", 0.1 + 0.2, None, {"a": [1]}, "ação"]]
    first = answer(ANA, "um", sql=["SELECT 1", "SELECT 2"], rows=rows)
    answer(ANA, "dois", first.conversation_id)
    conversation = store.conversations.get("ana", first.conversation_id)
    assert (conversation.title, [turn.question for turn in conversation.turns]) == ("um", ["um", "dois"])
    assert conversation.turns[0].results == first.results
    recent = store.conversations.open("ana", first.conversation_id).recent
    assert [(turn.text, len(turn.queries)) for turn in recent] == [("sobre um", 2), ("sobre dois", 1)]
    assert store.memory.read("ana") == {"ultimo_tema": "dois"}


def test_a_long_conversation_is_read_backwards_in_parts_while_it_grows(store, answer):
    def read(**part):
        found = store.conversations.get("ana", conversation, **part)
        return found.earlier, [(turn.question, len(turn.results)) for turn in found.turns]

    conversation = None
    for question in "abcde":
        conversation = answer(ANA, question, conversation).conversation_id
    assert read(limit=2) == read(limit=2, before=99) == (3, [("d", 1), ("e", 1)])
    answer(ANA, "f", conversation)
    assert read(limit=2, before=3) == (1, [("b", 1), ("c", 1)])
    assert read(limit=2, before=1) == (0, [("a", 1)])
    assert read(before=0) == (0, [])


def test_the_latest_conversation_is_listed_first(store, answer):
    first = answer(ANA, "um")
    answer(ANA, "dois")
    answer(ANA, "três", first.conversation_id)
    assert [summary.title for summary in store.conversations.summaries("ana")] == ["um", "dois"]
    assert [summary.title for summary in store.conversations.summaries("ana", 1, 1)] == ["dois"]


def test_nothing_of_one_user_is_found_under_another(store, answer):
    saved = answer(ANA)
    mark = store.verified.mark("ana", result := saved.results[0].id)
    assert store.conversations.summaries("bia") == store.verified.marks("bia") == []
    for look in (store.conversations.get, store.conversations.open, store.conversations.delete):
        assert not look("bia", saved.conversation_id)
    for look in (store.conversations.result, store.verified.mark, store.verified.unmark):
        assert not look("bia", result)
    store.verified.set_aside("bia", mark.id)
    assert store.verified.marks("ana") == [mark]


def test_deleting_takes_the_results_and_is_not_undone_by_a_turn_in_progress(store, answer):
    saved = answer(ANA)
    unfinished = store.conversations.open("ana", saved.conversation_id)
    assert store.conversations.delete("ana", saved.conversation_id)
    answer(ANA, opened=unfinished)
    assert store.conversations.summaries("ana") == []
    assert store.conversations.result("ana", saved.results[0].id) is None


def test_a_failed_turn_or_a_stopped_one_is_audited_and_kept_with_the_rows_it_showed(store):
    failure = Failure(message="Falha", reference="abc")
    shown = ChatResult(id="r", database="loja", sql="SELECT 1", columns=[], rows=[[1]])
    store.save_turn(ANA, OpenConversation.new(), "sem linhas", None)
    store.save_turn(ANA, opened := OpenConversation.new(), "com linhas", failure, shown=[shown])
    assert [summary.title for summary in store.conversations.summaries("ana")] == ["com linhas", "sem linhas"]
    [turn] = store.conversations.get("ana", opened.id).turns
    assert (turn.text, turn.reference, turn.results) == ("Falha", "abc", [shown])
    assert [
        (line.role, line.question, line.sql, line.row_count, line.outcome) for line in store.audit.lines()
    ] == [
        ("vendas", "sem linhas", None, None, "cancelled"),
        ("vendas", "com linhas", "SELECT 1", 1, "failed"),
    ]


def test_a_turn_is_saved_whole_or_not_at_all(store, answer):
    saved = answer(ANA, "um")
    with pytest.raises(StoreError):
        # Its result's id is taken, which is found out after the turn's own row is written.
        store.save_turn(ANA, store.conversations.open("ana", saved.conversation_id), "dois", saved)
    answer(ANA, "três", saved.conversation_id)
    assert [turn.question for turn in store.conversations.get("ana", saved.conversation_id).turns] == [
        "um",
        "três",
    ]


def test_text_that_no_database_can_hold_is_replaced(store, answer):
    odd = "a\0b\ud800"
    saved = answer(ANA, odd, sql=[odd], rows=[[odd]])
    store.audit.record(ANA, channel="mcp", sql=odd, database=odd, outcome="syntax")
    conversation = store.conversations.get("ana", saved.conversation_id)
    assert conversation.turns[0].question == list(store.audit.lines())[-1].sql == "a�b�"
    assert conversation.model_dump_json()
    assert store.conversations.get("ana", odd) is None


def test_turns_from_many_threads_are_all_kept(store, answer):
    conversation = answer(ANA).conversation_id
    with ThreadPoolExecutor(16) as threads:
        list(threads.map(lambda number: answer(ANA, str(number), conversation), range(64)))
    assert len(store.conversations.get("ana", conversation).turns) == 65


def test_a_mark_covers_the_whole_answer_and_outlives_its_conversation(store, answer):
    first = answer(ANA, "um", sql=["SELECT 1", "SELECT 2"])
    second = answer(ANA, "e dois?", first.conversation_id)
    for result in (*first.results, *second.results):
        store.verified.mark("ana", result.id)
    store.conversations.delete("ana", first.conversation_id)
    later, earlier = store.verified.marks("ana")
    assert earlier.queries == [Query(database="loja", sql="SELECT 1"), Query(database="loja", sql="SELECT 2")]
    assert (earlier.follow_up, later.follow_up) == (False, True)
    assert store.verified.unmark("ana", later.id)
    assert store.verified.marks("ana") == [earlier]


def test_a_mark_set_aside_is_not_used_until_it_is_made_again(store, answer):
    saved = answer(ANA)
    store.verified.set_aside("ana", store.verified.mark("ana", saved.results[0].id).id)
    assert store.verified.marks("ana") == []
    assert not store.conversations.get("ana", saved.conversation_id).turns[0].verified
    store.verified.mark("ana", saved.results[0].id)
    assert store.conversations.get("ana", saved.conversation_id).turns[0].verified


def test_the_audit_trail_is_filtered_and_read_past_one_page(store, monkeypatch):
    monkeypatch.setattr("prosa.store.audit._PAGE_LINES", 2)
    for number in range(7):
        if number == 5:
            halfway = datetime.now(UTC)
        store.audit.record((ANA, BIA)[number % 2], channel="mcp", row_count=number, outcome="ok")

    def numbers(**filters):
        return [line.row_count for line in store.audit.lines(**filters)]

    assert numbers() == numbers(last=100) == list(range(7))
    assert numbers(user="ana", last=3) == [2, 4, 6]
    assert numbers(since=halfway) == [5, 6]
