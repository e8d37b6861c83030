"""Tables for a model, one to a line: `pedidos(id integer PK, cliente_id integer -> clientes.id)`."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache

from prosa.catalog.forms import Deletion, Form, StoredDate
from prosa.catalog.forms.hints import hint
from prosa.catalog.forms.marks import is_filtered_on, is_named_as_deletion
from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Column, Table, TableKey
from prosa.catalog.search.matches import Relevance
from prosa.catalog.tokens import estimate_tokens
from prosa.core.text import one_line, shorten
from prosa.language.identifiers import concepts_of, name_words
from prosa.postgres.quoting import quote_name, quote_text

_SHORT_TYPES = {
    "character varying": "varchar",
    "character": "char",
    " without time zone": "",
    " with time zone": "tz",
}
_SHORT_COMMENT_CHARS = 160
_SHORT_LABEL_CHARS = 60
_SHORT_LABEL_COUNT = 12
_OMISSION_TOKENS = 12
_BEFORE_THE_JOINS = 8
_STAPLE_AMOUNTS = 2
_SAMPLING_SECONDS = 2
_CASE_RESULT = re.compile(r"(?i)\b(?:THEN|ELSE) '((?:[^']|'')+)'(?= WHEN| ELSE| END)")


class TableRenderer:
    def __init__(self, knowledge: Knowledge, with_labels: bool) -> None:
        self._catalog = knowledge.catalog
        self._keys_of = cache(knowledge.joins.keys_of)
        self._values = knowledge.values if with_labels else None
        self._forms = knowledge.forms
        self._sampling_ends = time.monotonic() + _SAMPLING_SECONDS

    @cached_property
    def _names_outside_public(self) -> set[str]:
        return {name for schema, name in self._catalog.tables if schema != "public"}

    def name(self, key: TableKey) -> str:
        """Bare only in `public`, and only while no namesake could be taken for it."""
        schema, name = key
        is_bare = (
            schema == "public"
            and self._catalog.locate(None, name) == key
            and name not in self._names_outside_public
        )
        return quote_name(name) if is_bare else f"{quote_name(schema)}.{quote_name(name)}"

    def whole(self, table: Table) -> str:
        columns = [self._column(table, column) for column in _shown(table)]
        return self._line(table, columns + self._composite_keys(table), _remark(table))

    def shortened(self, table: Table, budget: int, relevance: Relevance) -> str:
        """Within the budget, unless the name alone exceeds it. What the question is about goes in first."""
        remark = shorten(_remark(table), min(budget // 2, 3 * _SHORT_COMMENT_CHARS))
        keys = self._composite_keys(table)
        room = budget - _OMISSION_TOKENS - estimate_tokens(self._line(table, keys, remark))
        if room < budget // 3:
            keys, remark = [], ""
            room = budget - _OMISSION_TOKENS - estimate_tokens(self._line(table, keys, remark))
        if room <= 0:
            return self._line(table, ["…"], "")
        kept = self._fitting_columns(table, room, relevance)
        columns = [kept[name] for name in table.columns if name in kept]
        if omitted := len(table.columns) - len(kept):
            columns.append(f"… {omitted} more columns")
        return self._line(table, columns + keys, remark)

    def _fitting_columns(self, table: Table, room: int, relevance: Relevance) -> dict[str, str]:
        """First what the question names and what most questions need, then what someone has described."""
        scores = relevance.of_columns(table)
        named = sorted(scores, key=scores.__getitem__, reverse=True)
        best, others = named[:_BEFORE_THE_JOINS], named[_BEFORE_THE_JOINS:]
        joining = [name for key in self._keys_of(table.key) for name in key.columns]
        kept: dict[str, str] = {}

        def put(name: str, text: str) -> bool:
            nonlocal room
            cost = estimate_tokens(f", {text}") - (estimate_tokens(f", {kept[name]}") if name in kept else 0)
            if fits := cost <= room:
                kept[name], room = text, room - cost
            return fits

        def declare(names: Iterable[str]) -> None:
            for name in names:
                column = table.columns.get(name)
                if column and name not in kept and not put(name, self._declaration(table, column)):
                    return

        def explain(names: Iterable[str]) -> None:
            for name in filter(kept.__contains__, names):
                put(name, self._column(table, table.columns[name], relevance))

        # Without its hint, a deletion flag or a date kept as text would be misread.
        marked = [name for name, form in self._forms_of(table).items() if isinstance(form, Deletion)]
        dates, amounts = self._staples(table)
        described = [name for name in _varied(table) if _is_described(table.columns[name])]
        declare([*table.primary_key, *best, *joining, *marked, *dates, table.label, *amounts])
        explain([*marked, *best, *dates])
        declare([*others, *described])
        explain(described)
        declare(_varied(table))
        explain(list(kept))
        return kept

    def _staples(self, table: Table) -> tuple[list[str], list[str]]:
        """The date and the amounts that a question uses without naming them: "vendas de março"."""
        forms = self._forms_of(table)
        columns = sorted(
            table.columns.values(), key=lambda column: (not column.format, not _is_described(column))
        )
        dates = [
            column.name
            for column in columns
            if column.kind in ("date", "timestamp") or isinstance(forms.get(column.name), StoredDate)
        ]
        amounts = [column.name for column in columns if column.kind == "number"]
        return [table.date] if table.date else dates[:1], amounts[:_STAPLE_AMOUNTS]

    def _line(self, table: Table, parts: Iterable[str], remark: str) -> str:
        kind = "" if table.kind == "table" else f"{table.kind} "
        return f"{kind}{self.name(table.key)}({', '.join(parts)})" + (f" -- {remark}" if remark else "")

    def _declaration(self, table: Table, column: Column) -> str:
        text = f"{column.sql_name} {_type(column.type, column.base_type)}"
        if table.primary_key == (column.name,):
            text += " PK"
        for key in self._keys_of(table.key):
            if key.columns == (column.name,):
                text += f" -> {self.name(key.target)}.{quote_name(key.target_columns[0])}"
        return text

    def _forms_of(self, table: Table) -> Mapping[str, Form]:
        """Slow or locked tables hold a prompt up only so long. The checks still read those that it lacks."""
        return self._forms.of(table) if time.monotonic() < self._sampling_ends else self._forms.known(table)

    def _form(self, table: Table, column: Column) -> str:
        return one_line(hint(column, self._forms_of(table).get(column.name), self._values is not None))

    def _column(self, table: Table, column: Column, shorten_for: Relevance | None = None) -> str:
        labels = column.enum_labels or (self._values.labels(table.key, column.name) if self._values else ())
        labels = column.checked_labels or labels or _noted_words(column)
        remark = _remark(column)
        shown = list(labels)
        if shorten_for is not None:
            remark = shorten(remark, _SHORT_COMMENT_CHARS)
            if len(labels) > _SHORT_LABEL_COUNT:
                shown = sorted(labels, key=shorten_for.of, reverse=True)[:_SHORT_LABEL_COUNT]
            shown = [label for label in shown if len(label) <= _SHORT_LABEL_CHARS]
        text = self._declaration(table, column)
        if labels:
            text += f" [{','.join([*map(quote_text, shown), *(['…'] if len(shown) < len(labels) else [])])}]"
        remark = "; ".join(filter(None, (self._form(table, column), remark)))
        return f"{text} /* {remark} */" if remark else text

    def _composite_keys(self, table: Table) -> list[str]:
        primary = [f"PK{_names(table.primary_key)}"] if len(table.primary_key) > 1 else []
        return primary + [
            f"{_names(key.columns)} -> {self.name(key.target)}{_names(key.target_columns)}"
            for key in self._keys_of(table.key)
            if len(key.columns) > 1
        ]


def remark_of(comment: str, synonyms: Sequence[str]) -> str:
    """On one line, so that a comment cannot pass for another table."""
    also = f"aka {', '.join(synonyms)}" if synonyms else ""
    return one_line("; ".join(filter(None, (also, comment))))


def _noted_words(column: Column) -> tuple[str, ...]:
    """Those that the notes make of its codes, by `values` or by a CASE."""
    return tuple(dict.fromkeys(word.replace("''", "'") for word in _CASE_RESULT.findall(column.sql)))


def _shown(table: Table) -> list[Column]:
    """Without a deletion mark that the notes filter on: a model would add a condition of its own."""
    columns = table.columns.values()
    return [c for c in columns if not (is_named_as_deletion(table, c) and is_filtered_on(table, c))]


def _is_described(column: Column) -> bool:
    return bool(column.comment or column.synonyms or column.sql or column.format)


def _remark(subject: Table | Column) -> str:
    if not (subject.comment or subject.synonyms):
        return ""
    return remark_of(subject.comment, _telling(subject.name, subject.synonyms))


@lru_cache(maxsize=10_000)
def _telling(name: str, synonyms: tuple[str, ...]) -> tuple[str, ...]:
    """Without those that only translate or shorten the name or an earlier one, as a model does by itself."""
    kept, said = [], [set(concepts_of(name_words(name)))]
    for synonym in synonyms:
        concepts = set(concepts_of(name_words(synonym)))
        if not concepts or not any(concepts <= earlier for earlier in said):
            kept.append(synonym)
            said.append(concepts)
    return tuple(kept)


@lru_cache(maxsize=1024)
def _type(declared: str, base: str) -> str:
    if declared != base:
        return f"{_type(declared, declared)}={_type(base, base)}"
    if declared.startswith(("character ", "character(", "time ", "time(", "timestamp ")):
        for long, short in _SHORT_TYPES.items():
            if not (short == "tz" and "(" in declared):
                declared = declared.replace(long, short)
    return declared


def _names(columns: Iterable[str]) -> str:
    return f"({', '.join(map(quote_name, columns))})"


@lru_cache(maxsize=256)
def _varied(table: Table) -> list[str]:
    """Its columns, with the first of each numbered family before the second of any."""
    seen: Counter[str] = Counter()

    def place_in_family(name: str) -> int:
        family = name.rstrip("0123456789")
        seen[family] += 1
        return seen[family]

    return sorted((column.name for column in _shown(table)), key=place_in_family)
