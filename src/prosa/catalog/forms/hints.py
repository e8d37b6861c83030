"""A column's form in a few words, for a model."""

from prosa.catalog.forms.model import (
    Deletion,
    Document,
    Elements,
    Form,
    Member,
    Polymorphic,
    StoredDate,
    ZeroPadded,
)
from prosa.catalog.model import Column
from prosa.postgres.quoting import quote_name, quote_text

_MAX_LABELS = 8


def hint(column: Column, form: Form | None, with_labels: bool) -> str:
    """Without labels it quotes nothing that a row holds, not even the keys of a document."""
    match form:
        case Deletion():
            return f"deletion flag: keep only {form.plainly_kept(column.sql_name)}"
        case StoredDate():
            blank = f", {quote_text(form.blanks[0]) if form.is_text else 0} if none" if form.blanks else ""
            return f"date as {form.pattern}{blank}"
        case ZeroPadded():
            return f"zero-padded to {form.width}"
        case Polymorphic():
            return f"of the table that {quote_name(form.type_column)} names: filter on that too"
        case Document() if with_labels:
            members = ", ".join(_member(path, member) for path, member in form.members.items())
            return f"{'array of objects with ' * form.is_list}keys: {members}"
        case Elements() if with_labels:
            return f"elements {_labels(form.labels)}"
    if column.in_utc:
        return "UTC: read it AT TIME ZONE 'UTC'"
    return {"real": "inexact: use ::text::numeric", "money": "use ::numeric"}.get(column.base_type, "")


def _member(path: tuple[str, ...], member: Member) -> str:
    kind = "" if member.type == "string" else f" {member.type}"
    return f"{'->'.join(path)}{kind}" + (f" {_labels(member.labels)}" if member.labels else "")


def _labels(labels: tuple[str, ...]) -> str:
    return f"[{','.join(map(quote_text, labels[:_MAX_LABELS]))}{',…' * (len(labels) > _MAX_LABELS)}]"
