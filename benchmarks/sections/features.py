"""The features around a question, with no model, at their usual size and at ten times that."""

import json
import tempfile
import time
from collections import defaultdict
from functools import partial
from statistics import median

from benchmarks import databases
from benchmarks.programs import ProsaServer, prosa_mcp
from benchmarks.report import print_table
from prosa.client import Client

_TABLES, _PUBLISHED, _CARDS = 30, 20, 3
_MORE_ORDERS = """
INSERT INTO orders SELECT id + copy * 10000, customer_id, status, total, ordered_at, note
FROM orders, generate_series(1, {copies}) copy; ANALYZE orders;
"""
_IN_A_CITY = (
    "SELECT sum(total) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.city = 'Recife'"
)
# Each with what its answer must hold.
_QUESTIONS = {
    "Replay with another value": ("Quanto rendeu a praça de Curitiba?", "'Curitiba'"),
    "Offers": ("total dos pedidos abandonados por city", "Você quis dizer"),
    "Comparison": ("soma de total de orders em 2026 comparado com 2025", "2025"),
}


def run(lab):
    rows = defaultdict(dict)
    for title, times in (("Usual", 1), ("Ten times", lab.size(10, quick=2))):
        filler = "".join(databases.filler_tables(_TABLES * times - databases.SHOP_TABLES))
        url = lab.database(
            f"features{times}", databases.SHOP + _MORE_ORDERS.format(copies=times - 1) + filler
        )
        for name, work, repeats in _jobs(lab, url, times):
            rows[name][title] = median(_ms(work) for _ in range(lab.size(repeats, quick=1)))
    for cells in rows.values():
        cells["Growth"] = f"{cells['Ten times'] / cells['Usual']:.1f}x"
    print_table("Milliseconds", rows)


def _jobs(lab, url, times):
    with ProsaServer(lab, url, curator=True) as server, Client(server.url, server.token) as client:
        for number in range(1, _PUBLISHED * times):
            client.publish(
                f"Qual é o indicador {_spelled(number)}?", f"SELECT count(*) + {number} FROM products"
            )
        client.publish("Quanto rendeu a praça de Recife?", _IN_A_CITY)
        yield from _through("HTTP", lambda text: client.ask(text).model_dump_json(), 5)

        (cut,) = client.ask("liste os orders").results
        assert cut.truncated
        yield "Sorting a cut result, HTTP", partial(client.result, cut.id, sort=3, descending=True), 5
        board = client.create_board("Vendas").id
        for number in range(_CARDS * times):
            client.pin(
                board,
                client.ask(f"soma de total por status de orders com id acima de {number}").results[0].id,
            )
        assert sum(bool(card.result) for card in client.board(board).cards) == _CARDS * times
        yield "Opening a board, HTTP", partial(client.board, board), 5
        with tempfile.TemporaryFile() as file:
            yield "Its HTML report, HTTP", partial(client.export_board, board, "html", file), 3

    with prosa_mcp(lab, url) as mcp:
        yield from _through("MCP", lambda text: mcp.call("buscar_dados_sql", query=text).text, 5)
    yield from _through(
        "`prosa ask`", lambda text: lab.prosa("ask", text, "--json", "--db", url, check=False), 1
    )
    notes = {"PROSA_NOTES": tempfile.mkdtemp(dir=lab.folder)}
    yield "Drafting the notes, `prosa notes`", partial(lab.prosa, "notes", "--db", url, **notes), 1


def _through(interface, ask, repeats):
    for name, (question, expected) in _QUESTIONS.items():
        assert expected in (reply := ask(question)), json.loads(reply)
        yield f"{name}, {interface}", partial(ask, question), repeats


def _spelled(number):
    """Questions that differ only by a number would be one template."""
    return "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}")


def _ms(work):
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)
