-- An application's database, with the indexes that one would have. shop.py runs shop_queries.sql on it.
SELECT setseed(0.1);

CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE NOT NULL, name text, country int, created timestamp, manager int);
INSERT INTO users
SELECT i, 'u' || i || '@example.org', 'name' || i * 7919 % 50000, i % 50, '2020-01-01'::timestamp + i * interval '10 min',
       nullif(i / 10, 0)
FROM generate_series(1, 50000) i;

CREATE TABLE products (id int PRIMARY KEY, name text, category int, price numeric(10, 2));
INSERT INTO products SELECT i, 'p' || i, i % 40, random() * 100 FROM generate_series(1, 5000) i;

CREATE TABLE orders (id int PRIMARY KEY, buyer int NOT NULL, placed timestamp NOT NULL, status text, total numeric(10, 2));
INSERT INTO orders
SELECT i, 1 + random() * 49999, '2021-01-01'::timestamp + i * interval '3 min',
       CASE WHEN i % 100 = 0 THEN 'open' WHEN i % 7 = 0 THEN 'returned' ELSE 'done' END, random() * 500
FROM generate_series(1, 300000) i;

CREATE TABLE items (parent int, line int, product int NOT NULL, amount int, PRIMARY KEY (parent, line));
INSERT INTO items SELECT o, l, 1 + random() * 4999, 1 + random() * 4 FROM generate_series(1, 300000) o, generate_series(1, 2) l;

CREATE TABLE stores (id int PRIMARY KEY, name text);
INSERT INTO stores SELECT i, 's' || i FROM generate_series(1, 100) i;

CREATE TABLE footfall (store int, hour timestamp, visitors int, PRIMARY KEY (store, hour));
INSERT INTO footfall
SELECT s, '2021-01-01'::timestamp + h * interval '2 hours', random() * 100 FROM generate_series(1, 5000) h, generate_series(1, 100) s;

CREATE TABLE rates (since timestamp PRIMARY KEY, rate numeric(6, 4));
INSERT INTO rates SELECT '2020-12-01'::timestamp + i * interval '1 hour', random() FROM generate_series(1, 20000) i;

CREATE TABLE events (id int NOT NULL, actor int, at timestamp NOT NULL, kind int) PARTITION BY RANGE (at);
DO $$ BEGIN
    FOR month IN 0..11 LOOP
        EXECUTE format('CREATE TABLE events_%s PARTITION OF events FOR VALUES FROM (%L) TO (%L)',
                       month, date '2021-01-01' + 30 * month, date '2021-01-01' + 30 * (month + 1));
    END LOOP;
END $$;
INSERT INTO events
SELECT i, 1 + random() * 49999, '2021-01-01'::timestamp + i * interval '100 s', i % 9 FROM generate_series(1, 300000) i;

CREATE INDEX ON users (manager);
CREATE INDEX ON users (created);
CREATE INDEX ON users (lower(name));
CREATE INDEX ON products (category, price);
CREATE INDEX ON orders (buyer, placed);
CREATE INDEX ON orders (placed);
CREATE INDEX ON orders (id) WHERE status = 'open';
CREATE INDEX ON items (product);
CREATE INDEX ON events (actor, at);
CREATE INDEX ON events (at);
