"""The one figure that a tool's caller names, over a period."""

from datetime import date

from prosa.catalog.knowledge import Knowledge
from prosa.core.messages import Language
from prosa.direct.binding.dates import own_dates
from prosa.direct.comparing.readings import in_words
from prosa.direct.engine import read_question
from prosa.direct.outcomes import Reading
from prosa.language.calendar import Period
from prosa.language.detection import detect_language
from prosa.language.folding import fold
from prosa.semantic.comparisons import is_one_figure
from prosa.semantic.errors import IndefiniteError
from prosa.semantic.logic import Check, Entity, Field, LogicalQuery, Measure
from prosa.semantic.schema import Schema

_GENERATIONS = 3
_WAIT_FOR_JOINS_SECONDS = 10


def read_figure(
    name: str, period: Period, knowledge: Knowledge, today: date, language: Language
) -> tuple[LogicalQuery, Schema]:
    """A metric by its name, or else a figure in plain words. Raises `IndefiniteError`."""
    catalog = knowledge.catalog
    if metric := next((one for one in catalog.metrics if fold(one.name) == fold(name.strip())), None):
        # The keys lead to the dimensions. Stored values are not needed.
        knowledge.joins.wait(_WAIT_FOR_JOINS_SECONDS)
        schema, base = Schema(knowledge), Entity(catalog.tables[metric.table])
        during = Check(_date_of(base, schema), "during", (period,))
        measure = Measure("metric", base, metric=metric)
        return LogicalQuery(base, measures=(measure,), conditions=(during,)), schema
    language = detect_language(name, language)
    question = f"{name.replace('_', ' ')} {in_words(period, language)}"
    reading = read_question(question, [knowledge], today=today, language=language, offering=False)
    if not (isinstance(reading, Reading) and is_one_figure(reading.query)):
        known = ", ".join(one.name for one in catalog.metrics) or "none are defined"
        raise IndefiniteError(f"not one figure with one date. Metrics: {known}")
    return reading.query, reading.schema


def _date_of(base: Entity, schema: Schema) -> Field:
    """Its table's, or that of what it belongs to: an item is of its order's day, not of its product's."""
    level, found = [base], own_dates(base, schema)
    for _ in range(_GENERATIONS):
        if found:
            break
        level = [Entity(step.target) for one in level for step in schema.routes.parents(one.table)]
        dates = [field for one in level if not schema.is_a("people", one) for field in own_dates(one, schema)]
        found = [field for field in dict.fromkeys(dates) if "cadastro" not in schema.concepts(field)]
    if len(found) != 1:
        raise IndefiniteError("its table has no one date. Give it a `date` in the notes")
    return found[0]
