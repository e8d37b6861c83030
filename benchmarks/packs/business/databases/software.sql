-- An invented seller of subscriptions, with plain English names and no notes.
SELECT setseed(0.73);
CREATE FUNCTION pg_temp.n(top int) RETURNS int LANGUAGE sql AS 'SELECT 1 + floor(power(random(), 1.3) * top)::int';
CREATE FUNCTION pg_temp.pick(items text) RETURNS text LANGUAGE sql
  AS $$SELECT (string_to_array(items, ','))[pg_temp.n(cardinality(string_to_array(items, ',')))]$$;

CREATE TABLE staff (id int PRIMARY KEY, first_name text NOT NULL, last_name text NOT NULL, title text, team text, hired_on date);
INSERT INTO staff VALUES (1, 'Maya', 'Hollis', 'Account Executive', 'Commercial', '2021-04-01'), (2, 'Dev', 'Raman', 'Account Executive', 'Commercial', '2023-01-09'),
  (3, 'Colm', 'Byrne', 'Support Engineer', 'Helpdesk', '2022-06-13'), (4, 'Yuki', 'Mori', 'Support Engineer', 'Helpdesk', '2025-09-01'), (5, 'Ada', 'Quill', 'Team Lead', 'Helpdesk', '2020-02-17');

CREATE TABLE customers (id int PRIMARY KEY, name text NOT NULL, country text NOT NULL, industry text, employee_count int, billing_email text, created_at timestamp NOT NULL);
INSERT INTO customers
SELECT g, (string_to_array('Alder,Birch,Cobalt,Delta,Ember,Fjord,Granite,Harbor,Indigo,Juniper,Kestrel', ','))[1 + g % 11] || ' '
    || (string_to_array('Labs,Works,Group,Partners,Systems,Studio,Holdings,Freight,Foods', ','))[1 + g % 9],
  pg_temp.pick('United States,Canada,Germany,Brazil,Ireland'), pg_temp.pick('Retail,Healthcare,Education,Finance'), 5 + g * 9, 'billing' || g || '@example.com',
  timestamp '2024-09-01 10:00' + g * interval '8 days'
FROM generate_series(1, 95) g;

CREATE TABLE plans (id int PRIMARY KEY, name text NOT NULL, monthly_price numeric(8, 2) NOT NULL);
INSERT INTO plans VALUES (1, 'Starter', 29), (2, 'Growth', 99), (3, 'Scale', 249), (4, 'Enterprise', 799);

CREATE TABLE subscriptions (id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, plan_id int NOT NULL REFERENCES plans, seats int NOT NULL,
  status text NOT NULL, started_on date NOT NULL, cancelled_on date);
INSERT INTO subscriptions
SELECT g, 1 + g % 88, pg_temp.n(4), pg_temp.n(60), s, date '2025-01-01' + g * 5, CASE WHEN s = 'cancelled' THEN date '2025-03-01' + g * 5 END
FROM (SELECT g, pg_temp.pick('active,active,active,cancelled,trialing,past_due') s FROM generate_series(1, 125) g) x;

CREATE TABLE invoices (id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, issued_on date NOT NULL, due_on date NOT NULL, paid_on date,
  status text NOT NULL, amount numeric(10, 2) NOT NULL, tax numeric(10, 2) NOT NULL);
INSERT INTO invoices
SELECT g, pg_temp.n(88), d, d + 30, CASE WHEN s = 'paid' THEN d + g % 40 END, s, a, round(a * 0.08, 2)
FROM (SELECT g, date '2025-01-01' + g * 729 / 1100 d, pg_temp.pick('paid,paid,paid,paid,paid,open,overdue') s, 29 + pg_temp.n(90000) * 0.03 a FROM generate_series(1, 1100) g) x;

CREATE TABLE support_tickets (id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, assignee_id int REFERENCES staff, subject text, priority text NOT NULL,
  status text NOT NULL, opened_at timestamp NOT NULL, closed_at timestamp, satisfaction_score int);
INSERT INTO support_tickets
SELECT g, pg_temp.n(80), CASE WHEN g % 12 > 0 THEN 2 + pg_temp.n(3) END, 'Request ' || g, pg_temp.pick('low,normal,high,urgent'), s, t,
  CASE WHEN s = 'closed' THEN t + pg_temp.n(200) * interval '1 hour' END, CASE WHEN s = 'closed' THEN 6 - pg_temp.n(5) END
FROM (SELECT g, timestamp '2025-01-03 08:00' + g * interval '27 hours' t, pg_temp.pick('closed,closed,closed,open,on hold') s FROM generate_series(1, 640) g) x;
ANALYZE;
