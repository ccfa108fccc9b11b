#include "gpopt/algebra/format.h"

#include "gpopt/algebra/rewrite.h"
#include "naucrates/scalar/format.h"

void format_column(Optimizer *opt, Text *out, ColId id)
{
    const Column *column = &opt->columns.items[id];

    if (column->definition) {
        format_scalar(opt, out, column->definition);
        return;
    }
    if (column->table)
        text_printf(out, "%s.", table_alias(column->table));
    text_append(out, column->name);
}

static void format_reference(void *opt, Text *out, const Scalar *column)
{
    format_column(opt, out, column->column);
}

void format_scalar(Optimizer *opt, Text *out, const Scalar *scalar)
{
    scalar_format(&(ScalarFormatter){ opt->pool, opt, format_reference }, out, scalar);
}

void format_order(Optimizer *opt, Text *out, const Order *order)
{
    for (uint32_t i = 0; i < order->count; i++) {
        const MdOperator *op = md_operator(opt->catalog, order->keys[i].op);

        text_append(out, i ? ", " : "(");
        format_column(opt, out, order->keys[i].column);
        text_append(out, op && op->comparison == CMP_GT ? " desc" : "");
    }
    text_append(out, ")");
}

static void format_subject(Text *out, const Expr *expr)
{
    static const char *const kinds[] = {
        [JOIN_INNER] = "inner", [JOIN_LEFT] = "left", [JOIN_FULL] = "full",
        [JOIN_SEMI] = "semi",   [JOIN_ANTI] = "anti",
    };

    if (expr->op == OP_GET)
        text_printf(out, " %s", table_alias(expr->table));
    else if (expr->op == OP_JOIN)
        text_printf(out, " %s", kinds[expr->join_kind]);
    else if (expr->op == OP_VALUES)
        text_printf(out, " of %u rows", expr->row_count);
    else if (expr->op == OP_WITH || expr->op == OP_CONSUMER)
        text_printf(out, " cte%u", expr->cte->id);
    else if ((expr->op == OP_GROUP_BY || expr->op == OP_LIMIT) && expr->per_segment)
        text_append(out, " partial");
    for (uint32_t i = 0; expr->op == OP_MULTI_JOIN && i < expr->inputs.count; i++)
        text_printf(out, "%s%s", i ? ", " : " ", kinds[expr->kinds[i]]);
}

void format_operator(Optimizer *opt, Text *out, const Expr *expr)
{
    bool has_keys = expr->op == OP_GROUP_BY || expr->op == OP_WINDOW;

    text_append(out, operator_name(expr->op));
    format_subject(out, expr);
    for (uint32_t i = 0; has_keys && i < expr->columns.count; i++) {
        text_append(out, i ? ", " : " by ");
        format_column(opt, out, expr->columns.items[i]);
    }
    if (expr->order) {
        text_append(out, " order ");
        format_order(opt, out, expr->order);
    }
    for (uint32_t i = 0; i < expr->items.count; i++) {
        text_printf(out, "%s%s := ", i ? ", " : " ", opt->columns.items[expr->items.items[i].column].name);
        format_scalar(opt, out, expr->items.items[i].value);
    }
    for (uint32_t i = 0; i < expr->args.count && expr->op != OP_VALUES; i++) {
        text_append(out, i ? ", " : " with ");
        format_scalar(opt, out, expr->args.items[i]);
    }
    if (expr->predicate && !scalar_is_true(expr->predicate)) {
        text_append(out, expr->inputs.count > 1 ? " on " : " where ");
        format_scalar(opt, out, expr->predicate);
    }
}

static void format_subtree(Optimizer *opt, Text *out, const Expr *expr, int depth)
{
    ScalarList subqueries = expr_subqueries(opt, expr);

    gpos_check_stack(opt->task);
    text_printf(out, "%*s", 2 * depth, "");
    format_operator(opt, out, expr);
    text_append(out, "\n");
    for (uint32_t i = 0; i < expr->inputs.count; i++)
        format_subtree(opt, out, expr_input(expr, i), depth + 1);
    if (expr->op == OP_WITH)
        format_subtree(opt, out, expr->cte->body, depth + 1);
    for (uint32_t i = 0; i < subqueries.count; i++) {
        text_printf(out, "%*sSubPlan %u\n", 2 * depth + 2, "", subqueries.items[i]->subquery->serial);
        format_subtree(opt, out, subquery_body(subqueries.items[i]->subquery), depth + 2);
    }
}

const char *format_tree(Optimizer *opt, const Expr *tree)
{
    Text text = { opt->arena };

    format_subtree(opt, &text, tree, 0);
    return text_string(&text);
}
