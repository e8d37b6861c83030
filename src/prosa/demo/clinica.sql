-- An invented medical clinic, with appointments in 2025 and 2026. Load it into an empty database on
-- PostgreSQL 13 or later:  psql -d clinica -f clinica.sql

SET client_encoding = 'UTF8';
BEGIN;

CREATE TABLE pacientes (
    id integer PRIMARY KEY,
    nome text NOT NULL,
    nascimento date NOT NULL,
    cidade text NOT NULL
);
COMMENT ON TABLE pacientes IS 'Pessoas cadastradas na clínica';
COMMENT ON COLUMN pacientes.nascimento IS 'Data de nascimento';
COMMENT ON COLUMN pacientes.cidade IS 'Cidade onde mora';

CREATE TABLE medicos (
    id integer PRIMARY KEY,
    nome text NOT NULL,
    especialidade text NOT NULL
);
COMMENT ON TABLE medicos IS 'Corpo clínico';

CREATE TABLE consultas (
    id integer PRIMARY KEY,
    paciente_id integer NOT NULL REFERENCES pacientes,
    medico_id integer NOT NULL REFERENCES medicos,
    data_consulta date NOT NULL,
    status text NOT NULL CHECK (status IN ('agendada', 'realizada', 'cancelada'))
);
COMMENT ON TABLE consultas IS 'Uma consulta por linha';
COMMENT ON COLUMN consultas.status IS 'agendada, realizada ou cancelada';

CREATE TABLE cobrancas (
    id integer PRIMARY KEY,
    consulta_id integer NOT NULL UNIQUE REFERENCES consultas,
    convenio text NOT NULL,
    valor numeric(8, 2) NOT NULL
);
COMMENT ON TABLE cobrancas IS 'O que foi cobrado por consulta realizada';
COMMENT ON COLUMN cobrancas.convenio IS 'Plano de saúde, ou Particular';
COMMENT ON COLUMN cobrancas.valor IS 'Em reais';

CREATE TABLE exames (
    id integer PRIMARY KEY,
    consulta_id integer NOT NULL REFERENCES consultas,
    tipo text NOT NULL,
    resultado text NOT NULL CHECK (resultado IN ('normal', 'alterado'))
);
COMMENT ON TABLE exames IS 'Exames pedidos em uma consulta';
COMMENT ON COLUMN exames.resultado IS 'normal ou alterado';

-- A number from 0 up to 1 that is the same on every server, which a seeded random() is not.
CREATE FUNCTION pg_temp.draw(purpose text, n bigint) RETURNS float8 LANGUAGE sql AS $$
    SELECT ('x' || left(encode(sha256((purpose || n::text)::bytea), 'hex'), 8))::bit(32)::bigint / 2 ^ 32
$$;

-- One of the comma-separated options. A chance raised to a power favours the first ones.
CREATE FUNCTION pg_temp.pick(chance float8, options text) RETURNS text LANGUAGE sql AS $$
    SELECT trim(list[1 + floor(chance * cardinality(list))::int], E' \n')
    FROM string_to_array(options, ',') AS list
$$;

-- 37 first names and 31 surnames: with coprime counts, no full name repeats.
INSERT INTO pacientes
SELECT id,
       concat_ws(' ',
           pg_temp.pick((id * 13 % 37 + 0.5) / 37,
               'Maria, José, Alice, Antônio, Cecília, Francisco, Laura, Carlos, Manuela, Miguel, Luzia,
                Raimundo, Valentina, Davi, Teresa, Sebastião, Lívia, Arthur, Rosana, Benício, Clara, Joaquim,
                Elisa, Geraldo, Iara, Murilo, Neide, Rogério, Simone, Tomás, Vera, Wilson, Aline, Edson,
                Flávia, Gustavo, Inês'),
           pg_temp.pick((id * 7 % 31 + 0.5) / 31,
               'Azevedo, Batista, Borges, Camargo, Castro, Correia, Cunha, Duarte, Farias, Fonseca,
                Guimarães, Leite, Macedo, Martins, Medeiros, Melo, Miranda, Monteiro, Moraes, Moura, Nogueira,
                Pacheco, Peixoto, Pinheiro, Queiroz, Rezende, Sampaio, Siqueira, Tavares, Xavier, Yamamoto')),
       date '1940-01-01' + floor(30500 * pg_temp.draw('nascimento', id))::int,
       pg_temp.pick(pg_temp.draw('município', id) ^ 2.4,
           'São Paulo, Guarulhos, Osasco, Santo André, Campinas, Santos, Barueri, Jundiaí, Sorocaba')
FROM generate_series(1, 420) AS id;

INSERT INTO medicos VALUES
    (1, 'Helena Prado', 'Clínica Geral'), (2, 'Ricardo Menezes', 'Cardiologia'),
    (3, 'Juliana Sato', 'Pediatria'), (4, 'Fernanda Bittencourt', 'Dermatologia'),
    (5, 'Paulo Vasconcelos', 'Ortopedia'), (6, 'Renata Figueiredo', 'Endocrinologia'),
    (7, 'Marcos Albuquerque', 'Cardiologia'), (8, 'Carolina Dantas', 'Oftalmologia'),
    (9, 'Eduardo Brandão', 'Clínica Geral'), (10, 'Luciana Furtado', 'Neurologia'),
    (11, 'Sérgio Amaral', 'Pediatria'), (12, 'Bianca Toledo', 'Dermatologia'),
    (13, 'Rodrigo Assunção', 'Cardiologia'), (14, 'Priscila Valente', 'Ortopedia'),
    (15, 'Daniel Coutinho', 'Clínica Geral'), (16, 'Adriana Lacerda', 'Cardiologia');

-- Closed on Sundays, quiet in the summer holidays, busiest in winter. Children see paediatricians.
INSERT INTO consultas
WITH visit AS (
    SELECT row_number() OVER (ORDER BY n, turn) AS id, day
    FROM generate_series(1, 729) AS n,
         LATERAL (SELECT date '2025-01-01' + n AS day) AS calendar,
         generate_series(1, floor(
             (3.9 + n / 700.0)
             * (ARRAY[0.7, 0.85, 1.1, 1.05, 1.2, 1.35, 1.25, 1.1, 1, 1, 0.95, 0.85])[extract(month FROM day)]
             * (ARRAY[1.15, 1.05, 1, 1, 0.9, 0.4, 0])[extract(isodow FROM day)]
             * (0.7 + 0.6 * pg_temp.draw('agenda', n)) + 0.5)::int) AS turn
)
SELECT visit.id, pacientes.id,
       pg_temp.pick(pg_temp.draw('médico', visit.id) ^ 1.5,
           CASE WHEN day - nascimento < 14 * 365 THEN '3, 3, 11'
                ELSE '1, 2, 4, 5, 6, 7, 8, 9, 10, 12, 13, 14, 15, 16' END)::int,
       day,
       CASE WHEN pg_temp.draw('desiste', visit.id) < 0.13 THEN 'cancelada'
            WHEN day >= date '2026-12-07' THEN 'agendada' ELSE 'realizada' END
FROM visit
JOIN pacientes ON pacientes.id = 1 + floor(395 * pg_temp.draw('paciente', visit.id) ^ 1.5)::int * 101 % 420
ORDER BY visit.id;

INSERT INTO cobrancas
SELECT row_number() OVER (ORDER BY consultas.id), consultas.id, convenio,
       CASE especialidade WHEN 'Clínica Geral' THEN 180 WHEN 'Pediatria' THEN 220
                          WHEN 'Cardiologia' THEN 340 WHEN 'Neurologia' THEN 380 ELSE 280 END
       * CASE convenio WHEN 'Particular' THEN 1 ELSE 0.65 END
       * CASE WHEN data_consulta >= date '2026-01-01' THEN 1.05 ELSE 1 END
FROM consultas
JOIN medicos ON medicos.id = medico_id
CROSS JOIN pg_temp.pick(pg_temp.draw('convênio', paciente_id) ^ 1.4,
    'Ipê Saúde, Particular, Vida Serena, Aurora Med') AS convenio
WHERE status = 'realizada';

INSERT INTO exames
SELECT row_number() OVER (ORDER BY consultas.id), consultas.id,
       pg_temp.pick(pg_temp.draw('exame', consultas.id) ^ 1.5, CASE especialidade
           WHEN 'Cardiologia' THEN 'Eletrocardiograma, Ecocardiograma, Colesterol'
           WHEN 'Ortopedia' THEN 'Radiografia, Ressonância'
           WHEN 'Neurologia' THEN 'Ressonância, Tomografia'
           WHEN 'Oftalmologia' THEN 'Tonometria'
           ELSE 'Hemograma, Glicemia, Colesterol, Ultrassom' END),
       CASE WHEN pg_temp.draw('laudo', consultas.id) < 0.22 THEN 'alterado' ELSE 'normal' END
FROM consultas
JOIN medicos ON medicos.id = medico_id
WHERE status = 'realizada' AND pg_temp.draw('pede', consultas.id) < 0.4;

CREATE INDEX ON consultas (paciente_id);
CREATE INDEX ON consultas (medico_id);
DROP FUNCTION pg_temp.draw, pg_temp.pick;
COMMIT;

ANALYZE pacientes, medicos, consultas, cobrancas, exames;
