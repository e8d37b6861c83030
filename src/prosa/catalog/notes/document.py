"""What a notes file says, before it is compared with any database."""

import re
from dataclasses import dataclass

from prosa.catalog.notes.entries import Entry, Text

_FILE_KEYS = (
    "database",
    "description",
    "tables",
    "metrics",
    "rules",
    "joins",
    "hidden",
    "allowed_functions",
    "verified",
)
_NAME = r'(?:"[^"]+"|[^\s.,;()"]+)'
_FOREIGN_KEY = re.compile(rf"\bFK\s*(?:-+>|→|=>)\s*({_NAME}(?:\.{_NAME})*)", re.IGNORECASE)
_LABELS = re.compile(r"\(([^()|]+(?:\|[^()|]+)+)\)")
_ARROW = re.compile(r"\s*(?:->|→|=>|=)\s*")


@dataclass(frozen=True, slots=True)
class ColumnNote:
    name: Text
    description: str
    synonyms: tuple[str, ...]
    labels: tuple[str, ...]
    refers_to: Text | None


@dataclass(frozen=True, slots=True)
class TableNote:
    name: Text
    description: str
    synonyms: tuple[str, ...]
    columns: tuple[ColumnNote, ...]


@dataclass(frozen=True, slots=True)
class MetricNote:
    name: Text
    table: Text
    sql: str
    where: str
    description: str
    synonyms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class JoinNote:
    """Each side is `table.column`, or several of them for a key of several columns."""

    columns: tuple[Text, ...]
    targets: tuple[Text, ...]


@dataclass(frozen=True, slots=True)
class VerifiedNote:
    question: str
    sql: Text


@dataclass(frozen=True, slots=True, eq=False)
class Notes:
    database: Text | None = None
    description: str = ""
    tables: tuple[TableNote, ...] = ()
    metrics: tuple[MetricNote, ...] = ()
    rules: tuple[Text, ...] = ()
    joins: tuple[JoinNote, ...] = ()
    hidden: tuple[Text, ...] = ()
    allowed_functions: tuple[Text, ...] = ()
    verified: tuple[VerifiedNote, ...] = ()


def read_notes(root: Entry) -> Notes:
    """Raises `SetupError` at the first entry that has the wrong shape."""
    fields = root.fields(_FILE_KEYS)
    tables = [(name, _table_fields(name, entry)) for name, entry in fields["tables"].pairs()]
    return Notes(
        database=None if fields["database"].is_empty else fields["database"].name(),
        description=fields["description"].text(),
        tables=tuple(_table(name, table) for name, table in tables),
        metrics=tuple(_metric(name, entry) for name, entry in fields["metrics"].pairs()),
        rules=tuple(map(_rule, fields["rules"].items())),
        joins=tuple(map(_join, fields["joins"].items())),
        hidden=fields["hidden"].names() + tuple(name for name, table in tables if table["hidden"].flag()),
        allowed_functions=fields["allowed_functions"].names(),
        verified=tuple(map(_verified, fields["verified"].items())),
    )


def _table_fields(name: Text, entry: Entry) -> dict[str, Entry]:
    # Indented one step too far, `hidden` would pass for the name of a table, and hide nothing.
    if name.text == "hidden" and not entry.is_mapping:
        raise entry.error("`hidden` lists tables only at the start of a line. Remove its indent.")
    return _fields_or_description(entry, "synonyms", "columns", "hidden")


def _fields_or_description(entry: Entry, *others: str) -> dict[str, Entry]:
    if entry.is_mapping:
        return entry.fields(("description", *others))
    return dict.fromkeys(others, Entry(None, entry.path)) | {"description": entry}


def _synonyms(fields: dict[str, Entry]) -> tuple[str, ...]:
    return tuple(name.text for name in fields["synonyms"].names())


def _table(name: Text, fields: dict[str, Entry]) -> TableNote:
    columns = tuple(_column(name, entry) for name, entry in fields["columns"].pairs())
    return TableNote(name, fields["description"].text(), _synonyms(fields), columns)


def _column(name: Text, entry: Entry) -> ColumnNote:
    fields = _fields_or_description(entry, "synonyms")
    description = fields["description"].text()
    if name.text == "hidden" and description.lower() == "true":
        raise entry.error("`hidden: true` goes beside `columns`, not under it. Correct its indent.")
    key, labels = _FOREIGN_KEY.search(description), _LABELS.search(description)
    return ColumnNote(
        name,
        description=re.sub(r"\s*\([\s,;]*\)", "", _FOREIGN_KEY.sub("", description)) if key else description,
        synonyms=_synonyms(fields),
        labels=tuple(label.strip() for label in labels[1].split("|")) if labels else (),
        refers_to=Text(key[1], name.place) if key else None,
    )


def _metric(name: Text, entry: Entry) -> MetricNote:
    fields = entry.fields(("table", "sql", "where", "description", "synonyms"), required=("table", "sql"))
    sql, where, description = (fields[key].text() for key in ("sql", "where", "description"))
    return MetricNote(name, fields["table"].name(), sql, where, description, _synonyms(fields))


def _rule(entry: Entry) -> Text:
    # To YAML, a sentence with a colon in it is a mapping.
    if entry.is_mapping and len(pairs := entry.pairs()) == 1:
        [(before, after)] = pairs
        return Text(f"{before.text}: {after.text()}", entry.place)
    return entry.name()


def _join(entry: Entry) -> JoinNote:
    if entry.is_mapping:
        fields = entry.fields(("from", "to"), required=("from", "to"))
        sides = [fields["from"].names(), fields["to"].names()]
    else:
        sides = [
            tuple(Text(name.strip(), entry.place) for name in side.split(","))
            for side in _ARROW.split(entry.text())
        ]
    if len(sides) != 2 or len(sides[0]) != len(sides[1]) or not sides[0]:
        raise entry.error("This is not a join. Write it as table.column -> other_table.column.")
    return JoinNote(*sides)


def _verified(entry: Entry) -> VerifiedNote:
    fields = entry.fields(("question", "sql"), required=("question", "sql"))
    return VerifiedNote(fields["question"].text(), fields["sql"].name())
