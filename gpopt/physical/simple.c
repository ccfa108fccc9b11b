/* The rule for operators that can run in only one way, and those of them that compute or hand on rows. */
#include "gpopt/rules/rule.h"

static bool computed_deliver(Memo *memo, Plan *plan)
{
    const Expr *expr = plan_expr(plan);
    ColId home = plan->requirement->distribution->home;

    plan->distribution =
        distribution_plain(memo->opt, memo->opt->settings->can.motions ? PLACED_UNIVERSAL : PLACED_SINGLE);
    if (plan->physical->op == PLAN_FUNCTION)
        return true;
    if (!expr->row_count || (expr->row_count == 1 && expr->op == OP_VALUES))
        plan->order = plan->requirement->order;
    if (!expr->row_count && home != NO_COLUMN) /* none of its rows is away from home */
        plan->distribution.home = bitset_of(memo->opt->arena, home);
    plan->rewind = REWIND_STORED;
    return true;
}

static double pass_cost(Memo *memo, Plan *plan)
{
    return cost_pass(memo_cost_model(memo), plan_volume(plan));
}

const PhysicalOps computed_ops = { 1, NULL, computed_deliver, pass_cost };

static bool row_by_row_require(Memo *memo, const Plan *plan, uint32_t step, Request *request)
{
    (void)step;
    return request_pass_down(memo, plan, request);
}

static double row_by_row_cost(Memo *memo, Plan *plan)
{
    const Expr *expr = plan_expr(plan);
    double tests = expr->predicate ? predicate_weight(expr->predicate) : expr->args.count;

    for (uint32_t i = 0; i < expr->items.count; i++)
        tests += expr->items.items[i].value->count != 0;
    return cost_filter(memo_cost_model(memo), plan->inputs[0]->rows, tests) + pass_cost(memo, plan);
}

const PhysicalOps row_by_row_ops = { 1, row_by_row_require, NULL, row_by_row_cost };

static void implement(Memo *memo, const Member *member)
{
    static const PhysicalOperator physical[OPERATOR_COUNT] = {
        [OP_VALUES] = PLAN_VALUES,     [OP_FUNCTION] = PLAN_FUNCTION, [OP_SELECT] = PLAN_FILTER,
        [OP_PROJECT] = PLAN_PROJECT,   [OP_WINDOW] = PLAN_WINDOW,     [OP_LIMIT] = PLAN_LIMIT,
        [OP_UNION_ALL] = PLAN_APPEND,  [OP_ASSERT] = PLAN_ASSERT,     [OP_WITH] = PLAN_SEQUENCE,
        [OP_CONSUMER] = PLAN_CONSUMER, [OP_SPLIT] = PLAN_SPLIT,       [OP_TRIGGER] = PLAN_TRIGGER,
        [OP_WRITE] = PLAN_WRITE,
    };
    physical_add(memo, member, physical[member->expr->op]);
}

const Rule simple_operator_rules[] = {
    { "implement_values", RULE_IMPLEMENTS, OP_VALUES, implement, true },
    { "implement_function", RULE_IMPLEMENTS, OP_FUNCTION, implement, true },
    { "implement_select", RULE_IMPLEMENTS, OP_SELECT, implement, true },
    { "implement_project", RULE_IMPLEMENTS, OP_PROJECT, implement, true },
    { "implement_window", RULE_IMPLEMENTS, OP_WINDOW, implement, true },
    { "implement_limit", RULE_IMPLEMENTS, OP_LIMIT, implement, true },
    { "implement_union_all", RULE_IMPLEMENTS, OP_UNION_ALL, implement, true },
    { "implement_assert", RULE_IMPLEMENTS, OP_ASSERT, implement, true },
    { "implement_with", RULE_IMPLEMENTS, OP_WITH, implement, true },
    { "implement_consumer", RULE_IMPLEMENTS, OP_CONSUMER, implement, true },
    { "implement_split", RULE_IMPLEMENTS, OP_SPLIT, implement, true },
    { "implement_trigger", RULE_IMPLEMENTS, OP_TRIGGER, implement, true },
    { "implement_write", RULE_IMPLEMENTS, OP_WRITE, implement, true },
    { 0 },
};
