"""Reading columns as they are really stored, where no notes say how."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace

from prosa.catalog.forms import Polymorphic, StoredDate, StoredForms
from prosa.catalog.forms.dates import may_hold_dates
from prosa.catalog.forms.model import exact_value
from prosa.catalog.model import Column, Table
from prosa.language.folding import words
from prosa.language.word_lists import listed
from prosa.semantic.errors import IndefiniteError
from prosa.semantic.logic import Absent, Check, Either, Field, LogicalQuery, Measure

# A label, and the mark itself. A longer list shows the mark only because it shows everything.
_ASKED_FIELDS = 2


@dataclass(frozen=True, slots=True)
class _InForm(Column):
    form: StoredDate | Polymorphic | None = None


def as_read(field: Field, forms: StoredForms) -> Field:
    """A date kept as text or as a number becomes a date. May sample the table."""
    column = field.column
    form = forms.of(field.entity.table).get(column.name) if may_hold_dates(column) else None
    if not isinstance(form, StoredDate | Polymorphic):
        return field
    known = _InForm(**{part.name: getattr(column, part.name) for part in fields(Column)}, form=form)
    return replace(
        field, column=replace(known, kind=form.kind, nullable=True) if isinstance(form, StoredDate) else known
    )


def names_tables(field: Field, forms: StoredForms) -> bool:
    """Whether it says which table the id beside it belongs to."""
    if listed("type_markers").isdisjoint(words(field.column.name)):
        return False
    return Polymorphic(field.column.name) in forms.of(field.entity.table).values()


def value_sql(column: Column, name: str) -> str:
    form = column.form if isinstance(column, _InForm) else None
    if isinstance(form, Polymorphic):
        raise IndefiniteError("an id that belongs to several tables")
    if form and not form.is_certain:
        raise IndefiniteError("a date whose form the rows do not settle")
    return form.decoded(name) if form else exact_value(column, name)


def undeleted_sql(table: Table, alias: str, query: LogicalQuery, forms: StoredForms) -> str:
    """Empty for a table with no deletion mark, and where the query itself goes by the mark."""
    if not (found := forms.deletion(table)):
        return ""
    column, mark = found
    asked = query.fields if len(query.fields) <= _ASKED_FIELDS else ()
    parts = (*asked, *query.groups, *query.measures, *query.conditions, *(sort.key for sort in query.order))
    used = {(field.entity.table, field.column.name) for part in parts for field in _fields_in(part)}
    if (table, column.name) in used:
        return ""
    return mark.kept(f"{alias}.{column.sql_name}" if alias else column.sql_name)


def _fields_in(part: object) -> Iterator[Field]:
    match part:
        case Field():
            yield part
        case Check(subject=inner) | Measure(field=inner):
            yield from _fields_in(inner)
        case Either(checks=several) | Absent(conditions=several):
            yield from (field for one in several for field in _fields_in(one))
