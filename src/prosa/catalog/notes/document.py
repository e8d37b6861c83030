"""What a notes file says, before it is compared with any database."""

import re
from dataclasses import dataclass

from prosa.catalog.notes.entries import Entry, Text

_FILE_KEYS = (
    "database",
    "description",
    "filter",
    "tables",
    "functions",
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
    business_name: Text | None = None
    sql: Text | None = None
    values: tuple[tuple[str, str], ...] = ()
    hidden: bool | None = None
    format: Text | None = None


@dataclass(frozen=True, slots=True)
class TableNote:
    name: Text
    description: str
    synonyms: tuple[str, ...]
    columns: tuple[ColumnNote, ...]
    business_name: Text | None = None
    filter: Text | None = None
    key: tuple[Text, ...] = ()
    label: Text | None = None
    date: Text | None = None
    hidden: bool | None = None

    @property
    def defines(self) -> bool:
        """Whether it does more than describe the table."""
        changes = (column.business_name or column.sql or column.values for column in self.columns)
        return bool(self.business_name or self.key or self.label or self.date or any(changes))


@dataclass(frozen=True, slots=True)
class MetricNote:
    name: Text
    table: Text | None
    sql: Text | None
    where: Text | None
    formula: Text | None
    format: Text | None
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
    filter: Text | None = None
    trusted: tuple[Text, ...] = ()


NO_NOTES = Notes()


def read_notes(root: Entry) -> Notes:
    """Raises `SetupError` at the first entry that has the wrong shape."""
    fields = root.fields(_FILE_KEYS)
    tables = [(name, _table_fields(name, entry)) for name, entry in fields["tables"].pairs()]
    functions = [(name, entry.fields(("trusted",))) for name, entry in fields["functions"].pairs()]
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
        filter=_filter(fields["filter"]),
        trusted=tuple(name for name, noted in (*tables, *functions) if noted["trusted"].flag()),
    )


def _table_fields(name: Text, entry: Entry) -> dict[str, Entry]:
    # Indented one step too far, `hidden` would pass for the name of a table, and hide nothing.
    if name.text == "hidden" and not entry.is_mapping:
        raise entry.error("`hidden` lists tables only at the start of a line. Remove its indent.")
    return _fields_or_description(
        entry, "synonyms", "columns", "hidden", "name", "filter", "key", "label", "date", "trusted"
    )


def _filter(entry: Entry) -> Text | None:
    # Half written, or with its text taken for a comment, it must not pass for no filter.
    if entry.node is not None and not entry.optional():
        raise entry.error("This filter is empty. Write its condition, or remove the line.")
    return entry.optional()


def _fields_or_description(entry: Entry, *others: str) -> dict[str, Entry]:
    if entry.is_mapping:
        return entry.fields(("description", *others))
    return dict.fromkeys(others, Entry(None, entry.path)) | {"description": entry}


def _synonyms(fields: dict[str, Entry]) -> tuple[str, ...]:
    return tuple(name.text for name in fields["synonyms"].names())


def _table(name: Text, fields: dict[str, Entry]) -> TableNote:
    columns = tuple(_column(name, entry) for name, entry in fields["columns"].pairs())
    return TableNote(
        name,
        fields["description"].text(),
        _synonyms(fields),
        columns,
        business_name=fields["name"].optional(),
        filter=_filter(fields["filter"]),
        key=fields["key"].names(),
        label=fields["label"].optional(),
        date=fields["date"].optional(),
        hidden=fields["hidden"].flag(),
    )


def _column(name: Text, entry: Entry) -> ColumnNote:
    fields = _fields_or_description(entry, "synonyms", "name", "sql", "values", "hidden", "format")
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
        business_name=fields["name"].optional(),
        sql=fields["sql"].optional(),
        values=tuple((code.text, word.name().text) for code, word in fields["values"].pairs()),
        hidden=fields["hidden"].flag(),
        format=fields["format"].optional(),
    )


def _metric(name: Text, entry: Entry) -> MetricNote:
    keys = ("table", "sql", "where", "formula", "format")
    is_formula = any(key.text == "formula" for key, _ in entry.pairs())
    fields = entry.fields(
        (*keys, "description", "synonyms"), ("formula",) if is_formula else ("table", "sql")
    )
    table, sql, where, formula, shown_as = (fields[key].optional() for key in keys)
    if is_formula and (table or sql or where):
        raise entry.error("A formula takes no `table`, `sql` or `where`. Give those to its metrics.")
    if not (formula or (table and sql)):
        raise entry.error("This metric is empty. Give it `table` and `sql`, or a `formula`.")
    return MetricNote(
        name, table, sql, where, formula, shown_as, fields["description"].text(), _synonyms(fields)
    )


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
