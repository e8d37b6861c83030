"""Whether one function may run."""

import re

from prosa.catalog.model import Catalog, Function

_HARMLESS_BUILT_INS = frozenset(
    {
        "array_sample",
        "array_shuffle",
        "clock_timestamp",
        "gen_random_uuid",
        "pg_collation_for",
        "pg_column_size",
        "pg_input_is_valid",
        "pg_size_bytes",
        "pg_size_pretty",
        "random",
        "random_normal",
        "timeofday",
        # AT TIME ZONE. One of its overloads is volatile before PostgreSQL 15.
        "timezone",
        "uuidv4",
        "uuidv7",
    }
)

_RUNS_SQL = re.compile(r"(query|cursor|table|schema|database)_to_xml.*|ts_stat|ts_rewrite")

# Built-ins that pg_proc calls stable or immutable, but that tell of the server rather than the data.
_READS_SERVER_STATE = re.compile(
    r"""
    _?pg_.* | has_.*_privilege | row_security_active | acl.* | makeaclitem
    | current_(setting|query|schemas) | version | system_user | getpgusername | getdatabaseencoding
    | inet_(client|server)_.* | txid_.* | mxid_age | .*_validator | satisfies_hash_partition
    | (obj|col|shobj)_description | format_type | oidvectortypes | to_reg.* | reg(?!exp_|r_).*
    | .*_(in|out|recv)
    """,
    re.VERBOSE,
)


def objection_to(function: Function, catalog: Catalog) -> str | None:
    """Why it must not run, as the end of a sentence."""
    return _objection(function, catalog, set())


def _objection(function: Function, catalog: Catalog, seen: set[Function]) -> str | None:
    if function.untrusted:
        return "reads data that is not shown to this user"
    if function.built_in and function.name in _HARMLESS_BUILT_INS:
        return None
    if function.built_in and _RUNS_SQL.fullmatch(function.name):
        return "runs SQL from a string"
    about_server = _READS_SERVER_STATE.fullmatch(function.name) if function.built_in else None
    # Inside a user's function, reading a setting is how row security finds its tenant.
    if about_server and not seen:
        return "reads or changes the state of the server"
    allowed = {function.name, f"{function.schema}.{function.name}"} & catalog.allowed_functions
    if allowed and not function.built_in:
        return None
    if function.runs_sql:
        return "runs SQL from a string"
    if function.volatile:
        return "may have effects" + ("" if function.built_in else ", and the notes do not allow it")
    # The server takes a function's word that it is stable, whatever it calls.
    seen.add(function)
    for name in function.calls:
        if any(f not in seen and _objection(f, catalog, seen) for f in catalog.functions.get(name, ())):
            return "calls a function that may have effects"
    return None
