"""Tables and columns that exist, written with other case, accents or spacing, or without their schema."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.catalog.model import Catalog, Table
from prosa.catalog.references import table_references
from prosa.language.folding import fold
from prosa.postgres.parsing import names
from prosa.postgres.quoting import quote_name
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.text import MAX_PLACES, Edit

T = TypeVar("T")

_DOTTED_NAME = re.compile(r'(?:"#*"|[\w$]+)(?:\s*\.\s*(?:"#*"|[\w$]+|\*))*')
# What other systems call the schema that nobody chose.
_DEFAULT_SCHEMAS = ("public", "dbo", "main")


def squeezed(name: str) -> str:
    return re.sub(r"[\s_()-]", "", fold(name))


def spelled_like(name: str, things: Iterable[T], name_of: Callable[[T], str]) -> list[T]:
    """The closest matches only: the same name, else but for case and accents, else for spacing too."""
    things = list(things)
    for simplify in (str, fold, squeezed):
        wanted = simplify(name)
        if found := [thing for thing in things if simplify(name_of(thing)) == wanted]:
            return found
    return []


def name_span(failure: FailedQuery, node: Any) -> tuple[int, int]:
    start = failure.binding.statement.position_of(node)
    written = _DOTTED_NAME.match(failure.masked, start)
    return written.span() if written else failure.span(node)


def respell_tables(failure: FailedQuery) -> Iterator[Edit]:
    """Also adds a schema that was left out, where only one has such a table."""
    by_name: dict[str, list[Table]] = defaultdict(list)
    for table in failure.catalog.tables.values():
        by_name[squeezed(table.name)].append(table)
    for reference in table_references(failure.binding.statement):
        if failure.catalog.locate(reference.schemaname, reference.relname):
            continue
        above = list(failure.binding.ancestors(reference))
        defined = [cte for cte in failure.nodes("CommonTableExpr") if cte.location < reference.location]
        ctes = [cte.ctename for cte in defined if not reference.schemaname and cte not in above]
        found = [quote_name(name) for name in spelled_like(reference.relname, ctes, str)]
        alike = by_name[squeezed(reference.relname)]
        found = found or [table.sql_name for table in _tables_meant_by(reference, alike, failure.catalog)]
        if len(found) == 1:
            yield Edit(*name_span(failure, reference), found[0])


def _tables_meant_by(reference: Any, alike: list[Table], catalog: Catalog) -> list[Table]:
    schema = fold(reference.schemaname)
    # A namesake in another schema is no stand-in for a table that the notes hide.
    if spelled_like(reference.relname, catalog.hidden, lambda key: key[1]):
        return []
    meant = [table for table in alike if fold(table.schema) == schema]
    if not meant and schema in ("", fold(catalog.database), *_DEFAULT_SCHEMAS):
        meant = [table for table in alike if table.on_search_path] or alike
    return spelled_like(reference.relname, meant, lambda table: table.name)


def respell_columns(failure: FailedQuery) -> Iterator[Edit]:
    for reference in unknown_columns(failure):
        if spelling := _respelled(reference, failure.binding.scope_of(reference)):
            yield Edit(*name_span(failure, reference), spelling)


def unknown_columns(failure: FailedQuery) -> list[Any]:
    """The reference that the server blamed, and the others that it is sure to blame next."""
    blamed = list(failure.blamed("ColumnRef"))
    return [*blamed, *islice(_unbound_columns(failure), MAX_PLACES)] if blamed else []


def _unbound_columns(failure: FailedQuery) -> Iterator[Any]:
    for reference in failure.nodes("ColumnRef"):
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
        relations = relations_called(path[-1], visible) if path else visible.relations
        if path and len(relations) == 1 and not name:
            return f"{quote_name(relations[0].alias)}.*"
        if found := spelled_like(name, fields_of(relations), lambda column: column.name):
            if len({column.name for column in found}) > 1 or (path and len(found) > 1):
                return None
            meant = found[0]
            if name == meant.name and path in ([], [meant.relation.alias]):
                return None
            return meant.sql if path else quote_name(meant.name)
        if path and relations:
            return None
    labels = spelled_like(name, [] if path else scope.outputs, str)
    return quote_name(labels[0]) if len(labels) == 1 and labels != [name] else None


def relations_called(qualifier: str, scope: Scope) -> list[Relation]:
    """By alias, or else by the name of the table that an alias hides."""
    by_alias = spelled_like(qualifier, scope.relations, lambda relation: relation.alias)
    return by_alias or spelled_like(
        qualifier, scope.relations, lambda one: one.table.name if one.table else ""
    )


def fields_of(relations: Iterable[Relation]) -> list[BoundColumn]:
    return [BoundColumn(relation, name) for relation in relations for name in relation.columns]
