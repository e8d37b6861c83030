-- An airline, named as .NET tools do. Two keys lead to one table, and one table points at itself.
CREATE TABLE "Aeroporto" ("Id" integer PRIMARY KEY, "Nome" text NOT NULL, "Cidade" text NOT NULL);
INSERT INTO "Aeroporto" VALUES (1, 'Congonhas', 'São Paulo'), (2, 'Guararapes', 'Recife'), (3, 'Confins', 'Belo Horizonte');

CREATE TABLE "Funcionário" (
    "Id" integer PRIMARY KEY, "Nome" text NOT NULL, "Cargo" text NOT NULL, "Salário" numeric NOT NULL, "Telefone" text,
    "DataAdmissão" date NOT NULL, "DataDemissão" date, "GerenteId" integer REFERENCES "Funcionário", "Ativo" boolean NOT NULL
);
INSERT INTO "Funcionário" VALUES
    (1, 'Marta Luz', 'Diretora', 30000, '111', '2015-02-01', NULL, NULL, true),
    (2, 'Nilo Prado', 'Piloto', 18000, NULL, '2020-08-10', NULL, 1, true),
    (3, 'Olga Brandt', 'Piloto', 21000, '333', '2025-03-15', NULL, 1, true),
    (4, 'Pedro Viana', 'Mecânico', 6000, '444', '2025-09-01', '2026-02-01', 2, false);

CREATE TYPE "SituaçãoDoVoo" AS ENUM ('Concluído', 'Cancelado', 'Atrasado');
CREATE TABLE "Voo" (
    "Id" integer PRIMARY KEY, "OrigemId" integer NOT NULL REFERENCES "Aeroporto",
    "DestinoId" integer NOT NULL REFERENCES "Aeroporto", "FuncionárioId" integer REFERENCES "Funcionário",
    "DataPartida" date NOT NULL, "DataChegada" date NOT NULL, "Situação" "SituaçãoDoVoo" NOT NULL, "DistânciaKm" integer NOT NULL
);
INSERT INTO "Voo" VALUES
    (1, 1, 2, 2, '2026-01-31', '2026-02-01', 'Concluído', 2100), (2, 2, 1, 2, '2026-02-02', '2026-02-02', 'Atrasado', 2101),
    (3, 1, 3, 3, '2026-02-10', '2026-02-10', 'Concluído', 500), (4, 3, 2, NULL, '2026-03-01', '2026-03-01', 'Cancelado', 1600);

CREATE TABLE "Passageiro" ("Id" integer PRIMARY KEY, "Nome" text NOT NULL, "Idade" integer NOT NULL);
INSERT INTO "Passageiro" VALUES (1, 'Rita Melo', 70), (2, 'Saulo Góis', 17), (3, 'Tina Rocha', 33);

CREATE TABLE "Bilhete" (
    "Id" integer PRIMARY KEY, "VooId" integer NOT NULL REFERENCES "Voo", "PassageiroId" integer NOT NULL REFERENCES "Passageiro",
    "Classe" text NOT NULL, "Valor" numeric NOT NULL, "DataEmissão" date NOT NULL
);
INSERT INTO "Bilhete" VALUES
    (1, 1, 1, 'Executiva', 3000, '2025-12-20'), (2, 2, 1, 'Econômica', 900, '2025-12-20'),
    (3, 1, 2, 'Econômica', 800, '2026-01-15'), (4, 3, 1, 'Econômica', 400, '2026-02-01');
ANALYZE;
