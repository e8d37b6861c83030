import pytest

from prosa.core.caller import OWNER
from prosa.core.cancellation import Cancellation
from prosa.evaluate.judge import Judge
from prosa.evaluate.pack import Question

SCORES = "(VALUES ('a', 9), ('b', 7), ('c', 7), ('d', 1)) AS t(nome, nota)"
TOP_TWO = f"SELECT nome FROM {SCORES} ORDER BY nota DESC LIMIT 2"


def names(letters):
    return f"SELECT unnest(string_to_array('{letters}', NULL))"


def verdict(source, gold, given, ordered=False):
    question = Question(id="1", question="?", gold=gold, ordered=ordered)
    return Judge(source, Cancellation()).verdict(question, [source.run(given, OWNER)])


@pytest.mark.parametrize(
    ("gold", "given", "expected"),
    [
        ("VALUES (1, 'a'), (2, 'b')", "VALUES ('b', 2), ('a', 1)", "exact"),
        ("VALUES (1, 'a'), (2, 'b')", "VALUES ('a', 2), ('b', 1)", "wrong"),
        ("VALUES (1, 2), (3, 4)", "VALUES (2, 1), (3, 4)", "wrong"),
        ("VALUES ('a')", "VALUES (3, 'a')", "extra columns"),
        ("VALUES (3, 'a')", "VALUES ('a')", "wrong"),
        ("VALUES (3, 3)", "VALUES (3)", "wrong"),
        ("VALUES (1), (1), (2)", "VALUES (1), (2), (2)", "wrong"),
        ("VALUES (1), (2)", "VALUES (1), (2), (2)", "wrong"),
        ("SELECT 2", "SELECT 2.0", "exact"),
        ("SELECT 10 / 3.0", "SELECT round(10 / 3.0, 2)", "exact"),
        ("SELECT 10 / 3.0", "SELECT (10 / 3.0)::real", "exact"),
        ("SELECT 10 / 3.0", "SELECT round(10 / 3.0)", "wrong"),
        ("SELECT 10 / 3.0", "SELECT 10 / 3", "wrong"),
        ("SELECT 0.001::float8", "SELECT 0.00", "wrong"),
        ("SELECT 10000000.01", "SELECT 10000000.02", "wrong"),
        ("SELECT 10000001", "SELECT 10000002::float8", "wrong"),
        ("SELECT 9007199254740993", "SELECT 9007199254740992", "wrong"),
        ("SELECT 2026", "SELECT '2026'", "exact"),
        ("SELECT '01'", "SELECT '1'", "wrong"),
        ("SELECT 0", "SELECT NULL::int", "wrong"),
        ("SELECT 1", "SELECT true", "wrong"),
        ("SELECT 'NaN'::numeric, ARRAY[1]", "SELECT ARRAY[1], 'NaN'::float8", "exact"),
        ("SELECT date '2026-03-01'", "SELECT date_trunc('month', date '2026-03-09')", "exact"),
        ("SELECT 'Ana'", "SELECT 'ana'", "wrong"),
        (["SELECT 1", "SELECT 2"], "SELECT 2", "exact"),
        ([], "SELECT 1", "wrong"),
        ("SELECT 1 / 0", "SELECT 1", "unjudged"),
    ],
)
def test_rows_are_compared_by_what_they_say(awkward, gold, given, expected):
    assert verdict(awkward, gold, given) == expected


@pytest.mark.parametrize(
    ("gold", "ordered", "right", "wrong"),
    [
        (TOP_TWO, True, ["ab", "ac", "abc", "acb"], ["ba", "bc", "ad", "a", "abcd", "abb"]),
        (TOP_TWO, False, ["ab", "ca", "cba"], ["bc", "ad"]),
        (f"SELECT nome FROM {SCORES} ORDER BY -nota", True, ["abcd", "acbd"], ["dcba", "abc"]),
        (f"SELECT nome FROM {SCORES} ORDER BY nota DESC, 1 LIMIT 2", True, ["ab"], ["ac", "abc"]),
    ],
)
def test_a_tie_may_be_broken_either_way_or_kept(awkward, gold, ordered, right, wrong):
    verdicts = {letters: verdict(awkward, gold, names(letters), ordered) for letters in right + wrong}
    assert verdicts == dict.fromkeys(right, "exact") | dict.fromkeys(wrong, "wrong")


def test_rows_past_the_cap_are_compared_too(awkward):
    gold = "SELECT generate_series(1, 1500)"
    assert verdict(awkward, gold, gold) == "exact"
    assert verdict(awkward, gold, "SELECT generate_series(1, 1501)") == "wrong"


def test_a_database_with_no_rows_cannot_tell_right_from_wrong(new_database, open_source):
    source = open_source(new_database("CREATE TABLE t (n int)"))
    assert verdict(source, "SELECT n FROM t", "SELECT n + 1 FROM t") == "unjudged"
