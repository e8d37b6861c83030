"""Labels reach the model unasked, so no personal value may pass for one."""

from prosa.core.caller import OWNER
from prosa.postgres.quoting import quote_name, quote_text

CATEGORIES = [
    ("pedidos", "status", ["cancelado", "pago"]),
    ("pedidos", "forma_pagamento", ["Cartão de crédito", "Pix"]),
    ("clientes", "cidade", ["João Pessoa", "São Paulo"]),
    ("clientes", "tipo_cliente", ["Atacado", "Varejo"]),
    ("invoices", "BillingCountry", ["Brazil", "Chile"]),
    ("categorias", "nome", ["Casa", "Livros"]),
    ("chamados", "fila", ["n1", "suporte_interno"]),
]
PERSONAL = [
    ("clientes", "nome", ["Zuleica Bittencourt", "Wanderléa Kfouri"]),
    ("t", "name", ["Zuleica", "Wanderléa"]),
    ("t", "name", ["zuleica", "wanderlea"]),
    ("t", "x", ["Zuleica Bittencourt", "Wanderléa Kfouri"]),
    ("t", "x", ["ZULEICA", "WANDERLEA"]),
    ("t", "x", ["ana", "bruno"]),
    ("pedidos", "vendedor", ["zuleica", "wanderlea"]),
    ("pedidos", "created_by", ["zbittencourt", "wkfouri"]),
    ("pedidos", "status_changed_by", ["zbittencourt", "wkfouri"]),
    ("lojas", "gerente_regiao", ["Zuleica", "Wanderléa"]),
    ("lojas", "department_chair", ["Zuleica Bittencourt", "Wanderléa Kfouri"]),
    ("curso_inscricoes", "nome", ["Zuleica Bittencourt", "Wanderléa Kfouri"]),
    ("t", "origem", ["zuleica@exemplo.com", "site"]),
    ("t", "canal", ["(11) 98765-4321", "loja"]),
    ("t", "tipo", ["123.456.789-09", "987.654.321-00"]),
    ("t", "unidade", ["Rua das Flores, 10", "Av. Brasil, 200"]),
    ("t", "grupo", ["Ana Lima", "Bruno Reis"]),
    ("t", "observacao", ["diabetes", "gravidez"]),
    ("t", "situacao", ["ligou ontem para dizer que vai se mudar", "ok"]),
    ("t", "status", ["ok", "longo " * 40]),
]


def labels_of(cases, copies, new_database, open_source):
    script = "".join(
        f"CREATE SCHEMA s{number}; CREATE TABLE s{number}.{table} AS "
        f"SELECT unnest(ARRAY[{', '.join(map(quote_text, values))}]) AS {quote_name(column)} "
        f"FROM generate_series(1, {copies});"
        for number, (table, column, values) in enumerate(cases)
    )
    index = open_source(new_database(script)).knowledge(OWNER).values
    assert index.wait(30)
    return [list(index.labels((f"s{n}", table), column)) for n, (table, column, _) in enumerate(cases)]


def test_categories_give_their_labels(new_database, open_source):
    assert labels_of(CATEGORIES, 3, new_database, open_source) == [values for _, _, values in CATEGORIES]


def test_personal_data_gives_none_however_few_or_repeated(new_database, open_source):
    for copies in (1, 50):
        assert labels_of(PERSONAL, copies, new_database, open_source) == [[]] * len(PERSONAL)
