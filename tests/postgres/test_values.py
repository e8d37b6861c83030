import json

import pytest

from tests.support.postgres import read_cases


@pytest.mark.parametrize("case", read_cases("values.jsonl"), ids=lambda case: case["kind"])
def test_values_are_exact(awkward, case):
    sent = awkward.database.execute(case["sql"]).model_dump_json()
    # As text, so that true is not taken for 1.
    assert json.dumps(json.loads(sent)["rows"]) == json.dumps(case["rows"])
