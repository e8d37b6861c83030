"""Keys and values inside JSON and arrays, which fail without a word when they are misspelt."""

import json
from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.forms import Document
from prosa.catalog.forms.sample import is_document, is_text_array
from prosa.catalog.model import Column, Table
from prosa.postgres.expressions import call_name, is_comparison, operands, operator, text_literal, uncast
from prosa.postgres.parsing import unwrap
from prosa.postgres.quoting import quote_text
from prosa.sql.checks.literals import alike_among
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.probes import SAMPLE_ROWS, finds_rows

Path = tuple[str, ...]

_SHOWN = 5
_ORDERINGS = ("<", "<=", ">", ">=", "BETWEEN")


def misread_contents(review: Review) -> Iterator[Doubt]:
    for reference in review.nodes("ColumnRef"):
        for table, column in review.binding.origins(reference):
            if is_document(column) or is_text_array(column):
                yield from _Contents(table, column, review).doubts(reference)


class _Contents:
    def __init__(self, table: Table, column: Column, review: Review) -> None:
        self._table = table
        self._column = column
        self._review = review

    def doubts(self, reference: Any) -> Iterator[Doubt]:
        value, path, user = self._follow(reference)
        searches = list(_searches(value, path, user))
        for searched in dict.fromkeys([path, *(searched for searched, _ in searches)]):
            yield from self._missing_key(searched)
        for searched, text in searches:
            yield from self._misspelling(searched, text)
        if operator(value) in ("->>", "#>>") and self._is_ranked(user) and self._holds_numbers(path):
            yield Doubt(
                "numbers_as_text", f"{quoted(value)} is text, in which '9' > '10'. Cast it to numeric."
            )

    def _follow(self, value: Any) -> tuple[Any, Path, Any]:
        """The whole of `a -> 'b' ->> 'c'`, its keys, and what uses it."""
        path: Path = ()
        for user in self._review.binding.ancestors(value):
            symbol = operator(user)
            key = text_literal(unwrap(user.rexpr)) if symbol in ("->", "->>", "#>", "#>>") else None
            if key is None:
                return value, path, user
            value, path = user, path + (_listed(key) if symbol.startswith("#") else (key,))
        return value, path, None

    def _is_ranked(self, user: Any) -> bool:
        if type(user) is pg.ResTarget:
            scope = self._review.binding.scope_of(user)
            keys = (unwrap(unwrap(order).node) for order in scope.select.sort_clause)
            return any(scope.output_meant_by(key) is unwrap(user.val) for key in keys)
        return type(user) is pg.SortBy or call_name(user) in ("min", "max") or operator(user) in _ORDERINGS

    def _holds_numbers(self, path: Path) -> bool:
        text = f"{self._at(path)} #>> '{{}}'"
        numbers = rf"SELECT bool_and({text} ~ '^-?(0|[1-9]\d*)(\.\d+)?$') FROM {self._sample}"
        return self._review.probe(numbers) == [[True]]

    def _missing_key(self, path: Path) -> Iterator[Doubt]:
        form = self._review.knowledge.forms.of(self._table).get(self._column.name) if path else None
        if not isinstance(form, Document):
            return
        if not form.is_list and any(known[: len(path)] == path for known in form.members):
            return
        if not self._has_rows(f"{self._at(path)} IS NOT NULL"):
            known = [" -> ".join(known) for known in form.members]
            written = " -> ".join(path)
            detail = f"No row of {self._column.sql_name} has the key {quote_text(written)}."
            yield Doubt(
                "missing_key", detail, written, tuple((alike_among(written, known) or known)[:_SHOWN])
            )

    def _misspelling(self, path: Path, text: str) -> Iterator[Doubt]:
        value = self._at(path)
        if self._has_rows(f"{value} @> to_jsonb({quote_text(text)}::text)"):
            return
        listed = f"CASE jsonb_typeof({value}) WHEN 'array' THEN {value} ELSE jsonb_build_array({value}) END"
        rows = self._review.probe(
            f"SELECT DISTINCT element FROM {self._sample}, jsonb_array_elements_text({listed}) AS e(element) "
            "WHERE length(element) < 100"
        )
        stored = [element for [element] in rows or ()]
        if text not in stored and (alike := alike_among(text, stored)):
            detail = f"No row has that text in {self._column.sql_name}, where it has another spelling."
            yield Doubt("value_spelling", detail, text, tuple(alike[:_SHOWN]))

    def _at(self, path: Path) -> str:
        return f"(to_jsonb({self._column.sql_name}) #> ARRAY[{', '.join(map(quote_text, path))}]::text[])"

    @property
    def _sample(self) -> str:
        return f"(SELECT {self._column.sql_name} FROM {self._table.sql_name} LIMIT {SAMPLE_ROWS}) AS sample"

    def _has_rows(self, condition: str) -> bool:
        return bool(finds_rows(self._review.probe, f"SELECT FROM {self._table.sql_name} WHERE {condition}"))


def _searches(value: Any, path: Path, user: Any) -> Iterator[tuple[Path, str]]:
    """Each text that is looked for, with where."""
    if not (operator(user) in ("=", "<>", "@>", "<@", "&&") and (path or not is_comparison(user))):
        return
    left, others = operands(user)
    for other in map(uncast, others if left is value else [left]):
        if type(other) is pg.A_ArrayExpr:
            texts = (text_literal(unwrap(element)) for element in other.elements)
            yield from ((path, text) for text in texts if text)
        elif not (text := text_literal(other)):
            continue
        elif operator(value) in ("->>", "#>>") or user.kind in (pg.AEXPR_OP_ANY, pg.AEXPR_OP_ALL):
            yield from ((path, one) for one in (_listed(text) if text[0] == "{" else [text]))
        else:
            try:
                yield from _texts_in(json.loads(text), path)
            except ValueError:
                yield from ((path, element) for element in _listed(text))


def _texts_in(document: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(document, dict):
        for key, member in document.items():
            yield from _texts_in(member, (*path, key))
    else:
        texts = document if isinstance(document, list) else [document]
        yield from ((path, text) for text in texts if isinstance(text, str))


def _listed(literal: str) -> Path:
    return tuple(part.strip(' "') for part in literal.strip("{}").split(","))
