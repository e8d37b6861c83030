"""Running given SQL through guard, repair and checks: the gold queries, and models' recorded outputs."""

from collections.abc import Sequence
from datetime import datetime

from prosa.core.caller import OWNER
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Result
from prosa.core.support_log import record_failure
from prosa.crosscheck import Examiner, Inquiry
from prosa.evaluate.bench import Bench
from prosa.evaluate.judge import RIGHT
from prosa.evaluate.measures.measure import Figures, Measure, Outcome, Trial, share
from prosa.evaluate.pack import Prediction, Question

_PADDING = "; \t\r\n"


def _run(trial: Trial, bench: Bench) -> tuple[Outcome, Result | None]:
    outcome: Outcome = {"sql": trial.sql, "warnings": []}
    try:
        result = bench.source(trial.question.db).run(trial.sql, OWNER, bench.cancellation)
    except ToolError as error:
        if error.kind is ErrorKind.UNAVAILABLE:
            raise
        return outcome | {"ran": "failed", "error": error.kind.value, "miss": str(error)}, None
    except Exception as error:
        bench.cancellation.check()
        reference = record_failure("a replayed query crashed", error, sql=trial.sql)
        return outcome | {"ran": "crashed", "miss": f"crashed: see {reference} in support.log"}, None
    outcome |= {"ran": "as written", "warnings": _warnings(trial.question, result, bench)}
    if result.sql.strip(_PADDING) != trial.sql.strip(_PADDING):
        outcome |= {"ran": "repaired", "repaired_sql": result.sql}
    return outcome, result


def _warnings(question: Question, result: Result, bench: Bench) -> list[str]:
    """Of every check, as the analyst would get them."""
    inquiry = Inquiry(
        question.question,
        datetime.now(bench.source(question.db).database.zone).date(),
        bench.settings.prosa_lang,
        earlier=question.history,
        background=[question.evidence or ""],
        follows_up=bool(question.history),
    )
    examiner = Examiner(inquiry, bench.sources, bench.settings, OWNER, bench.cancellation)
    verdict = examiner.examine(question.db, result)
    return [warning.kind for warning in verdict.warnings] + (["partial"] if verdict.unanswered else [])


def _that(outcomes: Sequence[Outcome], field: str, *values: str) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.get(field) in values]


class Gold(Measure):
    name = "gold"
    title = "Gold queries, which should all run as written and raise no warning"

    def trials(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> list[Trial]:
        return [Trial(question, sql) for question in questions for sql in question.gold]

    def run(self, trial: Trial, bench: Bench) -> Outcome:
        outcome, result = _run(trial, bench)
        if result:
            doubts = [*outcome["warnings"], *(["repaired"] if outcome["ran"] == "repaired" else [])]
            outcome["miss"] = f"{', '.join(doubts)}: {trial.sql}" if doubts else None
        return outcome

    def summarise(self, outcomes: Sequence[Outcome]) -> Figures:
        refused = len(_that(outcomes, "error", ErrorKind.REFUSED))
        return {
            "queries": len(outcomes),
            "as_written": share(outcomes, lambda outcome: outcome["ran"] == "as written"),
            "flagged": share(outcomes, lambda outcome: outcome["warnings"]),
            "refused": refused,
            "failed": len(_that(outcomes, "ran", "failed", "crashed")) - refused,
        }


class Replay(Measure):
    name = "replay"
    title = "Recorded model outputs"

    def trials(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> list[Trial]:
        by_id = {question.id: question for question in questions}
        # Those of one question together, so that its gold runs once.
        ranked = sorted((line for line in predictions if line.id in by_id), key=lambda line: line.id)
        return [Trial(by_id[line.id], line.sql, line.model) for line in ranked]

    def run(self, trial: Trial, bench: Bench) -> Outcome:
        outcome, result = _run(trial, bench)
        if result:
            verdict = bench.judges[bench.source(trial.question.db).name].verdict(trial.question, [result])
            outcome |= {"verdict": verdict, "miss": f"wrong: {result.sql}" if verdict == "wrong" else None}
        return outcome

    def summarise(self, outcomes: Sequence[Outcome]) -> Figures:
        judged = _that(outcomes, "verdict", "wrong", *RIGHT)
        broken = _that(outcomes, "ran", "repaired", "failed", "crashed")

        def is_right(outcome: Outcome) -> bool:
            return outcome["verdict"] in RIGHT

        return {
            "outputs": len(outcomes),
            "as_written": share(outcomes, lambda outcome: outcome["ran"] == "as written"),
            "repaired_of_the_rest": share(broken, lambda outcome: outcome["ran"] == "repaired"),
            "failed": len(_that(outcomes, "ran", "failed")),
            "crashed": len(_that(outcomes, "ran", "crashed")),
            "right_as_written": share(_that(judged, "ran", "as written"), is_right),
            "right_repaired": share(_that(judged, "ran", "repaired"), is_right),
            "wrong_flagged": share(_that(judged, "verdict", "wrong"), lambda outcome: outcome["warnings"]),
            "right_flagged": share(_that(judged, "verdict", *RIGHT), lambda outcome: outcome["warnings"]),
        }
