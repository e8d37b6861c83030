"""What the notes cost: applying them to a query, and running it beside the same query written by hand."""

import time
from contextlib import closing
from statistics import median

from benchmarks.report import print_table
from prosa.catalog.binding import Binding
from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from prosa.postgres.targets import find_targets
from prosa.query.expansion import expand
from prosa.query.source import Source
from prosa.sql.guard import guard

_ERP = """
CREATE UNLOGGED TABLE sd2 AS
SELECT n AS recno, lpad((n % 2000)::text, 6, '0')::char(6) AS cli, n % 1000 AS total,
       (CASE WHEN n % 9 = 0 THEN '5910' ELSE '5102' END)::char(5) AS cf,
       to_char(date '2020-01-01' + n / ({rows} / 2500), 'YYYYMMDD')::char(8) AS dia,
       (CASE WHEN n % 50 = 0 THEN '*' ELSE ' ' END)::char(1) AS del
FROM generate_series(1, {rows}) AS n;
CREATE TABLE sa1 AS
SELECT lpad(n::text, 6, '0')::char(6) AS cod, 'UF' || n % 27 AS uf, ' '::char(1) AS del
FROM generate_series(0, 1999) AS n;
ALTER TABLE sd2 ADD PRIMARY KEY (recno); CREATE INDEX ON sd2 (dia); ANALYZE
"""
_NOTES = """
filter: del = ' '
tables:
  sd2: {name: itens, columns: {dia: {name: emissao, sql: "to_date(nullif(trim(dia), ''), 'YYYYMMDD')"}}}
  sa1: {name: clientes, key: cod}
metrics:
  faturamento: {table: sd2, sql: sum(total), where: "cf = '5102'"}
"""
_SOLD = "d.del = ' ' AND cf = '5102'"
_CASES = {
    "One month of a text date": (
        "SELECT sum(total) FROM itens WHERE emissao BETWEEN '2025-03-01' AND '2025-03-31'",
        "SELECT sum(total) FROM sd2 WHERE del = ' ' AND dia BETWEEN '20250301' AND '20250331'",
    ),
    "A metric for one year": (
        "SELECT MEASURE(faturamento) FROM itens WHERE extract(year FROM emissao) = 2025",
        f"SELECT sum(total) FROM sd2 d WHERE {_SOLD} AND dia BETWEEN '20250101' AND '20251231'",
    ),
    "A metric over all rows, joined by a `key`": (
        "SELECT uf, MEASURE(faturamento) FROM itens JOIN clientes ON cod = cli GROUP BY 1 ORDER BY 1",
        f"SELECT uf, sum(total) FROM sd2 d JOIN sa1 c ON cod = cli AND c.del = ' ' WHERE {_SOLD} "
        "GROUP BY 1 ORDER BY 1",
    ),
}
_SECONDS_A_CASE = 5


def run(lab):
    url = lab.database("erp", _ERP.format(rows=lab.size(5_000_000, quick=50_000)))
    (lab.folder / "schema_erp.yaml").write_text(_NOTES, encoding="utf-8")
    settings = Settings.load(prosa_notes=lab.folder, prosa_home=lab.folder / "home")
    with closing(Source(find_targets(settings, [f"erp={url}"])[0], settings)) as source:
        seconds = lab.size(_SECONDS_A_CASE, quick=0.1)
        print_table("Query", {name: _compare(source, *queries, seconds) for name, queries in _CASES.items()})


def _compare(source, sql, by_hand, seconds):
    """The two take turns, so that a busy machine slows both."""
    catalog = source.knowledge(OWNER).catalog
    applying, noted, written = [], [], []
    deadline = time.monotonic() + seconds
    while len(noted) < 3 or time.monotonic() < deadline:
        statement = guard(sql, catalog)
        expansion = _timed(applying, expand, Binding(statement, catalog))
        result = _timed(noted, source.database.execute, expansion.sql)
        assert result.rows == _timed(written, source.database.execute, by_hand).rows
    return {
        "Applying the notes, ms": median(applying),
        "Running, ms": median(noted),
        "By hand, ms": median(written),
        "Ratio": (median(applying) + median(noted)) / median(written),
    }


def _timed(samples, work, argument):
    started = time.perf_counter()
    outcome = work(argument)
    samples.append((time.perf_counter() - started) * 1000)
    return outcome
