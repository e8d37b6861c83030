"""Table search through `descrever_schema`, with the encoder."""

import json
from collections import defaultdict
from itertools import product
from statistics import median

from benchmarks import peers
from benchmarks.programs import prosa_mcp
from benchmarks.report import p95, print_table

_OPENINGS = ("Quais foram os", "Mostre, por mês, os", "Compare com o ano passado os", "Quantos são os")
_SUBJECTS = ("pagamentos", "clientes", "produtos", "itens de pedido", "pedidos")
_DETAILS = ("recusados pela operadora", "de maior valor em cada cidade", "duplicados por engano")


def run(lab):
    rows = defaultdict(dict)
    questions = [f"{' '.join(parts)}?" for parts in product(_OPENINGS, _SUBJECTS, _DETAILS)]
    for tables in lab.catalog_sizes[1:]:
        with prosa_mcp(lab, lab.shop(tables)) as server:
            first, *warm = (server.call("descrever_schema", query=question) for question in questions)
            assert "public.payments" in json.loads(first.text)["tables"], first.text
            cells = {
                "First search, which loads catalog and index, ms": first.ms,
                "Warm search, median ms": median(reply.ms for reply in warm),
                "Warm search, p95 ms": p95([reply.ms for reply in warm]),
                "Most tokens in a schema": max(
                    peers.count_tokens(json.loads(r.text)["schema"]) for r in warm
                ),
                "Memory, MB": server.memory_mb(),
            }
        for name, value in cells.items():
            rows[name][f"{tables:,} tables"] = value
    print_table("Search", rows)
