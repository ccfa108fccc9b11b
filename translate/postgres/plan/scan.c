/* Scans of tables. A scan is translated once in terms of the query's table, and then for each of its leaves.
 */
#include "translate/postgres/catalog/catalog.h"
#include "translate/postgres/plan/builder.h"

#include <catalog/heap.h>
#include <optimizer/clauses.h>
#include <rewrite/rewriteManip.h>

void *plan_from_scan(void *node, const Scan *scan)
{
    NodeTag tag = nodeTag(node);

    *(Scan *)node = *scan;
    NodeSetTag(node, tag);
    return node;
}

static Expr *column_value(Relation table, Index entry, int attribute)
{
    int count = RelationGetNumberOfAttributes(table);

    if (attribute > count) {
        Node *expression = list_nth(catalog_indexed_expressions(table), attribute - count - 1);

        ChangeVarNodes(expression, 1, (int)entry, 0);
        return (Expr *)expression;
    }

    const FormData_pg_attribute *column = attribute < 0
                                              ? SystemAttributeDefinition((AttrNumber)attribute)
                                              : TupleDescAttr(RelationGetDescr(table), attribute - 1);
    return (Expr *)makeVar((int)entry, (AttrNumber)attribute, column->atttypid, column->atttypmod,
                           column->attcollation, 0);
}

static Scope *scope_of_table(const Scanned *scanned, const DxlNode *descriptor)
{
    Scope *scope = PALLOC_NEW(Scope);

    FOR_EACH_CHILD (column, dxl_find(descriptor, DXL_Columns))
        scope_add(scope, (int)dxl_int(column, ATTR_ColId),
                  column_value(scanned->table, scanned->entry, (int)dxl_int(column, ATTR_Attno)));
    return scope;
}

/* When a row to be written has changed meanwhile, the plan is run again, and its scan is handed the new
 * version for each outer row. PostgreSQL discards that version once it fails a search's recheck, although a
 * later outer row may match. So such a term always passes the recheck, and is tested as a filter. */
static void keep_new_version(Plan *scan)
{
    List *rechecked = IsA(scan, IndexScan)        ? ((IndexScan *)scan)->indexqualorig
                      : IsA(scan, BitmapHeapScan) ? ((BitmapHeapScan *)scan)->bitmapqualorig
                                                  : NIL;
    List *moved = NIL;

    FOR_EACH (Expr, term, rechecked) {
        if (!pull_paramids(term))
            continue;
        moved = lappend(moved, copyObject(term));
        lfirst(list_nth_cell(rechecked, PLACE_OF(term))) =
            make_orclause(list_make2(term, makeBoolConst(true, false)));
    }
    scan->qual = list_concat(moved, scan->qual);
}

static Plan *scan_table(Builder *builder, const Scanned *scanned, Scan scan, const Probe *probe,
                        List *recheck, const DxlNode *node)
{
    scan.scanrelid = scanned->entry;
    scan.plan.targetlist = scanned_translate(scanned, scan.plan.targetlist);
    scan.plan.qual = scanned_translate(scanned, scan.plan.qual);

    Plan *plan = !probe ? table_scan_make(builder, scanned, &scan)
                 : dxl_find(node, DXL_RecheckCond)
                     ? bitmap_scan_make(builder, scanned, probe, &scan, scanned_translate(scanned, recheck))
                     : index_scan_make(builder, scanned, probe, &scan);
    if (dxl_flag(dxl_find(node, DXL_TableDescriptor), ATTR_IsScannedOnce))
        keep_new_version(plan);
    if (dxl_flag(node, ATTR_Parallel))
        parallel_share_scan(builder, plan);
    return plan;
}

static Plan *scan_nothing(const Scan *scan)
{
    Result *nothing = makeNode(Result);
    List *nulls = NIL;

    FOR_EACH (TargetEntry, target, scan->plan.targetlist) {
        const Node *value = (Node *)target->expr;
        nulls = lappend(nulls, makeNullConst(exprType(value), exprTypmod(value), exprCollation(value)));
    }
    nothing->plan.targetlist = plan_make_targets(nulls);
    nothing->resconstantqual = (Node *)list_make1(makeBoolConst(false, false));
    return &nothing->plan;
}

static Plan *scan_leaves(Builder *builder, const Scanned *whole, const Scope *scope, const Scan *scan,
                         const Probe *probe, List *recheck, Keys order, const DxlNode *node)
{
    List *conditions =
        list_concat(list_concat_copy(scan->plan.qual, recheck), probe ? probe->conditions : NIL);
    Expansion *expansion = expansion_new(builder, whole->entry, conditions);
    Scan share = *scan;
    List *scans = NIL;

    if (dxl_find(node, DXL_Partitions) && dxl_find(node, DXL_Partitions)->children.count)
        expansion_keep_listed(expansion, dxl_find(node, DXL_Partitions));
    if (!expansion->leaves)
        return scan_nothing(scan);

    bool in_turn = !order.count || leaves_put_in_order(expansion, scan->plan.targetlist, order);
    share.plan.plan_rows = clamp_row_est(scan->plan.plan_rows / list_length(expansion->leaves));
    share.plan.total_cost /= list_length(expansion->leaves);
    FOR_EACH (RelOptInfo, leaf, expansion->leaves) {
        const RangeTblEntry *entry = statement_entry(builder->statement, leaf->relid);
        Scanned scanned = { leaf->relid, statement_open(builder->statement, entry->relid, NoLock), expansion,
                            leaf };

        if (entry->relkind == RELKIND_FOREIGN_TABLE)
            statement_refuse(builder->statement, FALLBACK_FOREIGN_TABLE, NULL);

        Plan *plan = scan_table(builder, &scanned, share, probe, recheck, node);
        scans = lappend(scans, order.count ? leaf_keep_order(builder, plan, probe->index, order) : plan);
    }
    expansion->dxl_plan = builder->dxl_plan;
    expansion->selectors = dxl_ints(node, ATTR_SelectorIds);
    expansion->scope = scope;

    Plan *plan = expansion_append(builder, expansion, scans, conditions, in_turn ? (Keys){ 0 } : order);
    plan_set_estimates(plan, node);
    return plan;
}

Stream stream_from_scan(Builder *builder, const DxlNode *node)
{
    const DxlNode *descriptor = dxl_find(node, DXL_TableDescriptor);
    Index entry = intVal(statement_attached(builder->statement, descriptor));
    Scanned scanned = { entry, statement_open(builder->statement, dxl_oid(descriptor, ATTR_Mdid), NoLock) };
    const Scope *scope = scope_of_table(&scanned, descriptor);
    const Probe *probe =
        probe_from_dxl(builder, scope, dxl_find(node, DXL_RecheckCond) ? dxl_child(node, 4) : node);
    List *recheck = conditions_from_dxl(builder, scope, dxl_find(node, DXL_RecheckCond));
    Scan scan = { 0 };
    Stream stream = stream_finish(builder, &scan.plan, scope, node);
    Keys order = keys_for_sorting(builder, stream, dxl_find(node, DXL_SortingColumnList));

    builder->scanned = lappend_int(builder->scanned, (int)entry);
    stream.plan = scanned.table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE
                      ? scan_leaves(builder, &scanned, scope, &scan, probe, recheck, order, node)
                      : scan_table(builder, &scanned, scan, probe, recheck, node);
    return stream;
}
