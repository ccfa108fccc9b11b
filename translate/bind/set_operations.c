/* UNION, INTERSECT and EXCEPT. */
#include "gpopt/algebra/setops.h"
#include "translate/bind/binder.h"

/* The input with a column of the operation's type for each of its columns. */
static SetOperand bind_operand(Binder *binder, const DxlNode *node, uint32_t index)
{
    Optimizer *opt = binder->opt;
    const DxlNode *outputs = dxl_child(node, 0);
    DxlIntLists ids = dxl_int_lists(node, ATTR_InputColumns);
    DxlInts own = index < ids.count ? ids.items[index] : (DxlInts){ 0 };
    SetOperand operand = { bind_operator(binder, dxl_child(node, index + 1), false) };
    ProjectionList casts = { 0 };

    if (own.count != outputs->children.count)
        dxl_raise(opt->task, node, ERROR_INPUT, "%s has %u columns, but InputColumns gives %u for input %u",
                  dxl_tag_name(node->tag), outputs->children.count, own.count, index + 1);
    operand.columns = binder_input_columns(binder, &operand.expr, node, own);
    for (uint32_t i = 0; i < own.count; i++) {
        const Scalar *column = column_scalar(opt, operand.columns.items[i]);
        Oid type = dxl_oid(dxl_child(outputs, i), ATTR_TypeMdid);
        const Scalar *cast = column->type == type ? NULL : scalar_cast(opt->pool, column, type);

        if (cast)
            operand.columns.items[i] =
                build_item(opt, &casts, opt->columns.items[column->column].name, cast)->column;
    }
    operand.expr = build_project(opt, operand.expr, casts);
    return operand;
}

static const Expr *bind_union(Binder *binder, const DxlNode *node)
{
    const DxlNode *outputs = dxl_child(node, 0);
    const ColId **sources = ARENA_ARRAY(binder->arena, const ColId *, node->children.count);
    ExprList inputs = { 0 };
    ColList columns = { 0 };

    for (uint32_t i = 0; i + 1 < node->children.count; i++) {
        SetOperand operand = bind_operand(binder, node, i);

        sources[i] = operand.columns.items;
        vector_push(binder->arena, &inputs, operand.expr);
    }
    for (uint32_t i = 0; i < outputs->children.count; i++) {
        ColId column = binder_define_column(binder, dxl_child(outputs, i));

        binder->opt->columns.items[column].width = column_width(binder->opt, sources[0][i]);
        vector_push(binder->arena, &columns, column);
    }

    const Expr *all = build_union_all(binder->opt, inputs, sources, columns);
    if (node->tag == DXL_UnionAll)
        return all;
    return columns.count ? build_group_by(binder->opt, all, columns, (ProjectionList){ 0 })
                         : build_first_rows(binder->opt, all, 1);
}

const Expr *bind_set_operation(Binder *binder, const DxlNode *node)
{
    if (node->tag == DXL_Union || node->tag == DXL_UnionAll)
        return bind_union(binder, node);

    const DxlNode *outputs = dxl_child(node, 0);
    JoinKind kind = node->tag == DXL_Intersect || node->tag == DXL_IntersectAll ? JOIN_SEMI : JOIN_ANTI;
    bool all = node->tag == DXL_IntersectAll || node->tag == DXL_DifferenceAll;
    SetOperand result = bind_operand(binder, node, 0);

    for (uint32_t i = 1; i + 1 < node->children.count; i++) {
        result.expr = build_set_filter(binder->opt, kind, all, result, bind_operand(binder, node, i));
        if (!result.expr)
            dxl_raise(binder->opt->task, node, ERROR_UNSUPPORTED, "%s over a type without an equality",
                      dxl_tag_name(node->tag));
    }
    for (uint32_t i = 0; i < outputs->children.count; i++)
        binder_define(binder, dxl_int(dxl_child(outputs, i), ATTR_ColId), result.columns.items[i]);
    return result.expr;
}
