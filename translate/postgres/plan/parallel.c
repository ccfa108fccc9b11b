/* A pipeline is divided by letting its processes share the scan that drives it. Each joins its rows to the
 * whole of every inner side, and a Gather collects the results, sorted or partly aggregated where that is
 * what comes next. The estimated costs in the plan stay those of one process. */
#include "translate/postgres/plan/parallel.h"

#include "translate/postgres/catalog/catalog.h"

#include <access/parallel.h>
#include <catalog/pg_am.h>
#include <catalog/pg_proc.h>
#include <optimizer/clauses.h>
#include <optimizer/cost.h>
#include <optimizer/paths.h>
#include <storage/bufmgr.h>

/* Work that every process repeats also slows the others: this share of it counts as a loss. */
static const double REPEATED_WORK_LOSS = 0.5;
/* In units of parallel_setup_cost: a cheaper hash table is built by each process rather than shared. */
static const double SHARED_HASH_THRESHOLD = 0.5;

/* What the nodes above expect of a plan's rows. */
typedef struct Demand {
    bool order;      /* that of an index */
    bool only_first; /* a limit may stop it early */
} Demand;

typedef struct Division {
    bool is_possible;
    double pages; /* of the scans that the processes share */
    Cost repeated;
} Division;

typedef enum Collection { COLLECT_BELOW, COLLECT_ROWS, COLLECT_SORTED, COLLECT_AGGREGATED } Collection;

typedef struct Choice {
    Collection collection;
    int workers;
    Cost gain;
} Choice;

static Division assess(Builder *builder, Plan *plan, bool keeps_order);

static Division assess_scan(Builder *builder, const Scan *scan, Oid index, bool keeps_order)
{
    Relation table = statement_open(builder->statement,
                                    statement_entry(builder->statement, scan->scanrelid)->relid, NoLock);

    if (RelationGetParallelWorkers(table, -1) == 0 ||
        (index &&
         (keeps_order || statement_open(builder->statement, index, NoLock)->rd_rel->relam != BTREE_AM_OID)))
        return (Division){ 0 };

    double pages = RelationGetNumberOfBlocks(table);
    if (IsA(scan, SeqScan))
        return (Division){ true, pages };
    /* Index pages are what the processes take in turn, and a few rows lie on one. */
    return (Division){ scan->plan.plan_rows > MaxHeapTuplesPerPage * 4, Min(pages, scan->plan.plan_rows) };
}

static bool keeps_inner_rows(const Plan *join)
{
    return ((const Join *)join)->jointype == JOIN_RIGHT || ((const Join *)join)->jointype == JOIN_FULL;
}

static bool can_share_hash(Builder *builder, Plan *hash)
{
    return enable_parallel_hash && hash->total_cost >= SHARED_HASH_THRESHOLD * parallel_setup_cost &&
           assess(builder, hash->lefttree, false).is_possible;
}

static Division assess_join(Builder *builder, Plan *join, bool keeps_order)
{
    Division outer = keeps_inner_rows(join) ? (Division){ 0 } : assess(builder, join->lefttree, keeps_order);
    Plan *inner = join->righttree;

    if (!outer.is_possible)
        return outer;
    if (IsA(inner, Hash) && can_share_hash(builder, inner)) {
        Division shared = assess(builder, inner->lefttree, false);

        outer.repeated += shared.repeated;
        outer.pages = Max(outer.pages, shared.pages);
    } else if (IsA(inner, Hash) || !((NestLoop *)join)->nestParams) {
        outer.repeated += inner->total_cost;
    }
    return outer;
}

static Division assess_all(Builder *builder, List *inputs, bool keeps_order)
{
    Division all = { inputs != NIL };

    FOR_EACH (Plan, input, inputs) {
        Division one = assess(builder, input, keeps_order);

        if (!one.is_possible)
            return one;
        all.pages += one.pages;
        all.repeated += one.repeated;
    }
    return all;
}

static bool is_partial_hash_aggregate(const Agg *agg)
{
    List *calls = aggregate_list_calls(agg);

    return agg->aggstrategy == AGG_HASHED && calls &&
           DO_AGGSPLIT_SKIPFINAL(linitial_node(Aggref, calls)->aggsplit);
}

static Division assess(Builder *builder, Plan *plan, bool keeps_order)
{
    gpos_check_stack(builder->statement->arena->task);
    if (!plan->parallel_safe)
        return (Division){ 0 };
    switch (nodeTag(plan)) {
    case T_SeqScan:
    case T_BitmapHeapScan:
        return assess_scan(builder, (Scan *)plan, InvalidOid, keeps_order);
    case T_IndexScan:
        return assess_scan(builder, (Scan *)plan, ((IndexScan *)plan)->indexid, keeps_order);
    case T_IndexOnlyScan:
        return assess_scan(builder, (Scan *)plan, ((IndexOnlyScan *)plan)->indexid, keeps_order);
    case T_HashJoin:
    case T_NestLoop:
        return assess_join(builder, plan, keeps_order);
    case T_Agg:
        return is_partial_hash_aggregate((Agg *)plan) && !plan->qual ? assess(builder, plan->lefttree, false)
                                                                     : (Division){ 0 };
    case T_Result:
    case T_ProjectSet:
    case T_SubqueryScan:
    case T_Append:
        return assess_all(builder, plan_list_inputs(plan), keeps_order);
    default:
        return (Division){ 0 };
    }
}

/* The leader takes part less the more workers it has to listen to. These are PostgreSQL's figures. */
static double count_processes(int workers)
{
    return workers + (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

/* The node that makes the bitmap, or the first that does, must put it in shared memory. */
static void share_bitmap(Plan *plan)
{
    if (IsA(plan, BitmapIndexScan)) {
        ((BitmapIndexScan *)plan)->isshared = true;
        return;
    }
    if (IsA(plan, BitmapOr))
        ((BitmapOr *)plan)->isshared = true;
    share_bitmap(linitial(plan_list_inputs(plan)));
}

static void divide(Builder *builder, Plan *plan, int workers)
{
    List *inputs = plan_list_inputs(plan);

    if (IsA(plan, HashJoin) && can_share_hash(builder, plan->righttree)) {
        plan->parallel_aware = plan->righttree->parallel_aware = true;
        ((Hash *)plan->righttree)->rows_total = plan->righttree->plan_rows;
    } else if (plan->righttree) {
        inputs = list_make1(plan->lefttree);
    } else if (!inputs || IsA(plan, BitmapHeapScan)) {
        plan->parallel_aware = true;
        if (inputs)
            share_bitmap(plan->lefttree);
        inputs = NIL;
    }
    if (!IsA(plan, Agg))
        plan->plan_rows = clamp_row_est(plan->plan_rows / count_processes(workers));
    FOR_EACH (Plan, input, inputs)
        divide(builder, input, workers);
}

/* One more for each tripling of the table, as in PostgreSQL. */
static int count_workers(double pages)
{
    double threshold = Max(min_parallel_table_scan_size, 1);
    int workers = pages >= min_parallel_table_scan_size;

    while (workers && workers < max_parallel_workers_per_gather && pages >= threshold * 3) {
        workers++;
        threshold *= 3;
    }
    return workers;
}

/* `top` is divided along with `pipeline`, the plan at or below it that assess() understands. */
static Choice weigh(Builder *builder, Collection collection, const Plan *top, Plan *pipeline,
                    bool keeps_order)
{
    Division division = top->parallel_safe ? assess(builder, pipeline, keeps_order) : (Division){ 0 };
    int workers = division.is_possible ? count_workers(division.pages) : 0;

    if (!workers)
        return (Choice){ 0 };

    double processes = count_processes(workers);
    double rows = collection == COLLECT_AGGREGATED ? Min(top->plan_rows * processes, pipeline->plan_rows)
                                                   : top->plan_rows;
    return (Choice){ collection, workers,
                     (top->total_cost - division.repeated) * (1 - 1 / processes) -
                         division.repeated * REPEATED_WORK_LOSS - parallel_setup_cost -
                         rows * parallel_tuple_cost };
}

static bool can_split(const Agg *agg)
{
    if (agg->aggstrategy == AGG_SORTED && (!IsA(agg->plan.lefttree, Sort) || !enable_gathermerge))
        return false;
    FOR_EACH (Aggref, call, aggregate_list_calls(agg))
        if (call->aggsplit != AGGSPLIT_SIMPLE || call->aggdistinct || call->aggorder ||
            !catalog_aggregate_splits(call->aggfnoid))
            return false;
    return true;
}

static Choice choose_here(Builder *builder, Plan *plan, Demand demand)
{
    if (IsA(plan, Sort) && enable_gathermerge)
        return weigh(builder, COLLECT_SORTED, plan, plan->lefttree, false);
    if (IsA(plan, Agg) && can_split((Agg *)plan))
        return weigh(builder, COLLECT_AGGREGATED, plan,
                     ((Agg *)plan)->aggstrategy == AGG_SORTED ? plan->lefttree->lefttree : plan->lefttree,
                     false);
    return demand.only_first ? (Choice){ 0 } : weigh(builder, COLLECT_ROWS, plan, plan, demand.order);
}

/* Those that run once. */
static List *list_divisible_inputs(Plan *plan)
{
    if (IsA(plan, NestLoop) && IsA(plan->righttree, Material) && !((NestLoop *)plan)->nestParams)
        return plan_list_inputs(plan);
    if (IsA(plan, NestLoop) || IsA(plan, RecursiveUnion))
        return list_make1(plan->lefttree);
    return IsA(plan, BitmapHeapScan) ? NIL : plan_list_inputs(plan);
}

static Demand demand_below(const Plan *plan, Demand demand)
{
    switch (nodeTag(plan)) {
    case T_Sort:
    case T_Hash:
        return (Demand){ 0 };
    case T_Agg:
        return ((const Agg *)plan)->aggstrategy == AGG_SORTED ? (Demand){ true, demand.only_first }
                                                              : (Demand){ !plan->parallel_safe };
    case T_Limit:
        return (Demand){ true, true };
    case T_WindowAgg:
    case T_MergeJoin:
        return (Demand){ true, demand.only_first };
    default:
        return demand;
    }
}

/* The best of collecting here and of doing so anywhere below. */
static Choice choose(Builder *builder, Plan *plan, Demand demand)
{
    Choice below = { COLLECT_BELOW };

    if (plan->total_cost <= parallel_setup_cost)
        return below;
    FOR_EACH (Plan, input, list_divisible_inputs(plan))
        below.gain += choose(builder, input, demand_below(plan, demand)).gain;

    Choice here = choose_here(builder, plan, demand);
    return here.gain > below.gain ? here : below;
}

/* With `order`, a Sort whose keys are in the same places, it merges. */
static Plan *gather(Builder *builder, Plan *input, const Sort *order, int workers, double rows)
{
    int rescan = parameter_new(builder, NULL)->paramid;
    Plan *plan;

    if (order) {
        GatherMerge *merge = makeNode(GatherMerge);

        *merge = (GatherMerge){ merge->plan,       workers,           rescan,
                                order->numCols,    order->sortColIdx, order->sortOperators,
                                order->collations, order->nullsFirst };
        plan = plan_wrap(merge, input);
    } else {
        Gather *any = makeNode(Gather);

        any->num_workers = workers;
        any->rescan_param = rescan;
        plan = plan_wrap(any, input);
    }
    plan->plan_rows = rows;
    builder->gathers = lappend(builder->gathers, plan);
    builder->root->glob->parallelModeNeeded = true;
    return plan;
}

/* A partial aggregate's targets start with the keys, in the aggregate's order. */
static const Sort *order_of_keys(const Agg *partial)
{
    const Sort *below = (const Sort *)partial->plan.lefttree;
    Keys keys = keys_new(below->numCols);
    Sort *order = makeNode(Sort);

    for (int i = 0; i < below->numCols; i++) {
        for (int key = 0; key < partial->numCols; key++) {
            if (partial->grpColIdx[key] == below->sortColIdx[i]) {
                keys.positions[order->numCols] = (AttrNumber)(key + 1);
                keys.operators[order->numCols] = below->sortOperators[i];
                keys.collations[order->numCols] = below->collations[i];
                keys.nulls_first[order->numCols++] = below->nullsFirst[i];
                break;
            }
        }
    }
    keys.count = order->numCols;
    return keys.count ? sort_by(keys) : NULL;
}

static Plan *apply(Builder *builder, Plan *plan, Demand demand)
{
    Choice choice = choose(builder, plan, demand);
    double rows = plan->plan_rows;

    if (choice.gain <= 0)
        return plan;
    if (choice.collection == COLLECT_BELOW) {
        FOR_EACH (Plan, input, list_divisible_inputs(plan))
            plan_replace_input(plan, PLACE_OF(input), apply(builder, input, demand_below(plan, demand)));
        return plan;
    }
    if (choice.collection != COLLECT_AGGREGATED) {
        divide(builder, plan, choice.workers);
        return gather(builder, plan, IsA(plan, Sort) ? (Sort *)plan : NULL, choice.workers, rows);
    }

    Agg *partial = aggregate_make_partial(builder, (Agg *)plan);
    divide(builder, &partial->plan, choice.workers);
    plan->lefttree =
        gather(builder, &partial->plan, partial->aggstrategy == AGG_SORTED ? order_of_keys(partial) : NULL,
               choice.workers, clamp_row_est(rows * choice.workers));
    return plan;
}

Plan *parallelize(Builder *builder, const Query *query, Plan *top)
{
    List *subplans = builder->root->glob->subplans;
    Cost cost = top->total_cost;

    FOR_EACH (Plan, subplan, subplans)
        cost = Max(cost, subplan->total_cost);
    if (cost <= parallel_setup_cost || !IsUnderPostmaster || IsParallelWorker() ||
        !max_parallel_workers_per_gather || max_parallel_hazard((Query *)query) == PROPARALLEL_UNSAFE)
        return top;
    FOR_EACH (Plan, subplan, subplans)
        parallel_mark_safe(builder, subplan);
    parallel_mark_safe(builder, top);
    FOR_EACH (SubPlan, subplan, builder->boundary->init_plans) {
        Plan **plan = (Plan **)&lfirst(list_nth_cell(subplans, subplan->plan_id - 1));

        *plan = apply(builder, *plan, (Demand){ true, subplan->subLinkType == EXISTS_SUBLINK });
        (*plan)->parallel_safe = false; /* or workers would be sent it */
    }
    return apply(builder, top, (Demand){ true });
}

void parallel_pass_parameters(Builder *builder)
{
    FOR_EACH (Plan, plan, builder->gathers) {
        Bitmapset *needed = bms_copy(plan->lefttree->extParam);

        if (IsA(plan, Gather))
            ((Gather *)plan)->initParam = bms_del_member(needed, ((Gather *)plan)->rescan_param);
        else
            ((GatherMerge *)plan)->initParam = bms_del_member(needed, ((GatherMerge *)plan)->rescan_param);
    }
}
