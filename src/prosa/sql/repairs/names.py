"""Tables and columns that exist, written with other case, accents or spacing, or in the wrong place."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from postgast import pg_query_pb2 as pg

from prosa.catalog.model import Table
from prosa.postgres.quoting import quote_name
from prosa.sql.binding import Scope
from prosa.sql.dependencies import equal_to
from prosa.sql.expressions import column_references, is_comparison
from prosa.sql.fields import Field, Relation
from prosa.sql.parsing import names, unwrap
from prosa.sql.repairs.failure import Failure
from prosa.sql.repairs.text import Edit
from prosa.sql.scopes import table_references
from prosa.text import fold

T = TypeVar("T")

_DOTTED_NAME = re.compile(r'(?:"#*"|[\w$]+)(?:\s*\.\s*(?:"#*"|[\w$]+|\*))*')
# What other systems call the schema that nobody chose.
_DEFAULT_SCHEMAS = ("public", "dbo", "main")


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_()-]", "", fold(name))


def spelled_like(name: str, things: Iterable[T], name_of: Callable[[T], str]) -> list[T]:
    """The closest matches only: the same name, else but for case and accents, else for spacing too."""
    things = list(things)
    for simplify in (str, fold, _squeezed):
        wanted = simplify(name)
        if found := [thing for thing in things if simplify(name_of(thing)) == wanted]:
            return found
    return []


def name_span(failure: Failure, node: Any) -> tuple[int, int]:
    start = failure.binding.statement.position_of(node)
    written = _DOTTED_NAME.match(failure.masked, start)
    return written.span() if written else failure.span(node)


def respell_tables(failure: Failure) -> Iterator[Edit]:
    """Also adds a schema that was left out, where only one has such a table."""
    for reference in table_references(failure.binding.statement):
        if failure.catalog.locate(reference.schemaname, reference.relname):
            continue
        ctes = (
            [] if reference.schemaname else [cte.ctename for cte in failure.binding.visible_ctes(reference)]
        )
        found = [quote_name(name) for name in spelled_like(reference.relname, ctes, str)]
        found = found or [table.sql_name for table in _tables_meant_by(reference, failure)]
        if len(found) == 1:
            yield Edit(*name_span(failure, reference), found[0])


def _tables_meant_by(reference: Any, failure: Failure) -> list[Table]:
    catalog, schema = failure.catalog, fold(reference.schemaname)
    # A namesake in another schema is no stand-in for a table that the notes hide.
    if spelled_like(reference.relname, catalog.hidden, lambda key: key[1]):
        return []
    wanted = _squeezed(reference.relname)
    alike = [table for table in catalog.tables.values() if _squeezed(table.name) == wanted]
    meant = [table for table in alike if fold(table.schema) == schema]
    if not meant and schema in ("", fold(catalog.database), *_DEFAULT_SCHEMAS):
        meant = [table for table in alike if table.on_search_path] or alike
    return spelled_like(reference.relname, meant, lambda table: table.name)


def respell_columns(failure: Failure) -> Iterator[Edit]:
    for reference in unknown_columns(failure):
        if spelling := _respelled(reference, failure.binding.scope_of(reference)):
            yield Edit(*name_span(failure, reference), spelling)


def unknown_columns(failure: Failure) -> Iterator[Any]:
    """The reference that the server blamed, and the others that it is sure to blame next."""
    blamed = list(failure.blamed("ColumnRef"))
    yield from blamed
    for reference in failure.nodes("ColumnRef") if blamed else ():
        scope, name = failure.binding.scope_of(reference), names(reference.fields)[-1]
        if (
            name
            and not scope.candidates(reference)
            and not any(target.name == name for target in scope.targets)
        ):
            relations = [relation for visible in _outwards(scope) for relation in visible.relations]
            if not any(relation.opaque or relation.alias == name for relation in relations):
                yield reference


def _outwards(scope: Scope | None) -> Iterator[Scope]:
    while scope:
        yield scope
        scope = scope.outer


def _respelled(reference: Any, scope: Scope) -> str | None:
    *path, name = names(reference.fields)
    for visible in _outwards(scope):
        relations = _relations_called(path[-1], visible) if path else visible.relations
        if path and len(relations) == 1 and not name:
            return f"{quote_name(relations[0].alias)}.*"
        if found := spelled_like(name, _fields_of(relations), lambda column: column.name):
            if len({column.name for column in found}) > 1 or (path and len(found) > 1):
                return None
            unchanged = [*path, name] == [found[0].relation.alias] * bool(path) + [found[0].name]
            return None if unchanged else found[0].sql if path else quote_name(found[0].name)
        if path and relations:
            return None
    labels = spelled_like(name, [] if path else scope.outputs, str)
    return quote_name(labels[0]) if len(labels) == 1 and labels != [name] else None


def _relations_called(qualifier: str, scope: Scope) -> list[Relation]:
    """By alias, or else by the name of the table that an alias hides."""
    by_alias = spelled_like(qualifier, scope.relations, lambda relation: relation.alias)
    return by_alias or spelled_like(
        qualifier, scope.relations, lambda one: one.table.name if one.table else ""
    )


def _fields_of(relations: Iterable[Relation]) -> list[Field]:
    return [Field(relation, name) for relation in relations for name in relation.columns]


def move_column_to_its_table(failure: Failure) -> Iterator[Edit]:
    """`p.nome`, where only `c` has a `nome`."""
    for reference in failure.blamed("ColumnRef"):
        *path, name = names(reference.fields)
        scope = failure.binding.scope_of(reference)
        if not path or any(relation.opaque for relation in scope.relations):
            return
        named = _relations_called(path[-1], scope)
        # `p.nome` may well mean p's own `nome_produto`; `pedidos.id` means a table that FROM lacks.
        if any(_squeezed(name) in _squeezed(column.name) for column in _fields_of(named)):
            return
        elsewhere = [table.name for table in failure.catalog.tables.values()]
        elsewhere += [other.alias.aliasname for other in failure.nodes("RangeVar")]
        if not named and spelled_like(path[-1], elsewhere, str):
            return
        found = spelled_like(name, _fields_of(scope.relations), lambda column: column.name)
        if _are_one_value(found, scope) and not _would_repeat(reference, found[0], scope):
            yield Edit(*name_span(failure, reference), found[0].sql)


def _would_repeat(reference: Any, column: Field, scope: Scope) -> bool:
    """Nobody means to join a table to its own row, or to show a column twice."""
    binding = scope.binding
    parent = next(binding.ancestors(reference))
    if is_comparison(parent):
        others = map(binding.field, column_references(parent))
        return any(other and other.relation is column.relation for other in others)
    shown = (binding.field(unwrap(target.val)) for target in scope.targets)
    return type(parent) is pg.ResTarget and column in shown


def qualify_ambiguous_columns(failure: Failure) -> Iterator[Edit]:
    """Only where the join makes the namesakes equal."""
    for reference in failure.blamed("ColumnRef"):
        scope = failure.binding.scope_of(reference)
        if _are_one_value(found := scope.candidates(reference), scope):
            yield Edit(*name_span(failure, reference), found[0].sql)


def _are_one_value(columns: list[Field], scope: Scope) -> bool:
    return bool(columns) and set(columns) <= equal_to(columns[0], scope)
