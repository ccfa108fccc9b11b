/* Derives an operator's logical properties from its inputs'. */
#include "gpopt/algebra/behaviour.h"
#include "naucrates/scalar/logic.h"

int64_t limit_bound(const Scalar *bound, int64_t absent)
{
    if (bound->kind != SCALAR_CONST)
        return -1;
    if (datum_is_null(bound->value))
        return absent;
    return bound->value.kind == DATUM_INTEGER && bound->value.integer >= 0 ? bound->value.integer : -1;
}

bool expr_passes_filter(const Expr *expr, uint32_t input, ColId column)
{
    if (expr->op == OP_JOIN)
        return expr->join_kind == JOIN_INNER || (input == 0 && expr->join_kind != JOIN_FULL);
    for (uint32_t i = 0; (expr->op == OP_GROUP_BY || expr->op == OP_WINDOW) && i < expr->columns.count; i++)
        if (expr->columns.items[i] == column)
            return true;
    return expr->op == OP_SELECT || expr->op == OP_PROJECT;
}

void colset_add_all(Optimizer *opt, ColSet *set, ColSet more)
{
    *set = bitset_union(opt->arena, *set, more);
}

void colset_add(Optimizer *opt, ColSet *set, ColId column)
{
    if (column != NO_COLUMN)
        *set = bitset_add(opt->arena, *set, column);
}

static void read_scalar(Optimizer *opt, Props *props, const Scalar *scalar)
{
    colset_add_all(opt, &props->reads, scalar->columns);
    props->own_traits |= scalar->traits;
}

void props_add_items(Optimizer *opt, const Expr *expr, Props *props)
{
    ColSet not_null = expr_input(expr, 0)->props.not_null;

    for (uint32_t i = 0; i < expr->items.count; i++) {
        Projection item = expr->items.items[i];

        colset_add(opt, &props->outputs, item.column);
        if (aggregate_is_count(item.value) || scalar_is_never_null(opt->pool, item.value, not_null))
            colset_add(opt, &props->not_null, item.column);
    }
}

void props_add_bounds(const Expr *expr, int64_t absent, Props *props)
{
    for (uint32_t i = 0; i < expr->args.count; i++)
        if (limit_bound(expr->args.items[i], absent) < 0)
            props->own_traits |= TRAIT_MAY_FAIL;
}

void props_add_aggregates(Optimizer *opt, const Expr *expr, Props *props)
{
    props_add_items(opt, expr, props);
    for (uint32_t i = 0; i < expr->items.count; i++) {
        const Scalar *value = expr->items.items[i].value;
        const MdAggregate *aggregate =
            value->kind == SCALAR_AGGREGATE ? md_aggregate(opt->catalog, value->op) : NULL;

        if (value->kind == SCALAR_AGGREGATE && !(aggregate && aggregate->replica_safe))
            props->own_traits |= TRAIT_ORDER_DEPENDENT;
    }
}

void expr_derive_props(Optimizer *opt, Expr *expr)
{
    const OperatorOps *ops = operator_ops(expr->op);
    Props props = { .size = 1 };
    KeyList keys = { 0 };

    if (expr->inputs.count) {
        props.outputs = expr_input(expr, 0)->props.outputs;
        props.not_null = expr_input(expr, 0)->props.not_null;
    } else {
        props.outputs = columns_as_set(opt, expr->columns);
    }
    if (expr->predicate)
        read_scalar(opt, &props, expr->predicate);
    for (uint32_t i = 0; i < expr->items.count; i++)
        read_scalar(opt, &props, expr->items.items[i].value);
    for (uint32_t i = 0; i < expr->args.count; i++)
        read_scalar(opt, &props, expr->args.items[i]);
    if (expr->order)
        colset_add_all(opt, &props.reads, expr->order->columns);
    if (ops->derive)
        ops->derive(opt, expr, &props);
    props.not_null = bitset_intersect(opt->arena, props.not_null, props.outputs);

    ColSet available = expr->op == OP_GET ? props.outputs : BITSET_EMPTY;
    if (expr->op == OP_UNION_ALL)
        available = props.reads;
    props.traits = props.own_traits;
    for (uint32_t i = 0; i < expr->inputs.count; i++) {
        const Props *input = &expr_input(expr, i)->props;
        bool sees_left = expr->op == OP_JOIN && expr->join_kind != JOIN_FULL;

        colset_add_all(opt, &props.outer,
                       sees_left ? bitset_minus(opt->arena, input->outer, available) : input->outer);
        if (expr->op != OP_UNION_ALL)
            colset_add_all(opt, &available, input->outputs);
        props.traits |= input->traits;
        props.size += input->size;
        props.aliases |= input->aliases;
    }
    colset_add_all(opt, &props.outer, bitset_minus(opt->arena, props.reads, available));

    expr->props = props;
    if (ops->add_keys)
        ops->add_keys(opt, &keys, expr);
    expr->props.keys = keys.items;
    expr->props.key_count = keys.count;
}
