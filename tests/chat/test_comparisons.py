import json
from datetime import date

import pytest

from prosa.chat.follow_ups import whole_question
from prosa.core.errors import ToolError
from prosa.core.results import Result, ResultColumn
from prosa.language.calendar import Period, same_stretch
from prosa.presentation.chart_wishes import wish_in
from prosa.presentation.wording import word_results
from prosa.tools.changes import change_tool
from prosa.tools.tool import Call
from tests.chat.harness import ANA
from tests.support.planted import NOTES, SCHEMA, plant
from tests.support.postgres import create_database, run_sql
from tests.support.providers import Reply, call

LOJA = """
CREATE TABLE clientes (id int PRIMARY KEY, nome text NOT NULL, cidade text NOT NULL);
CREATE TABLE vendas (
    id serial PRIMARY KEY, data date NOT NULL, cliente_id int NOT NULL REFERENCES clientes,
    valor int NOT NULL, custo int
);
INSERT INTO clientes VALUES (1, 'Lia Reis', 'Natal'), (2, 'Lia Reis', 'Natal'), (3, 'Rui Sá', 'Recife');
INSERT INTO vendas (data, cliente_id, valor, custo) VALUES
    ('2024-12-05', 1, 50, 5), ('2025-01-10', 1, 100, 60),
    ('2025-01-20', 3, 100, 40), ('2025-02-10', 2, 50, 5), ('2025-04-10', 3, 150, 75);
"""
ORDERS = """
CREATE TABLE pedidos AS SELECT n AS id, date '2025-01-01' + n / 10 AS dia FROM generate_series(0, 589) n;
ALTER TABLE pedidos ADD PRIMARY KEY (id);
CREATE TABLE itens (pedido_id int REFERENCES pedidos, valor int, pago boolean);
INSERT INTO itens SELECT id, 10, id % 2 = 0 FROM pedidos;
CREATE TABLE vendas AS SELECT dia, 10 AS valor FROM pedidos;
CREATE TABLE trocas AS
SELECT dia, 'Loja ' || id % 5 AS loja,
    CASE WHEN id % 5 = 1 AND dia >= '2025-02-01' THEN 22 ELSE 2 END AS valor
FROM pedidos;
"""
ORDER_NOTES = """
database: loja
tables: {vendas: {date: dia}, trocas: {date: dia}}
metrics:
  sem_x_por_mes: {table: itens, sql: sum(valor)}
  media_paga: {table: itens, sql: avg(valor), where: pago}
  bruto: {table: vendas, sql: sum(valor)}
  trocado: {table: trocas, sql: sum(valor)}
  liquido: {formula: bruto - trocado}
"""


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("notes")).joinpath("schema_loja.yaml").write_text(NOTES)
    return folder


@pytest.fixture(scope="module")
def small_url(server):
    return create_database(server, LOJA)


@pytest.fixture(scope="module")
def noisy(server):
    url = create_database(server, SCHEMA)
    trials = [plant(url, number, causes) for number, causes in enumerate([2, 0, 1, 0])]
    # The last loses its margin in one branch.
    run_sql(
        url,
        f"UPDATE vendas SET custo = valor WHERE filial = 'Filial 2' AND data >= '{trials[3].start}'; ANALYZE",
    )
    return url, trials


def numbers(turn):
    return [
        [round(float(v), 1) if str(v).lstrip("-").replace(".", "").isdigit() else v for v in row]
        for row in turn.rows[0]
    ]


def test_comparisons_are_exact_with_no_model(start, small_url, notes):
    shop = start(f"loja={small_url}", provider=None, prosa_notes=notes)
    for question, rows in {
        "quanto o faturamento cresceu de janeiro para abril de 2025?": [[200, 150, -50, -25]],
        "faturamento por cliente, fevereiro x janeiro de 2025": [
            ["Lia Reis", 0, 50, 50, None], ["Lia Reis", 100, 0, -100, -100], ["Rui Sá", 100, 0, -100, -100],
        ],
        "participação de cada cidade no faturamento de 2025": [
            ["Recife", 250, 400, 62.5], ["Natal", 150, 400, 37.5],
        ],
        "Recife representou quantos % do faturamento de 2025?": [[250, 400, 62.5]],
        "o custo de 2025 é que percentual do faturamento?": [[180, 400, 45]],
        "top 1 clientes por faturamento em cada cidade": [
            ["Natal", "Lia Reis", 150], ["Recife", "Rui Sá", 250],
        ],
        "margem por mês em 2025": [
            ["2025-01-01", 0.5], ["2025-02-01", 0.9], ["2025-03-01", None], ["2025-04-01", 0.5],
        ],
        "variação do faturamento por mês em 2025": [
            ["2025-01-01", 200, 50, 150, 300], ["2025-02-01", 50, 200, -150, -75],
            ["2025-03-01", 0, 50, -50, -100], ["2025-04-01", 150, 0, 150, None],
        ],
    }.items():  # fmt: skip
        assert sorted(numbers(turn := shop.ask(question)), key=str) == sorted(rows, key=str), question
        assert [warning for warning in turn.ending.results[0].warnings if warning.kind != "comparison"] == []


@pytest.fixture
def loja(start, small_url, notes):
    return start(f"loja={small_url}", provider=None, prosa_notes=notes)


def test_a_comparison_has_the_baseline_and_the_whole_that_were_meant(loja):
    for question, rows in {
        "variação do faturamento de dezembro para abril de 2025": [[50, 150, 100, 200]],
        "variação do faturamento de 2024 a 2025": [[50, 400, 350, 700]],
        "faturamento de dezembro de 2025 x 2024": [[50, 0, -50, -100]],
        "Natal em 2025 representa quantos % do faturamento?": [[150, 400, 37.5]],
        "percentual de vendas de Natal que têm valor acima de 60": [[1, 3, 33.3]],
        "compare o faturamento por cidade em 2025": [["Recife", 250], ["Natal", 150]],
        "compare o faturamento por cidade de janeiro a abril de 2025": [["Recife", 250], ["Natal", 150]],
        "variação do faturamento por mês de janeiro a fevereiro de 2025": [
            ["2025-01-01", 200, 50, 150, 300], ["2025-02-01", 50, 200, -150, -75],
        ],
        "faturamento Natal x Recife em 2025": [["Recife", 250], ["Natal", 150]],
        "qual cliente mais cresceu em reais de janeiro pra abril de 2025?": [["Rui Sá", 100, 150, 50, 50]],
        "which cidade fell most in faturamento from January to April 2025?": [["Natal", 100, 0, -100, -100]],
    }.items():  # fmt: skip
        assert numbers(loja.ask(question)) == rows, question


def test_what_only_looks_like_a_comparison_of_totals_is_declined(loja):
    for question in (
        "faturamento dos clientes que cresceram em 2025",
        "quantas vendas aumentaram em 2025?",
        "percentual do custo sobre o faturamento de Natal",
        "faturamento de abril de 2025 x primeiro trimestre de 2025",
    ):
        assert loja.ask(question).rows == [], question


def test_a_share_of_things_by_group_is_titled_in_the_language_of_the_question(loja):
    turn = loja.ask("what is the share of clientes by cidade?")
    assert [row[:3] for row in numbers(turn)] == [["Natal", 2, 3], ["Recife", 1, 3]]
    assert turn.ending.results[0].title.endswith(" by cidade")


def test_a_follow_up_keeps_the_comparison(loja):
    change = loja.ask("faturamento de fevereiro x janeiro de 2026")
    moved = loja.ask("e em 2025?", after=change)
    assert numbers(moved) == [[200, 50, -150, -75]]
    assert "Caiu 75,0%, de R$" in moved.ending.text
    why = loja.ask("por quê?", after=moved)
    assert [row[-1] for row in numbers(why)] == [200, -150, 50]
    assert "não bastam" in why.ending.text
    assert numbers(loja.ask("quantas vendas?", after=why)) == [[5]]

    share = loja.ask("Recife representou quantos % do faturamento de 2025?")
    assert numbers(loja.ask("e Natal?", after=share)) == [[150, 400, 37.5]]
    assert loja.ask("por quê?", after=share).rows == []


def test_a_guessed_figure_is_offered_with_its_comparison(loja):
    declined = loja.ask("qual cliente mais cresceu de janeiro para abril de 2025?")
    assert declined.rows == []
    assert numbers(loja.ask(declined.ending.suggestions[0], after=declined)) == [["Rui Sá", 100, 150, 50, 50]]


def test_a_marked_comparison_is_not_refilled_into_another(loja):
    loja.mark(loja.ask("faturamento de abril de 2025 x fevereiro de 2025"))
    other = loja.ask("faturamento de janeiro de 2025 x fevereiro de 2025")
    assert numbers(other) == [[200, 50, -150, -75]]
    loja.mark(loja.ask("por que o faturamento de Natal mudou de janeiro de 2025 para fevereiro de 2025?"))
    other = loja.ask("por que o faturamento de Recife mudou de janeiro de 2025 para fevereiro de 2025?")
    assert other.ending.source == "direct"
    assert whole_question("mostra em pizza", ["vendas de abril", "por quê?"]).startswith("vendas de abril")
    whole = "por que o faturamento caiu em março de 2025?"
    assert whole_question(whole, ["vendas de abril"]) == whole
    assert whole_question("por que caiu em 2025?", ["vendas"]).startswith("vendas")


def test_formats_go_wherever_the_query_does(loja):
    for question in (
        "variação da margem em fevereiro de 2025",
        "por que a margem mudou em fevereiro de 2025?",
    ):
        [shown] = loja.ask(question).ending.results
        again = loja.application.sources.get().run(shown.sql, ANA)
        assert [column.format for column in again.columns].count("percent") >= 3


def test_the_tool_takes_any_metric_by_its_name(start, server, tmp_path):
    url = create_database(server, ORDERS)
    (tmp_path / "schema_loja.yaml").write_text(ORDER_NOTES)
    application = start(f"loja={url}", provider=None, prosa_notes=tmp_path).application
    tool = change_tool(application.sources, application.settings)

    def explain(metric):
        found = tool.run(
            {"metric": metric, "start": "2025-02-01", "end": "2025-03-01"}, Call(ANA, language="en")
        )
        assert found["results"][0].columns[1].name == "January_2025"
        return [round(float(found[side]), 2) for side in ("before", "after")], found["causes"]

    assert explain("sem_x_por_mes")[0] == [3100, 2800]
    assert explain("media_paga")[0] == [10, 10]
    figures, [cause] = explain("liquido")
    assert (figures, cause["value"]) == ([2480, 1120], "Loja 1")


def test_a_part_that_pulls_the_other_way_is_not_where_the_change_is():
    figures = (ResultColumn(name=name, type="numeric") for name in ("2025", "2026", "efeito"))
    columns = [ResultColumn(name="onde", type="text"), *figures]

    def worded(after):
        rows = [["A", 50, after, after - 50], ["Resto", 50, 200 - after, 150 - after]]
        rows = [["2025", None, None, 100], *rows, ["2026", None, None, 200]]
        return word_results([Result(sql="", columns=columns, rows=rows)], "pt-BR")

    assert "se concentra" in worded(140)
    assert "se concentra" not in worded(0)


def test_a_chart_is_not_read_into_a_question_about_the_data():
    assert wish_in("vendas por loja em pizza") == ("share", "vendas por loja")
    assert wish_in("vendas por loja em pizza", lambda word: word == "pizza").kind is None
    for question in (
        "produtos por marca em linha",
        "orders by store with pie",
        "quanto saiu, por favor, em torta",
    ):
        assert wish_in(question) == (None, question)


def test_an_unfinished_period_is_compared_with_as_much_of_the_earlier_one():
    march, april = Period(date(2026, 3, 1), date(2026, 4, 1)), Period(date(2026, 4, 1), date(2026, 5, 1))
    assert [period.end for period in same_stretch(march, april, date(2026, 4, 10))] == [
        date(2026, 3, 11),
        date(2026, 4, 11),
    ]
    assert same_stretch(march, april, date(2026, 5, 1)) == (march, april)


def test_a_chart_can_be_asked_for_alone_and_the_conversation_goes_on(start, small_url, notes):
    shop = start(f"loja={small_url}", provider=None, prosa_notes=notes)
    first = shop.ask("faturamento por cidade")
    pie = shop.ask("mostra em pizza", after=first)
    assert (pie.rows, pie.ending.results[0].chart.kind) == (first.rows, "share")
    later = shop.ask("e em 2025?", after=pie)
    assert (later.rows, later.ending.results[0].chart.kind) == ([[["Recife", 250], ["Natal", 150]]], "share")


def test_planted_causes_are_found_and_noise_is_not_blamed(start, noisy, notes):
    url, trials = noisy
    application = start(f"loja={url}", provider=None, prosa_notes=notes).application
    tool = change_tool(application.sources, application.settings)

    def explain(metric, trial):
        return tool.run({"metric": metric, "start": str(trial.start), "end": str(trial.end)}, Call(ANA))

    for trial in trials:
        found = explain("faturamento", trial)
        assert {(cause["dimension"], cause["value"]) for cause in found["causes"]} == set(trial.causes)
        [[after]] = run_sql(
            url, f"SELECT sum(valor) FROM vendas WHERE data >= '{trial.start}' AND data < '{trial.end}'"
        )
        assert found["after"] == str(after)
        assert bool(found["results"][0].warnings) != bool(trial.causes)
    margin = explain("margem", trials[3])
    assert [cause["value"] for cause in margin["causes"]] == ["Filial 2"]
    *_, mix, rate = map(float, margin["results"][0].rows[1][1:])
    assert abs(mix) < 0.01 < -rate
    with pytest.raises(ToolError, match="faturamento, custo, margem"):
        explain("felicidade", trials[0])


def test_a_branch_that_is_part_of_a_key_is_found_before_any_value_was_read(start, new_database, tmp_path):
    url = new_database(
        """CREATE TABLE notas (filial text, doc int, PRIMARY KEY (filial, doc));
        INSERT INTO notas SELECT 'F' || n % 5, n FROM generate_series(0, 589) n;
        CREATE TABLE itens AS SELECT filial, doc, date '2025-01-01' + doc / 10 AS dia,
            CASE WHEN filial = 'F1' AND doc >= 310 THEN 22 ELSE 2 END AS valor FROM notas;
        ALTER TABLE itens ADD FOREIGN KEY (filial, doc) REFERENCES notas"""
    )
    (tmp_path / "schema_loja.yaml").write_text("metrics: {bruto: {table: itens, sql: sum(valor)}}")
    application = start(f"loja={url}", provider=None, prosa_notes=tmp_path).application
    tool = change_tool(application.sources, application.settings)
    found = tool.run({"metric": "bruto", "start": "2025-02-01", "end": "2025-03-01"}, Call(ANA))
    assert [(cause["dimension"], cause["value"]) for cause in found["causes"]] == [("itens.filial", "F1")]


def test_why_is_answered_with_a_model_and_without(start, noisy, notes):
    url, [_, _, trial, _] = noisy
    [(_, value)] = trial.causes
    question = f"por que o faturamento mudou em abril de {trial.start.year}?"
    direct = start(f"loja={url}", provider=None, prosa_notes=notes).ask(question).ending
    assert value in direct.text
    assert direct.results[0].chart.kind == "waterfall"

    # The words are the code's own: a writer could turn where into why.
    explaining = call("explicar_variacao", metric="faturamento", start=str(trial.start), end=str(trial.end))
    worded = start(f"loja={url}", prosa_notes=notes).ask(question, [explaining]).ending
    assert direct.text.endswith(worded.text)

    private = start(f"loja={url}", prosa_notes=notes, prosa_share_rows=False)
    turn = private.ask(question, [explaining])
    assert turn.rows == [direct.results[0].rows]
    assert "explicar_variacao" in private.requests[0].tools
    private.ask("quantas vendas?", [Reply("De quando?")], after=turn)
    assert "explicar_variacao" not in private.requests[0].tools
    assert value not in json.dumps(private.requests[0].text)
