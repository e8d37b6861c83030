"""One suite, through each provider's real client."""

import json
import threading

import pytest

from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.errors import SetupError
from prosa.core.messages.failures import CALL_IGNORED
from tests.chat.harness import COUNT
from tests.support.postgres import free_port
from tests.support.providers import PROVIDERS, Reply, ToolCall, sql
from tests.support.waiting import wait_until

WORDS = Reply("São três pedidos.")


@pytest.fixture(params=PROVIDERS)
def provider(request):
    return request.param


@pytest.fixture
def shop(start, provider):
    return start(provider=provider)


def test_a_question_costs_one_call_to_rows_and_two_in_all(shop):
    rows_were_shown = threading.Event()

    def script(request):
        return sql(COUNT) if request.tools else WORDS if rows_were_shown.wait(20) else Reply(status=400)

    turn = shop.ask(
        "quantos pedidos?", script, on_event=lambda e: e.event == "result" and rows_were_shown.set()
    )
    assert (turn.rows, turn.ending.text, turn.ending.source) == ([[[3]]], WORDS.text, "model")
    analyst, writer = shop.requests
    assert analyst.client_port == writer.client_port
    assert "pedidos(" in analyst.system
    assert analyst.tools["executar_sql"]["required"] == ["sql"]
    assert "clientes" not in writer.text
    usage = turn.ending.usage
    assert (usage.model_calls, usage.completion_tokens) == (2, 4)
    assert usage.prompt_tokens == sum(len(request.prompt) // 4 + 1 for request in shop.requests)


def test_an_error_goes_back_with_the_signature_and_reaches_only_the_log(shop):
    wrong = sql("SELECT segredo FROM nada").but(signed=True, text="Vejamos.")
    turn = shop.ask("quantos pedidos?", [wrong, sql(COUNT), WORDS])
    [notice] = turn.of("tool_error")
    assert (notice.message, turn.rows) == ("A consulta cita uma tabela que não existe.", [[[3]]])
    assert "nada" in shop.requests[1].tool_results[0]
    assert not any(word in turn.seen + shop.requests[2].text for word in ("segredo", "FROM nada", "Vejamos"))
    assert notice.reference in shop.log
    assert "segredo" in shop.log


def test_eight_calls_of_a_step_run_and_every_call_is_answered(shop):
    statements = ["SELECT 1 FROM nada", *["SELECT 7"] * 9]
    ten = sql(*statements, exploratory=True)
    turn = shop.ask("quantos pedidos?", [ten, sql(COUNT), WORDS])
    answers = shop.requests[1].tool_results
    assert json.loads(answers[0])["kind"] == "undefined_table"
    assert [json.loads(answer)["rows"] for answer in answers[1:8]] == [[[7]]] * 7
    assert answers[8:] == [CALL_IGNORED] * 2
    assert turn.rows == [[[3]]]


def test_calls_to_no_tool_count_towards_the_eight(shop):
    calls = (*[ToolCall("inventada", {"a": "b"})] * 8, *sql("SELECT 9").calls, ToolCall("outra", {"a": "b"}))
    turn = shop.ask("quantos pedidos?", [Reply(calls=calls), sql(COUNT), WORDS])
    assert shop.requests[1].tool_results[8:] == [CALL_IGNORED] * 2
    assert turn.rows == [[[3]]]


def test_sql_sent_as_text_runs_and_its_error_goes_back(shop):
    script = [
        Reply("```sql\nSELECT 1 FROM nada\n```"),
        Reply(["<thi", "nk>SELECT 1</th", "ink>SELECT 2"]),
        WORDS,
    ]
    assert shop.ask("um número", script).rows == [[[2]]]
    assert "undefined_table" in shop.requests[1].messages[-1][1]


@pytest.mark.parametrize("fault", [{"out_of_tokens": True}, {"cut": True}])
def test_a_reply_cut_short_is_never_run(shop, fault):
    for fragment in (Reply(COUNT), sql(COUNT)):
        turn = shop.ask("quantos pedidos do cliente 3?", [fragment.but(**fault)] * 3)
        assert turn.failed
        assert not turn.of("result")
        assert len(shop.requests) == 3


def test_passing_faults_are_tried_three_times(shop):
    faults = [
        Reply("MARCADOR", status=429),
        Reply("MARCADOR", status=500),
        Reply(error_code=429),
        Reply("SELECT 1", error_code=429),
        Reply(""),
    ]
    for fault in faults:
        assert (
            shop.ask("quantos pedidos?", [fault, fault, sql(COUNT), fault, WORDS]).ending.text == WORDS.text
        )
        turn = shop.ask("quantos pedidos?", [fault] * 9)
        assert turn.failed
        assert len(shop.requests) == 3
        assert "MARCADOR" not in turn.seen
    assert "MARCADOR" in shop.log


def test_a_refused_request_is_not_repeated(shop):
    turn = shop.ask("quantos pedidos?", [Reply("maximum context length exceeded", status=400)] * 3)
    assert turn.failed
    assert len(shop.requests) == 1


def test_a_provider_that_stalls_is_left(start, provider):
    shop = start(provider=provider, llm_timeout_seconds=0.1)
    assert shop.ask(
        "quantos pedidos?", [Reply(stall=True), Reply("SELECT", stall=True), Reply(stall=True)]
    ).failed
    wait_until(lambda: [request.client_left.is_set() for request in shop.requests] == [True] * 3)


@pytest.mark.parametrize("text", ["", "São três"])
def test_cancelling_hangs_up_on_the_provider(shop, text):
    cancellation = Cancellation()

    def script(request):
        if request.tools:
            return sql(COUNT)
        threading.Timer(0.05, cancellation.cancel).start()
        return Reply(text, stall=True)

    with pytest.raises(CancelledError):
        shop.ask("quantos pedidos?", script, cancellation=cancellation)
    assert shop.requests[1].client_left.wait(20)
    assert [line.outcome for line in shop.store.audit.lines()] == ["cancelled"]


def test_set_up_mistakes_are_named(start, provider):
    mistakes = {
        "does not know the model x": {"llm_model": f"{provider}/x"},
        "cannot be reached": {"llm_base_url": f"http://127.0.0.1:{free_port()}"},
    }
    if provider != "ollama":
        mistakes[f"{provider.upper()}_API_KEY"] = {f"{provider}_api_key": "a-wrong-key"}
    for cause, settings in mistakes.items():
        shop, named = start(provider=provider, **settings), []
        with pytest.raises(SetupError, match=cause):
            shop.application.chat.ping_model()
        assert shop.ask("quantos pedidos?", on_setup_error=named.append).failed
        assert cause in str(named[0])
        assert "a-wrong-key" not in shop.log


def test_a_model_that_answers_passes_the_test_call(shop):
    shop.model.play([Reply("OK")])
    shop.application.chat.ping_model()
    assert len(shop.requests) == 1


@pytest.mark.parametrize("text", ["", "SELECT 1"])
def test_a_refusal_is_sent_once_and_never_run(shop, text):
    turn = shop.ask("quantos pedidos?", [Reply(text, refused=True)] * 3)
    assert (turn.failed, turn.of("result"), len(shop.requests)) == (True, [], 1)


def test_no_credit_and_no_access_are_named_and_sent_once(shop):
    for fault, cause in [
        (Reply("You exceeded your current quota: insufficient_quota", status=429), "no credit"),
        (Reply("Your credit balance is too low to access the API.", status=400), "no credit"),
        (Reply("Project p does not have access to model m", status=403), "no access"),
    ]:
        named = []
        assert shop.ask("quantos pedidos?", [fault] * 3, on_setup_error=named.append).failed
        assert cause in str(named[0])
        assert len(shop.requests) == 1
