import json
import shutil

from rich.progress import Progress

from prosa.core.settings import Settings
from prosa.evaluate.runner import Plan, evaluate
from tests.direct.conftest import HERE


def test_the_first_offer_is_scored_apart_and_a_follow_up_is_asked_after_its_history(tmp_path):
    (tmp_path / "databases").mkdir()
    shutil.copy(HERE / "trading.sql", tmp_path / "databases")
    lines = [
        {"question": "how many clients?", "gold": "SELECT 4"},
        {"question": "how many orders are on hold?", "gold": "SELECT 0"},
        {"question": "and in 2025?", "history": ["how many orders in 2026?"], "gold": "SELECT 2"},
    ]
    text = "\n".join(json.dumps({"id": place, **line}) for place, line in enumerate(lines))
    (tmp_path / "questions.jsonl").write_text(text, encoding="utf-8")
    (answers,) = evaluate(Plan(tmp_path, measures=["answers"]), Settings.load(), Progress(disable=True))
    assert (answers.all["accuracy"].count, answers.all["with_first_offer"].count) == (1, 2)
