"""The benchmarks' invented data."""

from itertools import chain, count, islice, product

SHOP_TABLES = 6
SHOP = """
CREATE TABLE categories(id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE customers(id int PRIMARY KEY, name text NOT NULL, email text, city text, created_at date);
CREATE TABLE products(
    id int PRIMARY KEY, name text NOT NULL, category_id int REFERENCES categories, price numeric(10,2)
);
CREATE TABLE orders(
    id int PRIMARY KEY, customer_id int REFERENCES customers, status text, total numeric(12,2),
    ordered_at timestamp, note text
);
CREATE TABLE order_items(
    id int PRIMARY KEY, order_id int REFERENCES orders, product_id int REFERENCES products,
    quantity int, unit_price numeric(10,2)
);
CREATE TABLE payments(id int PRIMARY KEY, order_id int REFERENCES orders, method text, amount numeric(12,2));
INSERT INTO categories SELECT n, 'Categoria ' || n FROM generate_series(1, 10) n;
INSERT INTO customers SELECT n, 'Cliente ' || n, 'cliente' || n || '@example.com',
    (ARRAY['São Paulo', 'Recife', 'Curitiba', 'Belém'])[n % 4 + 1], date '2025-01-01' + n % 700
    FROM generate_series(1, 2000) n;
INSERT INTO products SELECT n, 'Produto ' || n, n % 10 + 1, 9.9 + n FROM generate_series(1, 200) n;
INSERT INTO orders SELECT n, n % 2000 + 1, (ARRAY['paid', 'shipped', 'cancelled'])[n % 3 + 1], n * 0.37,
    timestamp '2025-01-01' + n * interval '97 min', 'Pedido ' || n FROM generate_series(1, 10000) n;
INSERT INTO order_items SELECT n, n % 10000 + 1, n % 197 + 1, n % 7 + 1, 9.9 + n % 197
    FROM generate_series(1, 20000) n;
INSERT INTO payments SELECT id, id, (ARRAY['pix', 'card'])[id % 2 + 1], total FROM orders;
ANALYZE categories, customers, products, orders, order_items, payments;
"""

_AREAS = """audit billing campus cargo claims clinic crew energy estate farm fleet fraud grant harbour hiring
    hotel lab lease legal library loan media mine network patent payroll plant rail risk survey tax trial"""
_THINGS = """account alert asset batch budget case contract device document event fee forecast history
    incident inspection invoice ledger licence location meeting metric note plan policy project quota request
    review schedule shift task ticket"""


def filler_tables(how_many):
    """Statements for tables of seven columns. Each area's first table is referred to by its others."""
    suffixes = chain([""], (f"_{copy}" for copy in count(2)))
    names = ((*pair, suffix) for suffix in suffixes for pair in product(_AREAS.split(), _THINGS.split()))
    for area, thing, suffix in islice(names, how_many):
        key, link = ("PRIMARY KEY", "") if thing == "account" else ("", f"REFERENCES {area}_account{suffix}")
        yield f"""CREATE TABLE {area}_{thing}{suffix}(
            id int {key}, account_id int {link}, {thing}_code char(8), {area}_unit int,
            status varchar(20), amount numeric(12,2), updated_at timestamp
        );"""


def events(rows):
    return f"""
        CREATE UNLOGGED TABLE events AS
        SELECT n AS id, n % 2000 AS customer_id, 'kind ' || n % 7 AS kind,
            (n * 0.37)::numeric(12,2) AS amount, timestamp '2025-01-01' + n * interval '1 s' AS happened_at,
            'Evento ' || n AS note
        FROM generate_series(1, {rows}) n;
        ANALYZE events;
    """
