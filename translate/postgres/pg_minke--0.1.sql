\echo Use "CREATE EXTENSION pg_minke" to load this file. \quit

CREATE FUNCTION minke_outcomes(OUT reason text, OUT statements bigint, OUT table_selects bigint)
RETURNS SETOF record AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE VIEW minke_statements AS
SELECT CASE WHEN reason IS NULL THEN 'Minke' ELSE 'PostgreSQL' END AS planner, reason, statements, table_selects
FROM minke_outcomes()
WHERE statements > 0;
GRANT SELECT ON minke_statements TO PUBLIC;

-- Everyone may read the policies, and set those of their own tables.
CREATE TABLE minke_distribution (relation regclass PRIMARY KEY, policy text NOT NULL);
ALTER TABLE minke_distribution ENABLE ROW LEVEL SECURITY;
CREATE POLICY readers ON minke_distribution FOR SELECT USING (true);
CREATE FUNCTION minke_is_owner(relation regclass) RETURNS boolean STABLE
RETURN pg_catalog.pg_has_role((SELECT relowner FROM pg_catalog.pg_class WHERE oid = relation), 'USAGE');
CREATE POLICY owners ON minke_distribution USING (minke_is_owner(relation));
GRANT SELECT, INSERT, UPDATE, DELETE ON minke_distribution TO PUBLIC;
SELECT pg_catalog.pg_extension_config_dump('minke_distribution',
    'WHERE relation IN (SELECT oid FROM pg_catalog.pg_class)');

CREATE FUNCTION minke_distribute(relation regclass, policy text)
RETURNS void AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION minke_minidump(query text, segments int DEFAULT 1, dialect text DEFAULT 'gp7')
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE C STRICT;
