import gzip
import json
from contextlib import closing

import pytest
from typer.testing import CliRunner

from prosa.cli.main import build_app
from prosa.core.errors import SetupError
from prosa.core.settings import Settings
from prosa.store import open_store
from tests.support.providers import Reply, ScriptedModel, answering

SHOP = """
CREATE TABLE clientes (id int PRIMARY KEY, cidade text);
CREATE TABLE pedidos (id int PRIMARY KEY, cliente_id int REFERENCES clientes, total int);
INSERT INTO clientes VALUES (1, 'Recife'), (2, 'Natal');
INSERT INTO pedidos VALUES (1, 1, 10), (2, 1, 30), (3, 2, 5);
"""
QUESTIONS = [
    {"id": 1, "question": "quantos clientes?", "gold": "SELECT count(*) FROM clientes", "category": "simple"},
    {
        "id": 2,
        "question": "qual o desvio padrão interquartil dos pedidos?",
        "evidence": "Use a coluna total.",
        "gold": ["SELECT stddev(total) FROM pedidos"],
        "tables": ["public.pedidos"],
        "category": "hard",
    },
    {"id": 3, "question": "vai chover amanhã?", "gold": [], "category": "unanswerable"},
]


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\r\n" for line in lines), encoding="utf-8-sig")


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "pack").mkdir()
    write_lines(tmp_path / "pack" / "questions.jsonl", QUESTIONS)
    return tmp_path / "pack"


def evaluate(*arguments, env=None):
    run = CliRunner().invoke(build_app(), ["eval", *map(str, arguments)], env=env, catch_exceptions=False)
    return json.loads(run.stdout) if "--json" in arguments else run.stdout


def counts(section, *names):
    return [(section["all"][name]["count"], section["all"][name]["of"]) for name in names]


def test_a_pack_with_its_own_dump_reports_the_direct_engine_by_category(pack):
    (pack / "databases").mkdir()
    dump = SHOP + "COPY clientes FROM stdin;\n3\tMaceió\n\\.\n"
    (pack / "databases" / "loja.sql.gz").write_bytes(gzip.compress(dump.encode()))
    report = evaluate(pack, "--json")
    assert list(report) == ["gold", "answers", "recall"]
    assert counts(report["answers"], "accuracy", "coverage", "precision") == [(2, 3), (1, 2), (1, 1)]
    assert report["answers"]["groups"]["hard"]["coverage"]["percent"] == 0
    assert counts(report["gold"], "as_written", "flagged") == [(2, 2), (0, 2)]


def test_a_stopped_run_goes_on_without_asking_again(pack, new_database, private_home):
    arguments = (pack, "--db", new_database(SHOP), "--measure", "answers", "--json")
    replies = {"quantos": "SELECT count(*) FROM pedidos", "qual": Reply("Bad key.", status=401)}
    script = answering(lambda request: replies.get(request.question.split()[0], Reply("Não sei.")))
    with ScriptedModel(script) as model:
        with pytest.raises(SetupError):
            evaluate(*arguments, env=model.env)
        replies["qual"] = "SELECT round(stddev(total), 2) FROM pedidos"
        answers = evaluate(*arguments, env=model.env)["answers"]
    asked = [request.question for request in model.requests if request.tools]
    assert asked.count("quantos clientes?") == 2  # its query was doubted once
    assert any("Use a coluna total." in question for question in asked)
    assert [trial["verdict"] for trial in answers["trials"]] == ["wrong", "exact", "declined"]
    assert [trial["model_calls"] for trial in answers["trials"]] == [3, 2, 1]
    assert answers["all"]["prompt_tokens"] > 0
    assert not (private_home / "store.db").exists()


def test_a_provider_that_is_down_stops_the_run_instead_of_lowering_the_score(pack, new_database):
    with ScriptedModel([]) as model:
        env = model.env
    with pytest.raises(SetupError):
        evaluate(pack, "--db", new_database(SHOP), "--measure", "answers", env=env)


def test_recorded_outputs_are_counted_by_how_they_ran(pack, new_database):
    outputs = [
        "SELECT count(*) FROM clientes;",
        "SELECT count(*) FROM pedidos",
        'SELECT count(*) FROM "Clientes"',
        "SELECT count(*) FROM fregueses",
        "DROP TABLE clientes",
    ]
    write_lines(pack / "predictions.jsonl", [{"id": 1, "model": "m", "sql": sql} for sql in outputs])
    replay = evaluate(pack, "--db", new_database(SHOP), "--measure", "replay", "--json")["replay"]
    names = ("as_written", "repaired_of_the_rest", "right_as_written", "right_repaired")
    assert counts(replay, *names) == [(2, 5), (1, 3), (1, 2), (1, 1)]


def test_recall_can_search_one_catalog_that_holds_every_database(pack, new_database):
    url = new_database(
        "CREATE SCHEMA loja; CREATE TABLE loja.pedidos (n int); CREATE TABLE loja.rotas (n int)"
    )
    lines = [
        {"id": name, "db": "Loja", "question": "quantos pedidos?", "gold": [], "tables": [f"public.{name}"]}
        for name in ("pedidos", "rotas")
    ]
    write_lines(pack / "questions.jsonl", lines)
    options = ("--measure", "recall", "--catalog", "tudo", "--top", 1, "--misses")
    output = evaluate(pack, "--db", f"tudo={url}", *options)
    assert "50.0%" in output
    assert "not found: loja.rotas" in output


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        ([QUESTIONS[0], {"id": 2, "question": "a"}], [], r"questions\.jsonl:2: gold"),
        ([QUESTIONS[0] | {"orderd": True}], [], 'misspelt "ordered"'),
        ([QUESTIONS[0], QUESTIONS[0]], [], "twice"),
        ([QUESTIONS[0] | {"db": "outra"}], [], "--db NAME=URL"),
        (QUESTIONS, ["--only", "category=easy"], "no question"),
        (QUESTIONS, ["--by", "colour"], "colour"),
        (QUESTIONS, ["--measure", "replay"], "predictions"),
    ],
)
def test_a_mistake_in_the_pack_or_the_options_is_named(pack, awkward_url, lines, options, cause):
    write_lines(pack / "questions.jsonl", lines)
    with pytest.raises(SetupError, match=cause):
        evaluate(pack, "--db", awkward_url, *options)


def test_a_dump_that_does_not_load_is_named_with_its_line(pack):
    (pack / "databases").mkdir()
    (pack / "databases" / "loja.sql").write_text("CREATE TABLE t (n int);\nALTER TABLE t OWNER TO ana;")
    with pytest.raises(SetupError, match=r"loja\.sql did not load \(line 2: .*--no-owner"):
        evaluate(pack)


def test_the_teams_questions_are_asked_afresh_and_judged_by_their_own_sql(new_database):
    database = f"loja={new_database(SHOP)}"
    with pytest.raises(SetupError, match="no verified question"):
        evaluate("--team", "--db", database)
    with closing(open_store(Settings.load())) as store:
        store.verified.publish("ana", "quantos clientes?", "loja", "SELECT count(*) FROM clientes")
        store.verified.publish(
            "ana", "quantos pedidos?", "loja", "SELECT count(*) FROM pedidos WHERE total > 5"
        )
    trials = evaluate("--team", "--db", database, "--json")["answers"]["trials"]
    assert [(trial["source"], trial["verdict"]) for trial in trials] == [
        ("direct", "exact"),
        ("direct", "wrong"),
    ]
