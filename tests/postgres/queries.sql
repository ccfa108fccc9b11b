-- Each must give PostgreSQL's rows under every profile of settings. One that ends with ORDER BY has no ties.

-- expressions
SELECT id, CASE team WHEN 1 THEN 'one' WHEN 2 THEN 'two' END, nullif(team, 3), greatest(team, age), tags[1],
       extra ->> 'k', (ROW(id, name)::pair).second, name || code, age + 1, score::text, born + 1 FROM person;
SELECT id FROM person WHERE (team, age) > (20, 30) OR (team, age) IS NOT DISTINCT FROM (NULL, 41);
SELECT id FROM person WHERE team IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, NULL) IS NOT TRUE AND mood > 'low';
SELECT '[2:3]={1,2}'::int[], '{{1,2},{3,NULL}}'::int[], 1.50, 1.5, 'NaN'::float8, '-0'::float8, 'é', 'a'::name,
       '1 mon -2 days'::interval, '{}'::text[], '\x00ff'::bytea, 'infinity'::date, '{1.0,1.00}'::numeric[];
SELECT t, p.* FROM person p LEFT JOIN team t ON t.id = p.team WHERE p.id < 30;
SELECT name FROM person GROUP BY name ORDER BY name COLLATE dictionary;
SELECT twice(id), format('%s %s', VARIADIC ARRAY[id, team]) FROM person WHERE twice(team) = 8;

-- scans
SELECT * FROM person WHERE id = 17;
SELECT * FROM visit WHERE person = (SELECT parent FROM team WHERE name = 'Team 9');
SELECT * FROM visit WHERE person = (SELECT parent FROM team WHERE name = 'nobody');
SELECT * FROM sale WHERE person = ANY (ARRAY(SELECT parent FROM team));
SELECT team, age FROM person WHERE team = 4 AND age > 30;
SELECT id FROM person WHERE team IN (3, 5) AND age IN (20, 21, 44) OR id < 4;
SELECT id FROM person WHERE lower(name) = 'bo 7';
SELECT id FROM person WHERE age < 19 AND born < '1975-01-01';
SELECT id FROM person WHERE tags @> '{3, 6}' OR span && '[7,9)';
SELECT id FROM person WHERE code = 'c3' AND team IS NULL;
SELECT id FROM person WHERE ctid = '(0,3)' OR ctid = '(1,1)';
SELECT id FROM visit WHERE ctid > '(1,3)' AND ctid <= '(2,5)';
SELECT id FROM visit WHERE ctid = ANY ('{"(0,3)", "(900,1)"}');
SELECT id FROM person WHERE (team, age) > (21, 40) OR (3, 20) >= (id, age);
SELECT id FROM person ORDER BY id DESC LIMIT 5 OFFSET 2;
SELECT tableoid::regclass, * FROM animal;
SELECT id FROM place WHERE name LIKE 'ab%1%' OR label ~ '^c0' OR address << '10.0.1.0/30' OR starts_with(name, 'ff');
SELECT id, name NOT LIKE 'a%' FROM place WHERE NOT (name LIKE 'a%' OR name ILIKE 'B%');
SELECT id FROM person WHERE lower(name) LIKE 'bo 1%';
SELECT id FROM place WHERE id % 3 = 0 AND spot <@ box '(9,0),(30,600)' ORDER BY spot <-> '(20.3,500.1)' LIMIT 4 OFFSET 1;
SELECT t.id, d FROM team t, LATERAL (SELECT point(t.id, 3) <-> spot AS d FROM place ORDER BY 1 LIMIT 2) nearest;
SELECT count(*) FROM person WHERE team IS NOT NULL AND (age, id) >= (60, 300);
SELECT id FROM person WHERE id::bigint IN (3, 4) OR team::numeric = 2.0 OR id::int2 = 7::bigint;

-- joins
SELECT a.id, b.name, a.id + b.id FROM team a, team b ORDER BY a.id, b.name;
SELECT p.id, t.name FROM person p FULL JOIN team t ON t.id = p.team + 5;
SELECT t.id, lower(p.name) FROM team t LEFT JOIN person p ON p.id = t.id * 40;
SELECT count(*) FROM person p JOIN visit v ON v.minutes IS NOT DISTINCT FROM p.team;
SELECT team, count(*), sum(cost) FROM visit JOIN person USING (team) WHERE age = 20 GROUP BY team;
SELECT v.id, t.name FROM visit v JOIN team t ON t.id = v.team JOIN person p ON p.id = v.person WHERE p.age < 19;
SELECT t.id, x.* FROM team t LEFT JOIN LATERAL (SELECT id FROM person WHERE team = t.id ORDER BY id LIMIT 2) x ON true;
SELECT t.id, f.* FROM team t, pairs(t.id % 3) WITH ORDINALITY f;
SELECT t.id, m FROM team t LEFT JOIN members(t.id) m ON m.budget > 200;
SELECT * FROM ROWS FROM (generate_series(1, 3), unnest('{a,b}'::text[])), (VALUES (1, 'x'), (twice(2), NULL)) v;

-- subqueries
SELECT id FROM person WHERE team NOT IN (SELECT id FROM team WHERE budget > 300);
SELECT id FROM person WHERE team NOT IN (SELECT parent FROM team);
SELECT id FROM person WHERE (team, age) NOT IN (SELECT id, parent + 20 FROM team);
SELECT id, team IN (SELECT parent FROM team), age > ALL (SELECT minutes FROM visit WHERE person = p.id) FROM person p;
SELECT id, (SELECT name FROM team WHERE id = p.team), (SELECT max(cost) FROM visit) FROM person p;
SELECT id, ARRAY(SELECT id FROM person WHERE team = t.id ORDER BY id DESC) FROM team t;
SELECT ARRAY(SELECT t.id + n FROM (SELECT age * 9 % 7 AS n FROM person GROUP BY age ORDER BY age) ordered) FROM team t;
SELECT id FROM team t WHERE EXISTS (SELECT FROM person WHERE team = t.id AND age > (SELECT avg(age) + 20 FROM person
                                                                                    WHERE team = t.parent));
SELECT team, (SELECT sum(p.age) + count(*) FROM team) FROM person p GROUP BY team;
SELECT count(*) FROM visit WHERE minutes > (SELECT avg(age) FROM person);

SELECT id, (team, age) < (SELECT id, parent + 30 FROM team WHERE id = p.id), (1, 2) = (SELECT 1, 2) FROM person p;

-- grouping
SELECT team, count(*), avg(cost), min(minutes), stddev(minutes) FROM visit GROUP BY team HAVING sum(minutes) > 8500;
SELECT count(DISTINCT team), count(DISTINCT age), sum(age) FILTER (WHERE mood = 'low') FROM person;
SELECT team, array_agg(DISTINCT age), string_agg(name, ',' ORDER BY id DESC) FROM person GROUP BY team;
SELECT array_agg(id) FROM (SELECT id FROM person ORDER BY born DESC) ordered;
SELECT team, percentile_disc(0.5) WITHIN GROUP (ORDER BY age), mode() WITHIN GROUP (ORDER BY code) FROM person GROUP BY 1;
SELECT team, mood, grouping(team, mood), count(*), avg(age), sum(age), max(name) FROM person GROUP BY ROLLUP (team, mood);
SELECT team % 2, code, count(score) FILTER (WHERE id > 9) FROM person GROUP BY CUBE (team % 2, code);
SELECT team, count(*), avg(age) FROM person WHERE id < 0 GROUP BY GROUPING SETS ((team), (), ());
SELECT team, count(*), avg(age) FROM person WHERE id < 0 GROUP BY ROLLUP (team, mood);
SELECT count(*) FROM (SELECT FROM person GROUP BY ROLLUP (team, mood)) s;
SELECT mood, team, code, grouping(code), sum(age) FROM person GROUP BY team, ROLLUP ((code, mood)) HAVING code IS NULL;
SELECT id, team, grouping(team, id) FROM person GROUP BY GROUPING SETS ((id, team), (team)) ORDER BY team, id NULLS FIRST, 3;
SELECT team, mood, count(*) FROM person GROUP BY ROLLUP (team, mood) ORDER BY team, mood, 3;
SELECT id, s.* FROM person p, LATERAL (SELECT team, count(*) FROM visit WHERE person = p.id GROUP BY ROLLUP (team)) s WHERE id < 9;
SELECT id, (SELECT max(n) FROM (SELECT count(*) n FROM visit WHERE person < p.id GROUP BY ROLLUP (team)) s) FROM person p WHERE id < 9;
SELECT team, code, count(DISTINCT age) FROM person GROUP BY GROUPING SETS (team, code);
SELECT team, rank(team) WITHIN GROUP (ORDER BY id) FROM person GROUP BY ROLLUP (team);
SELECT a, b, count(*) FROM (SELECT team AS a, team AS b FROM person) twice GROUP BY ROLLUP (a, b);
SELECT id, name FROM team GROUP BY id;
SELECT DISTINCT ON (team) team, id, generate_series(1, 2) FROM person ORDER BY team, id DESC;

-- windows
SELECT id, rank() OVER (PARTITION BY team ORDER BY age), sum(age) FILTER (WHERE id > 5) OVER (ORDER BY id),
       count(*) OVER (ORDER BY born RANGE '30 days' PRECEDING), lag(name, 2) OVER (ORDER BY id),
       sum(id) OVER (ORDER BY team GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE TIES) FROM person;
SELECT * FROM (SELECT id, row_number() OVER (ORDER BY born DESC) AS place FROM person) ranked WHERE place < 4;

-- sets and CTEs
SELECT team FROM person INTERSECT ALL SELECT parent FROM team;
SELECT team, mood FROM person EXCEPT SELECT id, 'low' FROM team UNION SELECT NULL, NULL;
SELECT id FROM team UNION ALL SELECT cost FROM visit WHERE id < 9;
WITH busy AS MATERIALIZED (SELECT person, count(*) AS n FROM visit GROUP BY 1)
SELECT count(*) FROM busy a JOIN busy b ON a.person = b.person + 1 WHERE a.n > b.n;
WITH RECURSIVE below AS (SELECT id, 0 AS depth FROM team WHERE parent IS NULL
                         UNION ALL SELECT t.id, depth + 1 FROM below b JOIN team t ON t.parent = b.id)
SELECT * FROM below a JOIN below b USING (depth);
WITH RECURSIVE ring (n) AS (VALUES (1) UNION SELECT n * 3 % 7 FROM ring) TABLE ring;
WITH RECURSIVE endless (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM endless) SELECT * FROM endless LIMIT 3;
SELECT t.id, up.* FROM team t, LATERAL (
    WITH RECURSIVE above (id, parent) AS (SELECT t.id, t.parent UNION ALL
        SELECT p.id, p.parent FROM above a JOIN team p ON p.id = a.parent AND p.id > (SELECT t.id % 3))
    SELECT count(*), sum(b.id) FROM above a JOIN above b ON a.id <= b.id) up;
SELECT id, (WITH RECURSIVE a (n) AS (SELECT id UNION SELECT n / 2 FROM a),
                           b (n) AS (SELECT max(n) + parent FROM a UNION SELECT n / 3 FROM b) SELECT sum(n) FROM b) FROM team;
SELECT id, generate_series(1, id % 3), unnest(ARRAY[generate_series(1, 2), 9]) FROM team;

-- partitions
SELECT tableoid::regclass, * FROM sale WHERE day BETWEEN 98 AND 101 OR day IS NULL;
SELECT s FROM sale s WHERE region = 'north' AND day < 150 AND person < 50;
SELECT * FROM sale WHERE person = 77;
SELECT h.name, sum(amount) FROM sale s JOIN holiday h USING (day) GROUP BY 1;
SELECT h.day, (SELECT count(*) FROM sale s JOIN holiday o USING (day) WHERE o.name = h.name) FROM holiday h;
SELECT count(*) FROM holiday h LEFT JOIN sale s ON s.day > h.day;
SELECT * FROM sale WHERE day = (SELECT max(day) FROM holiday);
SELECT * FROM ONLY sale;
SELECT * FROM shard WHERE a = 3 AND b = 3;
SELECT count(*) FROM word WHERE lower(left(word, 1)) = 'b';

-- Each reader of a correlated recursion has a copy, whose step reads its own last rows.
SELECT t.id, s.n FROM team t, LATERAL (
    WITH RECURSIVE w AS (SELECT 0 AS n FROM (VALUES (t.id, 1)) unread UNION ALL SELECT n + 1 FROM w WHERE n < 2)
    SELECT a.n FROM w a JOIN w b ON a.n = b.n + 1) s;
