-- Coded names, dates as text and deletion flags: unreadable without schema_atacado.yaml.
CREATE TABLE t01 (cod char(3), nom text, dt char(8), del char(1), recno int PRIMARY KEY);
CREATE TABLE t02 (cod char(3), nom text, del char(1), recno int PRIMARY KEY);
CREATE TABLE t03 (cod char(3), nom text, del char(1), recno int PRIMARY KEY);
CREATE TABLE t04 (cli char(3), ven char(3), pro char(3), dt char(8), op char(1), qt int, vl numeric, del char(1), recno int PRIMARY KEY);
CREATE TABLE t05 (cli char(3), dt char(8), vl numeric, del char(1), recno int PRIMARY KEY);

INSERT INTO t01 VALUES ('001', 'BAR BOA HORA LTDA', '20240105', ' ', 1), ('002', 'MERCADO SOL', '20260210', ' ', 2),
  ('003', 'HOTEL LUA', '20250301', ' ', 3), ('003', 'HOTEL LUA', '20250301', '*', 4);
INSERT INTO t02 VALUES ('001', 'IVO REIS', ' ', 1), ('002', 'LIA MOTA', ' ', 2);
INSERT INTO t03 VALUES ('001', 'SUCO DE UVA', ' ', 1), ('002', 'SUCO DE CAJU', ' ', 2), ('003', 'ARROZ', ' ', 3);
INSERT INTO t04 VALUES ('001', '001', '001', '20251220', 'V', 10, 100, ' ', 1), ('001', '002', '002', '20260110', 'V', 5, 60, ' ', 2),
  ('002', '001', '003', '20260315', 'V', 2, 300, ' ', 3), ('003', '002', '001', '20260316', 'B', 50, 500, ' ', 4),
  ('002', '001', '003', '20260317', 'V', 9, 999, '*', 5);
INSERT INTO t05 VALUES ('002', '20260401', 30, ' ', 1);
