import pytest

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError
from tests.support.postgres import read_cases


def cases(expectation):
    found = [case for case in read_cases("mistakes.jsonl") if case["expect"] == expectation]
    return pytest.mark.parametrize("case", found, ids=lambda case: case["kind"])


@cases("repaired")
def test_a_mistake_with_one_meaning_gives_the_right_rows(awkward, case):
    result = awkward.run(case["sql"], OWNER)
    assert (result.rows, result.warnings) == (awkward.run(case["right"], OWNER).rows, [])
    assert awkward.run(result.sql, OWNER) == result


@cases("flagged")
def test_a_wrong_number_runs_as_written_with_a_warning_and_the_right_query_without(awkward, case):
    wrong, right = awkward.run(case["sql"], OWNER), awkward.run(case["right"], OWNER)
    assert wrong.sql == case["sql"]
    assert wrong.rows != right.rows
    assert (len(wrong.warnings), right.warnings) == (1, [])


@cases("untouched")
def test_a_right_query_runs_as_written_with_no_warning(awkward, case):
    result = awkward.run(case["sql"], OWNER)
    assert (result.sql, result.warnings) == (case["sql"], [])


@cases("error")
def test_what_has_no_single_meaning_is_not_guessed_at(awkward, case):
    with pytest.raises(ToolError):
        awkward.run(case["sql"], OWNER)
