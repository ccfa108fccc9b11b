/* A LogicalRollup is the UNION ALL of a Group for each of its sets. */
#include "executor/verify/binder.h"
#include "naucrates/dxl/rollup.h"
#include "naucrates/scalar/call.h"

typedef struct GroupingSet {
    ScalarPool *pool;
    ColSet absent; /* the keys that it lacks */
} GroupingSet;

static const Scalar *read_in_set(void *context, const Scalar *scalar)
{
    const GroupingSet *set = context;
    uint32_t mask = 0;

    if (scalar->kind == SCALAR_COLUMN && bitset_has(set->absent, scalar->column))
        return scalar_const(set->pool, datum_null(scalar->type));
    if (!call_is_grouping_mask(scalar))
        return NULL;
    for (uint32_t i = 0; i < scalar->count; i++)
        mask = mask << 1 | bitset_overlaps(scalar->args[i]->columns, set->absent);
    return scalar_const(set->pool, datum_integer(TYPE_INT4, (int32_t)mask));
}

static void add_set(QueryBinder *binder, Logical *all, const DxlNode *node, const Logical *input,
                    uint32_t size)
{
    const DxlNode *keys = dxl_find(node, DXL_GroupingColumns), *list = dxl_find(node, DXL_ProjList);
    Logical *group = naive_new_group(binder, input, keys, size);
    GroupingSet set = { binder->pool };
    ExpressionList values = { 0 };

    for (uint32_t i = size; i < keys->children.count; i++)
        set.absent = bitset_add(binder->arena, set.absent,
                                naive_column(binder, keys, dxl_int(dxl_child(keys, i), ATTR_ColId)));
    for (uint32_t i = 0; i < list->children.count; i++) {
        const Scalar *value = naive_bind_scalar(binder, dxl_child(dxl_child(list, i), 0));

        value = scalar_rewrite(binder->pool, naive_bind_calls(binder, group, value, NULL), read_in_set, &set);
        vector_push(binder->arena, &values, naive_compile(binder, all, value));
    }
    vector_push(binder->arena, &all->inputs, naive_finish(binder, group));
    vector_push(binder->arena, &all->renamings, values);
}

const Logical *naive_bind_rollup(QueryBinder *binder, const DxlNode *node, const Logical *input)
{
    const DxlNode *list = dxl_find(node, DXL_ProjList);
    DxlInts sizes = dxl_rollup_sizes(binder->arena->task, node);
    Logical *all = naive_new_operator(binder, LOGICAL_UNION);

    for (uint32_t i = 0; i < sizes.count; i++)
        add_set(binder, all, node, input, (uint32_t)sizes.items[i]);
    for (uint32_t i = 0; i < list->children.count; i++)
        naive_define_column(binder, all, dxl_int(dxl_child(list, i), ATTR_ColId),
                            dxl_text(dxl_child(list, i), ATTR_Alias),
                            all->renamings.items[0].items[i].scalar->type);
    return naive_finish(binder, all);
}
