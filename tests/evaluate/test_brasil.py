"""From question to rows, on a whole pack. A scripted provider says nothing of a model's accuracy."""

from pathlib import Path

from rich.progress import Progress

from prosa.core.settings import Settings
from prosa.evaluate.pack import read_pack
from prosa.evaluate.runner import Plan, evaluate
from tests.support.providers import Reply, ScriptedModel, answering

PACK = Path(__file__).parent / "brasil"


def test_gold_served_by_a_provider_comes_back_as_the_right_rows_and_is_seldom_flagged():
    replies = {
        line.question: [*line.gold, Reply("Não há esse dado.")][0] for line in read_pack(PACK).questions
    }
    with ScriptedModel(answering(lambda request: replies[request.question])) as model:
        plan = Plan(PACK, measures=["gold", "answers"], jobs=4)
        gold, answers = evaluate(plan, Settings.load(**model.settings), Progress(disable=True))
    assert [trial["id"] for trial in answers.trials if trial["miss"]] == []
    assert answers.all["accuracy"].count == len(replies) == 120
    assert gold.all["as_written"].percent == 100
    assert gold.all["flagged"].percent <= 5
