"""Whether schema search puts every table that a question needs among the first."""

import time
from collections.abc import Sequence

from prosa.catalog.describe import describe
from prosa.catalog.search.finder import finder_of
from prosa.catalog.search.model_files import find_model
from prosa.core.caller import OWNER
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.evaluate.bench import Bench
from prosa.evaluate.measures.measure import Figures, Measure, Outcome, Share, Trial, percentile, share
from prosa.evaluate.pack import Prediction, Question


class Recall(Measure):
    name = "recall"

    def __init__(self, top: int, catalog: str | None, settings: Settings) -> None:
        """`catalog` names a database that holds each of the pack's databases as a schema."""
        self._top = top
        self._catalog = catalog
        try:
            self._encoder = find_model(settings)
        except SetupError:
            self._encoder = None
        search = "words and meaning" if self._encoder else "words only (see prosa index)"
        self.title = f"Needed tables among the first {top}{f' of {catalog}' if catalog else ''}, by {search}"

    def trials(self, questions: Sequence[Question], predictions: Sequence[Prediction]) -> list[Trial]:
        return [Trial(question) for question in questions if question.tables]

    def database_of(self, trial: Trial) -> str | None:
        return self._catalog or trial.question.db

    def prepare(self, bench: Bench, databases: Sequence[str | None]) -> None:
        super().prepare(bench, databases)
        for name in databases:
            knowledge = bench.source(name).knowledge(OWNER)
            if self._encoder and len(knowledge.catalog.tables) > self._top:
                home = bench.settings.private_home()
                finder_of(knowledge).preparation.build_now(self._encoder, home, lambda *_: None)

    def run(self, trial: Trial, bench: Bench) -> Outcome:
        knowledge = bench.source(self.database_of(trial)).knowledge(OWNER)
        started = time.perf_counter()
        tables = describe(knowledge, bench.settings, trial.question.question, limit=self._top).tables
        milliseconds = round(1000 * (time.perf_counter() - started), 1)
        found = {name for table in tables for name in (table.qualified_name, table.short_name)}
        needed = [self._name_in_catalog(name, trial.question) for name in trial.question.tables]
        missing = [name for name in needed if name not in found]
        return {
            "needed": len(needed),
            "missing": missing,
            "ms": milliseconds,
            "miss": f"not found: {', '.join(missing)}" if missing else None,
        }

    def _name_in_catalog(self, name: str, question: Question) -> str:
        schema, _, table = name.rpartition(".")
        moved = self._catalog and question.db and schema in ("", "public")
        return f"{str(question.db).lower()}.{table}" if moved else name

    def summarise(self, outcomes: Sequence[Outcome]) -> Figures:
        needed = sum(outcome["needed"] for outcome in outcomes)
        return {
            "questions": len(outcomes),
            "all_tables_found": share(outcomes, lambda outcome: not outcome["missing"]),
            "tables_found": Share(needed - sum(len(outcome["missing"]) for outcome in outcomes), needed),
            "ms_p50": percentile((outcome["ms"] for outcome in outcomes), 50),
            "ms_p95": percentile((outcome["ms"] for outcome in outcomes), 95),
        }
