-- Statements on which differential.py once found a difference. The first paragraph makes the tables, and
-- each of the others is a statement.
CREATE TABLE t (a int, b int, f bool);
INSERT INTO t VALUES (1, 2, true), (2, 2, false), (2, 2, false), (3, NULL, true), (NULL, 4, NULL), (4, 0, true), (5, 1, true);
CREATE TABLE u (a bigint NOT NULL, b int, s text);
INSERT INTO u VALUES (1, 1, 'a'), (2, NULL, 'b'), (2, 3, NULL), (3, 0, ''), (5, 4, 'a'), (0, 2, 'c');
CREATE TABLE everywhere AS TABLE t;
CREATE TABLE hashed (LIKE t) PARTITION BY HASH (a);
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO hashed TABLE t;
SELECT public.minke_distribute('everywhere', 'replicated');
ANALYZE t, u, everywhere, hashed;

-- Both edges of a frame are of one kind.
SELECT a, sum(a) OVER (ORDER BY a, b ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM u;

-- Rows reach hash partitions although planning read no bounds.
SELECT a FROM hashed;

-- A join selects hash partitions.
SELECT u.a FROM hashed JOIN u USING (a);

-- A CTE that is copied holds a correlated one.
WITH w AS MATERIALIZED (SELECT a FROM t WHERE a IN (SELECT u.a FROM u WHERE t.f GROUP BY ROLLUP (u.a))) TABLE w;

-- A replicated table is changed in no row.
UPDATE everywhere SET b = 1 WHERE false;

-- Two keys of a rollup are one column of a set operation.
SELECT x, y, count(*) FROM (SELECT a x, a y FROM t EXCEPT SELECT b, b FROM u) s GROUP BY ROLLUP (x, y);
