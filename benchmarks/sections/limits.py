"""Queries that are too big in one way or another, each on a fresh `prosa mcp`."""

import json

from benchmarks.programs import prosa_mcp
from benchmarks.report import print_table


def run(lab):
    cell_mb = lab.size(400, quick=40)
    cases = {
        f"`SELECT *` on {lab.size('5 million', quick='50,000')} rows": "SELECT * FROM events",
        f"A cell of {cell_mb} MB": f"SELECT repeat('x', {cell_mb * 1_000_000})",
        "900 rows of 1 MB": "SELECT repeat('x', 1000000) FROM generate_series(1, 900)",
        "An expression of 200,000 terms": "SELECT " + "+".join("1" * 200_000),
        "20,000 nested brackets": f"SELECT {'(' * 20_000}1{')' * 20_000}",
    }
    rows = {}
    for name, sql in cases.items():
        with prosa_mcp(lab, lab.events()) as server:
            server.call("executar_sql", sql="SELECT id FROM events LIMIT 1")
            with server.watched() as cost:
                reply = server.call("executar_sql", sql=sql)
            assert not server.call("executar_sql", sql="SELECT 1").result.get("isError")
        rows[name] = {
            "Outcome": _outcome(json.loads(reply.text)),
            "ms": reply.ms,
            "More memory, MB": cost.more_mb,
        }
    print_table("Query", rows)


def _outcome(answer):
    if "kind" in answer:
        return f"`{answer['kind']}`"
    return f"{len(answer['rows']):,} rows" + (", marked as cut" if answer["truncated"] else "")
