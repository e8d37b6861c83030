"""What each of the analyst's steps came to, and what follows from that. Nothing here has an effect."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import process

from prosa.agents import prompts
from prosa.agents.assignment import Findings, NoAnswerError
from prosa.catalog.references import table_references
from prosa.core.errors import ErrorKind
from prosa.core.results import Result
from prosa.postgres.expressions import expression_sql, is_aggregate
from prosa.postgres.parsing import parse_statement
from prosa.semantic.roles import is_quantity

MAX_STEPS = 6
MAX_CALLS_PER_STEP = 8


@dataclass(frozen=True, slots=True)
class Shown:
    database: str
    result: Result
    more_to_come: bool = False
    unanswered: str = ""
    """The words of a part of the question that had no result yet."""


@dataclass(frozen=True, slots=True)
class Doubted:
    """A flagged result: it goes back once, and waits for its second version."""

    database: str
    result: Result
    more_to_come: bool
    unanswered: str = ""
    is_one_of_several: bool = False
    """Whether the question has several parts, so that the next query may be about another."""


@dataclass(frozen=True, slots=True)
class QueryFailed:
    """Its rows were meant for the user."""

    sql: str
    kind: ErrorKind
    more_to_come: bool


@dataclass(frozen=True, slots=True)
class Looked:
    """A call that served only the analyst, or that was never run."""

    error: ErrorKind | None = None
    values: str = ""
    """What it learnt of the stored values."""


@dataclass(frozen=True, slots=True)
class Memorised:
    field: str
    value: str
    saved: bool


@dataclass(frozen=True, slots=True)
class Said:
    text: str
    invented_figures: Sequence[str]


Outcome = Shown | Doubted | QueryFailed | Looked | Memorised | Said
Steps = Sequence[Sequence[Outcome]]
"""One for each model call."""


@dataclass(frozen=True, slots=True)
class GoOn:
    objection: str = ""


def decide(steps: Steps, max_steps: int = MAX_STEPS) -> GoOn | Findings | NoAnswerError:
    last = steps[-1] if steps else ()
    words = next((outcome for outcome in last if isinstance(outcome, Said)), None)
    if words and words.invented_figures and not (has_results(steps) or _errors(steps) or _unsaved(steps)):
        if any(isinstance(outcome, Said) for outcome in _all(steps[:-1])):
            return NoAnswerError(f"The reply states figures that no query returned: {words.invented_figures}")
        return GoOn(prompts.INVENTED_FIGURES) if len(steps) < max_steps else _ending(steps, "")
    if words or _settles_it(last) or len(steps) >= max_steps:
        return _ending(steps, words.text if words else "")
    return GoOn()


def has_results(steps: Steps) -> bool:
    return any(isinstance(outcome, Shown | Doubted) for outcome in _all(steps))


def may_say_nothing(steps: Steps) -> bool:
    """Claude and Gemini do, when a tool's answer leaves nothing to add."""
    return any(isinstance(outcome, Shown | Doubted | Memorised) for outcome in _all(steps))


def owes_a_query(steps: Steps) -> bool:
    queries = _last_queries(steps)
    return not queries or _part_is_lost(steps) or queries[-1].more_to_come or bool(open_doubts(steps))


def was_shown(steps: Steps, database: str, sql: str) -> bool:
    return any(isinstance(o, Shown) and (o.database, o.result.sql) == (database, sql) for o in _all(steps))


def other_results(steps: Steps, result: Result) -> list[Result]:
    """Those that stand beside this one, sent in the last step, as the answer."""
    standing: list[Shown | Doubted] = [
        *(o for o in _all(steps) if isinstance(o, Shown)),
        *_doubts_after(steps, result),
    ]
    return [other.result for other in standing if other.result.sql != result.sql]


def was_reminded(steps: Steps, part: str) -> bool:
    return any(isinstance(o, Shown) and o.unanswered == part for o in _all(steps[:-1]))


def values_seen(steps: Steps) -> list[str]:
    return [outcome.values for outcome in _all(steps) if isinstance(outcome, Looked)]


def saved_values(steps: Steps) -> list[str]:
    return [outcome.value for outcome in _all(steps) if isinstance(outcome, Memorised) and outcome.saved]


def is_second_version(steps: Steps, result: Result) -> bool:
    """Whether this query, sent in the last step, takes the place of a doubted one."""
    return len(_doubts_after(steps, result)) < len(open_doubts(steps))


def open_doubts(steps: Steps) -> list[Doubted]:
    """Failed queries are followed too, so that their corrections are not taken for those of doubted ones."""
    held: dict[str, Doubted] = {}
    failed: list[str] = []
    for step in steps:
        sent_back, failed = [*held, *failed], []
        for outcome in step:
            if isinstance(outcome, QueryFailed) and _likest(outcome.sql, sent_back) not in held:
                failed.append(outcome.sql)
            elif isinstance(outcome, Shown | Doubted):
                sql = outcome.result.sql
                mended = [s for s in sent_back if s not in held or _may_correct(outcome.result, held[s])]
                if earlier := _likest(sql, mended):
                    sent_back.remove(earlier)
                    held.pop(earlier, None)
                if isinstance(outcome, Doubted):
                    held[sql] = outcome
    return list(held.values())


def _doubts_after(steps: Steps, result: Result) -> list[Doubted]:
    return open_doubts([*steps[:-1], [*steps[-1], Shown("", result)]])


def _ending(steps: Steps, text: str) -> Findings | NoAnswerError:
    memory_failed = bool(_unsaved(steps))
    if has_results(steps):
        # Words in place of the query that it promised are its reason for giving up.
        gave_up = bool(text) and _last_queries(steps)[-1].more_to_come
        return Findings(partial=gave_up or _part_is_lost(steps), memory_failed=memory_failed)
    # From here on, the analyst's words could repeat what an error told it.
    if errors := _errors(steps):
        return NoAnswerError(f"A tool failed, and no result followed: {text}", errors[-1])
    if memory_failed:
        return Findings(memory_failed=True)
    return (
        Findings(text) if text or saved_values(steps) else NoAnswerError(f"No result in {len(steps)} steps.")
    )


def _settles_it(step: Sequence[Outcome]) -> bool:
    rest = [outcome for outcome in step if not (isinstance(outcome, Memorised) and outcome.saved)]
    return bool(rest) and all(isinstance(o, Shown) and not o.more_to_come for o in rest)


def _all(steps: Steps) -> list[Outcome]:
    return [outcome for step in steps for outcome in step]


def _last_queries(steps: Steps) -> list[Shown | Doubted | QueryFailed]:
    """Of the last step that sent any for the user."""
    sent = ([o for o in step if isinstance(o, Shown | Doubted | QueryFailed)] for step in reversed(steps))
    return next(filter(None, sent), [])


def _part_is_lost(steps: Steps) -> bool:
    queries = _last_queries(steps)
    is_unanswered = any(isinstance(query, Shown | Doubted) and query.unanswered for query in queries[-1:])
    return is_unanswered or any(isinstance(query, QueryFailed) for query in queries)


def _errors(steps: Steps) -> list[ErrorKind]:
    failed = (outcome for outcome in _all(steps) if isinstance(outcome, QueryFailed | Looked))
    return [kind for o in failed if (kind := o.kind if isinstance(o, QueryFailed) else o.error)]


def _unsaved(steps: Steps) -> list[str]:
    latest = {outcome.field: outcome.saved for outcome in _all(steps) if isinstance(outcome, Memorised)}
    return [field for field, saved in latest.items() if not saved]


def _likest(sql: str, others: list[str]) -> str | None:
    match = process.extractOne(sql, others)
    return match[0] if match else None


def _may_correct(result: Result, doubted: Doubted) -> bool:
    if not _share_a_table(result.sql, doubted.result.sql):
        return False
    return not doubted.is_one_of_several or not _outputs(result).isdisjoint(_outputs(doubted.result))


def _outputs(result: Result) -> set[str]:
    """Its figures, or else its columns, by name and by what they are made of."""
    figures = {
        expression_sql(call) for call in parse_statement(result.sql).nodes["FuncCall"] if is_aggregate(call)
    }
    return figures | {column.name for column in result.columns if is_quantity(column) or not figures}


def _share_a_table(one: str, another: str) -> bool:
    """A query that reads none could stand for any."""
    first, second = ({t.relname for t in table_references(parse_statement(sql))} for sql in (one, another))
    return not (first and second and first.isdisjoint(second))
