"""Expected rows are worked out from the few in oficina.sql and aviacao.sql. Today is 15 May 2026."""

import pytest

from prosa.direct import Declined

OFICINA = {
    # Stored values: every spelling, codes, flags, and no deleted row.
    "quantos clientes temos?": "5",
    "Bom dia! Poderia me dizer quantos clientes ativos temos em sao paulo, por favor?": "2",
    "clientes inativos": "Bruno Sá",
    "quantos clientes se chamam Ana Lima": "2",
    "quantas mulheres": "3",
    "clientes de minas gerais": "Dora Reis",
    "clientes de SE": "Caio D'Ávila",
    "qual o email do caio d'avila": "caio@example.com",
    "quantos clientes não são de Niterói": "4",
    "quantos clientes sem email": "2",
    "produtos sem estoque": "Furadeira 500W 0",
    "qual o preço da furadeira 500w": "Furadeira 500W 1500.5",
    "produtos que contêm 'aco'": "Martelo de Aço",
    "quantos produtos contendo '%'": "0",
    "quantas vendas pagas ou canceladas": "5",
    # Numbers and units.
    "quantos produtos com preço acima de 1.500,50": "1",
    "quantos produtos custam pelo menos R$ 1.500,50": "2",
    "quantos produtos custam menos de R$ 2 mil": "4",
    "quantos produtos com preço entre 10 e 2.000": "2",
    "quantos produtos com mais de 2 kg": "3",
    "quantos produtos com mais de 0,01 toneladas": "1",
    "quantas vendas acima de 1000 reais": "2",
    # Dates: no last day is cut off, and the verb picks the column.
    "quantas vendas em março de 2026": "2",
    "quantas vendas entre 01/03/2026 e 31/03/2026": "2",
    "quantas vendas em 03/04/2026": "1",
    "quantas vendas no mês passado": "1",
    "quantas vendas no ano passado": "1",
    "quantas vendas nos últimos 7 dias": "2",
    "quantas vendas no primeiro trimestre de 2026": "2",
    "quantas vendas de janeiro a abril de 2026": "3",
    "quantas vendas antes de 2026": "1",
    "quantas vendas depois de março de 2026": "3",
    "quantas vendas foram entregues em 2026": "3",
    "quantas vendas ainda não foram entregues": "3",
    "quantos clientes nasceram antes de 1990": "2",
    # Figures and groups.
    "valor total das vendas pagas": "3955.5",
    "total de vendas em março de 2026": "3850.5 2",
    "quanto vendemos este mês": "60",
    "qual o preço mínimo e máximo dos produtos": "0.5 2300",
    "quantas categorias existem": "3",
    "número de vendas por situação": "Paga 4 | Cancelada 1 | Em aberto 1",
    "número de vendas por ano": "2025 1 | 2026 5",
    "valor médio das vendas pagas por mês": "2025-12-01 100 | 2026-03-01 1925.25 | 2026-05-01 5",
    "estoque por categoria": "Fixação 1200 | Ferramentas 11 | Elétricos 4",
    "quais as categorias de produtos": "Elétricos | Ferramentas | Fixação",
    # Namesakes stay apart, and nothing is counted twice.
    "valor das vendas por cliente": "Ana Lima 2305 | Ana Lima 1705.5 | Bruno Sá 50",
    "quantos clientes compraram martelo de aço": "1",
    "número de clientes por categoria": "Fixação 3 | Elétricos 2 | Ferramentas 1",
    # Rankings: no null wins, and whoever has none has the fewest.
    "qual o produto mais caro": "Serra Circular 2300",
    "os 2 produtos mais pesados": "Torno 40 | Serra Circular 6",
    "top 2 clientes por vendas": "Ana Lima 3 | Ana Lima 2",
    "produto mais vendido": "Prego 110",
    "produto menos vendido": "Torno 0",
    "qual cliente tem mais vendas": "Ana Lima 3",
    "qual a situação mais comum": "Paga 4",
    "quando foi a primeira venda": "2025-12-31T23:30:00",
    "quantos clientes têm menos de 2 vendas": "3",
    "quantos clientes têm menos de 1 venda em 2025": "4",
    # Absence.
    "clientes sem nenhuma venda, em ordem alfabética": "Caio D'Ávila | Dora Reis",
    "quantos clientes não compraram em maio de 2026": "3",
    "quantos clientes nunca compraram prego": "3",
    "produtos que nunca foram vendidos": "Torno",
}

AVIACAO = {
    "quantos voos com destino a Recife": "2",
    "quantos voos saíram de Congonhas": "2",
    "quantos voos de São Paulo para Recife": "1",
    "qual o destino com mais voos": "Guararapes 2",
    "quantos voos partiram em fevereiro de 2026": "2",
    "quantos voos chegaram em fevereiro de 2026": "3",
    "qual a distância média dos voos concluídos": "1300",
    "quantos funcionários ativos por cargo": "Piloto 2 | Diretora 1",
    "salário médio dos pilotos": "19500",
    "quem ganha mais de 25 mil": "Marta Luz 30000",
    "qual o maior salário": "30000",
    "funcionário mais antigo": "Marta Luz 2015-02-01",
    "quantos gerentes temos": "2",
    "quantos destinos têm voos cancelados": "1",
    "quantos voos foram feitos por funcionários com salário acima de 20 mil": "1",
    "funcionários sem gerente": "Marta Luz",
    "quem é o gerente do Pedro Viana": "Nilo Prado",
    "quantos funcionários têm salário acima da média": "2",
    "passageiros menores de 18 anos": "Saulo Góis 17",
    "passageiros com pelo menos 2 bilhetes": "Rita Melo 3",
    "média de voos por funcionário": "0.75",
    "valor total dos bilhetes por classe": "Executiva 3000 | Econômica 2100",
    "liste os passageiros do mais velho para o mais novo": "Rita Melo 70 | Tina Rocha 33 | Saulo Góis 17",
    "liste os aeroportos em ordem alfabética": "Confins | Congonhas | Guararapes",
}


@pytest.mark.parametrize(("question", "rows"), OFICINA.items())
def test_abbreviated_names_and_undeclared_keys_give_the_right_rows(oficina, question, rows):
    assert oficina.rows(question) == rows


@pytest.mark.parametrize(("question", "rows"), AVIACAO.items())
def test_quoted_names_and_keys_with_roles_give_the_right_rows(aviacao, question, rows):
    assert aviacao.rows(question) == rows


def test_a_tie_at_the_top_shows_all_who_share_it(oficina):
    assert sorted(oficina.rows("qual o produto mais barato").split(" | ")) == ["Bucha 0.5", "Prego 0.5"]


@pytest.mark.parametrize(
    ("conversation", "rows"),
    [
        (["quantas vendas em 2026", "e em 2025?"], "1"),
        (["quantas vendas em dezembro de 2025", "e em março?"], "0"),
        (["quantas vendas pagas", "e canceladas?"], "1"),
        (["quantas vendas em 2026", "só as pagas", "agora por mês"], "2026-03-01 2 | 2026-05-01 1"),
        (["número de vendas por situação", "agora por ano"], "2025 1 | 2026 5"),
        (["quantas vendas em 2025", "e o valor médio das vendas em 2026?"], "792.1"),
        (["quantas vendas em 2025", "quantos produtos temos?"], "6"),
        (["os 2 produtos mais caros", "e os mais pesados?"], "Torno 40 | Serra Circular 6"),
    ],
)
def test_a_follow_up_changes_only_what_it_names(oficina, conversation, rows):
    *previous, question = conversation
    assert oficina.rows(question, *previous) == rows


def test_the_reading_states_every_condition_in_the_language_of_the_question(oficina):
    assert oficina.read("quantas vendas pagas em março de 2026").paraphrase == (
        "número de vendas com situação igual a “Paga” e com data de venda em março de 2026"
    )
    english = oficina.read("how many produtos have a preço above 1,500?")
    assert (english.language, english.paraphrase) == (
        "en",
        "number of produtos with preço greater than 1,500",
    )


def test_a_breakdown_adds_up_to_the_total_when_some_rows_have_no_parent(open_asker, tmp_path):
    script = tmp_path / "balcao.sql"
    script.write_text(
        """CREATE TABLE clientes (id int PRIMARY KEY, nome text, cidade text);
        CREATE TABLE vendas (id int PRIMARY KEY, cliente_id int REFERENCES clientes, valor numeric);
        INSERT INTO clientes VALUES (1, 'Ana', 'Recife'), (2, 'Bia', 'Natal');
        INSERT INTO vendas VALUES (1, 1, 30), (2, 2, 20), (3, NULL, 50)"""
    )
    shop = open_asker(script)
    assert shop.rows("valor total das vendas por cidade") == "None 50 | Recife 30 | Natal 20"
    assert shop.rows("valor total das vendas por cliente").startswith("None 50 | Ana 30")
    assert shop.rows("qual cidade tem o maior valor total de vendas") == "Recife 30"
    assert shop.rows("valor total das vendas de Recife por cliente") == "Ana 30"


def test_a_part_of_a_key_is_not_counted_in_place_of_the_table_that_it_names(open_asker, tmp_path):
    script = tmp_path / "redes.sql"
    script.write_text(
        """CREATE TABLE clientes (codigo text, loja int, nome text, PRIMARY KEY (codigo, loja));
        CREATE TABLE vendas (cliente text, loja int, valor int,
                             FOREIGN KEY (cliente, loja) REFERENCES clientes);
        INSERT INTO clientes VALUES ('A', 1, 'Alfa Sul'), ('A', 2, 'Alfa Norte'), ('B', 1, 'Beta');
        INSERT INTO vendas VALUES ('A', 1, 300), ('A', 2, 400), ('B', 1, 5)"""
    )
    shop = open_asker(script)
    assert shop.rows("quantos clientes têm vendas com valor acima de 100") == "2"
    assert isinstance(shop.read("quantos clientes com mais de 100 reais"), Declined)
