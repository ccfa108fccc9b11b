-- Writes this folder's minidumps and tables. Run it here with psql, in an empty database that has pg_minke.
\set ON_ERROR_STOP on
\pset tuples_only on
\pset format unaligned
\ir schema.sql

\copy (TABLE port) TO 'tables/port.csv' (FORMAT csv, HEADER)
\copy (TABLE ship) TO 'tables/ship.csv' (FORMAT csv, HEADER)
\copy (TABLE passenger) TO 'tables/passenger.csv' (FORMAT csv, HEADER)
\copy (TABLE calendar) TO 'tables/calendar.csv' (FORMAT csv, HEADER)
\copy (TABLE sailing) TO 'tables/sailing.csv' (FORMAT csv, HEADER)
\copy (TABLE ticket) TO 'tables/ticket.csv' (FORMAT csv, HEADER)
\copy (TABLE inspection) TO 'tables/inspection.csv' (FORMAT csv, HEADER)

SELECT minke_minidump($$
    -- A join whose filter chooses partitions.
    SELECT day, count(*) FROM sailing JOIN calendar USING (day) WHERE is_holiday GROUP BY day
$$, 8) \g holiday_sailings.mdp

SELECT minke_minidump($$
    -- Five tables: two co-located, one replicated and read twice.
    SELECT a.name AS origin, b.name AS destination, sum(fare) AS revenue
    FROM ticket JOIN sailing USING (sailing_id) JOIN ship USING (ship_id)
        JOIN port a ON a.port_id = origin JOIN port b ON b.port_id = destination
    WHERE day >= '2025-07-01' AND seats > 60
    GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 5
$$, 16) \g route_revenue.mdp

SELECT minke_minidump($$
    -- NOT IN over a column with NULLs, which lets no row through, beside NOT EXISTS.
    SELECT name, 'not in' AS found_by FROM ship WHERE ship_id NOT IN (SELECT ship_id FROM inspection)
    UNION ALL
    SELECT name, 'not exists' FROM ship s WHERE NOT EXISTS (SELECT FROM inspection i WHERE i.ship_id = s.ship_id)
$$, 3) \g never_inspected.mdp

SELECT minke_minidump($$
    -- A correlated count, which is 0 and not NULL where nothing matches.
    SELECT name, (SELECT count(*) FROM ticket t WHERE t.passenger_id = p.passenger_id) AS tickets
    FROM passenger p WHERE born < '1953-01-01'
$$, 8) \g ticket_counts.mdp

SELECT minke_minidump($$
    -- LATERAL with a limit.
    SELECT name, day, faults FROM ship s LEFT JOIN LATERAL (
        SELECT day, faults FROM inspection i WHERE i.ship_id = s.ship_id ORDER BY day DESC LIMIT 2) latest ON true
$$, 3) \g latest_inspections.mdp

SELECT minke_minidump($$
    -- Grouping sets, with a DISTINCT aggregate.
    SELECT class, origin, sum(fare), count(DISTINCT passenger_id) AS passengers
    FROM ticket JOIN sailing USING (sailing_id) GROUP BY ROLLUP (class, origin)
$$, 8) \g fare_rollup.mdp

SELECT minke_minidump($$
    -- Two windows, over one partition of a table.
    SELECT ship_id, sailing_id, rank() OVER (ORDER BY delay DESC NULLS LAST),
        sum(delay) OVER (PARTITION BY ship_id ORDER BY sailing_id ROWS 2 PRECEDING) AS recent
    FROM sailing WHERE day < '2025-02-01'
$$, 4) \g delay_trend.mdp

SELECT minke_minidump($$
    -- ALL under an OR, where it cannot be an anti join.
    SELECT name FROM port p
    WHERE has_customs OR 100 < ALL (SELECT seats FROM ship WHERE home_port IN (p.port_id, p.feeds))
$$, 3) \g large_ports.mdp

SELECT minke_minidump($$
    -- A CTE with two readers.
    WITH spent AS (SELECT passenger_id, sum(fare) AS total FROM ticket GROUP BY 1)
    SELECT name, total FROM spent JOIN passenger USING (passenger_id)
    WHERE total > (SELECT avg(total) * 1.15 FROM spent)
$$, 16) \g big_spenders.mdp

SELECT minke_minidump($$
    -- A full join of two aggregates, for Greenplum 6.
    SELECT home_port, ships, passengers
    FROM (SELECT home_port, count(*) AS ships FROM ship GROUP BY 1) s
        FULL JOIN (SELECT home_port, count(*) AS passengers FROM passenger GROUP BY 1) p USING (home_port)
$$, 4, 'gp6') \g home_ports.mdp

SELECT minke_minidump($$
    -- Set operations, in the classic dialect.
    SELECT passenger_id FROM ticket WHERE class = 'cabin'
    INTERSECT SELECT passenger_id FROM passenger WHERE home_port = 2
    EXCEPT SELECT passenger_id FROM ticket WHERE fare < 11
$$, 2, 'classic') \g cabin_only.mdp

SELECT minke_minidump($$
    -- An index lookup on a single server.
    SELECT class, fare FROM ticket WHERE sailing_id = 42
$$, 1, 'postgres') \g one_sailing.mdp

SELECT minke_minidump($$
    -- An UPDATE that moves rows to another partition.
    UPDATE sailing SET day = day + 7 WHERE day BETWEEN '2025-03-28' AND '2025-03-31' AND delay > 10
$$, 3) \g postpone_sailings.mdp

SELECT minke_minidump($$
    -- A DELETE with a semi join.
    DELETE FROM ticket WHERE sailing_id IN (SELECT sailing_id FROM sailing WHERE delay > 35)
$$, 3) \g refund_tickets.mdp

SELECT minke_minidump($$
    -- An INSERT into a table whose rows lie at random.
    INSERT INTO inspection SELECT ship_id, max(day) + 30, 0 FROM sailing GROUP BY ship_id
$$, 3) \g plan_inspections.mdp
