import json
from contextlib import closing

import pytest
from typer.testing import CliRunner

from prosa.cli.main import build_app
from prosa.core.caller import Caller
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.store import open_store
from prosa.store.credentials import digest_of


@pytest.fixture
def store():
    with closing(open_store(Settings.load())) as store:
        yield store


def prosa(*arguments):
    return CliRunner().invoke(build_app(), arguments, catch_exceptions=False).output


def test_users_are_added_listed_rotated_and_removed(store):
    def holder(output):
        return store.credentials.holder(digest_of(output.split()[-1]))

    added = prosa("users", "add", "ana", "--role", "vendas")
    assert "The role was not checked. No database was given" in added
    assert holder(added) == Caller("ana", "vendas")
    assert prosa("users", "list").split()[::4] == ["ana", "vendas"]
    rotated = prosa("users", "rotate", "ana")
    assert (holder(added), holder(rotated)) == (None, Caller("ana", "vendas"))
    prosa("users", "remove", "ana")
    assert holder(rotated) is None


def test_the_audit_trail_prints_users_text_without_letting_it_forge_a_line(store):
    question = "oi\n2027-01-01 00:00:00  bia  chat  ok\x1b[2J"
    store.audit.record(
        Caller("ana"),
        channel="chat",
        question=question,
        database="loja",
        sql="SELECT 1",
        row_count=0,
        outcome="ok",
    )
    head, *details = prosa("audit").splitlines()
    assert head.endswith("  ana  chat  loja  ok  rows: 0")
    assert details == [r"  question: oi\n2027-01-01 00:00:00  bia  chat  ok\x1b[2J", "  sql: SELECT 1"]
    assert json.loads(prosa("audit", "--json", "--since", "2020-01-01"))["question"] == question
    assert prosa("audit", "--user", "bia") == ""


def test_a_curator_and_an_address_are_given_changed_and_checked(store):
    prosa("users", "add", "ana", "--curator", "--email", "ana@example.com")
    assert prosa("users", "list").endswith("no role  curator  ana@example.com\n")
    prosa("users", "set", "ana", "--no-curator")
    assert (store.users.is_curator("ana"), store.users.get("ana").email) == (False, "ana@example.com")
    with pytest.raises(SetupError, match="not an e-mail address"):
        prosa("users", "set", "ana", "--email", "ana@example.com\nBcc: bia@example.com")
    prosa("users", "set", "ana", "--email", "")
    assert store.users.get("ana").email is None


def test_the_audit_trail_is_summed_up_and_filtered_by_outcome(store):
    for question, outcome in [("a?", "ok"), ("Vai chover?", "no_answer"), ("vai chover", "no_answer")]:
        store.audit.record(Caller("ana"), channel="api", question=question, outcome=outcome)
    summary = json.loads(prosa("audit", "--summary", "--json"))
    assert (summary["outcome"], summary["unanswered"]) == ({"no_answer": 2, "ok": 1}, {"Vai chover?": 2})
    assert "      2   67%  no_answer" in prosa("audit", "--summary").splitlines()
    assert json.loads(prosa("audit", "--outcome", "ok", "--last", "1", "--json"))["question"] == "a?"
    assert "It is one of" in prosa("audit", "--outcome", "falied")
