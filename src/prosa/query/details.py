"""What the author of a failed query is told: the reason, with the nearest real names."""

import re
from collections.abc import Mapping

from rapidfuzz import fuzz, process

from prosa.catalog.model import Catalog
from prosa.catalog.references import tables_read
from prosa.core.errors import ErrorKind, ToolError
from prosa.language.folding import fold
from prosa.postgres.quoting import quote_name

_DOTTED_NAME = re.compile(r'(?:(?:"[^"]+"|\w+)\s*\.\s*)*("[^"]+"|\w+)')
_SUGGESTIONS = 6


def explain(error: ToolError, sql: str, catalog: Catalog) -> str:
    if error.position is None or not (written := _DOTTED_NAME.match(sql, max(error.position, 0))):
        return error.detail
    if error.kind is ErrorKind.UNDEFINED_COLUMN and (metric := catalog.metric(written[1])):
        return f"{error.detail.rstrip('.')}. It is a metric: write MEASURE({quote_name(metric.name)})."
    name = written[1].strip('"')
    hints, nearest = [], _nearest(name, _real_names(error.kind, sql, catalog))
    owners = [table.sql_name for table in catalog.tables.values() if name in table.columns]
    if error.kind is ErrorKind.UNDEFINED_COLUMN and 0 < len(owners) <= _SUGGESTIONS:
        hints.append(f"Only these tables have {name}: {', '.join(owners)}")
        # The name is spelt well, so only a longer one that holds it may have been meant.
        nearest = [other for other in nearest if name in (bare := other.rpartition(".")[2]) and name != bare]
    if nearest:
        hints.append(f"Nearest real names: {', '.join(nearest)}")
    return ". ".join([error.detail.rstrip("."), *hints]) if hints else error.detail


def _real_names(kind: ErrorKind, sql: str, catalog: Catalog) -> Mapping[str, str]:
    """Each name as SQL needs it, with the bare name to compare."""
    if kind is ErrorKind.UNDEFINED_TABLE:
        return {table.sql_name: table.name for table in catalog.tables.values()}
    if kind is not ErrorKind.UNDEFINED_COLUMN:
        return {}
    tables = filter(None, tables_read(sql, catalog))
    return {f"{t.sql_name}.{column.sql_name}": column.name for t in tables for column in t.columns.values()}


def _nearest(name: str, real_names: Mapping[str, str]) -> list[str]:
    matches = process.extract(name, real_names, scorer=fuzz.WRatio, processor=fold, limit=_SUGGESTIONS)
    return [spelling for _, _, spelling in matches]
