/* Shared and recursive CTEs. Each is an init plan whose rows are stored as its readers ask for them. */
#include "translate/postgres/plan/builder.h"
#include "translate/postgres/query/query.h"

#include <optimizer/optimizer.h>
#include <optimizer/tlist.h>

typedef struct Cte {
    int id;                     /* of a producer */
    const Recursion *recursion; /* or else this */
    const char *name;
    const SubPlan *subplan;
    Boundary *home; /* where it runs again when it is correlated; else NULL */

    /* While a recursion's step is being built: */
    Boundary *step;
    const RecursiveUnion *loop;
    bool is_step_fed;
} Cte;

static void add_init_plan(Builder *builder, Cte *cte, Plan *plan, bool is_correlated)
{
    SubPlan *subplan = subplan_new(builder, CTE_SUBLINK, plan);

    subplan_run_once(builder, subplan, list_make1(parameter_new(builder, NULL)), is_correlated);
    subplan->plan_name = psprintf("CTE %s", cte->name);
    cte->subplan = subplan;
    cte->home = is_correlated ? builder->boundary : NULL;
}

static Stream scan_cte(Builder *builder, const Cte *cte, const DxlNode *node)
{
    List *columns = planner_subplan_get_plan(builder->root, cte->subplan)->targetlist;
    CteScan *scan = makeNode(CteScan);

    if (cte->home)
        cte->home->reads++;
    scan->ctePlanId = cte->subplan->plan_id;
    scan->cteParam = linitial_int(cte->subplan->setParam);
    return stream_scan_whole(&scan->scan, plan_add_entry(builder, RTE_CTE, cte->name, columns), columns,
                             node);
}

static List *attribute_columns(const DxlNode *node)
{
    return list_of_ints(dxl_ints(node, ATTR_Columns));
}

static void produce(Builder *builder, const DxlNode *node)
{
    Cte *cte = PALLOC_NEW(Cte);
    int reads = boundary_count_reads(builder), scans = list_length(builder->scanned);
    Stream stream = stream_refine(builder, stream_build(builder, dxl_last_child(node)), node);

    cte->id = (int)dxl_int(node, ATTR_CTEId);
    cte->name = psprintf("shared%d", list_length(builder->root->glob->subplans) + 1);
    add_init_plan(builder, cte, stream_arrange(builder, stream, attribute_columns(node)).plan,
                  boundary_count_reads(builder) != reads);
    subplan_detach_scans(builder, scans);
    builder->ctes = lcons(cte, builder->ctes);
}

Stream stream_from_sequence(Builder *builder, const DxlNode *node)
{
    FOR_EACH_CHILD (child, node) {
        if (child->tag == DXL_CTEProducer)
            produce(builder, child);
        else if (dxl_is_physical(child) && child != dxl_last_child(node))
            builder_refuse(builder, "a Sequence of other than CTEs");
    }

    Stream stream = stream_refine(builder, stream_build(builder, dxl_last_child(node)), node);
    plan_set_estimates(stream.plan, node); /* which include the producers' costs */
    return stream;
}

Stream stream_from_consumer(Builder *builder, const DxlNode *node)
{
    FOR_EACH (Cte, cte, builder->ctes) {
        if (cte->id != dxl_int(node, ATTR_CTEId))
            continue;

        Stream stream = scan_cte(builder, cte, node);
        stream.columns = attribute_columns(node);
        if (list_length(stream.columns) == list_length(stream.plan->targetlist))
            return stream_refine(builder, stream, node);
    }
    builder_refuse(builder, "a CTEConsumer that matches no producer");
}

/* UNION without ALL remembers the rows that it has seen in a hash table. */
static void remove_duplicates(Builder *builder, RecursiveUnion *loop, const SetOperationStmt *operation)
{
    if (!grouping_is_hashable(operation->groupClauses))
        builder_refuse(builder, "a recursive UNION of types that cannot be hashed");
    loop->numCols = list_length(operation->groupClauses);
    loop->dupColIdx = PALLOC_ARRAY(AttrNumber, loop->numCols);
    loop->dupOperators = extract_grouping_ops(operation->groupClauses);
    loop->dupCollations = PALLOC_ARRAY(Oid, loop->numCols);
    for (int i = 0; i < loop->numCols; i++) {
        loop->dupColIdx[i] = (AttrNumber)(i + 1);
        loop->dupCollations[i] = list_nth_oid(operation->colCollations, i);
    }
    loop->numGroups = plan_count_groups(&loop->plan);
}

static Cte *plan_recursion(Builder *builder, const Recursion *recursion)
{
    Cte *cte = PALLOC_NEW(Cte);
    RecursiveUnion *loop = makeNode(RecursiveUnion);
    int reads = boundary_count_reads(builder);
    Boundary step;

    *cte = (Cte){ .recursion = recursion, .name = recursion->name, .step = &step, .loop = loop };
    builder->recursions =
        lcons(cte, builder->recursions); /* so that its step finds it before an earlier copy */
    loop->wtParam = parameter_new(builder, NULL)->paramid;
    plan_wrap(loop, query_build(builder, recursion->seed));
    if (recursion->last_rows)
        dxl_set_real(builder->statement->arena, recursion->last_rows, ATTR_Rows,
                     clamp_row_est(recursive_worktable_factor * loop->plan.plan_rows));
    boundary_enter(builder, &step, NULL);
    loop->plan.righttree = query_build(builder, recursion->step);
    boundary_leave(builder, loop->plan.righttree);
    cte->step = NULL;
    loop->plan.total_cost += loop->plan.righttree->total_cost;
    loop->plan.plan_rows += loop->plan.righttree->plan_rows;
    if (!recursion->operation->all)
        remove_duplicates(builder, loop, recursion->operation);
    add_init_plan(builder, cte, &loop->plan, boundary_count_reads(builder) != reads);
    return cte;
}

static Stream scan_work_table(Builder *builder, Cte *cte, const DxlNode *node)
{
    List *columns = cte->loop->plan.targetlist;
    Index entry = plan_add_entry(builder, RTE_CTE, cte->name, columns);
    WorkTableScan *scan = makeNode(WorkTableScan);

    /* Its scans would share one position. */
    if (cte->is_step_fed)
        builder_refuse(builder, "a recursion that reads its last rows twice");
    cte->is_step_fed = true;
    cte->step->reads++;
    scan->wtParam = cte->loop->wtParam;
    statement_entry(builder->statement, entry)->self_reference = true;
    return stream_scan_whole(&scan->scan, entry, columns, node);
}

Stream stream_from_recursion(Builder *builder, const DxlNode *node, List *operands)
{
    const HostTable *table = statement_attached(builder->statement, node);

    FOR_EACH (Cte, cte, builder->recursions) {
        if (cte->recursion == table->recursion && cte->step)
            return scan_work_table(builder, cte, node);
        /* A correlated one belongs to the boundary where it was planned, which may have been left. */
        if (cte->recursion == table->recursion && !cte->home && !operands)
            return scan_cte(builder, cte, node);
    }

    Boundary *outer_caller = builder->caller;
    List *outer_arguments = builder->arguments;

    builder->caller = builder->boundary;
    builder->arguments = operands;
    const Cte *cte = plan_recursion(builder, table->recursion);
    builder->caller = outer_caller;
    builder->arguments = outer_arguments;
    return scan_cte(builder, cte, node);
}
