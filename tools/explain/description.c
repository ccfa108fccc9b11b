/* The walk over a plan: slices, subplans, estimates, and which selector serves which scan. */
#include "tools/explain/description.h"

#include "naucrates/scalar/format.h"
#include "tools/explain/wording.h"

typedef struct Describer {
    Phraser phraser;
    PlanDescription description;
    GHashTable *actuals;   /* OperatorCounters by element */
    PlanOperator *current; /* whose expressions are being read */
    uint32_t subplan_count;
} Describer;

/* DXL counts the bitmap expression as a scalar; EXPLAIN shows it as operators. */
static bool is_operator(const DxlNode *node)
{
    return dxl_is_physical(node) || node->tag == DXL_BitmapIndexProbe || node->tag == DXL_BitmapAnd ||
           node->tag == DXL_BitmapOr;
}

static void read_estimates(PlanOperator *op)
{
    const DxlNode *properties = dxl_find(op->node, DXL_Properties);
    const DxlNode *cost = properties ? dxl_find(properties, DXL_Cost) : NULL;

    if (!cost)
        return;
    op->has_estimates = true;
    op->startup_cost = dxl_real(cost, ATTR_StartupCost);
    op->total_cost = dxl_real(cost, ATTR_TotalCost);
    op->rows = dxl_real(cost, ATTR_Rows);
    op->width = dxl_real(cost, ATTR_Width);
}

static PlanOperator *describe_operator(Describer *describer, const DxlNode *node, const PlanOperator *parent)
{
    Arena *arena = describer->phraser.arena;
    PlanOperator *op = ARENA_NEW(arena, PlanOperator);
    PlanOperator *outer = describer->current;

    gpos_check_stack(arena->task);
    gpos_check_cancelled(arena->task);
    op->node = node;
    op->id = describer->description.operators.count;
    op->parent = parent;
    op->depth = parent ? parent->depth + 1 : 0;
    op->senders = dxl_ints(node, ATTR_InputSegments).count;
    op->receivers = dxl_ints(node, ATTR_OutputSegments).count;
    op->slice = op->senders ? describer->description.slice_count++ : parent ? parent->slice : 0;
    op->actual = g_hash_table_lookup(describer->actuals, node);
    vector_push(arena, &describer->description.operators, op);
    read_estimates(op);
    operator_set_title(&describer->phraser, op);

    for (uint32_t i = 0; i < node->children.count; i++) {
        if (is_operator(dxl_child(node, i)))
            describe_operator(describer, dxl_child(node, i), op);
    }
    describer->current = op;
    operator_set_details(&describer->phraser, op);
    describer->current = outer;
    return op;
}

static uint32_t describe_subplan(void *context, const DxlNode *subplan)
{
    static const char *const kinds[][2] = { { "ExistsSubPlan", "EXISTS" },
                                            { "NotExistsSubPlan", "NOT EXISTS" },
                                            { "AnySubPlan", "ANY" },
                                            { "AllSubPlan", "ALL" } };
    Describer *describer = context;
    uint32_t number = ++describer->subplan_count;
    PlanOperator *root = describe_operator(describer, dxl_last_child(subplan), describer->current);
    const DxlNode *test = dxl_find(subplan, DXL_TestExpr);
    Text label = { .arena = describer->phraser.arena };

    text_printf(&label, "SubPlan %u", number);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (dxl_text_is(subplan, ATTR_SubPlanType, kinds[i][0]))
            text_printf(&label, ": %s", kinds[i][1]);
    }
    if (test && test->children.count && dxl_child(test, 0)->tag != DXL_ConstValue)
        text_printf(&label, " %s", phrase_scalar(&describer->phraser, dxl_child(test, 0)));
    root->subplan = label.bytes;
    return number;
}

/* A selector is known by its own id where it has one, else by its scan's. */
static void *selector_key(int64_t id, bool is_own_id)
{
    return GSIZE_TO_POINTER((size_t)id * 2 + is_own_id);
}

static void link_scan(Arena *arena, PlanOperator *scan, GHashTable *selectors, void *key)
{
    for (const GSList *link = g_hash_table_lookup(selectors, key); link; link = link->next)
        vector_push(arena, &scan->selectors, link->data);
}

static void link_selectors(Session *session, const PlanDescription *description)
{
    Arena *arena = &session->arena;
    GHashTable *selectors = session_hash_table(session, NULL, NULL);

    for (uint32_t i = description->operators.count; i-- > 0;) {
        PlanOperator *op = description->operators.items[i];

        if (op->node->tag != DXL_PartitionSelector)
            continue;

        bool has_own_id = dxl_attr(op->node, ATTR_SelectorId);
        void *key = selector_key(dxl_int(op->node, has_own_id ? ATTR_SelectorId : ATTR_ScanId), has_own_id);
        GSList link = { op, g_hash_table_lookup(selectors, key) };
        g_hash_table_insert(selectors, key, arena_copy(arena, &link, sizeof link));
    }
    for (uint32_t i = 0; i < description->operators.count; i++) {
        PlanOperator *op = description->operators.items[i];
        DxlInts ids = dxl_ints(op->node, ATTR_SelectorIds);
        int64_t scan = dxl_int_or(op->node, ATTR_PrintablePartIndexId, dxl_int(op->node, ATTR_PartIndexId));

        for (uint32_t j = 0; j < ids.count; j++)
            link_scan(arena, op, selectors, selector_key(ids.items[j], true));
        if (scan)
            link_scan(arena, op, selectors, selector_key(scan, false));
    }
}

static const char *describe_dispatch(Arena *arena, const DxlNode *holder)
{
    const DxlNode *keys = dxl_find(holder, DXL_DirectDispatchInfo);
    Text out = { .arena = arena };

    for (uint32_t i = 0; keys && i < keys->children.count; i++) {
        const DxlNode *key = dxl_child(keys, i);

        for (uint32_t j = 0; j < key->children.count; j++) {
            text_append(&out, j ? ", " : out.length ? ", (" : "(");
            scalar_format_value(&out, datum_from_dxl(arena, dxl_child(key, j)));
            text_append(&out, j + 1 == key->children.count ? ")" : "");
        }
    }
    return out.bytes;
}

PlanDescription plan_describe(Session *session, const DxlNode *plan, const RunResult *run)
{
    Describer describer = { .phraser = { .on_subplan = describe_subplan, .context = &describer },
                            .description = { .slice_count = 1 },
                            .actuals = session_hash_table(session, NULL, NULL) };
    const DxlNode *root = dxl_child(plan, 0);

    for (uint32_t i = 0; run && i < run->operators.count; i++)
        g_hash_table_insert(describer.actuals, (DxlNode *)run->operators.items[i].node,
                            &run->operators.items[i]);
    phraser_open(&describer.phraser, session, plan);
    describe_operator(&describer, root, NULL);
    link_selectors(session, &describer.description);

    const char *dispatch = describe_dispatch(&session->arena, plan);
    describer.description.direct_dispatch = dispatch ? dispatch : describe_dispatch(&session->arena, root);
    return describer.description;
}
