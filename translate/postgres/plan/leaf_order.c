/* The order of a partitioned table's rows: where the bounds of its leaves give it, and whether a leaf's index
 * does. */
#include "translate/postgres/plan/builder.h"

#include <partitioning/partbounds.h>

static int strategy_in(const RelOptInfo *table, Keys keys, int key)
{
    return get_op_opfamily_strategy(keys.operators[key], table->part_scheme->partopfamily[key]);
}

/* Rows that agree on the whole partition key are in one partition, so further sort keys do not matter. A
 * list's partition of NULLs is its last. */
static bool bounds_follow(const RelOptInfo *table, List *values, Keys keys, int strategy)
{
    const PartitionSchemeData *scheme = table->part_scheme;

    if (!partitions_are_ordered(table->boundinfo, table->live_parts) ||
        (partition_bound_accepts_nulls(table->boundinfo) &&
         keys.nulls_first[0] != (strategy == BTGreaterStrategyNumber)))
        return false;
    for (int key = 0; key < Min(keys.count, scheme->partnatts); key++)
        if (!equal(expression_without_relabel(list_nth(values, key)),
                   expression_without_relabel(linitial(table->partexprs[key]))) ||
            keys.collations[key] != scheme->partcollation[key] || strategy_in(table, keys, key) != strategy)
            return false;
    return true;
}

static bool leaves_follow(const Expansion *expansion, RelOptInfo *table, List *values, Keys keys,
                          int strategy)
{
    Scanned scanned = { .expansion = table == expansion->table ? NULL : expansion, .leaf = table };

    if (bms_num_members(table->live_parts) > 1 &&
        !bounds_follow(table, scanned_translate(&scanned, values), keys, strategy))
        return false;
    for (int part = -1; (part = bms_next_member(table->live_parts, part)) >= 0;)
        if (table->part_rels[part] &&
            !leaves_follow(expansion, table->part_rels[part], values, keys, strategy))
            return false;
    return true;
}

bool leaves_put_in_order(Expansion *expansion, List *targets, Keys keys)
{
    List *values = NIL, *reversed = NIL;

    for (int key = 0; key < keys.count; key++)
        values = lappend(values, list_nth_node(TargetEntry, targets, keys.positions[key] - 1)->expr);
    if (leaves_follow(expansion, expansion->table, values, keys, BTLessStrategyNumber))
        return true;
    if (!leaves_follow(expansion, expansion->table, values, keys, BTGreaterStrategyNumber))
        return false;
    for (int i = list_length(expansion->leaves); i-- > 0;)
        reversed = lappend(reversed, list_nth(expansion->leaves, i));
    expansion->leaves = reversed;
    return true;
}

/* PostgreSQL attaches an index to its parent's whichever way its keys run. */
Plan *leaf_keep_order(Builder *builder, Plan *scan, Oid parent_index, Keys keys)
{
    Oid index = IsA(scan, IndexScan) ? ((IndexScan *)scan)->indexid : ((IndexOnlyScan *)scan)->indexid;
    Relation own = statement_open(builder->statement, index, NoLock);
    Relation parent = statement_open(builder->statement, parent_index, AccessShareLock);

    if (memcmp(own->rd_indoption, parent->rd_indoption,
               parent->rd_index->indnkeyatts * sizeof *own->rd_indoption) == 0)
        return scan;
    return plan_sort(scan, keys, 0);
}
