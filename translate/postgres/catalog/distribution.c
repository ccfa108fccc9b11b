/* How tables would be spread over segments. The policies live in the table minke_distribution. */
#include "translate/postgres/catalog/catalog.h"

#include <access/relation.h>
#include <access/sysattr.h>
#include <catalog/partition.h>
#include <executor/spi.h>
#include <utils/builtins.h>
#include <utils/varlena.h>

static const char THAT_TABLE[] = "WHERE relation OPERATOR(pg_catalog.=) $1";

static bool is_hashable(Relation table, AttrNumber attribute)
{
    const FormData_pg_attribute *column = TupleDescAttr(RelationGetDescr(table), attribute - 1);

    return !column->attisdropped && lookup_type_cache(column->atttypid, TYPECACHE_HASH_PROC)->hash_proc;
}

static List *parse_hash_key(Relation table, char *text)
{
    List *names, *attributes = NIL;

    if (!SplitIdentifierString(text, ',', &names) || !names)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("a hash policy needs a list of columns"));
    FOR_EACH (char, name, names) {
        AttrNumber attribute = get_attnum(RelationGetRelid(table), name);

        if (attribute <= 0)
            ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                    errmsg("the distribution policy of \"%s\" names the column \"%s\", which it lacks",
                           RelationGetRelationName(table), name));
        if (!is_hashable(table, attribute))
            ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
                    errmsg("the column \"%s\" has a type that cannot be hashed", name));
        attributes = list_append_unique_int(attributes, attribute);
    }
    return attributes;
}

static Distribution parse_policy(Relation table, const char *policy)
{
    const char *blanks = " \t\r\n";
    const char *word = policy + strspn(policy, blanks);
    size_t length = strcspn(word, " \t\r\n(");
    const char *rest = word + length + strspn(word + length, blanks);
    const char *close = strrchr(rest, ')');
    const char *name = pnstrdup(word, length);

    if (pg_strcasecmp(name, "replicated") == 0 && !*rest)
        return (Distribution){ "Replicated" };
    if (pg_strcasecmp(name, "random") == 0 && !*rest)
        return (Distribution){ "Random" };
    if (pg_strcasecmp(name, "hash") != 0 || *rest != '(' || !close || close[1 + strspn(close + 1, blanks)])
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("\"%s\" is no distribution policy", policy),
                errhint("Write hash(column, ...), replicated or random."));
    return (Distribution){ "Hash", parse_hash_key(table, pnstrdup(rest + 1, close - rest - 1)) };
}

static Distribution default_policy(Relation table)
{
    const Bitmapset *key = RelationGetIndexAttrBitmap(table, INDEX_ATTR_BITMAP_PRIMARY_KEY);
    List *attributes = NIL;

    for (int attribute = 1; attribute <= RelationGetNumberOfAttributes(table); attribute++)
        if (is_hashable(table, (AttrNumber)attribute) &&
            (key ? bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, key) : !attributes))
            attributes = lappend_int(attributes, attribute);
    return (Distribution){ attributes ? "Hash" : "Random", attributes };
}

/* Runs the statement that has the table of policies between its two halves. Returns the first value, or NULL.
 */
static char *run_on_policies(Oid schema, const char *before, const char *after, Oid table, const char *policy)
{
    char *sql =
        psprintf("%s %s.minke_distribution %s", before, quote_identifier(get_namespace_name(schema)), after);
    Datum values[] = { ObjectIdGetDatum(table), CStringGetTextDatum(policy) };
    MemoryContext caller = CurrentMemoryContext;
    char *found = NULL;

    SPI_connect();
    SPI_execute_with_args(sql, 2, (Oid[]){ REGCLASSOID, TEXTOID }, values, NULL, false, 0);
    if (SPI_tuptable && SPI_processed)
        found = MemoryContextStrdup(caller, SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1));
    SPI_finish();
    return found;
}

/* All partitions of a table are spread as it is. */
Distribution distribution_of(const Statement *statement, Relation table)
{
    List *ancestors = table->rd_rel->relispartition ? get_partition_ancestors(RelationGetRelid(table)) : NIL;
    Relation root =
        relation_open(ancestors ? llast_oid(ancestors) : RelationGetRelid(table), AccessShareLock);
    const char *policy =
        run_on_policies(statement->schema, "SELECT policy FROM", THAT_TABLE, RelationGetRelid(root), "");
    Distribution distribution = policy ? parse_policy(root, policy) : default_policy(root);

    for (int i = 0; i < list_length(distribution.attributes); i++) {
        int *attribute = &lfirst_int(list_nth_cell(distribution.attributes, i));

        *attribute = get_attnum(RelationGetRelid(table),
                                get_attname(RelationGetRelid(root), (AttrNumber)*attribute, false));
    }
    relation_close(root, NoLock);
    return distribution;
}

SQL_FUNCTION(minke_distribute)
{
    Oid oid = PG_GETARG_OID(0), schema = get_func_namespace(fcinfo->flinfo->fn_oid);
    const char *policy = text_to_cstring(PG_GETARG_TEXT_PP(1));
    Relation table = relation_open(oid, AccessShareLock);

    if (!table->rd_tableam && table->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is not a table", RelationGetRelationName(table)));
    if (table->rd_rel->relispartition)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is a partition, and is distributed as its table is",
                       RelationGetRelationName(table)));
    parse_policy(table, policy);
    relation_close(table, NoLock);
    run_on_policies(schema, "DELETE FROM", THAT_TABLE, oid, policy);
    run_on_policies(schema, "INSERT INTO", "VALUES ($1, $2)", oid, policy);
    PG_RETURN_VOID();
}
