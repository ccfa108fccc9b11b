-- The columns and parts of the table $2 in the publication $1. Each part is followed by all that is below it.
PREPARE shape (name, oid) AS
WITH RECURSIVE publication AS (
    SELECT oid, pubviaroot, to_jsonb(p) ->> 'pubgencols' = 's' AS with_generated
    FROM pg_publication p WHERE pubname = $1
), tree (oid, path) AS (
    SELECT $2, '{}'::text[] COLLATE "C"
    UNION ALL
    SELECT c.oid, t.path || (c.relname || ' ' || c.oid) COLLATE "C"
    FROM tree t, unnest(ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = t.oid AND NOT inhdetachpending)) child
         JOIN pg_class c ON c.oid = child
    WHERE c.relispartition
), columns (attnum, type) AS (
    SELECT attnum, atttypid FROM pg_attribute
    WHERE attrelid = $2 AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT attnum, typbasetype FROM columns JOIN pg_type t ON t.oid = type AND t.typtype = 'd'
)
SELECT json_build_object(
    'via_root', (SELECT pubviaroot FROM publication),
    'columns', (
        SELECT json_agg(json_build_object(
            'name', a.attname,
            'declared_type', a.atttypid::int8,
            'type', t.oid::int8,
            'is_implied', a.attgenerated = '' OR (a.attgenerated = 's' AND p.with_generated),
            'is_primary', EXISTS (SELECT FROM pg_constraint WHERE conrelid = a.attrelid AND contype = 'p'
                                                              AND a.attnum = ANY (conkey))
        ) ORDER BY a.attnum)
        FROM columns JOIN pg_type t ON t.oid = type AND t.typtype <> 'd' JOIN pg_attribute a USING (attnum),
             publication p
        WHERE a.attrelid = $2),
    'parts', json_agg(json_build_object(
        'oid', c.oid::int8,
        'name', c.oid::regclass::text,
        'bare_name', c.relname,
        'depth', cardinality(t.path),
        'is_logged', c.relkind = 'r' AND c.relpersistence = 'p',
        'is_full', c.relreplident = 'f',
        'identity', (
            SELECT json_agg(a.attname) FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid
            WHERE i.indrelid = c.oid AND i.indimmediate AND a.attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
              AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END),
        'listed_columns', (SELECT json_object_agg(attname, true) FROM pg_attribute
                           WHERE r.prattrs IS NOT NULL AND attrelid = c.oid AND attnum = ANY (r.prattrs)),
        'filter', CASE WHEN NOT EXISTS (SELECT FROM pg_publication_namespace
                                        WHERE pnpubid = r.prpubid AND pnnspid = c.relnamespace)
                       THEN pg_get_expr(r.prqual, c.oid) END,
        'bounds', pg_get_expr(c.relpartbound, 0),
        'strategy', k.partstrat,
        'keys', (
            SELECT json_agg(json_build_object(
                'column', (SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum = k.partattrs[n]),
                'collation', k.partcollation[n]::int8,
                'is_enum', o.opcintype = 'anyenum'::regtype,
                'is_default_order', o.opcdefault) ORDER BY n)
            FROM generate_series(0, k.partnatts - 1) n JOIN pg_opclass o ON o.oid = k.partclass[n]),
        'expressions', k.partexprs::text,
        'expressions_in_sql', pg_get_expr(k.partexprs, c.oid),
        'names_by_number', (SELECT json_object_agg(attnum, attname) FROM pg_attribute
                            WHERE k.partexprs IS NOT NULL AND attrelid = c.oid)
    ) ORDER BY t.path))
FROM tree t JOIN pg_class c USING (oid)
     LEFT JOIN pg_partitioned_table k ON k.partrelid = c.oid
     LEFT JOIN pg_publication_rel r ON r.prrelid = c.oid AND r.prpubid = (SELECT oid FROM publication)
