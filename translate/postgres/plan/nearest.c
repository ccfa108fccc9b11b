/* Nearest neighbours: ORDER BY place <-> here, from an index that returns rows by their distance. The
 * optimizer knows only orders of columns, so it plans a sort, and that is replaced here where the index is
 * cheaper. */
#include "translate/postgres/catalog/catalog.h"
#include "translate/postgres/plan/builder.h"

#include <access/amapi.h>
#include <optimizer/clauses.h>
#include <optimizer/cost.h>
#include <optimizer/plancat.h>
#include <rewrite/rewriteManip.h>

/* Distances that the index computes for each row that it returns, most of them to entries that it passes
 * over. */
static const double DISTANCES_PER_ROW = 10;

/* Passes over the elements that hand on their input's rows. */
static const DxlNode *find_source(const DxlNode *node)
{
    while (node->tag == DXL_Result || node->tag == DXL_GatherMotion)
        node = dxl_last_child(node);
    return node;
}

static Node *read_from_table(Node *node, void *columns)
{
    if (node && IsA(node, Var) && ((Var *)node)->varno == INDEX_VAR)
        return (Node *)list_nth_node(TargetEntry, columns, ((Var *)node)->varattno - 1)->expr;
    return expression_tree_mutator(node, read_from_table, columns);
}

/* A scan does not test what its index's predicate implies. */
static List *with_predicate(Builder *builder, List *keyed, const Plan *scan, Oid index)
{
    List *predicate = RelationGetIndexPredicate(statement_open(builder->statement, index, NoLock));

    ChangeVarNodes((Node *)predicate, 1, (int)((const Scan *)scan)->scanrelid, 0);
    return list_concat(predicate, keyed);
}

/* The same targets over the table's own columns, with all conditions as quals. False for what is no such
 * scan. */
static bool undo_scan(Builder *builder, const Plan *plan, Scan *scan)
{
    List *keyed = NIL, *columns = NIL;

    if (IsA(plan, IndexScan)) {
        keyed = with_predicate(builder, ((const IndexScan *)plan)->indexqualorig, plan,
                               ((const IndexScan *)plan)->indexid);
    } else if (IsA(plan, BitmapHeapScan)) {
        keyed = ((const BitmapHeapScan *)plan)->bitmapqualorig;
    } else if (IsA(plan, IndexOnlyScan)) {
        keyed = with_predicate(builder, ((const IndexOnlyScan *)plan)->indexqual, plan,
                               ((const IndexOnlyScan *)plan)->indexid);
        columns = ((const IndexOnlyScan *)plan)->indextlist;
    } else if (!IsA(plan, SeqScan)) {
        return false;
    }
    *scan = *(const Scan *)plan;
    scan->plan.lefttree = NULL;
    scan->plan.targetlist = (List *)read_from_table((Node *)plan->targetlist, columns);
    scan->plan.qual = (List *)read_from_table((Node *)list_concat_copy(keyed, plan->qual), columns);
    return true;
}

/* The value as a distance from a key of the index, with that on the left, if the index sorts it this way. */
static OpExpr *match_distance(Relation index, Index table, Expr *value, Oid sort_operator)
{
    if (!IsA(value, OpExpr) || list_length(((OpExpr *)value)->args) != 2)
        return NULL;

    OpExpr *distance = copyObject((OpExpr *)value);
    if (!contain_var_clause(linitial(distance->args)) && get_commutator(distance->opno)) {
        CommuteOpExpr(distance);
        set_opfuncid(distance);
    }

    Node *origin = lsecond(distance->args);
    int key = index_find_key(index, table, linitial(distance->args), distance->inputcollid);
    Oid family = key < 0 ? InvalidOid : get_op_opfamily_sortfamily(distance->opno, index->rd_opfamily[key]);

    return family && get_op_opfamily_strategy(sort_operator, family) == BTLessStrategyNumber &&
                   !contain_var_clause(origin) && !contain_volatile_functions(origin)
               ? distance
               : NULL;
}

static bool match_index(Relation index, const Scan *scan, const Sort *sort, Probe *probe)
{
    if (!index->rd_indam->amcanorderbyop)
        return false;
    *probe = (Probe){ DXL_IndexScan, RelationGetRelid(index), scan->plan.qual,
                      .may_skip_table = enable_indexonlyscan };
    for (int i = 0; i < sort->numCols; i++) {
        const TargetEntry *key = list_nth(scan->plan.targetlist, sort->sortColIdx[i] - 1);
        OpExpr *distance = match_distance(index, scan->scanrelid, key->expr, sort->sortOperators[i]);

        if (!distance || sort->nullsFirst[i])
            return false;
        probe->distances = lappend(probe->distances, distance);
        probe->distance_orders = lappend_oid(probe->distance_orders, sort->sortOperators[i]);
    }
    return true;
}

/* The rows that pass the conditions are taken to lie evenly among the others. */
static Cost estimate_search(Relation table, const Scan *scan, double wanted)
{
    BlockNumber pages;
    double rows, visible;

    estimate_rel_size(table, NULL, &pages, &rows, &visible);
    rows = clamp_row_est(rows * Min(wanted / scan->plan.plan_rows, 1));
    return (1 + Min(rows, 2.0 * pages)) * random_page_cost +
           rows * (cpu_tuple_cost + cpu_index_tuple_cost + DISTANCES_PER_ROW * cpu_operator_cost);
}

static Plan *search_instead(Builder *builder, Sort *sort, double wanted)
{
    const Plan *input =
        plan_is_gather(sort->plan.lefttree) ? sort->plan.lefttree->lefttree : sort->plan.lefttree;
    Scan scan;
    Probe probe;

    if (sort->sortColIdx[0] > list_length(input->targetlist) ||
        !IsA(list_nth_node(TargetEntry, input->targetlist, sort->sortColIdx[0] - 1)->expr, OpExpr) ||
        !undo_scan(builder, input, &scan))
        return &sort->plan;

    const RangeTblEntry *entry = statement_entry(builder->statement, scan.scanrelid);
    Scanned scanned = { scan.scanrelid, statement_open(builder->statement, entry->relid, NoLock) };

    scan.plan.total_cost = estimate_search(scanned.table, &scan, wanted);
    if (scan.plan.total_cost >= sort->plan.total_cost && enable_sort && enable_seqscan)
        return &sort->plan;
    FOR_EACH (RelationData, index,
              catalog_usable_indexes(builder->statement, scanned.table, scanned.entry, scan.plan.qual)) {
        if (match_index(index, &scan, sort, &probe)) {
            if (input != sort->plan.lefttree || input->parallel_aware) /* such a search cannot be shared */
                builder_refuse_workers(builder);
            scan.plan.qual = NIL;
            return index_scan_make(builder, &scanned, &probe, &scan);
        }
    }
    return &sort->plan;
}

static double count_skipped(const Limit *limit)
{
    const Const *offset = (Const *)limit->limitOffset;

    return offset && IsA(offset, Const) ? (double)DatumGetInt64(offset->constvalue) : 0;
}

Plan *nearest_replace_sort(Builder *builder, Plan *plan, const DxlNode *node)
{
    const DxlNode *sort = node->tag == DXL_Limit ? find_source(dxl_child(node, 2)) : node;
    Plan **place = &plan;
    double wanted = plan->plan_rows;

    /* A security barrier between the sort and the scan would no longer show in the plan. */
    if (sort->tag != DXL_Sort || !enable_indexscan || builder->statement->has_hints ||
        !dxl_find(find_source(dxl_last_child(sort)), DXL_TableDescriptor))
        return plan;
    for (; *place && (IsA(*place, Result) || IsA(*place, Limit) || plan_is_gather(*place));
         place = &(*place)->lefttree)
        wanted += IsA(*place, Limit) ? count_skipped((Limit *)*place) : 0;
    if (*place && IsA(*place, Sort))
        *place = search_instead(builder, (Sort *)*place, wanted);
    return plan;
}
