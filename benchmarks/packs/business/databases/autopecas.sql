-- An invented ERP of a car-parts dealer: coded names, dates as integers, inactive rows. Read it with ../notes.
SELECT setseed(0.31);
CREATE FUNCTION pg_temp.n(top int) RETURNS int LANGUAGE sql AS 'SELECT 1 + floor(power(random(), 1.4) * top)::int';
CREATE FUNCTION pg_temp.pick(items text) RETURNS text LANGUAGE sql
  AS $$SELECT (string_to_array(items, ','))[pg_temp.n(cardinality(string_to_array(items, ',')))]$$;
CREATE FUNCTION pg_temp.ymd(day date) RETURNS int LANGUAGE sql AS $$SELECT to_char(day, 'YYYYMMDD')::int$$;

CREATE TABLE tgpar (codpar int, nompar text, cidpar text, ufpar char(2), segpar char(1), blqpar char(1), dtcpar int, limpar numeric(12, 2), excl char(1));
INSERT INTO tgpar
SELECT g, (string_to_array('OFICINA,AUTO CENTER,MECANICA,GARAGEM,RETIFICA,POSTO', ','))[1 + g % 6] || ' '
    || (string_to_array('DOIS IRMAOS,BANDEIRANTE,SERRANA,DO PORTO,AVENIDA,PLANALTO,ESTRELA,CENTRAL,NORTE SUL,TRES RIOS,PIONEIRA,UNIAO,VITORIA', ','))[1 + g % 13] || ' LTDA',
  split_part(c, '/', 1), split_part(c, '/', 2), pg_temp.pick('O,O,R,F'), pg_temp.pick('N,N,N,N,S'),
  pg_temp.ymd(date '2024-01-01' + (g * 37) % 1000), 1000 * pg_temp.n(60), CASE WHEN g % 19 = 0 THEN 'S' ELSE 'N' END
FROM (SELECT g, pg_temp.pick('GOIANIA/GO,ANAPOLIS/GO,BRASILIA/DF,UBERLANDIA/MG,PALMAS/TO,UBERABA/MG') c FROM generate_series(1, 76) g) x;

CREATE TABLE tgrep (codrep int, nomrep text, excl char(1));
INSERT INTO tgrep VALUES (1, 'MARCOS TAVARES', 'N'), (2, 'JULIANA PRATES', 'N'), (3, 'EDSON QUEIROZ', 'N'), (4, 'SONIA BASTOS', 'N'), (5, 'RAFAEL NUNES', 'N'), (5, 'RAFAEL NUNES', 'S');

CREATE TABLE tglin (codlin int, deslin text, excl char(1));
INSERT INTO tglin VALUES (1, 'FREIOS', 'N'), (2, 'SUSPENSAO', 'N'), (3, 'FILTROS', 'N'), (4, 'ELETRICA', 'N'), (5, 'LUBRIFICANTES', 'N');

CREATE TABLE tgpro (codpro int, despro text, codlin int, marpro text, prcpro numeric(10, 2), estpro int, excl char(1));
INSERT INTO tgpro
SELECT g, (string_to_array('PASTILHA,AMORTECEDOR,ELEMENTO,BOBINA,OLEO', ','))[1 + g % 5] || ' ' || chr(65 + g % 7) || (100 + g), 1 + g % 5,
  pg_temp.pick('TORQUEX,VELOMAR,BRASFIL,NORDAL'), 20 + g * 7.35, CASE WHEN g % 9 = 0 THEN 0 ELSE pg_temp.n(300) END, 'N'
FROM generate_series(1, 45) g;

CREATE TABLE tgcab (nunota int, codemp int, codpar int, codrep int, dtneg int, codtop int, stanot char(1), forpag char(1), vlrfre numeric(10, 2), excl char(1));
INSERT INTO tgcab
SELECT g, pg_temp.n(3), CASE WHEN p % 19 = 0 THEN 1 ELSE p END, pg_temp.n(5), pg_temp.ymd(date '2025-01-01' + (g * 730 / 1501)),
  pg_temp.pick('1100,1100,1100,1100,1100,1100,1100,1100,1900')::int, CASE WHEN g % 23 = 0 THEN 'C' ELSE 'L' END, pg_temp.pick('B,P,C'), pg_temp.n(90),
  CASE WHEN g % 41 = 0 THEN 'S' ELSE 'N' END
FROM (SELECT g, pg_temp.n(68) p FROM generate_series(1, 1500) g) x;

CREATE TABLE tgite (nunota int, seq int, codpro int, codemp int, dtneg int, codtop int, stanot char(1), qtdneg int, vlrtot numeric(12, 2), vlrcus numeric(12, 2), excl char(1));
INSERT INTO tgite
SELECT nunota, seq, p, codemp, dtneg, codtop, stanot, q, q * prcpro, round(q * prcpro * (0.55 + p % 7 * 0.03), 2), x.excl
FROM (SELECT c.*, seq, pg_temp.n(42) p, pg_temp.n(12) q FROM tgcab c, generate_series(1, 1 + nunota % 3) seq) x JOIN tgpro ON codpro = p;

CREATE TABLE tgfin (nufin int, codpar int, codemp int, dtvenc int, dtbaix int, vlrdes numeric(12, 2), stafin char(1), excl char(1));
INSERT INTO tgfin
SELECT nunota, codpar, c.codemp, pg_temp.ymd(to_date(c.dtneg::text, 'YYYYMMDD') + 30),
  CASE WHEN nunota % 11 > 0 AND c.dtneg < 20261120 THEN pg_temp.ymd(to_date(c.dtneg::text, 'YYYYMMDD') + 25 + nunota % 12) ELSE 0 END,
  sum(vlrtot), CASE WHEN nunota % 11 > 0 AND c.dtneg < 20261120 THEN 'Q' ELSE 'A' END, c.excl
FROM tgcab c JOIN tgite USING (nunota) WHERE c.codtop = 1100 AND c.stanot = 'L' GROUP BY nunota, codpar, c.codemp, c.dtneg, c.excl;
ANALYZE;
