-- Museums, named in English with words run together, short keys, and roles.
CREATE TABLE museum (
    mus_id integer PRIMARY KEY, mus_name text NOT NULL, city text NOT NULL, country text NOT NULL,
    yearopened integer NOT NULL, num_rooms integer, budget_millions numeric NOT NULL, free_yn integer NOT NULL
);
INSERT INTO museum VALUES
    (1, 'Loom Hall', 'Lyon', 'France', 1890, 12, 4, 1), (2, 'Glassworks', 'Lyon', 'France', 1975, 30, 9, 0),
    (3, 'Tide House', 'Cork', 'Ireland', 2004, NULL, 2, 0);

CREATE TABLE curators (
    uid integer PRIMARY KEY, fname text NOT NULL, lname text NOT NULL, age integer NOT NULL, salary integer NOT NULL,
    email_address text NOT NULL, mus_id integer NOT NULL REFERENCES museum
);
INSERT INTO curators VALUES
    (1, 'Iris', 'Vane', 61, 5000, 'iris@example.org', 1), (2, 'Omar', 'Roth', 34, 3000, 'omar@example.org', 1),
    (3, 'Edda', 'Kemp', 34, 4000, 'edda@example.org', 2);

CREATE TABLE mentoring (mentor_id integer NOT NULL REFERENCES curators, pupil_id integer NOT NULL REFERENCES curators);
INSERT INTO mentoring VALUES (1, 2), (2, 3);

CREATE TABLE painting (
    id integer PRIMARY KEY, title text NOT NULL, painted_by text NOT NULL, medium text NOT NULL, height_cm integer NOT NULL,
    mus_id integer NOT NULL REFERENCES museum
);
INSERT INTO painting VALUES
    (1, 'Low Water', 'Abel Finch', 'oil', 80, 1), (2, 'Kiln', 'Abel Finch', 'ink', 40, 1), (3, 'Fog Bank', 'Noor Hale', 'oil', 120, 2);

CREATE TABLE loan_requests (
    request_id integer PRIMARY KEY, painting_id integer NOT NULL REFERENCES painting, "CheckInDate" date NOT NULL,
    "CheckOutDate" date NOT NULL, fee numeric NOT NULL, insurance_fee numeric, insurance_company text
);
INSERT INTO loan_requests VALUES (1, 1, '2025-12-28', '2026-02-01', 100), (2, 1, '2026-03-01', '2026-04-01', 300), (3, 3, '2026-01-05', '2026-01-20', 200);

CREATE TABLE request_notes (id integer PRIMARY KEY, request_id integer NOT NULL REFERENCES loan_requests, remark text NOT NULL);
INSERT INTO request_notes VALUES (1, 1, 'Needs a crate');
ANALYZE;
