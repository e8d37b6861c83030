"""Noisy sales in which causes are planted. Each trial has its own year, so one database holds them all."""

import random
from datetime import date, timedelta
from typing import NamedTuple

import psycopg

SCHEMA = """
CREATE TABLE clientes (id int PRIMARY KEY, nome text NOT NULL, cidade text NOT NULL);
CREATE TABLE produtos (id int PRIMARY KEY, nome text NOT NULL, categoria text NOT NULL);
CREATE TABLE vendas (
    id serial PRIMARY KEY, data date NOT NULL, cliente_id int NOT NULL REFERENCES clientes,
    produto_id int NOT NULL REFERENCES produtos, canal text NOT NULL, filial text NOT NULL,
    valor numeric NOT NULL, custo numeric NOT NULL
);
CREATE INDEX ON vendas (data);
INSERT INTO clientes SELECT n, 'Cliente ' || n, 'Cidade ' || n % 12 FROM generate_series(0, 119) n;
INSERT INTO produtos SELECT n, 'Produto ' || n, 'Categoria ' || n % 6 FROM generate_series(0, 47) n;
"""
NOTES = """
metrics:
  faturamento: {table: vendas, sql: sum(valor), format: BRL}
  custo: {table: vendas, sql: sum(custo), format: BRL}
  margem: {formula: (faturamento - custo) / faturamento, format: percent}
"""
# Each dimension, with the values large enough to hold a cause.
PLACES = {
    "clientes": [f"Cliente {n}" for n in range(3)],
    "clientes.cidade": [f"Cidade {n}" for n in range(3, 12)],
    "produtos": [f"Produto {n}" for n in range(3)],
    "produtos.categoria": [f"Categoria {n}" for n in range(3, 6)],
    "vendas.canal": [f"Canal {n}" for n in range(4)],
    "vendas.filial": [f"Filial {n}" for n in range(5)],
}


class Trial(NamedTuple):
    start: date
    end: date
    causes: dict


def plant(url, number, causes, rows_a_month=3000, months=2, seed=0):
    """The last month is the changed one. All of it also drifts by up to a fifth, which is no cause."""
    draw = random.Random(seed + number)
    planted = {
        (name, draw.choice(PLACES[name])): draw.choice([0, 0.3, 0.4, 1.9, 2.4])
        for name in draw.sample(list(PLACES), causes)
    }
    firsts = [date(1902 + 2 * number, 3 + month, 1) for month in range(months + 1)]
    rows = []
    for first in firsts[:-1]:
        is_last, drift = first == firsts[-2], draw.uniform(0.8, 1.2)
        count = int(rows_a_month * drift)
        customers, products = (
            draw.choices(range(n), [1 / (k + 2) for k in range(n)], k=count) for n in (120, 48)
        )
        for customer, product in zip(customers, products, strict=True):
            channel, branch = f"Canal {draw.randrange(4)}", f"Filial {draw.randrange(5)}"
            own = (
                f"Cliente {customer}",
                f"Cidade {customer % 12}",
                f"Produto {product}",
                f"Categoria {product % 6}",
            )
            value = draw.lognormvariate(4, 0.7)
            for place in zip(PLACES, (*own, channel, branch), strict=True):
                value *= planted.get(place, 1) if is_last else 1
            if value:
                cost = value * draw.gauss(0.5 + product % 6 / 20, 0.05)
                day = first + timedelta(draw.randrange(30))
                rows.append((day, customer, product, channel, branch, round(value, 2), round(cost, 2)))
    columns = "data, cliente_id, produto_id, canal, filial, valor, custo"
    with (
        psycopg.connect(url) as connection,
        connection.cursor().copy(f"COPY vendas ({columns}) FROM STDIN") as copy,
    ):
        for row in rows:
            copy.write_row(row)
    return Trial(firsts[-2], firsts[-1], planted)
