-- An invented online shop, with orders in 2025 and 2026. Load it into an empty database on
-- PostgreSQL 13 or later:  psql -d ecommerce -f ecommerce.sql

SET client_encoding = 'UTF8';
BEGIN;

CREATE TABLE clientes (
    id integer PRIMARY KEY,
    nome text NOT NULL,
    email text NOT NULL UNIQUE,
    cidade text NOT NULL
);
COMMENT ON TABLE clientes IS 'Pessoas cadastradas na loja';
COMMENT ON COLUMN clientes.cidade IS 'Cidade onde mora';

CREATE TABLE produtos (
    id integer PRIMARY KEY,
    nome text NOT NULL UNIQUE,
    categoria text NOT NULL,
    preco numeric(10, 2) NOT NULL
);
COMMENT ON TABLE produtos IS 'Catálogo da loja';
COMMENT ON COLUMN produtos.preco IS 'Preço unitário, em reais';

CREATE TABLE pedidos (
    id integer PRIMARY KEY,
    cliente_id integer NOT NULL REFERENCES clientes,
    produto_id integer NOT NULL REFERENCES produtos,
    quantidade integer NOT NULL CHECK (quantidade > 0),
    valor_total numeric(12, 2) NOT NULL,
    data_pedido date NOT NULL
);
COMMENT ON TABLE pedidos IS 'Um pedido por linha, de um só produto';
COMMENT ON COLUMN pedidos.quantidade IS 'Unidades compradas';
COMMENT ON COLUMN pedidos.valor_total IS 'Quantidade vezes preço, em reais';

CREATE TABLE pagamentos (
    id integer PRIMARY KEY,
    pedido_id integer NOT NULL UNIQUE REFERENCES pedidos,
    forma_pagamento text NOT NULL,
    parcelas integer NOT NULL
);
COMMENT ON TABLE pagamentos IS 'Como cada pedido foi pago';
COMMENT ON COLUMN pagamentos.parcelas IS '1 é à vista';

CREATE TABLE entregas (
    id integer PRIMARY KEY,
    pedido_id integer NOT NULL UNIQUE REFERENCES pedidos,
    transportadora text NOT NULL,
    frete numeric(8, 2) NOT NULL,
    prazo_dias integer NOT NULL
);
COMMENT ON TABLE entregas IS 'O envio de cada pedido';
COMMENT ON COLUMN entregas.frete IS 'Em reais; zero é grátis';
COMMENT ON COLUMN entregas.prazo_dias IS 'Dias até chegar';

CREATE TABLE avaliacoes (
    id integer PRIMARY KEY,
    pedido_id integer NOT NULL UNIQUE REFERENCES pedidos,
    nota integer NOT NULL CHECK (nota BETWEEN 1 AND 5),
    comentario text
);
COMMENT ON TABLE avaliacoes IS 'Opinião deixada depois de um pedido';
COMMENT ON COLUMN avaliacoes.nota IS 'De 1 (pior) a 5 (melhor)';

-- A number from 0 up to 1 that is the same on every server, which a seeded random() is not.
CREATE FUNCTION pg_temp.draw(purpose text, n bigint) RETURNS float8 LANGUAGE sql AS $$
    SELECT ('x' || left(encode(sha256((purpose || n::text)::bytea), 'hex'), 8))::bit(32)::bigint / 2 ^ 32
$$;

-- One of the comma-separated options. A chance raised to a power favours the first ones.
CREATE FUNCTION pg_temp.pick(chance float8, options text) RETURNS text LANGUAGE sql AS $$
    SELECT trim(list[1 + floor(chance * cardinality(list))::int], E' \n')
    FROM string_to_array(options, ',') AS list
$$;

-- 41 first names and 37 surnames: with coprime counts, no full name repeats.
INSERT INTO clientes
SELECT id, nome,
       lower(translate(nome, ' áâãçéêíóôú', '.aaaceeioou')) || '@example.com',
       pg_temp.pick(pg_temp.draw('cidade', id) ^ 2.2,
           'São Paulo, Rio de Janeiro, Belo Horizonte, Curitiba, Brasília, Porto Alegre, Salvador, Recife,
            Fortaleza, Campinas, Goiânia, Florianópolis, Manaus, Belém')
FROM generate_series(1, 320) AS id, concat_ws(' ',
    pg_temp.pick((id * 17 % 41 + 0.5) / 41,
        'Ana, Bruno, Camila, Diego, Eduarda, Felipe, Gabriela, Henrique, Isabela, João, Karina, Lucas,
         Mariana, Nicolas, Olívia, Pedro, Rafaela, Samuel, Tatiane, Vinícius, Yasmin, André, Beatriz, Caio,
         Débora, Fábio, Giovana, Heitor, Júlia, Leandro, Letícia, Marcelo, Natália, Otávio, Patrícia, Renato,
         Sofia, Thiago, Vanessa, Wagner, Larissa'),
    pg_temp.pick((id * 11 % 37 + 0.5) / 37,
        'Silva, Santos, Oliveira, Souza, Rodrigues, Ferreira, Alves, Pereira, Lima, Gomes, Ribeiro,
         Carvalho, Almeida, Lopes, Soares, Fernandes, Vieira, Barbosa, Rocha, Nascimento, Andrade, Moreira,
         Nunes, Marques, Machado, Mendes, Freitas, Cardoso, Ramos, Gonçalves, Santana, Teixeira, Araújo,
         Conceição, Tanaka, Schmidt, Cavalcanti')) AS nome;

-- From the most popular to the least; the last three never sell.
CREATE TEMP TABLE catalogue ON COMMIT DROP AS
SELECT row_number() OVER (ORDER BY categoria COLLATE "C", preco) AS id, *
FROM (VALUES
    (1, 'Fone de Ouvido Bluetooth', 'Eletrônicos', 189.90), (2, 'Camiseta Básica', 'Moda', 49.90),
    (3, 'Café Especial', 'Alimentos', 42.50), (4, 'Mouse Óptico', 'Informática', 79.90),
    (5, 'Protetor Solar', 'Beleza', 64.90), (6, 'Garrafa Térmica', 'Casa', 89.00),
    (7, 'Tênis de Corrida', 'Esportes', 349.90), (8, 'Carregador Portátil', 'Eletrônicos', 129.90),
    (9, 'Fritadeira Elétrica', 'Casa', 399.00), (10, 'Smartphone', 'Eletrônicos', 1899.00),
    (11, 'Teclado Mecânico', 'Informática', 289.90), (12, 'Calça Jeans', 'Moda', 159.90),
    (13, 'Dom Casmurro', 'Livros', 34.90), (14, 'Hidratante Corporal', 'Beleza', 38.90),
    (15, 'Chocolate Amargo', 'Alimentos', 18.90), (16, 'Caixa de Som', 'Eletrônicos', 259.00),
    (17, 'Mochila Executiva', 'Moda', 219.90), (18, 'Tapete de Yoga', 'Esportes', 99.90),
    (19, 'Notebook', 'Informática', 3799.00), (20, 'Jogo de Panelas', 'Casa', 329.00),
    (21, 'Perfume Floral', 'Beleza', 239.00), (22, 'Vidas Secas', 'Livros', 44.90),
    (23, 'Azeite Extravirgem', 'Alimentos', 54.90), (24, 'Monitor', 'Informática', 949.00),
    (25, 'Bola de Futebol', 'Esportes', 119.00), (26, 'Liquidificador', 'Casa', 179.90),
    (27, 'Relógio Inteligente', 'Eletrônicos', 699.00), (28, 'Vestido de Linho', 'Moda', 199.00),
    (29, 'Secador de Cabelo', 'Casa', 169.90), (30, 'Grande Sertão: Veredas', 'Livros', 84.90),
    (31, 'Webcam', 'Informática', 229.90), (32, 'Cafeteira', 'Casa', 279.00),
    (33, 'Castanha de Caju', 'Alimentos', 36.50), (34, 'Smart TV', 'Eletrônicos', 2499.00),
    (35, 'Luminária de Mesa', 'Casa', 109.90), (36, 'Tablet', 'Informática', 1299.00),
    (37, 'Bicicleta', 'Esportes', 1649.00), (38, 'Vitrola Retrô', 'Eletrônicos', 589.00),
    (39, 'Jaqueta de Couro', 'Moda', 749.00), (40, 'Projetor Portátil', 'Eletrônicos', 1149.00)
) AS item(popularity, nome, categoria, preco);

INSERT INTO produtos SELECT id, nome, categoria, preco FROM catalogue ORDER BY id;

-- Sales grow, dip at weekends, and peak with Mother's Day, Black Friday and Christmas.
INSERT INTO pedidos
WITH sale AS (
    SELECT row_number() OVER (ORDER BY n, turn) AS id, day
    FROM generate_series(0, 729) AS n,
         LATERAL (SELECT date '2025-01-01' + n AS day) AS calendar,
         generate_series(1, floor(
             (3.1 + n / 420.0)
             * (ARRAY[0.8, 0.75, 0.95, 0.9, 1.2, 1, 0.9, 1.05, 0.95, 1, 1.7, 1.45])[extract(month FROM day)]
             * CASE WHEN extract(isodow FROM day) > 5 THEN 0.75 ELSE 1.05 END
             * (0.7 + 0.6 * pg_temp.draw('movimento', n)) + 0.5)::int) AS turn
)
SELECT sale.id, 1 + floor(296 * pg_temp.draw('cliente', sale.id) ^ 1.6)::int * 97 % 320, catalogue.id,
       quantidade, quantidade * preco, day
FROM sale
JOIN catalogue ON popularity = 1 + floor(37 * pg_temp.draw('produto', sale.id) ^ 1.7)
CROSS JOIN LATERAL (
    SELECT CASE WHEN sale.id % 197 = 0 THEN 5 + sale.id / 197  -- now and then a company buys in bulk
                ELSE 1 + floor(pg_temp.draw('quantidade', sale.id) ^ 3
                               * CASE WHEN preco < 100 THEN 5 WHEN preco < 500 THEN 3 ELSE 1 END)::int
           END AS quantidade
) AS basket
ORDER BY sale.id;

INSERT INTO pagamentos
SELECT id, id, forma,
       CASE WHEN forma = 'Cartão de crédito'
            THEN 1 + floor(pg_temp.draw('parcelas', id) * least(12, valor_total / 60))::int ELSE 1 END
FROM pedidos,
     pg_temp.pick(pg_temp.draw('forma', id) ^ 1.8, 'Pix, Cartão de crédito, Boleto, Cartão de débito') AS forma;

INSERT INTO entregas
SELECT pedidos.id, pedidos.id,
       pg_temp.pick(pg_temp.draw('envio', pedidos.id) ^ 1.6, 'Rota Azul, Ligeirinho Log, Tucano Cargas'),
       CASE WHEN valor_total >= 300 THEN 0 ELSE 6.90 + 3 * distance + quantidade END,
       distance + floor(5 * pg_temp.draw('prazo', pedidos.id) ^ 2)::int
FROM pedidos
JOIN clientes ON clientes.id = cliente_id
CROSS JOIN LATERAL (
    SELECT CASE WHEN cidade IN ('São Paulo', 'Campinas') THEN 1
                WHEN cidade IN ('Salvador', 'Recife', 'Fortaleza') THEN 5
                WHEN cidade IN ('Manaus', 'Belém') THEN 8 ELSE 3 END AS distance
) AS route
ORDER BY pedidos.id;

-- A slow delivery lowers the rating.
INSERT INTO avaliacoes
SELECT row_number() OVER (ORDER BY pedido_id), pedido_id, nota,
       CASE WHEN pg_temp.draw('comenta', pedido_id) < 0.6 THEN (ARRAY[
           'Não recomendo.', 'Demorou e veio amassado.', 'Cumpre o que promete.',
           'Gostei, voltaria a comprar.', 'Excelente, superou o esperado!'])[nota] END
FROM entregas, greatest(1, 5 - floor(pg_temp.draw('nota', id) ^ 3 * (3.5 + prazo_dias / 4.0))::int) AS nota
WHERE pg_temp.draw('avalia', id) < 0.3;

CREATE INDEX ON pedidos (cliente_id);
CREATE INDEX ON pedidos (produto_id);
DROP FUNCTION pg_temp.draw, pg_temp.pick;
COMMIT;

ANALYZE clientes, produtos, pedidos, pagamentos, entregas, avaliacoes;
