import tracemalloc

import pytest

from prosa.core.errors import ToolError
from prosa.postgres.database import MAX_RESULT_CHARACTERS


@pytest.mark.parametrize(("count", "truncated"), [(200, False), (201, True)])
def test_only_a_result_past_the_cap_is_marked_as_cut(awkward_url, open_source, count, truncated):
    result = open_source(awkward_url, prosa_max_rows=200).database.execute(
        f"SELECT generate_series(1, {count})"
    )
    assert (len(result.rows), result.truncated) == (200, truncated)


def test_the_server_stops_at_the_cap(awkward):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n"
    result = awkward.database.execute(endless)
    assert (result.rows[-1], result.truncated) == ([1000], True)


def test_the_cap_keeps_order_and_repeated_names(awkward):
    result = awkward.database.execute("SELECT n AS q, -n AS q FROM generate_series(1, 5000) n ORDER BY 2")
    assert [column.name for column in result.columns] == ["q", "q"]
    assert result.rows == [[n, -n] for n in range(5000, 4000, -1)]


def test_an_empty_result_has_its_columns(awkward):
    result = awkward.database.execute("SELECT situacao, frete, criado_em, ARRAY[id] FROM pedidos WHERE false")
    types = [column.type for column in result.columns]
    assert types == ["situacao", "numeric", "timestamp without time zone", "integer[]"]


def test_a_huge_cell_is_turned_down_on_the_server(awkward):
    with pytest.raises(ToolError) as failure:
        awkward.database.execute("SELECT repeat('x', 50000000)")
    assert failure.value.kind == "too_large"


def test_an_error_that_quotes_a_huge_value_is_not_kept(awkward):
    with pytest.raises(ToolError) as failure:
        awkward.database.execute("SELECT repeat('x', 1000000)::int")
    assert (failure.value.kind, failure.value.__cause__) == ("too_large", None)
    assert awkward.database.execute("SELECT 1").rows == [[1]]


def test_many_large_rows_are_cut_by_size(awkward):
    tracemalloc.start()
    result = awkward.database.execute("SELECT repeat('x', 1048576) FROM generate_series(1, 900)")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.truncated
    assert [len(text) for [text] in result.rows] == [1048576] * 8
    assert peak < 5 * MAX_RESULT_CHARACTERS
    assert awkward.database.execute("SELECT 1").rows == [[1]]


def test_a_slow_query_times_out(awkward_url, open_source):
    with pytest.raises(ToolError) as failure:
        open_source(awkward_url, pg_statement_timeout_ms=50).database.execute("SELECT pg_sleep(30)")
    assert failure.value.kind == "timeout"


def test_a_stream_gives_every_row_or_fails(awkward):
    def stream(max_rows):
        sql = "SELECT generate_series(1, 5000)::int8"
        return list(awkward.database.stream(sql, None, None, max_rows=max_rows, timeout_ms=30_000))

    assert [row for batch in stream(5000) for row in batch.rows] == [[n] for n in range(1, 5001)]
    with pytest.raises(ToolError) as failure:
        stream(4999)
    assert failure.value.kind == "too_large"
