-- An invented wholesaler, stored the way Protheus stores it: coded names, padded text, dates as YYYYMMDD,
-- money in floats, no foreign keys, and deleted rows that stay. The rows are the same on every run.
SET client_encoding = 'UTF8';

CREATE FUNCTION pg_temp.draw(seed text, choices int) RETURNS int
    LANGUAGE sql IMMUTABLE AS $$ SELECT ('x' || left(md5(seed), 7))::bit(28)::int % choices $$;

CREATE TABLE sa3010 (
    a3_filial char(2), a3_cod char(6), a3_nome char(40), a3_senha char(12),
    d_e_l_e_t_ char(1) NOT NULL, r_e_c_n_o_ serial PRIMARY KEY
);
INSERT INTO sa3010
SELECT '', lpad(n::text, 6, '0'), nome, 'ficticia' || n, ' '
FROM unnest('{IARA BASTOS,OTAVIO LEME,NADIA FURTADO,CELSO VIDAL,RUTE AMARAL}'::text[]) WITH ORDINALITY AS v(nome, n);

CREATE TABLE sa1010 (
    a1_filial char(2), a1_cod char(6), a1_loja char(2), a1_nome char(50), a1_est char(2), a1_mun char(30),
    a1_msblql char(1), a1_dtcad char(8), d_e_l_e_t_ char(1) NOT NULL, r_e_c_n_o_ serial PRIMARY KEY
);
INSERT INTO sa1010
SELECT '', lpad(n::text, 6, '0'), '0' || loja,
       ('{MERCADO,EMPORIO,PADARIA,ARMAZEM,RESTAURANTE}'::text[])[1 + n % 5] || ' '
           || ('{AURORA,JATOBA,MIRANTE,PITANGA,SABIA,TUCANO,VEREDA,XODO}'::text[])[1 + n % 8]
           || CASE loja WHEN 2 THEN ' II' ELSE '' END,
       ('{SP,SP,PR,MG}'::text[])[1 + lugar], ('{SANTOS,SOROCABA,LONDRINA,UBERABA}'::text[])[1 + lugar],
       CASE WHEN n % 13 = 0 THEN '1' ELSE '2' END, to_char(date '2024-01-05' + n * 8, 'YYYYMMDD'), marca
FROM generate_series(1, 40) n, generate_series(1, 1 + (n % 7 = 0)::int) loja,
     unnest(CASE WHEN n % 9 = 0 THEN '{*," "}' ELSE '{" "}' END::text[]) marca,
     pg_temp.draw('lugar' || n || loja, 4) lugar
ORDER BY n, loja, marca = ' ';

CREATE TABLE sb1010 (
    b1_filial char(2), b1_cod char(15), b1_desc char(40), b1_tipo char(2), b1_prv1 float8,
    d_e_l_e_t_ char(1) NOT NULL, r_e_c_n_o_ serial PRIMARY KEY
);
INSERT INTO sb1010
SELECT '', 'PA' || lpad(n::text, 4, '0'), nome, ('{BE,ME,LI}'::text[])[1 + (n - 1) / 4],
       (2500 + pg_temp.draw(nome, 9000)) / 100.0, ' '
FROM unnest('{AGUA MINERAL,SUCO DE UVA,GUARANA,CHA MATE,ARROZ,FEIJAO,CAFE,AZEITE,DETERGENTE,SABAO EM PO,AMACIANTE,
              ESPONJA}'::text[]) WITH ORDINALITY AS p(nome, n);

CREATE TABLE sf2010 (
    f2_filial char(2), f2_doc char(9), f2_serie char(3), f2_cliente char(6), f2_loja char(2), f2_emissao char(8),
    f2_vend1 char(6), f2_frete float8, d_e_l_e_t_ char(1) NOT NULL, r_e_c_n_o_ serial PRIMARY KEY
);
INSERT INTO sf2010
SELECT '0' || 1 + n % 2, lpad((1 + n / 2)::text, 9, '0'), '1', lpad(cliente::text, 6, '0'),
       CASE WHEN cliente % 7 = 0 AND n % 3 = 0 THEN '02' ELSE '01' END,
       to_char(date '2025-01-01' + n * 730 / 900, 'YYYYMMDD'), '00000' || 1 + pg_temp.draw('vendedor' || n, 5),
       pg_temp.draw('frete' || n, 15000) / 100.0, CASE WHEN n % 19 = 0 THEN '*' ELSE ' ' END
FROM generate_series(0, 899) n, LATERAL (SELECT 1 + pg_temp.draw('cliente' || n, 38)) AS c(cliente)
ORDER BY n;

CREATE TABLE sd2010 (
    d2_filial char(2), d2_doc char(9), d2_serie char(3), d2_item char(2), d2_cliente char(6), d2_loja char(2),
    d2_cod char(15), d2_quant float8, d2_total float8, d2_custo1 float8, d2_cf char(5), d2_emissao char(8),
    d_e_l_e_t_ char(1) NOT NULL, r_e_c_n_o_ serial PRIMARY KEY
);
INSERT INTO sd2010
SELECT f2_filial, f2_doc, f2_serie, '0' || item, f2_cliente, f2_loja, b1_cod, quantidade,
       round(quantidade * b1_prv1::numeric, 2), round(quantidade * b1_prv1::numeric * (60 + b.r_e_c_n_o_) / 100, 2),
       CASE WHEN f.r_e_c_n_o_ % 17 = 0 THEN '5910' ELSE '5102' END, f2_emissao, f.d_e_l_e_t_
FROM sf2010 f, generate_series(1, 1 + f.r_e_c_n_o_ % 3) item, sb1010 b,
     LATERAL (SELECT 2 + pg_temp.draw('quantidade' || f.r_e_c_n_o_ || item, 40)) AS q(quantidade)
WHERE b.r_e_c_n_o_ = 1 + pg_temp.draw('produto' || f.r_e_c_n_o_ || item, 12)
ORDER BY f.r_e_c_n_o_, item;

CREATE TABLE sx3010 (x3_arquivo char(3), x3_campo char(10), x3_titulo char(12), x3_cbox char(60));
INSERT INTO sx3010 VALUES
    ('SA1', 'A1_NOME', 'Nome', ''), ('SA1', 'A1_EST', 'UF', ''), ('SA1', 'A1_MUN', 'Cidade', ''),
    ('SA1', 'A1_MSBLQL', 'Situação', '1=Bloqueado;2=Ativo'),
    ('SB1', 'B1_TIPO', 'Linha', 'BE=Bebidas;ME=Mercearia;LI=Limpeza'),
    ('SD2', 'D2_QUANT', 'Quantidade', ''), ('SD2', 'D2_CF', 'Operação', '5102=Venda;5910=Bonificação');

ANALYZE;
