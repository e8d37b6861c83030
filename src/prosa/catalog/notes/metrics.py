"""The notes' metrics, each checked and made ready for `MEASURE(name)`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.model import Aggregate, Catalog, Metric, Table, metric_key
from prosa.catalog.notes.business import format_of, kind_of
from prosa.catalog.notes.document import MetricNote
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.expressions import Expressions, parse_expression
from prosa.catalog.notes.names import LackingError, NoteError, noting
from prosa.postgres.expressions import arguments, call_name, number_literal, operator
from prosa.postgres.parsing import names, unwrap

_MAX_FORMULA_CHARACTERS = 20_000
_FUNCTIONS = ("abs", "round", "coalesce", "greatest", "least")


class Metrics:
    def __init__(
        self,
        catalog: Catalog,
        stored_table: Callable[[Text], Table],
        expressions: Expressions,
        require_open: Callable[[Text], None],
    ) -> None:
        self._catalog = catalog
        self._business = {table.stored.key: table for table in catalog.tables.values()}
        self._stored_table = stored_table
        self._expressions = expressions
        self._require_open = require_open
        self._notes: dict[str, MetricNote] = {}
        self._read: dict[str, Metric | None] = {}

    def read(self, notes: Sequence[MetricNote], problems: list[NoteError]) -> list[Metric]:
        self._problems = problems
        for note in notes:
            with noting(problems):
                if self._notes.setdefault(metric_key(note.name.text), note) is not note:
                    raise NoteError(note.name.place, "Another metric has this name. Choose another.")
        return list(filter(None, map(self._metric, self._notes)))

    def _metric(self, key: str) -> Metric | None:
        """None for one that is broken, and for one that is still being read, as in a circle."""
        if key not in self._read:
            self._read[key], note = None, self._notes[key]
            with noting(self._problems):
                metric = self._formula(note, note.formula) if note.formula else self._aggregate(note)
                metric = replace(metric, description=note.description, synonyms=note.synonyms)
                self._read[key] = metric
                self._read[key] = replace(metric, format=format_of(note.format))
        return self._read[key]

    def _aggregate(self, note: MetricNote) -> Metric:
        assert note.table
        assert note.sql
        table = self._business[self._stored_table(note.table).key]
        sql = self._expressions.read(note.sql)
        where = self._expressions.read(note.where) if note.where else None
        for part in filter(None, [sql, where]):
            # In a group of one row, an aggregate shows the value itself.
            for key in (table.stored.key, *self._expressions.tables_of(part)):
                if key in self._catalog.hidden or part.names.intersection(
                    self._catalog.hidden_columns.get(key, ())
                ):
                    raise NoteError(
                        part.note.place, "This reads a hidden column or table, so it is left out."
                    )
        type_name = self._expressions.type_of(sql, table.stored, aggregate=True)
        if where:
            self._expressions.require_condition(where, table.stored)
        for part in filter(None, [sql, where]):
            self._require_open(part.note)
        aggregate = Aggregate(
            note.name.text,
            table.key,
            self._expressions.bound(sql),
            self._expressions.bound(where) if where else "",
            tuple(name for name in table.stored.columns if name in sql.names),
            type_name,
            adds_up=_adds_up(parse_expression(note.sql)),
        )
        written_where = note.where.text if note.where else ""
        return Metric(note.name.text, table.key, note.sql.text, written_where, parts=(aggregate,))

    def _formula(self, note: MetricNote, formula: Text) -> Metric:
        parts: dict[str, Aggregate] = {}

        def operand(name: str) -> str:
            if (key := metric_key(name)) not in self._notes:
                known = [note.name.text for note in self._notes.values()]
                raise LackingError(Text(name, formula.place), "metric", known)
            if not (metric := self._metric(key)):
                raise NoteError(formula.place, f'"{name}" is broken or needs this formula. Mend it first.')
            places = [list(parts | {p.name: p for p in metric.parts}).index(p.name) for p in metric.parts]
            parts.update({part.name: part for part in metric.parts})
            template = metric.template if metric.formula else _as_operand(metric.parts[0])
            if len(template) > _MAX_FORMULA_CHARACTERS:
                raise NoteError(formula.place, "This formula is too long once written out. Simplify it.")
            return template.format(*(f"{{{place}}}" for place in places))

        template = _arithmetic(parse_expression(formula), operand, formula)
        if not parts:
            raise NoteError(formula.place, "This formula names no metric.")
        first, *_ = ordered = tuple(parts.values())
        return Metric(note.name.text, first.table, "", formula=formula.text, parts=ordered, template=template)


def _as_operand(part: Aggregate) -> str:
    """No returns leave the net revenue whole, and whole numbers divide into fractions."""
    is_number = kind_of(part.type) in ("integer", "number")
    value = "({0})::numeric" if is_number and part.type != "numeric" else "({0})"
    return f"coalesce({value}, 0)" if is_number and part.adds_up else value


def _adds_up(node: Any) -> bool:
    """Whether it is a sum or a count at heart, so that no rows mean zero."""
    if type(node) is pg.TypeCast:
        return _adds_up(unwrap(node.arg))
    if call_name(node) in ("round", "abs"):
        return _adds_up(arguments(node)[0])
    if operator(node) in ("+", "-", "*", "/"):
        sides = [side for side in map(unwrap, (node.lexpr, node.rexpr)) if side is not None]
        figures = [side for side in sides if not number_literal(side)]
        if operator(node) in "+-":
            return figures == sides and all(map(_adds_up, figures))
        return (
            len(figures) == 1 and (operator(node) == "*" or figures[0] is sides[0]) and _adds_up(figures[0])
        )
    return call_name(node) in ("sum", "count")


def _arithmetic(node: Any, operand: Callable[[str], str], formula: Text) -> str:
    def part(child: Any) -> str:
        return _arithmetic(unwrap(child), operand, formula)

    if type(node) is pg.ColumnRef and len(node.fields) == 1:
        return operand(names(node.fields)[0])
    if number := number_literal(node):
        return f"({number})" if number.startswith("-") else number
    if operator(node) == "/":
        return f"({part(node.lexpr)} * 1.0 / nullif({part(node.rexpr)}, 0))"
    if (sign := operator(node)) in ("+", "-", "*"):
        return f"({part(node.lexpr) if node.HasField('lexpr') else ''} {sign} {part(node.rexpr)})"
    name = "coalesce" if type(node) is pg.CoalesceExpr else call_name(node)
    if type(node) is pg.MinMaxExpr:
        name = "greatest" if node.op == pg.IS_GREATEST else "least"
    elif type(node) is pg.A_Expr and node.kind == pg.AEXPR_NULLIF:
        return f"nullif({part(node.lexpr)}, {part(node.rexpr)})"
    if name in _FUNCTIONS and 0 < len(node.args) <= {"abs": 1, "round": 2}.get(name, len(node.args)):
        return f"{name}({', '.join(map(part, node.args))})"
    raise NoteError(formula.place, "A formula takes metrics, numbers, brackets and + - * /. Rewrite it.")
