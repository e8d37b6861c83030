"""What each view and function reads, followed through one another and through inheritance."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from prosa.catalog.bodies import Body
from prosa.catalog.model import TableKey
from prosa.core.errors import ToolError
from prosa.postgres.database import Database

Node = int
"""A relation's oid, or that of a function or operator with a minus sign."""

# Prosa's own store counts as internal: it holds every user's conversations, and may share the database.
_RELATIONS = r"""
SELECT c.oid, n.nspname, c.relname, c.relkind, coalesce(d.description, ''),
       n.nspname ~ '^(pg|_?timescaledb)_' OR n.nspname IN ('information_schema', 'prosa_store')
           OR e.objid IS NOT NULL,
       has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT'),
       pg_table_is_visible(c.oid), c.reltuples, c.relispartition,
       c.relrowsecurity AND row_security_active(c.oid),
       c.relrowsecurity AND EXISTS (
           SELECT FROM pg_policy p, unnest(p.polroles) AS grantee
           WHERE p.polrelid = c.oid AND p.polpermissive AND p.polcmd IN ('r', '*')
             AND CASE WHEN grantee = 0 THEN true ELSE pg_has_role(grantee, 'USAGE') END
       ),
       coalesce(c.reloptions::text ~* 'security_invoker=(t|y|on|1)', false),
       ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, 0)
LEFT JOIN pg_depend e ON (e.classid, e.objid, e.deptype) = ('pg_class'::regclass, c.oid, 'e')
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
ORDER BY n.nspname, c.relname
"""

_DEPENDENCIES = """
SELECT coalesce(r.ev_class::int8, p.polrelid::int8, -d.objid::int8), p.oid IS NOT NULL,
       d.refobjid::int8 * CASE WHEN d.refclassid = 'pg_class'::regclass THEN 1 ELSE -1 END,
       array_remove(array_agg(a.attname::text), NULL)
FROM pg_depend d
LEFT JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid AND r.ev_type = '1'
LEFT JOIN pg_policy p ON d.classid = 'pg_policy'::regclass AND p.oid = d.objid
LEFT JOIN pg_attribute a
  ON d.refclassid = 'pg_class'::regclass AND (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
WHERE d.objid >= 16384 AND d.deptype = 'n'
  AND (r.oid IS NOT NULL OR p.oid IS NOT NULL OR d.classid IN ('pg_proc'::regclass, 'pg_operator'::regclass))
  AND d.refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass, 'pg_operator'::regclass)
GROUP BY 1, 2, 3
"""

# The server records nothing of what a body in quotes reads, nor that a stored tree takes a whole row.
_ROUTINES = """
SELECT -p.oid::int8, n.nspname, p.proname, p.prosecdef AND pg_get_userbyid(p.proowner) <> current_user,
       CASE WHEN l.lanname IN ('c', 'internal') THEN '' ELSE p.prosrc END, coalesce(p.proconfig::text, ''),
       CASE WHEN l.lanname = 'sql' AND p.prosrc = '' THEN to_jsonb(p) ->> 'prosqlbody' ~ ':varattno 0 '
            ELSE false END
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
WHERE p.oid >= 16384 AND p.prokind <> 'p' AND p.prorettype <> 'trigger'::regtype
"""
# A view that hands text to a function which runs it reads what that text names.
_VIEW_TREES = r"""
SELECT ev_class, tree ~ ':varattno 0 ', CASE WHEN tree ~ runners THEN tree END
FROM (SELECT ev_class, ev_action::text AS tree FROM pg_rewrite WHERE ev_class >= 16384 AND ev_type = '1') v, (
    SELECT ':funcid (' || string_agg(oid::text, '|') || ') ' AS runners FROM pg_proc
    WHERE proname ~ '^(crosstab|connectby|dblink|ts_stat|(query|table)_to_xml)'
       OR (oid >= 16384 AND prosrc ~* '\mexecute\M')
) r
"""
_CONSTANT = re.compile(r":constvalue \d+ \[([-\d ]+)\]")


@dataclass(frozen=True, slots=True)
class Relation:
    oid: int
    schema: str
    name: str
    kind: str
    comment: str
    internal: bool
    readable: bool
    visible: bool
    rows: float
    is_partition: bool
    row_security: bool
    """Whether it holds for this role."""
    has_policy: bool
    """One that lets this role read some rows."""
    security_invoker: bool
    parents: list[int]

    @property
    def key(self) -> TableKey:
        return (self.schema, self.name)


@dataclass(frozen=True, slots=True)
class Routine:
    key: TableKey
    as_owner: bool


class Lineage:
    """Every relation and user function, whether or not the role may use it."""

    def __init__(self, database: Database, role: str | None) -> None:
        self._database = database
        self.relations = {row[0]: Relation(*row) for row in database.fetch(_RELATIONS, role)}
        self.routines: dict[Node, Routine] = {}
        self.sources: dict[Node, set[Node]] = defaultdict(set)
        """What each reads directly. A parent reads its children."""
        self.columns: dict[Node, set[tuple[Node, str]]] = defaultdict(set)
        self.takes_whole_rows: set[Node] = set()
        self._policy_sources: dict[Node, set[Node]] = defaultdict(set)
        for relation in self.relations.values():
            for parent in relation.parents:
                self.sources[parent].add(relation.oid)
        for reader, in_policy, source, names in database.fetch(_DEPENDENCIES, role):
            if in_policy:
                self._policy_sources[reader].add(source)
            elif reader != source:
                self.sources[reader].add(source)
                self.columns[reader].update((source, name) for name in names)
        self._read_texts(database, role)

    def ancestors(self, relation: Relation) -> Iterator[Relation]:
        """Nearest first."""
        for parent in filter(None, map(self.relations.get, relation.parents)):
            yield parent
            yield from self.ancestors(parent)

    def skips_parent_policy(self, relation: Relation) -> bool:
        """Policies apply to the table that a query names, not to the children that hold its rows."""
        has_own_policy = relation.row_security and not relation.is_partition
        return not has_own_policy and any(parent.row_security for parent in self.ancestors(relation))

    def readers(self, nodes: Iterable[Node], unless: Callable[[Node], bool] = lambda _: False) -> set[Node]:
        """These, and whatever reaches one of them."""
        return _closure(nodes, lambda node: (n for n in self._readers.get(node, ()) if not unless(n)))

    def stored_in(self, relation: Relation) -> tuple[int, ...]:
        """Itself, then each relation whose rows decide what it shows."""

        def beneath(node: Node) -> Collection[Node]:
            if (found := self.relations.get(node)) and found.kind == "m":
                return ()
            policies = self._policy_sources.get(node, ()) if found and found.row_security else ()
            return [*self.sources.get(node, ()), *policies]

        others = _closure([relation.oid], beneath) - {relation.oid}
        return (relation.oid, *sorted(node for node in others if node > 0))

    @cached_property
    def remote(self) -> set[Node]:
        foreign = [oid for oid, relation in self.relations.items() if relation.kind == "f"]
        links = [node for node, routine in self.routines.items() if routine.key[1].startswith("dblink")]
        return self.readers(foreign + links, unless=self.is_materialized)

    @cached_property
    def row_secured(self) -> set[Node]:
        return self.readers(oid for oid, relation in self.relations.items() if relation.row_security)

    @cached_property
    def without_policy(self) -> set[Node]:
        """Row security shows this role none of their rows, whatever they hold."""
        tables = (oid for oid, one in self.relations.items() if one.row_security and not one.has_policy)
        return self.readers(tables, unless=lambda n: n < 0 or not self.relations[n].security_invoker)

    def definition(self, view: Node) -> str:
        """Empty if it cannot be had, as while a table of its is locked."""
        try:
            return str(self._database.fetch(f"SELECT pg_get_viewdef({view}::oid)")[0][0] or "")
        except ToolError:
            return ""

    def is_materialized(self, node: Node) -> bool:
        return node in self.relations and self.relations[node].kind == "m"

    @cached_property
    def _readers(self) -> Mapping[Node, list[Node]]:
        readers = defaultdict(list)
        for reader, sources in self.sources.items():
            for source in sources if reader < 0 or reader in self.relations else ():
                readers[source].append(reader)
        return readers

    def _read_texts(self, database: Database, role: str | None) -> None:
        texts: dict[Node, tuple[str, str]] = {}
        for node, schema, name, as_owner, text, settings, whole in database.fetch(_ROUTINES, role):
            self.routines[node] = Routine((schema, name), as_owner)
            texts[node] = (text, f"{schema} {settings}")
            self.takes_whole_rows.update([node] if whole else ())
        for node, whole, tree in database.fetch(_VIEW_TREES, role):
            constants = (bytes(int(n) % 256 for n in one.split()) for one in _CONSTANT.findall(tree or ""))
            texts[node] = (b" ".join(constants).decode(errors="replace"), "")
            self.takes_whole_rows.update([node] if whole else ())
        named: dict[str, list[Relation]] = defaultdict(list)
        for relation in self.relations.values():
            named[relation.name].append(relation)
        called: dict[str, list[Node]] = defaultdict(list)
        for node, routine in self.routines.items():
            called[routine.key[1]].append(node)
        for node, (text, path) in texts.items():
            if text:
                self._read_body(node, Body(text), {*re.findall(r"[^\s,=\\\"{}]+", path)}, named, called)

    def _read_body(
        self,
        node: Node,
        body: Body,
        path: set[str],
        named: Mapping[str, list[Relation]],
        called: Mapping[str, list[Node]],
    ) -> None:
        for schema, name in body.names:
            self.sources[node].update(called.get(name, ()))
            for relation in named.get(name, ()):
                if schema == relation.schema or (
                    not schema and (relation.visible or relation.schema in path)
                ):
                    self.sources[node].add(relation.oid)
                    self.columns[node].update((relation.oid, word) for _, word in body.names)
                    if body.may_take_whole_rows_of(name):
                        self.takes_whole_rows.add(node)


def _closure(start: Iterable[Node], step: Callable[[Node], Iterable[Node]]) -> set[Node]:
    found = set(start)
    pending = list(found)
    while pending:
        new = set(step(pending.pop())) - found
        found |= new
        pending += new
    return found
