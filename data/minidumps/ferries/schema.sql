-- A ferry line. The rows are made up, and the same on every run.
CREATE TABLE port (port_id int PRIMARY KEY, name text NOT NULL, feeds int, has_customs bool NOT NULL);
CREATE TABLE ship (ship_id int PRIMARY KEY, name text NOT NULL, seats int NOT NULL CHECK (seats > 0), home_port int);
CREATE TABLE passenger (passenger_id int PRIMARY KEY, name text NOT NULL, home_port int, born date);
CREATE TABLE calendar (day date PRIMARY KEY, is_holiday bool NOT NULL);
CREATE TABLE sailing (sailing_id int NOT NULL, day date NOT NULL, ship_id int NOT NULL, origin int NOT NULL,
    destination int NOT NULL, delay int) PARTITION BY RANGE (day);
CREATE TABLE sailing_q1 PARTITION OF sailing FOR VALUES FROM ('2025-01-01') TO ('2025-04-01');
CREATE TABLE sailing_q2 PARTITION OF sailing FOR VALUES FROM ('2025-04-01') TO ('2025-07-01');
CREATE TABLE sailing_q3 PARTITION OF sailing FOR VALUES FROM ('2025-07-01') TO ('2025-10-01');
CREATE TABLE sailing_later PARTITION OF sailing DEFAULT;
CREATE TABLE ticket (ticket_id int NOT NULL, sailing_id int NOT NULL, passenger_id int, class text NOT NULL,
    fare numeric(6, 2) NOT NULL);
CREATE INDEX ON ticket (sailing_id);
CREATE TABLE inspection (ship_id int, day date NOT NULL, faults int NOT NULL);

INSERT INTO port VALUES (1, 'Aldwick', NULL, true), (2, 'Brenna', 1, false), (3, 'Corrow', 1, true),
    (4, 'Dunmere', 2, false), (5, 'Eskholm', 4, false), (6, 'Farrow', 3, false);
INSERT INTO ship SELECT n, name, 40 + n * 15, nullif(n % 7, 0)
FROM unnest('{Auk,Curlew,Dunlin,Eider,Fulmar,Gannet,Petrel,Tern}'::text[]) WITH ORDINALITY bird (name, n);
INSERT INTO passenger SELECT n, 'Passenger ' || n, nullif(n * n % 7, 0), date '1950-01-01' + n * 83
FROM generate_series(1, 300) n;
INSERT INTO calendar SELECT date '2025-01-01' + n, n IN (0, 109, 110, 120) FROM generate_series(0, 364) n;
INSERT INTO sailing SELECT n, date '2025-01-01' + n * 364 / 400, 1 + n % 7, 1 + n % 6, 1 + (n + 1 + n / 6 % 5) % 6,
    CASE WHEN n % 9 > 0 THEN n * n % 47 END
FROM generate_series(1, 400) n;
INSERT INTO ticket SELECT n, 1 + n * 37 % 397, nullif(n * n % 281, 0), ('{deck,deck,saloon,cabin}'::text[])[1 + n % 4],
    9.5 + n % 4 * 12 + n % 13
FROM generate_series(1, 1500) n;
INSERT INTO inspection SELECT nullif(n % 6, 0), date '2025-01-10' + n * 11, n * 5 % 4 FROM generate_series(1, 30) n;

SELECT minke_distribute('port', 'replicated'), minke_distribute('sailing', 'hash(sailing_id)'),
    minke_distribute('ticket', 'hash(sailing_id)'), minke_distribute('inspection', 'random');
SET default_statistics_target = 10; -- keeps the dumps short, and still samples every row
ANALYZE;
