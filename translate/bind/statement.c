/* The top of a query: its result, or the table that it changes. */
#include "gpopt/algebra/dml.h"
#include "translate/bind/binder.h"

/* A value for each column that is not dropped. Some hosts list the dropped ones too. */
static ColList bind_row(Binder *binder, const Dml *dml, const Expr **input, DxlKey key)
{
    const MdRelation *relation = dml->relation;
    ColList given = binder_input_columns(binder, input, dml->statement, dxl_ints(dml->statement, key));
    ColList live = { 0 };
    uint32_t stored = dml_value_index(relation, relation->column_count);
    uint32_t listed = 0;

    if (given.count == stored)
        return given;
    for (uint32_t place = 0; place < relation->column_count; place++) {
        if (relation->columns[place].attno < 0)
            continue;
        if (!relation->columns[place].dropped && listed < given.count)
            vector_push(binder->arena, &live, given.items[listed]);
        listed++;
    }
    if (given.count != listed && dml->kind != DML_DELETE)
        dxl_raise(binder->opt->task, dml->statement, ERROR_INPUT, "%s lists %u columns, but %s has %u",
                  dxl_key_name(key), given.count, relation->name, stored);
    return given.count == listed ? live : given;
}

static ColId bind_attribute(Binder *binder, const Expr **input, const DxlNode *node, DxlKey key)
{
    return dxl_attr(node, key) ? binder_input_column(binder, input, node, dxl_int(node, key)) : NO_COLUMN;
}

static const Expr *bind_dml(Binder *binder, const DxlNode *node, DmlKind kind)
{
    Dml *dml = ARENA_NEW(binder->arena, Dml);
    const Expr *input = bind_operator(binder, dxl_last_child(node), false);
    bool finds_rows = kind == DML_DELETE || kind == DML_UPDATE;

    *dml = (Dml){ kind,
                  kind == DML_CREATE ? md_created_relation(binder->arena, binder->opt->catalog, node)
                                     : bind_relation(binder, dxl_child(node, 0)),
                  node,
                  .row_id = NO_COLUMN,
                  .segment_id = NO_COLUMN,
                  .tuple_oid = NO_COLUMN,
                  .action = NO_COLUMN };
    if (kind != DML_DELETE)
        dml->new_values = bind_row(binder, dml, &input, ATTR_InsertColumns);
    if (finds_rows) {
        dml->old_values = bind_row(binder, dml, &input, ATTR_DeleteColumns);
        dml->row_id = bind_attribute(binder, &input, node, ATTR_CtidCol);
        dml->segment_id = bind_attribute(binder, &input, node, ATTR_SegmentIdCol);
    }
    if (finds_rows && dml->segment_id == NO_COLUMN && binder->opt->settings->can.motions)
        dxl_raise(binder->opt->task, node, ERROR_INPUT, "%s lacks the attribute SegmentIdCol",
                  dxl_tag_name(node->tag));
    if (dxl_flag(node, ATTR_PreserveOids))
        dml->tuple_oid = bind_attribute(binder, &input, node, ATTR_TupleOidCol);
    return build_dml(binder->opt, dml, input);
}

static LogicalQuery bind_select(Binder *binder, const DxlNode *root, const DxlNode *outputs)
{
    LogicalQuery query = { bind_operator(binder, root, true) };

    if (query.root->op == OP_LIMIT)
        query.order = query.root->order;
    if (limit_only_sorts(query.root))
        query.root = expr_input(query.root, 0);
    for (uint32_t i = 0; i < outputs->children.count; i++) {
        const DxlNode *ident = dxl_child(outputs, i);

        vector_push(binder->arena, &query.outputs,
                    binder_input_column(binder, &query.root, ident, dxl_int(ident, ATTR_ColId)));
    }
    return query;
}

LogicalQuery bind_query(Optimizer *opt, const DxlNode *query, const DxlNode *hints)
{
    static const DxlTag statements[] = {
        [DML_INSERT] = DXL_LogicalInsert,
        [DML_DELETE] = DXL_LogicalDelete,
        [DML_UPDATE] = DXL_LogicalUpdate,
        [DML_CREATE] = DXL_LogicalCTAS,
    };
    Binder binder = { opt, opt->arena };
    const DxlNode *root = dxl_last_child(query);
    size_t kind = 0;

    binder.reader = binder_scalar_reader(&binder);
    binder_survey(&binder, query);
    if (hints && hints->children.count)
        bind_hints(&binder, hints);
    while (root->tag == DXL_LogicalCTEAnchor)
        root = dxl_child(root, 0);
    while (kind < COUNT_OF(statements) && statements[kind] != root->tag)
        kind++;

    LogicalQuery bound = kind < COUNT_OF(statements)
                             ? (LogicalQuery){ bind_dml(&binder, root, (DmlKind)kind) }
                             : bind_select(&binder, root, dxl_child(query, 0));
    binder_refuse_strays(&binder, query, bound.root->props.outer);
    return bound;
}
