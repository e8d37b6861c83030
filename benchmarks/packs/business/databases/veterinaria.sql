-- An invented veterinary clinic and shop, with plain Portuguese names and no notes.
SELECT setseed(0.52);
CREATE FUNCTION pg_temp.n(top int) RETURNS int LANGUAGE sql AS 'SELECT 1 + floor(power(random(), 1.3) * top)::int';
CREATE FUNCTION pg_temp.pick(items text) RETURNS text LANGUAGE sql
  AS $$SELECT (string_to_array(items, ','))[pg_temp.n(cardinality(string_to_array(items, ',')))]$$;

CREATE TABLE clientes (id int PRIMARY KEY, nome text NOT NULL, telefone text, email text, bairro text, cadastrado_em date NOT NULL);
INSERT INTO clientes
SELECT g, (string_to_array('Alice,Breno,Cecília,Davi,Elisa,Fábio,Gilda,Heitor,Iara,Jonas,Lívia', ','))[1 + g % 11] || ' '
    || (string_to_array('Amorim,Barreto,Coutinho,Drummond,Esteves,Falcão,Guedes,Holanda,Lacerda,Macedo,Novaes,Paiva,Rangel', ','))[1 + g % 13],
  '9100-' || (1000 + g), CASE WHEN g % 6 > 0 THEN 'c' || g || '@example.com' END, pg_temp.pick('Centro,Aldeota,Meireles,Benfica,Messejana'), date '2024-06-01' + g * 6
FROM generate_series(1, 140) g;

CREATE TABLE animais (id int PRIMARY KEY, cliente_id int NOT NULL REFERENCES clientes, nome text NOT NULL, especie text NOT NULL, raca text,
  peso_kg numeric(5, 2), data_nascimento date, castrado boolean NOT NULL);
INSERT INTO animais
SELECT g, pg_temp.n(130), pg_temp.pick('Thor,Mel,Pipoca,Frida,Bolota,Nina,Zeca,Tobias,Amora,Paçoca'), e,
  CASE e WHEN 'Cão' THEN pg_temp.pick('Vira-lata,Poodle,Labrador,Beagle') WHEN 'Gato' THEN pg_temp.pick('Siamês,Persa') END,
  round((1 + g * 0.17)::numeric, 2), date '2012-01-01' + g * 21, g % 3 = 0
FROM (SELECT g, pg_temp.pick('Cão,Cão,Gato,Gato,Coelho') e FROM generate_series(1, 210) g) x;

CREATE TABLE veterinarios (id int PRIMARY KEY, nome text NOT NULL, especialidade text, salario numeric(10, 2), data_admissao date, ativo boolean NOT NULL);
INSERT INTO veterinarios VALUES (1, 'Renata Vilela', 'Clínica geral', 7800, '2019-03-01', true), (2, 'Otávio Sarmento', 'Cirurgia', 11200, '2021-08-15', true),
  (3, 'Priscila Toledo', 'Dermatologia', 9100, '2025-02-03', true), (4, 'Caetano Brito', 'Clínica geral', 7200, '2022-05-09', false);

CREATE TABLE atendimentos (id int PRIMARY KEY, animal_id int NOT NULL REFERENCES animais, veterinario_id int NOT NULL REFERENCES veterinarios,
  data_hora timestamp NOT NULL, tipo text NOT NULL, status text NOT NULL, valor numeric(10, 2) NOT NULL);
INSERT INTO atendimentos
SELECT g, pg_temp.n(195), pg_temp.n(4), timestamp '2025-01-02 09:00' + g * interval '13 hours', pg_temp.pick('Consulta,Vacina,Retorno,Exame,Castração'),
  pg_temp.pick('concluído,concluído,concluído,concluído,cancelado,faltou'), 60 + pg_temp.n(4000) * 0.11
FROM generate_series(1, 1340) g;

CREATE TABLE produtos (id int PRIMARY KEY, nome text NOT NULL, categoria text NOT NULL, preco numeric(10, 2) NOT NULL, qtd_estoque int NOT NULL);
INSERT INTO produtos
SELECT g, (string_to_array('Ração,Coleira,Xampu,Vermífugo', ','))[1 + g % 4] || ' ' || (string_to_array('Sol,Lua,Brisa,Mata,Rio,Duna,Serra', ','))[1 + g % 7],
  (string_to_array('Alimentação,Acessórios,Higiene,Farmácia', ','))[1 + g % 4], 12.5 + g * 6.4, (g * 17) % 56
FROM generate_series(1, 28) g;
UPDATE produtos SET qtd_estoque = 0 WHERE id IN (5, 14);

CREATE TABLE vendas (id int PRIMARY KEY, cliente_id int NOT NULL REFERENCES clientes, data_venda date NOT NULL, forma_pagamento text NOT NULL, valor_total numeric(10, 2));
INSERT INTO vendas SELECT g, pg_temp.n(120), date '2025-01-02' + g * 728 / 900, pg_temp.pick('pix,crédito,débito,dinheiro'), 0 FROM generate_series(1, 900) g;
CREATE TABLE itens_venda (id serial PRIMARY KEY, venda_id int NOT NULL REFERENCES vendas, produto_id int NOT NULL REFERENCES produtos, quantidade int NOT NULL, preco_unitario numeric(10, 2) NOT NULL);
INSERT INTO itens_venda (venda_id, produto_id, quantidade, preco_unitario)
SELECT v, p, q, preco FROM (SELECT id v, pg_temp.n(26) p, pg_temp.n(5) q FROM vendas, generate_series(1, 1 + id % 3)) x JOIN produtos ON id = p;
UPDATE vendas SET valor_total = (SELECT sum(quantidade * preco_unitario) FROM itens_venda WHERE venda_id = vendas.id);
ANALYZE;
