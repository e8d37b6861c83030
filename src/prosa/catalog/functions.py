"""Reading from pg_proc what the guard needs to know about functions and operators."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from weakref import WeakKeyDictionary

from prosa.catalog.bodies import without_comments
from prosa.catalog.model import Function
from prosa.postgres.database import Database

# An aggregate always claims to be immutable, so the functions that it is made of speak for it.
# PostGIS leaves the compiled ones volatile, though their `internal` state is all that they touch, and
# Timescale's gap filling is volatile only to keep the planner off it.
# A body in the standard's syntax is stored as a tree, in a column that servers before 14 lack.
_FUNCTIONS = """
SELECT p.proretset, {listed_as},
       n.nspname, p.proname, p.pronargs - p.pronargdefaults, p.pronargs, p.provariadic <> 0,
       p.provolatile = 'v' AND p.prosrc !~ '^ts_gapfill_\\w+$' OR EXISTS (
           SELECT FROM pg_aggregate a JOIN pg_proc part ON part.oid IN (a.aggtransfn, a.aggfinalfn)
           WHERE p.oid >= 16384 AND a.aggfnoid = p.oid AND part.provolatile = 'v'
             AND NOT (part.prorettype = 'internal'::regtype OR part.proargtypes[0] = 'internal'::regtype)
       ),
       p.oid < 16384, coalesce(t.typcategory IN ('C', 'P') AND t.typname <> 'cstring', false), l.lanname,
       CASE WHEN p.oid < 16384 THEN '' WHEN p.prosrc <> '' THEN p.prosrc ELSE (
           SELECT coalesce(string_agg(called.proname || '()', ' '), '')
           FROM regexp_matches(to_jsonb(p) ->> 'prosqlbody', 'funcid ([0-9]+)', 'g') AS found(ids)
           JOIN pg_proc called ON called.oid = ids[1]::oid
       ) END
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
LEFT JOIN pg_type t ON t.oid = p.proargtypes[0]
{rest}
"""
_BUILT_IN = "WHERE p.oid < 16384 AND p.prokind <> 'p'"
_CALLABLE = "WHERE p.oid >= 16384 AND p.prokind <> 'p' AND has_schema_privilege(n.oid, 'USAGE')"
_BEHIND_OPERATORS = "JOIN pg_operator o ON o.oprcode = p.oid WHERE o.oid >= 16384"

_ANY_NUMBER = 1000
_NO_CALLS: frozenset[str] = frozenset()
_CALL = re.compile(r'(\w+)"?\s*\(')
_DYNAMIC_SQL = re.compile(r"\bexecute\b", re.IGNORECASE)
# The tablefunc and xml2 extensions run their text arguments as SQL, yet declare these stable.
_COMPILED_SQL_RUNNERS = ("crosstab", "connectby", "xpath_table")


# An extension's functions are the same for every role and database.
_function = lru_cache(maxsize=20_000)(Function)
# Thousands, and the same for every role.
_built_ins: WeakKeyDictionary[Database, dict[str, tuple[Function, ...]]] = WeakKeyDictionary()


def read_functions(database: Database, role: str | None) -> Mapping[str, tuple[Function, ...]]:
    if not (built_in := _built_ins.get(database)):
        sql = _FUNCTIONS.format(listed_as="p.proname", rest=_BUILT_IN)
        built_in = _built_ins[database] = _read(database, role, sql)
    own = _read(database, role, _FUNCTIONS.format(listed_as="p.proname", rest=_CALLABLE))
    return ChainMap({name: built_in.get(name, ()) + overloads for name, overloads in own.items()}, built_in)


def read_operators(database: Database, role: str | None) -> dict[str, tuple[Function, ...]]:
    return _read(database, role, _FUNCTIONS.format(listed_as="o.oprname", rest=_BEHIND_OPERATORS))


def _read(database: Database, role: str | None, sql: str) -> dict[str, tuple[Function, ...]]:
    overloads: dict[str, list[Function]] = defaultdict(list)
    for returns_set, *row in database.fetch(sql, role):
        listed_as, schema, name, fewest, most, variadic, volatile, built_in, takes_row, language, body = row
        body = body and without_comments(body)
        overloads[listed_as].append(
            _function(
                schema,
                name,
                min_arguments=fewest,
                max_arguments=_ANY_NUMBER if variadic else most,
                volatile=volatile,
                built_in=built_in,
                takes_row=takes_row or variadic,
                returns_set=returns_set,
                runs_sql=_runs_sql(language, body),
                calls=frozenset(_CALL.findall(body.lower())) or _NO_CALLS,
            )
        )
    return {name: tuple(functions) for name, functions in overloads.items()}


def _runs_sql(language: str, body: str) -> bool:
    if language in ("c", "internal"):
        return body.startswith(_COMPILED_SQL_RUNNERS)
    return bool(_DYNAMIC_SQL.search(body))
