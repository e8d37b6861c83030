-- A tool shop, named as older Brazilian systems are: prefixes, abbreviations, S/N flags and no declared foreign keys.
CREATE TABLE tb_cliente (
    cd_cliente integer PRIMARY KEY, nm_cliente text NOT NULL, nm_cidade text, sg_uf char(2) NOT NULL, tp_sexo char(1),
    dt_nasc date, ds_email text, fl_ativo char(1) NOT NULL, dt_cadastro date NOT NULL, dt_exclusao date
);
INSERT INTO tb_cliente VALUES
    (1, 'Ana Lima', 'São Paulo', 'SP', 'F', '1950-03-01', 'ana@example.com', 'S', '2024-01-10', NULL),
    (2, 'Ana Lima', 'SAO PAULO', 'SP', 'F', '1990-07-15', NULL, 'S', '2025-02-01', NULL),
    (3, 'Bruno Sá', 'Niterói', 'RJ', 'M', '1985-11-30', '', 'N', '2025-06-20', NULL),
    (4, 'Caio D''Ávila', NULL, 'SE', 'M', NULL, 'caio@example.com', 'S', '2026-01-05', NULL),
    (5, 'Dora Reis', 'Belo Horizonte', 'MG', 'F', '2001-01-20', 'dora@example.com', 'S', '2026-02-11', NULL),
    (6, 'Egon Paz', 'São Paulo', 'SP', 'M', '1970-05-05', NULL, 'N', '2023-01-01', '2025-01-01');

CREATE TABLE tb_produto (
    cd_produto integer PRIMARY KEY, ds_produto text NOT NULL, ds_categoria text NOT NULL, vl_preco numeric(10, 2),
    qt_estoque integer NOT NULL, peso_kg numeric
);
INSERT INTO tb_produto VALUES
    (1, 'Martelo de Aço', 'Ferramentas', 50, 10, 0.8), (2, 'Furadeira 500W', 'Elétricos', 1500.50, 0, 2.5),
    (3, 'Serra Circular', 'Elétricos', 2300, 4, 6), (4, 'Prego', 'Fixação', 0.5, 900, 0.01),
    (5, 'Torno', 'Ferramentas', NULL, 1, 40), (6, 'Bucha', 'Fixação', 0.5, 300, 0.01);

CREATE TABLE tb_venda (
    cd_venda integer PRIMARY KEY, cd_cliente integer NOT NULL, dt_venda timestamp NOT NULL, dt_entrega date,
    ds_situacao text NOT NULL, vl_total numeric(10, 2) NOT NULL
);
INSERT INTO tb_venda VALUES
    (1, 1, '2025-12-31 23:30', '2026-01-04', 'Paga', 100), (2, 1, '2026-03-01 00:00', '2026-03-05', 'Paga', 1550.50),
    (3, 2, '2026-03-31 18:00', '2026-04-03', 'Paga', 2300), (4, 3, '2026-04-03 09:00', NULL, 'Cancelada', 50),
    (5, 1, '2026-05-10 10:00', NULL, 'Em aberto', 55), (6, 2, '2026-05-10 15:00', NULL, 'Paga', 5);

CREATE TABLE tb_item_venda (
    cd_venda integer NOT NULL, cd_produto integer NOT NULL, qtd integer NOT NULL, vl_unitario numeric(10, 2) NOT NULL,
    PRIMARY KEY (cd_venda, cd_produto)
);
INSERT INTO tb_item_venda VALUES
    (1, 1, 2, 50), (2, 1, 1, 50), (2, 2, 1, 1500.50), (3, 3, 1, 2300), (4, 4, 100, 0.5), (5, 1, 1, 50), (5, 4, 10, 0.5),
    (6, 6, 10, 0.5);
ANALYZE;
