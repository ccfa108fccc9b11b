/* Indexes, the keys that they enforce, and the expressions that they hold. */
#include "translate/postgres/catalog/catalog.h"
#include "translate/postgres/query/query.h"

#include <access/amapi.h>
#include <access/genam.h>
#include <access/relation.h>
#include <access/transam.h>
#include <catalog/catalog.h>
#include <catalog/pg_am.h>
#include <catalog/pg_index.h>
#include <rewrite/rewriteManip.h>
#include <storage/bufmgr.h>
#include <utils/fmgroids.h>
#include <utils/partcache.h>
#include <utils/snapmgr.h>

#include <math.h>

/* A table's Mdid changes whenever its size has by the factor 2^(1/this). */
static const double SIZE_STEPS_PER_DOUBLING = 4;

enum { PARTIAL_INDEX_BITS = 16 };

static bool index_row_has(Oid index, AttrNumber column)
{
    HeapTuple row = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
    bool has_value = row && !heap_attisnull(row, column, NULL);

    if (row)
        ReleaseSysCache(row);
    return has_value;
}

/* The given part of each index that has one: a list of lists. */
static List *list_index_parts(Relation table, AttrNumber column, List *(*read)(Relation))
{
    List *indexes = table->rd_rel->relhasindex ? RelationGetIndexList(table) : NIL;
    List *parts = NIL;

    for (int i = 0; i < list_length(indexes); i++) {
        if (!index_row_has(list_nth_oid(indexes, i), column))
            continue;

        Relation index = relation_open(list_nth_oid(indexes, i), AccessShareLock);
        parts = lappend(parts, index->rd_index->indisvalid ? read(index) : NIL);
        relation_close(index, NoLock);
    }
    return parts;
}

/* PostgreSQL does not say which functions have a result for every argument. These are often indexed. */
static bool function_may_fail(Oid function, void *unused)
{
    static const Oid total[] = { F_LOWER_TEXT, F_UPPER_TEXT,         F_BTRIM_TEXT,
                                 F_MD5_TEXT,   F_JSONB_OBJECT_FIELD, F_JSONB_OBJECT_FIELD_TEXT };

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(total); i++)
        if (function == total[i])
            return false;
    return true;
}

static bool may_fail(Node *node, void *unused)
{
    if (!node)
        return false;
    if (IsA(node, FuncExpr) || IsA(node, OpExpr)
            ? check_functions_in_node(node, function_may_fail, NULL)
            : !IsA(node, Var) && !IsA(node, Const) && !IsA(node, RelabelType) && !IsA(node, CoalesceExpr) &&
                  !IsA(node, List))
        return true;
    return expression_tree_walker(node, may_fail, unused);
}

/* A partial index's expression may fail on the rows that it leaves out. */
static List *read_total_expressions(Relation index)
{
    List *total = NIL;

    FOR_EACH (Node, expression, RelationGetIndexExpressions(index))
        if (!RelationGetIndexPredicate(index) || !may_fail(expression, NULL))
            total = lappend(total, expression);
    return total;
}

List *catalog_indexed_expressions(Relation table)
{
    List *expressions = NIL;

    FOR_EACH (List, held, list_index_parts(table, Anum_pg_index_indexprs, read_total_expressions))
        expressions = list_concat_unique(expressions, held);
    return expressions;
}

bool catalog_has_partial_index(Relation table)
{
    return list_index_parts(table, Anum_pg_index_indpred, RelationGetIndexPredicate) != NIL;
}

Mdid catalog_table_mdid(Statement *statement, Relation table, List *predicate)
{
    Mdid mdid = { RelationGetRelid(table), .major = 1, .kind = MDID_RELATION };

    if (statement->dialect == DIALECT_CLASSIC)
        mdid.kind = MDID_OBJECT;
    if (statement_is_portable(statement))
        return mdid;
    if (table->rd_tableam)
        mdid.major += (uint16_t)(SIZE_STEPS_PER_DOUBLING * log2(1.0 + RelationGetNumberOfBlocks(table)));
    FOR_EACH (List, condition,
              predicate ? list_index_parts(table, Anum_pg_index_indpred, RelationGetIndexPredicate) : NIL)
        if (PLACE_OF(condition) < PARTIAL_INDEX_BITS && condition &&
            predicate_implied_by(condition, predicate, false))
            mdid.minor |= 1 << PLACE_OF(condition);
    return mdid;
}

List *catalog_index_columns(Relation index, Index table)
{
    List *expressions = RelationGetIndexExpressions(index);
    List *columns = NIL;
    int used = 0;

    if (table != 1)
        ChangeVarNodes((Node *)expressions, 1, (int)table, 0);
    for (int i = 0; i < index->rd_index->indnatts; i++) {
        AttrNumber attribute = index->rd_index->indkey.values[i];
        Oid type, collation;
        int32 typmod;

        if (attribute)
            get_atttypetypmodcoll(index->rd_index->indrelid, attribute, &type, &typmod, &collation);
        columns = lappend(columns, attribute ? makeVar((int)table, attribute, type, typmod, collation, 0)
                                             : list_nth(expressions, used++));
    }
    return columns;
}

static List *open_indexes(const Request *request, Relation table)
{
    List *oids = table->rd_rel->relhasindex ? RelationGetIndexList(table) : NIL;
    List *indexes = NIL;

    for (int i = 0; i < list_length(oids); i++)
        indexes = lappend(indexes, object_open(request, list_nth_oid(oids, i)));
    return indexes;
}

/* Rows that older snapshots still see may be missing from a new index. */
static bool is_ready(Relation index)
{
    return index->rd_index->indisvalid &&
           (!index->rd_index->indcheckxmin ||
            TransactionIdPrecedes(HeapTupleHeaderGetXmin(index->rd_indextuple->t_data), TransactionXmin));
}

List *catalog_usable_indexes(Statement *statement, Relation table, Index entry, List *conditions)
{
    List *usable = NIL;

    FOR_EACH (RelationData, index, open_indexes(&(Request){ statement }, table)) {
        List *predicate = RelationGetIndexPredicate(index);

        ChangeVarNodes((Node *)predicate, 1, (int)entry, 0);
        if (is_ready(index) && predicate_implied_by(predicate, conditions, false))
            usable = lappend(usable, index);
    }
    return usable;
}

void index_add_list(const Request *request, DxlNode *relation, Relation table)
{
    DxlNode *list = dxl_add_new(request->arena, relation, DXL_IndexInfoList);
    MdidKind kind = request->statement->dialect == DIALECT_CLASSIC ? MDID_OBJECT : MDID_INDEX;
    int partial_count = 0;

    FOR_EACH (RelationData, index,
              IgnoreSystemIndexes && IsSystemRelation(table) ? NIL : open_indexes(request, table)) {
        if (!is_ready(index) && index->rd_index->indisvalid)
            catalog_keep_briefly(request, RelationGetRelid(table));
        /* An expression's place changes with the table's columns and its other indexes. */
        catalog_watch(RelationGetRelid(table), RelationGetRelid(index));

        bool is_partial = index_row_has(RelationGetRelid(index), Anum_pg_index_indpred);
        int bit = is_partial ? partial_count++ : PARTIAL_INDEX_BITS;
        if (!is_ready(index) || (is_partial && statement_is_portable(request->statement)))
            continue;
        object_add_mdid(request, list, DXL_IndexInfo, kind, RelationGetRelid(index));
        if (bit < PARTIAL_INDEX_BITS && request->mdid.minor >> bit & 1)
            dxl_set_flag(request->arena, (DxlNode *)dxl_last_child(list), ATTR_IsImplied, true);
    }
}

bool catalog_key_has_collation(Relation index, int key, Oid collation)
{
    return !index->rd_indcollation[key] || index->rd_indcollation[key] == collation;
}

static bool has_default_family(Relation index, int key, const Node *column)
{
    return lookup_type_cache(exprType(column), TYPECACHE_BTREE_OPFAMILY)->btree_opf ==
           index->rd_opfamily[key];
}

List *index_unique_keys(const Request *request, Relation table)
{
    List *keys = NIL;

    FOR_EACH (RelationData, index, open_indexes(request, table)) {
        const FormData_pg_index *row = index->rd_index;
        List *places = NIL;

        if (!row->indisunique || !row->indimmediate || !row->indisvalid || RelationGetIndexPredicate(index))
            continue;
        FOR_EACH (Node, column, list_truncate(catalog_index_columns(index, 1), row->indnkeyatts))
            if (IsA(column, Var) &&
                catalog_key_has_collation(index, PLACE_OF(column), exprCollation(column)) &&
                has_default_family(index, PLACE_OF(column), column))
                places = lappend_int(places, ((Var *)column)->varattno - 1);
        if (list_length(places) == row->indnkeyatts)
            keys = lappend(keys, places);
    }
    return keys;
}

Oid index_holding(const Request *request, Relation table, const Node *expression, AttrNumber *column)
{
    FOR_EACH (RelationData, index, open_indexes(request, table)) {
        FOR_EACH (Node, held, RelationGetIndexPredicate(index) ? NIL : catalog_index_columns(index, 1)) {
            *column = (AttrNumber)(PLACE_OF(held) + 1);
            if (equal(held, expression))
                return RelationGetRelid(index);
        }
    }
    return InvalidOid;
}

/* Among the table's columns as the optimizer sees them; -1 when it is none of them. */
static int place_of(const Request *request, Relation table, const Node *column)
{
    if (IsA(column, Var))
        return ((const Var *)column)->varattno - 1;
    FOR_EACH (Node, expression,
              statement_is_portable(request->statement) ? NIL : catalog_indexed_expressions(table))
        if (equal(expression, column))
            return RelationGetNumberOfAttributes(table) + PLACE_OF(expression);
    return -1;
}

static const char *kind_of(Relation index)
{
    switch (index->rd_rel->relam) {
    case BTREE_AM_OID:
        return "B-tree";
    case HASH_AM_OID:
        return "Hash";
    case BRIN_AM_OID:
        return "Brin";
    default:
        return GetIndexAmRoutineByAmId(index->rd_rel->relam, false)->amgettuple ? "Gist" : "Gin";
    }
}

static void set_order(const Request *request, DxlNode *object, Relation index, int key_count)
{
    Text directions = { .arena = request->arena }, nulls = { .arena = request->arena };

    for (int key = 0; key < key_count; key++) {
        text_printf(&directions, key ? ",%s" : "%s",
                    index->rd_indoption[key] & INDOPTION_DESC ? "DESC" : "ASC");
        text_printf(&nulls, key ? ",%s" : "%s",
                    index->rd_indoption[key] & INDOPTION_NULLS_FIRST ? "FIRST" : "LAST");
    }
    dxl_set_text(request->arena, object, ATTR_SortDirection, text_string(&directions));
    dxl_set_text(request->arena, object, ATTR_NullsDirection, text_string(&nulls));
}

/* A plan asks for leaves to be merged only where DXL shows the table as partitioned: by some column. */
static bool can_merge_leaves(const Request *request, Relation table)
{
    const PartitionKeyData *key = RelationGetPartitionKey(table);

    return !statement_is_portable(request->statement) && list_length(key->partexprs) < key->partnatts;
}

/* The predicate is spelled out whole or not at all. An index that returns no rows counts its entries. */
static void add_predicate(const Request *request, DxlNode *object, Relation table, Relation index)
{
    DxlNode *element = dxl_add_new(request->arena, object, DXL_IndexPredicate);
    const DxlNode *predicate = constraint_to_dxl(
        request->statement, table, list_make1(make_ands_explicit(RelationGetIndexPredicate(index))));
    double rows = table->rd_rel->reltuples;

    if (predicate)
        dxl_add(request->arena, element, predicate);
    if (index->rd_rel->relkind == RELKIND_INDEX && index->rd_indam->amgettuple && rows > 0 &&
        index->rd_rel->reltuples >= 0 && statistics_may_show(request, RelationGetRelid(table), 0))
        dxl_set_real(request->arena, element, ATTR_Selectivity,
                     Min(Max(index->rd_rel->reltuples, 1) / rows, 1));
}

/* The keys end before the first one that DXL cannot describe. */
const DxlNode *fetch_index(const Request *request)
{
    Arena *arena = request->arena;
    Relation index = object_open(request, request->mdid.oid);
    Relation table = object_open(request, index->rd_index->indrelid);
    DxlNode *object = object_new(request, DXL_Index, RelationGetRelationName(index));
    DxlNode *families = dxl_add_new(arena, object, DXL_Opfamilies);
    bool is_btree = index->rd_rel->relam == BTREE_AM_OID;
    bool can_order =
        is_btree && (index->rd_rel->relkind == RELKIND_INDEX || can_merge_leaves(request, table));
    List *keys = NIL, *returnable = NIL;

    FOR_EACH (Node, column, catalog_index_columns(index, 1)) {
        int number = PLACE_OF(column), place = place_of(request, table, column);

        if (place < 0)
            continue;
        if (is_btree || (index->rd_rel->relkind == RELKIND_INDEX && index_can_return(index, number + 1)))
            returnable = lappend_int(returnable, place);
        if (number == list_length(keys) && number < index->rd_index->indnkeyatts &&
            catalog_key_has_collation(index, number, exprCollation(column))) {
            keys = lappend_int(keys, place);
            object_add_oid(request, families, DXL_Opfamily, index->rd_opfamily[number]);
            can_order &= has_default_family(index, number, column);
        }
    }
    if (!keys)
        return NULL;
    dxl_set_flag(arena, object, ATTR_IsClustered, index->rd_index->indisclustered);
    dxl_set_flag(arena, object, ATTR_AmCanOrder, can_order);
    dxl_set_text(arena, object, ATTR_IndexType, kind_of(index));
    dxl_set_ints(arena, object, ATTR_KeyColumns, object_ints(request, keys));
    dxl_set_ints(arena, object, ATTR_IncludedColumns, (DxlInts){ 0 });
    dxl_set_ints(arena, object, ATTR_ReturnableColumns, object_ints(request, returnable));
    if (is_btree)
        set_order(request, object, index, list_length(keys));
    if (RelationGetIndexPredicate(index))
        add_predicate(request, object, table, index);
    return object;
}
