import json
from datetime import date

import pytest

from prosa.core.errors import ToolError
from prosa.language.calendar import Period, same_stretch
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
    assert shop.ask("e em 2024?", after=pie).rows == [[["Natal", 50]]]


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


def test_why_is_answered_with_a_model_and_without(start, noisy, notes):
    url, [_, _, trial, _] = noisy
    [(_, value)] = trial.causes
    question = f"por que o faturamento mudou em abril de {trial.start.year}?"
    direct = start(f"loja={url}", provider=None, prosa_notes=notes).ask(question).ending
    assert value in direct.text
    assert direct.results[0].chart.kind == "waterfall"

    private = start(f"loja={url}", prosa_notes=notes, prosa_share_rows=False)
    explaining = call("explicar_variacao", metric="faturamento", start=str(trial.start), end=str(trial.end))
    turn = private.ask(question, [explaining])
    assert turn.rows == [direct.results[0].rows]
    assert "explicar_variacao" in private.requests[0].tools
    private.ask("quantas vendas?", [Reply("De quando?")], after=turn)
    assert "explicar_variacao" not in private.requests[0].tools
    assert value not in json.dumps(private.requests[0].text)
