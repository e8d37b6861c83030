from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from prosa.core.caller import OWNER, Caller
from prosa.core.errors import SetupError
from prosa.store import OpenConversation
from prosa.store.credentials import LIFETIMES, digest_of
from prosa.store.tables import metadata

ANA = Caller("ana")


def holder(store, secret):
    return store.credentials.holder(digest_of(secret))


def test_a_token_gives_its_user_and_role_and_is_stored_nowhere(store):
    token = store.users.add("ana", "vendas")
    session = store.credentials.open_session(token).token
    assert holder(store, token) == holder(store, session) == Caller("ana", "vendas")
    assert holder(store, token[:-1]) is None
    with store._backend.reading() as connection:
        dump = str([connection.execute(table.select()).all() for table in metadata.sorted_tables])
    assert "vendas" in dump
    assert token not in dump
    assert session not in dump


def test_bad_names_and_roles_are_refused(store):
    store.users.add("José")
    for name in ("", " ana", OWNER.user, "a\nb", "a\0", "x" * 101, "Jose\u0301"):
        with pytest.raises(SetupError):
            store.users.add(name)
    for role in ("", "none"):
        with pytest.raises(SetupError):
            store.users.add("ana", role)
    with pytest.raises(SetupError, match="no user"):
        store.users.remove("ana")
    assert [user.name for user in store.users.all()] == ["José"]


def test_rotating_revokes_the_token_and_its_sessions_and_keeps_the_data(store, answer):
    old = store.users.add("ana")
    session = store.credentials.open_session(old).token
    answer(ANA)
    new = store.users.rotate("ana")
    assert (holder(store, old), holder(store, session), holder(store, new)) == (None, None, ANA)
    assert len(store.conversations.summaries("ana")) == 1


def test_a_name_given_again_starts_empty_even_if_an_old_turn_ends_late(store, answer):
    old = store.users.add("ana")
    first = answer(ANA)
    store.verified.mark("ana", first.results[0].id)
    unfinished = [
        OpenConversation.new(),
        OpenConversation.new(),
        store.conversations.open("ana", first.conversation_id),
    ]
    store.users.remove("ana")
    answer(ANA, opened=unfinished[0])
    store.users.add("ana")
    answer(ANA, opened=unfinished[1])
    answer(ANA, opened=unfinished[2])
    assert holder(store, old) is None
    assert store.conversations.summaries("ana") == store.verified.marks("ana") == []
    assert store.conversations.result("ana", first.results[0].id) is None
    assert store.memory.read("ana") == {}
    assert len(list(store.audit.lines(user="ana"))) == 4


def test_a_sign_in_code_opens_one_session_and_nothing_else(store):
    code = store.credentials.sign_in_code(OWNER.user)
    assert holder(store, code) is None
    with ThreadPoolExecutor(8) as threads:
        [session] = filter(None, threads.map(store.credentials.open_session, [code] * 8))
    assert holder(store, session.token) == OWNER
    assert store.credentials.open_session(session.token) is None
    store.credentials.close_session(digest_of(session.token))
    assert holder(store, session.token) is None


def test_signing_out_never_revokes_a_users_own_token(store):
    token = store.users.add("ana")
    store.credentials.close_session(digest_of(token))
    assert holder(store, token) == ANA


def test_codes_and_sessions_expire(store, monkeypatch):
    token = store.users.add("ana")
    for kind in LIFETIMES:
        monkeypatch.setitem(LIFETIMES, kind, timedelta(seconds=-1))
    assert store.credentials.open_session(store.credentials.sign_in_code("ana")) is None
    assert holder(store, store.credentials.open_session(token).token) is None
