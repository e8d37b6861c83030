import pytest

from prosa.cli.checkup import examine
from tests.support.providers import Reply, sql


@pytest.mark.parametrize(
    ("script", "level", "said"),
    [
        ([sql("SELECT count(*) FROM clientes"), Reply("Three.")], "ok", "rightly"),
        ([Reply("Hello.")], "warning", "words and no rows"),
        ([Reply("The context is too small.", status=400)], "error", "support.log"),
    ],
)
def test_doctor_asks_a_real_question_that_leaves_no_trace(shop, script, level, said):
    shop.model.play(script)
    *_, (found, text) = examine(shop.application)
    assert (found, said in text) == (level, True)
    assert shop.requests[0].question == "How many rows does clientes have?"
    assert not list(shop.store.audit.lines())
