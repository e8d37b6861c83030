"""Downloading every row of a result that was cut."""

import tempfile

from benchmarks.programs import ProsaServer
from benchmarks.report import print_table
from prosa.client import Client
from tests.support.providers import ScriptedModel, answering


def run(lab):
    rows = {}
    with (
        ScriptedModel() as model,
        ProsaServer(lab, lab.events(), model) as server,
        Client(server.url, server.token) as client,
    ):
        for count in lab.size((100_000, 1_000_000), quick=(2000, 20_000)):
            model.play(answering(f"SELECT * FROM events LIMIT {count}"))
            (result,) = client.ask("Liste os eventos").results
            for kind in ("csv", "xlsx"):
                with tempfile.TemporaryFile() as file:
                    with server.watched() as cost:
                        client.export(result.id, kind, file)
                    cells = {
                        "Seconds": cost.seconds,
                        "More memory, MB": cost.more_mb,
                        "File, MB": file.tell() / 1e6,
                    }
                    rows[f"{kind.upper()}, {count:,} rows of 6 columns"] = cells
    print_table("Export", rows)
