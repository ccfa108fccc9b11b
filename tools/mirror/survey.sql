-- A printf format. Its arguments are the publication's name and the table of distribution policies.
-- It reads only catalogs, so it waits for no table's lock. A row's xmin shows even a change that was undone.
-- Subqueries stand where joins could, since a catalog's statistics are often far off.
WITH RECURSIVE publication AS (
    SELECT oid, xmin, puballtables FROM pg_publication WHERE pubname = %s
), listed AS MATERIALIZED (
    SELECT c.oid, c.relkind FROM pg_class c, publication p
    WHERE c.relkind IN ('r', 'p') AND c.relpersistence = 'p' AND c.oid >= 16384
      AND (p.puballtables
           OR c.oid IN (SELECT prrelid FROM pg_publication_rel WHERE prpubid = (SELECT oid FROM publication))
           OR c.relnamespace IN (SELECT pnnspid FROM pg_publication_namespace
                                 WHERE pnpubid = (SELECT oid FROM publication)))
), below (oid) AS (
    SELECT unnest(ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = l.oid AND NOT inhdetachpending))
    FROM listed l WHERE l.relkind = 'p'
    UNION
    SELECT unnest(ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = b.oid AND NOT inhdetachpending))
    FROM below b
), tree (top, oid, may_have_parts) AS (
    SELECT oid, oid, (SELECT relkind = 'p' FROM pg_class WHERE oid = tops.oid)
    FROM (SELECT oid FROM listed EXCEPT TABLE below) AS tops
    UNION ALL
    SELECT top, unnest(ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = t.oid AND NOT inhdetachpending)),
           true
    FROM tree t WHERE may_have_parts
), digests AS (
    SELECT t.top,
           string_agg(ROW(c.oid, c.relname, c.relnamespace, c.relpersistence, c.relreplident, c.relacl,
                          c.relrowsecurity, ARRAY(SELECT xmin FROM pg_inherits WHERE inhrelid = c.oid),
                          (SELECT array_agg(indexrelid ORDER BY indexrelid) FROM pg_index
                           WHERE indrelid = c.oid AND (indisprimary OR indisreplident)),
                          (SELECT oid FROM pg_publication_rel WHERE prrelid = c.oid AND prpubid = p.oid),
                          (SELECT oid FROM pg_publication_namespace
                           WHERE pnnspid = c.relnamespace AND pnpubid = p.oid))::text, '' ORDER BY c.oid) AS parts,
           md5(string_agg(c.relfilenode::text, ',' ORDER BY c.oid)) AS storage
    FROM tree t JOIN pg_class c USING (oid), publication p
    GROUP BY t.top
)
SELECT json_object_agg(c.oid, json_build_object(
    'name', c.oid::regclass::text,
    'bare_name', c.relname,
    'has_namesake', EXISTS (SELECT FROM pg_class WHERE relname = c.relname AND oid <> c.oid),
    'policy', spread.policy,
    'storage', d.storage,
    'definition', md5(ROW(
        d.parts, c.oid::regclass, spread.policy, (SELECT xmin FROM publication),
        ARRAY(SELECT xmin FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid
                                           AND refclassid = 'pg_namespace'::regclass),
        ARRAY(SELECT ROW(a.xmin, ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = a.atttypid ORDER BY oid))::text
              FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 ORDER BY a.attnum))::text)
) ORDER BY c.oid::regclass::text)
FROM digests d JOIN pg_class c ON c.oid = d.top LEFT JOIN %s AS spread ON spread.relation::oid = c.oid
