/* PostgreSQL keeps a node's hash table or sorted rows until the statement ends, so the branches of a
 * partition-wise join would together hold all that did not fit at once. This node stands above a branch, and
 * has it give its memory back after its last row. */
#include "translate/postgres/plan/relay.h"

typedef struct Release {
    CustomScanState node;
    bool is_finished;
} Release;

/* The last process to leave a shared hash table frees it. EXPLAIN ANALYZE reads a Sort's figures from its
 * rows' store. A Material that kept its rows would later add to them from an input that starts anew. */
static bool can_release(const PlanState *node)
{
    return (IsA(node, HashJoinState) && !node->plan->parallel_aware) || IsA(node, AggState) ||
           IsA(node, MaterialState) || (IsA(node, SortState) && !node->instrument);
}

/* A node that is rescanned drops what it holds if its input has changed, and leaves that input alone until it
 * is read again. `change` is a parameter that no plan has. */
static void release_memory(PlanState *node, int change)
{
    PlanState *inputs[] = { outerPlanState(node), innerPlanState(node) };

    check_stack_depth();
    if (can_release(node)) {
        for (size_t i = 0; i < COUNT_OF(inputs) && inputs[i]; i++)
            inputs[i]->chgParam = bms_add_member(inputs[i]->chgParam, change);
        ExecReScan(node);
    }
    for (size_t i = 0; i < COUNT_OF(inputs) && inputs[i]; i++)
        release_memory(inputs[i], change);
}

static TupleTableSlot *next_row(CustomScanState *node)
{
    Release *release = (Release *)node;
    const EState *state = node->ss.ps.state;

    if (release->is_finished)
        return NULL;

    TupleTableSlot *row = ExecProcNode(outerPlanState(node));
    if (!TupIsNull(row))
        return row;

    MemoryContext caller = MemoryContextSwitchTo(state->es_query_cxt);
    release_memory(outerPlanState(node), list_length(state->es_plannedstmt->paramExecTypes));
    MemoryContextSwitchTo(caller);
    release->is_finished = true;
    return NULL;
}

static void rescan(CustomScanState *node)
{
    ((Release *)node)->is_finished = false;
    relay_rescan(node);
}

static const char NAME[] = "Release Memory";

static Node *create_state(CustomScan *plan)
{
    static const CustomExecMethods methods = {
        .CustomName = NAME,
        .BeginCustomScan = relay_begin,
        .ExecCustomScan = next_row,
        .EndCustomScan = relay_end,
        .ReScanCustomScan = rescan,
    };

    (void)plan;
    return relay_new_state(sizeof(Release), &methods);
}

static const CustomScanMethods PLAN_METHODS = { NAME, create_state };

void release_register(void)
{
    RegisterCustomScanMethods(&PLAN_METHODS);
}

Plan *plan_release_memory(Plan *branch)
{
    CustomScan *release = makeNode(CustomScan);

    release->methods = &PLAN_METHODS;
    return plan_wrap(release, branch);
}
