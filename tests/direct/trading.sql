-- English names and no notes: order lines with no total, and names that look like other things.
CREATE TABLE categories (category_id int PRIMARY KEY, category_name text NOT NULL);
CREATE TABLE customers (customer_id int PRIMARY KEY, company_name text NOT NULL, contact_name text, contact_title text,
  city text, country text, phone text);
CREATE TABLE employees (employee_id int PRIMARY KEY, title text, first_name text NOT NULL, last_name text NOT NULL,
  city text, hire_date date);
CREATE TABLE products (product_id int PRIMARY KEY, product_name text NOT NULL, category_id int NOT NULL REFERENCES categories,
  unit_price numeric(10, 2) NOT NULL, units_in_stock int NOT NULL, units_on_order int NOT NULL, discontinued boolean NOT NULL);
CREATE TABLE orders (order_id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers,
  employee_id int NOT NULL REFERENCES employees, order_date date NOT NULL, shipped_date date, freight numeric(10, 2) NOT NULL,
  ship_city text, ship_country text);
CREATE TABLE order_details (order_id int REFERENCES orders, product_id int REFERENCES products,
  unit_price numeric(10, 2) NOT NULL, quantity int NOT NULL, PRIMARY KEY (order_id, product_id));
CREATE TABLE posts (id int PRIMARY KEY, title text NOT NULL, employee_id int NOT NULL REFERENCES employees, created_at timestamp NOT NULL);
CREATE TABLE post_history (id int PRIMARY KEY, post_id int NOT NULL REFERENCES posts, note text);

INSERT INTO categories VALUES (1, 'Beverages'), (2, 'Spices'), (3, 'Grains');
INSERT INTO customers VALUES (1, 'Harbour Foods', 'Ida Moss', 'Owner', 'Leeds', 'UK', '111'),
  (2, 'Casa Verde', 'Rui Paz', 'Buyer', 'Recife', 'Brazil', '222'), (3, 'Nordkost', 'Eva Lund', 'Owner', 'Bremen', 'Germany', NULL),
  (4, 'Idle Deli', 'Tom Ash', 'Buyer', 'Leeds', 'UK', '444');
INSERT INTO employees VALUES (1, 'Sales Agent', 'Nora', 'Finch', 'Leeds', '2020-02-01'),
  (2, 'Sales Agent', 'Paul', 'Okoro', 'York', '2025-03-01'), (3, 'Director', 'Vera', 'Stone', 'York', '2018-07-01');
INSERT INTO products VALUES (1, 'Green Tea', 1, 10, 50, 0, false), (2, 'Dark Coffee', 1, 20, 0, 90, false),
  (3, 'Saffron', 2, 100, 5, 70, false), (4, 'Wild Rice', 3, 5, 200, 0, true), (5, 'Cumin', 2, 4, 30, 80, false);
INSERT INTO orders VALUES (1, 1, 1, '2025-03-10', '2025-03-12', 7, 'Leeds', 'UK'), (2, 2, 1, '2025-11-02', '2025-11-09', 30, 'Recife', 'Brazil'),
  (3, 1, 2, '2026-01-15', '2026-01-16', 8, 'York', 'UK'), (4, 3, 1, '2026-02-20', NULL, 15, 'Bremen', 'Germany'),
  (5, 1, 2, '2026-04-01', NULL, 9, 'Leeds', 'UK');
INSERT INTO order_details VALUES (1, 1, 10, 10), (1, 4, 5, 40), (2, 3, 90, 4), (3, 1, 10, 15), (3, 2, 20, 6), (4, 4, 5, 20), (5, 2, 20, 1);
INSERT INTO posts VALUES (1, 'Harvest notes', 1, '2026-01-05'), (2, 'New prices', 3, '2026-02-05');
INSERT INTO post_history VALUES (1, 1, 'typo'), (2, 1, 'photo'), (3, 2, 'table');
