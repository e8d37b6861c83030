-- Shapes that lead a reading astray. See test_vetoes.py.
CREATE TABLE areas (id int PRIMARY KEY, nome text NOT NULL);
CREATE TABLE corretores (id int PRIMARY KEY, nome text NOT NULL, area_id int NOT NULL REFERENCES areas);
CREATE TABLE apolices (
    id int PRIMARY KEY, corretor_id int NOT NULL REFERENCES corretores, area_id int NOT NULL REFERENCES areas,
    status text NOT NULL, canal text NOT NULL, valor numeric NOT NULL, percentual numeric NOT NULL, km int NOT NULL,
    cidade text NOT NULL
);
CREATE TABLE parcelas (id int PRIMARY KEY, apolice_id int NOT NULL REFERENCES apolices, data date NOT NULL);
CREATE TABLE boletos (id int PRIMARY KEY, parcela_id int NOT NULL REFERENCES parcelas);
CREATE TABLE avisos (id int PRIMARY KEY, boleto_id int NOT NULL REFERENCES boletos);
CREATE TABLE cartas (id int PRIMARY KEY, aviso_id int NOT NULL REFERENCES avisos, selo text NOT NULL);
CREATE TABLE visits (id int PRIMARY KEY, mes text NOT NULL, count int NOT NULL);
CREATE TABLE oficinas (id int PRIMARY KEY, nome text NOT NULL, prazo_reparo int NOT NULL);
CREATE TABLE sinistros (id int PRIMARY KEY, oficina_id int NOT NULL REFERENCES oficinas, motivo text NOT NULL);

INSERT INTO areas VALUES (1, 'Náutica'), (2, 'Rural');
INSERT INTO corretores VALUES (1, 'Lia Prates', 1), (2, 'Rui Neves', 2);
INSERT INTO apolices VALUES
    (1, 1, 2, 'renovada', 'internet', 100, 5, 10, 'Independence'), (2, 2, 1, 'suspensa', 'balcão', 300, 7, 20, 'Natal');
INSERT INTO parcelas VALUES (1, 1, '2026-01-10');
INSERT INTO boletos VALUES (1, 1);
INSERT INTO avisos VALUES (1, 1);
INSERT INTO cartas VALUES (1, 1, 'dourado');
INSERT INTO visits VALUES (1, 'abril', 4), (2, 'janeiro', 9);
INSERT INTO oficinas VALUES (1, 'Motorex', 3);
INSERT INTO sinistros VALUES (1, 1, 'granizo');
ANALYZE;
