import io
import tracemalloc

import httpx
import openpyxl

from prosa.api import spool
from tests.support.postgres import run_sql


def export_path(user, sql, format="csv"):
    return f"/v1/results/{user.ask(sql)['results'][0]['id']}/export?format={format}"


def test_a_whole_result_is_exported_as_it_was_shown(ana):
    [result] = ana.ask("SELECT random()::text AS sorteio")["results"]
    response = ana.get(f"/v1/results/{result['id']}/export?format=xlsx")
    assert openpyxl.load_workbook(io.BytesIO(response.content)).active["A2"].value == result["rows"][0][0]
    assert response.headers["content-disposition"].endswith('.xlsx"')


def test_a_cut_result_is_run_again_for_every_row_and_audited(api, ana):
    response = ana.get(export_path(ana, "SELECT generate_series(1, 4500) AS n"))
    assert response.text.split()[1:] == [str(number) for number in range(1, 4501)]
    *_, line = api.store.audit.lines(user=ana.name)
    assert (line.channel, line.row_count, line.outcome) == ("export", 4500, "ok")


def test_memory_does_not_grow_with_the_rows(ana):
    path = export_path(ana, "SELECT repeat('x', 500) FROM generate_series(1, 80000)")
    tracemalloc.start()
    with ana.stream("GET", path) as response:
        size = sum(map(len, response.iter_bytes()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size > 40_000_000
    assert peak < size / 3


def test_a_failure_part_way_is_an_error_and_never_a_short_file(ana):
    response = ana.get(export_path(ana, "SELECT 1 / (5000 - n) FROM generate_series(1, 6000) n"))
    assert response.status_code == 409
    assert set(response.json()) == {"message", "reference"}


def test_a_table_dropped_since_is_not_named(ana, loja_url):
    run_sql(loja_url, "CREATE TABLE marcador AS SELECT generate_series(1, 2000) AS n")
    path = export_path(ana, "SELECT n FROM marcador")
    run_sql(loja_url, "DROP TABLE marcador")
    assert ana.get(path).json()["message"] == "A consulta cita uma tabela que não existe."


def test_a_file_past_the_size_limit_is_refused(ana, monkeypatch):
    monkeypatch.setattr(spool, "MAX_EXPORT_BYTES", 100_000)
    assert (
        ana.get(export_path(ana, "SELECT repeat('x', 100) FROM generate_series(1, 5000)")).status_code == 413
    )


def test_a_link_needs_no_token_and_dies_with_time_tampering_or_its_user(api, ana, monkeypatch):
    link = api.url + ana.post(export_path(ana, "SELECT 7 AS n").replace("/export", "/link")).json()["url"]

    def status(url=link):
        return httpx.get(url, trust_env=False).status_code

    assert httpx.get(link, trust_env=False).text.split() == ["\ufeffn", "7"]
    assert status(link[:-4] + "AAAA") == 401
    with monkeypatch.context() as later:
        later.setattr("prosa.api.routes.exports.LINK_SECONDS", -1)
        assert status() == 401
    assert status() == 200
    api.store.users.remove(ana.name)
    api.user(ana.name)
    assert status() == 401
