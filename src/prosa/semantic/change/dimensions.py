"""The ways in which a table's rows can be split, with each row in exactly one part."""

from collections.abc import Iterator
from typing import NamedTuple

from prosa.semantic.logic import Entity, Field
from prosa.semantic.routes import Route
from prosa.semantic.schema import Schema

MAX_DIMENSIONS = 60
_MAX_STEPS = 3


class Dimension(NamedTuple):
    route: Route
    keys: tuple[Field, ...]
    labels: tuple[Field, ...]
    is_entity: bool
    """Whether each part is one row of another table, as a customer is, or else a value, as a city is."""

    @property
    def name(self) -> str:
        table = self.keys[0].entity.table.short_name
        return table if self.is_entity else f"{table}.{self.keys[0].column.name}"


def dimensions_of(base: Entity, schema: Schema) -> list[Dimension]:
    """The nearest first. A table that several routes reach is taken by the shortest."""
    found = list(_values_of(base, (), schema))
    level: list[Route] = [()]
    seen = {base.table}
    for _ in range(_MAX_STEPS):
        level = [
            (*route, step)
            for route in level
            for step in schema.routes.parents(route[-1].target if route else base.table)
            if step.target not in seen
        ]
        # The seller of an invoice comes before the seller of its customer.
        level.sort(key=lambda route: schema.is_a("people", Entity(route[-1].source)))
        level = [route for route in level if route == next(r for r in level if _is_rival(r, route))]
        seen |= {route[-1].target for route in level}
        for route in level:
            entity = Entity(route[-1].target)
            keys = tuple(Field(entity, entity.table.columns[name]) for name in route[-1].key.target_columns)
            found.append(Dimension(route, keys, tuple(schema.label(entity)) or keys, is_entity=True))
            found += _values_of(entity, route, schema)
    return found[:MAX_DIMENSIONS]


def _is_rival(one: Route, another: Route) -> bool:
    """Origin and destination both stay: they leave one table by two keys."""
    return one == another or (one[-1].target == another[-1].target and one[:-1] != another[:-1])


def _values_of(entity: Entity, route: Route, schema: Schema) -> Iterator[Dimension]:
    table = entity.table
    keys = [step.key.columns for step in schema.routes.parents(table)]
    pointers = {name for key in keys for name in key}
    if any(len(key) > 1 for key in keys):
        # Only its values tell that a part of a key, such as the branch, is a category.
        schema.values.need([table])
    for field in schema.fields(entity):
        name, kind = field.column.name, field.column.kind
        is_category = kind in ("enum", "boolean") or bool(schema.values.labels(table.key, name))
        is_code = kind == "integer" and schema.is_identifier(field)
        names_a_row = (name,) in table.unique_keys or (route and field in schema.label(entity))
        may_split = kind == "text" or is_code
        is_repeated = route and name in route[-1].key.target_columns
        is_told_elsewhere = names_a_row or is_repeated or schema.key_of(field)
        if not is_told_elsewhere and (is_category or (may_split and name not in pointers)):
            yield Dimension(route, (field,), (field,), is_entity=False)
