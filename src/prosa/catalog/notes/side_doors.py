"""Views and functions that show what is hidden, or what row security would keep from a role."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from prosa.catalog.lineage import Lineage, Node
from prosa.catalog.model import Catalog, Column, Function, TableKey
from prosa.catalog.notes.defaults import holds_a_secret
from prosa.catalog.notes.hiding import hide
from prosa.catalog.notes.withheld import Unreadable

# They hold values of every table, or the logins' passwords.
_SERVERS_SECRETS = {("pg_catalog", name) for name in ("pg_stats", "pg_stats_ext", "pg_shadow")}

Overloads = Mapping[str, tuple[Function, ...]]


def close_side_doors(catalog: Catalog, lineage: Lineage, unreadable: Unreadable) -> Catalog:
    """`catalog` has the stored tables, less the hidden ones. What the notes trust stays, and is no door."""
    keys = {oid: one.key for oid, one in lineage.relations.items()}
    keys |= {node: one.key for node, one in lineage.routines.items()}

    def is_trusted(node: Node) -> bool:
        return keys.get(node) in catalog.trusted

    leaks = [*_reading_hidden_columns(catalog, lineage, unreadable)]
    leaks += _round_row_security(lineage) if catalog.restricted else ()
    start = [*_hidden_relations(catalog, lineage), *(node for node in leaks if not is_trusted(node))]
    doors = lineage.readers(start, unless=is_trusted)
    tables = {keys[node] for node in doors if node > 0 and keys[node] in catalog.tables}
    functions = {keys[node] for node in doors if node < 0 and node in keys}
    if tables:
        catalog, _ = hide(catalog, (), unreadable, catalog.hidden | tables)
    if functions:
        catalog = replace(
            catalog,
            functions=_marked(catalog.functions, functions),
            operators=_marked(catalog.operators, functions),
        )
    usable = {key for key in functions if key[0] in catalog.search_path}
    return replace(catalog, untrusted=frozenset(tables | usable))


def _hidden_relations(catalog: Catalog, lineage: Lineage) -> Iterator[Node]:
    for oid, relation in lineage.relations.items():
        if relation.key in catalog.tables or relation.key in catalog.partitions:
            continue
        is_hidden = any(one.key in catalog.hidden for one in (relation, *lineage.ancestors(relation)))
        if is_hidden or relation.schema == "prosa_store" or relation.key in _SERVERS_SECRETS:
            yield oid


def _reading_hidden_columns(catalog: Catalog, lineage: Lineage, unreadable: Unreadable) -> Iterator[Node]:
    def hidden_in(source: Node) -> set[str]:
        relation = lineage.relations.get(source)
        keys = [one.key for one in (relation, *lineage.ancestors(relation))] if relation else []
        closed = (Column(name, "", "", "text") for key in keys for name in unreadable.get(key, ()))
        noted = (name for key in keys for name in catalog.hidden_columns.get(key, ()))
        return {*noted, *(column.name for column in closed if holds_a_secret(column))}

    for reader, columns in list(lineage.columns.items()):
        hidden = {(source, name) for source in lineage.sources[reader] for name in hidden_in(source)}
        read = {name for _, name in hidden & columns}
        is_harmless = not read or (
            read <= hidden_in(reader) and _only_passes_on(read, lineage.definition(reader))
        )
        if not is_harmless or (hidden and reader in lineage.takes_whole_rows):
            yield reader


def _only_passes_on(names: set[str], definition: str) -> bool:
    """As `SELECT *` does. The view's own column of that name is hidden, and the rest of it tells nothing."""
    return all(len(re.findall(rf"\b{re.escape(name)}\b", definition)) == 1 for name in names)


def _round_row_security(lineage: Lineage) -> Iterator[Node]:
    """A view reads its own tables as its owner, and a parent shows its children under its own policies."""
    relations = lineage.relations
    unguarded = {oid for oid, relation in relations.items() if lineage.skips_parent_policy(relation)}
    drawing_on_them = lineage.row_secured | lineage.readers(unguarded)
    for node in drawing_on_them:
        relation, sources = relations.get(node), lineage.sources.get(node, set())
        is_table = relation is not None and relation.kind not in "vm"
        if is_table and (node in unguarded or relations[node].row_security):
            continue
        if relation is None:
            is_door = node in lineage.routines and lineage.routines[node].as_owner
        else:
            reads_directly = any(source in relations and relations[source].row_security for source in sources)
            is_door = relation.kind == "m" or (reads_directly and not relation.security_invoker)
        if is_door or not sources.isdisjoint(unguarded):
            yield node


def _marked(overloads: Overloads, keys: set[TableKey]) -> Overloads:
    """They stay, to be refused: the server would still take a call for one that the guard had forgotten."""
    marked = {
        name: tuple(replace(one, untrusted=(one.schema, one.name) in keys) for one in functions)
        for name, functions in overloads.items()
        if any((one.schema, one.name) in keys for one in functions)
    }
    return {**overloads, **marked}
