"""One run of `prosa eval`, from a pack to its report."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

from rich.progress import Progress

from prosa.core.cancellation import CancelledError
from prosa.core.errors import SetupError, ToolError
from prosa.core.settings import Settings
from prosa.evaluate.bench import Bench, open_bench
from prosa.evaluate.journal import Journal, digest
from prosa.evaluate.measures.answers import Answers
from prosa.evaluate.measures.measure import Measure, Outcome, Trial
from prosa.evaluate.measures.recall import Recall
from prosa.evaluate.measures.replay import Gold, Replay
from prosa.evaluate.pack import Pack, Question, read_pack
from prosa.evaluate.report import Section, field_text, summarise
from prosa.evaluate.team import team_pack


@dataclass(frozen=True)
class Plan:
    pack: Path | None
    """None is the team's verified questions."""
    urls: Sequence[str] = ()
    demo: bool = False
    measures: Sequence[str] = ()
    only: Sequence[str] = ()
    limit: int | None = None
    by: str | None = None
    top: int = 15
    catalog: str | None = None
    jobs: int = 1
    restart: bool = False


def evaluate(plan: Plan, settings: Settings, progress: Progress) -> list[Section]:
    pack = read_pack(plan.pack) if plan.pack else team_pack(settings)
    work = _choose_work(plan, pack, settings)
    by = plan.by or ("category" if any(question.category for question in pack.questions) else "lang")
    if plan.by and not any(plan.by in trial.fields for trials in work.values() for trial in trials):
        raise SetupError(f'No question has the field "{plan.by}". Try --by category, lang, db or model.')
    journal = _open_journal(plan, settings)
    if plan.restart:
        journal.discard()
    if done := len(journal.read()):
        progress.console.print(f"Resuming after {done} trials. --restart starts over.", style="dim")

    databases = list(dict.fromkeys(m.database_of(trial) for m, trials in work.items() for trial in trials))
    loading = progress.add_task("Loading", total=None)
    with open_bench(pack, databases, settings, plan.urls, plan.demo) as bench:
        progress.remove_task(loading)
        sections = [
            summarise(measure, trials, _run(measure, trials, bench, journal, plan.jobs, progress), by)
            for measure, trials in work.items()
        ]
    journal.discard()
    return sections


def _open_journal(plan: Plan, settings: Settings) -> Journal:
    """Another model or database is another run. A corrected key is not, and neither is another report."""
    trials = replace(plan, pack=plan.pack and plan.pack.resolve(), by=None, jobs=1, restart=False)
    database_url = settings.database_url and settings.database_url.get_secret_value()
    run = digest(trials, database_url, settings.model_dump())
    return Journal(settings.private_home() / "evaluations" / f"{run}.jsonl")


def _choose_work(plan: Plan, pack: Pack, settings: Settings) -> dict[Measure, list[Trial]]:
    questions = _choose_questions(pack.questions, plan.only)[: plan.limit]
    if not questions:
        fix = "Check --only." if pack.questions else "Add some to questions.jsonl."
        raise SetupError(f"There is no question to ask in {pack.folder}. {fix}")
    measures = [Gold(), Answers(settings.llm_model), Recall(plan.top, plan.catalog, settings), Replay()]
    chosen = [measure for measure in measures if not plan.measures or measure.name in plan.measures]
    work = {measure: trials for measure in chosen if (trials := measure.trials(questions, pack.predictions))}
    if not work:
        raise SetupError(
            'The pack has nothing for that measure. Recall needs "tables", and replay predictions.jsonl.'
        )
    return work


def _choose_questions(questions: Sequence[Question], filters: Sequence[str]) -> list[Question]:
    """Filters on one field are alternatives; those on different fields must all hold."""
    accepted: dict[str, set[str]] = {}
    for text in filters:
        field, equals, values = text.partition("=")
        if not equals:
            raise SetupError(f"--only {text} is not a filter. Write it as FIELD=VALUE, such as lang=pt.")
        accepted.setdefault(field, set()).update(values.split(","))
    return [
        question
        for question in questions
        if all(field_text(Trial(question), field) in values for field, values in accepted.items())
    ]


def _run(
    measure: Measure, trials: Sequence[Trial], bench: Bench, journal: Journal, jobs: int, progress: Progress
) -> list[Outcome]:
    keys = [digest(measure.name, trial.fields, trial.sql) for trial in trials]
    outcomes = journal.read()
    pending = {key: trial for key, trial in zip(keys, trials, strict=True) if key not in outcomes}
    bar = progress.add_task(measure.name, total=len(trials), completed=len(trials) - len(pending))
    if pending:
        measure.prepare(bench, list(dict.fromkeys(map(measure.database_of, pending.values()))))

    def attempt(key: str) -> None:
        bench.cancellation.check()
        try:
            outcomes[key] = measure.run(pending[key], bench)
        except BaseException:
            # At once, before this thread takes the next trial.
            bench.cancellation.cancel()
            raise
        journal.write(key, outcomes[key])
        progress.advance(bar)

    with ThreadPoolExecutor(jobs) as threads:
        attempts = [threads.submit(attempt, key) for key in pending]
        try:
            wait(attempts)
        except BaseException:
            bench.cancellation.cancel()
            raise
    for error in filter(None, (attempt.exception() for attempt in attempts)):
        if isinstance(error, ToolError):
            raise SetupError("A database went out of reach. Run the same command to go on.") from error
        if not isinstance(error, CancelledError):
            raise error
    return [outcomes[key] for key in keys]
