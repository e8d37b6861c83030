"""What repair never does, and what the author is told when it gives up."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prosa.core.caller import OWNER
from prosa.core.errors import ToolError
from prosa.query.execution import MAX_REPAIR_ROUNDS
from tests.support.postgres import read_cases, run_sql
from tests.support.queries import failure_of

REFUSED = [case["sql"] for case in read_cases("guard.jsonl") if case["expect"] == "refuse"]
PIECES = """SELECT TOP 1 FROM `nome` [id] "x" clientes c pedidos WHERE = ( ) , YEAR( IF( 'a' ; ```
JOIN ON GROUP BY ORDER DESC LIMIT * / . -- /* ' " \\_ ç ROWNUM AS sum( nota DATEDIFF( INTERVAL""".split()  # noqa: SIM905


@pytest.fixture
def sent(awkward, monkeypatch):
    """What reaches the database, each with its timeout."""
    execute, queries = awkward.database.execute, []

    def recording(sql, *arguments, **options):
        queries.append((sql, options["timeout_ms"]))
        return execute(sql, *arguments, **options)

    monkeypatch.setattr(awkward.database, "execute", recording)
    return queries


def test_nothing_that_the_guard_refuses_reaches_the_database_from_inside_a_fence(awkward, sent):
    for sql in REFUSED:
        assert failure_of(awkward, f"```sql\n{sql}\n```").kind in ("refused", "syntax")
    assert sent == []


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT `registrar`(`nome`) FROM clientes",
        "SELECT IFNULL(pg_sleep(1), 0)",
        "SELECT TOP 1 * INTO copia FROM clientes",
        "SELECT [nome] FROM clientes FOR UPDATE",
        "SELECT `nome` FROM clientes; DELETE FROM trilha",
        "SELECT * FROM `pg_authid`",
        "DELETE FROM `trilha`",
    ],
)
def test_a_repair_that_uncovers_an_effect_is_refused(awkward, sent, sql):
    assert failure_of(awkward, sql).kind == "refused"
    assert sent == []


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT TOP 1 nome FROM clientes ORDER BY",
        "SELECT nome FROM clientes JOIN pedidos",
        'SELECT * FROM "Financeiro"."NotaFiscal" ORDER',
        "SELECT YEAR(criado_em FROM pedidos",
        "```sql\nSELECT count(*) FROM pedidos",
        "```sql\nSELECT 1\n```\nand then\n```sql\nSELECT 2\n```",
        "SELECT count(*) FROM pedidos\n```\nWHERE id = 1",
    ],
)
def test_no_part_of_the_text_is_dropped_to_make_the_rest_run(awkward, sql):
    assert failure_of(awkward, sql).kind == "syntax"


def test_an_invented_column_under_foreign_syntax_is_reported_with_the_nearest_names(awkward):
    error = failure_of(awkward, "SELECT TOP 1 `cidadee` FROM `clientes`")
    assert error.kind == "undefined_column"
    assert "Nearest real names: clientes.cidade" in error.detail


def test_an_error_that_a_repair_caused_is_not_the_one_reported(awkward):
    error = failure_of(awkward, "SELECT substr(nome, 1, 2) > 5 FROM clientes")
    assert (error.kind, "text > integer" in error.detail) == ("undefined_function", True)


def test_a_hidden_table_is_not_reached_by_repair_nor_swapped_for_a_namesake(
    new_database, open_source, tmp_path
):
    url = new_database('CREATE TABLE "Folha" (n int); CREATE SCHEMA s; CREATE TABLE s.folha (n int)', "hides")
    (tmp_path / "schema_hides.yaml").write_text("tables:\n  Folha:\n    hidden: true\n")
    assert failure_of(open_source(url, prosa_notes=tmp_path), "SELECT n FROM folha").kind == "undefined_table"


def test_rounds_are_bounded_and_share_one_deadline(awkward, sent):
    failure_of(awkward, f"SELECT {', '.join(f'round(nota, {n})' for n in range(100))} FROM pedidos")
    timeouts = [timeout for _, timeout in sent[1:]]
    assert len(timeouts) == MAX_REPAIR_ROUNDS
    assert 15_000 >= timeouts[0] > timeouts[-1]


def test_many_mistakes_of_one_kind_take_one_round(awkward, sent):
    awkward.run(f"SELECT {', '.join(['NotaId', 'descricao'] * 50)} FROM NotaFiscal", OWNER)
    assert len(sent) == 2


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT " + "IFNULL(" * 2000 + "1" + ",1)" * 2000,
        "SELECT " + "ADD_MONTHS(" * 30 + "now()" + ",1)" * 30,
        "SELECT " + "IF(" * 6000,
        "SELECT " + "[a]," * 4000,
        "SELECT TOP 1 " * 1500,
        "SELECT " + "`a`," * 200_000,
        "SELECT 1 GROUP BY " + " " * 19_000 + "WITH",
    ],
    ids=lambda sql: sql[:20],
)
def test_huge_and_deep_text_ends_in_an_error(awkward, sql, caplog):
    assert failure_of(awkward, sql).kind in ("refused", "syntax", "undefined_function")
    assert not caplog.records


@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_no_text_breaks_a_rule(awkward, pieces):
    with pytest.MonkeyPatch.context() as patch, suppress(ToolError):
        patch.setattr("prosa.query.execution.record_failure", lambda what, bug, sql: pytest.fail(repr(bug)))
        awkward.run(" ".join(["SELECT", *pieces]), OWNER)


def test_a_catalog_that_never_stops_changing_is_looked_at_once_more(new_database, open_source, monkeypatch):
    url, looks = new_database(), []
    source = open_source(url)
    look = source.knowledge

    def change_then_look(caller):
        looks.append(caller)
        run_sql(url, f"CREATE TABLE t{len(looks)} ()")
        return look(caller)

    monkeypatch.setattr(source, "knowledge", change_then_look)
    assert (failure_of(source, "SELECT * FROM nada").kind, len(looks)) == ("undefined_table", 1)
