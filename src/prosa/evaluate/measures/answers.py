"""Asking each question as a user would: execution accuracy, with calls, tokens and time."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from prosa.core.caller import Caller
from prosa.core.errors import SetupError
from prosa.evaluate.bench import Bench
from prosa.evaluate.judge import RIGHT
from prosa.evaluate.measures.measure import Figures, Measure, Outcome, Trial, percentile, share
from prosa.evaluate.pack import Prediction, Question
from prosa.events import Answer, ChatResult, Event, Failure

_NO_ROWS = ("declined", "failed")
_USAGE = ("model_calls", "prompt_tokens", "completion_tokens")


@dataclass
class _Talk:
    caller: Caller
    database: str
    conversation_id: str | None = None


class Answers(Measure):
    name = "answers"

    def __init__(self, model: str | None) -> None:
        self._model = model
        self.title = f"Answers by {model or 'the direct engine (LLM_MODEL is not set)'}"

    def trials(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> list[Trial]:
        return [Trial(question) for question in questions]

    def prepare(self, bench: Bench, databases: Sequence[str | None]) -> None:
        from prosa.chat.scratch import scratch_chat

        self._chat = bench.cleanup.enter_context(scratch_chat(bench.settings, bench.sources))
        self._chat.check_model()
        self._chat.warm_up()
        super().prepare(bench, databases)

    def run(self, trial: Trial, bench: Bench) -> Outcome:
        question = trial.question
        database = bench.source(question.db).name
        # A user of its own, so that no question is remembered in the next.
        talk = _Talk(Caller(f"(eval {secrets.token_hex(8)})"), database)
        for earlier in question.history:
            self._ask(earlier, talk, bench)
        # Only a model can use a hint.
        message = "\n".join(filter(None, [question.question, self._model and question.evidence]))
        ending, timing = self._ask(message, talk, bench)
        outcome: Outcome = {"answerable": bool(question.gold), **timing}
        if isinstance(ending, Failure):
            # An outage is not the model's score: it stops the run, which can be resumed.
            if self._model:
                self._chat.ping_model()
            return outcome | {"verdict": "failed", "miss": f"failed: see {ending.reference} in support.log"}
        verdict = bench.judges[database].verdict(question, ending.results) if ending.results else "declined"
        sql = [result.sql for result in ending.results]
        is_miss = verdict == "wrong" or (verdict == "declined" and question.gold)
        return outcome | {
            "verdict": verdict,
            "right_by_offer": verdict == "declined"
            and self._is_right_by_offer(question, ending, talk, bench),
            "source": ending.source,
            "sql": sql,
            "text": ending.text,
            **ending.usage.model_dump(),
            "miss": f"{verdict}: {'; '.join(sql) or ending.text}" if is_miss else None,
        }

    def _is_right_by_offer(self, question: Question, declined: Answer, talk: _Talk, bench: Bench) -> bool:
        if not (question.gold and declined.suggestions):
            return False
        ending, _ = self._ask(declined.suggestions[0], talk, bench)
        results = ending.results if isinstance(ending, Answer) else []
        return bool(results) and bench.judges[talk.database].verdict(question, results) in RIGHT

    def _ask(self, message: str, talk: _Talk, bench: Bench) -> tuple[Answer | Failure, Outcome]:
        setup_errors: list[SetupError] = []
        timing: Outcome = {}
        started = time.perf_counter()

        def note_time(event: Event) -> None:
            if isinstance(event, ChatResult | Answer | Failure):
                name = "ms_to_rows" if isinstance(event, ChatResult) else "ms"
                timing.setdefault(name, round(1000 * (time.perf_counter() - started), 1))

        ending = self._chat.ask(
            message,
            talk.caller,
            note_time,
            database=talk.database,
            conversation_id=talk.conversation_id,
            cancellation=bench.cancellation,
            on_setup_error=setup_errors.append,
        )
        if setup_errors:
            raise setup_errors[0]
        if isinstance(ending, Answer):
            talk.conversation_id = ending.conversation_id
        return ending, timing

    def summarise(self, outcomes: Sequence[Outcome]) -> Figures:
        answerable = [outcome for outcome in outcomes if outcome["answerable"]]
        judged = [outcome for outcome in outcomes if outcome["verdict"] != "unjudged"]
        answered = [outcome for outcome in judged if outcome["verdict"] not in _NO_ROWS]
        figures: Figures = {
            "questions": len(outcomes),
            "accuracy": share(judged, lambda outcome: not outcome["miss"]),
            "coverage": share(answerable, lambda outcome: outcome["verdict"] not in _NO_ROWS),
            "precision": share(answered, lambda outcome: outcome["verdict"] in RIGHT),
        }
        if not self._model:
            figures["with_first_offer"] = share(
                answerable,
                lambda outcome: outcome["verdict"] in RIGHT or outcome.get("right_by_offer", False),
            )
        for verdict in ("extra columns", "wrong", "failed", "unjudged"):
            figures[verdict.replace(" ", "_")] = sum(outcome["verdict"] == verdict for outcome in outcomes)
        figures["verified"] = sum(outcome.get("source") == "verified" for outcome in outcomes)
        for name in _USAGE if self._model else ():
            used = [outcome[name] for outcome in outcomes if name in outcome]
            figures[name] = round(fmean(used), 1) if used else None
        return figures | {
            "ms_to_rows_p50": percentile((o["ms_to_rows"] for o in outcomes if "ms_to_rows" in o), 50),
            "ms_p50": percentile((outcome["ms"] for outcome in outcomes), 50),
            "ms_p95": percentile((outcome["ms"] for outcome in outcomes), 95),
        }
