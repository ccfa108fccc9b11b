/* Join-driven partition selection, and the plan node that PostgreSQL lacks for it.
 *
 * Each leaf's scan stands behind a gate, a parameter that says "skip". The selector hands on the rows that go
 * into a hash table and finds the leaves that each could match. After the last row it closes the gates of all
 * other leaves. Gates start open, so a scan that runs early reads too much and never too little. */
#include "translate/postgres/plan/relay.h"

#include <executor/execPartition.h>

/* The items of custom_private. custom_exprs has the value of each parameter. */
enum { PRIVATE_PRUNING, PRIVATE_PARAMETERS, PRIVATE_ENTRY, PRIVATE_FIRST_GATE, PRIVATE_LEAF_COUNT };

typedef struct Selector {
    CustomScanState node;
    PartitionPruneState *pruning;
    List *parameters, *values;
    ParamExecData *gates;
    int leaf_count;
    Bitmapset *selected;
    bool is_finished;
} Selector;

static void begin(CustomScanState *node, EState *state, int flags)
{
    Selector *selector = (Selector *)node;
    PlanState *self = &node->ss.ps;
    Bitmapset *initial;

    relay_begin(node, state, flags);
    selector->parameters = relay_item(node, PRIVATE_PARAMETERS);
    selector->values = ExecInitExprList(((CustomScan *)self->plan)->custom_exprs, self);
    selector->gates = &state->es_param_exec_vals[intVal(relay_item(node, PRIVATE_FIRST_GATE))];
    selector->leaf_count = intVal(relay_item(node, PRIVATE_LEAF_COUNT));
#if PG_VERSION_NUM >= 180000
    selector->pruning =
        ExecInitPartitionExecPruning(self, selector->leaf_count, intVal(relay_item(node, PRIVATE_PRUNING)),
                                     bms_make_singleton(intVal(relay_item(node, PRIVATE_ENTRY))), &initial);
#else
    selector->pruning =
        ExecInitPartitionPruning(self, selector->leaf_count, relay_item(node, PRIVATE_PRUNING), &initial);
#endif
}

static void select_for_row(Selector *selector, TupleTableSlot *row)
{
    ExprContext *context = selector->node.ss.ps.ps_ExprContext;

    ResetExprContext(context);
    context->ecxt_outertuple = row;
    FOR_EACH (ExprState, value, selector->values) {
        ParamExecData *parameter =
            &context->ecxt_param_exec_vals[list_nth_int(selector->parameters, PLACE_OF(value))];

        parameter->value = ExecEvalExprSwitchContext(value, context, &parameter->isnull);
    }
#if PG_VERSION_NUM >= 180000
    selector->selected =
        bms_join(selector->selected, ExecFindMatchingSubPlans(selector->pruning, false, NULL));
#else
    selector->selected = bms_join(selector->selected, ExecFindMatchingSubPlans(selector->pruning, false));
#endif
}

static TupleTableSlot *next_row(CustomScanState *node)
{
    Selector *selector = (Selector *)node;
    TupleTableSlot *row = ExecProcNode(outerPlanState(node));

    if (!TupIsNull(row)) {
        if (bms_num_members(selector->selected) < selector->leaf_count)
            select_for_row(selector, row);
        return row;
    }
    for (int leaf = 0; leaf < selector->leaf_count; leaf++)
        if (!bms_is_member(leaf, selector->selected))
            selector->gates[leaf].value = BoolGetDatum(true);
    selector->is_finished = true;
    return NULL;
}

static void rescan(CustomScanState *node)
{
    Selector *selector = (Selector *)node;

    for (int leaf = 0; selector->is_finished && leaf < selector->leaf_count; leaf++)
        selector->gates[leaf].value = BoolGetDatum(false);
    selector->is_finished = false;
    relay_rescan(node);
}

static void explain(CustomScanState *node, List *ancestors, ExplainState *output)
{
    const Selector *selector = (Selector *)node;
    const RangeTblEntry *table = rt_fetch(intVal(relay_item(node, PRIVATE_ENTRY)), output->rtable);

    (void)ancestors;
    ExplainPropertyText("Partitioned Table", table->eref->aliasname, output);
    if (output->analyze && selector->is_finished)
        ExplainPropertyText("Partitions Selected",
                            psprintf("%d of %d", bms_num_members(selector->selected), selector->leaf_count),
                            output);
}

static const char NAME[] = "Partition Selector";

static Node *create_state(CustomScan *plan)
{
    static const CustomExecMethods methods = {
        .CustomName = NAME,
        .BeginCustomScan = begin,
        .ExecCustomScan = next_row,
        .EndCustomScan = relay_end,
        .ReScanCustomScan = rescan,
        .ExplainCustomScan = explain,
    };

    (void)plan;
    return relay_new_state(sizeof(Selector), &methods);
}

static const CustomScanMethods PLAN_METHODS = { NAME, create_state };

void selector_register(void)
{
    RegisterCustomScanMethods(&PLAN_METHODS);
}

static Expansion *find_scan(const Builder *builder, int64_t selector)
{
    for (int i = list_length(builder->expansions); i-- > 0;) {
        Expansion *expansion = list_nth(builder->expansions, i);

        for (uint32_t j = 0; expansion->dxl_plan == builder->dxl_plan && j < expansion->selectors.count; j++)
            if (expansion->selectors.items[j] == selector)
                return expansion;
    }
    return NULL;
}

static void add_gates(Builder *builder, Expansion *expansion)
{
    List *scans = plan_list_inputs(expansion->append);

    expansion->first_gate = list_length(builder->root->glob->paramExecTypes);
    FOR_EACH (Plan, scan, scans) {
        Param *skip = parameter_new(builder, (Expr *)makeBoolConst(false, false));

        lfirst(list_nth_cell(scans, PLACE_OF(scan))) =
            plan_gate(scan, list_make1(make_notclause((Expr *)skip)));
    }
}

/* Pruning at start-up would renumber the leaves. */
static void prune_only_per_row(PartitionPruneInfo *steps)
{
    FOR_EACH (List, tree, steps->prune_infos)
        FOR_EACH (PartitionedRelPruneInfo, table, tree)
            table->initial_pruning_steps = NIL;
}

/* A selection that changes from one run to the next is not made: what the scan returned may have been stored.
 * Nor is one for the inner side of a nested loop, which prunes by its parameters. */
Stream stream_from_selector(Builder *builder, const DxlNode *node)
{
    Expansion *expansion = find_scan(builder, dxl_int(node, ATTR_SelectorId));
    int reads = boundary_count_reads(builder);

    if (!dxl_is_physical(dxl_last_child(node)))
        builder_refuse(builder, "a PartitionSelector without an input");

    Stream stream = stream_build(builder, dxl_last_child(node));
    if (!expansion)
        return stream_refine(builder, stream, node);

    Scope input = scope_of(stream);
    CustomScan *selector = makeNode(CustomScan);
    Boundary boundary;

    boundary_enter(builder, &boundary, &input);
    List *conditions = conditions_from_dxl(builder, expansion->scope, dxl_find(node, DXL_PartFilterExpr));
    boundary_leave(builder, &selector->scan.plan);

    Node *pruning = boundary_count_reads(builder) == reads
                        ? expansion_plan_pruning(builder, expansion, conditions)
                        : NULL;
    if (!pruning)
        return stream_refine(builder, stream, node);
    prune_only_per_row(expansion_pruning_steps(builder, pruning));
    if (expansion->first_gate < 0)
        add_gates(builder, expansion);
    selector->methods = &PLAN_METHODS;
    selector->custom_exprs = boundary.arguments;
    selector->custom_private = list_make5(
        pruning, subplan_parameter_ids(boundary.parameters.values), makeInteger((int)expansion->table->relid),
        makeInteger(expansion->first_gate), makeInteger(list_length(expansion->leaves)));
    stream.plan = plan_wrap(selector, stream.plan);
    builder->selector_count++;
    return stream_refine(builder, stream, node);
}
