"""The MCP servers: start-up, a point query and 1,000 rows."""

from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks import peers
from benchmarks.programs import McpServer, prosa_mcp
from benchmarks.report import p95, print_table

_DBHUB_CONFIG = """
[[sources]]
id = "default"
dsn = "{url}"

[[tools]]
name = "execute_sql"
source = "default"
readonly = true
"""
_SQL_TOOLS = {
    "Prosa": "executar_sql",
    "postgres-mcp": "execute_sql",
    "DBHub": "execute_sql",
    "Reference": "query",
}
_ROUNDS = 20


def _starters(lab, url):
    config = lab.folder / "dbhub.toml"
    config.write_text(_DBHUB_CONFIG.format(url=url))
    commands = {
        "postgres-mcp": [
            peers.python_program("postgres-mcp", "postgres-mcp"),
            "--access-mode=restricted",
            url,
        ],
        "DBHub": [*peers.node_command("dbhub"), "--transport=stdio", f"--config={config}"],
        "Reference": [*peers.node_command("mcp-server-postgres"), url],
    }
    others = {name: partial(McpServer, lab, command) for name, command in commands.items()}
    return {"Prosa": partial(prosa_mcp, lab, url), **others}


def _point_query(number):
    """The SQL, and something that its answer must hold."""
    row = number % 2000 + 1
    return f"SELECT id, name, city FROM customers WHERE id = {row} AND id <> -{number}", f"Cliente {row}"


def _thousand_rows(number):
    last = number % 9000 + 1000
    return (
        f"SELECT * FROM orders WHERE id > {last - 1000} AND id <= {last} AND id <> -{number}",
        f"Pedido {last}",
    )


def run(lab):
    for tables in lab.catalog_sizes[:2]:
        starters, rows = _starters(lab, lab.shop(tables)), defaultdict(dict)
        _start_up(lab, starters, rows)
        with ExitStack() as cleanup:
            servers = {name: cleanup.enter_context(start()) for name, start in starters.items()}
            _queries(lab, servers, rows, "Point query", _point_query, lab.size(50, quick=5))
            _queries(lab, servers, rows, "1,000 rows", _thousand_rows, lab.size(10, quick=1))
            rows["Memory, MB"] = {name: server.memory_mb() for name, server in servers.items()}
        for cells in rows.values():
            python, node = cells["postgres-mcp"], min(cells["DBHub"], cells["Reference"])
            cells["Ratio to Python / best Node"] = (
                f"{cells['Prosa'] / python:.2f}x / {cells['Prosa'] / node:.2f}x"
            )
        print_table(f"{tables:,} tables", rows)


def _start_up(lab, starters, rows):
    times = defaultdict(list)
    for _ in range(lab.size(5, quick=1)):
        for name, start in starters.items():
            with start() as server:
                times[name].append(server.start_ms)
    rows["Start to tools/list, ms"] = {name: median(samples) for name, samples in times.items()}


def _queries(lab, servers, rows, title, make_query, calls_per_round):
    def one_round(name):
        for _ in range(calls_per_round):
            sql, expected = make_query(lab.fresh_number())
            reply = servers[name].call(_SQL_TOOLS[name], sql=sql)
            assert expected in reply.text, (name, reply.text[:500])
            yield reply.ms, reply.bytes

    for name in [*servers] * 2:
        list(one_round(name))
    cpu_before = {name: server.cpu_ms() for name, server in servers.items()}
    replies = defaultdict(list)
    for name in [*servers] * _ROUNDS:
        replies[name] += one_round(name)
    for name, server in servers.items():
        times, sizes = zip(*replies[name], strict=True)
        rows[f"{title}, median ms"][name] = median(times)
        rows[f"{title}, p95 ms"][name] = p95(times)
        rows[f"{title}, own CPU ms"][name] = (server.cpu_ms() - cpu_before[name]) / len(times)
        rows[f"{title}, bytes"][name] = round(median(sizes))
