import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.agents.figures import invented_figures
from prosa.agents.sql_in_text import find_sql
from prosa.llm.reasoning import VisibleText, strip_reasoning
from prosa.sql.fences import unfence

CTE = "WITH a AS (SELECT 1 x), b AS (SELECT 2 y) SELECT x+y FROM a,b"
QUERIES = [
    "SELECT 1",
    CTE,
    "select nome from clientes where cidade = 'São Paulo; SP. Ok'",
    "SELECT Name\nFROM Singer\n\nWHERE age > 1.5\n  AND x\nOrder by 1",
    "SELECT a -- it's; fine\nFROM t\nwhere b\nlimit 3",
    "(SELECT 1) UNION (SELECT 2)",
]
WRAPPINGS = [
    "{}",
    "{};",
    "```sql\n{}\n```",
    "Here:\n```\n{}\n```\nDone, with pleasure.",
    "```sql\n{}",
    "I will start with a query: {}; it adds them up.",
    "Working with your data.\n{}\nThis gives the total, with no filter.",
    "Segue a consulta:\n\n{}\n\nÉ só isso.",
    "Use: {}\n\n**Explanation:** it's simple.",
    "Run `{}` to see.",
    "Let us go with this: {} That should do it.",
    "With pleasure: {}. Anything else?",
    "<sql>{}</sql>",
]
PIECES = st.lists(
    st.sampled_from(
        [*QUERIES, *"'\"`;\n.()\\\0", "```", "sql", "<think>", "</think>", '"sql": "', " with ", "$$"]
    )
    | st.text(max_size=8),
    max_size=25,
)


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_the_whole_statement_is_found_however_it_is_wrapped(wrapping):
    for query in QUERIES:
        assert [found.rstrip(";") for found in find_sql(wrapping.format(query))] == [query]


@pytest.mark.parametrize(
    "text",
    [
        "Select one from the list.",
        "Please select a year, with care.",
        "Which do you mean?\nselect by value or from units?",
        "I only run SELECT queries.",
        "I can only run SELECT queries to read from your tables, not change them.",
        "Só posso fazer consultas SELECT (leitura), sem alterar nada.",
        "```python\nprint(1)\n```",
    ],
)
def test_prose_is_not_taken_for_sql(text):
    assert find_sql(text) == []


@pytest.mark.parametrize(
    "rest", ["\nWHRE status = 'x'", "\nWHERE status = ", "\nWher pago\nAND x", " Wher pago"]
)
def test_a_broken_statement_is_never_shortened_to_one_that_parses(rest):
    text = f"SELECT count(*) FROM pedidos{rest}"
    assert find_sql(text) == [text.strip()]


def test_a_fence_may_hold_several_queries_but_nothing_else():
    assert find_sql("```sql\nSELECT ';';\n\n-- b\nSELECT 2;\n```") == ["SELECT ';'", "-- b\nSELECT 2"]
    assert find_sql("```sql\nSELECT 1; DROP TABLE t\n```") == ["SELECT 1; DROP TABLE t"]


def test_another_dialect_is_found_without_the_prose_after_it():
    assert find_sql("Aqui:\nSELECT `a b` FROM t LIMIT 1, 2\nIsso traz duas linhas.") == [
        "SELECT `a b` FROM t LIMIT 1, 2"
    ]


def test_several_statements_are_found():
    assert find_sql("A:\n```sql\nSELECT 1\n```\nB:\n```sql\nSELECT 2\n```") == ["SELECT 1", "SELECT 2"]
    assert find_sql("SELECT 1;\nSELECT 2;") == ["SELECT 1", "SELECT 2"]
    assert unfence("SELECT '```a```'") == "SELECT '```a```'"


@given(PIECES)
def test_any_reply_gives_only_pieces_of_itself(pieces):
    text = "".join(pieces)
    assert all(found in text or '"sql"' in text or "```" in text for found in find_sql(text))


@pytest.mark.parametrize(
    "unit", ["SELECT (", "with a ", "`", "'", "\n", " ", "Select ", "a. ", '"sql":"', "/*"]
)
def test_a_long_repetitive_reply_is_read_to_its_end(unit):
    assert len(find_sql("SELECT 1 " + unit * (150_000 // len(unit)))) <= 30


@given(st.lists(st.integers(1, 9), max_size=30))
def test_reasoning_is_dropped_wherever_the_chunks_break(sizes):
    text, shown = "<think>a < b</think>\n São <três> casos. ", []
    visible = VisibleText(shown.append, starts_by_reasoning=False)
    for size in [*sizes, len(text)]:
        visible.add(text[:size])
        text = text[size:]
    assert shown[-1] == "São <três> casos."
    assert not any("a <" in so_far for so_far in shown)


def test_reasoning_that_never_ends_leaves_nothing():
    assert strip_reasoning("<think>maybe SELECT 1") == ""


def test_a_figure_is_known_however_it_is_punctuated():
    prompt = ['{"rows":[[7,1234.5]]}', "2026-03-01"]
    assert invented_figures("1. R$ 1.234,50 ou 1,234.50\n2. 7 em 01/03/2026", prompt) == []
    assert invented_figures("São 42, ou 123,45.", prompt) == ["42", "123,45"]
    assert invented_figures("42.", prompt) == ["42"]


def test_the_clock_and_a_column_size_vouch_for_no_count():
    prompt = ["valor numeric(8,2)", "Now: Saturday 2027-01-02 11:42"]
    assert invented_figures("The answer is 2, or 42, or 8.", prompt) == ["8", "2", "42"]
    assert invented_figures("Hoje é 2 de janeiro de 2027, 11:42 (January 2, 2027; 02/01/2027).", prompt) == []


@pytest.mark.parametrize(
    ("reply", "invented"),
    [
        ("Você quer os últimos 30 ou 90 dias?", []),
        ("Considero 30, 60 ou 90 dias?", []),
        ("Qual período?\n- 30 dias\n- 90 dias", []),
        ("Which ones? I can list the top 5 or 10.", []),
        ("Acima de R$ 1.000,00?", []),
        ("São 42. Quer vê-los?", ["42"]),
        ("Temos 42 pedidos, quer vê-los?", ["42"]),
        ("São 42 pedidos ou mais, certo?", ["42"]),
    ],
)
def test_a_question_back_may_propose_figures_and_state_none(reply, invented):
    assert invented_figures(reply, []) == invented
