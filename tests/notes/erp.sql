-- Deleted rows hold dates that do not parse, and two live customers share a code and store.
CREATE TABLE sa1 (
    recno int PRIMARY KEY, a_cod char(3), a_loja char(1), a_nome char(12), a_uf char(2), a_sit char(1),
    a_cad char(8), a_renda int, a_ficha json, del char(1) NOT NULL
);
INSERT INTO sa1 VALUES
    (1, '001', '1', 'Ana', 'SP', '1', '20250110', 10, '{"a": 1}', ' '),
    (2, '001', '2', 'Ana', 'RJ', '2', '        ', 20, NULL, ' '),
    (3, '002', '1', 'Bia', 'SP', '9', '20260201', 30, '[]', ' '),
    (4, '002', '1', 'Bia antiga', 'SP', '1', 'invalida', 40, NULL, '*'),
    (5, '003', '1', 'Caio', NULL, NULL, NULL, 50, NULL, ' '),
    (6, '004', '1', 'Duda', 'MG', '2', '20251231', 60, NULL, ' '),
    (7, '004', '1', 'Duda', 'MG', '2', '20260101', 70, NULL, ' ');

CREATE TABLE sd2 (
    d_cli char(3), d_loja char(1), d_fil char(2), d_prod int, d_total float8, d_custo float8, d_cf text,
    d_tipo char(1), d_dia char(8), del char(1) NOT NULL
);
INSERT INTO sd2
SELECT lpad((n % 5 + 1)::text, 3, '0'), CASE WHEN n % 7 = 0 THEN '2' ELSE '1' END, '0' || n % 2 + 1, n % 4 + 1,
       n % 9 * 10, n % 4 * 5, CASE WHEN n % 3 = 0 THEN 'bonus' ELSE 'venda' END,
       CASE WHEN n % 8 = 0 THEN 'C' ELSE 'N' END,
       CASE WHEN n % 8 = 0 OR n % 11 = 0 THEN '99999999' ELSE to_char(date '2025-12-20' + n, 'YYYYMMDD') END,
       CASE WHEN n % 11 = 0 THEN '*' ELSE ' ' END
FROM generate_series(1, 60) AS n;
INSERT INTO sd2 SELECT * FROM sd2 WHERE d_dia = '20260102';

CREATE TABLE sd1 (id int PRIMARY KEY, v_cli char(3), v_loja char(1), v_fil char(2), v_total int, v_dia int);
INSERT INTO sd1 VALUES
    (1, '001', '1', '01', 5, 20260105), (2, '001', '1', '02', 5, 20260105), (3, '002', '1', '01', 7, 20260310),
    (4, '004', '1', '02', 1, 0);

CREATE TABLE produtos (id int PRIMARY KEY, nome text, password_hash text, token_type text);
INSERT INTO produtos VALUES (1, 'Café', 'x', 'a'), (2, 'Chá', 'y', 'a'), (3, 'Mate', 'z', 'b'), (9, 'Sal', '', 'b');

CREATE TABLE eventos (dia date, valor int, del char(1)) PARTITION BY RANGE (dia);
CREATE TABLE eventos_2025 PARTITION OF eventos FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE eventos_2026 PARTITION OF eventos DEFAULT;
INSERT INTO eventos VALUES ('2025-06-01', 1, ' '), ('2026-06-01', 2, ' '), ('2026-06-02', 4, '*');

-- The same definitions as schema_erp.yaml, in real views.
CREATE SCHEMA judge;
CREATE VIEW judge.sa1 AS
    SELECT recno, a_cod, a_loja, a_nome, a_uf, a_sit, a_cad, a_ficha, del FROM sa1 WHERE del = ' ' OFFSET 0;
CREATE VIEW judge.clientes AS
    SELECT recno, a_cod AS codigo, a_loja AS loja, trim(a_nome) AS nome, a_uf AS uf,
           CASE a_sit WHEN '1' THEN 'Bloqueado' WHEN '2' THEN 'Ativo' ELSE a_sit::text END AS situacao,
           to_date(nullif(trim(a_cad), ''), 'YYYYMMDD') AS cadastro, a_ficha, del
    FROM judge.sa1;
CREATE VIEW judge.itens AS
    SELECT d_cli AS cliente, d_loja AS loja,
           CASE d_fil WHEN '01' THEN 'Matriz' WHEN '02' THEN 'Sul' END AS filial, d_prod AS produto,
           round(d_total::numeric, 2) AS total, d_custo, d_cf, d_tipo, to_date(d_dia, 'YYYYMMDD') AS dia, del,
           (d_total - d_custo)::numeric AS lucro
    FROM (SELECT * FROM sd2 WHERE del = ' ' AND d_tipo <> 'C' OFFSET 0) AS live;
CREATE VIEW judge.sd2 AS SELECT * FROM sd2 WHERE del = ' ' AND d_tipo <> 'C';
CREATE VIEW judge.devolvidos AS
    SELECT id, v_cli AS cliente, v_loja AS loja,
           CASE v_fil WHEN '01' THEN 'Matriz' WHEN '02' THEN 'Sul' END AS filial, v_total,
           to_date(nullif(v_dia, 0)::text, 'YYYYMMDD') AS entrada
    FROM sd1;
CREATE VIEW judge.produtos AS SELECT id, nome, token_type FROM produtos;
CREATE VIEW judge.eventos AS SELECT * FROM eventos WHERE del = ' ';
