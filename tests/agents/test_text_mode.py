"""Models that are poor at tools."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.agents.imitations import calls_in
from prosa.agents.text_mode import is_whole
from tests.chat.harness import COUNT
from tests.support.providers import Reply, ScriptedModel, call, sql

WORDS = Reply("São três pedidos.")
FENCED = Reply(f"```sql\n{COUNT};\n```")
QUERY = "SELECT count(*), 'a:b' FROM \"T\" WHERE x IN (1, 2)"
ESCAPED = QUERY.replace('"', '\\"')

# As granite-3.3-2b-instruct wrote them, up to where it ended or was stopped.
REAL_REPLIES = (Path(__file__).parents[1] / "cases" / "real_replies.jsonl").read_text(encoding="utf-8")


def is_short(request):
    return "executar_sql" not in request.system


@pytest.mark.parametrize(
    "text",
    [
        f"```sql\n{QUERY}\n```\nThen:\n```\nexecutar_sql: SELECT 2\n```",
        f"```sql\n{QUERY}\n```\n```sql\nexecutar_sql: {QUERY}\n```\nDone.",
        f'```sql\n{QUERY}\n```\n```json\n{{"name": "executar_sql", "arguments": {{"sql": "..."}}}}\n```',
        f"```\nexecutar_sql: {QUERY}\n```",
        f"```sql\nexecutar_sql\n{QUERY};\n```",
        f"executar_sql({QUERY})",
        f'I will call executar_sql("{ESCAPED}") now.',
        f'```python\nexecutar_sql(sql="""\n{QUERY}\n""")\n```',
        f'<|tool_call|>[{{"name": "executar_sql", "arguments": {{"sql": "{ESCAPED}"}}}}]',
        f'{{"function": {{"name": "executar_sql", "parameters": {{"query": "{ESCAPED}"}}}}}}',
        f'{{"executar_sql": "{ESCAPED}"}}',
        f'{{"exploratory": false, "sql": "{ESCAPED}"}}',
        f'{{"name": "executar_sql", "arguments": {{"sql": "{ESCAPED}",}}',
        f"<function=executar_sql>\n<parameter=sql>\n{QUERY}\n</parameter>\n</function>",
    ],
)
def test_the_query_is_read_once_however_a_call_is_imitated(text):
    [found] = calls_in(text)
    assert (found.name, found.arguments["sql"].rstrip(";"), found.imitated) == ("executar_sql", QUERY, True)


@given(
    st.lists(
        st.sampled_from(
            ["executar_sql", "buscar_valores", '{"name":', '"sql":', "SELECT 1", "```", *"(){}[]\"':\n"]
        )
    )
)
def test_any_reply_can_be_read(pieces):
    assert all(isinstance(found.arguments, dict) for found in calls_in("".join(pieces)))


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "executar_sql", "arguments": {"sql": "SELECT 41", "exploratory": true}}',
        '```sql\nSELECT 41\n```\nexecutar_sql(sql="SELECT 41", exploratory=True)',
        '```json\n{"name": "descrever_schema", "arguments": {"query": "pedidos"}}\n```',
        "buscar_valores(Santos)",
        "<tool_call>",
    ],
)
def test_an_imitated_look_is_neither_the_result_nor_the_answer(shop, text):
    turn = shop.ask("quantos pedidos?", [Reply(text), FENCED, WORDS])
    assert (turn.rows, turn.ending.text) == ([[[3]]], WORDS.text)


@pytest.mark.parametrize(
    "refusal",
    [
        Reply('"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser', status=400),
        Reply("No endpoints found that support tool use.", status=404),
    ],
)
def test_a_server_that_refuses_tools_is_asked_for_text_from_then_on(start, refusal):
    shop = start()
    assert shop.ask("quantos pedidos?", [refusal, FENCED, WORDS]).rows == [[[3]]]
    assert shop.ask("quantos pedidos?", [FENCED, WORDS]).rows == [[[3]]]
    assert (shop.requests[0].tools, is_short(shop.requests[0])) == ({}, True)

    named = []
    assert start(llm_tools="on").ask("quantos pedidos?", [refusal], on_setup_error=named.append).failed
    assert "LLM_TOOLS" in str(named[0])


def test_the_short_prompt_is_learnt_kept_and_given_up_at_the_first_real_call(start):
    with ScriptedModel() as model:

        def was_asked_for_text(*replies):
            model.play([*replies, WORDS])
            turn = start(provider=None, **model.settings).ask("quantos pedidos? Sou Ana")
            assert (turn.rows, turn.ending.usage.model_calls) == ([[[3]]], len(replies) + 1)
            assert "executar_sql" in model.requests[0].tools
            return is_short(model.requests[0])

        assert [was_asked_for_text(FENCED) for _ in range(3)] == [False, False, True]
        assert was_asked_for_text(call("buscar_valores", text="Santos"), sql(COUNT))
        assert [was_asked_for_text(FENCED) for _ in range(3)] == [False] * 3


def test_the_short_prompt_holds_a_date_only_for_a_question_that_needs_one(start):
    shop = start(llm_tools="off")
    for question, dated in [
        ("quantos pedidos?", False),
        ("pedidos de 2025", False),
        ("pedidos de março", True),
    ]:
        shop.ask(question, lambda _: Reply("Não sei."))
        [request] = shop.requests
        assert ("Now: " in request.text, "LIMIT" in request.text, request.body["temperature"]) == (
            dated,
            False,
            0,
        )


def test_generation_is_stopped_once_the_query_is_only_being_explained(start):
    shop = start(llm_tools="off")
    rambling = Reply(f"{FENCED.text}\n\n{'This query counts the orders. ' * 9}", stall=True)
    turn = shop.ask("quantos pedidos?", [rambling, WORDS])
    assert (turn.rows, turn.ending.usage.model_calls) == ([[[3]]], 2)
    assert shop.requests[0].client_left.wait(20)

    two_parts = Reply(f"{FENCED.text}\nE os clientes:\n```sql\nSELECT count(*) FROM clientes\n```")
    assert shop.ask("quantos pedidos? e quantos clientes?", [two_parts, WORDS]).rows == [[[3]], [[3]]]


def test_a_model_that_loops_or_takes_no_temperature_is_asked_again_without_it(start):
    shop = start(llm_tools="off")
    for fault in (
        Reply(["```sql\nSELECT 1", *[" + 1" * 100] * 20]),
        Reply("Unsupported: temperature", status=400),
    ):
        assert shop.ask("quantos pedidos?", [fault, FENCED, WORDS]).rows == [[[3]]]
        assert ["temperature" in request.body for request in shop.requests] == [True, False, False]


def test_a_model_without_tools_is_told_the_fault_but_not_shown_its_query_and_gets_three_tries(start):
    shop, wrong = start(llm_tools="off"), Reply("```sql\nSELECT count(cidade) FROM pedidos\n```")
    assert shop.ask("quantos pedidos?", [wrong, FENCED, WORDS]).rows == [[[3]]]
    assert "Only these tables have cidade: clientes" in shop.requests[1].text
    assert "count(cidade)" not in shop.requests[1].text
    assert shop.ask("quantos pedidos?", [wrong] * 6).failed
    assert len(shop.requests) == 3


def test_a_query_that_the_model_thought_unlikely_is_shown_at_once_with_a_warning(start):
    shop = start(llm_tools="off")
    wordy = Reply(f"{'Well. ' * 15}{FENCED.text}", logprob=-0.4)
    for reply, kinds in [(FENCED.but(logprob=-1), ["model_unsure"]), (wordy, [])]:
        [result] = shop.ask("quantos pedidos?", [reply, WORDS]).ending.results
        assert [warning.kind for warning in result.warnings] == kinds


@pytest.mark.parametrize("case", [json.loads(line) for line in REAL_REPLIES.splitlines()])
def test_a_real_reply_gives_its_one_query_and_is_never_stopped_inside_it(case):
    reply, query = case["reply"], case["sql"]
    assert [found.arguments["sql"] for found in calls_in(reply)] == [query]
    assert not any(is_whole(reply[:end]) for end in range(reply.index(query) + len(query)))
