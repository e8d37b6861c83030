from contextlib import closing

import pytest

from prosa.core.settings import Settings
from prosa.events import Answer, ChatResult
from prosa.store import OpenConversation, new_id, open_store


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request):
    url = request.getfixturevalue("new_database")() if request.param == "postgresql" else None
    return Settings.load(prosa_state_url=url)


@pytest.fixture
def store(settings):
    with closing(open_store(settings)) as store:
        yield store


@pytest.fixture
def answer(store):
    """`answer(caller, question)` saves a turn with one result for each SQL, and returns its `Answer`."""

    def save(caller, question="quantos?", conversation_id=None, sql=("SELECT 1",), rows=([1],), opened=None):
        if not opened:
            opened = (
                store.conversations.open(caller.user, conversation_id)
                if conversation_id
                else OpenConversation.new()
            )
        results = [ChatResult(id=new_id(), database="loja", sql=s, columns=[], rows=list(rows)) for s in sql]
        ending = Answer(conversation_id=opened.id, text=f"sobre {question}", results=results, source="model")
        store.save_turn(caller, opened, question, ending, topic=question)
        return ending

    return save
