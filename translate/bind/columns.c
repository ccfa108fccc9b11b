/* A query's ColIds, and the scalars that read them. */
#include "translate/bind/binder.h"

/* In one list, whose column sets take memory by the square. PostgreSQL allows 1,664. */
enum { MOST_COLUMNS = 10000 };

static bool binding_matches(const void *item, const void *id)
{
    return ((const Binding *)item)->id == *(const int64_t *)id;
}

static Binding *find_binding(const Binder *binder, int64_t id)
{
    return hash_set_find(&binder->bindings, hash_mix(0, (uint64_t)id), binding_matches, &id);
}

static Binding *binding_of(Binder *binder, int64_t id)
{
    Binding *binding = find_binding(binder, id);

    if (!binding) {
        binding = arena_copy(binder->arena, &(Binding){ id }, sizeof *binding);
        hash_set_add(binder->arena, &binder->bindings, hash_mix(0, (uint64_t)id), binding);
    }
    return binding;
}

static void note_read(Binder *binder, const DxlNode *node, int64_t id)
{
    Binding *binding = binding_of(binder, id);

    if (!binding->reader)
        binding->reader = node;
}

static void note_all_read(Binder *binder, const DxlNode *node, DxlInts ids)
{
    for (uint32_t i = 0; i < ids.count; i++)
        note_read(binder, node, ids.items[i]);
}

static void survey_attribute(Binder *binder, const DxlNode *node, const DxlAttr *attr)
{
    switch (attr->key) {
    case ATTR_ColId:
    case ATTR_CtidCol:
    case ATTR_SegmentIdCol:
    case ATTR_TupleOidCol:
        if (node->tag != DXL_ProjElem)
            note_read(binder, node, dxl_attr_int(attr));
        break;
    case ATTR_Columns:
    case ATTR_PartitionColumns:
    case ATTR_InsertColumns:
    case ATTR_DeleteColumns:
        if (node->tag != DXL_LogicalCTEConsumer)
            note_all_read(binder, node, attr->ints);
        break;
    case ATTR_InputColumns:
        for (uint32_t i = 0; i < attr->int_lists.count; i++)
            note_all_read(binder, node, attr->int_lists.items[i]);
        break;
    default:
        break;
    }
}

static void check_width(Binder *binder, const DxlNode *node)
{
    const DxlNode *list = node->tag == DXL_TableDescriptor ? dxl_child(node, 0) : node;

    if (list->children.count > MOST_COLUMNS &&
        (list->tag == DXL_Columns || list->tag == DXL_ProjList || list->tag == DXL_OutputColumns))
        dxl_raise(binder->opt->task, node, ERROR_LIMIT, "%s has more than %d columns",
                  dxl_tag_name(node->tag), MOST_COLUMNS);
}

/* Finds the columns that anything reads. A table has dozens that nothing does, and those are never bound. */
void binder_survey(Binder *binder, const DxlNode *node)
{
    check_width(binder, node);
    if (node->tag == DXL_TableDescriptor || node->tag == DXL_Columns || node->tag == DXL_ConstValue ||
        node->tag == DXL_ConstTuple)
        return;
    gpos_check_stack(binder->opt->task);
    if (node->tag == DXL_LogicalCTEProducer)
        vector_push(binder->arena, &binder->producers, (Producer){ node });
    for (uint32_t i = 0; i < node->attrs.count; i++)
        survey_attribute(binder, node, &node->attrs.items[i]);
    for (uint32_t i = 0; i < node->children.count; i++)
        binder_survey(binder, dxl_child(node, i));
}

bool binder_is_read(const Binder *binder, int64_t id)
{
    const Binding *binding = find_binding(binder, id);

    return binding && binding->reader;
}

void binder_define(Binder *binder, int64_t id, ColId column)
{
    Binding *binding = binding_of(binder, id);

    binding->column = column;
    binding->is_defined = true;
}

ColId binder_define_column(Binder *binder, const DxlNode *node)
{
    const char *name = dxl_text(node, ATTR_ColName);
    ColId column =
        column_new(binder->opt, name ? name : "", dxl_oid(node, ATTR_TypeMdid),
                   (int32_t)dxl_int_or(node, ATTR_TypeModifier, -1), dxl_oid(node, ATTR_Collation));

    binder_define(binder, dxl_int(node, ATTR_ColId), column);
    return column;
}

ColId binder_column(Binder *binder, const DxlNode *node, int64_t id)
{
    const Binding *binding = binding_of(binder, id);

    if (!binding->is_defined)
        dxl_raise(binder->opt->task, node, ERROR_INPUT, "%s reads column %lld, which nothing defines",
                  dxl_tag_name(node->tag), (long long)id);
    return binding->column;
}

ColId binder_input_column(Binder *binder, const Expr **input, const DxlNode *node, int64_t id)
{
    return build_column(binder->opt, input, column_scalar(binder->opt, binder_column(binder, node, id)));
}

ColList binder_input_columns(Binder *binder, const Expr **input, const DxlNode *node, DxlInts ids)
{
    ColList columns = { 0 };

    for (uint32_t i = 0; i < ids.count; i++)
        vector_push(binder->arena, &columns, binder_input_column(binder, input, node, ids.items[i]));
    return columns;
}

void binder_refuse_strays(Binder *binder, const DxlNode *query, ColSet strays)
{
    if (bitset_is_empty(strays))
        return;
    for (uint32_t i = 0; i < binder->bindings.capacity; i++) {
        const Binding *binding = binder->bindings.slots[i].item;

        if (binding && binding->reader && binding->is_defined && bitset_has(strays, binding->column))
            dxl_raise(binder->opt->task, binding->reader, ERROR_INPUT,
                      "column %lld (%s) is read where it is out of scope", (long long)binding->id,
                      binder->opt->columns.items[binding->column].name);
    }
    dxl_raise(binder->opt->task, query, ERROR_INPUT, "the query reads a column where it is out of scope");
}

static const Scalar *read_column(void *context, const DxlNode *ident)
{
    Binder *binder = context;

    return column_scalar(binder->opt, binder_column(binder, ident, dxl_int(ident, ATTR_ColId)));
}

static const Scalar *read_test(Binder *binder, const DxlNode *node, const Expr **body)
{
    const DxlNode *operand = dxl_child(node, 0);

    if (operand->tag == DXL_TestExpr)
        return operand->children.count ? bind_scalar(binder, dxl_child(operand, 0))
                                       : scalar_bool(binder->opt->pool, true);

    ColId result = binder_input_column(binder, body, node, dxl_int(node, ATTR_ColId));
    return scalar_compare(binder->opt->pool, dxl_oid(node, ATTR_OperatorMdid), dxl_oid(node, ATTR_Collation),
                          bind_scalar(binder, operand), column_scalar(binder->opt, result));
}

static const Scalar *read_subquery(void *context, const DxlNode *node)
{
    Binder *binder = context;
    Optimizer *opt = binder->opt;

    if (node->tag == DXL_SubPlan)
        dxl_raise(opt->task, node, ERROR_INPUT, "a SubPlan belongs in a plan, not in a query");

    const Expr *body = bind_operator(binder, dxl_last_child(node), false);
    if (node->tag == DXL_ScalarSubquery) {
        ColId result = binder_input_column(binder, &body, node, dxl_int(node, ATTR_ColId));

        return build_subquery(opt, SUBQUERY_SCALAR, body, result, NULL);
    }
    if (node->tag == DXL_SubqueryAny || node->tag == DXL_SubqueryAll) {
        const Scalar *test = read_test(binder, node, &body);

        return build_subquery(opt, node->tag == DXL_SubqueryAny ? SUBQUERY_ANY : SUBQUERY_ALL, body,
                              NO_COLUMN, test);
    }

    const Scalar *exists = build_subquery(opt, SUBQUERY_EXISTS, body, NO_COLUMN, NULL);
    return node->tag == DXL_SubqueryExists ? exists : scalar_not(opt->pool, exists);
}

ScalarReader binder_scalar_reader(Binder *binder)
{
    return (ScalarReader){ binder->opt->pool, binder, read_column, read_subquery };
}

const Scalar *bind_scalar(Binder *binder, const DxlNode *node)
{
    return scalar_from_dxl(&binder->reader, node);
}
