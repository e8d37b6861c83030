"""Explaining a change: how often planted causes are found, and how long five million rows take."""

import time
from collections import Counter

from benchmarks.report import print_table
from prosa.application import open_application
from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from prosa.tools.changes import change_tool
from prosa.tools.tool import Call
from tests.support.planted import NOTES, SCHEMA, plant
from tests.support.postgres import run_sql

DIMENSIONS = {
    "canal": 4,
    "filial": 7,
    "regiao": 5,
    "tipo": 3,
    "marca": 23,
    "cidade": 101,
    "plano": 11,
    "cor": 13,
}
WIDE_NOTES = "database: wide\nmetrics: {faturamento: {table: vendas, sql: sum(valor)}}\n"


def run(lab):
    (notes := lab.folder / "notes").mkdir(exist_ok=True)
    (notes / "schema_planted.yaml").write_text(NOTES)
    (notes / "schema_wide.yaml").write_text(WIDE_NOTES)
    settings = Settings.load(prosa_home=lab.folder / "home", prosa_notes=notes, llm_model=None)
    url = lab.database("planted", SCHEMA)
    numbers = range(lab.size(200, quick=6))
    trials = [
        plant(url, n, 0 if n % 2 else 1 + n // 2 % 3, months=9 if n % 8 < 2 else 2, seed=1000)
        for n in numbers
    ]
    run_sql(url, "ANALYZE")
    print_table("Causes", {"3,000 rows a month": _accuracy(settings, url, trials)})
    count = lab.size(5_000_000, quick=50_000)
    print_table("Seconds", {f"{count:,} rows": _speed(settings, lab.database("wide", _wide(count)))})


def _accuracy(settings, url, trials):
    seen = Counter()
    with open_application(settings, [url]) as application:
        for trial in trials:
            found = _explain(application, "faturamento", trial.start, trial.end)
            seen["Planted"] += len(trial.causes)
            seen["In the first three"] += len(set(found[:3]) & set(trial.causes))
            seen["Others named beside them"] += len(set(found) - set(trial.causes)) * bool(trial.causes)
            seen["Runs with none"] += not trial.causes
            seen["Of those, with a claim"] += bool(found) and not trial.causes
    return seen


def _speed(settings, url):
    later, both = "data >= '2026-08-01'", "data >= '2026-07-01' AND data < '2026-09-01'"
    figures = f"sum(valor) FILTER (WHERE NOT {later}), sum(valor) FILTER (WHERE {later})"
    with open_application(settings, [url]) as application:
        application.sources.get().knowledge(OWNER).values.wait(60)
        started = time.perf_counter()
        found = _explain(application, "faturamento", "2026-08-01", "2026-09-01")
        explaining = time.perf_counter() - started
    assert found == [("vendas.filial", "filial 3")], found
    started = time.perf_counter()
    for name in DIMENSIONS:
        run_sql(url, f"SELECT {name}, {figures} FROM vendas WHERE {both} GROUP BY 1")
    return {"explicar_variacao": explaining, "Eight GROUP BYs": time.perf_counter() - started}


def _explain(application, metric, start, end):
    tool = change_tool(application.sources, application.settings)
    found = tool.run({"metric": metric, "start": str(start), "end": str(end)}, Call(OWNER))
    return [(cause["dimension"], cause["value"]) for cause in found["causes"]]


def _wide(count):
    columns = ", ".join(
        f"'{name} ' || floor(random() * {size}) AS {name}" for name, size in DIMENSIONS.items()
    )
    return f"""
        SELECT setseed(0.5);
        CREATE UNLOGGED TABLE vendas AS
        SELECT data, {", ".join(DIMENSIONS)},
            round(random()::numeric * 50 * (2 - (filial = 'filial 3' AND data >= '2026-08-01')::int), 2)
                AS valor
        FROM (SELECT date '2026-07-01' + n % 62 AS data, {columns}
              FROM generate_series(1, {count}) n) AS drawn;
        ANALYZE;
    """
