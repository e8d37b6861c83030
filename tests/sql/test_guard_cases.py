import pytest

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError
from prosa.sql.guard import guard
from tests.support.postgres import read_cases

CASES = read_cases("guard.jsonl")


def sql_of(expectation):
    return [
        pytest.param(case["sql"], case["kind"], id=case["sql"][:70])
        for case in CASES
        if case["expect"] == expectation
    ]


@pytest.mark.parametrize(("sql", "kind"), sql_of("refuse"))
def test_the_guard_alone_refuses(awkward, sql, kind):
    with pytest.raises(ToolError) as refusal:
        guard(sql, awkward.knowledge(OWNER).catalog)
    assert refusal.value.kind == ("syntax" if kind == "nothing to run" else "refused")


@pytest.mark.parametrize(("sql", "kind"), sql_of("run"))
def test_ordinary_queries_run_as_written(awkward, sql, kind):
    assert awkward.run(sql, OWNER).sql == sql
