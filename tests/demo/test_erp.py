"""The demo's ERP, with its notes and without."""

import yaml
from typer.testing import CliRunner

from prosa.application import open_application
from prosa.cli.main import build_app
from prosa.core.caller import OWNER
from prosa.core.settings import Settings
from prosa.demo import FOLDER


def test_its_notes_fit_and_bind():
    with open_application(Settings.load(), ["erp"], demo=True) as application:
        source = application.sources.get("erp")
        assert source.knowledge(OWNER).problems == ()
        assert source.run("SELECT count(*) FROM clientes", OWNER).rows == [[45]]
        by_hand = "SELECT round(sum(d2_total)::numeric, 2) FROM sd2010 WHERE d2_cf = '5102'"
        measured = source.run("SELECT MEASURE(faturamento) FROM itens_nota", OWNER)
        assert (measured.rows, measured.warnings) == (source.run(by_hand, OWNER).rows, [])


def test_a_draft_finds_its_filter_keys_dates_and_joins(new_database, tmp_path):
    url = new_database((FOLDER / "erp.sql").read_text(encoding="utf-8"))
    CliRunner().invoke(build_app(), ["notes", "--db", f"erp={url}"])
    drafted, written = (
        yaml.safe_load((folder / "schema_erp.yaml").read_bytes()) for folder in (tmp_path / "notes", FOLDER)
    )
    assert (drafted["filter"], set(drafted["joins"])) == (written["filter"], set(written["joins"]))
    for name, table in written["tables"].items():
        assert [drafted["tables"][name].get(key) for key in ("key", "date")] == [
            table["key"],
            table.get("date"),
        ]
