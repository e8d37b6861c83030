"""What checks cost, whom they run as, and what their warnings say."""

import pytest

from prosa.core.caller import OWNER, Caller
from prosa.core.cancellation import Cancellation, CancelledError
from prosa.core.errors import ErrorKind, ToolError
from tests.support.postgres import create_role

MISSPELLED = "SELECT count(*) FROM clientes WHERE cidade = 'Sao Paulo'"
INFLATED = "SELECT sum(p.frete) FROM pedidos p JOIN itens i ON i.pedido_id = p.id"


@pytest.fixture
def before_each_probe(awkward, monkeypatch):
    def install(action):
        execute = awkward.database.execute

        def intercepted(sql, *arguments, **options):
            if options["max_rows"]:
                action(sql)
            return execute(sql, *arguments, **options)

        monkeypatch.setattr(awkward.database, "execute", intercepted)

    return install


def test_a_total_repeated_by_a_join_is_never_bare_and_a_count_of_items_is(new_database, open_source):
    source = open_source(
        new_database("""
        CREATE TABLE p(id int PRIMARY KEY, total int); CREATE TABLE i(p int REFERENCES p);
        INSERT INTO p VALUES (1, 100); INSERT INTO i VALUES (1), (1), (1);
        """)
    )
    total = source.run("SELECT sum(total) FROM p JOIN i ON i.p=p.id", OWNER)
    assert (total.rows, [warning.kind for warning in total.warnings]) == ([[300]], ["inflated_by_join"])
    assert source.run("SELECT count(*) FROM p JOIN i ON i.p=p.id", OWNER).warnings == []


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM clientes WHERE id = 1 AND NOT deleted",
        "SELECT * FROM clientes WHERE id = 99",
        "SELECT * FROM clientes WHERE nome = 'Ana Conceição' AND NOT deleted",
        "SELECT * FROM itens ORDER BY id DESC LIMIT 1000",
        "SELECT nome FROM clientes WHERE NOT deleted ORDER BY nome LIMIT 10",
        "SELECT id, nota FROM pedidos WHERE id <> 3 ORDER BY nota DESC LIMIT 1",
        "SELECT c.nome, sum(p.frete) FROM clientes c JOIN pedidos p ON p.cliente_id = c.id GROUP BY 1",
    ],
)
def test_a_query_with_nothing_suspicious_costs_no_further_query(awkward, before_each_probe, sql):
    probes = []
    before_each_probe(probes.append)
    assert (awkward.run(sql, OWNER).warnings, probes) == ([], [])


def test_when_probes_time_out_the_rows_still_come_and_no_suspicion_is_dropped(awkward, before_each_probe):
    def time_out(_):
        raise ToolError(ErrorKind.TIMEOUT)

    before_each_probe(time_out)
    assert [warning.kind for warning in awkward.run(MISSPELLED, OWNER).warnings] == ["unchecked"]
    assert [warning.kind for warning in awkward.run(INFLATED, OWNER).warnings] == ["inflated_by_join"]


def test_a_ranking_too_slow_to_ask_again_is_judged_by_its_column(awkward, before_each_probe):
    def time_out(sql):
        if "GROUP BY" in sql:
            raise ToolError(ErrorKind.TIMEOUT)

    before_each_probe(time_out)
    ranking = "SELECT id FROM pedidos GROUP BY id ORDER BY max(nota) DESC LIMIT 1"
    assert [warning.kind for warning in awkward.run(ranking, OWNER).warnings] == ["null_ranked_first"]
    assert awkward.run(ranking.replace("nota", "frete"), OWNER).warnings == []


def test_a_check_that_breaks_is_logged_and_the_rows_still_come(awkward, before_each_probe, caplog):
    before_each_probe(lambda _: 1 / 0)
    assert awkward.run(MISSPELLED, OWNER).rows == [[0]]
    assert "ZeroDivisionError" in caplog.text


def test_cancelling_stops_a_probe(awkward, before_each_probe):
    cancellation = Cancellation()
    before_each_probe(lambda _: cancellation.cancel())
    with pytest.raises(CancelledError):
        awkward.run(MISSPELLED, OWNER, cancellation)


def test_a_probe_sees_only_the_rows_of_the_callers_role(server, new_database, open_source):
    role = create_role(server)
    source = open_source(
        new_database(f"""
        CREATE TABLE t (cidade text); INSERT INTO t VALUES ('Belém'), ('Niterói');
        GRANT SELECT ON t TO {role};
        ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON t USING (cidade = 'Belém');
        """)
    )
    sql = "SELECT * FROM t WHERE cidade = 'niteroi'"
    assert "Niterói" in source.run(sql, OWNER).warnings[0].detail
    assert source.run(sql, Caller("ana", role)).warnings == []


def test_the_user_reads_plain_words_and_the_author_what_to_change(awkward, awkward_url, open_source):
    [portuguese] = awkward.run(MISSPELLED, OWNER).warnings
    [english] = open_source(awkward_url, prosa_lang="en").run(MISSPELLED, OWNER).warnings
    assert portuguese.message.endswith("Procurado: “Sao Paulo”. Nos dados: “São Paulo”.")
    assert english.message.endswith("Looked for: “Sao Paulo”. In the data: “São Paulo”.")
    assert "cidade" in english.detail
    assert "'São Paulo'" in english.detail


def test_a_warning_holds_no_stored_value_when_rows_are_not_shared(awkward_url, open_source):
    [warning] = open_source(awkward_url, prosa_share_rows=False).run(MISSPELLED, OWNER).warnings
    assert "Paulo" not in warning.model_dump_json()


def test_one_sentence_stands_for_every_place_with_the_same_fault(awkward):
    [warning] = awkward.run(INFLATED.replace("SELECT", "SELECT avg(p.nota),"), OWNER).warnings
    assert "avg(p.nota)" in warning.detail
    assert "sum(p.frete)" in warning.detail


def test_ctes_that_each_read_the_last_one_twice_are_looked_into_once(awkward, caplog):
    steps = ", ".join(f"t{n + 1} AS MATERIALIZED (SELECT n - n + 1 AS n FROM t{n})" for n in range(60))
    result = awkward.run(f"WITH t0 AS (SELECT 1 AS n), {steps} SELECT n / 2 FROM t60", OWNER)
    assert ([warning.kind for warning in result.warnings], caplog.records) == (["integer_division"], [])


def test_a_long_chain_of_operators_is_checked_like_a_short_one(awkward, caplog):
    long_sum = INFLATED.replace("p.frete", " + ".join(["p.id"] * 150)).replace(" FROM", " / 7001 FROM")
    warnings = awkward.run(f"WITH t AS ({long_sum}) SELECT * FROM t", OWNER).warnings
    assert [warning.kind for warning in warnings] == ["inflated_by_join", "integer_division"]
    assert not caplog.records
