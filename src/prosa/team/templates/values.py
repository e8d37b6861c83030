"""A stored value that the question names, tied to the one constant that a column is compared with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding
from prosa.catalog.model import Catalog, Column, Table, TableKey
from prosa.catalog.values.phrasebook import StoredValue
from prosa.language.inflection import phrase_inflections
from prosa.language.sameness import question_key
from prosa.postgres.expressions import call_name, walk
from prosa.postgres.parsing import Statement
from prosa.postgres.quoting import quote_text
from prosa.team.templates.slots import Asking, Constant, Filling, Slot, Span, Wording, bare

_SIGNS = ("=", "<>", "~~", "~~*")
_INDEX_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class ValueSlot(Slot):
    statement: Statement

    def fill(self, span: Span, asking: Asking) -> Filling | None:
        [constant], knowledge = self.constants, asking.knowledge
        if not knowledge:
            return None
        if not (origin := Binding(self.statement, knowledge.catalog).origin(bare(constant.subject))):
            return None
        knowledge.values.wait(_INDEX_SECONDS)
        said = tuple(asking.wording.words[slice(*span)])
        indexed = _as_indexed(*origin, knowledge.catalog)

        def of_column(found: list[StoredValue]) -> set[str]:
            return {one.value for one in found if (one.table, one.column) in indexed}

        for phrase in map(" ".join, phrase_inflections(said)):
            if stored := of_column(knowledge.values.exact(phrase)):
                # One constant would miss another spelling's rows, and a pattern would take in longer values'.
                rivals = (
                    of_column(knowledge.values.containing(phrase))
                    if constant.text != _value(constant)
                    else set()
                )
                [value, *others] = stored | rivals
                return None if others or question_key(value) != phrase else _filling(constant, value)
        return None


def value_slots(wording: Wording, constants: Sequence[Constant], statement: Statement) -> Iterator[ValueSlot]:
    compared = [
        c for c in constants if c.is_string and c.use in _SIGNS and type(bare(c.subject)) is pg.ColumnRef
    ]
    spans = {constant: _spans(wording, _value(constant)) for constant in compared}
    for constant, found in spans.items():
        key = f" {question_key(_value(constant))} "
        if len(found) != 1 or sum(key in f" {question_key(other.text)} " for other in constants) != 1:
            continue
        # "Paid" may stand for IN ('paid', 'shipped'), which "cancelled" does not.
        if all(spans[other] for other in compared if other.shares_subject_with(constant)):
            yield ValueSlot(found[0], (constant,), statement)


def _as_indexed(table: Table, column: Column, catalog: Catalog) -> set[tuple[TableKey, str]]:
    """The index goes by the notes' names, while SQL may use the stored ones."""
    if catalog.tables.get(table.key) is table:
        return {(table.key, column.name)}
    twins = (twin for twin in catalog.tables.values() if twin.stored.key == table.stored.key)
    return {
        (twin.key, other.name)
        for twin in twins
        for other in twin.columns.values()
        if other.is_stored_as(column.name) and not other.values
    }


def _spans(wording: Wording, value: str) -> list[Span]:
    phrase, words = tuple(question_key(value).split()), wording.words
    spans = ((start, start + len(phrase)) for start in range(len(words) - len(phrase) + 1) if phrase)
    return [(start, end) for start, end in spans if phrase in phrase_inflections(tuple(words[start:end]))]


def _value(constant: Constant) -> str:
    return constant.text.strip("%") if constant.use.startswith("~~") else constant.text


def _filling(constant: Constant, stored: str) -> Filling | None:
    if constant.use.startswith("~~") and not set(stored).isdisjoint("%_\\"):
        return None
    calls = {call_name(node) for node in walk(constant.subject)}
    if "unaccent" in calls and not stored.isascii():
        return None
    value = stored.strip() if "btrim" in calls else stored
    if calls & {"lower", "upper"}:
        value = value.lower() if "lower" in calls else value.upper()
    return Filling(
        {constant.location: quote_text(constant.text.replace(_value(constant), value))}, f"“{stored}”"
    )
