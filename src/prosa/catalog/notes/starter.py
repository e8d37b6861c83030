"""A first notes file, to be filled in."""

import json
import re
from collections.abc import Iterator

from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Table

_HEADER = """\
# Notes for Prosa. All of it is optional: delete what you do not need.
# A table or a column takes a description, or {description: ..., synonyms: [...]}.
# Put quotes around text that holds a colon or a #. `prosa doctor` checks this file.
"""
_EXAMPLES = """
# metrics:
#   revenue:
#     table: orders
#     sql: sum(total)
#     where: status = 'paid'
#     synonyms: [sales, faturamento]

# rules:
#   - An active customer has ordered in the last 90 days.

# hidden: [audit_log, staging.*]

# allowed_functions: [exchange_rate]

# verified:
#   - question: How many orders are open?
#     sql: SELECT count(*) FROM orders WHERE status = 'open'
"""
_PLAIN = re.compile(r"[^\W\d][\w.]*( -> [\w.]+|(?: \w+)*)")


def starter_notes(knowledge: Knowledge) -> str:
    """Every table and column, and no stored value. As it stands it changes nothing."""
    catalog = knowledge.catalog
    lines = [_HEADER, f"database: {_scalar(catalog.database)}", "description:", "", "tables:"]
    for table in catalog.tables.values():
        lines += _table_lines(table)
    lines += [
        "",
        "# Joins that no foreign key declares. Any below were inferred, and are in use already.",
        "# joins:",
    ]
    inferred = [f"#   - {_scalar(join)}" for join in _inferred_joins(knowledge)]
    lines += inferred or ["#   - orders.buyer -> customers.id"]
    return "\n".join([*lines, _EXAMPLES])


def _table_lines(table: Table) -> Iterator[str]:
    yield f"  {_scalar(table.short_name)}:"
    yield f"    description:{_remark(table.comment)}"
    yield "    synonyms: []"
    yield "    columns:"
    for column in table.columns.values():
        yield f"      {_scalar(column.name)}:{_remark(column.type, column.comment)}"


def _inferred_joins(knowledge: Knowledge) -> Iterator[str]:
    tables = knowledge.catalog.tables
    for table in tables.values():
        for key in knowledge.joins.keys_of(table.key):
            if key.origin == "inferred":
                target = tables[key.target]
                yield f"{table.short_name}.{key.columns[0]} -> {target.short_name}.{key.target_columns[0]}"


def _remark(*parts: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in ": ".join(filter(None, parts)))
    return f"  # {text[:200]}" if text else ""


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else json.dumps(text, ensure_ascii=not text.isprintable())
