"""`prosa notes`, on an ERP laid out like no other in this repository."""

import json

import pytest
import yaml
from typer.testing import CliRunner

from prosa.cli.main import build_app
from prosa.core.caller import OWNER
from tests.support.postgres import create_database
from tests.support.providers import Reply, ScriptedModel

ERP = """
CREATE TABLE tgfpar (codemp int, codparc int, nomeparc varchar(40), dtcad int, excluido char(1),
                     senha text);
CREATE TABLE tgfpro (codprod int PRIMARY KEY, descrprod char(30), unid char(2));
CREATE TABLE tgfcab (codemp int, nunota int, codparc int, dtneg varchar(10), statusnota char(1),
                     vlrnota float8, parcelas int, dhmov bigint, excluido char(1));
CREATE TABLE tgfite (codemp int, nunota int, sequencia int, codprod int, qtdneg float8, vlrtot float8);
CREATE TABLE dic (tabela text, campo text, titulo text, opcoes text);
COMMENT ON TABLE tgfpro IS 'Produtos';
COMMENT ON COLUMN tgfpro.unid IS 'Unidade (CX=Caixa, UN=Avulso)';
INSERT INTO tgfpar SELECT 1 + g % 2, 1 + g / 2, 'Parceiro ' || g, CASE WHEN g > 0 THEN 20250101 + g
    ELSE 0 END, 'N', 'x' FROM generate_series(0, 19) g;
INSERT INTO tgfpar VALUES (1, 1, 'Repetido', 20240101, 'S', 'x');
INSERT INTO tgfpro SELECT g, 'Produto ' || g, (ARRAY['CX', 'UN'])[1 + g % 2] FROM generate_series(1, 12) g;
INSERT INTO tgfcab SELECT 1 + g % 2, 1 + g / 2, 1 + g % 9, to_char(date '2026-01-01' + g, 'DD/MM/YYYY'),
    (ARRAY['L', 'P', 'L'])[1 + g % 3], 10.1, 1 + g % 12, 1767268800 + g * 86400,
    CASE WHEN g < 60 THEN 'N' ELSE 'S' END FROM generate_series(0, 63) g;
INSERT INTO tgfite SELECT codemp, nunota, s, 1 + (nunota + s) % 12, 2, 5.05
    FROM tgfcab, generate_series(1, 2) s;
INSERT INTO dic VALUES ('TGFCAB', NULL, 'Notas', NULL),
    ('TGFCAB', 'STATUSNOTA', 'Situação', 'L=Liberada;P=Pendente');
"""
DICTIONARY = 'SELECT tabela AS "table", campo AS "column", titulo AS name, opcoes AS "values" FROM dic'


@pytest.fixture(scope="module")
def url(server):
    return create_database(server, ERP)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes/schema_erp.yaml"


def draft(url, *options):
    result = CliRunner().invoke(build_app(), ["notes", "--db", f"erp={url}", *options])
    assert result.exit_code == 0, result.exception
    assert "To fix" not in result.output
    return result.output


def test_the_data_alone_gives_filters_dates_keys_joins_and_metrics(url, path, open_source):
    draft(url)
    notes = yaml.safe_load(path.read_text())
    assert notes["filter"] == "excluido = 'N'"
    assert set(notes["joins"]) == {
        "tgfcab.codemp, tgfcab.codparc -> tgfpar.codemp, tgfpar.codparc",
        "tgfite.codemp, tgfite.nunota -> tgfcab.codemp, tgfcab.nunota",
        "tgfite.codprod -> tgfpro.codprod",
    }
    assert notes["tables"]["tgfpar"]["label"] == "nomeparc"
    assert "# holds 'L', 'P'" in path.read_text()
    assert "Parceiro 1" not in path.read_text()
    source = open_source(f"erp={url}", prosa_notes=path.parent, prosa_timezone="UTC")
    for sql, row in {
        "SELECT count(*), count(dtcad), min(dtcad) FROM tgfpar": [20, 19, "2025-01-02"],
        "SELECT MEASURE(vlrnota_tgfcab), max(dhmov)::date FROM tgfcab WHERE dtneg < '2026-02-01'": [
            "313.10",
            "2026-01-31",
        ],
        "SELECT descrprod, unid FROM produtos WHERE codprod = 2": ["Produto 2", "Caixa"],
    }.items():
        result = source.run(sql, OWNER)
        assert (result.rows, result.warnings) == ([row], [])


def test_a_second_run_adds_what_is_new_and_undoes_no_edit(url, path):
    draft(url)
    lines = [line for line in path.read_text().splitlines() if "tgfite.codprod" not in line]
    edited = "\n".join(lines).replace("label: nomeparc  # guess", "label: nomeparc  # conferido") + "\n"
    path.write_text(edited)
    assert "Nothing new" in draft(url)
    assert path.read_text() == edited

    draft(url, "--dictionary", DICTIONARY)
    notes = yaml.safe_load(path.read_text())
    assert notes["tables"]["tgfcab"]["name"] == "notas"
    assert notes["tables"]["tgfcab"]["columns"]["statusnota"] == {
        "name": "situacao",
        "values": {"L": "Liberada", "P": "Pendente"},
    }
    assert len(notes["joins"]) == 2
    remaining = iter(path.read_text())
    assert all(character in remaining for character in edited)


@pytest.mark.parametrize(
    "written",
    [
        "\ufeff# ação\r\ntables:\r\n    tgfcab:\r\n      description: |\r\n        Notas\r\nhidden: [dic]",
        "tables: {tgfcab: {description: Notas, columns: {}}}  # curto\njoins: []\nhidden: [dic]\n",
        "joins:\n- tgfite.codprod = tgfpro.codprod\ntables:\n  tgfcab: Notas\n  tgfpar:\nhidden: dic\n",
    ],
)
def test_a_file_written_by_hand_is_kept_in_any_layout(url, path, written):
    path.write_bytes(written.encode())
    draft(url)
    remaining = iter(path.read_bytes())
    assert all(byte in remaining for byte in written.encode())
    notes = yaml.safe_load(path.read_bytes())
    assert (len(notes["joins"]), notes["tables"]["tgfpar"]["key"]) == (3, ["codemp", "codparc"])
    assert "titulo" not in path.read_text()


def test_a_broken_file_or_dictionary_changes_nothing(url, path):
    command = ["notes", "--db", f"erp={url}"]
    failed = CliRunner().invoke(build_app(), [*command, "--dictionary", "SELECT campo FROM dic"])
    assert "Name its outputs" in str(failed.exception)
    assert not path.exists()
    path.write_text("meio: [editado")
    assert CliRunner().invoke(build_app(), command).exit_code
    assert path.read_text() == "meio: [editado"


def test_dbt_gives_descriptions_joins_and_the_metrics_that_run(url, path, tmp_path):
    def model(name, **more):
        return {"name": name, "alias": name, "schema": "public", **more}

    def metric(name, **more):
        return {"name": name, "type": "simple", "type_params": {"measure": {"name": name}}, **more}

    related = {"name": "relationships", "kwargs": {"column_name": "parcelas", "field": "codprod"}}
    measures = [
        {"name": n, "agg": "sum", "expr": e} for n, e in [("a", "vlrnota"), ("b", "gone"), ("c", "1")]
    ]
    manifest = {
        "nodes": {
            "model.p.cab": model("tgfcab", columns={"dtneg": {"description": "Dia: da venda"}}),
            "model.p.pro": model("tgfpro"),
            "test.p.r": {
                "test_metadata": related,
                "attached_node": "model.p.cab",
                "depends_on": {"nodes": ["model.p.pro", "model.p.cab"]},
            },
        },
        "semantic_models": {"s": {"depends_on": {"nodes": ["model.p.cab"]}, "measures": measures}},
        "metrics": {"a": metric("a"), "b": metric("b"), "c": metric("c", filter={"where_filters": [{}]})},
    }
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    output = draft(url, "--dbt", "manifest.json")
    notes = yaml.safe_load(path.read_text())
    assert notes["metrics"] == {"a": {"table": "tgfcab", "sql": "sum(vlrnota)"}}
    assert "sum(gone) fails" in output
    assert "dbt metric c" in output
    assert "  - tgfcab.parcelas -> tgfpro.codprod\n" in path.read_text()
    assert notes["tables"]["tgfcab"]["columns"]["dtneg"]["description"] == "Dia: da venda"


@pytest.mark.parametrize("shares_rows", [True, False])
def test_a_model_names_things_once_and_sees_only_what_it_may(url, path, monkeypatch, shares_rows):
    named = {"statusnota": {"name": "Situação"}, "vlrnota": {"name": "nunota", "synonyms": ["valor"]}}
    reply = Reply(f"```json\n{json.dumps({'name': 'notas', 'columns': named})}\n```")
    path.write_text("hidden: [dic]\ntables:\n  tgfite:\n    columns:\n      qtdneg: {hidden: true}\n")
    with ScriptedModel(lambda _: reply) as model:
        for name, value in (model.env | {"PROSA_SHARE_ROWS": str(shares_rows)}).items():
            monkeypatch.setenv(name, value)
        draft(url)
        draft(url)
        sent = repr(model.requests)
        assert len(model.requests) == 4
    assert ("holds L, P" in sent) is shares_rows
    assert not any(word in sent for word in ("Parceiro 1", "senha", "titulo", "qtdneg"))
    assert "statusnota: {name: situacao}  # guess: name" in path.read_text()
    assert yaml.safe_load(path.read_text())["tables"]["tgfcab"]["columns"]["vlrnota"]["synonyms"] == ["valor"]


def test_counters_that_lie_within_one_another_are_not_joined(new_database, path):
    url = new_database("""
        CREATE FUNCTION code(int) RETURNS char(6) LANGUAGE sql AS $$ SELECT lpad($1::text, 6, '0') $$;
        CREATE TABLE sa1 AS SELECT code(g) a1_cod, 'N ' || g a1_nome FROM generate_series(1, 90) g;
        CREATE TABLE sc5 AS SELECT code(g) c5_num, code(1 + g % 90) c5_cliente FROM generate_series(1, 300) g;
        CREATE TABLE sc6 AS SELECT '0' || i c6_item, c5_num c6_num FROM sc5, generate_series(1, 2) i;
        CREATE TABLE sc7 AS SELECT c6_item c7_item, c6_num c7_num FROM sc6 WHERE c6_num < '000150';
    """)
    draft(url)
    assert yaml.safe_load(path.read_text())["joins"] == [
        "sc5.c5_cliente -> sa1.a1_cod",
        "sc6.c6_num -> sc5.c5_num",
    ]
