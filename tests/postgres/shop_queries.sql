-- lookup
SELECT * FROM orders o JOIN users u ON u.id = o.buyer WHERE u.email = 'u5@example.org';
-- either key
SELECT * FROM orders WHERE buyer = 5 OR id = 77;
-- page
SELECT * FROM orders o JOIN users u ON u.id = o.buyer WHERE u.country = 3 ORDER BY o.placed DESC LIMIT 10;
-- next page
SELECT * FROM orders WHERE (buyer, placed) > (500, '2021-06-01') ORDER BY buyer, placed LIMIT 10;
-- numbered page
SELECT * FROM (SELECT id, row_number() OVER (ORDER BY placed DESC) n FROM orders) x WHERE n BETWEEN 11 AND 20;
-- page after a row
SELECT * FROM orders WHERE placed >= (SELECT placed FROM orders WHERE id = 299000) ORDER BY placed LIMIT 5;
-- page of counts
SELECT id, (SELECT count(*) FROM orders o JOIN items i ON i.parent = o.id WHERE o.buyer = u.id)
FROM users u ORDER BY id LIMIT 10;
-- page of groups
SELECT u.id, count(o.id) FROM users u LEFT JOIN orders o ON o.buyer = u.id GROUP BY u.id ORDER BY u.id LIMIT 10;
-- nested document
SELECT id, (SELECT json_agg(o) FROM (SELECT id, total FROM orders WHERE buyer = u.id ORDER BY placed DESC LIMIT 5) o)
FROM users u WHERE id < 100;
-- newest events
SELECT * FROM events ORDER BY at DESC LIMIT 10;
-- feed
SELECT at FROM (SELECT placed AS at FROM orders UNION ALL SELECT at FROM events) x ORDER BY at DESC LIMIT 10;
-- time span
SELECT min(at), max(at) FROM events;
-- last hour of each
SELECT id, (SELECT max(hour) FROM footfall WHERE store = s.id) FROM stores s;
-- top three of each
SELECT id, visitors FROM stores s, LATERAL (SELECT * FROM footfall WHERE store = s.id ORDER BY hour DESC LIMIT 3) f;
-- last order of all
SELECT count(*) FROM users u WHERE (SELECT status FROM orders WHERE buyer = u.id ORDER BY placed DESC LIMIT 1) = 'open';
-- last order as a key
SELECT u.id, o.total FROM users u
LEFT JOIN orders o ON o.id = (SELECT id FROM orders WHERE buyer = u.id ORDER BY placed DESC LIMIT 1) WHERE u.country = 3;
-- latest rows
SELECT count(*) FROM footfall f WHERE hour = (SELECT max(hour) FROM footfall WHERE store = f.store);
-- rate of the day
SELECT sum(total * rate) FROM orders o JOIN rates r ON r.since = (SELECT max(since) FROM rates WHERE since <= o.placed)
WHERE o.id < 20000;
-- distinct on
SELECT * FROM (SELECT DISTINCT ON (buyer) * FROM orders ORDER BY buyer, placed DESC) x WHERE buyer = 5;
-- any at all
SELECT EXISTS (SELECT FROM orders o JOIN items i ON i.parent = o.id WHERE amount > 1);
-- in use
SELECT id FROM stores s WHERE EXISTS (SELECT FROM footfall WHERE store = s.id);
-- not in use
SELECT count(*) FROM stores WHERE id NOT IN (SELECT store FROM footfall);
-- never bought
SELECT * FROM users u LEFT JOIN orders o ON o.buyer = u.id WHERE o.id IS NULL ORDER BY u.id LIMIT 10;
-- optional details
SELECT * FROM users u LEFT JOIN (orders o JOIN items i ON i.parent = o.id) ON o.buyer = u.id WHERE u.email = 'u5@example.org';
-- view of totals
SELECT * FROM users u JOIN (SELECT buyer, sum(total) FROM orders GROUP BY buyer) t ON t.buyer = u.id WHERE u.manager = 5;
-- queue
SELECT count(*), sum(total) FROM orders WHERE status = 'open';
-- flag or queue
SELECT count(*) FROM users u WHERE id < 10 OR EXISTS (SELECT FROM orders WHERE buyer = u.id AND status = 'open');
-- above average
SELECT count(*) FROM products p WHERE price > (SELECT avg(price) FROM products WHERE category = p.category);
-- bought together
SELECT b.product, count(*) FROM items a JOIN items b ON a.parent = b.parent AND a.line <> b.line WHERE a.product = 77
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;
-- day by day
SELECT day, count(id) FROM generate_series('2021-01-01'::timestamp, '2021-03-31', '1 day') day
LEFT JOIN orders ON placed >= day AND placed < day + interval '1 day' GROUP BY day;
-- staff
WITH RECURSIVE staff AS (SELECT id FROM users WHERE id = 3 UNION ALL SELECT u.id FROM users u JOIN staff ON manager = staff.id)
SELECT count(*) FROM staff;
-- skip scan
WITH RECURSIVE seen AS (SELECT min(store) id FROM footfall
                        UNION ALL SELECT (SELECT min(store) FROM footfall WHERE store > id) FROM seen WHERE id IS NOT NULL)
SELECT count(*) FROM seen;
