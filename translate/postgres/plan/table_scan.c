/* A scan of a whole table, and the shorter ways to its rows that the optimizer does not know: their
 * addresses, and a small partial index that has them all, such as one of a single partition. */
#include "translate/postgres/catalog/catalog.h"
#include "translate/postgres/plan/builder.h"

#include <access/sysattr.h>
#include <access/tableam.h>
#include <catalog/pg_am.h>
#include <catalog/pg_operator.h>
#include <optimizer/clauses.h>
#include <optimizer/cost.h>
#include <optimizer/plancat.h>

/* The operator by which the condition compares ctid with a value, or with ANY of several; else 0. */
static Oid address_operator(const Node *condition)
{
    const OpExpr *single = (const OpExpr *)condition;
    const ScalarArrayOpExpr *several = (const ScalarArrayOpExpr *)condition;
    bool is_single = IsA(condition, OpExpr);
    List *operands =
        is_single ? single->args
        : IsA(condition, ScalarArrayOpExpr) && several->useOr && several->opno == TIDEqualOperator
            ? several->args
            : NIL;

    if (list_length(operands) != 2 || !IsA(linitial(operands), Var) ||
        linitial_node(Var, operands)->varattno != SelfItemPointerAttributeNumber ||
        contain_var_clause(lsecond(operands)) || contain_volatile_functions(lsecond(operands)) ||
        contain_subplans(lsecond(operands)))
        return InvalidOid;
    return is_single ? single->opno : several->opno;
}

static Plan *scan_by_address(const Scanned *scanned, const Scan *scan)
{
    List *bounds = NIL;

    FOR_EACH (Node, condition, scan->plan.qual) {
        Oid op = address_operator(condition);

        if (op == TIDEqualOperator) {
            TidScan *some = PLAN_FROM_SCAN(TidScan, scan);

            some->tidquals = list_make1(condition);
            return &some->scan.plan;
        }
        if (op == TIDLessOperator || op == TIDLessEqOperator || op == TIDGreaterOperator ||
            op == TIDGreaterEqOperator)
            bounds = lappend(bounds, condition);
    }
    if (!bounds || !scanned->table->rd_tableam->scan_set_tidrange)
        return NULL;

    TidRangeScan *range = PLAN_FROM_SCAN(TidRangeScan, scan);
    range->tidrangequals = bounds;
    return &range->scan.plan;
}

static Cost estimate_whole_index(Relation index)
{
    BlockNumber pages;
    double rows, visible;

    estimate_rel_size(index, NULL, &pages, &rows, &visible);
    return (pages + rows) * random_page_cost + rows * (cpu_tuple_cost + cpu_index_tuple_cost);
}

static Plan *scan_partial_index(Builder *builder, const Scanned *scanned, const Scan *scan)
{
    Probe probe = { DXL_IndexScan, .conditions = scan->plan.qual, .may_skip_table = enable_indexonlyscan };
    Scan best = *scan;

    FOR_EACH (RelationData, index,
              catalog_usable_indexes(builder->statement, scanned->table, scanned->entry, scan->plan.qual)) {
        if (index->rd_rel->relam == BTREE_AM_OID && RelationGetIndexPredicate(index) &&
            estimate_whole_index(index) < best.plan.total_cost) {
            best.plan.total_cost = estimate_whole_index(index);
            probe.index = RelationGetRelid(index);
        }
    }
    best.plan.qual = NIL;
    /* The conditions are already in terms of the leaf. */
    return probe.index ? index_scan_make(builder, &(Scanned){ scanned->entry, scanned->table }, &probe, &best)
                       : NULL;
}

Plan *table_scan_make(Builder *builder, const Scanned *scanned, const Scan *scan)
{
    Plan *plan = enable_tidscan ? scan_by_address(scanned, scan) : NULL;

    if (!plan && scan->plan.qual && enable_indexscan && !builder->statement->has_hints &&
        catalog_has_partial_index(scanned->table))
        plan = scan_partial_index(builder, scanned, scan);
    return plan ? plan : &PLAN_FROM_SCAN(SeqScan, scan)->scan.plan;
}
