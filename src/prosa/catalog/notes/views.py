"""Views over filtered tables. Each is read as its own query, with the filters in it, where that can be."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property, partial

from prosa.catalog.lineage import Lineage, Node
from prosa.catalog.model import Catalog, Definition, Table, TableKey
from prosa.catalog.notes.expressions import NOT_THE_NOTES_FAULT, Expressions, Judges
from prosa.core.errors import ToolError


class FilteredViews:
    def __init__(
        self,
        stored: Catalog,
        lineage: Lineage,
        filtered: Mapping[TableKey, set[str]],
        expressions: Expressions,
        judges: Judges,
    ) -> None:
        """`stored` still has all that the notes hide. What it trusts is read as it is."""
        self._stored, self._judges = stored, judges
        # Taken before they open views themselves: a filter may read a view over its own table.
        self._filters = {key: expressions.filter_of(key) for key in expressions.filters}
        relations = lineage.relations
        keys = {node: one.key for node, one in lineage.routines.items()}
        keys |= {oid: one.key for oid, one in relations.items()}
        tested: dict[Node, set[str]] = {}
        for oid, relation in relations.items() if filtered else ():
            for one in (relation, *lineage.ancestors(relation)):
                if one.key in filtered:
                    tested[oid] = tested.get(oid, set()) | filtered[one.key]

        def is_trusted(node: Node) -> bool:
            return keys.get(node) in stored.trusted

        reaching = lineage.readers(tested, unless=is_trusted)
        careless = (node for node in _heedless(lineage, tested) if not is_trusted(node))
        unfiltered = lineage.readers(careless, unless=is_trusted)
        self._unfiltered = {keys[node] for node in unfiltered if node in keys}
        self._beneath: dict[TableKey, list[TableKey]] = {}
        self.queries: dict[TableKey, Callable[[], str]] = {}
        """Each is worked out at first need, and is empty if the role cannot run it."""
        for view in filter(None, map(relations.get, reaching)):
            sources = lineage.sources.get(view.oid, set())
            # Row security would then judge the caller, and not the view's owner.
            is_same = view.security_invoker or view.oid not in lineage.row_secured
            if view.kind == "v" and is_same and not reaching.isdisjoint(sources):
                self.queries[view.key] = cache(partial(self._query, view.oid))
                self._beneath[view.key] = [keys[node] for node in sources & unfiltered if node in keys]

    def skips_a_filter(self, key: TableKey) -> bool:
        """Whether this table, view or function may still show rows that a filter removes."""
        if key not in self._unfiltered:
            return False
        is_open = key in self.queries and self.queries[key]()
        return not is_open or any(map(self.skips_a_filter, self._beneath[key]))

    def _query(self, oid: int) -> str:
        try:
            query = self._judges.view_query(oid).strip().removesuffix(";")
            sql = self._judges.expand(query, self._with_only_filters)
            self._judges.type_of(f"SELECT 1 FROM ({sql}) AS opened LIMIT 0")
        except ToolError as error:
            if error.kind in NOT_THE_NOTES_FAULT:
                raise
            return ""
        return sql

    @cached_property
    def _with_only_filters(self) -> Catalog:
        """A view's query reads the stored columns, the hidden ones too."""

        def defined(table: Table) -> Table:
            condition, query = self._filters.get(table.key, ""), self.queries.get(table.key)
            definition = Definition(table, condition, frozenset(), table.unique_keys, False, query)
            return replace(table, definition=definition) if condition or query else table

        return replace(self._stored, tables={key: defined(one) for key, one in self._stored.tables.items()})


def _heedless(lineage: Lineage, tested: Mapping[Node, set[str]]) -> Iterator[Node]:
    """What reads a filtered table without a look at the columns of its filter."""
    for reader, sources in lineage.sources.items():
        relation = lineage.relations.get(reader)
        for source in sources & tested.keys():
            if relation and relation.kind not in "vm":
                heeded = tested.get(reader, set())
            else:
                heeded = {name for read, name in lineage.columns.get(reader, ()) if read == source}
            if tested[source] - heeded:
                yield reader
